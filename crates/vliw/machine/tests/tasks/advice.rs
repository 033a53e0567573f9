//! Along each ladder, the idea of the next step is among the first three pieces of advice.

use cyclelab_trace::Inspector;
use cyclelab_vliw_analysis::Profile;

use crate::{build_and_check, problem};

#[test]
fn the_next_steps_idea_is_among_the_first_three() {
    let steps = [
        ("vliw-add", "starter", "pack"),
        ("vliw-add", "bundled", "vectorise"),
        ("vliw-add", "vectorised", "pack"),
        ("conv-int", "starter", "vectorise"),
        ("conv-int", "vectorised", "round-trip"),
        ("conv-int", "resident", "recomputed"),
        ("conv-int", "scattered", "balance"),
        ("trie-walk", "starter", "round-trip"),
        ("trie-walk", "resident", "pack"),
        ("trie-walk", "packed", "vectorise"),
        ("trie-walk", "vectorised", "algebra"),
        ("trie-walk", "interleaved", "few-addresses"),
        ("trie-walk", "selects", "balance"),
    ];
    for (id, kernel, idea) in steps {
        let problem = problem(id);
        let file = problem.task.kernel(kernel).unwrap().file();
        let run = build_and_check(&problem, &file).unwrap().run;
        let is_packed = run.executable.program().is_packed();
        let codes = Vec::from_iter(Profile::new(run).insights().advice.into_iter().map(|advice| advice.code));
        assert!(codes.iter().take(3).any(|code| code == idea), "{id} {kernel}: {codes:?}");
        assert!(!is_packed || codes.iter().all(|code| code != "pack"), "{id} {kernel}");
    }
}
