//! Outlines a model by its FX graph, so that each operation is one of PyTorch's calls.

use std::collections::{HashMap, HashSet};

use cyclelab_source::words::excerpt;

use crate::fx::{Argument, Effect, Graph, Node, Opcode};
use crate::shapes::shape_text;
use crate::{Call, Cost, Family, Fold, Model, Operation, Port, Shapes, fx_folds, onnx};

/// A model's FX graph, with what is known of the ONNX values that its nodes became.
pub(crate) struct Described<'a> {
    pub model: &'a Model,
    pub graph: &'a Graph,
    /// The shapes to show, in which a dimension that is not bound has its name.
    pub shown: &'a Shapes,
    /// The shapes to cost, in which every dimension has a size.
    pub sized: &'a Shapes,
    /// Whether any dimension is bound. Until then, shapes are shown in PyTorch's own formulas.
    pub is_bound: bool,
    /// The parameters in each of the model's weights.
    pub parameters: &'a HashMap<&'a str, u64>,
}

impl Described<'_> {
    /// The model's inputs, its outputs, and an operation for each call, with the folds of those.
    pub(crate) fn describe(&self) -> (Vec<Port>, Vec<Port>, Vec<Operation>, Vec<Fold>) {
        let nodes = &self.graph.nodes;
        let by_name: HashMap<_, _> = nodes.iter().map(|node| (node.name.as_str(), node)).collect();
        let read_by = |node: &Node| {
            let mut seen = HashSet::new();
            let names = node.reads().into_iter().filter(|&name| seen.insert(name));
            Vec::from_iter(names.filter_map(|name| by_name.get(name).copied()))
        };
        let calls = Vec::from_iter(nodes.iter().filter(|node| node.is_call()));
        let is_input = |node: &&Node| node.op == Opcode::Placeholder && node.weight.is_none();
        let inputs = nodes.iter().filter(is_input).map(|node| self.port(node)).collect();
        let outputs = nodes.last().map(read_by).into_iter().flatten().map(|node| self.port(node)).collect();
        let operations = calls.iter().map(|call| self.operation(call, &read_by(call))).collect();
        (inputs, outputs, operations, fx_folds::by_module(&calls))
    }

    fn port(&self, node: &Node) -> Port {
        let (element, shape) = match (&node.tensor, &node.lowered.values[..]) {
            (Some(tensor), values) if !self.is_bound || values.is_empty() => {
                (tensor.dtype.clone(), shape_text(tensor.shape.clone()))
            }
            (_, [first, ..]) if node.lowered.effect != Effect::Sizes => {
                (self.shown.element(first).name().to_owned(), self.shown.text(first))
            }
            _ => (String::new(), "no tensor".to_owned()),
        };
        Port { name: node.name.clone(), element, shape, is_constant: node.weight.is_some() }
    }

    fn operation(&self, call: &Node, sources: &[&Node]) -> Operation {
        let own = &self.model.graph.nodes[call.lowered.nodes.clone()];
        let main = main_node(own);
        let family = match (call.lowered.effect, main) {
            (Effect::Copies, _) => Family::Movement,
            (Effect::Views | Effect::Sizes, _) | (Effect::Computes, None) => Family::Free,
            (Effect::Computes, Some(main)) => Family::of(main.known_op()),
        };
        let inputs =
            Vec::from_iter(sources.iter().flat_map(|source| &source.lowered.values).map(String::as_str));
        let outputs = Vec::from_iter(call.lowered.values.iter().map(String::as_str));
        let weights = sources.iter().filter(|source| source.weight.is_some());
        let weights = Vec::from_iter(weights.flat_map(|weight| &weight.lowered.values).cloned());
        let parameters = weights.iter().filter_map(|weight| self.parameters.get(weight.as_str()));
        let shown = |argument: &Argument| excerpt(&argument.to_string());
        let positional = call.args.iter().enumerate().map(|(at, it)| (format!("args[{at}]"), shown(it)));
        let keywords = call.kwargs.iter().map(|(name, it)| (name.clone(), shown(it)));
        Operation {
            name: call.name.clone(),
            op: excerpt(&call.target),
            family,
            nodes: call.lowered.nodes.clone(),
            parts: own.iter().filter(|node| node.op != "Constant").map(|node| excerpt(&node.op)).collect(),
            attributes: positional.chain(keywords).collect(),
            inputs: sources.iter().map(|source| self.port(source)).collect(),
            outputs: vec![self.port(call)],
            parameters: parameters.copied().fold(0, u64::saturating_add),
            cost: Cost::of_call(own, main, family, &inputs, &outputs, self.sized),
            is_constant: false,
            call: Some(Call {
                module: call.modules.last().cloned(),
                source: call.source.clone(),
                effect: call.lowered.effect,
                main_op: main.map(|node| node.known_op().to_owned()),
                weights,
            }),
        }
    }
}

/// The node that does most of a call's work, such as the `MatMul` of a linear layer.
fn main_node(nodes: &[onnx::Node]) -> Option<&onnx::Node> {
    const HEAVIEST_FIRST: [Family; 4] =
        [Family::Other, Family::Product, Family::Normalisation, Family::Reduction];
    let of_family = |family| nodes.iter().find(|node| Family::of(node.known_op()) == family);
    HEAVIEST_FIRST.into_iter().find_map(of_family).or(nodes.last())
}
