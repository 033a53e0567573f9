//! Runs a sweep's points, one on each of the computer's cores.

use std::cell::{Cell, RefCell};

use cyclelab_formats::sweep::{Point, Sweep, Trial};
use cyclelab_formats::{Knob, Project};
use cyclelab_platform::WorkerHost;
use cyclelab_platform::python::Python;
use cyclelab_platform::worker::Worker;
use cyclelab_run::{Goal, RunError};
use cyclelab_ui::Shared;
use cyclelab_worker::calls;
use gloo::timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

const MAX_LANES: usize = 16;
/// Each interpreter of Python takes over 100 MB.
const MAX_PYTHON_LANES: usize = 4;

/// What runs one point at a time.
struct Lane {
    worker: Worker,
    python: Python,
    /// Why the point that it is running has been given up, if it has.
    given_up: Cell<Option<&'static str>>,
}

pub struct Runner {
    pub sweep: RefCell<Sweep>,
    project: Project,
    /// The first lane has the workbench's own Python, which is warm.
    lanes: Vec<Lane>,
    busy_lanes: Cell<usize>,
    is_cancelled: Cell<bool>,
    on_change: Callback<()>,
}

impl Lane {
    fn give_up(&self, reason: &'static str) {
        self.given_up.set(Some(reason));
        self.worker.stop();
        self.python.stop();
    }

    async fn project(&self, mut project: Project, knobs: Vec<Knob>) -> Result<Project, RunError> {
        for knob in knobs {
            project = self.worker.call(calls::set(project, knob)).await?;
        }
        Ok(project)
    }
}

impl Runner {
    /// Each point may take `seconds`.
    pub fn start(project: Project, mut sweep: Sweep, seconds: u32, on_change: Callback<()>) -> Shared<Self> {
        sweep.leaves_out_schedule = project.schedule().is_some();
        let project = project.with_schedule(None);
        let cores = gloo::utils::window().navigator().hardware_concurrency() as usize;
        let count = cores
            .clamp(1, if project.runs_python() { MAX_PYTHON_LANES } else { MAX_LANES })
            .min(sweep.total + 1);
        let lane = |index| Lane {
            worker: Worker::default(),
            python: if index == 0 { Python::builder() } else { Python::extra() },
            given_up: Cell::default(),
        };
        let lanes = (0..count).map(lane).collect();
        let runner = Shared::new(Self {
            sweep: sweep.into(),
            project,
            lanes,
            busy_lanes: count.into(),
            is_cancelled: false.into(),
            on_change,
        });
        (0..count).for_each(|index| spawn_local(Self::work(runner.clone(), index, seconds)));
        runner
    }

    async fn work(runner: Shared<Self>, index: usize, seconds: u32) {
        if index == 0 {
            let present = Self::try_knobs(&runner, index, Vec::new(), seconds).await;
            runner.sweep.borrow_mut().present = present;
        }
        while let Some(point) = runner.next_point() {
            let knobs = runner.sweep.borrow().knobs_at(&point);
            let Some(trial) = Self::try_knobs(&runner, index, knobs, seconds).await else { break };
            runner.sweep.borrow_mut().record(point, trial);
            runner.on_change.emit(());
        }
        runner.lanes[index].worker.stop();
        if index > 0 {
            runner.lanes[index].python.discard();
        }
        runner.busy_lanes.update(|busy| busy - 1);
        runner.on_change.emit(());
    }

    fn next_point(&self) -> Option<Point> {
        self.sweep.borrow_mut().next_point().filter(|_| !self.is_cancelled.get())
    }

    /// It gives `None` if the sweep has been stopped.
    async fn try_knobs(runner: &Shared<Self>, index: usize, knobs: Vec<Knob>, seconds: u32) -> Option<Trial> {
        let (lane, watched) = (&runner.lanes[index], runner.clone());
        lane.given_up.set(None);
        let _timer = Timeout::new(1000 * seconds, move || watched.lanes[index].give_up(Trial::OUT_OF_TIME));
        let trial = async {
            let project = lane.project(runner.project.clone(), knobs).await?;
            let verdict = WorkerHost::new(lane.python.clone(), lane.worker.clone())
                .run(project.clone(), Goal::Verdict)
                .await?;
            Ok(Trial::new(&project.setup, &verdict))
        };
        match trial.await {
            _ if runner.is_cancelled.get() => None,
            Ok(trial) => Some(trial),
            Err(RunError::Failed(cause)) => Some(Trial::failed("Could not run", cause)),
            Err(RunError::Stopped) => lane.given_up.get().map(|reason| Trial::failed(reason, String::new())),
        }
    }

    pub fn is_running(&self) -> bool {
        self.busy_lanes.get() > 0 && !self.is_cancelled.get()
    }

    pub fn cancel(&self) {
        if self.is_running() {
            self.is_cancelled.set(true);
            self.skip();
            self.on_change.emit(());
        }
    }

    /// Gives up the points that are being tried, and goes on to the next.
    pub fn skip(&self) {
        self.lanes.iter().for_each(|lane| lane.give_up("Skipped"));
    }

    /// The project with its knobs as `point` sets them.
    pub async fn project_at(&self, point: &Point) -> Result<Project, RunError> {
        let knobs = self.sweep.borrow().knobs_at(point);
        let lane = Lane { worker: Worker::default(), python: Python::builder(), given_up: Cell::default() };
        lane.project(self.project.clone(), knobs).await
    }
}
