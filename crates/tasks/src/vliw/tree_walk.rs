//! The task of Anthropic's original performance take-home. Its authors ask that solutions are not
//! published, so the library has only starters for it.

use super::walk::Walk;
use crate::task::kernel;
use crate::{Guide, Kernel, Milestone, Parameter, Task, Workload};

const fn published(cycles: u64, label: &'static str) -> Milestone {
    Milestone { cycles, label, is_published: true, board: &[] }
}

pub(crate) static TASK: Task = Task {
    id: "tree-walk",
    title: "Tree walk",
    summary: "A batch of walkers goes down a binary tree. At each node a walker hashes the node's value into \
              its own, and the result picks the next child. Only the final `values` are graded.",
    pseudocode: "each round, each walker:\n  val = hash(val ^ tree[idx])\n  idx = 2*idx + 1 + val % 2\n  if idx >= nodes: idx = 0",
    parameters: &[
        Parameter::size("height", 10, 0, 16),
        Parameter::size("batch", 256, 1, 1024),
        Parameter::size("rounds", 16, 1, 128),
    ],
    baseline: Some(147_734),
    milestones: &[
        published(18_532, "The take-home's later starter"),
        published(2164, "Claude Opus 4, many hours"),
        published(1790, "Claude Opus 4.5, casual; about the best human in 2 hours"),
        published(1579, "Claude Opus 4.5, 2 hours"),
        published(1548, "Claude Sonnet 4.5, many hours"),
        published(1487, "Claude Opus 4.5, 11.5 hours"),
        published(1363, "Claude Opus 4.5, improved harness"),
    ],
    kernels: &[
        Kernel { file_name: "kernel.vliw", ..kernel!("tree-walk", "starter", "starter.vliw") },
        Kernel { file_name: "perf_takehome.py", ..kernel!("tree-walk", "python-starter", "starter.py") },
        Kernel {
            file_name: "packed.vliw",
            prefix: "pack\n\n",
            ..kernel!("tree-walk", "packed-starter", "starter.vliw")
        },
    ],
    guide: Guide {
        difficulty: 5,
        layout: "The header holds the rounds, nodes, batch and height, then three addresses. The \
                 children of node `i` are `2i + 1` and `2i + 2`.",
        hints: &[
            "Its authors ask that no solution is shown, so this task has no ladder. The ladders of \
                 the others teach the same ideas.",
            "For bundles, vectors and pipelines, follow the guided path of Array add.",
            "For keeping state in scratch, packing and interleaving, climb the ladder of Trie walk.",
            "For sharing work among the engines, see the last steps of Integer convolution and Trie \
                 walk.",
        ],
        lessons: &[],
        is_guided: false,
        floor: None,
    },
    is_confidential: true,
    has_indices: true,
    workload: Workload::Vliw(|sizes, seed| WALK.instance(sizes, seed)),
};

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
