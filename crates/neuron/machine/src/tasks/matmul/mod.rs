//! A matrix multiply, with its left operand already transposed, as in the course's handout.

use cyclelab_machine::{Parameter, Problem, Task, kernel};
use cyclelab_neuron::{Array, DType, Matrix, multiply};

use crate::case::{Case, Input};
use crate::info::INFO;
use crate::settings::{CHIP, DMA, dtype, dtypes};

const fn side(name: &'static str, multiple: u32) -> Parameter {
    Parameter::size(name, 2048, multiple, 16_384).multiple_of(multiple)
}

pub(super) static TASK: Task = Task {
    difficulty: 2,
    parameters: &[
        CHIP,
        DMA,
        dtypes(&["fp32", "fp16", "bf16", "fp8"]),
        side("m", 128),
        side("k", 128),
        side("n", 512),
    ],
    kernels: &[
        kernel!("one-tile", "matmul_one_tile.py"),
        kernel!("nki-starter", "matmul_nki.py"),
        kernel!("hoisted", "matmul_hoisted.py"),
        kernel!("blocked", "matmul_blocked.py"),
        kernel!("double-row", "matmul_double_row.py"),
    ],
    ..Task::new(&INFO, "matmul", "Matrix multiply", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["matmul", "nki_matmul"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let ([m, k, n], dtype) = (["m", "k", "n"].map(|name| problem.value(name)), dtype(problem));
    let inputs = vec![Input::new("lhsT", &[k, m], dtype), Input::new("rhs", &[k, n], dtype)];
    // The sums would not fit in 8 bits.
    let output = Input::new("result", &[m, n], if dtype.bytes() == 1 { DType::BFloat16 } else { dtype });
    let flops = 2.0 * f64::from(m) * f64::from(k) * f64::from(n);
    vec![Case { output: Some(output), ..Case::new(inputs, &[]).with_matmul_flops(flops) }]
}

pub(super) fn reference(_: &Case, inputs: &mut [Array], on_work: &mut dyn FnMut(f64)) -> Vec<f32> {
    const DEPTH: usize = 128;
    let [m, n] = [0, 1].map(|input| inputs[input].shape[1] as usize);
    let mut product = vec![0.0; m * n];
    for (left, right) in inputs[0].cells.chunks(DEPTH * m).zip(inputs[1].cells.chunks(DEPTH * n)) {
        multiply(&mut product, Matrix::row_major(left, m).transposed(), Matrix::row_major(right, n));
        on_work(2.0 * DEPTH as f64 * product.len() as f64);
    }
    product
}
