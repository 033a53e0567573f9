//! The profiler's answers, on programs small enough to work out by hand and on random ones.

use cyclelab_trace::{Area, GapCause, Inspector, MAX_SPANS, chrome};
use cyclelab_vliw::{Config, Executable, Processor, Program, json, random};
use cyclelab_vliw_analysis::{Profile, Run, line_use};

fn program(text: &str) -> Program {
    let assembled = cyclelab_vliw_asm::assemble("k.vliw", text, &Config::default(), &[]);
    assembled.program.unwrap_or_else(|| panic!("{:?}", assembled.diagnostics))
}

fn run(program: Program, config: Config, cycle_limit: u64) -> Run {
    let layout = vec![Area { name: "data".into(), start: 8, words: 56 }];
    let executable = Executable::new(program, config);
    let memory = (0..64).collect();
    Run { executable, memory, other_memories: Vec::new(), layout, fixed_words: 8, cycle_limit }
}

fn profile(text: &str) -> Profile {
    Profile::new(run(program(text), Config::default(), 50_000_000))
}

const SAMPLE: &str = "scratch p, x, y, v[8]
    load const p, 9
    load load x, p
    alu + y, x, x
    load const x, 5
    store store p, y ; load vload v, p
    flow pause";

#[test]
fn an_operation_shows_its_operands_values_producers_and_consumers() {
    let detail = profile(SAMPLE).detail(1);
    let operands: Vec<_> =
        detail.operands.iter().map(|it| (it.name.as_str(), it.is_written, it.values.as_slice())).collect();
    assert_eq!(
        operands,
        [("p", false, &[9][..]), ("memory word 9 (data[1])", false, &[9]), ("x", true, &[9])]
    );
    assert_eq!(detail.producers, [(0, "load const p, 9".to_owned())]);
    assert_eq!(detail.consumers, [(2, "alu + y, x, x".to_owned())]);
}

#[test]
fn counters_moments_and_bounds_follow_the_run() {
    let mut profile = profile(SAMPLE);
    let values = |counter: usize| {
        (0..6).map(|cycle| profile.trace().counters[counter].value_at(cycle)).collect::<Vec<_>>()
    };
    assert_eq!(values(0), [0.0, 1.0, 2.0, 2.0, 2.0, 0.0], "live words");
    assert_eq!(values(1), [0.0, 1.0, 0.0, 0.0, 9.0, 0.0], "memory traffic");
    assert_eq!(profile.trace().moments[0].time, 5);
    let insights = profile.insights();
    let bounds: Vec<_> =
        insights.bounds.iter().take(2).map(|bound| (bound.name.as_str(), bound.ticks)).collect();
    assert_eq!(bounds, [("dependence chain", 4), ("load slots", 2)]);
    assert_eq!(insights.critical_path, [0, 1, 2, 4]);
}

#[test]
fn each_empty_slot_has_its_reason() {
    let (alu, load) = (1, 19);
    let cases = [
        (SAMPLE, alu, 1, GapCause::Waiting, "It waits for `x`, which comes from `load load x, p` in cycle 1"),
        (SAMPLE, alu, 3, GapCause::NothingLeft, "No alu operation"),
        (SAMPLE, load, 1, GapCause::CouldMove, "`load vload v, p` in cycle 4"),
        (SAMPLE, load, 0, GapCause::Reuse, "it writes `x`, which is in use until `alu + y, x, x` in cycle 2"),
        ("idle\nflow jump next\nnext: alu + 0, 1, 2", alu, 0, GapCause::Branch, "beyond `flow jump 2`"),
        ("idle\nalu + 0, 0, 1", alu, 0, GapCause::CouldMove, "already has its inputs"),
        ("idle\nalu + 0, 0, 1 ; store store 2, 0", alu, 0, GapCause::Reuse, "until `store store 2, 0`"),
    ];
    for (text, track, cycle, cause, words) in cases {
        let gap = profile(text).explain_gap(track, cycle).unwrap();
        assert!(gap.cause == cause && gap.explanation.contains(words), "{gap:?}");
    }
}

#[test]
fn advice_names_its_operations_and_only_when_it_applies() {
    let cases: [(&str, &[(&str, usize)]); 6] = [
        (
            "load const 30, 16\nload vload 0, 30\nfor i in 0..8 { alu + i, i, 20 }\nstore vstore 30, 0",
            &[("pack", 0), ("vectorise", 8)],
        ),
        ("load load 1, 0\nload load 2, 0\nalu + 1, 1, 2\nstore store 0, 1", &[("pack", 0), ("reload", 1)]),
        (
            "load load 1, 0\nalu + 1, 1, 1\nload load 2, 0\nstore store 1, 2",
            &[("pack", 0), ("round-trip", 1)],
        ),
        ("load const 1, 5\nalu + 2, 1, 1\nalu + 3, 2, 2", &[("unused", 3)]),
        (
            "for r in 0..50 {\neach v in 0..48 by 8 { valu + v, v, 64 }\n}\nfor v in 0..48 by 16 { store vstore 99, v ; store vstore 99, v + 8 }",
            &[("balance", 300), ("ramp", 0), ("same-result", 299)],
        ),
        ("load load 1, 0\nstore store 0, 1", &[]),
    ];
    for (text, expected) in cases {
        let advice = profile(text).insights().advice;
        assert!(advice.iter().filter(|it| it.code != "pack").is_sorted_by(|a, b| a.ticks >= b.ticks));
        let mut found: Vec<_> =
            advice.iter().map(|advice| (advice.code.as_str(), advice.spans.len())).collect();
        found.sort_unstable();
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn the_debugger_goes_anywhere_in_a_long_run() {
    let mut profile =
        profile("scratch n, mark\nload const mark, 7\ntop: flow add_imm n, n, 1\nflow jump top");
    assert!(profile.trace().spans.len() <= MAX_SPANS && profile.trace().spans.len() > MAX_SPANS - 23);
    assert!(profile.trace().notice.as_ref().unwrap().contains("4,000,000 entries"));
    for cycle in [3_000_000, 2, 8192, 8194, 1_000_000] {
        let state = profile.state(cycle).unwrap();
        assert_eq!(state.spaces[0].words[0], cycle / 2);
        assert_eq!(state.spaces[0].written, [0]);
        assert_eq!(state.position, "bundle 2");
        assert_eq!(profile.last_writer(0, 0, cycle), Some(cycle - 1));
        assert_eq!(profile.next_writer(0, 0, cycle), Some(cycle + 1));
    }
    assert_eq!([profile.last_writer(0, 1, 50_000), profile.last_writer(0, 2, 50_000)], [Some(0), None]);
}

#[test]
fn answers_agree_with_each_other_on_random_programs() {
    for seed in 0..150 {
        let config = Config { cores: 1 + u32::from(seed % 3 == 0), ..Config::default() };
        let run = run(json::read("p.json", &random::unruly(seed)).unwrap(), config, 60);
        let mut profile = Profile::new(run.clone());
        let (trace, insights) = (profile.trace().clone(), profile.insights());
        let is_bounded = insights.bounds[0].ticks <= u64::from(trace.duration);
        assert!(is_bounded || !trace.moments.is_empty(), "seed {seed}");

        for totals in &insights.gaps {
            let (tracks, mut by_cause) = (trace.tracks_of(totals.group), [0; GapCause::ALL.len()]);
            for cycle in 0..trace.duration {
                let in_cycle = trace.spans.iter().filter(|span| span.start == cycle);
                let used = in_cycle.filter(|span| tracks.contains(&span.track)).count();
                by_cause[profile.explain_gap(tracks.start, cycle).unwrap().cause as usize] +=
                    (tracks.len() - used) as u64;
            }
            assert_eq!(by_cause, totals.by_cause, "seed {seed}");
        }

        let state = profile.state(u32::MAX).unwrap();
        let mut machine = Processor::new(&run.executable, run.memory.clone());
        machine.run(state.time.into()).unwrap_or_else(|_| panic!("seed {seed}: the state is past a fault"));
        assert_eq!(state.spaces[0].words, machine.cores()[0].scratch(), "seed {seed}");
        assert!(trace.span_ids().all(|span| profile.detail(span).facts[0].0 == "bundle"), "seed {seed}");

        let imported = chrome::import("t.json", chrome::export(&profile).into()).unwrap();
        let places = |trace: &cyclelab_trace::Trace| {
            let place = |id| (trace.span(id).start, trace.span(id).track, trace.kind(id).name.clone());
            let mut places = Vec::from_iter(trace.span_ids().map(place));
            places.sort();
            (places, trace.duration, trace.groups.clone())
        };
        assert_eq!(places(imported.trace()), places(&trace), "seed {seed}");
    }
}

#[test]
fn a_line_shows_the_fullest_bundle_that_it_is_part_of() {
    let program = program("macro m() { alu + 0, 0, 0 }\nm()\nm() ; m() ; flow halt");
    let lines = line_use(&Executable::new(program, Config::default()));
    let rows: Vec<_> =
        lines.iter().map(|line| (line.line, <[u32; 5]>::try_from(&line.used[..]).unwrap())).collect();
    assert_eq!(rows, [(1, [2, 0, 0, 0, 1]), (2, [1, 0, 0, 0, 0]), (3, [2, 0, 0, 0, 1])]);
}

#[test]
fn a_chain_is_offered_as_a_formula_only_if_that_is_shorter_and_nothing_else_needs_its_steps() {
    let cases = [
        (
            "valu << t, x, k\nvalu + x, x, t\nvalu - x, x, k",
            Some("3 operations come to `a * 9 - 3`, which takes 1"),
        ),
        ("valu + x, x, k\nvalu * x, x, k", Some("2 operations come to `a * 3 + 9`, which takes 1")),
        ("valu * t, x, x\nvalu + x, x, t", Some("`a * b + c`")),
        ("valu ^ x, x, k\nvalu ^ x, x, k", Some("`a op (k1 op k2)`")),
        (
            "valu < t, x, k\nflow vselect t, t, k, zero\nvalu + x, x, t",
            Some("2 operations come to `a + b * 3`, which takes 1"),
        ),
        ("valu >> t, x, k\nvalu + x, x, t", None),
        ("valu << t, x, k\nvalu + x, x, t\nstore vstore 0, t", None),
        ("valu & t, x, k\nflow vselect t, t, k, zero\nvalu + x, x, t", None),
    ];
    for (chain, formula) in cases {
        let text = format!(
            "scratch at, x[8], t[8], k[8], zero[8]\nload const at, 8\nload const k, 3\nvalu vbroadcast k, k\nload vload x, at\n{chain}\nstore vstore at, x"
        );
        let advice = profile(&text).insights().advice.into_iter().find(|advice| advice.code == "algebra");
        assert_eq!(advice.is_some(), formula.is_some(), "{chain}");
        for (advice, formula) in advice.into_iter().zip(formula) {
            assert!(advice.explanation.contains(formula), "{}", advice.explanation);
            assert!(advice.teaser.is_some_and(|it| it.contains("line")), "{chain}");
        }
    }
}

#[test]
fn tied_engines_and_the_ends_of_a_run_are_priced() {
    // For 400 cycles valu and load are both full, after 30 in which neither does anything.
    let text = "idle 30\nfor turn in 0..400 {\neach v in 0..48 by 8 { valu * v, v, v } ; load load 0, 99 ; load load 8, 99\n}\n\
                for v in 0..48 by 16 { store vstore 99, v ; store vstore 99, v + 8 }";
    let advice = profile(text).insights().advice;
    let of = |code: &str| advice.iter().find(|advice| advice.code == code).unwrap();
    assert_eq!(of("ramp").title, "Ramp-up loses 30 cycles, and the drain 3");
    assert!(of("tied").explanation.starts_with("`valu` needs 400, `load` needs 400. Less work on one alone saves at most 0 cycles. A tenth less on each saves 40"));
}
