//! Computes now what does not depend on the inputs, and drops what the outputs do not depend on.

use std::collections::HashMap;

use cyclelab_graph::onnx::{Attribute, Node, Tensor};
use cyclelab_graph::{Bindings, Element, Model, Shapes};
use cyclelab_source::words::count;

use crate::engine::Engine;
use crate::lab::Made;
use crate::rewrite::Rewrite;
use crate::values::{Values, to_stored};

/// A node stays if its result would be this much larger than its inputs.
const MOST_GROWTH: u64 = 1 << 16;

pub(crate) fn remove_dead_nodes(model: &Model) -> Made {
    let mut made = model.clone();
    made.graph.remove_dead_nodes();
    let nodes = count(model.graph.nodes.len() - made.graph.nodes.len(), "node");
    let weights = count(model.graph.weights.len() - made.graph.weights.len(), "weight");
    Made::new(made, format!("Removed {nodes} and {weights} that no output depends on."))
}

pub(crate) fn fold_constants(model: &Model) -> Result<Made, String> {
    const MOST_ROUNDS: usize = 8;
    let (mut made, mut total) = (model.clone(), 0);
    // A new constant may settle a shape, and so let more be folded.
    for _ in 0..MOST_ROUNDS {
        let folded;
        (made, folded) = fold_once(&made)?;
        total += folded;
        if folded == 0 {
            break;
        }
    }
    Ok(Made::new(made, format!("Computed {} ahead of time.", count(total, "node"))))
}

fn fold_once(model: &Model) -> Result<(Model, usize), String> {
    let (mut rewrite, shapes) = (Rewrite::new(model), Shapes::infer(model, &Bindings::new()));
    let (mut known, mut folded) = (HashMap::<&str, Tensor>::new(), 0);
    for (at, node) in model.graph.nodes.iter().enumerate() {
        if rewrite.index.constant(node.output()).is_some()
            || node.outputs.iter().any(|name| rewrite.index.is_output(name))
        {
            continue;
        }
        let Some(results) =
            evaluate(model, node, &shapes, |name| known.get(name).or(rewrite.index.constant(name)))
        else {
            continue;
        };
        for (name, tensor) in node.outputs.iter().zip(results) {
            rewrite.define(name, tensor.clone());
            known.insert(name, tensor);
        }
        rewrite.replace(at, Vec::new());
        folded += 1;
    }
    Ok((rewrite.finish()?, folded))
}

/// A node's outputs, if they are the same on every run and are worth storing.
fn evaluate<'a>(
    model: &Model,
    node: &Node,
    shapes: &Shapes,
    constant: impl Fn(&str) -> Option<&'a Tensor>,
) -> Option<Vec<Tensor>> {
    let node = match node.standard_op() {
        // Folding the last would undo quantisation.
        "" | "Dropout" | "Multinomial" | "Bernoulli" | "DequantizeLinear" => return None,
        op if op.starts_with("Random") || node.subgraphs().next().is_some() => return None,
        "Shape" => {
            let dims = shapes.dims(node.input(0))?;
            let place = |at: i64| {
                (if at < 0 { at + dims.len() as i64 } else { at }).clamp(0, dims.len() as i64) as usize
            };
            let dims =
                dims.get(node.int("start").map_or(0, place)..node.int("end").map_or(dims.len(), place))?;
            return Some(vec![Tensor::of_integers(&[dims.len()], dims.iter().map(|&dim| dim as i64))]);
        }
        "CastLike" => &Node::new(node.name.clone(), "Cast", &[node.input(0)], node.output())
            .with(Attribute::of_int("to", shapes.element(node.input(1)).0.into())),
        _ => node,
    };
    let inputs: Vec<_> = node.reads().into_iter().map(&constant).collect::<Option<_>>()?;
    let most = inputs.iter().map(|input| input.bytes()).sum::<u64>() + MOST_GROWTH;
    let is_narrowed = |input: &&Tensor| {
        // The engine's integers have 32 bits. A slice's end may be anything large.
        let is_wide = |value: i64| i32::try_from(value).is_err();
        input.element() == Element::F64
            || node.op != "Slice"
                && input.element() == Element::I64
                && input.integers().into_iter().flatten().any(is_wide)
    };
    if inputs.iter().any(is_narrowed) || shapes.bytes(node.output())? > most {
        return None;
    }
    let results = Engine::for_constants(model, node, constant).ok()?.run(&Values::new()).ok()?;
    node.outputs.iter().map(|name| to_stored(results.get(name)?, shapes.element(name))).collect()
}
