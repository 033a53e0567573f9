//! Gives a lowered graph its outputs, each with a name of its own.

use cyclelab_graph::Model;
use cyclelab_graph::fx::{self, Argument};
use cyclelab_graph::onnx::{Declaration, Node};
use cyclelab_source::words::count;

use crate::builder::{Builder, Value};

/// The finished model, whose outputs are the tensors among `results`. A model that has outputs already keeps
/// their names and shapes. Any other takes them from the nodes of `graph`.
pub(super) fn finish(builder: Builder, graph: &mut fx::Graph, results: &[Value]) -> Result<Model, String> {
    let mut values =
        Vec::from_iter(results.iter().flat_map(Value::tensors).map(|tensor| builder.name(tensor)));
    let (mut model, mut names, shapes) = builder.finish();
    if model.graph.outputs.is_empty() {
        let returned = graph.nodes.last().and_then(|output| output.args.first());
        let returned = returned.map(Argument::reads).unwrap_or_default();
        let declare = |value: &String| {
            let gives_it =
                |node: &&fx::Node| returned.contains(&&*node.name) && node.lowered.values.contains(value);
            let node = graph.nodes.iter().find(gives_it);
            let name = names.fresh(node.map_or("output", |node| &node.name));
            match node.and_then(|node| node.tensor.as_ref()) {
                Some(traced) => Declaration::of_formulas(&name, traced.element(), &traced.shape),
                None => {
                    let shape = shapes.formulas(value).unwrap_or_default();
                    Declaration::of_formulas(&name, shapes.element(value), &shape)
                }
            }
        };
        model.graph.outputs = values.iter().map(declare).collect();
    } else if model.graph.outputs.len() != values.len() {
        let (now, before) = (count(values.len(), "output"), model.graph.outputs.len());
        return Err(format!("the graph has {now}, where the model has {before}"));
    }

    let wanted = Vec::from_iter(model.graph.outputs.iter().map(|output| output.name.clone()));
    for (at, name) in wanted.iter().enumerate() {
        if values[at] == *name {
            continue;
        }
        // What was the output before a pass may now be a value on the way to it.
        rename(&mut model, graph, &mut values, name, &names.fresh(name));
        let value = values[at].clone();
        let is_computed = model.graph.nodes.iter().any(|node| node.outputs.contains(&value));
        let is_earlier_output = wanted[..at].contains(&value);
        if is_computed && !is_earlier_output {
            rename(&mut model, graph, &mut values, &value, name);
        } else {
            let copy = Node::new(names.fresh(&format!("/{name}/Identity")), "Identity", &[&value], name);
            model.graph.nodes.push(copy);
        }
    }
    model.graph.intermediates.retain(|value| !wanted.contains(&value.name));
    model.graph.check_and_sort()?;
    Ok(model)
}

/// Renames a value in all that holds the names of values. `outputs` has the value of each output.
fn rename(model: &mut Model, graph: &mut fx::Graph, outputs: &mut [String], old: &str, new: &str) {
    let in_nodes =
        model.graph.nodes.iter_mut().flat_map(|node| node.inputs.iter_mut().chain(&mut node.outputs));
    let declared = model.graph.intermediates.iter_mut().map(|value| &mut value.name);
    let recorded = graph.nodes.iter_mut().flat_map(|node| &mut node.lowered.values);
    for name in in_nodes.chain(declared).chain(recorded).chain(outputs).filter(|name| *name == old) {
        new.clone_into(name);
    }
}
