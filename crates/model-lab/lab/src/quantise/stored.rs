//! Quantises a layer that has no integer operator, such as a `ConvTranspose`. Its weights are stored in 8 bits, and
//! a `DequantizeLinear` gives them to the same float operator.

use cyclelab_graph::onnx::{Attribute, Node, Tensor};
use cyclelab_graph::{Element, Index};

use super::layer::Quantiser;
use super::weights::round;

/// Before this one, a `DequantizeLinear` had a single scale.
const PER_AXIS_OPSET: i64 = 13;

pub(super) struct StoredLayer<'a> {
    at: usize,
    pub node: &'a Node,
    /// Each of its weights, with its place among the inputs.
    weights: Vec<(usize, &'a Tensor)>,
}

impl<'a> StoredLayer<'a> {
    pub fn find(index: &Index<'a>, at: usize) -> Option<Self> {
        let node = index.node(at);
        let places = match node.standard_op() {
            "Conv" | "ConvTranspose" => 1..2,
            "MatMul" | "Gemm" => 0..2,
            "LSTM" | "GRU" => 1..3,
            "Einsum" => 0..node.inputs.len(),
            _ => return None,
        };
        let weight =
            |place| Some((place, index.float_weight(node.input(place)).filter(|it| it.dims.len() >= 2)?));
        let weights = Vec::from_iter(places.filter_map(weight));
        (!weights.is_empty()).then_some(Self { at, node, weights })
    }

    /// A convolution's input is rounded too, so that a runtime with an integer kernel for it can use that.
    pub fn calibrated_input(&self) -> Option<&'a str> {
        self.node.op.starts_with("Conv").then(|| self.node.input(0))
    }

    /// The axis of a weight along which the layer's output channels lie.
    fn channel_axis(&self, place: usize, rank: usize) -> usize {
        match self.node.standard_op() {
            "ConvTranspose" | "LSTM" | "GRU" => 1,
            "MatMul" => rank - 2 + place,
            "Gemm" => usize::from(self.node.flag("transA")),
            _ => 0,
        }
    }
}

impl<'a> Quantiser<'a> {
    /// Gives the largest error of its weights.
    pub fn store(&mut self, layer: &StoredLayer<'a>) -> f64 {
        let mut node = layer.node.clone();
        let mut nodes = Vec::new();
        if let Some(value) = layer.calibrated_input() {
            let input = self.input(value, &node.name, &mut nodes);
            let back =
                self.rewrite.node(&node.name, "DequantizeLinear", &[&input.value, &input.step, &input.zero]);
            back.output().clone_into(&mut node.inputs[0]);
            nodes.push(back);
        }
        let has_axes = self.is_per_channel && self.rewrite.model.opset() >= PER_AXIS_OPSET;
        let mut error = 0.0_f64;
        for &(place, weight) in &layer.weights {
            let shape = weight.shape();
            let axis = layer.channel_axis(place, shape.len());
            let scale_shape = if has_axes { vec![shape[axis]] } else { Vec::new() };
            let channels: usize = scale_shape.iter().product();
            let stride: usize = shape[axis + 1..].iter().product();
            let rounded =
                round(&weight.floats().unwrap_or_default(), channels, |at| at / stride % channels, i8::MAX);
            error = error.max(rounded.error);

            let raw = Vec::from_iter(rounded.integers.iter().map(|&integer| integer as u8));
            let [integers, scales, zeros] = [
                ("int8", Tensor::new(Element::I8, &shape, raw)),
                ("scale", Tensor::of_floats(&scale_shape, rounded.scales)),
                ("zero", Tensor::new(Element::I8, &scale_shape, vec![0; channels])),
            ]
            .map(|(role, tensor)| self.rewrite.add_weight(&format!("{}.{role}", node.input(place)), tensor));
            let mut back = self.rewrite.node(&node.name, "DequantizeLinear", &[&integers, &scales, &zeros]);
            back.attributes.extend(has_axes.then(|| Attribute::of_int("axis", axis as i64)));
            back.output().clone_into(&mut node.inputs[place]);
            nodes.push(back);
        }
        nodes.push(node);
        self.rewrite.replace(layer.at, nodes);
        error
    }
}
