//! One step of decoding, with the choice between recomputing keys and values and reading a cache of them.

use cyclelab_machine::{Problem, Task, kernel};
use cyclelab_neuron::{Array, Matrix, multiply};

use crate::case::{Case, Input};
use crate::info::INFO;
use crate::settings::{CHIP, DMA, dtype, dtypes, tiled_size};

const HEADS: u32 = 8;
const DEPTH: u32 = 128;
const WIDTH: u32 = HEADS * DEPTH;

pub(super) static TASK: Task = Task {
    difficulty: 3,
    parameters: &[CHIP, DMA, dtypes(&["fp32", "bf16"]), tiled_size("tokens", 2048, 4096)],
    kernels: &[
        kernel!("starter", "attention.py"),
        kernel!("cached", "attention_cached.py"),
        kernel!("streamed", "attention_streamed.py"),
    ],
    ..Task::new(&INFO, "decode-attention", "Decode attention", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["decode_attention"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let (tokens, dtype) = (problem.value("tokens"), dtype(problem));
    let input =
        |name, shape: &[u32], scale, is_needed| Input { scale, is_needed, ..Input::new(name, shape, dtype) };
    // These scales give keys, values and scores a spread of about 1.
    let inputs = vec![
        input("q", &[DEPTH, HEADS], 2.0, true),
        input("x", &[WIDTH, tokens], 1.0, false),
        input("Wk", &[WIDTH, WIDTH], 0.1, false),
        input("Wv", &[WIDTH, WIDTH], 0.1, false),
        input("k_cache", &[HEADS, DEPTH, tokens], 1.0, true),
        input("v_cache", &[HEADS, tokens, DEPTH], 1.0, true),
    ];
    let flops = 4.0 * f64::from(WIDTH * tokens);
    // On positive inputs the scores would be so large that one token took all of the weight.
    vec![Case::new(inputs, &[DEPTH, HEADS]).with_matmul_flops(flops).with_derived_inputs()]
}

pub(super) fn reference(case: &Case, inputs: &mut [Array], on_work: &mut dyn FnMut(f64)) -> Vec<f32> {
    let [q, x, key_weights, value_weights, keys, values] = inputs else {
        unreachable!("the case has six inputs")
    };
    let (tokens, [heads, depth, width]) =
        (x.shape[1] as usize, [HEADS, DEPTH, WIDTH].map(|size| size as usize));
    let (x, mut result) = (Matrix::row_major(&x.cells, tokens), vec![0.0; width]);
    let caches = keys.cells.chunks_mut(depth * tokens).zip(values.cells.chunks_mut(depth * tokens));
    for (head, (keys, values)) in caches.enumerate() {
        let [key_weights, value_weights] = [&*key_weights, &*value_weights].map(|it| Matrix {
            cells: &it.cells[head * depth..],
            size: (width, depth),
            strides: (width, 1),
        });
        for (cache, left, right) in
            [(&mut *keys, key_weights.transposed(), x), (&mut *values, x.transposed(), value_weights)]
        {
            cache.fill(0.0);
            multiply(cache, left, right);
            q.dtype.round_floats(cache);
        }
        let product =
            |at: usize, token: usize| f64::from(q.cells[at * heads + head] * keys[at * tokens + token]);
        let score = |token| (0..depth).map(|at| product(at, token)).sum::<f64>();
        let weights: Vec<_> =
            (0..tokens).map(|token| (score(token) / f64::from(DEPTH).sqrt()).exp()).collect();
        for at in 0..depth {
            let column = values[at..].iter().step_by(depth);
            let weighted = weights.iter().zip(column).map(|(weight, &value)| weight * f64::from(value));
            result[at * heads + head] = (weighted.sum::<f64>() / weights.iter().sum::<f64>()) as f32;
        }
    }
    on_work(case.flops);
    result
}
