//! What a caller lends to the pipeline.

use cyclelab_machine::Verdict;
use cyclelab_python::{Output, Request};

use crate::{Job, Measured};

/// The part of a [`Host`] that runs Python, which is all that reading a person's own task needs.
#[expect(async_fn_in_trait, reason = "a run stays on one thread, so its futures need not be `Send`")]
pub trait RunsPython {
    /// Runs a person's Python. By default there is no interpreter, as on a server.
    async fn run_python(&mut self, _request: Request<'_>) -> Result<Output, RunError> {
        Err(RunError::Failed("there is no Python here to run it with".to_owned()))
    }
}

/// Carries out the steps of a run. Any step, and any report, can end the run with [`RunError::Stopped`].
#[expect(async_fn_in_trait, reason = "a run stays on one thread, so its futures need not be `Send`")]
pub trait Host: RunsPython {
    /// Builds a job, and finds its cycles.
    async fn measure(&mut self, job: &Job) -> Result<Measured, RunError>;

    /// Records the trace of a job that has built, for a host that shows one before the run is over.
    async fn profile(&mut self, _job: &Job, _verdict: &Verdict) -> Result<(), RunError> {
        Ok(())
    }

    /// Computes the values of the job that was measured last, and gives its final verdict.
    async fn check_values(&mut self, job: &Job) -> Result<Measured, RunError>;

    /// Hears how far the run has got.
    fn report(&mut self, _event: Event) -> Result<(), RunError> {
        Ok(())
    }

    /// How many seconds a solution's Python may have taken, for it to be run again unasked to find each
    /// operation's line. It is `None` if the host has no use for the lines of a run with this verdict.
    fn patience_for_lines(&self, _verdict: &Verdict) -> Option<f64> {
        None
    }
}

/// A step of a run that has been completed.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// Any Python has been run.
    Prepared(&'a Job),
    /// The program has been measured, or does not build. This comes again if its lines are found.
    Measured(&'a Measured),
    /// The same program's values have been checked.
    ValuesChecked(&'a Measured),
    /// The search for the Python lines has begun, has ended, or has been put off.
    Lines(Lines),
}

/// Whether a program's operations know the Python lines that made them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lines {
    /// They do, or the program is not from Python.
    #[default]
    Known,
    /// A second build is looking for them.
    Finding,
    /// Finding them is slow, so it waits to be asked for.
    OnRequest,
    /// A second build did not make the same program.
    Unavailable,
}

/// Why a run gave no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunError {
    /// The run was ended on purpose, so there is nothing to report.
    #[error("it was stopped")]
    Stopped,
    /// A step could not be carried out, for a reason that is worded for the person.
    #[error("{0}")]
    Failed(String),
}

impl From<RunError> for String {
    fn from(error: RunError) -> Self {
        error.to_string()
    }
}
