//! The `conv2d` task, from the course's second part: convolution, bias and max-pool, fused.

use cyclelab_machine::{Parameter, Problem, Task, kernel};
use cyclelab_neuron::{Array, Matrix, TRN1, TRN2, multiply};

use super::shared::course_limit;
use crate::case::{Case, Input, Sign};
use crate::info::INFO;
use crate::settings::{CHIP, DMA, Depth, dtype, dtypes};

const FILTER: u32 = 3;

pub(super) static TASK: Task = Task {
    difficulty: 4,
    parameters: &[
        CHIP,
        DMA,
        dtypes(&["fp32", "fp16", "bf16"]),
        Parameter::choice("pool", &["1", "2"]).ranked(&[0, 1]),
        Parameter::size("height", 224, 4, 256).multiple_of(2),
        Parameter::size("width", 224, 4, 256).multiple_of(2),
    ],
    milestones: &[
        course_limit(&TRN1, &["trn1", "fp32"], 4300, "The course's limit, 4,300 µs"),
        course_limit(&TRN1, &["trn1", "fp16"], 1300, "The course's limit, 1,300 µs"),
        course_limit(&TRN2, &["trn2", "fp32"], 4964, "The course's 95% credit, 4,964 µs"),
        course_limit(&TRN2, &["trn2", "fp32"], 4596, "The course's full credit, 4,596 µs"),
        course_limit(&TRN2, &["trn2", "fp16"], 1365, "The course's 95% credit, 1,365 µs"),
        course_limit(&TRN2, &["trn2", "fp16"], 1002, "The course's full credit, 1,002 µs"),
    ],
    kernels: &[
        kernel!("starter", "conv2d.py"),
        kernel!("nki-starter", "conv2d_nki.py"),
        kernel!("resident", "conv2d_resident.py"),
        kernel!("wide", "conv2d_wide.py"),
    ],
    ..Task::new(&INFO, "conv2d", "Fused convolution", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["fused_conv2d_maxpool"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let (dtype, pool) = (dtype(problem), problem.value("pool") + 1);
    let case = |batch: u32, [ins, outs]: [u32; 2], [height, width]: [u32; 2]| {
        let terms = ins * FILTER * FILTER;
        let bias = Input { biased_terms: Some(terms), ..Input::new("bias", &[outs], dtype) };
        let inputs = vec![
            Input::new("X", &[batch, ins, height, width], dtype),
            Input::new("W", &[outs, ins, FILTER, FILTER], dtype),
            bias,
        ];
        let [rows, columns] = [height, width].map(|side| side + 1 - FILTER);
        let flops = 2.0 * f64::from(batch * outs * rows * columns) * f64::from(terms);
        Case {
            keywords: vec![("pool_size", pool)],
            ..Case::new(inputs, &[batch, outs, rows / pool, columns / pool]).with_matmul_flops(flops)
        }
    };
    let image = ["height", "width"].map(|side| problem.value(side));
    // Signed inputs are the stricter test, so the large case saves time by taking only those.
    let mut cases = vec![Case { signs: &[Sign::Signed], ..case(1, [256; 2], image) }];
    cases
        .extend([[128, 128], [128, 256], [256, 128], [256, 256]].map(|channels| case(4, channels, [32, 16])));
    cases.extend((Depth::of(problem) == Depth::Full).then(|| case(4, [256; 2], image)));
    cases
}

/// Computes the expected output. With an image's rows end to end, each tap of the filter is one matrix
/// product with a shifted stretch of them.
pub(super) fn reference(case: &Case, inputs: &mut [Array], on_work: &mut dyn FnMut(f64)) -> Vec<f32> {
    const BAND_ROWS: usize = 2;
    let [images, weights, bias] = [0, 1, 2].map(|input| &inputs[input].cells);
    let [ins, height, width] = [1, 2, 3].map(|axis| inputs[0].shape[axis] as usize);
    let (outs, filter, pool) = (bias.len(), FILTER as usize, case.keywords[0].1 as usize);
    let (rows, columns) = ((height + 1 - filter) / pool, (width + 1 - filter) / pool);
    let taps: Vec<Vec<_>> = (0..filter * filter)
        .map(|tap| weights[tap..].iter().step_by(filter * filter).copied().collect())
        .collect();
    let mut result = vec![f32::NEG_INFINITY; inputs[0].shape[0] as usize * outs * rows * columns];
    for (image, result) in images.chunks(ins * height * width).zip(result.chunks_mut(outs * rows * columns)) {
        for top in (0..rows * pool).step_by(BAND_ROWS) {
            let length = BAND_ROWS * width + 1 - filter;
            let mut sums = vec![0.0; outs * length];
            for (tap, weights) in taps.iter().enumerate() {
                let cells = &image[(top + tap / filter) * width + tap % filter..];
                let shifted = Matrix { cells, size: (ins, length), strides: (height * width, 1) };
                multiply(&mut sums, Matrix::row_major(weights, ins), shifted);
            }
            for (out, sums) in sums.chunks(length).enumerate() {
                for (row, sums) in (top..).zip(sums.chunks(width)) {
                    let pooled = &mut result[(out * rows + row / pool) * columns..][..columns];
                    for (largest, square) in pooled.iter_mut().zip(sums.chunks(pool)) {
                        *largest = square.iter().fold(*largest, |largest, sum| largest.max(sum + bias[out]));
                    }
                }
            }
            on_work(2.0 * (sums.len() * ins * taps.len()) as f64);
        }
    }
    result
}
