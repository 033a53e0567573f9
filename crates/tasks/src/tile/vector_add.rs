//! The course's first part: the least arithmetic there is, so that only the transfers matter.

use cyclelab_tile::{Array, DType};

use super::{CHIP, Case, DMA, Input, kernel};
use crate::{Lesson, Milestone, Parameter, Task, Workload};

const fn goal(cycles: u64, label: &'static str) -> Milestone {
    Milestone { cycles, label, is_published: false, board: &[] }
}

pub(crate) static TASK: Task = Task {
    id: "vector-add",
    title: "Vector add",
    summary: "Add two vectors that lie in HBM. The arithmetic is nothing: the time goes on how they are moved.",
    pseudocode: "def vector_add(a, b):\n  return a + b",
    parameters: &[CHIP, DMA, Parameter::size("n", 256_000, 1, 1 << 26)],
    baseline: None,
    milestones: &[goal(5_000_000, "Use all 128 partitions"), goal(200_000, "Move many values in each")],
    kernels: &[
        kernel!("vector-add", "naive", "add_naive.py"),
        kernel!("vector-add", "tiled", "add_tiled.py"),
        kernel!("vector-add", "streamed", "add_streamed.py"),
        kernel!("vector-add", "direct", "add_direct.py"),
        kernel!("vector-add", "misallocated", "add_misallocated.py"),
    ],
    lessons: &[
        Lesson {
            title: "One value at a time",
            text: "Each value gets three transfers of its own. Zoom in: the triggers never pause, and all else waits.",
            kernel: "tiled",
            knobs: &[("n", "25600"), ("ROW_CHUNK", "1")],
        },
        Lesson {
            title: "128 at a time",
            text: "Partitions work side by side, so 128 values cost no more than one. Compare it with the last run.",
            kernel: "tiled",
            knobs: &[("n", "25600")],
        },
        Lesson {
            title: "Why not 256?",
            text: "A tile's first axis lies across the partitions, and there are only 128. This one is refused.",
            kernel: "tiled",
            knobs: &[("n", "25600"), ("ROW_CHUNK", "256")],
        },
        Lesson {
            title: "Use the free axis",
            text: "The second axis can be long. Two values for each partition halve the transfers: now sweep `FREE_DIM` up to 200.",
            kernel: "streamed",
            knobs: &[("n", "25600"), ("FREE_DIM", "2")],
        },
        Lesson {
            title: "As few transfers as can be",
            text: "Ten times the data, in just three transfers. But the add waits for both loads, and the store for the add.",
            kernel: "streamed",
            knobs: &[("FREE_DIM", "2000")],
        },
        Lesson {
            title: "More transfers, less time",
            text: "With six transfers, the first half is added while the second loads. Sweep `FREE_DIM` to find where that stops paying.",
            kernel: "streamed",
            knobs: &[],
        },
        Lesson {
            title: "Allocate by hand",
            text: "The compiler rotated those tiles through several copies. `mod_alloc` does it by hand: see the map of SBUF under Summary.",
            kernel: "direct",
            knobs: &[],
        },
        Lesson {
            title: "Allocate wrongly",
            text: "All three tensors start at byte 0. The real compiler says nothing, and the sum is wrong. Mend it.",
            kernel: "misallocated",
            knobs: &[],
        },
    ],
    is_confidential: false,
    workload: Workload::Tile {
        functions: &["vector_add", "vector_add_stream"],
        cases: |problem| {
            let shape = [problem.value("n")];
            vec![Case::new(
                ["a", "b"].map(|name| Input::new(name, &shape, DType::Float32)).into(),
                &shape,
                0.0,
            )]
        },
    },
};

pub(super) fn reference(_: &Case, inputs: &[Array], _: &mut dyn FnMut(f64)) -> Vec<f32> {
    inputs[0].cells.iter().zip(&inputs[1].cells).map(|(a, b)| a + b).collect()
}
