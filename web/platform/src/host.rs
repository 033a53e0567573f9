//! Runs a project that is not the one in the editor: for a sweep, a drill or a board.

use cyclelab_catalog::CATALOG;
use cyclelab_formats::Project;
use cyclelab_machine::Verdict;
use cyclelab_python::{Output, Request};
use cyclelab_run::{Goal, Host, Job, Measured, RunError, RunsPython};
use cyclelab_worker::calls;
use yew::Callback;

use crate::python::Python;
use crate::worker::Worker;

/// Carries out a run's steps in one interpreter and one worker. Stopping either ends the run.
pub struct WorkerHost {
    pub python: Python,
    pub worker: Worker,
    /// Whether Python is to find each operation's line in its first and only build.
    pub wants_lines: bool,
}

impl WorkerHost {
    pub fn new(python: Python, worker: Worker) -> Self {
        Self { python, worker, wants_lines: false }
    }

    pub async fn run(mut self, project: Project, goal: Goal) -> Result<Verdict, RunError> {
        cyclelab_run::run(&mut self, CATALOG, project, goal).await
    }
}

impl RunsPython for WorkerHost {
    async fn run_python(&mut self, mut request: Request<'_>) -> Result<Output, RunError> {
        request.wants_lines |= self.wants_lines;
        self.python.run_solution(request, Callback::noop()).await
    }
}

impl Host for WorkerHost {
    async fn measure(&mut self, job: &Job) -> Result<Measured, RunError> {
        self.worker.call(calls::measure(job.clone())).await
    }

    async fn check_values(&mut self, job: &Job) -> Result<Measured, RunError> {
        self.worker.call(calls::check_values(job.clone())).await
    }
}
