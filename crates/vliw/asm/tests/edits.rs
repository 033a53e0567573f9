//! Assembling a text again after an edit, held to assembling it from nothing.

use cyclelab_vliw::Config;
use cyclelab_vliw_asm::{Memory, assemble, assemble_again};

const LINES: [&str; 26] = [
    "scratch a, b, v[8]",
    "scratch b, a, v[8]",
    "const K = 3",
    "const K = here",
    "temp t",
    "pack",
    "top:",
    "macro m() { alu + a, a, b }",
    "m()",
    "alu + a, a, b ; load const b, K  # é",
    "  alu + a, a, b ; load const b, 7 ;",
    "alu + a, a, 1",
    "load const a, here",
    "load const a, b",
    "load const t, N",
    "flow cond_jump_rel a, top",
    "flow jump top",
    "valu + v, v, v ; valu + a, v, v",
    "debug comment \"x\"",
    "load const a, [1,",
    "2][0]",
    "load const a, 1 ; load const b, 2 ; load const v, 3",
    "alu + 0, 1, 2 ; macro n() { idle }",
    "if K {",
    "}",
    "alu + 1535, 0, 0",
];

#[test]
fn an_edited_text_assembles_as_a_fresh_one_does() {
    let (mut random, mut memory, mut built) = (fastrand::Rng::with_seed(1), Memory::default(), 0);
    let mut lines = Vec::new();
    for turn in 0..20_000 {
        if turn % 8 == 0 {
            lines = vec![LINES[0], LINES[2], LINES[6], LINES[9], LINES[10], LINES[12], LINES[15], LINES[25]];
        }
        let at = random.usize(..lines.len());
        lines.splice(at..at + random.usize(..2), [LINES[random.usize(..LINES.len())]]);
        let config = Config { scratch_words: [1536, 100][usize::from(turn % 50 == 0)], ..Config::DEFAULT };
        let (text, constants) = (lines.join("\n"), [("N".to_owned(), turn / 100)]);
        let again = assemble_again("k", &text, &config, &constants, &mut memory);
        let fresh = assemble("k", &text, &config, &constants);
        built += u32::from(fresh.program.is_some());
        assert_eq!(
            (again.program, again.diagnostics, again.slips),
            (fresh.program, fresh.diagnostics, fresh.slips),
            "{text}"
        );
    }
    assert!(built > 1000, "{built}");
}
