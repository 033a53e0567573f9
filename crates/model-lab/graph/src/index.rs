//! Looking up a model's values by name.

use std::collections::{HashMap, HashSet};

use crate::onnx::{Node, Tensor};
use crate::{Element, Model};

/// Looks up a model's values by name: which node makes each, which read it, and whether it is a constant.
///
/// A node is known by its index in the main graph's list. Values inside subgraphs are not indexed.
pub struct Index<'a> {
    model: &'a Model,
    producers: HashMap<&'a str, usize>,
    consumers: HashMap<&'a str, Vec<usize>>,
    constants: HashMap<&'a str, &'a Tensor>,
    optional_inputs: HashSet<&'a str>,
}

impl<'a> Index<'a> {
    /// Indexes the main graph of `model`.
    pub fn new(model: &'a Model) -> Self {
        let constants = model.graph.weights.iter().map(|weight| (weight.name.as_str(), weight)).collect();
        let optional_inputs = model.graph.optional_inputs();
        let mut index =
            Self { model, producers: HashMap::new(), consumers: HashMap::new(), constants, optional_inputs };
        for (at, node) in model.graph.nodes.iter().enumerate() {
            index.producers.extend(node.outputs.iter().map(|output| (output.as_str(), at)));
            node.reads().into_iter().for_each(|value| index.consumers.entry(value).or_default().push(at));
            let constant = match node.standard_op() {
                "Constant" => node.tensor("value"),
                // PyTorch stores equal weights once, and gives the others their names this way.
                "Identity" => index.constant(node.input(0)),
                _ => None,
            };
            index.constants.extend(constant.map(|constant| (node.output(), constant)));
        }
        index.constants.remove("");
        index
    }

    /// The node at this index in the main graph. It panics if there is none.
    pub fn node(&self, at: usize) -> &'a Node {
        &self.model.graph.nodes[at]
    }

    /// The index of the node that outputs `value`, or `None` for an input, a weight or an unknown name.
    pub fn producer(&self, value: &str) -> Option<usize> {
        self.producers.get(value).copied()
    }

    /// The indices of the nodes that read `value`, directly or in a subgraph, in order. A node appears once
    /// for each time that it reads it.
    pub fn consumers(&self, value: &str) -> &[usize] {
        self.consumers.get(value).map_or(&[], Vec::as_slice)
    }

    /// Whether `value` is one of the graph's outputs.
    pub fn is_output(&self, value: &str) -> bool {
        self.model.graph.outputs.iter().any(|output| output.name == value)
    }

    /// The node that takes a value as its first input, if nothing else can see that value.
    pub fn only_consumer(&self, value: &str) -> Option<usize> {
        let &[only] = self.consumers(value) else { return None };
        (self.node(only).input(0) == value && !self.is_output(value)).then_some(only)
    }

    /// The tensor behind a constant value: a weight, what a `Constant` node holds, or an `Identity` of
    /// either. An input's default is not one, since a caller may replace it.
    pub fn constant(&self, value: &str) -> Option<&'a Tensor> {
        self.stored(value).filter(|_| !self.optional_inputs.contains(value))
    }

    /// The [constant](Self::constant) behind `value`, if it is `float32` and not empty.
    pub fn float_weight(&self, value: &str) -> Option<&'a Tensor> {
        self.constant(value).filter(|it| it.element() == Element::F32 && it.count() > 0)
    }

    /// The tensor that the model stores for `value`: a [constant](Self::constant), or an input's default.
    pub fn stored(&self, value: &str) -> Option<&'a Tensor> {
        self.constants.get(value).copied()
    }
}
