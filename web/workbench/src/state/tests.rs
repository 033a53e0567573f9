//! The workbench's state, driven by actions as the page drives it.

use std::cell::Cell;

use cyclelab_machine::{Setup, Verdict};
use cyclelab_run::Measured;

use super::*;
use crate::progress::Phase;

fn tick() -> u64 {
    thread_local!(static NOW: Cell<u64> = const { Cell::new(0) });
    NOW.set(NOW.get() + 10_000);
    NOW.get()
}

/// The state of a first visit. Ten seconds pass whenever it looks at its clock.
pub(crate) fn first_visit() -> State {
    let mut state = State { clock: Clock { now: tick, new_id: || tick().to_string() }, ..State::default() };
    state.apply(Action::Load { drafts: Vec::new(), runs: Vec::new() });
    state
}

pub(crate) fn project(task: &str, name: &str, text: &str) -> Project {
    Project::new(Setup::new(task), vec![File::from_text(name, text)])
}

pub(crate) fn type_in(state: &mut State, text: &str) {
    state.apply(Action::Edit(state.file_key(state.file()), text.to_owned()));
}

fn correct_in(cycles: u64) -> Report {
    let verdict = Verdict { cycles: Some(cycles), ..Verdict::new(Outcome::Correct, Vec::new()) };
    Report::Measured(Shared::new(Measured { verdict, ..Measured::not_built(Vec::new()) }))
}

fn names(state: &State) -> Vec<&str> {
    state.drafts.iter().map(|draft| draft.name.as_str()).collect()
}

#[test]
fn a_first_visit_opens_the_default_tasks_starter_and_runs_it() {
    let state = first_visit();
    assert_eq!((names(&state), state.task().id), (vec!["Starter"], "tree-walk"));
    assert_eq!(state.progress.phase, Phase::Running);
}

#[test]
fn news_of_an_older_revision_is_dropped() {
    let mut state = first_visit();
    let before_the_edit = state.revision;
    type_in(&mut state, "idle");
    state.apply(Action::Report(before_the_edit, correct_in(100)));
    assert!(state.progress.verdict().is_none() && state.runs.is_empty());
    state.apply(Action::Report(state.revision, correct_in(1)));
    assert_eq!((state.progress.phase.clone(), state.runs[0].score), (Phase::Done, Some(1)));
}

#[test]
fn a_keystroke_meant_for_a_draft_that_has_closed_changes_no_other() {
    let mut state = first_visit();
    let closed = state.file_key(state.file());
    state.apply(Action::Create("Mine".to_owned(), project("tree-walk", "kernel.vliw", "idle")));
    state.apply(Action::Edit(closed, "late".to_owned()));
    assert_eq!(state.file().bytes(), b"idle");
}

#[test]
fn python_from_a_link_waits_for_run_even_after_an_edit() {
    let mut state = first_visit();
    let project = project("tree-walk", "k.py", "import os");
    state.apply(Action::OpenBorrowed { name: "From a link".to_owned(), project, is_trusted: false });
    type_in(&mut state, "import sys");
    assert_eq!(state.progress.phase, Phase::Untrusted);
    state.apply(Action::Run);
    assert_eq!((state.progress.phase.clone(), state.draft().is_trusted), (Phase::Running, true));
}

#[test]
fn a_newer_copy_of_a_file_continues_its_draft_and_sets_edits_aside() {
    let mut state = first_visit();
    let open = |text| Action::OpenFile("k.vliw".to_owned(), project("vliw-add", "k.vliw", text));
    state.apply(open("idle 1"));
    state.apply(open("idle 2"));
    assert_eq!(names(&state), ["k.vliw", "Starter"]);
    type_in(&mut state, "idle 3");
    state.apply(open("idle 4"));
    assert_eq!(names(&state), ["k.vliw", "k.vliw (before the newer copy)", "Starter"]);
    assert_eq!([0, 1].map(|at| state.drafts[at].project.entry().bytes()), [b"idle 4", b"idle 3"]);
}

#[test]
fn a_file_that_is_added_over_text_written_in_the_page_sets_that_aside() {
    let mut state = first_visit();
    let with_helper = |text: &str| {
        let mut project = project("tree-walk", "k.py", "import helper");
        project.files.push(File::from_text("helper.py", text));
        project
    };
    state.apply(Action::Create("Mine".to_owned(), with_helper("typed = 1")));
    let extended = Draft { project: with_helper("dropped = 2"), ..state.draft().clone() };
    state.apply(Action::Extend(state.revision, extended.into()));
    assert_eq!(names(&state), ["Mine", "Mine (before the newer copy)", "Starter"]);
    assert_eq!(state.drafts[0].project, with_helper("dropped = 2"));
    assert_eq!(state.drafts[1].project, with_helper("typed = 1"));
}

#[test]
fn deleting_a_tasks_last_draft_opens_its_starter_again() {
    let mut state = first_visit();
    state.apply(Action::Create("Mine".to_owned(), project("matmul", "k.py", "")));
    state.apply(Action::DeleteDraft(state.draft().id.clone()));
    assert_eq!((state.task().id, state.draft().name.as_str()), ("matmul", "Starter"));
}
