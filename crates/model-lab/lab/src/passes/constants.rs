//! Computes now what does not depend on the inputs, and drops what the outputs do not depend on.

use std::collections::{HashMap, HashSet};

use cyclelab_graph::onnx::{Node, Tensor};
use cyclelab_graph::{Bindings, Family, Model, Shapes};
use cyclelab_source::words::{count, excerpt};

use super::evaluate::{Obstacle, evaluate};
use crate::cautions::first_few;
use crate::rewrite::Rewrite;
use crate::rewritten::Rewritten;

pub(crate) fn remove_dead_nodes(model: &Model) -> Rewritten {
    let mut made = model.clone();
    made.graph.remove_dead_nodes();
    let nodes = count(model.graph.nodes.len() - made.graph.nodes.len(), "node");
    let weights = count(model.graph.weights.len() - made.graph.weights.len(), "weight");
    Rewritten::new(made, format!("Removed {nodes} and {weights} that no output depends on."))
}

/// The model with its layers' weights as constants, for a step that rewrites them.
///
/// Some exporters list every weight as an input too. Only then is an input with a default taken for a weight.
pub(crate) fn prepare_layers(model: &Model) -> Result<Model, String> {
    let mut prepared = model.clone();
    let weights = &model.graph.weights;
    if weights.len() > 1 && model.graph.optional_inputs().len() == weights.len() {
        let arrays: HashSet<_> = weights.iter().filter(|it| it.count() > 1).map(|it| &it.name).collect();
        let is_layer = |node: &&Node| Family::of(node.standard_op()) == Family::Product;
        let mut layers = model.graph.nodes.iter().filter(is_layer);
        if layers.any(|layer| layer.inputs.iter().any(|input| arrays.contains(input))) {
            prepared.graph.inputs.retain(|input| !arrays.contains(&input.name));
        }
    }
    Ok(fold_constants(&prepared)?.model)
}

pub(crate) fn fold_constants(model: &Model) -> Result<Rewritten, String> {
    const MAX_ROUNDS: usize = 8;
    let mut round = fold_once(model)?;
    let mut total = round.folded;
    // A new constant may settle a shape, and so let more be folded.
    for _ in 1..MAX_ROUNDS {
        if round.folded == 0 {
            break;
        }
        round = fold_once(&round.model)?;
        total += round.folded;
    }
    let mut made = Rewritten::new(round.model, format!("Computed {} ahead of time.", count(total, "node")));
    if !round.left.is_empty() {
        let nodes = count(round.left.len(), "node");
        made.notes.push(format!("Left {nodes} unfolded: {}.", first_few(round.left, "; ")));
    }
    Ok(made)
}

/// What one pass over the nodes did.
struct Round {
    model: Model,
    folded: usize,
    /// Each node that reads only constants and yet stays, with the reason.
    left: Vec<String>,
}

fn fold_once(model: &Model) -> Result<Round, String> {
    let (mut rewrite, shapes) = (Rewrite::new(model), shapes_for_any_input(model));
    let mut known = HashMap::<&str, Tensor>::new();
    let (mut folded, mut left) = (0, Vec::new());
    for (at, node) in model.graph.nodes.iter().enumerate() {
        if rewrite.index.constant(node.output()).is_some()
            || node.outputs.iter().any(|name| rewrite.index.is_output(name))
        {
            continue;
        }
        match evaluate(model, node, &shapes, |name| known.get(name).or(rewrite.index.constant(name))) {
            Ok(results) => {
                for (name, tensor) in node.outputs.iter().filter(|name| !name.is_empty()).zip(results) {
                    rewrite.define(name, tensor.clone());
                    known.insert(name, tensor);
                }
                rewrite.replace(at, Vec::new());
                folded += 1;
            }
            Err(Obstacle::NotConstant) => {}
            Err(Obstacle::Left(reason)) => {
                left.push(format!("{} `{}`, as {reason}", excerpt(&node.op), excerpt(&node.name)));
            }
        }
    }
    Ok(Round { model: rewrite.finish()?, folded, left })
}

/// The shapes that hold whatever is fed, to the inputs that have a default too.
fn shapes_for_any_input(model: &Model) -> Shapes {
    let optional = model.graph.optional_inputs();
    let mut bare = model.clone();
    bare.graph.weights.retain(|weight| !optional.contains(weight.name.as_str()));
    // A shape that the file states may be only that of the example which it was exported with.
    bare.graph.intermediates.clear();
    bare.graph.outputs.clear();
    Shapes::infer(&bare, &Bindings::new())
}
