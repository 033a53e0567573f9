//! A worker's side of the calls for the VLIW core.

use cyclelab_source::Diagnostic;
use cyclelab_tasks::{Built, Outcome, PACKING_STEPS, Problem, Verdict};
use cyclelab_vliw::{Program, json};
use cyclelab_vliw_analysis::{Diagnosis, Profile, line_use};

use crate::{Checked, Form, Job, Recorded, Session};

/// The problem and the program with any warnings, or the errors.
type Building = Result<(Problem, Program, Vec<Diagnostic>), Vec<Diagnostic>>;

fn build_with(job: &Job, build: fn(&Job, &Problem) -> Built) -> Building {
    let problem =
        Problem::new(&job.project.setup).map_err(|message| vec![Diagnostic::error("setup", message)])?;
    match build(job, &problem) {
        Built { program: Some(program), diagnostics } => Ok((problem, program, diagnostics)),
        Built { diagnostics, .. } => Err(diagnostics),
    }
}

fn build_plain(job: &Job) -> Building {
    build_with(job, |job, problem| problem.read(job.project.entry()))
}

fn build(job: &Job) -> Building {
    build_with(job, |Job { project, python }, problem| match python {
        Some(output) => output.build(&project.entry().name, problem),
        None => problem.build(project.entry()),
    })
}

fn check(building: Building) -> Checked {
    match building {
        Ok((problem, program, warnings)) => {
            Checked { line_use: line_use(&program), ..problem.check(program, warnings).verdict.into() }
        }
        Err(errors) => Verdict::new(Outcome::NotBuilt, errors).into(),
    }
}

impl Session {
    pub(crate) fn check_plain(&self, job: Job) -> Checked {
        check(build_plain(&job))
    }

    pub(crate) fn check(&self, job: Job) -> Checked {
        check(build(&job))
    }

    pub(crate) fn record_plain(&mut self, id: u32, job: Job) -> Option<Recorded> {
        self.profile(id, build_plain(&job), cyclelab_tasks::Checked::review)
    }

    pub(crate) fn record(&mut self, id: u32, job: Job) -> Option<Recorded> {
        self.profile(id, build(&job), cyclelab_tasks::Checked::diagnose)
    }

    fn profile(
        &mut self,
        id: u32,
        building: Building,
        explain: fn(&cyclelab_tasks::Checked) -> Diagnosis,
    ) -> Option<Recorded> {
        let (problem, program, warnings) = building.ok()?;
        self.inspector = None;
        let checked = problem.check(program, warnings);
        let diagnosis = explain(&checked);
        Some(self.keep(id, Box::new(Profile::new(checked.run)), diagnosis))
    }

    pub(crate) fn convert(&self, job: Job, form: Form) -> Result<String, Box<Diagnostic>> {
        let (problem, program, _) = build(&job).map_err(|mut errors| errors.swap_remove(0))?;
        Ok(match form {
            Form::BundleText => cyclelab_vliw_asm::print(&program, &problem.machine),
            Form::Json => json::write(&program),
            Form::Solution => cyclelab_python::export(&program, &problem),
        })
    }

    pub(crate) fn pack(&self, job: Job) -> Result<(String, [Option<u64>; 2]), String> {
        let (problem, program, _) =
            build(&job).map_err(|errors| format!("the program must build first: {}", errors[0]))?;
        let packed = problem.pack(&program, PACKING_STEPS)?;
        let text = cyclelab_vliw_asm::print(&packed, &problem.machine);
        Ok((text, [program, packed].map(|program| problem.check(program, Vec::new()).verdict.cycles)))
    }
}
