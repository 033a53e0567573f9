//! A sweep's runs, one after another.

use std::cell::{Cell, RefCell};

use cyclelab_formats::{Knob, Project};
use cyclelab_tasks::Outcome;
use cyclelab_worker::calls;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::browser::python::Python;
use crate::browser::worker::{Lost, Worker};
use crate::ui::Shared;

pub struct Trial {
    pub value: String,
    pub project: Project,
    pub outcome: Outcome,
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
    toolbox: Worker,
    worker: Worker,
    on_change: Callback<()>,
}

impl Trials {
    pub fn start(project: Project, knob: Knob, values: Vec<String>, on_change: Callback<()>) -> Shared<Self> {
        let (total, worker) = (values.len(), Worker::default());
        let trials = Shared::new(Self {
            knob,
            total,
            done: RefCell::default(),
            is_running: Cell::new(true),
            toolbox: Worker::default(),
            worker,
            on_change,
        });
        let running = trials.clone();
        spawn_local(async move {
            for value in values {
                let failed = |remark| Trial {
                    value: value.clone(),
                    project: project.clone(),
                    outcome: Outcome::NotBuilt,
                    cycles: None,
                    remark,
                };
                match running.try_value(&project, &value).await {
                    _ if !running.is_running() => return,
                    Ok(trial) => running.done.borrow_mut().push(trial),
                    Err(Lost::Failed(cause)) => running.done.borrow_mut().push(failed(cause)),
                    Err(Lost::Stopped) => break,
                }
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

    async fn try_value(&self, project: &Project, value: &str) -> Result<Trial, Lost> {
        let project = self
            .toolbox
            .call(calls::set(project.clone(), Knob { value: value.to_owned(), ..self.knob.clone() }))
            .await?;
        let job = Python::builder().job(project.clone(), Callback::noop()).await?;
        let verdict = self.worker.judge(job).await?;
        let remark = verdict.diagnostics.first().map(ToString::to_string).unwrap_or_default();
        Ok(Trial {
            value: value.to_owned(),
            project,
            outcome: verdict.outcome,
            cycles: verdict.cycles.filter(|_| !verdict.outcome.is_failure()),
            remark,
        })
    }
}
