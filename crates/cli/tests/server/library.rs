//! A server knows the library's kernels when it sees them.

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::Project;
use cyclelab_server::checker::library_kernel;

use crate::library_runs::{LIBRARY_RUNS, program_of};
use crate::*;

on_both_databases!(a_board_marks_a_library_kernel_until_it_is_changed);

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../server/src/checker/library.txt");

/// With `CYCLELAB_BLESS=1`, it adds the lines that are missing.
#[test]
fn the_table_has_every_kernel_on_every_board() {
    let mut missing = String::new();
    for run in LIBRARY_RUNS.iter() {
        if let Some(fingerprint) = run.unknown_fingerprint.as_ref().filter(|it| !missing.contains(*it)) {
            missing += &format!("{} {} {fingerprint}\n", run.task, run.kernel);
        }
    }
    if std::env::var_os("CYCLELAB_BLESS").is_some() {
        std::fs::write(TABLE, std::fs::read_to_string(TABLE).unwrap() + &missing).unwrap();
    } else {
        assert!(missing.is_empty(), "run this with CYCLELAB_BLESS=1, to add to library.txt:\n{missing}");
    }
}

#[test]
fn a_library_kernel_is_known_until_an_instruction_is_changed() {
    let built = |task, kernel, knobs: &[(&str, &str)]| {
        program_of(&Project::from_library(SIMULATORS, task, kernel, knobs).unwrap())
    };
    let commented = format!("\u{FEFF}# mine\n{}\n", kernel("vliw-add", "pipelined")).replace('\n', "\r\n");
    let as_slow_as_the_starter =
        kernel("tree-walk", "starter").replacen("flow pause", "load const 1535, 1", 1);
    let renamed =
        built("vector-add", "streamed", &[]).replace("add_streamed.py", "mine.py").replace("a_tile", "x");
    let laid_out = renamed.replace(", ", ",\r\n\t").replace("\"end\"]", "\"END\",]");
    let of_the_first_release = include_str!("../kernels/tile-program-v1.json").to_owned();
    let cuda = |old, new| kernel("cuda-transpose", "starter").replace(old, new);
    let cases = [
        ("cuda-transpose.a100", cuda("input", "/* Mine. */ matrix"), Some("starter")),
        ("cuda-transpose.a100", cuda("row < rows", "rows > row"), None),
        ("vliw-add", commented, Some("pipelined")),
        ("vliw-add", adding("", 1).program, None),
        ("tree-walk", as_slow_as_the_starter, None),
        ("tree-walk", built("tree-walk", "python-starter", &[]), Some("python-starter")),
        ("vector-add.trn1", laid_out, Some("streamed")),
        ("vector-add.trn1", of_the_first_release, Some("streamed")),
        ("vector-add.trn1", built("vector-add", "streamed", &[("FREE_DIM", "250")]), None),
    ];
    for (index, (board, program, expected)) in cases.into_iter().enumerate() {
        let board = CATALOG.board(board).unwrap();
        let verdict = cyclelab_run::judge(CATALOG, SIMULATORS, &board.problem.setup, &program, 1);
        let cycles = verdict.score().unwrap_or_else(|| panic!("case {index}: {:?}", verdict.diagnostics));
        assert_eq!(library_kernel(&board.problem, &program, cycles), expected, "case {index}");
    }
}

fn a_board_marks_a_library_kernel_until_it_is_changed(database: &Database) {
    let server = serve(database, "");
    let unchanged = submission("ann", "vliw-add", kernel("vliw-add", "pipelined"));
    let entries = [unchanged, adding("bob", 1)].map(|it| enter(&server.join(&it.name), &it));
    let expected = [Some("pipelined".to_owned()), None];
    assert_eq!(entries.map(|entry| entry.library_kernel), expected);
    let standings = server.client.board("vliw-add", "").unwrap().standings;
    assert_eq!(Vec::from_iter(standings.into_iter().map(|it| it.library_kernel)), expected);
}
