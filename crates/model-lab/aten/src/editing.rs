//! A model as a pass for `torch.fx` is given it, and the model that is made of what comes back.

use cyclelab_graph::fx::{Argument, Graph, Opcode};
use cyclelab_graph::onnx::{self, Tensor};
use cyclelab_graph::{Index, Model};

use crate::lower::lower;
use crate::raise::{Raised, Weights};

/// The first opset whose operators take their axes as the lowered nodes give them.
const MIN_OPSET: i64 = 13;

/// A model in the form that `ExportedProgram.module()` has: an FX graph that reads weights by `get_attr`.
pub struct Editable<'a> {
    /// The graph: the model's own if it has one, and otherwise one that is raised from its ONNX nodes.
    pub graph: Graph,
    /// The weights that the graph reads.
    pub weights: Weights,
    model: &'a Model,
    raised: Option<Raised<'a>>,
}

impl<'a> Editable<'a> {
    /// Puts a model in this form.
    pub fn of(model: &'a Model) -> Self {
        let Some(mut graph) = model.fx_graph() else {
            let raised = Raised::of(model);
            let (graph, weights) = (raised.graph.clone(), raised.weights.clone());
            return Self { graph, weights, model, raised: Some(raised) };
        };
        let (index, mut weights) = (Index::new(model), Weights::new());
        for node in &mut graph.nodes {
            let Some(path) = node.weight.clone() else { continue };
            let stored = node.lowered.values.first().and_then(|name| index.stored(name));
            weights.extend(stored.map(|tensor| (path.clone(), tensor.clone())));
            (node.op, node.target) = (Opcode::GetAttr, path);
        }
        graph.nodes.retain(|node| node.weight.as_ref().is_none_or(|path| weights.contains_key(path)));
        let returned = graph.nodes.last_mut().and_then(|output| output.args.first_mut());
        if let Some(Argument::List(results)) = returned {
            results.drain(..std::mem::take(&mut graph.mutations).min(results.len()));
        }
        Self { graph, weights, model, raised: None }
    }

    /// The model that a pass has made, from the graph that it left and the weights that it set.
    pub fn edited(&self, mut graph: Graph, set: Weights) -> Result<Model, String> {
        if self.model.opset() < MIN_OPSET {
            let opset = self.model.opset();
            return Err(format!(
                "a pass for `torch.fx` needs opset {MIN_OPSET} or later, and this model has {opset}"
            ));
        }
        // Tied weights are one tensor, so a pass that changes one in place has changed all, and set each.
        let mut weights = self.weights.clone();
        for (path, tensor) in set {
            let is_tied = |old: &&Tensor| weights.values().filter(|other| other.name == old.name).count() > 1;
            let name = match weights.get(&path) {
                Some(old) if !is_tied(&old) => old.name.clone(),
                Some(_) => format!("{path}.changed"),
                None => path.clone(),
            };
            weights.insert(path, Tensor { name, ..tensor });
        }
        for node in graph.nodes.iter_mut().filter(|node| node.op == Opcode::GetAttr) {
            node.weight = Some(node.target.clone()).filter(|path| !graph.subgraphs.contains_key(path));
        }

        let old = &self.model.graph;
        let optional = old.optional_inputs();
        let frame = onnx::Graph {
            name: old.name.clone(),
            inputs: old.inputs.clone(),
            outputs: old.outputs.clone(),
            weights: old.weights.iter().filter(|it| optional.contains(it.name.as_str())).cloned().collect(),
            ..onnx::Graph::default()
        };
        let frame = Model { header: self.model.header.clone(), graph: frame, damage: Vec::new() };
        let (mut model, graph) = lower(graph, &weights, frame, self.raised.as_ref())?;
        if self.raised.is_none() {
            model.set_fx_graph(graph);
        }
        Ok(model)
    }
}
