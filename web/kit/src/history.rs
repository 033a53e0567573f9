//! Which runs are worth keeping. The program runs on every keystroke, and most runs say nothing new.

use std::borrow::Borrow;
use std::rc::Rc;

use cyclelab_formats::{Draft, RunRecord};
use cyclelab_source::SharedSort;
use cyclelab_tasks::{Outcome, Problem, Verdict};

/// For each draft, besides the best on each board.
const RECENT_RUNS: usize = 50;
const MOST_RUNS: usize = 250;
const BEST_RUNS: usize = 5;
/// A larger project's runs are kept as figures alone.
const LARGEST_COPY: usize = 2 << 20;

pub fn record(draft: &Draft, verdict: &Verdict, id: String, ran_at: u64) -> RunRecord {
    RunRecord {
        id,
        draft_id: draft.id.clone(),
        draft_name: draft.name.clone(),
        task: draft.project.setup.task.clone(),
        board: Problem::new(&draft.project.setup).map(|problem| problem.board()).unwrap_or_default(),
        ran_at,
        outcome: verdict.outcome,
        cycles: verdict.cycles,
        score: verdict.score(),
        are_indices_right: verdict.are_indices_right == Some(true),
        project: Some(draft.project.clone()).filter(|project| project.size() <= LARGEST_COPY),
    }
}

fn figures(run: &RunRecord) -> (Outcome, Option<u64>, Option<u64>, bool) {
    (run.outcome, run.cycles, run.score, run.are_indices_right)
}

/// A run with the same figures as its draft's last one takes that one's place, and its time.
pub fn add_run(runs: &mut Vec<Rc<RunRecord>>, mut run: RunRecord) {
    let last = runs.iter().position(|last| last.draft_id == run.draft_id);
    if let Some(index) = last.filter(|&last| figures(&runs[last]) == figures(&run)) {
        if runs[index].project == run.project {
            return;
        }
        run.ran_at = runs.remove(index).ran_at;
    }
    let draft_id = run.draft_id.clone();
    runs.insert(0, Rc::new(run));
    // A run that beat all of its draft's before it is kept for longer, so that the plot shows the whole climb.
    let (mut best, own) =
        (u64::MAX, Vec::from_iter(runs.iter().filter(|run| run.draft_id == draft_id).cloned()));
    let mut is_step =
        |run: &RunRecord| run.score.filter(|&score| score < best).inspect(|&score| best = score).is_some();
    let old = own.iter().enumerate().skip(RECENT_RUNS).rev();
    let dropped = Vec::from_iter(
        old.filter(|&(age, run)| !is_step(run) || age >= MOST_RUNS).map(|(_, run)| run.clone()),
    );
    drop_unless_best(runs, dropped);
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

/// The lowest scores, each with the first run to reach it.
pub fn best_runs<'a>(
    runs: &'a [impl Borrow<RunRecord>],
    task: &str,
    board: &[String],
) -> Vec<(u64, &'a RunRecord)> {
    let own = runs.iter().rev().map(Borrow::borrow).filter(|run| run.task == task && run.board == board);
    let mut best: Vec<_> = own.filter_map(|run| Some((run.score?, run))).collect();
    best.shared_sort_by_key(|&(score, _)| score);
    best.dedup_by_key(|&mut (score, _)| score);
    best.truncate(BEST_RUNS);
    best
}

#[cfg(test)]
mod tests {
    use cyclelab_formats::Project;
    use cyclelab_source::File;
    use cyclelab_tasks::Setup;

    use super::*;

    fn add(runs: &mut Vec<Rc<RunRecord>>, text: &str, outcome: Outcome, cycles: u64) {
        let project = Project::new(Setup::default(), vec![File::from_text("k.vliw", text)]);
        let draft = Draft { id: "d".into(), name: "d".into(), saved_at: 0, is_trusted: true, project };
        let verdict = Verdict { cycles: Some(cycles), ..Verdict::new(outcome, Vec::new()) };
        add_run(runs, record(&draft, &verdict, format!("{text}{cycles}"), 0));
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
