//! The order in which the pipeline asks its host for each step.

use cyclelab_formats::Project;
use cyclelab_machine::Verdict;
use cyclelab_python::{Output, Request};
use cyclelab_run::{Event, Goal, Host, InProcess, Job, Measured, RunError, RunsPython, run};

use crate::{CATALOG, SIMULATORS, project};

/// Writes down each step. Its Python takes one second, and makes the next of `programs`.
struct Recorder {
    steps: InProcess,
    log: Vec<String>,
    programs: Vec<&'static str>,
    patience: Option<f64>,
}

impl RunsPython for Recorder {
    async fn run_python(&mut self, request: Request<'_>) -> Result<Output, RunError> {
        self.log.push(if request.wants_lines { "python-for-lines" } else { "python" }.to_owned());
        if self.programs.is_empty() {
            return Err(RunError::Stopped);
        }
        Ok(Output { report: r#"{"seconds": 1.0}"#.into(), program: self.programs.remove(0).into() })
    }
}

impl Host for Recorder {
    async fn measure(&mut self, job: &Job) -> Result<Measured, RunError> {
        self.log.push("measure".to_owned());
        self.steps.measure(job).await
    }

    async fn profile(&mut self, _: &Job, _: &Verdict) -> Result<(), RunError> {
        self.log.push("profile".to_owned());
        Ok(())
    }

    async fn check_values(&mut self, job: &Job) -> Result<Measured, RunError> {
        self.log.push("values".to_owned());
        self.steps.check_values(job).await
    }

    fn report(&mut self, event: Event) -> Result<(), RunError> {
        if let Event::Lines(lines) = event {
            self.log.push(format!("{lines:?}"));
        }
        Ok(())
    }

    fn patience_for_lines(&self, _: &Verdict) -> Option<f64> {
        self.patience
    }
}

fn steps(project: Project, goal: Goal, programs: &[&'static str], patience: Option<f64>) -> String {
    let mut host =
        Recorder { steps: InProcess::new(SIMULATORS), log: Vec::new(), programs: programs.into(), patience };
    let ending = pollster::block_on(run(&mut host, CATALOG, project, goal));
    format!("{} => {:?}", host.log.join(" "), ending.map(|verdict| verdict.outcome))
}

#[test]
fn a_run_takes_only_the_steps_that_its_goal_and_its_program_need() {
    let mut unknown_task = project("k.py", "");
    unknown_task.setup.task = "quadruple".to_owned();
    for (project, goal, expected) in [
        (project("k.txt", "add"), Goal::Verdict, "measure profile values => Ok(Wrong)"),
        (project("k.txt", "add"), Goal::Cycles, "measure profile => Ok(Unchecked)"),
        (project("k.txt", "halve"), Goal::Verdict, "measure => Ok(NotBuilt)"),
        (project("k.py", ""), Goal::Verdict, "python => Err(Stopped)"),
        (unknown_task, Goal::Verdict, " => Ok(NotBuilt)"),
    ] {
        assert_eq!(steps(project, goal, &[], Some(9.0)), expected);
    }
}

#[test]
fn lines_are_sought_only_within_the_hosts_patience_and_used_only_for_the_same_program() {
    for (programs, patience, after_the_values) in [
        (&["add"][..], None, ""),
        (&["add"], Some(0.5), " OnRequest"),
        (&["add", "add"], Some(2.0), " Finding python-for-lines measure profile values Known"),
        (&["add", "double"], Some(2.0), " Finding python-for-lines Unavailable"),
        (&["add"], Some(2.0), " Finding python-for-lines OnRequest"),
    ] {
        let expected = format!("python measure profile values{after_the_values} => Ok(Wrong)");
        assert_eq!(steps(project("k.py", ""), Goal::Verdict, programs, patience), expected);
    }
}
