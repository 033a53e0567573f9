//! The simulator's workloads and how they are timed, the same natively and in the browser.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Inputs, Problem, Setup, Stopwatch, Verdict};
use cyclelab_source::File;
use cyclelab_vliw::{Executable, Processor, Program, Stop, json, random};
use cyclelab_vliw_machine::{build, check, config, instance};

pub const WORKLOADS: [&str; 2] = ["starter", "dense"];

pub fn tree_walk() -> Problem {
    CATALOG.problem(&Setup::new("tree-walk")).expect("the default setup is valid")
}

/// `bundles` bundles with all 23 slots in use, and operations drawn at random.
pub fn dense(bundles: usize) -> Program {
    json::read("dense.json", &random::dense(bundles, 1)).expect("it is generated as JSON")
}

/// The program of a file of bundle text or JSON, if it builds.
pub fn program(problem: &Problem, file: &File) -> Option<Program> {
    build(problem, file.into(), &mut Stopwatch::default()).ok().map(|built| built.program)
}

pub fn verdict(problem: &Problem, program: Program) -> Verdict {
    check(problem, program.into(), Inputs::Usual, &mut Stopwatch::default()).verdict
}

pub fn workload(name: &str) -> Program {
    let problem = tree_walk();
    match name {
        "starter" => program(&problem, &problem.task.kernels[0].file()).expect("the starter builds"),
        _ => dense(1300),
    }
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Seconds for one call of `work`: the fastest of 40 batches, each long enough for a browser's coarse clock.
/// The fastest, because on a shared machine the rest measure the neighbours.
pub fn fastest(now: impl Fn() -> f64, mut work: impl FnMut()) -> f64 {
    let mut batch = || {
        let (started, mut runs) = (now(), 0);
        while now() - started < 0.06 {
            (0..10).for_each(|_| work());
            runs += 10;
        }
        (now() - started) / f64::from(runs)
    };
    (0..40).map(|_| batch()).fold(f64::INFINITY, f64::min)
}

/// Seconds for one untraced run of a program for tree-walk.
pub fn time_simulation(program: Program, now: impl Fn() -> f64) -> f64 {
    let problem = tree_walk();
    let mut machine =
        Processor::new(&Executable::new(program, config(&problem)), instance(&problem, 0).memory);
    let start = machine.checkpoint();
    fastest(now, || {
        machine.restore(&start);
        assert_eq!(machine.run(problem.setup.cycle_limit), Ok(Stop::Finished));
    })
}

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen(js_name = timeSimulation)]
pub fn time_simulation_in_browser(name: &str) -> f64 {
    time_simulation(workload(name), || js_sys::Date::now() / 1000.0)
}
