//! The traces that are open, and what the page shows of them.

use cyclelab_platform::worker::Worker;
use cyclelab_profiler::Recording;
use cyclelab_torch_trace::{Assumptions, Report};
use cyclelab_ui::{Model, Shared, Store};

/// How many traces stay open. Each holds a worker, with the whole of its file.
pub const MAX_OPEN: usize = 4;

/// The page's store.
pub type Page = Store<State>;

/// One open trace.
#[derive(Clone, PartialEq)]
pub struct OpenTrace {
    /// Its file's name, with a number if another trace has that too.
    pub name: String,
    /// The worker that has read it.
    pub worker: Worker,
    /// Its timeline.
    pub recording: Shared<Recording>,
    /// Its report, against `chip`.
    pub report: Shared<Report>,
    /// The chip that the person has chosen in place of the trace's own.
    pub chip: Option<String>,
}

/// A tab beneath the timeline.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    /// The five slowest operators, and the causes.
    #[default]
    Findings,
    /// Each operator against its roofline.
    Rooflines,
    /// The host's calls.
    Host,
    /// The devices' kernels and copies.
    Kernels,
    /// Two traces side by side.
    Compare,
}

/// A file that is being read.
#[derive(Clone)]
pub struct Reading {
    /// The file's name.
    pub name: String,
    /// The worker that reads it, which can be stopped.
    pub worker: Worker,
}

/// All that the page remembers.
#[derive(Clone, Default)]
pub struct State {
    /// The open traces, by when each was last shown. The last is on show, and is compared with the one before.
    pub traces: Vec<OpenTrace>,
    /// The tab that was last chosen.
    pub tab: Tab,
    /// The files that are being read.
    pub reading: Vec<Reading>,
    /// What has gone wrong since the last files came.
    pub failures: Vec<String>,
    /// What the person has said of the two traces that are compared.
    pub assumptions: Assumptions,
}

/// A change to the [`State`].
#[derive(Clone)]
pub enum Action {
    /// A worker has begun to read a file.
    StartReading(Reading),
    /// This worker has done, whether or not it opened its file.
    StopReading(Worker),
    /// Show a trace that has just been read.
    Add(OpenTrace),
    /// Show the trace of this name.
    Show(String),
    /// Compare the trace on show with the one of this name.
    CompareWith(String),
    /// Close the trace on show.
    Close,
    /// The trace of this worker has a report against this chip.
    SetReport(Worker, Option<String>, Shared<Report>),
    /// Turn to this tab.
    Open(Tab),
    /// Compare under these assumptions.
    Assume(Assumptions),
    /// Tell the person of this failure.
    Fail(String),
    /// Forget the failures so far.
    ClearFailures,
}

impl State {
    /// The trace on show.
    pub fn shown(&self) -> Option<&OpenTrace> {
        self.traces.last()
    }

    /// The trace that the one on show is compared with.
    pub fn other(&self) -> Option<&OpenTrace> {
        self.traces.iter().rev().nth(1)
    }

    /// Moves the trace of this name to `from_end` places before the end.
    fn bring_forward(&mut self, name: &str, from_end: usize) {
        if let Some(index) = self.traces.iter().position(|trace| trace.name == name) {
            let trace = self.traces.remove(index);
            self.traces.insert(self.traces.len().saturating_sub(from_end), trace);
        }
    }

    fn add(&mut self, mut trace: OpenTrace) {
        if self.traces.len() == MAX_OPEN {
            let closed = self.traces.remove(0).name;
            self.failures.push(format!("{closed} was closed, since at most {MAX_OPEN} traces stay open"));
        }
        let file = trace.name.clone();
        for number in 2.. {
            if self.traces.iter().all(|open| open.name != trace.name) {
                break;
            }
            trace.name = format!("{file} ({number})");
        }
        self.traces.push(trace);
        self.assumptions = Assumptions::default();
    }
}

impl Model for State {
    type Action = Action;

    fn apply(&mut self, action: Action) {
        match action {
            Action::StartReading(reading) => self.reading.push(reading),
            Action::StopReading(worker) => self.reading.retain(|reading| reading.worker != worker),
            Action::Add(trace) => self.add(trace),
            Action::Show(name) => self.bring_forward(&name, 0),
            Action::CompareWith(name) => self.bring_forward(&name, 1),
            Action::Close => _ = self.traces.pop(),
            Action::SetReport(worker, chip, report) => {
                if let Some(trace) = self.traces.iter_mut().find(|trace| trace.worker == worker) {
                    trace.chip = chip;
                    trace.report = report;
                }
            }
            Action::Open(tab) => self.tab = tab,
            Action::Assume(assumptions) => self.assumptions = assumptions,
            Action::Fail(cause) => self.failures.push(cause),
            Action::ClearFailures => self.failures.clear(),
        }
    }
}
