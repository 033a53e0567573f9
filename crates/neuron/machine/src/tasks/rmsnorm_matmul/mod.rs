//! An RMS norm and the projection after it, which begin each half of a transformer's layer.

use cyclelab_machine::{Problem, Task, kernel};
use cyclelab_neuron::{Array, Matrix, multiply};

use super::shared::vary_row_scales;
use crate::case::{Case, Input};
use crate::info::INFO;
use crate::settings::{CHIP, DMA, dtype, dtypes, tiled_size};

const WIDTH: u32 = 1024;
const EPSILON: f64 = 1e-6;

pub(super) static TASK: Task = Task {
    difficulty: 3,
    parameters: &[CHIP, DMA, dtypes(&["bf16", "fp32"]), tiled_size("tokens", 2048, 16_384)],
    kernels: &[
        kernel!("starter", "rmsnorm_matmul.py"),
        kernel!("fused", "rmsnorm_matmul_fused.py"),
        kernel!("folded", "rmsnorm_matmul_folded.py"),
    ],
    ..Task::new(&INFO, "rmsnorm-matmul", "RMS norm and matmul", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["rmsnorm_matmul"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let (tokens, dtype) = (problem.value("tokens"), dtype(problem));
    let inputs = vec![
        Input::new("x", &[tokens, WIDTH], dtype),
        Input::new("gain", &[WIDTH], dtype),
        Input::new("W", &[WIDTH, WIDTH], dtype),
    ];
    let flops = 2.0 * f64::from(tokens) * f64::from(WIDTH * WIDTH);
    vec![Case::new(inputs, &[tokens, WIDTH]).with_matmul_flops(flops).with_derived_inputs()]
}

pub(super) fn reference(case: &Case, inputs: &mut [Array], on_work: &mut dyn FnMut(f64)) -> Vec<f32> {
    let [x, gain, weights] = inputs else { unreachable!("the case has three inputs") };
    vary_row_scales(x);
    let width = WIDTH as usize;
    let mut normed = Vec::with_capacity(x.cells.len());
    for row in x.cells.chunks(width) {
        let mean_square = row.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>() / f64::from(WIDTH);
        let norm = (mean_square + EPSILON).sqrt() as f32;
        normed.extend(row.iter().zip(&gain.cells).map(|(value, gain)| value / norm * gain));
    }
    let mut result = vec![0.0; normed.len()];
    multiply(&mut result, Matrix::row_major(&normed, width), Matrix::row_major(&weights.cells, width));
    on_work(case.flops);
    result
}
