//! The `vector-add` task, from the course's first part: so little arithmetic that only the transfers matter.

use cyclelab_machine::{Milestone, Parameter, Problem, Task, kernel};
use cyclelab_neuron::{Array, DType};

use crate::case::{Case, Input};
use crate::info::INFO;
use crate::settings::{CHIP, DMA};

pub(super) static TASK: Task = Task {
    parameters: &[CHIP, DMA, Parameter::size("n", 256_000, 1, 1 << 26)],
    milestones: &[
        Milestone::goal(5_000_000, "Use all 128 partitions"),
        Milestone::goal(200_000, "Move many values in each"),
    ],
    kernels: &[
        kernel!("naive", "add_naive.py"),
        kernel!("tiled", "add_tiled.py"),
        kernel!("streamed", "add_streamed.py"),
        kernel!("direct", "add_direct.py"),
        kernel!("misallocated", "add_misallocated.py"),
    ],
    ..Task::new(&INFO, "vector-add", "Vector add: NKI tutorial", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["vector_add", "vector_add_stream"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let shape = [problem.value("n")];
    vec![Case::new(["a", "b"].map(|name| Input::new(name, &shape, DType::Float32)).into(), &shape)]
}

pub(super) fn reference(_: &Case, inputs: &mut [Array], _: &mut dyn FnMut(f64)) -> Vec<f32> {
    inputs[0].cells.iter().zip(&inputs[1].cells).map(|(a, b)| a + b).collect()
}
