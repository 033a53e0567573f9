//! Runs a model, or any stretch of its nodes, on rten.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use cyclelab_graph::onnx::{Attribute, Declaration, Graph, Node, Tensor};
use cyclelab_graph::{Index, Model};
use cyclelab_source::words::excerpt;
use rten::{ModelOptions, NodeId};

use crate::values::Values;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Each node is run as it stands.
    AsLoaded,
    /// The engine folds constants, fuses what it can, and packs weights for its kernels.
    Optimised,
}

pub(crate) struct Engine {
    model: rten::Model,
    inputs: Vec<(String, NodeId)>,
    output_names: Vec<String>,
}

impl Engine {
    pub fn new(model: &Model, mode: Mode) -> Result<Self, String> {
        Self::load(file_for_engine(model), mode)
    }

    /// For the values called `outputs`, which need not be the model's own outputs.
    pub fn watching<'a>(model: &Model, outputs: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut watched = model.clone();
        watched.graph.outputs = BTreeSet::from_iter(outputs).into_iter().map(Declaration::named).collect();
        Self::new(&watched, Mode::AsLoaded)
    }

    /// For some nodes alone. It gives all that they make which something else reads.
    pub fn for_nodes(model: &Model, index: &Index, range: Range<usize>) -> Result<Self, String> {
        let is_wanted = |name: &str| {
            index.is_output(name) || index.consumers(name).iter().any(|reader| !range.contains(reader))
        };
        let nodes = &model.graph.nodes[range.clone()];
        Self::new(&piece(model, nodes, |name| index.constant(name), is_wanted), Mode::Optimised)
    }

    /// For one node, all of whose inputs are known.
    pub fn for_constants<'a>(
        model: &Model,
        node: &Node,
        constant: impl Fn(&str) -> Option<&'a Tensor>,
    ) -> Result<Self, String> {
        Self::new(&piece(model, std::slice::from_ref(node), constant, |_| true), Mode::AsLoaded)
    }

    pub fn load(file: Vec<u8>, mode: Mode) -> Result<Self, String> {
        let is_optimised = mode == Mode::Optimised;
        let model =
            (ModelOptions::with_all_ops().enable_optimization(is_optimised).prepack_weights(is_optimised))
                .load(file)
                .map_err(|error| format!("the engine cannot load this graph: {error}"))?;
        let name =
            |&id: &NodeId| model.node_info(id).and_then(|info| info.name()).unwrap_or_default().to_owned();
        let inputs = model.input_ids().iter().map(|id| (name(id), *id)).collect();
        Ok(Self { inputs, output_names: model.output_ids().iter().map(name).collect(), model })
    }

    /// It takes what it needs from `values`.
    pub fn run(&self, values: &Values) -> Result<Values, String> {
        let input = |(name, id): &(String, NodeId)| Some((*id, values.get(name)?.as_view().into()));
        let outputs =
            self.model.run(self.inputs.iter().filter_map(input).collect(), self.model.output_ids(), None);
        let outputs = outputs.map_err(|error| format!("the model does not run: {error}"))?;
        Ok(self.output_names.iter().cloned().zip(outputs).collect())
    }
}

/// The engine needs a window's strides and dilations spelt out, where ONNX lets them be left out.
pub(crate) fn file_for_engine(model: &Model) -> Vec<u8> {
    let (index, mut spelt) = (Index::new(model), model.clone());
    for node in &mut spelt.graph.nodes {
        let (rank, lists): (_, &[_]) = match node.standard_op() {
            "Conv" | "ConvInteger" | "ConvTranspose" => (
                index.constant(node.input(1)).map(|it| it.dims.len().saturating_sub(2)),
                &["strides", "dilations"],
            ),
            "MaxPool" | "AveragePool" => (None, &["strides"]),
            _ => continue,
        };
        let Some(rank) = rank.or(node.attribute("kernel_shape").map(|it| it.ints.len())) else { continue };
        let pads = node
            .text("auto_pad")
            .is_none_or(|mode| mode == "NOTSET")
            .then(|| Attribute::of_ints("pads", vec![0; 2 * rank]));
        for default in lists.iter().map(|name| Attribute::of_ints(name, vec![1; rank])).chain(pads) {
            node.attributes.extend(node.attribute(&default.name).is_none().then_some(default));
        }
    }
    spelt.write()
}

fn piece<'a>(
    model: &Model,
    nodes: &[Node],
    constant: impl Fn(&str) -> Option<&'a Tensor>,
    is_wanted: impl Fn(&str) -> bool,
) -> Model {
    let (mut graph, mut seen) = (Graph { nodes: nodes.to_vec(), ..Graph::default() }, HashSet::new());
    for node in nodes {
        for name in node.reads().into_iter().filter(|&name| seen.insert(name)) {
            match constant(name) {
                Some(weight) => graph.weights.push(Tensor { name: name.to_owned(), ..weight.clone() }),
                None => graph.inputs.push(Declaration::named(name)),
            }
        }
        seen.extend(node.outputs.iter().map(String::as_str));
        let wanted = node.outputs.iter().filter(|name| !name.is_empty() && is_wanted(name));
        graph.outputs.extend(wanted.map(|name| Declaration::named(name)));
    }
    Model { header: model.header.clone(), graph, damage: Vec::new() }
}

/// A line for each operator that the engine cannot run. It loads no weight.
pub fn unsupported(model: &Model) -> Vec<String> {
    const MOST_NAMED: usize = 8;
    let mut tried = HashSet::new();
    let firsts = model
        .graph
        .nodes
        .iter()
        .filter(|node| node.op != "Constant" && tried.insert((&node.domain, &node.op)));
    let refusal = |node: &Node| {
        let error = ModelOptions::with_all_ops()
            .enable_optimization(false)
            .load(piece(model, std::slice::from_ref(node), |_| None, |_| true).write())
            .err()?;
        let op = if node.standard_op().is_empty() {
            format!("{}.{}", node.domain, node.op)
        } else {
            node.op.clone()
        };
        let is_unknown = error.to_string().contains("not supported");
        let cause = if is_unknown { String::new() } else { format!(": {error}") };
        Some(format!(
            "the engine cannot run the operator `{}`, as in node `{}`{cause}",
            excerpt(&op),
            excerpt(&node.name)
        ))
    };
    firsts.filter_map(refusal).take(MOST_NAMED).collect()
}
