//! Rounds weights to 8 bits, symmetrically about zero.

use cyclelab_graph::onnx::{Declaration, Graph, Header, Node, Opset, Tensor};
use cyclelab_graph::{Element, Model};

use super::{INTEGER_OPSET, relative_error};
use crate::engine::{Engine, Mode};
use crate::values::{Values, floats};

pub(super) struct Rounded {
    pub integers: Vec<i8>,
    pub scales: Vec<f32>,
    pub error: f64,
}

/// `channel` gives the scale, of `channels`, that the weight at an index has.
pub(super) fn round(
    weights: &[f32],
    channels: usize,
    channel: impl Fn(usize) -> usize,
    max_weight: i8,
) -> Rounded {
    let (mut scales, max_weight) = (vec![f32::MIN_POSITIVE; channels], f32::from(max_weight));
    for (at, weight) in weights.iter().enumerate() {
        scales[channel(at)] = scales[channel(at)].max(weight.abs() / max_weight);
    }
    let scale = |at| scales[channel(at)];
    let integers =
        Vec::from_iter(weights.iter().enumerate().map(|(at, weight)| (weight / scale(at)).round() as i8));
    let error =
        relative_error((0..weights.len()).map(|at| (weights[at], f32::from(integers[at]) * scale(at))));
    Rounded { integers, scales, error }
}

/// The largest weight whose products this processor sums exactly. An x86 without VNNI adds pairs of them
/// in 16 bits, which two products of 255 and 127 overflow.
pub(super) fn largest_safe() -> Result<i8, String> {
    const DEPTH: usize = 64;
    let left = Tensor::new(Element::U8, &[8, DEPTH], vec![255; 8 * DEPTH]);
    let right = Tensor::new(Element::I8, &[DEPTH, 8], vec![127; 8 * DEPTH]);
    let graph = Graph {
        nodes: vec![Node::new("probe".to_owned(), "MatMulInteger", &["a", "b"], "sums")],
        weights: vec![left.named("a"), right.named("b")],
        outputs: vec![Declaration::named("sums")],
        ..Graph::default()
    };
    let opsets = vec![Opset { domain: String::new(), version: INTEGER_OPSET }];
    let header = Header { ir_version: 7, opsets, ..Header::default() };
    let sums =
        Engine::new(&Model { header, graph, damage: Vec::new() }, Mode::AsLoaded)?.run(&Values::new())?;
    let is_exact = floats(&sums["sums"]).iter().all(|&sum| sum == (255 * 127 * DEPTH) as f32);
    Ok(if is_exact { i8::MAX } else { i8::MAX / 2 })
}
