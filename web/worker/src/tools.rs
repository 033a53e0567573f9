//! A worker's side of the calls that convert, pack or rewrite a program.

use cyclelab_formats::{Knob, Project};
use cyclelab_machine::{PackRequest, Packed, PythonName};
use cyclelab_run::Job;
use cyclelab_source::Language;

use crate::Session;

impl Session {
    pub(crate) fn convert(&self, job: Job, language: Language) -> Result<String, String> {
        let (problem, simulator) = job.problem(self.steps.simulators)?;
        Ok(simulator.convert(&problem, job.source(), language, true).map_err(|error| error.to_string())?.text)
    }

    pub(crate) fn pack(&self, job: Job, chooses_engines: bool) -> Result<Packed, String> {
        let (problem, simulator) = job.problem(self.steps.simulators)?;
        let request = PackRequest { chooses_engines, ..PackRequest::default() };
        simulator.pack(&problem, job.source(), request).map_err(|error| error.to_string())
    }

    pub(crate) fn program_to_submit(&self, job: Job) -> Result<String, String> {
        job.program_to_submit(self.steps.simulators).map_err(|error| error.to_string())
    }

    pub(crate) fn knobs(&self, project: Project) -> Vec<Knob> {
        project.plausible_knobs(self.steps.simulators)
    }

    pub(crate) fn set(&self, mut project: Project, knob: Knob) -> Project {
        project.set(self.steps.simulators, &knob);
        project
    }

    pub(crate) fn python_names(&self, task: String) -> Vec<PythonName> {
        let simulator = self.steps.simulators.for_task(&task);
        simulator.map(|(_, simulator)| simulator.python_names()).unwrap_or_default()
    }

    pub(crate) fn lesson(&self, task: String, index: usize) -> Result<Project, String> {
        let lessons = self.steps.simulators.for_task(&task)?.0.guide().lessons;
        let lesson = lessons.get(index).ok_or("there is no such step")?;
        Ok(Project::from_library(self.steps.simulators, &task, lesson.kernel, &lesson.knobs)?)
    }
}
