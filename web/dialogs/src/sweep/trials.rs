//! A sweep's runs, one after another.

use std::cell::{Cell, RefCell};

use cyclelab_catalog::CATALOG;
use cyclelab_formats::{Knob, Project};
use cyclelab_platform::WorkerHost;
use cyclelab_platform::python::Python;
use cyclelab_platform::worker::Worker;
use cyclelab_run::{Goal, RunError};
use cyclelab_trace::Timebase;
use cyclelab_ui::Shared;
use cyclelab_worker::calls;
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

/// A value's Python may take this many seconds, and this many times as long as the draft's own, to build.
const PATIENCE_SECONDS: f64 = 10.0;
const PATIENCE_FACTOR: f64 = 5.0;
const POLL_MS: u32 = 250;

pub struct Trial {
    pub value: String,
    pub project: Project,
    /// What to show in place of its cycles, if it has none.
    pub failure: &'static str,
    /// Not if it failed: a wrong run can never be the best.
    pub cycles: Option<u64>,
    /// What went wrong, if anything did.
    pub remark: String,
}

pub struct Trials {
    pub knob: Knob,
    pub total: usize,
    pub done: RefCell<Vec<Trial>>,
    is_running: Cell<bool>,
    /// Why the value that is being tried has been given up, if it has.
    skipped: Cell<Option<&'static str>>,
    worker: Worker,
    on_change: Callback<()>,
}

impl Trial {
    /// What its cycles stand for. A sweep over chips changes that from one trial to the next.
    pub fn timebase(&self) -> Timebase {
        CATALOG.problem(&self.project.setup).map_or(Timebase::Cycles, |problem| problem.timebase())
    }

    /// Its cycles, or if they are modelled, its nanoseconds.
    pub fn time(&self) -> Option<u64> {
        Some((self.cycles? as f64 * self.timebase().nanoseconds().unwrap_or(1.0)).round() as u64)
    }
}

impl Trials {
    /// `build_seconds` is how long the project's Python takes to build as it stands.
    pub fn start(
        project: Project,
        knob: Knob,
        values: Vec<String>,
        build_seconds: f64,
        on_change: Callback<()>,
    ) -> Shared<Self> {
        let (total, worker) = (values.len(), Worker::default());
        let trials = Shared::new(Self {
            knob,
            total,
            done: RefCell::default(),
            is_running: Cell::new(true),
            skipped: Cell::default(),
            worker,
            on_change,
        });
        let watched = trials.clone();
        spawn_local(async move {
            watched.skip_endless_builds(PATIENCE_SECONDS + PATIENCE_FACTOR * build_seconds).await;
        });
        let running = trials.clone();
        spawn_local(async move {
            for value in values {
                let failed = |failure, remark| Trial {
                    value: value.clone(),
                    project: project.clone(),
                    failure,
                    cycles: None,
                    remark,
                };
                match running.try_value(&project, &value).await {
                    _ if !running.is_running() => return,
                    Ok(trial) => running.done.borrow_mut().push(trial),
                    Err(RunError::Failed(cause)) => {
                        running.done.borrow_mut().push(failed("Could not run", cause));
                    }
                    Err(RunError::Stopped) => match running.skipped.get() {
                        Some(reason) => running.done.borrow_mut().push(failed(reason, String::new())),
                        None => break,
                    },
                }
                running.skipped.set(None);
                running.on_change.emit(());
            }
            running.is_running.set(false);
            running.on_change.emit(());
        });
        trials
    }

    pub fn is_running(&self) -> bool {
        self.is_running.get()
    }

    pub fn cancel(&self) {
        if self.is_running.replace(false) {
            self.worker.stop();
            Python::builder().stop();
            self.on_change.emit(());
        }
    }

    /// Gives up the value that is being tried, and goes on to the next.
    pub fn skip(&self, reason: &'static str) {
        self.skipped.set(Some(reason));
        self.worker.stop();
        Python::builder().stop();
    }

    async fn skip_endless_builds(&self, patience_seconds: f64) {
        let (mut timed_trial, mut seconds) = (0, 0.0);
        while self.is_running() {
            let trial = self.done.borrow().len();
            if std::mem::replace(&mut timed_trial, trial) != trial {
                seconds = 0.0;
            } else if Python::builder().is_building() {
                seconds += f64::from(POLL_MS) / 1000.0;
                if seconds > patience_seconds {
                    self.skip("Did not finish");
                }
            }
            TimeoutFuture::new(POLL_MS).await;
        }
    }

    async fn try_value(&self, project: &Project, value: &str) -> Result<Trial, RunError> {
        let project = self
            .worker
            .call(calls::set(project.clone(), Knob { value: value.to_owned(), ..self.knob.clone() }))
            .await?;
        let verdict = WorkerHost::new(Python::builder(), self.worker.clone())
            .run(project.clone(), Goal::Verdict)
            .await?;
        let remark = verdict.diagnostics.first().map(ToString::to_string).unwrap_or_default();
        Ok(Trial {
            value: value.to_owned(),
            project,
            failure: verdict.outcome.title(),
            cycles: verdict.cycles.filter(|_| !verdict.outcome.is_failure()),
            remark,
        })
    }
}
