//! The task of Anthropic's original performance take-home. Its authors ask that solutions are not
//! published, so the library has only starters for it.

use cyclelab_machine::{Floor, Kernel, Milestone, Parameter, Problem, Task, kernel};

use super::Steps;
use super::walk::{Walk, hash_floor};
use crate::info::INFO;
use crate::instance::Instance;

const fn published(cycles: u64, label: &'static str) -> Milestone {
    Milestone { cycles, label, is_published: true, board: &[] }
}

pub(super) static TASK: Task = Task {
    difficulty: 5,
    parameters: &[
        Parameter::size("height", 10, 0, 16),
        Parameter::size("batch", 256, 1, 1024),
        Parameter::size("rounds", 16, 1, 128),
    ],
    baseline: Some(147_734),
    milestones: &[
        published(18_532, "Where the take-home's two-hour version starts"),
        published(2164, "Claude Opus 4, many hours"),
        published(1790, "Claude Opus 4.5, casual; about the best human in 2 hours"),
        published(1579, "Claude Opus 4.5, 2 hours"),
        published(1548, "Claude Sonnet 4.5, many hours"),
        published(1487, "Claude Opus 4.5, 11.5 hours"),
        published(1363, "Claude Opus 4.5, improved harness"),
        Milestone::goal(1230, "Within 50% of the floor"),
        Milestone::goal(1148, "Within 40% of the floor"),
        Milestone::goal(1066, "Within 30% of the floor"),
    ],
    kernels: &[
        Kernel { file_name: "kernel.vliw", ..kernel!("starter", "starter.vliw") },
        Kernel { file_name: "perf_takehome.py", ..kernel!("python-starter", "starter.py") },
        Kernel {
            file_name: "packed.vliw",
            name: "packed-starter",
            text: concat!("pack\n\n", include_str!("starter.vliw")),
        },
    ],
    is_confidential: true,
    has_indices: true,
    ..Task::new(&INFO, "tree-walk", "Tree walk: VLIW take-home", include_str!("guide.md"))
};

pub(super) fn instance(sizes: &[u32], seed: u64, steps: Steps) -> Instance {
    WALK.instance(sizes, seed, steps)
}

/// The floor from the hashes alone, on the lanes of `valu` and the slots of `alu`. As written, a hash has 19
/// operations. Counting only 12 leaves room for the ways to shorten it, and names none of them.
pub(super) fn floor(problem: &Problem) -> Floor {
    hash_floor(problem, 12, ", each cut from 19 operations to 12")
}

const WALK: Walk = Walk { children: 2, value_bits: 30, hash, child: |value| value % 2 };

fn hash(value: u32, node: u32) -> [u32; 7] {
    let mix = value ^ node;
    let a = mix.wrapping_add(0x7ED5_5D16).wrapping_add(mix << 12);
    let b = (a ^ 0xC761_C23C) ^ (a >> 19);
    let c = b.wrapping_add(0x1656_67B1).wrapping_add(b << 5);
    let d = c.wrapping_add(0xD3A2_646C) ^ (c << 9);
    let e = d.wrapping_add(0xFD70_46C5).wrapping_add(d << 3);
    let f = (e ^ 0xB55A_4F09) ^ (e >> 16);
    [mix, a, b, c, d, e, f]
}
