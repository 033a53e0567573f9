//! The usual mistakes, each made in a library kernel, and faults planted at random.

use cyclelab_machine::Setup;
use cyclelab_source::{Diagnostic, File};
use cyclelab_vliw_machine::trials::run_trials;

use crate::{VLIW, build, build_and_check, problem, with_sizes};

type Edits<'a> = &'a [(&'a str, &'a str)];

/// The starter's diagnostics after some replacements, each with the text of its line.
fn diagnose(edits: Edits) -> Vec<(Diagnostic, String)> {
    let mut text = VLIW.default_task().kernels[0].text.to_owned();
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replacen(old, new, 1);
    }
    let setup = with_sizes("tree-walk", &[("batch", 16), ("rounds", 6)]);
    let problem = VLIW.problem(&Setup { cycle_limit: 100_000, ..setup }).unwrap();
    let diagnostics = match build_and_check(&problem, &File::from_text("k.vliw", text.as_str())) {
        Ok(checked) => checked.diagnose().diagnostics,
        Err(diagnostics) => diagnostics,
    };
    let line = |it: &Diagnostic| {
        it.place().map_or("", |place| text.lines().nth(place.line as usize - 1).unwrap()).trim().to_owned()
    };
    diagnostics.into_iter().map(|diagnostic| (diagnostic.clone(), line(&diagnostic))).collect()
}

/// Asserts that after `edits` the first diagnostic has `code` and `words`, at a line that starts with `line`.
#[track_caller]
fn assert_named(edits: Edits, code: &str, words: &str, line: &str) {
    let found = diagnose(edits);
    let (first, its_line) = &found[0];
    assert!(first.code == code && first.message.contains(words) && its_line.starts_with(line), "{found:#?}");
}

#[test]
fn each_usual_mistake_is_named_first_and_at_its_line() {
    const SET_UP: &str = "flow pause";
    let through_t1 = "load const t1, STAGES[s][1] ; alu | constant[s], t1, t1";
    let edits = [("load const constant[s], STAGES[s][1]", through_t1)];
    assert_named(&edits, "used-in-same-bundle", "`t1` is used in the bundle that writes it", "for s in");

    let edits = [("alu op3 t2,", "alu op3 t1,"), ("op2 val, t1, t2", "op2 val, t1, t1")];
    assert_named(&edits, "overwritten", "is never read", "alu op3");

    let stray_read = "alu + node, node, 800\nalu * node, node, addr + 893\nalu ^ val, val, node";
    let edits = [(SET_UP, "alu ^ 800, 800, 800"), ("alu ^ val, val, node", stray_read)];
    assert_named(&edits, "read-before-write", "scratch word 900", "alu * node");

    let early_use = "scratch one\nload const one, 1 ; alu * t2, t2, one\nalu + idx, idx, t2";
    let edits = [("alu + idx, idx, t2", early_use)];
    assert_named(&edits, "used-in-same-bundle", "sees the old value, 0", "load const one");

    let edits = [("alu op3 t2, val, number[STAGES[s][4]]\n", "alu op3 t2, val, number[STAGES[s][4]] ;")];
    assert_named(&edits, "used-in-same-bundle", "`t2` is used in the bundle that writes it", "alu op3");

    assert_named(&[(SET_UP, "top: flow jump top")], "cycle-limit", "100,000 cycles", "");

    let edits = [("val, node, t1, t2", "val, node, t1, t2 @ 11")];
    let words = "`t1` (words 11 to 11) and `t2` (words 11 to 11) overlap";
    assert_named(&edits, "overlapping-names", words, "alu op3");

    let edits = [("alu op1 t1, val, constant[s]", "alu op1 t1, val, constant[s] ; alu + t1, val, val")];
    assert_named(&edits, "written-twice", "`t1` is written twice in one bundle", "alu op1");

    let edits = [("alu * idx, idx, number[2]", "alu * idx, idx, addr + 893")];
    let words = "scratch word 900 is read before anything writes it";
    assert_named(&edits, "read-before-write", words, "alu * idx");

    let edits = [("scratch constant[", "scratch spare[1500], constant[")];
    assert_named(&edits, "out-of-scratch", "`constant` needs 6 words from word 1533", "scratch spare");

    let half_batch = ("walker in 0..BATCH", "walker in 0..BATCH / 2");
    let words = "8 of the 16 outputs never stored: walkers 8 to 15";
    assert_named(&[half_batch], "outputs-not-stored", words, "");

    let edits = [("write(values, number[walker]", "write(values, number[walker + 1]")];
    let words = "writes memory word 2,086, but memory has 2,086 words";
    assert_named(&edits, "address-out-of-range", words, "store store");

    let edits = [half_batch, (SET_UP, "flow coreid t1")];
    assert_named(&edits, "one-core", "the machine has one core", "flow coreid");

    let edits = [(SET_UP, "raw {\"flow\": [[\"pause\"], [\"pause\"]]}")];
    assert_named(&edits, "too-many-slots", "2 flow slots; the machine has 1", "raw");

    assert_named(&[(SET_UP, "alu + -1, t1, t1")], "negative-address", "counts from the end", "alu + -1");
}

#[test]
fn a_jump_packed_with_its_comparison_is_named() {
    let edits = [
        ("for walker in 0..BATCH {", "if 1 {\nscratch walker, more\ntop:"),
        ("read(idx, indices, number[walker])", "read(idx, indices, walker)"),
        ("read(val, values, number[walker])", "read(val, values, walker)"),
        ("write(indices, number[walker], idx)", "write(indices, walker, idx)"),
        (
            "write(values, number[walker], val)",
            "write(values, walker, val)\nflow add_imm walker, walker, 1\nalu < more, walker, header[2] ; flow cond_jump more, top",
        ),
    ];
    assert_named(&edits, "used-in-same-bundle", "flow cond_jump more", "");
}

#[test]
fn the_first_wrong_value_is_named_with_its_walker_round_bundle_and_line() {
    let spoil = "if round == 3 && walker == 5 && s == 2 { alu - val, t1, t2 } else { alu op2 val, t1, t2 }";
    let (first, line) = &diagnose(&[("alu op2 val, t1, t2", spoil)])[0];
    let bundle = 14 + 20 + 6 + 1 + 36 * (3 * 16 + 5) + 7 + 8;
    let start = "walker 5 first goes wrong at `hash_stage 2` of round 3: `alu - val, t1, t2`";
    assert!(first.message.starts_with(start), "{first}");
    assert_eq!((first.bundle, line.as_str()), (Some(bundle), spoil));

    let (first, line) =
        &diagnose(&[("alu + idx, idx, t2", "alu + idx, idx, round == 4 && walker == 2 ? number[3] : t2")])[0];
    assert!(first.message.starts_with("walker 2 first goes wrong at `next_idx` of round 4"), "{first}");
    assert!(line.starts_with("alu + idx"), "{line}");
}

#[test]
fn a_fault_names_the_slot_that_last_wrote_its_address() {
    let found = diagnose(&[("read(node, tree, idx)", "read(node, tree, val)")]);
    let fault = "address out of range in cycle 46, bundle 46: `load load node, addr` reads";
    assert!(found[0].0.message.starts_with(fault), "{found:#?}");
    let writer = "last written by `alu + addr, header+4, val` (bundle 45";
    assert!(found[1].0.message.contains(writer), "{found:#?}");
}

#[test]
fn compares_are_checked_but_never_change_the_verdict() {
    let with = |slot: &str| diagnose(&[("alu ^ val, val, node", &format!("alu ^ val, val, node ; {slot}"))]);
    assert_eq!(with("debug compare node, (round, walker, 'node_val')"), []);
    let vectors = "scratch v[8]\nload vload v, values\ndebug vcompare v, [(0, w, 'val') for w in 0..8]";
    assert_eq!(diagnose(&[("flow pause", vectors)]), []);
    let codes = |slot| with(slot).into_iter().map(|(diagnostic, _)| diagnostic.code).collect::<Vec<_>>();
    assert_eq!(codes("debug compare val, (round, walker, 'hash_stage', 0)"), ["compare-failed"]);
    let same_key_twice = "debug vcompare val, [(round, walker, 'val'), (round, walker, 'val')]";
    assert_eq!(codes(same_key_twice), ["compare-failed"]);
    assert_eq!(codes("debug compare val, (99, 0, 'val')"), ["unknown-debug-key"]);
}

#[test]
fn nine_in_ten_planted_faults_in_a_pipelined_kernel_are_marked() {
    let problem = problem("trie-walk");
    let kernel = problem.task.kernel("interleaved").unwrap().file();
    let trials = run_trials(&problem, &build(&problem, &kernel).unwrap().program, 40, 7);
    assert_eq!(trials.len(), 40);
    assert!(trials.iter().all(|trial| trial.suspects <= 20));
    assert!(trials.iter().filter(|trial| trial.rank.is_some()).count() >= 36);
}

#[test]
fn a_run_too_long_to_follow_is_called_endless_only_in_the_loop_that_it_never_leaves() {
    const LONG: &str = "load const 0, 300000; load const 1, 1\nagain: alu - 0, 0, 1; valu + 8, 8, 8; flow cond_jump 0, again\n";
    let cases = [
        (LONG.to_owned(), "too-long"),
        (format!("{LONG}load load 2, 0"), "too-long"),
        (format!("{LONG}stuck: flow jump stuck"), "too-long"),
        ("stuck: valu + 8, 8, 8; flow jump stuck".to_owned(), "endless-loop"),
        ("stuck: idle 2\nvalu + 8, 8, 8; valu + 16, 8, 8; flow jump stuck".to_owned(), "endless-loop"),
    ];
    let problem = VLIW.problem(&Setup { cycle_limit: 900_001, ..Setup::new("vliw-add") }).unwrap();
    for (text, expected) in cases {
        let checked = build_and_check(&problem, &File::from_text("k.vliw", text.as_str())).unwrap();
        let found = checked.diagnose().diagnostics;
        let codes = found.iter().map(|it| &it.code).filter(|&it| it == "too-long" || it == "endless-loop");
        assert_eq!(Vec::from_iter(codes), [expected], "{text}");
    }
}
