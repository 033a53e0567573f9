//! What an operation costs: its FLOPs and bytes, and its modelled time on a chip.

use std::collections::BTreeMap;

use cyclelab_roofline::{Chip, DType, Unit};
use serde::{Deserialize, Serialize};

use crate::explain::flops_for_each_element;
use crate::onnx::Node;
use crate::quantised::Quantised;
use crate::tensor::product;
use crate::{Element, Family, Shapes};

/// The work of one operation, taken as one kernel: its arithmetic and its memory traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// Its arithmetic operations, integer ones included. A multiply-add counts as two.
    pub flops: u64,
    /// The bytes that it moves, with its inputs read once and its outputs written once.
    pub bytes: u64,
    /// The type that it computes in, which picks the chip's peak rate.
    pub dtype: DType,
}

/// Which of a chip's limits decides an operation's modelled time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bound {
    /// The arithmetic takes longer than the memory traffic.
    Compute,
    /// The memory traffic takes at least as long as the arithmetic.
    Memory,
}

impl Bound {
    /// The word for it in tables: `compute` or `memory`.
    pub fn name(self) -> &'static str {
        if self == Self::Compute { "compute" } else { "memory" }
    }
}

impl Cost {
    /// The cost of `nodes` as one kernel, between whose nodes nothing is stored. The first of them is at
    /// `place` in the model. It is `None` if a shape is unknown, or an operator has no cost rule.
    pub(crate) fn of(
        nodes: &[Node],
        place: usize,
        inputs: &[&str],
        outputs: &[&str],
        shapes: &Shapes,
        quantised: &Quantised,
    ) -> Option<Self> {
        let first = &nodes[0];
        let family = Family::of(first.known_op());
        let is_quantised = quantised.products.contains(&place);
        let dtype = if is_quantised { DType::Int8 } else { computes_in(shapes.element(first.input(0))) };
        if nodes.len() == 1 && (family == Family::Free || quantised.absorbed.contains(&place)) {
            return Some(Self { flops: 0, bytes: 0, dtype });
        }
        let bytes = |&value: &&str| match family {
            _ if is_quantised => shapes.bytes(quantised.stored_as.get(value).unwrap_or(&value)),
            Family::Lookup if value == first.input(0) => shapes.bytes(first.output()),
            _ if first.op == "CastLike" && value == first.input(1) => Some(0),
            _ => shapes.bytes(value),
        };
        let bytes = sum(inputs.iter().chain(outputs).map(bytes))?;
        Some(Self { flops: sum(nodes.iter().map(|node| flops(node, shapes)))?, bytes, dtype })
    }

    /// The cost of one of PyTorch's calls as one kernel. It became `nodes`, of which `main` does the most work.
    pub(crate) fn of_call(
        nodes: &[Node],
        main: Option<&Node>,
        family: Family,
        inputs: &[&str],
        outputs: &[&str],
        shapes: &Shapes,
    ) -> Option<Self> {
        let first_input = main.map_or(inputs.first().copied().unwrap_or_default(), |main| main.input(0));
        let dtype = computes_in(shapes.element(first_input));
        if family == Family::Free {
            return Some(Self { flops: 0, bytes: 0, dtype });
        }
        let bytes = |&value: &&str| match family {
            Family::Lookup if inputs.first() == Some(&value) => shapes.bytes(outputs.first()?),
            _ => shapes.bytes(value),
        };
        // As in ONNX's own products, a bias and attention's softmax are not counted.
        let counted =
            nodes.iter().filter(|node| family != Family::Product || Family::of(node.known_op()) == family);
        let flops = sum(counted.map(|node| flops(node, shapes)))?;
        Some(Self { flops, bytes: sum(inputs.iter().chain(outputs).map(bytes))?, dtype })
    }

    /// The arithmetic intensity, in FLOPs per byte. Moving no bytes counts as moving one.
    pub fn intensity(&self) -> f64 {
        self.flops as f64 / self.bytes.max(1) as f64
    }

    /// The chip's peak rate for this cost's type, in FLOPs per second. A chip that cannot compute in that
    /// type is taken to use its slowest.
    pub fn peak(&self, chip: &Chip) -> f64 {
        let slowest = || chip.peaks.values().copied().fold(f64::INFINITY, f64::min);
        chip.peaks.get(&self.dtype).copied().unwrap_or_else(slowest)
    }

    /// Whether compute or memory bandwidth limits the operation on `chip`.
    pub fn bound(&self, chip: &Chip) -> Bound {
        if self.intensity() > self.peak(chip) / chip.bandwidth { Bound::Compute } else { Bound::Memory }
    }

    /// The FLOPs, bytes, bound and modelled time on `chip`, as text for a row of a table. The bound reads
    /// `free` if no bytes move.
    pub fn cells(&self, chip: &Chip) -> [String; 4] {
        let bound = if self.bytes == 0 { "free" } else { self.bound(chip).name() };
        [
            Unit::Flops.text(self.flops as f64),
            Unit::Bytes.text(self.bytes as f64),
            bound.to_owned(),
            Unit::Seconds.text(self.modelled_seconds(chip)),
        ]
    }

    /// The time on `chip` by the roofline model: the longer of the compute time and the memory time, with no
    /// cost for the launch.
    pub fn modelled_seconds(&self, chip: &Chip) -> f64 {
        (self.flops as f64 / self.peak(chip)).max(self.bytes as f64 / chip.bandwidth)
    }
}

/// A total of FLOPs as text. Pass `false` for `is_complete` if it leaves out operations whose cost is
/// unknown: it then reads "at least …", or "unknown FLOPs" for 0.
pub fn flops_text(flops: u64, is_complete: bool) -> String {
    match Unit::Flops.text(flops as f64) {
        text if is_complete => text,
        _ if flops == 0 => "unknown FLOPs".to_owned(),
        text => format!("at least {text}"),
    }
}

/// The type whose peak rate applies to arithmetic on such elements.
fn computes_in(element: Element) -> DType {
    match element {
        Element::U8 | Element::I8 => DType::Int8,
        Element::F16 => DType::Fp16,
        Element::BF16 => DType::Bf16,
        _ => DType::Fp32,
    }
}

fn sum(mut parts: impl Iterator<Item = Option<u64>>) -> Option<u64> {
    parts.try_fold(0u64, |sum, part| Some(sum.saturating_add(part?)))
}

fn flops(node: &Node, shapes: &Shapes) -> Option<u64> {
    let (op, dims) = (node.known_op(), |input| shapes.dims(node.input(input)));
    let elements = match Family::of(op) {
        Family::Other => return None,
        Family::Product => return Some(multiply_adds(node, shapes)?.saturating_mul(2)),
        Family::Reduction if node.attribute("kernel_shape").is_some() => {
            shapes.count(node.output())?.saturating_mul(product(&node.sizes("kernel_shape", 1, 0)))
        }
        Family::Reduction => product(&dims(0)?),
        _ => shapes.count(node.output())?,
    };
    Some(elements.saturating_mul(flops_for_each_element(op)))
}

/// The number of multiply-adds in a product, such as a `MatMul` or a `Conv`. A bias is not counted: it is
/// what the sums start from.
fn multiply_adds(node: &Node, shapes: &Shapes) -> Option<u64> {
    let (dims, outputs) = (|input| shapes.dims(node.input(input)), || shapes.count(node.output()));
    let (count, each) = match node.known_op() {
        "QLinearConv" => (outputs()?, product(dims(3)?.get(1..)?)),
        "Conv" | "ConvInteger" => (outputs()?, product(dims(1)?.get(1..)?)),
        "ConvTranspose" => (product(&dims(0)?), product(dims(1)?.get(1..)?)),
        "Gemm" => (outputs()?, *dims(0)?.get(usize::from(!node.flag("transA")))? as u64),
        "LSTM" | "GRU" => {
            (product(dims(0)?.get(..2)?), product(&dims(1)?).saturating_add(product(&dims(2)?)))
        }
        "MultiHeadAttention" if node.input(1).is_empty() => {
            (outputs()?.saturating_mul(2), key_count(node, shapes)?)
        }
        "GroupQueryAttention" => (outputs()?.saturating_mul(2), key_count(node, shapes)?),
        "Attention" | "MultiHeadAttention" => {
            (product(&dims(0)?).saturating_add(outputs()?), key_count(node, shapes)?)
        }
        "Einsum" => (einsum_points(node, shapes)?, 1),
        _ => (outputs()?, *dims(0)?.last()? as u64),
    };
    Some(count.saturating_mul(each))
}

/// The number of keys that each query of an attention meets: the new ones, and those in its cache.
fn key_count(node: &Node, shapes: &Shapes) -> Option<u64> {
    // With no input of their own, the keys are packed with the queries.
    let keys = shapes.dims(if node.input(1).is_empty() { node.input(0) } else { node.input(1) })?;
    let new = *keys.get(if keys.len() == 4 { 2 } else { 1 })?;
    let cache = match node.known_op() {
        "GroupQueryAttention" => node.input(3),
        "MultiHeadAttention" => node.input(6),
        _ => node.input(4),
    };
    let past = if cache.is_empty() { 0 } else { *shapes.dims(cache)?.get(2)? };
    Some(new as u64 + past as u64)
}

/// The product of the sizes of an equation's letters, and of what its ellipsis stands for.
fn einsum_points(node: &Node, shapes: &Shapes) -> Option<u64> {
    let (equation, mut sizes) = (node.text("equation")?.replace(' ', ""), BTreeMap::new());
    for (term, input) in equation.split("->").next()?.split(',').zip(&node.inputs) {
        let (dims, (before, after)) = (shapes.dims(input)?, term.split_once("...").unwrap_or((term, "")));
        sizes.extend(before.chars().zip(dims.iter().map(|&dim| dim as u64)));
        sizes.extend(after.chars().rev().zip(dims.iter().rev().map(|&dim| dim as u64)));
        let between = product(dims.get(before.len()..dims.len().checked_sub(after.len())?)?);
        sizes.entry('.').and_modify(|size: &mut u64| *size = between.max(*size)).or_insert(between);
    }
    Some(sizes.into_values().fold(1, u64::saturating_mul))
}
