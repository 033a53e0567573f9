//! A loop whose body does not name its variable is copied, not expanded. It must give what expanding it gives.

use cyclelab_vliw::{Config, json, limits};
use cyclelab_vliw_asm::assemble;

const BODIES: [&str; 16] = [
    "",
    "alu + a, a, a",
    "step(a); load const a, 7",
    "each lane in 0..8 { step(v[lane]) }",
    "for inner in 0..3 { region \"inner\" { step(v[inner]) } }",
    "idle 2\nfree\ndebug comment \"again\"",
    "raw {\"alu\": [[\"+\", 0, 0, 0]], \"nonsense\": []}",
    "load const a, here",
    "flow cond_jump_rel a, end",
    "top: flow cond_jump a, top",
    "scratch own\nload const own, 1",
    "pack { temp t\nload const t, 1\nalu + a, a, t }",
    "assume v in 0..9",
    "assert here < 6\nidle",
    "alu + a, a, missing",
    "alu + a, a, 5",
];

/// All that a reader of the assembled text can see.
fn observe(text: &str) -> String {
    let assembled = assemble("loop.vliw", text, &Config::default(), &[]);
    let program = assembled.program.map(|program| {
        let places = Vec::from_iter((0..program.slots().len() as u32).map(|slot| program.places(slot)));
        (json::write(&program), places, program.to_pack)
    });
    format!("{program:?}\n{:?}\n{:?}", assembled.diagnostics, assembled.slips)
}

fn with_loop(turns: usize, first_statement: &str, body: &str) -> String {
    let definitions = "scratch a, v[8]\nmacro step(x) { alu + x, x, x\nalu * x, x, x }";
    format!("{definitions}\nidle\nfor turn in 0..{turns} {{\n{first_statement}\n{body}\n}}\nend: flow halt")
}

#[test]
fn a_copied_loop_is_the_same_as_an_expanded_one() {
    for first in BODIES {
        for second in BODIES {
            let body = format!("{first}\n{second}");
            let expanded = observe(&with_loop(9, "const named = turn", &body));
            assert_eq!(observe(&with_loop(9, "const named = 0", &body)), expanded, "{body}");
        }
    }
}

#[test]
fn a_copied_loop_stops_at_the_limit_on_slots() {
    let body = "each lane in 0..8 { step(v[lane]) }";
    let errors =
        |turns| assemble("loop.vliw", &with_loop(turns, "", body), &Config::default(), &[]).diagnostics;
    assert_eq!(errors(limits::SLOTS / 16 - 1), []);
    let refused = errors(limits::SLOTS / 16 + 1);
    assert_eq!((&*refused[0].code, refused[0].places[0].line), ("limit", 2));
}
