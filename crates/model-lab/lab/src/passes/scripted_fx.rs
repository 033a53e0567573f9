//! A person's pass that is written against `torch.fx`: what Python is given, and what is made of its answer.

use std::collections::BTreeMap;

use cyclelab_aten::{Editable, Weights};
use cyclelab_graph::fx::{Graph, Row};
use cyclelab_graph::{Model, check_node_count};
use cyclelab_source::words::count;
use serde_json::{Value, json};

use crate::rewritten::Rewritten;

/// The rows that `graph.print_tabular()` would print. An ONNX model has those of the graph that a pass is given.
pub fn fx_rows(model: &Model) -> Vec<Row> {
    model.fx_graph().unwrap_or_else(|| Editable::of(model).graph).rows()
}

/// The FX graph, and for each path in its module, which of the model's weights lies there.
pub(super) fn describe(model: &Model) -> Value {
    let Editable { graph, weights, .. } = Editable::of(model);
    let paths =
        weights.iter().map(|(path, it)| (path, json!({ "name": it.name, "is_buffer": it.is_buffer() })));
    json!({ "graph": graph, "weights": BTreeMap::from_iter(paths) })
}

pub(super) fn apply(model: &Model, graph: Graph, set: Weights) -> Result<Rewritten, String> {
    check_node_count("the graph that the pass made", graph.nodes.len())?;
    let calls = graph.nodes.iter().filter(|node| node.is_call()).count();
    let note = format!("The pass left {}, and set {}.", count(calls, "call"), count(set.len(), "weight"));
    let edited = Editable::of(model).edited(graph, set);
    let made = edited.map_err(|cause| format!("the pass broke the graph: {cause}"))?;
    Ok(Rewritten::new(made, note))
}
