//! The run of one revision of the open draft: the pipeline's host, which gives way as soon as it is outdated.

use std::cell::Cell;

use cyclelab_catalog::CATALOG;
use cyclelab_machine::Verdict;
use cyclelab_profiler::Recording;
use cyclelab_python::{Output, QUICK_BUILD_SECONDS, Request};
use cyclelab_run::{Event, Goal, Host, Job, Measured, RunError, RunsPython};
use cyclelab_ui::Shared;
use cyclelab_worker::calls::{self, Call};

use crate::progress::{Report, Trigger};
use crate::state::{Action, State};

/// How long an outdated call may take to finish. Restarting a worker costs about as much.
pub const PATIENCE_MS: u32 = 120;
const POLL_MS: u32 = 4;
/// Python is too slow to run on every keystroke, so it waits for a pause in the typing.
pub const TYPING_PAUSE_MS: u32 = 400;

/// One of the workbench's workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Checker,
    Profiler,
    /// It computes the values of a machine that times a program without them.
    Values,
}

/// All that a run needs of the browser. News of a slow step is reported under `revision`.
pub trait Services {
    fn dispatch(&self, action: Action);
    async fn sleep(&self, milliseconds: u32);
    async fn run_python(&self, request: Request<'_>, revision: u32) -> Result<Output, RunError>;
    /// Calls the checker, or the worker for values.
    async fn check(&self, role: Role, call: Call<Measured>, revision: u32) -> Result<Measured, RunError>;
    /// Sets the worker for values going on a call whose reply nothing waits for.
    fn begin(&self, call: Call<()>);
    /// Calls the profiler.
    async fn record(&self, job: Job, is_correct: bool) -> Result<Option<Recording>, RunError>;
    /// Starts loading the worker of this name, so that its first call need not wait for it.
    fn warm_up(&self, role: Role, name: &str);
    /// Takes back the calls that a worker has not begun, and says whether it is then free.
    fn try_to_free(&self, role: Role) -> bool;
    fn stop(&self, role: Role);
}

struct Run<'a, S> {
    services: &'a S,
    state: &'a State,
    wanted: &'a Cell<Option<u32>>,
}

/// Runs the open draft as it is in `state`, for as long as `wanted` names that revision.
pub async fn run_revision(services: &impl Services, state: &State, wanted: &Cell<Option<u32>>) {
    let mut run = Run { services, state, wanted };
    match run.start().await {
        Err(RunError::Failed(cause)) => _ = run.tell(Report::Failed(cause)),
        // Comparing an earlier run takes the interpreter over.
        Err(RunError::Stopped) if run.ensure_wanted().is_ok() => services.dispatch(Action::Stop(Vec::new())),
        Err(RunError::Stopped) | Ok(()) => {}
    }
}

impl<S: Services> Run<'_, S> {
    async fn start(&mut self) -> Result<(), RunError> {
        let state = self.state;
        let (progress, project) = (&state.progress, state.project());
        self.ensure_wanted()?;
        if let (Trigger::FindLines, Some(job), Some(problem)) =
            (progress.trigger, &progress.job, state.problem())
        {
            return cyclelab_run::find_lines(self, CATALOG, &problem, job).await;
        }
        // A worker loads while Python runs. If a smaller one would do as well, the one that is running stays.
        if let [only] = &calls::workers_to_measure(project)[..] {
            self.services.warm_up(Role::Checker, only);
            if state.task().machine.is_slow_to_check {
                self.services.warm_up(Role::Profiler, only);
            }
        }
        if project.runs_python() && progress.trigger == Trigger::Typing {
            self.services.sleep(TYPING_PAUSE_MS).await;
        }
        if state.task().machine.is_slow_to_check {
            // The reference runs beside Python, and its answers serve each later run with the same setup.
            self.make_way(Role::Values).await?;
            self.services.begin(calls::work_out_answers(project.setup.clone()));
        }
        self.tell(Report::Started)?;
        cyclelab_run::run(self, CATALOG, project.clone(), Goal::Verdict).await.map(drop)
    }

    fn ensure_wanted(&self) -> Result<(), RunError> {
        if self.wanted.get() == Some(self.state.revision) { Ok(()) } else { Err(RunError::Stopped) }
    }

    fn tell(&self, report: Report) -> Result<(), RunError> {
        self.ensure_wanted().map(|()| self.services.dispatch(Action::Report(self.state.revision, report)))
    }

    /// Waits a little for a worker to finish what it is doing, then ends it.
    async fn make_way(&self, role: Role) -> Result<(), RunError> {
        for _ in 0..PATIENCE_MS / POLL_MS {
            self.ensure_wanted()?;
            if self.services.try_to_free(role) {
                return Ok(());
            }
            self.services.sleep(POLL_MS).await;
        }
        self.ensure_wanted().map(|()| self.services.stop(role))
    }
}

impl<S: Services> RunsPython for Run<'_, S> {
    async fn run_python(&mut self, request: Request<'_>) -> Result<Output, RunError> {
        self.services.run_python(request, self.state.revision).await
    }
}

impl<S: Services> Host for Run<'_, S> {
    async fn measure(&mut self, job: &Job) -> Result<Measured, RunError> {
        self.make_way(Role::Checker).await?;
        self.services.check(Role::Checker, calls::measure(job.clone()), self.state.revision).await
    }

    async fn profile(&mut self, job: &Job, verdict: &Verdict) -> Result<(), RunError> {
        self.make_way(Role::Profiler).await?;
        // Even an outdated recording is handed over, since its worker has let go of the one before.
        if let Some(recording) = self.services.record(job.clone(), verdict.is_correct()).await? {
            self.services.dispatch(Action::Recorded(self.state.revision, Shared::new(recording)));
        }
        Ok(())
    }

    async fn check_values(&mut self, job: &Job) -> Result<Measured, RunError> {
        self.ensure_wanted()?;
        self.services.check(Role::Values, calls::check_values(job.clone()), self.state.revision).await
    }

    fn report(&mut self, event: Event) -> Result<(), RunError> {
        self.tell(event.into())
    }

    fn patience_for_lines(&self, _: &Verdict) -> Option<f64> {
        Some(QUICK_BUILD_SECONDS)
    }
}
