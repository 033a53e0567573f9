//! An operator's FLOPs and bytes, from the shapes of its inputs.
//!
//! Bytes are the least that it can move: each input read once, and each result written once. Matmuls,
//! convolutions and attention count FLOPs as PyTorch's `FlopCounterMode` does, with 2 for a multiply-add.

use crate::inputs::{Input, Precision};
use crate::operators::Formula;

/// Costs past this come only from shapes that no real tensor has.
const MAX_COST: f64 = 1e24;

/// What one call of an operator has to do.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub flops: f64,
    pub bytes: f64,
    pub precision: Precision,
    /// How many elements its first result has, or 0 if that is not known.
    pub results: f64,
    /// Whether a causal mask lets it skip half of its FLOPs.
    pub is_causal: bool,
}

impl Cost {
    /// The FLOPs that cannot be skipped, which are what take time.
    pub fn needed_flops(&self) -> f64 {
        if self.is_causal { self.flops / 2.0 } else { self.flops }
    }
}

/// The cost of a call with these inputs. It is `None` if they do not say enough.
pub(crate) fn cost(formula: Formula, inputs: &[Input]) -> Option<Cost> {
    let cost = match formula {
        Formula::Matmul { left } => matmul(inputs.get(..left + 2)?),
        Formula::Convolution => convolution(inputs),
        Formula::ConvolutionBackward => convolution_backward(inputs),
        Formula::Attention { causal } => attention(inputs, is_true(inputs, causal), false),
        Formula::AttentionBackward { causal } => attention(inputs.get(1..)?, is_true(inputs, causal), true),
        Formula::Elementwise { arity } => elementwise(&inputs[..arity.min(inputs.len())], None),
        Formula::Comparison => elementwise(inputs.get(..2)?, Some(1.0)),
        Formula::Pass { flops, writes } => {
            let first = inputs.first()?;
            let written = writes * first.elements() * first.element?.bytes;
            Some(vector_cost(flops * first.elements(), bytes_of(inputs) + written, writes * first.elements()))
        }
        Formula::Embedding => {
            let [table, indices, ..] = inputs else { return None };
            let results = indices.elements() * table.dim_from_end(0)?;
            Some(vector_cost(0.0, indices.bytes() + 2.0 * results * table.element?.bytes, results))
        }
        Formula::Unknown => None,
    };
    cost.filter(|cost| [cost.flops, cost.bytes].iter().all(|amount| (0.0..MAX_COST).contains(amount)))
}

fn is_true(inputs: &[Input], position: usize) -> bool {
    inputs.get(position).is_some_and(|input| input.values == [1.0])
}

fn bytes_of(inputs: &[Input]) -> f64 {
    inputs.iter().map(Input::bytes).sum()
}

/// The cost of work that uses no matrix unit, and so runs at the float32 peak whatever its type.
fn vector_cost(flops: f64, bytes: f64, results: f64) -> Cost {
    Cost { flops, bytes, precision: Precision::Fp32, results, is_causal: false }
}

/// The cost of work on a matrix unit that reads `inputs`, and writes results of the type of `operand`.
fn matrix_cost(flops: f64, inputs: &[Input], operand: &Input, results: f64) -> Option<Cost> {
    let element = operand.element?;
    let bytes = bytes_of(inputs) + results * element.bytes;
    Some(Cost { flops, bytes, precision: element.precision, results, is_causal: false })
}

fn matmul(inputs: &[Input]) -> Option<Cost> {
    let [.., left, right] = inputs else { return None };
    let columns = if right.dims.len() > 1 { right.dim_from_end(0)? } else { 1.0 };
    let rows: f64 = left.dims.split_last()?.1.iter().product();
    matrix_cost(2.0 * left.elements() * columns, inputs, left, rows * columns)
}

/// Each element of `outer` meets one filter. That is the result, or of a transposed convolution, the input.
fn convolution_flops(outer_elements: f64, weight: &Input) -> Option<f64> {
    Some(2.0 * outer_elements * weight.dims.get(1..)?.iter().product::<f64>())
}

fn convolution(inputs: &[Input]) -> Option<Cost> {
    let [input, weight, _, stride, padding, dilation, transposed, extra, groups, ..] = inputs else {
        return None;
    };
    let is_transposed = *transposed.values.first()? == 1.0;
    let channels =
        if is_transposed { weight.dims.get(1)? * groups.values.first()? } else { *weight.dims.first()? };
    let mut results = input.dims.first()? * channels;
    for (axis, (size, window)) in input.dims.get(2..)?.iter().zip(weight.dims.get(2..)?).enumerate() {
        // One value stands for every axis.
        let along = |setting: &Input| setting.values.get(axis).or(setting.values.first()).copied();
        let reach = along(dilation)? * (window - 1.0) + 1.0 - 2.0 * along(padding)?;
        results *= if is_transposed {
            (size - 1.0) * along(stride)? + reach + along(extra)?
        } else {
            ((size - reach) / along(stride)?).floor() + 1.0
        };
    }
    let flops = convolution_flops(if is_transposed { input.elements() } else { results }, weight)?;
    matrix_cost(flops, &inputs[..3], input, results)
}

/// The gradients of the input and of the weight each cost what the convolution did.
fn convolution_backward(inputs: &[Input]) -> Option<Cost> {
    let [gradient, input, weight, _, _, _, _, transposed, _, _, wanted, ..] = inputs else { return None };
    let [of_input, of_weight, ..] = wanted.values[..] else { return None };
    let outer = if *transposed.values.first()? == 1.0 { input } else { gradient };
    let flops = (of_input + of_weight) * convolution_flops(outer.elements(), weight)?;
    matrix_cost(flops, &inputs[..3], input, of_input * input.elements() + of_weight * weight.elements())
}

fn attention(inputs: &[Input], is_causal: bool, is_backward: bool) -> Option<Cost> {
    let [query, key, value, ..] = inputs else { return None };
    let (key_width, value_width) = (query.dim_from_end(0)?, value.dim_from_end(0)?);
    let queries = query.elements() / key_width;
    let scores = queries * key.dim_from_end(1)?;
    let outputs = queries * value_width;
    // The backward pass makes the scores again, and then takes two gradients of each matmul. It reads the
    // output and its gradient, and writes a gradient for each input.
    let (width, moved) = if is_backward {
        let moved = 2.0 * outputs + query.elements() + key.elements() + value.elements();
        (3.0 * key_width + 2.0 * value_width, moved)
    } else {
        (key_width + value_width, outputs)
    };
    Some(Cost { is_causal, ..matrix_cost(2.0 * scores * width, &inputs[..3], query, moved)? })
}

/// `result_bytes` is the size of a result, if it is not that of the widest input.
fn elementwise(inputs: &[Input], result_bytes: Option<f64>) -> Option<Cost> {
    let tensors = || inputs.iter().filter(|input| input.element.is_some());
    let rank = tensors().map(|input| input.dims.len()).max()?;
    let broadcast = |axis| tensors().filter_map(|input| input.dim_from_end(axis)).find(|&size| size != 1.0);
    let results: f64 = (0..rank).filter_map(broadcast).product();
    // A Python number comes as a tensor with no dimensions, which is not read and does not widen the result.
    let arrays = || tensors().filter(|input| rank == 0 || !input.dims.is_empty());
    let widest = arrays().filter_map(|input| Some(input.element?.bytes)).fold(0.0, f64::max);
    let result_bytes = result_bytes.unwrap_or(widest);
    let read: f64 = arrays().map(Input::bytes).sum();
    Some(vector_cost(results, read + results * result_bytes, results))
}
