//! The softmax of each row of a matrix. It has no matmul, so memory and the elementwise engines set its time.

use cyclelab_machine::{Parameter, Problem, Task, kernel};
use cyclelab_neuron::Array;

use super::shared::{softmax_in_place, vary_row_scales};
use crate::case::{Case, Input};
use crate::info::INFO;
use crate::settings::{CHIP, DMA, dtype, dtypes, tiled_size};

pub(super) static TASK: Task = Task {
    difficulty: 2,
    parameters: &[
        CHIP,
        DMA,
        dtypes(&["bf16", "fp32"]),
        tiled_size("rows", 2048, 16_384),
        Parameter::size("columns", 2048, 2, 8192),
    ],
    kernels: &[
        kernel!("starter", "softmax_rows.py"),
        kernel!("on-chip", "softmax_on_chip.py"),
        kernel!("fused", "softmax_fused.py"),
    ],
    ..Task::new(&INFO, "softmax", "Softmax", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["softmax"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let shape = ["rows", "columns"].map(|name| problem.value(name));
    let x = Input { scale: 2.0, ..Input::new("x", &shape, dtype(problem)) };
    vec![Case::new(vec![x], &shape).with_derived_inputs()]
}

pub(super) fn reference(_: &Case, inputs: &mut [Array], _: &mut dyn FnMut(f64)) -> Vec<f32> {
    let x = &mut inputs[0];
    vary_row_scales(x);
    let mut result = x.cells.clone();
    result.chunks_mut(x.shape[1] as usize).for_each(softmax_in_place);
    result
}
