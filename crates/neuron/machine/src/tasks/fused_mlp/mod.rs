//! A transformer's two-layer perceptron, whose limit moves from memory to arithmetic as the batch grows.

use cyclelab_machine::{Parameter, Problem, Task, kernel};
use cyclelab_neuron::{Array, DType, Matrix, multiply};

use crate::case::{Case, Input};
use crate::info::INFO;
use crate::settings::{CHIP, DMA, dtype, dtypes};

const WIDTH: u32 = 1024;
const HIDDEN: u32 = 4096;

pub(super) static TASK: Task = Task {
    difficulty: 3,
    parameters: &[
        CHIP,
        DMA,
        dtypes(&["fp32", "bf16", "int8"]),
        Parameter::size("batch", 512, 1, 512).ranked(&[512, 16]),
    ],
    kernels: &[
        kernel!("starter", "mlp.py"),
        kernel!("strips", "mlp_strips.py"),
        kernel!("fused", "mlp_fused.py"),
    ],
    ..Task::new(&INFO, "fused-mlp", "Fused MLP", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["fused_mlp"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let (batch, weights) = (problem.value("batch"), dtype(problem));
    let x =
        Input::new("x", &[WIDTH, batch], if weights == DType::Float32 { weights } else { DType::BFloat16 });
    let inputs =
        vec![x, Input::new("W1", &[WIDTH, HIDDEN], weights), Input::new("W2", &[HIDDEN, WIDTH], weights)];
    let flops = 4.0 * f64::from(WIDTH * HIDDEN) * f64::from(batch);
    vec![Case::new(inputs, &[WIDTH, batch]).with_matmul_flops(flops)]
}

pub(super) fn reference(case: &Case, inputs: &mut [Array], on_work: &mut dyn FnMut(f64)) -> Vec<f32> {
    let batch = inputs[0].shape[1] as usize;
    let mut layer = |weights: &Array, x: &[f32]| {
        let (outs, weights) = (weights.shape[1] as usize, weights.clone().into_floats());
        let mut sums = vec![0.0; outs * batch];
        multiply(&mut sums, Matrix::row_major(&weights, outs).transposed(), Matrix::row_major(x, batch));
        on_work(case.flops / 2.0);
        sums
    };
    let hidden: Vec<_> = layer(&inputs[1], &inputs[0].cells).into_iter().map(|sum| sum.max(0.0)).collect();
    layer(&inputs[2], &hidden)
}
