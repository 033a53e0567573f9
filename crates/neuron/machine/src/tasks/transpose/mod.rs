//! The course's matrix transpose.

use cyclelab_machine::{Problem, Task, kernel};
use cyclelab_neuron::{Array, DType, TRN2};

use super::shared::course_limit;
use crate::case::{Case, Input};
use crate::info::INFO;
use crate::settings::{CHIP, DMA, tiled_size};

pub(super) static TASK: Task = Task {
    difficulty: 2,
    parameters: &[CHIP, DMA, tiled_size("n", 1024, 8192).ranked(&[1024, 4096])],
    milestones: &[course_limit(&TRN2, &["trn2", "n 4,096"], 700, "The course's extra credit, 700 µs")],
    kernels: &[kernel!("starter", "transpose.py"), kernel!("blocks", "transpose_blocks.py")],
    ..Task::new(&INFO, "transpose", "Transpose", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["matrix_transpose"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let case = |[rows, columns]: [u32; 2]| {
        Case::new(vec![Input::new("a", &[rows, columns], DType::Float32)], &[columns, rows])
    };
    [[problem.value("n"); 2], [1024, 2048]].map(case).into()
}

pub(super) fn reference(_: &Case, inputs: &mut [Array], _: &mut dyn FnMut(f64)) -> Vec<f32> {
    let (cells, columns) = (&inputs[0].cells, inputs[0].shape[1] as usize);
    (0..columns).flat_map(|column| cells[column..].iter().step_by(columns).copied()).collect()
}
