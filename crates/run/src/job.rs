//! What passes between the steps of a run. In the page it crosses to a worker and back.

use std::sync::Arc;

use cyclelab_formats::Project;
use cyclelab_machine::{
    Cases, LineUse, Outcome, Problem, SetupError, Simulator, Simulators, Source, ToolError, Verdict,
};
use cyclelab_python::Output;
use cyclelab_source::{Diagnostic, Language};
use serde::{Deserialize, Serialize};

/// A project that is ready to be built, because any Python in it has been run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The files and settings.
    pub project: Project,
    /// What Python made of the project, if it is Python.
    pub python: Option<Output>,
    /// The JSON of the cases of a person's own task.
    pub cases: Option<Arc<str>>,
}

impl Job {
    /// A job for a project that has no Python, and no task of its own.
    pub fn new(project: Project) -> Self {
        Self { project, python: None, cases: None }
    }

    /// Checks its setup and reads any cases, and gives the problem with the simulator that runs it.
    pub fn problem(&self, simulators: Simulators) -> Result<(Problem, &'static dyn Simulator), SetupError> {
        let (mut problem, simulator) = simulators.for_setup(&self.project.setup)?;
        if let Some(own) = problem.own_task() {
            problem.cases = Some(Cases::parse(self.cases.as_deref().unwrap_or_default(), own)?.into());
        }
        Ok((problem, simulator))
    }

    /// What a simulator builds the job's program from.
    pub fn source(&self) -> Source<'_> {
        Source {
            file: self.project.entry(),
            python: self.python.as_ref(),
            schedule: self.project.schedule(),
            others: &self.project.files[1..],
        }
    }

    /// The text to send to a server, which never runs Python: what was built, or else the file with any
    /// headers written into it. It fails if the job does not build.
    pub fn program_to_submit(&self, simulators: Simulators) -> Result<String, ToolError> {
        let (problem, simulator) = self.problem(simulators)?;
        if self.project.is_sent_as_built() {
            return Ok(simulator.convert(&problem, self.source(), Language::Literal, true)?.text);
        }
        if self.project.may_have_headers() {
            return Ok(simulator.convert(&problem, self.source(), self.project.language(), true)?.text);
        }
        simulator.check_builds(&problem, self.source()).map_err(ToolError::NotBuilt)?;
        Ok(self.project.entry().text().map(ToString::to_string).unwrap_or_default())
    }
}

/// What measuring a job found, or checking its values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measured {
    /// The verdict so far.
    pub verdict: Verdict,
    /// Whether the verdict is not final until the program's values have been checked.
    pub has_values_to_check: bool,
    /// How full each line of source makes the machine.
    pub line_use: Vec<LineUse>,
    /// What the program printed in this step.
    pub printed: String,
}

impl Measured {
    /// The result for a source that gives no program.
    pub fn not_built(diagnostics: Vec<Diagnostic>) -> Self {
        let verdict = Verdict::new(Outcome::NotBuilt, diagnostics);
        Self { verdict, has_values_to_check: false, line_use: Vec::new(), printed: String::new() }
    }
}
