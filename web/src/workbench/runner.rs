//! Runs the open draft whenever it changes.
//!
//! One worker gives verdicts and another records and explains, so that a keystroke never waits for a
//! profile, and so that the last trace can still be explored while the program does not build.

use std::cell::Cell;
use std::rc::Rc;

use cyclelab_tasks::Outcome;
use cyclelab_worker::{Job, calls};
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::state::{Action, Bench, Report};
use crate::browser::worker::{Lost, Worker};
use crate::profiler::{self, Inspection, Origin, Recording};
use crate::ui::Shared;

/// How long an outdated call may take to finish. Restarting a worker costs about as much.
const PATIENCE_MS: u32 = 120;
const POLL_MS: u32 = 4;

#[derive(Default)]
struct Runner {
    checker: Worker,
    profiler: Worker,
    /// The revision whose results are wanted, if any.
    wanted: Cell<Option<u32>>,
}

/// Gives the callback that stops a run.
#[hook]
pub fn use_runner(bench: &Bench, view: &Inspection) -> Callback<MouseEvent> {
    let runner = use_memo((), |()| Runner::default());
    use_effect_with(bench.revision, {
        let (runner, bench) = (runner.clone(), bench.clone());
        move |&revision| {
            runner.wanted.set(Some(revision));
            spawn_local(runner.run(bench));
        }
    });
    let view = view.dispatcher();
    use_effect_with(bench.recording.clone(), move |recording| {
        view.dispatch(profiler::Action::Show(recording.clone()))
    });

    let bench = bench.dispatcher();
    Callback::from(move |_| {
        runner.wanted.set(None);
        runner.checker.stop();
        runner.checker.warm_up();
        bench.dispatch(Action::Stop);
    })
}

impl Runner {
    async fn run(self: Rc<Self>, bench: Bench) {
        if self.steps(&bench).await == Err(Lost::Crashed) {
            bench.dispatch(Action::Report(bench.revision, Report::Failed(Lost::Crashed.into())));
        }
    }

    async fn steps(&self, bench: &Bench) -> Result<(), Lost> {
        let job = Job { project: bench.project().clone() };
        self.make_way(&self.checker, bench).await?;
        let checked = self.checker.call(calls::check(job.clone())).await?;
        self.ensure_wanted(bench)?;
        let is_built = checked.verdict.outcome != Outcome::NotBuilt;
        bench.dispatch(Action::Report(bench.revision, Report::Checked(Shared::new(checked))));
        if is_built {
            self.make_way(&self.profiler, bench).await?;
            let recording =
                Recording::record(&self.profiler, job, "This run".to_owned(), Origin::Editor).await?;
            self.ensure_wanted(bench)?;
            if let Some(recording) = recording {
                bench.dispatch(Action::Report(bench.revision, Report::Recorded(Shared::new(recording))));
            }
        }
        Ok(())
    }

    fn ensure_wanted(&self, bench: &Bench) -> Result<(), Lost> {
        if self.wanted.get() == Some(bench.revision) { Ok(()) } else { Err(Lost::Stopped) }
    }

    /// Waits a little for a worker to finish what it is doing, then ends it.
    async fn make_way(&self, worker: &Worker, bench: &Bench) -> Result<(), Lost> {
        for _ in 0..PATIENCE_MS / POLL_MS {
            if !worker.is_busy() {
                return self.ensure_wanted(bench);
            }
            TimeoutFuture::new(POLL_MS).await;
            self.ensure_wanted(bench)?;
        }
        worker.stop();
        Ok(())
    }
}
