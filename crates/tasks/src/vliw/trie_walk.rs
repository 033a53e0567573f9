//! Our own relative of tree-walk, with four children to a node and another hash. It rewards the same
//! thinking, and its solutions can be shown.

use super::walk::Walk;
use crate::{Kernel, Milestone, Parameter, Task, Workload};

const fn goal(cycles: u64, label: &'static str) -> Milestone {
    Milestone { cycles, label, is_published: false, board: &[] }
}

pub(crate) static TASK: Task = Task {
    id: "trie-walk",
    title: "Trie walk",
    summary: "A batch of walkers goes down a trie with four children to a node, too large for scratch. The top \
              two bits of each hash pick the next child. Only the final `values` are graded.",
    pseudocode: "each round, each walker:\n  val = hash(val + tree[idx])\n  idx = 4*idx + 1 + (val >> 30)\n  if idx >= nodes: idx = 0",
    parameters: &[
        Parameter::size("height", 6, 0, 8),
        Parameter::size("batch", 256, 1, 1024),
        Parameter::size("rounds", 20, 1, 128),
    ],
    baseline: Some(158_994),
    milestones: &[
        goal(100_000, "Keep the walkers in scratch"),
        goal(15_000, "Work on eight walkers at once"),
        goal(5000, "Interleave independent vectors"),
        goal(2600, "Keep both load slots busy"),
    ],
    kernels: &[
        Kernel {
            name: "starter",
            file_name: "kernel.vliw",
            text: include_str!("../../kernels/trie-walk/starter.vliw"),
        },
        Kernel {
            name: "interleaved",
            file_name: "interleaved.vliw",
            text: include_str!("../../kernels/trie-walk/interleaved.vliw"),
        },
    ],
    lessons: &[],
    is_confidential: false,
    workload: Workload::Vliw(|sizes, seed| WALK.instance(sizes, seed)),
};

static WALK: Walk = Walk { children: 4, value_bits: 32, hash, child: |value| value >> 30 };

fn hash(value: u32, node: u32, history: &mut Vec<u32>) -> u32 {
    let mut stage = |value| {
        history.push(value);
        value
    };
    let a = stage(value.wrapping_add(node));
    let a = stage(a.wrapping_add(a << 10).wrapping_add(0x6A09_E667));
    let a = stage(a ^ (a >> 6));
    let a = stage((a << 4).wrapping_sub(a).wrapping_add(0xBB67_AE85));
    let a = stage(a ^ (a >> 13));
    let a = stage(a.wrapping_add(0x3C6E_F372).wrapping_mul(0x9E37_79B1));
    stage(a ^ (a >> 15))
}
