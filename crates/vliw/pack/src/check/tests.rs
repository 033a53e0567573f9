//! The packer and its checker, each held to the simulator on seeded random programs.

use cyclelab_vliw::{Config, Executable, PackRegion, Processor, Program, Stop, json, random};

use super::Claim;
use crate::{Options, Plan, follow, pack};

const FIXED: [Option<u32>; 2] = [Some(3), Some(17)];

/// A random program as people write them: a slot to a line, few temporaries, addresses both known and not,
/// and maybe a loop.
fn plain_text(seed: u64, has_loop: bool) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    // Words 0 to 3 are addresses, 4 is a mask, 5 is a limit, and 6 counts the turns.
    let constant = |(word, n): (usize, u32)| format!(r#""load":[["const",{word},{n}]]"#);
    let mut slots = Vec::from_iter([0, 1, 8, 12, 15, 9, 3].into_iter().enumerate().map(constant));
    let (start, end) = (random.usize(7..30), random.usize(30..70));
    for line in 7..80 {
        let [a, b, c] = [(); 3].map(|()| random.u32(8..14));
        let ([u, v], at) = ([(); 2].map(|()| [8, 16, 20, 24][random.usize(..4)]), random.u32(..4));
        let op = ["+", "-", "*", "^", "&", "|", "<", ">>", "<<"][random.usize(..9)];
        slots.push(match random.u32(..19) {
            _ if has_loop && line == end - 1 => r#""flow":[["add_imm",6,6,-1]]"#.to_owned(),
            _ if has_loop && line == end => format!(r#""flow":[["cond_jump",6,{start}]]"#),
            0 => format!(r#""load":[["const",{at},{}]]"#, random.u32(..24)),
            1 => format!(r#""alu":[["&",{at},{a},4]]"#),
            2 if !has_loop => format!(r#""alu":[["<",7,{a},5]]}},{{"flow":[["select",{at},7,{a},5]]"#),
            3 => format!(r#""load":[["load",{a},{at}]]"#),
            4 => format!(r#""load":[["vload",{u},{at}]]"#),
            5 => format!(r#""store":[["store",{at},{a}]]"#),
            6 => format!(r#""store":[["vstore",{at},{u}]]"#),
            7 => format!(r#""valu":[["{op}",{u},{v},16]]"#),
            8 => format!(r#""valu":[["vbroadcast",{u},{a}]]"#),
            9 => format!(r#""load":[["load_offset",16,0,{at}]]"#),
            10 => format!(r#""flow":[["trace_write",{a}]]"#),
            11 => format!(r#""load":[["const",{a},{}]]"#, random.u32(..)),
            12 => format!(r#""alu":[["&",7,{a},4]]}},{{"alu":[["{op}",{at},7,{}]]"#, random.u32(2..6)),
            13 => format!(r#""alu":[["%",7,{a},5]]}},{{"flow":[["add_imm",7,7,-4]]}},{{"alu":[["*",7,7,1]]}},{{"flow":[["add_imm",{at},7,{}]]"#, random.u32(4..40)),
            14 => format!(r#""debug":[["assume",{at},0,64]]"#),
            _ => format!(r#""alu":[["{op}",{a},{b},{c}]]"#),
        });
    }
    format!("[{{{}}}]", slots.join("},{"))
}

fn plain(seed: u64, has_loop: bool) -> Program {
    json::read("random", &plain_text(seed, has_loop)).unwrap()
}

#[derive(Debug, PartialEq)]
struct Ending {
    memory: Vec<u32>,
    trace_buffer: Vec<u32>,
}

/// Runs a program on seeded memory, and gives its ending, its cycles and the start of its scratch. It gives
/// `None` for a run that faults or does not finish.
fn run(program: &Program, seed: u64) -> Option<(Ending, u64, Vec<u32>)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let memory =
        FIXED.into_iter().flatten().chain((2..64).map(|_| random.u32(..) >> random.u32(..32))).collect();
    let mut machine = Processor::new(&Executable::new(program.clone(), Config::default()), memory);
    let (stop, core) = (machine.run(5000).ok()?, &machine.cores()[0]);
    let ending = Ending { memory: machine.memory().to_vec(), trace_buffer: core.trace_buffer().to_vec() };
    (stop == Stop::Finished).then(|| (ending, machine.cycle(), core.scratch()[..32].to_vec()))
}

fn options(seed: u64) -> Options<'static> {
    Options {
        steps: seed % 2 * 3000,
        seed,
        chooses_engines: seed % 7 < 3,
        ..Options::new(Config::default(), &FIXED)
    }
}

#[test]
fn a_packed_program_ends_the_same_and_no_later() {
    let (mut compared, mut saved) = (0, 0);
    for seed in 0..1500 {
        let text = if seed % 3 == 0 { random::unruly(seed) } else { plain_text(seed, seed % 3 == 1) };
        let program = json::read("random", &text).unwrap();
        let regions =
            [2..20, 20..program.bundle_count()].map(|bundles| PackRegion { bundles, chooses_engines: false });
        let regions = (seed % 5 < 2).then_some(&regions[..]);
        let options = Options { regions, ..options(seed) };
        let packed = match pack(&program, options) {
            Ok(packed) => packed,
            Err(cause) if cause.message.contains("jump_indirect") || cause.message.contains("negative") => {
                continue;
            }
            Err(cause) => panic!("seed {seed}: {cause}\n{text}"),
        };
        let (plan, packed) = (Plan::from_text(&packed.plan.to_text()).unwrap(), packed.program);
        assert_eq!(Ok(&packed), follow(&program, &plan, options).as_ref(), "seed {seed}");
        // A jump to an index in scratch is not meant to land inside a region.
        let Some((expected, cycles, scratch)) =
            run(&program, seed).filter(|_| !text.contains("jump_indirect"))
        else {
            continue;
        };
        let (found, packed_cycles, packed_scratch) =
            run(&packed, seed).unwrap_or_else(|| panic!("seed {seed} fails"));
        assert!(found == expected && packed_cycles <= cycles, "seed {seed}");
        let is_kept = scratch.iter().zip(packed_scratch).all(|(&own, packed)| own == packed || own == 0);
        assert!(regions.is_none() || is_kept, "seed {seed}");
        (compared, saved) = (compared + 1, saved + cycles - packed_cycles);
    }
    assert!(compared > 500 && saved > 30 * compared, "{compared} compared, {saved} cycles saved");
}

#[test]
fn the_checker_passes_no_change_that_the_simulator_can_see() {
    let mut seen = 0;
    for seed in 0..1200 {
        let program = plain(seed, false);
        let packed = pack(&program, options(0)).unwrap().program;
        let kind = random::FaultKind::ALL[seed as usize % random::FaultKind::ALL.len()];
        let random = &mut fastrand::Rng::with_seed(seed);
        let Some(planted) =
            random::plant_fault(&packed, random.u32(..packed.slots().len() as u32), kind, random)
        else {
            continue;
        };
        let ending = |program| run(program, seed).map(|run| run.0);
        if ending(&program).is_some() && ending(&program) != ending(&planted.program) {
            let claim =
                Claim { programs: [&program, &planted.program], blocks: vec![(0, 0)], keeps_scratch: false };
            assert!(claim.prove(&Config::default(), &FIXED).is_err(), "seed {seed}");
            seen += 1;
        }
    }
    assert!(seen > 100, "{seen}");
}

#[test]
fn a_plan_that_has_been_tampered_with_is_refused_or_harmless() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for seed in 0..600 {
        let program = plain(seed, seed % 2 == 0);
        let mut plan = pack(&program, options(2 * seed)).unwrap().plan;
        let Some(placement) =
            plan.blocks.iter_mut().flatten().flat_map(|block| &mut block.placements).nth(random.usize(..60))
        else {
            continue;
        };
        let changed = if random.bool() { &mut placement.cycle } else { &mut placement.word };
        *changed = [changed.wrapping_sub(1), *changed + 8, random.u32(..)][random.usize(..3)];
        match (follow(&program, &plan, options(0)), run(&program, seed)) {
            (Ok(packed), Some((expected, ..))) => {
                assert_eq!(run(&packed, seed).unwrap().0, expected, "seed {seed}");
            }
            (packed, _) => refused += u32::from(packed.is_err()),
        }
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn a_schedule_laid_end_to_end_packs_at_least_as_well_again() {
    for seed in 0..40 {
        let tuned = pack(&plain(seed, false), Options { steps: 20_000, ..options(seed) }).unwrap().program;
        let again =
            pack(&crate::one_to_a_bundle(&tuned, &Config::default()).unwrap(), options(0)).unwrap().program;
        assert!(again.bundle_count() <= tuned.bundle_count(), "seed {seed}");
    }
}

#[test]
fn both_range_analyses_agree_and_hold_what_the_machine_computes() {
    use super::span::Span;
    use crate::interval::Interval;

    let mut random = fastrand::Rng::with_seed(1);
    let ops = Vec::from_iter(cyclelab_vliw::Engine::Alu.ops());
    for _ in 0..4000 {
        // Each operand is a range plus a number, which may make it wrap round.
        let mut operand = || {
            let width = (random.u32(..) >> random.u32(..32)) * random.u32(..2);
            let offset = (random.u32(..) >> random.u32(..32)).wrapping_mul([1, u32::MAX][random.usize(..2)]);
            let value = [0, width, random.u32(..=width)][random.usize(..3)].wrapping_add(offset);
            let span = Span::of_binary("+", Span::between(0, width), Span::between(offset, offset));
            (Interval::from((0, width)).apply("+", Interval::exactly(offset)), span, value)
        };
        let (a, b, name) = (operand(), operand(), ops[random.usize(..ops.len())].name());
        let text =
            format!(r#"[{{"load":[["const",0,{}],["const",1,{}]]}},{{"alu":[["{name}",2,0,1]]}}]"#, a.2, b.2);
        let Some((.., scratch)) = run(&json::read("op", &text).unwrap(), 0) else { continue };
        let cases = [
            (a.0.apply(name, b.0), Span::of_binary(name, a.1, b.1), scratch[2]),
            (a.0.either(b.0), a.1.union(b.1), b.2),
        ];
        for (interval, span, value) in cases {
            let (least, most) = interval.bounds();
            assert!([least, most] == span.ends() && (least..=most).contains(&value), "{text}");
        }
    }
}
