//! The runner with no browser: a worker's real session answers its calls, and its actions go to the real state.

use std::cell::{Cell, RefCell};

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_machine::Outcome;
use cyclelab_profiler::Recording;
use cyclelab_python::{Output, Request};
use cyclelab_run::{Job, Measured, RunError};
use cyclelab_ui::Model;
use cyclelab_worker::Session;
use cyclelab_worker::calls::{Call, RUNS};

use super::revision::{PATIENCE_MS, Role, Services, TYPING_PAUSE_MS, run_revision};
use crate::progress::Phase;
use crate::state::tests::{first_visit, project, type_in};
use crate::state::{Action, State};

struct Page {
    state: RefCell<State>,
    wanted: Cell<Option<u32>>,
    checker: RefCell<Session>,
    log: RefCell<Vec<String>>,
    milliseconds: Cell<u32>,
    /// When the checker will have finished an earlier call.
    busy_until: u32,
    /// When the person types again.
    next_keystroke: u32,
    python_error: RunError,
}

impl Page {
    fn with(task: &str, name: &str, text: &str) -> Self {
        let mut state = first_visit();
        state.apply(Action::Create("Mine".to_owned(), project(task, name, "")));
        type_in(&mut state, text);
        Self {
            wanted: Cell::new(Some(state.revision)),
            state: state.into(),
            checker: Session::new(SIMULATORS, |_| {}).into(),
            log: RefCell::default(),
            milliseconds: Cell::default(),
            busy_until: 0,
            next_keystroke: u32::MAX,
            python_error: RunError::Stopped,
        }
    }

    /// Runs the revision, and gives what was asked of the browser, with the state that it left.
    fn run(self) -> (String, State) {
        let snapshot = self.state.borrow().clone();
        pollster::block_on(run_revision(&self, &snapshot, &self.wanted));
        (self.log.take().join(", "), self.state.take())
    }

    fn note(&self, what: &str) {
        self.log.borrow_mut().push(format!("{what} at {}", self.milliseconds.get()));
    }
}

impl Services for Page {
    fn dispatch(&self, action: Action) {
        self.state.borrow_mut().apply(action);
    }

    async fn sleep(&self, milliseconds: u32) {
        self.milliseconds.update(|now| now + milliseconds);
        if self.milliseconds.get() >= self.next_keystroke {
            self.wanted.set(None);
        }
    }

    async fn run_python(&self, _: Request<'_>, _: u32) -> Result<Output, RunError> {
        self.note("python");
        Err(self.python_error.clone())
    }

    async fn check(&self, _: Role, call: Call<Measured>, _: u32) -> Result<Measured, RunError> {
        self.note(&call.workers[0]);
        Ok(Call::decode(&self.checker.borrow_mut().answer::<RUNS>(call.message)).unwrap())
    }

    fn begin(&self, call: Call<()>) {
        self.note("answers");
        self.checker.borrow_mut().answer::<RUNS>(call.message);
    }

    async fn record(&self, _: Job, _: bool) -> Result<Option<Recording>, RunError> {
        self.note("record");
        Ok(None)
    }

    fn warm_up(&self, _: Role, _: &str) {}

    fn try_to_free(&self, role: Role) -> bool {
        role != Role::Checker || self.milliseconds.get() >= self.busy_until
    }

    fn stop(&self, role: Role) {
        self.note(&format!("stop {role:?}"));
    }
}

fn pipelined() -> Page {
    Page::with("vliw-add", "k.vliw", CATALOG.task("vliw-add").unwrap().kernel("pipelined").unwrap().text)
}

#[test]
fn a_keystroke_gets_its_verdict_from_the_quick_worker_and_then_a_trace() {
    let (log, state) = pipelined().run();
    assert_eq!((log.as_str(), state.runs[0].score), ("app at 0, record at 0", Some(515)));
}

#[test]
fn a_program_that_does_not_build_leaves_the_profiler_and_the_history_alone() {
    let (log, state) = Page::with("vliw-add", "k.vliw", "pack {").run();
    assert_eq!(log, "vliw-worker at 0");
    assert!(state.progress.is_unbuilt() && state.runs.is_empty());
}

#[test]
fn a_busy_checker_is_waited_for_and_is_ended_only_after_a_while() {
    assert_eq!(Page { busy_until: 8, ..pipelined() }.run().0, "app at 8, record at 8");
    let log = Page { busy_until: u32::MAX, ..pipelined() }.run().0;
    assert!(log.starts_with(&format!("stop Checker at {PATIENCE_MS}, app")), "{log}");
}

#[test]
fn an_outdated_run_calls_nothing_and_ends_no_worker() {
    for page in [Page { busy_until: u32::MAX, ..pipelined() }, Page::with("tree-walk", "k.py", "x = 1")] {
        let (log, state) = Page { next_keystroke: 50, ..page }.run();
        assert_eq!((log.as_str(), state.progress.phase), ("", Phase::Running));
    }
}

#[test]
fn python_waits_for_a_pause_and_its_ending_is_shown() {
    for (python_error, phase) in [
        (RunError::Stopped, Phase::Stopped(Vec::new())),
        (RunError::Failed("offline".to_owned()), Phase::Failed("offline".to_owned())),
    ] {
        let (log, state) = Page { python_error, ..Page::with("tree-walk", "k.py", "x = 1") }.run();
        assert_eq!((log, state.progress.phase), (format!("python at {TYPING_PAUSE_MS}"), phase));
    }
}

#[test]
fn values_are_checked_after_the_trace_and_only_the_final_verdict_is_kept() {
    let program = include_str!("../../../../crates/cli/tests/kernels/tile-program-v1.json");
    let (log, state) = Page::with("vector-add", "k.json", program).run();
    assert_eq!(log, "answers at 0, tile-worker at 0, record at 0, tile-worker at 0");
    assert_eq!(Vec::from_iter(state.runs.iter().map(|run| run.outcome)), [Outcome::Correct]);
}

#[test]
fn answers_that_were_worked_out_ahead_still_catch_a_wrong_kernel() {
    let program = include_str!("../../../../crates/cli/tests/kernels/tile-program-v1.json");
    let (_, state) = Page::with("vector-add", "k.json", &program.replace("\"add\"", "\"maximum\"")).run();
    assert_eq!(state.runs[0].outcome, Outcome::Wrong);
}
