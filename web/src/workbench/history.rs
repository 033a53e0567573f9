//! Which runs are worth keeping. The program runs on every keystroke, and most runs say nothing new.

use std::collections::BTreeSet;
use std::rc::Rc;

use cyclelab_formats::{Draft, RunRecord};
use cyclelab_source::SharedSort;
use cyclelab_tasks::{Problem, Verdict};

/// For each task, besides the best on each of its boards.
const RECENT_RUNS: usize = 40;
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

/// A run with the same figures as its draft's last one takes that one's place.
pub fn add_run(runs: &mut Vec<Rc<RunRecord>>, mut run: RunRecord) {
    let figures = |run: &RunRecord| (run.outcome, run.cycles, run.score, run.are_indices_right);
    if let Some(index) = runs
        .iter()
        .position(|last| last.draft_id == run.draft_id)
        .filter(|&last| figures(&runs[last]) == figures(&run))
    {
        if runs[index].project == run.project {
            return;
        }
        run.id = runs.remove(index).id.clone();
    }
    let task = run.task.clone();
    runs.insert(0, Rc::new(run));
    let boards: BTreeSet<_> = runs.iter().filter(|run| run.task == task).map(|run| &run.board).collect();
    let best: Vec<_> = boards
        .into_iter()
        .flat_map(|board| best_runs(runs, &task, board))
        .map(|(_, run)| run.id.clone())
        .collect();
    let mut seen = 0;
    runs.retain(|run| {
        seen += usize::from(run.task == task);
        run.task != task || seen <= RECENT_RUNS || best.contains(&run.id)
    });
}

/// The lowest scores, each with the first run to reach it.
pub fn best_runs<'a>(runs: &'a [Rc<RunRecord>], task: &str, board: &[String]) -> Vec<(u64, &'a RunRecord)> {
    let mut best: Vec<_> = runs
        .iter()
        .rev()
        .filter(|run| run.task == task && run.board == board)
        .filter_map(|run| Some((run.score?, &**run)))
        .collect();
    best.shared_sort_by_key(|&(score, _)| score);
    best.dedup_by_key(|&mut (score, _)| score);
    best.truncate(BEST_RUNS);
    best
}

#[cfg(test)]
mod tests {
    use cyclelab_formats::Project;
    use cyclelab_source::File;
    use cyclelab_tasks::{Outcome, Setup};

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
    fn the_best_run_outlives_many_worse_ones_and_a_wrong_run_is_never_a_best() {
        let mut runs = Vec::new();
        add(&mut runs, "good", Outcome::Correct, 100);
        (1..100).for_each(|cycles| add(&mut runs, "bad", Outcome::Wrong, cycles));
        assert_eq!(runs.len(), RECENT_RUNS + 1);
        assert_eq!(best_runs(&runs, "tree-walk", &[]).iter().map(|best| best.0).collect::<Vec<_>>(), [100]);
    }
}
