//! Convolution, bias and max-pool in integers: a task where the arithmetic is the limit.

use cyclelab_machine::{Floor, Milestone, Parameter, Problem, Task, kernel};
use cyclelab_source::words::grouped;
use cyclelab_vliw::Engine;
use cyclelab_vliw_analysis::{Reference, Stage};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use super::{Steps, words_a_cycle};
use crate::info::INFO;
use crate::instance::{Instance, lay_out};

const CHANNELS: usize = 8;
const FILTER: usize = 3;
/// How many bits each input has: few enough that no sum wraps.
const BITS: u32 = 12;

pub(super) static TASK: Task = Task {
    difficulty: 3,
    parameters: &[Parameter::size("size", 18, 4, 22).multiple_of(2)],
    baseline: Some(896_291),
    milestones: &[
        Milestone::goal(120_000, "Make eight channels at once"),
        Milestone::goal(9000, "Keep the weights in scratch"),
        Milestone::goal(3700, "Broadcast each input once"),
        Milestone::goal(3200, "Leave valu only the multiplies"),
    ],
    kernels: &[
        kernel!("starter", "starter.vliw"),
        kernel!("vectorised", "vectorised.vliw"),
        kernel!("resident", "resident.vliw"),
        kernel!("scattered", "scattered.vliw"),
        kernel!("balanced", "balanced.vliw"),
    ],
    ..Task::new(&INFO, "conv-int", "Integer convolution", include_str!("guide.md"))
};

/// The floor from the multiply-adds: each lane of `valu` does one in a cycle, and `alu` needs a slot for
/// the add too.
pub(super) fn floor(problem: &Problem) -> Floor {
    let products = (u64::from(problem.value("size")) - 2).pow(2) * (CHANNELS * FILTER).pow(2) as u64;
    let rate = words_a_cycle(problem, Engine::Valu) + words_a_cycle(problem, Engine::Alu) / 2;
    Floor {
        cycles: products.div_ceil(rate),
        working: format!("{} multiply-adds by the direct method, at {rate} a cycle", grouped(products)),
        physical_limit: None,
    }
}

pub(super) fn instance(sizes: &[u32], seed: u64, _: Steps) -> Instance {
    const STAGES: &[Stage] = &[Stage::distinctive("result")];
    let (size, mut random) = (sizes[0] as usize, Pcg32::seed_from_u64(seed));
    let pooled = (size + 1 - FILTER) / 2;
    let words = [size * size * CHANNELS, (FILTER * CHANNELS).pow(2), CHANNELS, pooled * pooled * CHANNELS];
    let [image, weights, bias] =
        [0, 1, 2].map(|area| Vec::from_iter((0..words[area]).map(|_| random.next_u32() >> (32 - BITS))));
    let sum = |y: usize, x: usize, out: usize| {
        let product = |term: usize| {
            let (tap, channel) = (term / CHANNELS, term % CHANNELS);
            image[((y + tap / FILTER) * size + x + tap % FILTER) * CHANNELS + channel]
                * weights[term * CHANNELS + out]
        };
        bias[out] + (0..FILTER * FILTER * CHANNELS).map(product).sum::<u32>()
    };
    let largest = |at: usize| {
        let (y, x) = (at / CHANNELS / pooled * 2, at / CHANNELS % pooled * 2);
        (0..4).map(|corner| sum(y + corner / 2, x + corner % 2, at % CHANNELS)).fold(0, u32::max)
    };
    let (outputs, words): (Vec<_>, _) =
        ((0..words[3]).map(largest).collect(), words.map(|words| words as u32));
    let layout = lay_out([
        ("header", 4),
        ("image", words[0]),
        ("weights", words[1]),
        ("bias", words[2]),
        ("result", words[3]),
    ]);
    let reference = Reference::of_outputs("output", STAGES, layout[4].start, outputs);
    let header = layout[1..].iter().map(|area| area.start).collect();
    Instance::ending_with_outputs(sizes, [header, image, weights, bias].concat(), &layout, reference)
}
