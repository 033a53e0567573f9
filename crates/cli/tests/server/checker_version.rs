//! A change that moves a score has to raise the checker's version, or boards would mix old scores with new.

use std::collections::BTreeMap;

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_machine::Setup;
use cyclelab_run::{CHECKER_VERSION, judge};

use crate::library_runs::{LIBRARY_RUNS, LibraryRun};

/// Its first line names a version of the checker. Each other line is a run, a colon, and the run's cycles.
const SCORES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/scores.txt");

fn line_of(run: &LibraryRun) -> String {
    let knobs: String = run.knobs.iter().map(|(name, value)| [" ", name, "=", value].concat()).collect();
    let cycles = run.cycles.map_or("none".to_owned(), |cycles| cycles.to_string());
    format!("{} {}{knobs}: {cycles}\n", run.board, run.kernel)
}

fn scores_in(table: &str) -> BTreeMap<&str, &str> {
    table.lines().filter_map(|line| line.split_once(": ")).collect()
}

/// With `CYCLELAB_BLESS=1`, it writes the table anew, unless a score has moved under the same version.
#[test]
fn the_scores_on_every_board_belong_to_this_version() {
    for board in CATALOG.boards() {
        let is_guarded = LIBRARY_RUNS.iter().any(|run| run.board == board.id && run.cycles.is_some());
        assert!(is_guarded, "no library kernel has a score on {}", board.id);
    }
    let heading = format!("checker version {CHECKER_VERSION}\n");
    let table = heading.clone() + &String::from_iter(LIBRARY_RUNS.iter().map(line_of));
    let recorded = std::fs::read_to_string(SCORES).unwrap().replace("\r\n", "\n");
    if recorded.starts_with(&heading) {
        let scores = scores_in(&table);
        for (run, before) in scores_in(&recorded) {
            if let Some(&after) = scores.get(run) {
                assert_eq!(before, after, "the score of `{run}` has moved, so raise CHECKER_VERSION");
            }
        }
    }
    if std::env::var_os("CYCLELAB_BLESS").is_some() {
        std::fs::write(SCORES, table).unwrap();
    } else {
        assert!(recorded == table, "scores.txt is out of date: run this with CYCLELAB_BLESS=1");
    }
}

#[test]
fn a_stored_tile_program_keeps_its_score_under_this_version() {
    let verdict = judge(
        CATALOG,
        SIMULATORS,
        &Setup::new("vector-add"),
        include_str!("../kernels/tile-program-v1.json"),
        1,
    );
    assert_eq!((CHECKER_VERSION, verdict.score()), (4, Some(79_173)), "raise CHECKER_VERSION with a score");
}
