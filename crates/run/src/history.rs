//! Which runs are worth keeping. The program runs on every keystroke, and most runs say nothing new.

use std::borrow::Borrow;
use std::rc::Rc;

use cyclelab_catalog::CATALOG;
use cyclelab_formats::{Draft, RunRecord};
use cyclelab_machine::{Outcome, Section, Setup, Verdict};
use cyclelab_source::SharedSort;
use cyclelab_trace::Timebase;

/// For each draft, besides the best on each board.
const RECENT_RUNS: usize = 50;
const MAX_RUNS: usize = 250;
const BEST_RUNS: usize = 5;
/// A larger project's runs are kept as figures alone.
const LARGEST_COPY: usize = 2 << 20;
/// A run that is followed within this time, by one that differs by this few characters, was half typed.
const KEYSTROKES_MS: u64 = 2000;
const KEYSTROKES: usize = 4;

/// The record of a run of `draft` that ended with `verdict`, at `ran_at` milliseconds since 1970.
pub fn record(draft: &Draft, verdict: &Verdict, id: String, ran_at: u64) -> RunRecord {
    RunRecord {
        id,
        draft_id: draft.id.clone(),
        draft_name: draft.name.clone(),
        task: draft.project.setup.task.clone(),
        board: CATALOG.problem(&draft.project.setup).map(|problem| problem.board()).unwrap_or_default(),
        ran_at,
        outcome: verdict.outcome,
        cycles: verdict.cycles,
        score: verdict.score(),
        are_indices_right: verdict.are_indices_right == Some(true),
        project: Some(draft.project.clone()).filter(|project| project.size() <= LARGEST_COPY),
        settings: settings(&draft.project.setup),
        is_borrowed: draft.is_borrowed(),
    }
}

/// What a cycle of `run` stands for, so that it can be written with its unit.
pub fn timebase(run: &RunRecord) -> Timebase {
    CATALOG.task(&run.task).map_or(Timebase::Cycles, |task| CATALOG.timebase(task, &run.board))
}

/// Names all in a setup that can change a program's cycles.
fn settings(setup: &Setup) -> Vec<String> {
    let Ok(problem) = CATALOG.problem(setup) else { return Vec::new() };
    let mut settings = problem.board();
    for reason in problem.unscored_reasons() {
        if !settings.contains(&reason) {
            settings.push(reason);
        }
    }
    settings.extend((setup.seed != 0).then(|| format!("seed {}", setup.seed)));
    // A task with no reference computes whatever the chosen function does, on whatever it is given.
    if problem.task.takes_any_program() {
        for setting in problem.task.machine.settings.iter().filter(|it| it.section == Section::Kernel) {
            settings.extend(Some(setup.text(setting).to_owned()).filter(|text| !text.is_empty()));
            settings.extend_from_slice(setup.list(setting));
        }
    }
    settings
}

/// Fills in what a stored run lacks, if it is from before runs had settings or could be borrowed.
pub fn complete(mut run: RunRecord) -> RunRecord {
    match &run.project {
        Some(project) => {
            run.settings = settings(&project.setup);
            run.is_borrowed |= project.is_library_kernel();
        }
        None if run.settings.is_empty() => {
            run.settings.clone_from(&run.board);
            let was_unscored = run.outcome == Outcome::Correct && run.score.is_none();
            run.settings.extend(was_unscored.then(|| "unscored".to_owned()));
        }
        None => {}
    }
    run
}

/// Whether two runs' cycles can be set side by side: neither failed, and they ran on the same settings.
pub fn are_comparable(run: &RunRecord, other: &RunRecord) -> bool {
    !run.outcome.is_failure()
        && (run.outcome, &run.task, &run.settings) == (other.outcome, &other.task, &other.settings)
}

/// The cycles of the latest run before the first of `runs` that can be compared with it, and then its own.
/// `runs` are one draft's, the newest first.
pub fn change(runs: &[&RunRecord]) -> Option<(u64, u64)> {
    let (run, earlier) = runs.split_first()?;
    earlier.iter().find(|before| are_comparable(run, before))?.cycles.zip(run.cycles)
}

/// Drops the run `id`, which typing made, if `next` shows that it was on the way to something else: it
/// failed, or the person typed straight on. The fastest of its settings is kept all the same.
pub fn drop_if_half_typed(runs: &mut Vec<Rc<RunRecord>>, id: &str, next: &RunRecord) {
    let size = |run: &RunRecord| run.project.as_ref().map(|project| project.size());
    let is_half_typed = |run: &RunRecord| {
        let is_typed_on = next.ran_at.saturating_sub(run.ran_at) < KEYSTROKES_MS
            && size(run).zip(size(next)).is_some_and(|(before, after)| before.abs_diff(after) <= KEYSTROKES);
        run.outcome.is_failure() || is_typed_on
    };
    let Some(run) = runs.iter().find(|run| run.id == id && is_half_typed(run)).cloned() else { return };
    let rivals = runs.iter().map(|other| &**other).filter(|other| other.id != id).chain([next]);
    let to_beat = rivals.filter(|other| are_comparable(&run, other)).filter_map(|other| other.cycles).min();
    let is_record = !run.outcome.is_failure() && to_beat.is_none_or(|to_beat| run.cycles < Some(to_beat));
    if !is_record {
        runs.retain(|run| run.id != id);
    }
}

fn figures(run: &RunRecord) -> impl PartialEq {
    (run.outcome, run.cycles, run.score, run.are_indices_right, &run.settings)
}

/// A run with the same figures as its draft's last one takes that one's place, and its time. This says
/// whether the figures are new.
pub fn add_run(runs: &mut Vec<Rc<RunRecord>>, mut run: RunRecord) -> bool {
    // An edit that leaves a borrowed kernel's result as it was, such as a comment, does not make it one's own.
    run.is_borrowed |= runs
        .iter()
        .any(|old| old.is_borrowed && old.draft_id == run.draft_id && figures(old) == figures(&run));
    let last = runs.iter().position(|last| last.draft_id == run.draft_id);
    let repeated = last.filter(|&last| figures(&runs[last]) == figures(&run));
    if let Some(index) = repeated {
        if runs[index].project == run.project {
            return false;
        }
        run.ran_at = runs.remove(index).ran_at;
    }
    let draft_id = run.draft_id.clone();
    runs.insert(0, Rc::new(run));
    // A run that beat all of its draft's before it is kept for longer, so that the plot shows the whole climb.
    let own = Vec::from_iter(runs.iter().filter(|run| run.draft_id == draft_id).cloned());
    let mut best = u64::MAX;
    let mut is_step =
        |run: &RunRecord| run.score.filter(|&score| score < best).inspect(|&score| best = score).is_some();
    let old = own.iter().enumerate().skip(RECENT_RUNS).rev();
    let dropped = old.filter(|&(age, run)| !is_step(run) || age >= MAX_RUNS);
    drop_unless_best(runs, dropped.map(|(_, run)| run.clone()).collect());
    repeated.is_none()
}

/// Drops a draft's runs, but for any that is among a board's best.
pub fn forget_draft(runs: &mut Vec<Rc<RunRecord>>, draft_id: &str) {
    let own = runs.iter().filter(|run| run.draft_id == draft_id).cloned().collect();
    drop_unless_best(runs, own);
}

fn drop_unless_best(runs: &mut Vec<Rc<RunRecord>>, mut dropped: Vec<Rc<RunRecord>>) {
    dropped.retain(|run| best_runs(runs, &run.task, &run.board).iter().all(|best| best.1.id != run.id));
    runs.retain(|run| !dropped.iter().any(|dropped| Rc::ptr_eq(dropped, run)));
}

/// Whether a draft's history will still have what is in it now, once `restored` has been run again.
pub fn outlasts_restoring(runs: &[Rc<RunRecord>], draft: &Draft, restored: &RunRecord) -> bool {
    let last = runs.iter().find(|run| run.draft_id == draft.id);
    last.is_some_and(|last| {
        last.project.as_ref() == Some(&draft.project) && figures(last) != figures(restored)
    })
}

/// The lowest scores of the person's own work, each with the first run to reach it.
pub fn best_runs<'a>(
    runs: &'a [impl Borrow<RunRecord>],
    task: &str,
    board: &[String],
) -> Vec<(u64, &'a RunRecord)> {
    let oldest_first = runs.iter().rev().map(Borrow::borrow);
    let own = oldest_first.filter(|run| run.task == task && run.board == board && !run.is_borrowed);
    let mut best: Vec<_> = own.filter_map(|run| Some((run.score?, run))).collect();
    best.shared_sort_by_key(|&(score, _)| score);
    best.dedup_by_key(|&mut (score, _)| score);
    best.truncate(BEST_RUNS);
    best
}

#[cfg(test)]
mod tests {
    use cyclelab_formats::{Project, Provenance};
    use cyclelab_source::File;

    use super::*;

    fn run(text: &str, setup: Setup, outcome: Outcome, cycles: u64) -> RunRecord {
        let project = Project::new(setup, vec![File::from_text("k.vliw", text)]);
        let (provenance, markers) = (Provenance::Page, Vec::new());
        let draft = Draft {
            id: "d".into(),
            name: "d".into(),
            saved_at: 0,
            is_trusted: true,
            project,
            provenance,
            markers,
        };
        let verdict = Verdict { cycles: Some(cycles), ..Verdict::new(outcome, Vec::new()) };
        record(&draft, &verdict, format!("{text}{cycles}"), 0)
    }

    fn add(runs: &mut Vec<Rc<RunRecord>>, text: &str, outcome: Outcome, cycles: u64) {
        add_run(runs, run(text, Setup::new("tree-walk"), outcome, cycles));
    }

    #[test]
    fn a_change_is_from_the_last_correct_run_of_the_same_settings() {
        let on = |chip: &str| Setup {
            parameters: [("chip".into(), chip.into())].into(),
            ..Setup::new("vector-add")
        };
        let runs = [
            run("a", on("trn1"), Outcome::Correct, 1028),
            run("b", on("trn1"), Outcome::Wrong, 5),
            run("c", on("trn2"), Outcome::Correct, 900),
            run("d", on("trn1"), Outcome::Correct, 36_869),
        ];
        let runs = Vec::from_iter(&runs);
        assert_eq!([0, 1, 2, 3].map(|at| change(&runs[at..])), [Some((36_869, 1028)), None, None, None]);
    }

    #[test]
    fn a_library_kernel_is_no_best_until_an_edit_changes_its_result() {
        let (mut runs, starter) = (Vec::new(), CATALOG.default_task().kernels[0].text);
        add(&mut runs, starter, Outcome::Correct, 100);
        add(&mut runs, &format!("{starter}# mine"), Outcome::Correct, 100);
        assert!(best_runs(&runs, "tree-walk", &[]).is_empty());
        add(&mut runs, &format!("{starter}idle"), Outcome::Correct, 101);
        assert_eq!(best_runs(&runs, "tree-walk", &[])[0].0, 101);
    }

    #[test]
    fn a_run_stored_before_settings_gets_them() {
        let setup = Setup { parameters: [("rounds".into(), "2".into())].into(), ..Setup::new("tree-walk") };
        let starter = CATALOG.default_task().kernels[0].text;
        let old = RunRecord {
            settings: Vec::new(),
            is_borrowed: false,
            ..run(starter, setup, Outcome::Correct, 9)
        };
        let completed = complete(old);
        assert_eq!((completed.settings, completed.is_borrowed), (vec!["rounds 2".to_owned()], true));
    }

    #[test]
    fn a_half_typed_run_goes_but_a_record_stays() {
        let next =
            RunRecord { ran_at: 500, ..run("idle 12", Setup::new("tree-walk"), Outcome::Correct, 112) };
        let cases = [
            ("a long wrong program", Outcome::Wrong, 5, false),
            ("idle 1", Outcome::Correct, 101, false),
            ("idle 1", Outcome::Correct, 99, true),
            ("a whole other program", Outcome::Correct, 101, true),
        ];
        for (text, outcome, cycles, is_kept) in cases {
            let mut runs = Vec::new();
            add(&mut runs, "first", Outcome::Correct, 100);
            add(&mut runs, text, outcome, cycles);
            drop_if_half_typed(&mut runs, &format!("{text}{cycles}"), &next);
            assert_eq!(runs.len(), 1 + usize::from(is_kept), "{text} at {cycles}");
        }
    }

    #[test]
    fn typing_a_comment_adds_no_run() {
        let mut runs = Vec::new();
        ["#", "#a", "#ab"].into_iter().for_each(|text| add(&mut runs, text, Outcome::Correct, 100));
        assert_eq!(runs.len(), 1);
        assert_eq!(runs[0].project.as_ref().unwrap().entry().bytes(), b"#ab");
    }

    #[test]
    fn each_step_of_a_long_climb_is_kept() {
        let mut runs = Vec::new();
        for cycles in (1..=100).rev() {
            add(&mut runs, "better", Outcome::Correct, cycles);
            add(&mut runs, "worse", Outcome::Correct, cycles + 1000);
        }
        assert_eq!(
            (runs.iter().filter(|run| run.score <= Some(100)).count(), runs.len()),
            (100, 100 + RECENT_RUNS / 2)
        );
    }

    #[test]
    fn the_best_run_outlives_many_worse_ones_and_a_wrong_run_is_never_a_best() {
        let mut runs = Vec::new();
        add(&mut runs, "good", Outcome::Correct, 100);
        (1..100).for_each(|cycles| add(&mut runs, "bad", Outcome::Wrong, cycles));
        assert_eq!(runs.len(), RECENT_RUNS + 1);
        assert_eq!(best_runs(&runs, "tree-walk", &[]).iter().map(|best| best.0).collect::<Vec<_>>(), [100]);
    }
}
