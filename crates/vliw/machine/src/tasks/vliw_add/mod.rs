//! The introductory task for the VLIW core, meant for the first ten minutes: adding two arrays.

use cyclelab_machine::{Floor, Milestone, Parameter, Problem, Task, kernel};
use cyclelab_source::words::grouped;
use cyclelab_vliw::Engine;
use cyclelab_vliw_analysis::{Reference, Stage};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use super::{Steps, words_a_cycle};
use crate::info::INFO;
use crate::instance::{Instance, lay_out};

pub(super) static TASK: Task = Task {
    parameters: &[Parameter::size("n", 4096, 8, 16_384).multiple_of(8)],
    baseline: Some(36_869),
    milestones: &[
        Milestone::goal(15_000, "Do several things in each bundle"),
        Milestone::goal(2000, "Add eight words at once"),
        Milestone::goal(530, "Keep both load slots busy"),
    ],
    kernels: &[
        kernel!("starter", "starter.vliw"),
        kernel!("bundled", "bundled.vliw"),
        kernel!("vectorised", "vectorised.vliw"),
        kernel!("pipelined", "pipelined.vliw"),
        kernel!("packed", "packed.vliw"),
    ],
    ..Task::new(&INFO, "vliw-add", "Array add: VLIW tutorial", include_str!("guide.md"))
};

pub(super) fn floor(problem: &Problem) -> Floor {
    let words = 2 * u64::from(problem.value("n"));
    let rate = words_a_cycle(problem, Engine::Load);
    Floor {
        cycles: words / rate,
        working: format!("{} words to load, at {rate} a cycle", grouped(words)),
        physical_limit: Some(words / rate),
    }
}

pub(super) fn instance(sizes: &[u32], seed: u64, _: Steps) -> Instance {
    const STAGES: &[Stage] = &[Stage::distinctive("a"), Stage::plain("b"), Stage::distinctive("sum")];
    let (n, mut random) = (sizes[0], Pcg32::seed_from_u64(seed));
    let layout = lay_out([("header", 4), ("a", n), ("b", n), ("sums", n)]);
    let [a, b] = [(); 2].map(|()| Vec::from_iter((0..n).map(|_| random.next_u32())));
    let outputs: Vec<_> = a.iter().zip(&b).map(|(a, b)| a.wrapping_add(*b)).collect();
    let values = (0..n as usize).flat_map(|at| [a[at], b[at], outputs[at]]).collect();
    let output_address = layout[3].start;
    let reference = Reference { item: "word", stages: STAGES, rounds: 1, values, output_address, outputs };
    let header = vec![n, layout[1].start, layout[2].start, output_address];
    Instance::ending_with_outputs(sizes, [header, a, b].concat(), &layout, reference)
}
