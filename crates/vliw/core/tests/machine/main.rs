//! The simulator against the original's recorded results, and against a naive interpreter.

mod naive;

use cyclelab_vliw::{Config, Executable, Lockstep, Observer, Processor, Stop, json, limits, random};
use serde_json::{Value, json};

struct Watching;
impl Observer for Watching {}

fn load(program: &str, config: Config) -> Executable {
    Executable::new(json::read("test.json", program).unwrap(), config)
}

/// A run's result in the shape of a conformance case's `expect`.
fn outcome(executable: &Executable, memory: &[u32], until: u64, observer: &mut impl Observer) -> Value {
    let mut machine = Processor::new(executable, memory.to_vec());
    match machine.run_observed(until, observer) {
        Ok(_) => naive::state_json(
            machine.cycle(),
            machine.memory(),
            machine.cores()[0].scratch(),
            machine.cores()[0].trace_buffer(),
        ),
        Err(fault) => json!({"fault": fault.cause.name(), "bundle": fault.bundle}),
    }
}

#[test]
fn every_conformance_case_passes_and_survives_being_written_out() {
    let cases: Vec<_> = include_str!("../../../../../tests/data/vliw-conformance.jsonl").lines().collect();
    assert_eq!(cases.len(), 106);
    for line in cases {
        let case: Value = serde_json::from_str(line).unwrap();
        // Cut from the text, because `Value` would round the integers above 64 bits.
        let program = &line[line.find("\"program\":").unwrap() + 10..line.find(",\"expect\":").unwrap()];
        let memory: Vec<u32> = serde_json::from_value(case["mem"].clone()).unwrap();
        let executable = load(program, Config::default());
        let rewritten = load(&json::write(executable.program()), Config::default());
        for executable in [executable, rewritten] {
            assert_eq!(outcome(&executable, &memory, 10_000, &mut ()), case["expect"], "{}", case["name"]);
        }
    }
}

#[test]
fn random_programs_agree_with_the_naive_interpreter() {
    let memory: Vec<u32> = (0..64u32).map(|word| word.wrapping_mul(0x9E37_79B9) >> (word % 32)).collect();
    let mut endings = std::collections::BTreeSet::new();
    for seed in 0..4000 {
        let program = random::unruly(seed);
        let cores = if seed % 4 == 0 { 3 } else { 1 };
        let expected = naive::run(&serde_json::from_str(&program).unwrap(), &memory, cores, 200);
        let executable = load(&program, Config { cores, ..Config::default() });
        assert_eq!(outcome(&executable, &memory, 200, &mut ()), expected, "seed {seed}");
        assert_eq!(outcome(&executable, &memory, 200, &mut Watching), expected, "seed {seed}, stepped");
        endings.insert(expected["fault"].to_string());
    }
    assert_eq!(endings.len(), 6, "the programs should reach every fault, and none: {endings:?}");
}

#[test]
fn full_bundles_agree_with_the_naive_interpreter() {
    let (program, memory) = (random::dense(300, 1), Vec::from_iter(1..=64));
    let expected = naive::run(&serde_json::from_str(&program).unwrap(), &memory, 1, 1000);
    assert_eq!(expected["cycles"], 309);
    assert_eq!(outcome(&load(&program, Config::default()), &memory, 1000, &mut ()), expected);
}

/// Runs a program in lockstep, and says whether that went to its end. If so, each input must end as `judge` says.
fn agrees_in_lockstep(
    program: &str,
    memories: [&[u32]; Lockstep::INPUTS],
    judge: impl Fn(&[u32]) -> Value,
) -> bool {
    let mut machines = Lockstep::new(&load(program, Config::default()));
    let Some(cycles) = machines.run(memories, 400) else { return false };
    for (input, memory) in memories.into_iter().enumerate() {
        let ending = Vec::from_iter((0..memory.len() as u32).map(|address| machines.word(address)[input]));
        let (found, expected) = (naive::state_json(cycles, &ending, &[], &[]), judge(memory));
        assert_eq!([&found["cycles"], &found["mem"]], [&expected["cycles"], &expected["mem"]], "{program}");
        assert!(expected["mem"].is_array());
    }
    true
}

#[test]
fn inputs_in_lockstep_agree_with_the_conformance_cases_and_the_naive_interpreter() {
    let mut finished = 0;
    for line in include_str!("../../../../../tests/data/vliw-conformance.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let program = &line[line.find("\"program\":").unwrap() + 10..line.find(",\"expect\":").unwrap()];
        let memory: Vec<u32> = serde_json::from_value(case["mem"].clone()).unwrap();
        finished += u32::from(agrees_in_lockstep(program, [&memory; 8], |_| case["expect"].clone()));
    }
    assert!(finished > 40, "{finished}");

    // Each program ends by storing the start of its scratch, where lockstep could otherwise hide a mistake.
    let store = |word| format!(r#",{{"load":[["const",1535,{word}]]}},{{"store":[["vstore",1535,{word}]]}}"#);
    let ending = String::from_iter((0..64).step_by(8).map(store)) + "]";
    let memories =
        [1, 3, 5, 7, 9, 11, 13, 15].map(|step| Vec::from_iter((0..64u32).map(|word| (word * step + 1) % 50)));
    let programs = (0..3000).map(random::unruly).chain((0..20).map(|seed| random::dense(60, seed)));
    let finished = programs.filter(|program| {
        let program = program.trim_end().strip_suffix(']').unwrap().to_owned() + &ending;
        let judge = |memory: &[u32]| naive::run(&serde_json::from_str(&program).unwrap(), memory, 1, 400);
        agrees_in_lockstep(&program, memories.each_ref().map(Vec::as_slice), judge)
    });
    assert!(finished.count() > 100);
}

#[test]
fn a_run_stops_at_its_limit_and_resumes_from_a_checkpoint() {
    let program =
        r#"[{"flow":[["add_imm",0,0,1]]}, {}, {"flow":[["add_imm",0,0,1]]}, {"flow":[["jump",0]]}]"#;
    let mut machine = Processor::new(&load(program, Config::default()), vec![]);
    assert_eq!(machine.run(4), Ok(Stop::OutOfCycles));
    let checkpoint = machine.checkpoint();
    for _ in 0..2 {
        assert_eq!(machine.run(300), Ok(Stop::OutOfCycles));
        assert_eq!((machine.cycle(), machine.cores()[0].scratch()[0]), (300, 200));
        machine.restore(&checkpoint);
    }
}

#[test]
fn the_trace_buffer_stops_at_its_limit() {
    let executable = load(r#"[{"flow":[["trace_write",0]]}, {"flow":[["jump",0]]}]"#, Config::default());
    let mut machine = Processor::new(&executable, vec![]);
    machine.run(9_000_000).unwrap();
    assert_eq!(machine.cores()[0].trace_buffer().len(), limits::TRACE_BUFFER_WORDS);
}

#[test]
fn a_fault_names_its_cycle_slot_address_and_limit() {
    let program = "{'scratch_map': {3: ('p', 1)}, 'instrs': [{},\n{'load': [('const', 3, 9)]},\n{'store': [('vstore', 3, 8)]}]}";
    let executable = load(program, Config::default());
    let fault = Processor::new(&executable, vec![0; 16]).run(10).unwrap_err();
    assert_eq!(
        fault.diagnostic(&executable).to_string(),
        "test.json:3: address out of range in cycle 1, bundle 2: \
         `store vstore p, 8` writes memory word 16, but memory has 16 words"
    );
}

#[test]
fn a_repeated_engine_keeps_its_first_place_and_its_last_slots() {
    let program = r#"[{"load":[["const",0,1]], "flow":[["add_imm",1,1,7]], "load":[["const",1,2]]}]"#;
    assert_eq!(outcome(&load(program, Config::default()), &[], 10, &mut ())["scratch"], json!({"1": 7}));
}

#[test]
fn programs_past_the_limits_are_refused() {
    let refusal = |text: &str| json::read("big.json", text).unwrap_err().message;
    assert!(refusal(&" ".repeat((128 << 20) + 1)).contains("the limit for a program is 128 MB"));
    assert!(refusal(&format!("[{}]", "{},".repeat(limits::SLOTS + 1))).contains("more than 8,000,000 slots"));
}
