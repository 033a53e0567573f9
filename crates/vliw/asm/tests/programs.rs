//! Round trips through text, source places, limits and noise.

use cyclelab_vliw::{Config, Executable, Processor, Program, json, random};
use cyclelab_vliw_asm::{Assembled, assemble, constants, print, set_constant};

fn build(text: &str) -> Assembled {
    assemble("k.vliw", text, &Config::default(), &[])
}

fn behaviour(program: Program) -> impl PartialEq + std::fmt::Debug {
    let mut machine = Processor::new(&Executable::new(program, Config::default()), (1..=64).collect());
    let stop = machine.run(300).map_err(|fault| (fault.cause.name(), fault.bundle));
    (stop, machine.cycle(), machine.memory().to_vec(), machine.cores()[0].scratch().to_vec())
}

#[test]
fn any_json_program_converts_to_text_and_back_with_the_same_behaviour() {
    let conformance = include_str!("../../../../tests/data/vliw-conformance.jsonl").lines();
    let programs = conformance.map(|line| line.replace("\"program\":", "\"instrs\":"));
    let names =
        r#"{"0":["a b",8],"4":["a_b",1],"16":["9",8],"24":["bundle_25",1],"25":["here",2],"1530":["x",8]}"#;
    let random =
        (0..1000).map(|seed| format!(r#"{{"scratch_map":{names},"instrs":{}}}"#, random::unruly(seed)));
    for source in programs.chain(random) {
        let program = json::read("p.json", &source).unwrap();
        let text = print(&program, &Config::default());
        let Assembled { program: assembled, diagnostics, .. } = build(&text);
        let assembled = assembled.unwrap_or_else(|| panic!("{diagnostics:?}\n{text}"));
        let back = json::read("p.json", &json::write(&assembled)).unwrap();
        assert_eq!(behaviour(back), behaviour(program), "{text}");
    }
}

#[test]
fn printed_text_has_names_labels_and_debug_keys() {
    let source = "{'scratch_map': {0: ('i', 1), 8: ('v', 8)}, 'instrs': [
        {'load': [('const', 9, 2127912214)], 'debug': [('compare', 0, (0, 1, 'idx'))]}, {}, {'alu': []},
        {'flow': [('cond_jump', 0, 1)]}, None]}";
    let expected = "scratch i\nscratch v[8] @ 8\n\nload const v+1, 0x7ED55D16 ; debug compare i, [0,1,\"idx\"]\n\
                    bundle_1:\nfree\nidle\nflow cond_jump i, bundle_1\nraw null\n";
    assert_eq!(print(&json::read("p.py", source).unwrap(), &Config::default()), expected);
}

#[test]
fn a_slot_remembers_its_line_its_macro_call_and_its_region() {
    let program = build("macro m() {\n  flow halt\n}\nregion \"end\" {\n  idle ; m()\n}").program.unwrap();
    let places: Vec<_> =
        program.places(0).into_iter().map(|place| (place.line, place.columns.unwrap())).collect();
    assert_eq!(places, [(2, (2, 11)), (5, (9, 12))]);
    let region = program.source_map.get(program.origin(0)).unwrap().region.unwrap();
    assert_eq!(program.source_map.regions[usize::from(region)], "end");
}

#[test]
fn constants_can_be_listed_and_set() {
    let text = "const A = 1, B = (2 + 3) # two\nif A { const C = 4 }";
    assert_eq!(constants(text), [("A", "1"), ("B", "(2 + 3)")]);
    assert_eq!(set_constant(text, "B", "9").unwrap(), "const A = 1, B = 9 # two\nif A { const C = 4 }");
    assert_eq!(set_constant(text, "C", "9"), None);
}

#[test]
fn each_limit_holds_from_both_sides() {
    let brackets = |depth| format!("const a = {}1{}", "(".repeat(depth), ")".repeat(depth));
    let blocks = |depth| "if 1 {\n".repeat(depth) + &"}\n".repeat(depth);
    let calls = |depth| format!("macro m(n) {{ if n > 1 {{ m(n - 1) }} }}\nm({depth})");
    for nest in [&brackets as &dyn Fn(usize) -> String, &blocks, &calls] {
        assert_eq!(build(&nest(64)).diagnostics, []);
        for depth in [65, 100_000] {
            assert!(build(&nest(depth)).diagnostics[0].message.contains("more than 64 deep"));
        }
    }
    assert_eq!(build(&format!("const a = 0{}", " + 1".repeat(100_000))).diagnostics, []);
    let refusals = [
        ("for i in 0..1 << 40 { }", "100,000,000 steps"),
        ("const a = [0 for i in 0..50_000_000]", "100,000,000 steps"),
        ("macro m(n) { if n > 0 { m(n - 1)\n m(n - 1) } }\nm(60)", "100,000,000 steps"),
        ("free 8_000_001", "8,000,000 slots or bundles"),
        (&format!("macro m() {{ {} m() {} }}\nm()", "if 1 {".repeat(60), "}".repeat(60)), "nest too deeply"),
    ];
    for (text, limit) in refusals {
        assert!(build(text).diagnostics[0].message.contains(limit), "{text}");
    }
}

#[test]
fn millions_of_macro_calls_keep_a_bounded_source_map_and_each_slots_own_line() {
    let doubling = (1..=20).map(|level| format!("macro m{level}() {{ m{0}()\n m{0}() }}\n", level - 1));
    // `idle 0` keeps the calls from being skipped as empty.
    let text = format!("macro m0() {{ idle 0 }}\n{}m20()\nflow halt", String::from_iter(doubling));
    let program = build(&text).program.unwrap();
    assert!(program.source_map.id_count() < 1_001_000);
    assert_eq!(program.places(0)[0].line as usize, text.lines().count());
}

#[test]
fn a_long_call_that_added_nothing_is_expanded_again_when_it_could_differ() {
    let long = "macro m(n) { for i in 0..2000 { }\n if n + here == 1 { flow halt } }";
    let cases = [
        ("macro outer() { m(0)\n m(0) }\nouter()", 0),
        ("macro outer() { m(0)\n m(1) }\nouter()", 1),
        ("macro outer() { m(0)\n idle\n m(0) }\nouter()", 2),
        ("macro inner() { for i in 0..2000 { }\n idle }\nmacro outer() { inner()\n inner() }\nouter()", 2),
    ];
    for (calls, bundles) in cases {
        let built = build(&format!("{long}\n{calls}"));
        assert_eq!(built.program.map(|program| program.bundle_count()), Some(bundles), "{calls}");
    }
}

#[test]
fn damaged_text_assembles_or_says_why() {
    let samples = [
        include_str!("files/labels.vliw"),
        include_str!("files/expressions.vliw"),
        include_str!("files/side-by-side.vliw"),
    ];
    let noise = ["{", "}", "(", "[", ";", "\n", "é", "\"", "raw ", "-", "each", ":", "..", "else", "0"];
    for seed in 0..3000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = samples[seed as usize % samples.len()].to_owned();
        for _ in 0..rng.u32(1..4) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..6));
            text.replace_range(start..end, rng.choice(noise).unwrap());
        }
        let Assembled { program, diagnostics, .. } = build(&text);
        assert!(program.is_some() || diagnostics[0].place().is_some(), "seed {seed}");
    }
}

#[test]
fn the_manuals_examples_run() {
    let manual = include_str!("../../../../docs/bundle-text.md");
    let cycles = manual.split("```vliw").skip(1).map(|rest| {
        let program = build(rest.split("```").next().unwrap()).program.unwrap();
        let mut machine = Processor::new(&Executable::new(program, Config::default()), vec![1; 64]);
        machine.run(100).map(|_| machine.cycle())
    });
    assert_eq!(cycles.collect::<Vec<_>>(), [Ok(9), Ok(7)]);
}
