//! Causal attention over a whole sequence, as in training or in reading a prompt.

use cyclelab_machine::{Problem, Task, kernel};
use cyclelab_neuron::{Array, Matrix, multiply};

use super::shared::softmax_in_place;
use crate::case::{Case, Input};
use crate::info::INFO;
use crate::settings::{CHIP, DMA, dtype, dtypes, tiled_size};

const HEADS: u32 = 2;
const DEPTH: u32 = 128;

pub(super) static TASK: Task = Task {
    difficulty: 5,
    parameters: &[CHIP, DMA, dtypes(&["bf16", "fp32"]), tiled_size("tokens", 2048, 8192)],
    kernels: &[
        kernel!("starter", "flash_attention.py"),
        kernel!("causal", "attention_causal.py"),
        kernel!("online", "attention_online.py"),
    ],
    ..Task::new(&INFO, "flash-attention", "Flash attention", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &["flash_attention"];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let (tokens, dtype) = (problem.value("tokens"), dtype(problem));
    // These scales give a query's scores a spread of about 2.
    let inputs = vec![
        Input { scale: 3.0, ..Input::new("q", &[HEADS, DEPTH, tokens], dtype) },
        Input { scale: 2.0, ..Input::new("k", &[HEADS, DEPTH, tokens], dtype) },
        Input::new("v", &[HEADS, tokens, DEPTH], dtype),
    ];
    let pairs = f64::from(tokens) * f64::from(tokens + 1) / 2.0;
    let flops = 4.0 * f64::from(HEADS * DEPTH) * pairs;
    vec![Case::new(inputs, &[HEADS, tokens, DEPTH]).with_matmul_flops(flops).with_derived_inputs()]
}

pub(super) fn reference(_: &Case, inputs: &mut [Array], on_work: &mut dyn FnMut(f64)) -> Vec<f32> {
    const QUERIES: usize = 128;
    let [q, k, v] = inputs else { unreachable!("the case has three inputs") };
    let (depth, tokens) = (DEPTH as usize, q.shape[2] as usize);
    let (head_size, scale) = (depth * tokens, (DEPTH as f32).sqrt().recip());
    let mut result = vec![0.0; v.cells.len()];
    for (head, result) in result.chunks_mut(head_size).enumerate() {
        let [queries, keys, values] =
            [&mut *q, k, v].map(|it| &mut it.cells[head * head_size..][..head_size]);
        offset_scores(&mut queries[head_size - tokens..], &mut keys[head_size - tokens..]);
        for (first, result) in (0..).step_by(QUERIES).zip(result.chunks_mut(QUERIES * depth)) {
            let seen = first + QUERIES;
            let mut scores = vec![0.0; QUERIES * seen];
            multiply(
                &mut scores,
                Matrix { cells: &queries[first..], size: (QUERIES, depth), strides: (1, tokens) },
                Matrix { cells: keys, size: (depth, seen), strides: (tokens, 1) },
            );
            for (query, row) in (first..).zip(scores.chunks_mut(seen)) {
                let (past, future) = row.split_at_mut(query + 1);
                past.iter_mut().for_each(|score| *score *= scale);
                softmax_in_place(past);
                future.fill(0.0);
            }
            let seen_values = Matrix::row_major(&values[..seen * depth], depth);
            multiply(result, Matrix::row_major(&scores, seen), seen_values);
            on_work(4.0 * (scores.len() * depth) as f64);
        }
    }
    result
}

/// Changes one component of a head's queries and keys, so that all of a query's scores move together by up to 136.
/// The right result has no trace of that, but `exp` overflows unless the scores are shifted back.
fn offset_scores(of_queries: &mut [f32], of_keys: &mut [f32]) {
    of_queries.iter_mut().for_each(|value| *value *= 16.0);
    of_keys.fill(32.0);
}
