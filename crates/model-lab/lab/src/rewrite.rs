//! A model that is being rewritten, beside an index of how it was.

use std::collections::HashMap;

use cyclelab_graph::onnx::{Node, Tensor};
use cyclelab_graph::{Index, Model, Names};

pub(crate) struct Rewrite<'a> {
    /// Nodes are known by their places in the model as it was, and keep them until [`Self::finish`].
    pub index: Index<'a>,
    pub model: Model,
    pub names: Names,
    replacements: HashMap<usize, Vec<Node>>,
    weights: HashMap<String, usize>,
}

impl<'a> Rewrite<'a> {
    pub fn new(model: &'a Model) -> Self {
        let weights =
            model.graph.weights.iter().enumerate().map(|(at, weight)| (weight.name.clone(), at)).collect();
        Self {
            index: Index::new(model),
            model: model.clone(),
            names: Names::of(model),
            replacements: HashMap::new(),
            weights,
        }
    }

    /// Its shape and values, if it is a float32 constant.
    pub fn floats(&self, value: &str) -> Option<(Vec<usize>, Vec<f32>)> {
        let tensor = self.index.constant(value)?;
        Some((tensor.shape(), tensor.floats()?))
    }

    /// What a node's input is now, if that is a constant.
    pub fn input(&self, node: usize, input: usize) -> Option<&Tensor> {
        let name = self.model.graph.nodes[node].input(input);
        self.weights.get(name).map(|&at| &self.model.graph.weights[at]).or_else(|| self.index.constant(name))
    }

    pub fn add_weight(&mut self, stem: &str, tensor: Tensor) -> String {
        let name = self.names.fresh(stem);
        self.define(&name, tensor);
        name
    }

    /// Makes a weight of a value whose node is going.
    pub fn define(&mut self, name: &str, tensor: Tensor) {
        self.weights.insert(name.to_owned(), self.model.graph.weights.len());
        self.model.graph.weights.push(tensor.named(name));
    }

    /// Gives one node a constant input. A weight keeps its name, unless something else reads it too.
    pub fn set_input(&mut self, node: usize, input: usize, tensor: Tensor) {
        let name = self.model.graph.nodes[node].input(input).to_owned();
        let is_unshared = self.index.consumers(&name).len() <= 1 && !self.index.is_output(&name);
        match self.weights.get(&name).filter(|_| is_unshared) {
            Some(&at) => self.model.graph.weights[at] = Tensor { name, ..tensor },
            None => {
                let stem =
                    if name.is_empty() { format!("{}.bias", self.index.node(node).name) } else { name };
                let name = self.add_weight(&stem, tensor);
                let inputs = &mut self.model.graph.nodes[node].inputs;
                inputs.resize(inputs.len().max(input + 1), String::new());
                inputs[input] = name;
            }
        }
    }

    /// With no `nodes`, it is removed.
    pub fn replace(&mut self, node: usize, nodes: Vec<Node>) {
        self.replacements.insert(node, nodes);
    }

    /// A node and its output, both named after `beside`.
    pub fn node(&mut self, beside: &str, op: &str, inputs: &[&str]) -> Node {
        let name = self.names.fresh(&format!("{beside}/{op}"));
        let output = self.names.fresh(&format!("{name}_output"));
        Node::new(name, op, inputs, &output)
    }

    pub fn finish(&self) -> Result<Model, String> {
        let mut model = self.model.clone();
        let kept = |(at, node): (usize, &Node)| {
            self.replacements.get(&at).cloned().unwrap_or_else(|| vec![node.clone()])
        };
        model.graph.nodes = self.model.graph.nodes.iter().enumerate().flat_map(kept).collect();
        // Their shapes and types may no longer be true, and any runtime can work them out again.
        model.graph.intermediates.clear();
        model.graph.check_and_sort()?;
        model.graph.remove_unused_constants();
        Ok(model)
    }
}

pub(crate) fn need_opset(model: &Model, least: i64, what: &str) -> Result<(), String> {
    match model.opset() {
        opset if opset < least => Err(format!(
            "{what} needs opset {least} or later, and this model has {opset}. Export it again with a later one"
        )),
        _ => Ok(()),
    }
}
