//! Rewrites one layer as: quantise its input, multiply integers, scale back, add the bias.

use std::collections::HashMap;

use cyclelab_graph::onnx::{Attribute, Node, Tensor};
use cyclelab_graph::{Element, Index};

use super::weights::round;
use crate::rewrite::Rewrite;

/// A smaller table is not worth its scales.
const MIN_TABLE_ROWS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Convolution,
    /// Its weights are inputs by outputs, or the other way if it is transposed.
    Product {
        is_transposed: bool,
    },
    Table,
}

pub(super) struct Layer<'a> {
    at: usize,
    pub node: &'a Node,
    kind: Kind,
    weight_name: &'a str,
    weight: &'a Tensor,
}

impl<'a> Layer<'a> {
    pub fn find(index: &Index<'a>, at: usize) -> Option<Self> {
        let node = index.node(at);
        let (kind, input) = match node.standard_op() {
            "Conv" if node.input(2).is_empty() || index.constant(node.input(2)).is_some() => {
                (Kind::Convolution, 1)
            }
            "MatMul" => (Kind::Product { is_transposed: false }, 1),
            "Gemm" => (Kind::Product { is_transposed: node.flag("transB") }, 1),
            "Gather" if !node.flag("axis") => (Kind::Table, 0),
            _ => return None,
        };
        let weight = index.float_weight(node.input(input))?;
        let is_suited = match (kind, &weight.shape()[..]) {
            (Kind::Convolution, [_, _, _, ..]) | (Kind::Product { .. }, [_, _]) => true,
            (Kind::Table, [rows, _]) => *rows >= MIN_TABLE_ROWS,
            _ => false,
        };
        is_suited.then_some(Self { at, node, kind, weight_name: node.input(input), weight })
    }

    pub fn calibrated_input(&self) -> Option<&'a str> {
        (self.kind != Kind::Table).then(|| self.node.input(0))
    }
}

#[derive(Clone)]
pub(super) struct QuantisedInput {
    pub value: String,
    pub zero: String,
    /// The name of the weight that holds `scale`.
    pub step: String,
    scale: f32,
}

#[derive(Clone)]
pub(super) struct QuantisedWeight {
    name: String,
    scales: Vec<f32>,
    error: f64,
}

pub(super) struct Quantiser<'a> {
    pub rewrite: Rewrite<'a>,
    pub ranges: HashMap<String, (f32, f32)>,
    pub is_per_channel: bool,
    /// The largest integer that a weight may become.
    pub max_weight: i8,
    /// What layers share is quantised once.
    pub inputs: HashMap<&'a str, QuantisedInput>,
    pub weights: HashMap<(&'a str, Kind), QuantisedWeight>,
}

impl<'a> Quantiser<'a> {
    /// Gives the error of its weights.
    pub fn replace(&mut self, layer: &Layer<'a>) -> f64 {
        let (old, mut nodes, weight) = (layer.node, Vec::new(), self.weight(layer));
        let is_convolution = layer.kind == Kind::Convolution;
        let input = layer.calibrated_input().map(|value| self.input(value, &old.name, &mut nodes));
        let (op, inputs) = match &input {
            None => ("Gather", vec![weight.name.clone(), old.input(1).to_owned()]),
            Some(QuantisedInput { value, zero, .. }) => {
                let turn = old.flag("transA").then(|| self.rewrite.node(&old.name, "Transpose", &[value]));
                let value = turn.as_ref().map_or(value.as_str(), Node::output).to_owned();
                nodes.extend(turn);
                let mut inputs = vec![value, weight.name.clone(), zero.clone()];
                if is_convolution {
                    inputs.push(self.byte(&format!("{}.zero", layer.weight_name), self.max_weight as u8 + 1));
                }
                (if is_convolution { "ConvInteger" } else { "MatMulInteger" }, inputs)
            }
        };
        let attributes = if is_convolution { old.attributes.clone() } else { Vec::new() };
        let sums = self.rewrite.names.fresh(&format!("{}_sums", old.name));
        nodes.push(Node { inputs, attributes, ..Node::new(old.name.clone(), op, &[], &sums) });

        // A convolution's channels lie before its spatial axes, so what is per channel needs ones after it.
        let spatial = if is_convolution { layer.weight.dims.len() - 2 } else { 0 };
        let along_channels = |count: usize| [vec![count], vec![1; spatial]].concat();
        let shape = if self.is_per_channel { along_channels(weight.scales.len()) } else { Vec::new() };
        let factor = input.as_ref().map_or(1.0, |input| input.scale) * old.float("alpha").unwrap_or(1.0);
        let scales = weight.scales.iter().map(|scale| scale * factor);
        let scales =
            self.rewrite.add_weight(&format!("{}.scale", old.name), Tensor::of_floats(&shape, scales));
        let bias = match self.rewrite.index.constant(old.input(2)) {
            Some(bias) if spatial > 0 => {
                let bias =
                    Tensor::new(bias.element(), &along_channels(bias.count() as usize), bias.raw.clone());
                self.rewrite.add_weight(&format!("{}.bias", old.name), bias)
            }
            _ => self.scaled_bias(old, &mut nodes),
        };

        let cast = self.rewrite.node(&old.name, "Cast", &[&sums]).with(Attribute::cast_to(Element::F32));
        let scaled = self.rewrite.node(&old.name, "Mul", &[cast.output(), &scales]);
        let biased =
            (!bias.is_empty()).then(|| self.rewrite.node(&old.name, "Add", &[scaled.output(), &bias]));
        nodes.extend([cast, scaled].into_iter().chain(biased).map(|node| node.fused_as(op)));
        nodes.last_mut().into_iter().for_each(|last| last.outputs.clone_from(&old.outputs));
        self.rewrite.replace(layer.at, nodes);
        self.retitle_fused(layer, op);
        weight.error
    }

    /// The name of a product's bias times its `beta`, or nothing if it has no bias. Any node for that goes first.
    fn scaled_bias(&mut self, old: &Node, nodes: &mut Vec<Node>) -> String {
        let Some(beta) = old.float("beta").filter(|&beta| beta != 1.0 && !old.input(2).is_empty()) else {
            return old.input(2).to_owned();
        };
        if let Some((shape, bias)) = self.rewrite.floats(old.input(2)) {
            let scaled = Tensor::of_floats(&shape, bias.iter().map(|bias| bias * beta));
            return self.rewrite.add_weight(&format!("{}.bias", old.name), scaled);
        }
        let beta = self.rewrite.add_weight(&format!("{}.beta", old.name), Tensor::of_floats(&[], [beta]));
        nodes.insert(0, self.rewrite.node(&old.name, "Mul", &[old.input(2), &beta]));
        nodes[0].output().to_owned()
    }

    fn retitle_fused(&mut self, layer: &Layer, op: &str) {
        let later = self.rewrite.model.graph.nodes[layer.at + 1..].iter_mut();
        for node in later.take_while(|node| node.fusion().is_some()) {
            *node = node.clone().fused_as(&node.fusion().unwrap_or_default().replacen(&layer.node.op, op, 1));
        }
    }

    fn byte(&mut self, stem: &str, value: u8) -> String {
        self.rewrite.add_weight(stem, Tensor::new(Element::U8, &[], vec![value]))
    }

    /// Onto 0 to 255, with a point that is exactly zero, so that padding stays exact.
    pub fn input(&mut self, value: &'a str, layer: &str, nodes: &mut Vec<Node>) -> QuantisedInput {
        if let Some(known) = self.inputs.get(value) {
            return known.clone();
        }
        let (low, high) =
            self.ranges.get(value).map_or((0.0, 0.0), |&(low, high)| (low.min(0.0), high.max(0.0)));
        let scale = if high > low { high / 255.0 - low / 255.0 } else { 1.0 };
        let zero = self.byte(&format!("{layer}.input_zero"), (-low / scale).round() as u8);
        let step = self.rewrite.add_weight(&format!("{layer}.input_scale"), Tensor::of_floats(&[], [scale]));
        let node = self.rewrite.node(layer, "QuantizeLinear", &[value, &step, &zero]);
        let input = QuantisedInput { value: node.output().to_owned(), zero, step, scale };
        nodes.push(node);
        self.inputs.entry(value).or_insert(input).clone()
    }

    fn weight(&mut self, layer: &Layer<'a>) -> QuantisedWeight {
        let key = (layer.weight_name, layer.kind);
        if let Some(known) = self.weights.get(&key) {
            return known.clone();
        }
        let (mut shape, mut values) = (layer.weight.shape(), layer.weight.floats().unwrap_or_default());
        if layer.kind == (Kind::Product { is_transposed: true }) {
            shape.reverse();
            values = (0..values.len()).map(|at| values[at % shape[1] * shape[0] + at / shape[1]]).collect();
        }
        // A table is only read, so none of its products can overflow.
        let (filter, max_weight) =
            (values.len() / shape[0], if layer.kind == Kind::Table { i8::MAX } else { self.max_weight });
        let rounded = match layer.kind {
            _ if !self.is_per_channel => round(&values, 1, |_| 0, max_weight),
            Kind::Convolution => round(&values, shape[0], |at| at / filter, max_weight),
            _ => round(&values, shape[1], |at| at % shape[1], max_weight),
        };
        // Not every runtime has a `ConvInteger` for signed weights, so those are stored with an offset.
        let (element, offset) = match layer.kind {
            Kind::Convolution => (Element::U8, max_weight as u8 + 1),
            _ => (Element::I8, 0),
        };
        let raw =
            Vec::from_iter(rounded.integers.iter().map(|&integer| (integer as u8).wrapping_add(offset)));
        let tensor = Tensor::new(element, &shape, raw);
        let name = self.rewrite.add_weight(&format!("{}.int8", layer.weight_name), tensor);
        let weight = QuantisedWeight { name, scales: rounded.scales, error: rounded.error };
        self.weights.entry(key).or_insert(weight).clone()
    }
}
