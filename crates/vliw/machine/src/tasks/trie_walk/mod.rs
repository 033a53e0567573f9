//! Our own relative of tree-walk, with four children to a node and another hash. It rewards the same
//! thinking, and its solutions can be shown.

use cyclelab_machine::{Floor, Milestone, Parameter, Problem, Task, kernel};

use super::Steps;
use super::walk::{Walk, hash_floor};
use crate::info::INFO;
use crate::instance::Instance;

pub(super) static TASK: Task = Task {
    difficulty: 4,
    parameters: &[
        Parameter::size("height", 6, 0, 8),
        Parameter::size("batch", 256, 1, 1024),
        Parameter::size("rounds", 20, 1, 128),
    ],
    baseline: Some(158_994),
    milestones: &[
        Milestone::goal(120_000, "Keep the walkers in scratch"),
        Milestone::goal(12_000, "Fill the bundles"),
        Milestone::goal(3500, "Work on eight walkers at once"),
        Milestone::goal(2600, "Keep both load slots busy"),
        Milestone::goal(1900, "Gather less"),
        Milestone::goal(1590, "100 times the starter"),
    ],
    kernels: &[
        kernel!("starter", "starter.vliw"),
        kernel!("resident", "resident.vliw"),
        kernel!("packed", "packed.vliw"),
        kernel!("vectorised", "vectorised.vliw"),
        kernel!("interleaved", "interleaved.vliw"),
        kernel!("selects", "selects.vliw"),
        kernel!("balanced", "balanced.vliw"),
    ],
    has_indices: true,
    ..Task::new(&INFO, "trie-walk", "Trie walk: VLIW practice", include_str!("guide.md"))
};

pub(super) fn instance(sizes: &[u32], seed: u64, steps: Steps) -> Instance {
    WALK.instance(sizes, seed, steps)
}

/// The floor from the hashes: each is three multiply-adds and three xor-shifts, on the lanes of `valu` and
/// the slots of `alu`.
pub(super) fn floor(problem: &Problem) -> Floor {
    hash_floor(problem, 9, " of 9 operations")
}

const WALK: Walk = Walk { children: 4, value_bits: 32, hash, child: |value| value >> 30 };

fn hash(value: u32, node: u32) -> [u32; 7] {
    let mix = value.wrapping_add(node);
    let a = mix.wrapping_add(mix << 10).wrapping_add(0x6A09_E667);
    let b = a ^ (a >> 6);
    let c = (b << 4).wrapping_sub(b).wrapping_add(0xBB67_AE85);
    let d = c ^ (c >> 13);
    let e = d.wrapping_add(0x3C6E_F372).wrapping_mul(0x9E37_79B1);
    let f = e ^ (e >> 15);
    [mix, a, b, c, d, e, f]
}
