//! Where rten differs from ONNX: what must be said another way for it, and what it cannot run.

use std::collections::HashSet;

use cyclelab_graph::onnx::{Attribute, Node};
use cyclelab_graph::{Bindings, Index, Model, Names, Shapes};
use cyclelab_source::words::excerpt;

use crate::engine::{Engine, Mode, piece};

/// Before this one, a softmax took in every axis from its own on.
const ONE_AXIS_SOFTMAX_OPSET: i64 = 13;

/// The model as a file that the engine takes to mean the same.
pub(crate) fn file(model: &Model) -> Vec<u8> {
    let (index, mut spelt) = (Index::new(model), model.clone());
    spelt.graph.nodes.iter_mut().for_each(|node| spell_out_window(node, &index));
    if model.opset() < ONE_AXIS_SOFTMAX_OPSET {
        let (shapes, mut names) = (Shapes::infer(model, &Bindings::new()), Names::of(model));
        spelt.graph.nodes =
            spelt.graph.nodes.into_iter().flat_map(|node| old_softmax(node, &shapes, &mut names)).collect();
    }
    spelt.write()
}

/// The sizes of a convolution's or a pool's window.
fn window(node: &Node, index: &Index) -> Option<Vec<usize>> {
    let stated = || node.attribute("kernel_shape").map(|_| node.sizes("kernel_shape", 1, 0));
    match node.standard_op() {
        "Conv" | "ConvInteger" | "ConvTranspose" => {
            stated().or_else(|| Some(index.constant(node.input(1))?.shape().get(2..)?.to_vec()))
        }
        "MaxPool" | "AveragePool" => stated(),
        _ => None,
    }
}

/// The engine has no defaults for these, and takes `SAME_LOWER` for `SAME_UPPER`.
fn spell_out_window(node: &mut Node, index: &Index) {
    let Some(window) = window(node, index) else { return };
    let rank = window.len();
    if node.text("auto_pad") == Some("SAME_LOWER") {
        let totals = Vec::from_iter(
            window
                .iter()
                .zip(node.sizes("dilations", 1, rank))
                .map(|(&size, gap)| (size as i64 - 1) * gap as i64),
        );
        let pads = totals.iter().map(|total| (total + 1) / 2).chain(totals.iter().map(|total| total / 2));
        node.attributes.retain(|attribute| attribute.name != "auto_pad");
        node.attributes.push(Attribute::of_ints("pads", pads.collect()));
    }
    let needs = [
        ("strides", 1, true),
        ("dilations", 1, node.op.starts_with("Conv")),
        ("pads", 0, node.text("auto_pad").is_none_or(|mode| mode == "NOTSET")),
    ];
    for (name, value, is_needed) in needs {
        if is_needed && node.attribute(name).is_none() {
            node.attributes
                .push(Attribute::of_ints(name, vec![value; if name == "pads" { 2 * rank } else { rank }]));
        }
    }
}

fn old_softmax(node: Node, shapes: &Shapes, names: &mut Names) -> Vec<Node> {
    if !matches!(node.standard_op(), "Softmax" | "LogSoftmax") {
        return vec![node];
    }
    let (axis, x) = (node.int("axis").unwrap_or(1), node.input(0));
    if axis == -1 || shapes.formulas(x).is_some_and(|dims| dims.len() as i64 - 1 == axis) {
        return vec![node.with(Attribute::of_int("axis", -1))];
    }
    let [shape, rows, weights, back] = [(); 4].map(|()| names.fresh(&node.name));
    vec![
        Node::new(shape.clone(), "Shape", &[x], &shape),
        Node::new(rows.clone(), "Flatten", &[x], &rows).with(Attribute::of_int("axis", axis)),
        Node::new(node.name.clone(), &node.op, &[&rows], &weights).with(Attribute::of_int("axis", -1)),
        Node::new(back, "Reshape", &[&weights, &shape], node.output()),
    ]
}

/// What the engine would load, and then fail on or compute otherwise.
fn hidden_lack(node: &Node, index: &Index) -> Option<&'static str> {
    let is_strided = || node.sizes("strides", 1, 0).iter().any(|&stride| stride > 1);
    match window(node, index) {
        Some(window) if window.len() > 2 => Some("it has three spatial axes"),
        Some(_)
            if node.text("auto_pad") == Some("SAME_LOWER")
                && (is_strided() || node.op == "ConvTranspose") =>
        {
            Some("it pads by `SAME_LOWER`")
        }
        _ => (node.standard_op() == "Resize" && node.text("mode") == Some("cubic")).then_some("it is cubic"),
    }
}

/// A line for each operator that the engine cannot run. It loads no weight.
pub fn unsupported(model: &Model) -> Vec<String> {
    const MOST_NAMED: usize = 8;
    let (index, mut tried, mut named) = (Index::new(model), HashSet::new(), HashSet::new());
    let mut refusal = |node: &Node| {
        let op = if node.standard_op().is_empty() {
            format!("{}.{}", node.domain, node.op)
        } else {
            node.op.clone()
        };
        let loading = || {
            let is_new = node.op != "Constant" && tried.insert(op.clone());
            let error = is_new.then(|| {
                Engine::new(&piece(model, std::slice::from_ref(node), |_| None, |_| true), Mode::AsLoaded)
                    .err()
            })??;
            Some(if error.contains("not supported") { String::new() } else { format!(": {error}") })
        };
        let cause = hidden_lack(node, &index).map(|lack| format!(": {lack}")).or_else(loading)?;
        named.insert(op.clone()).then(|| {
            format!(
                "the engine cannot run the operator `{}`, as in node `{}`{cause}",
                excerpt(&op),
                excerpt(&node.name)
            )
        })
    };
    model.graph.nodes.iter().filter_map(&mut refusal).take(MOST_NAMED).collect()
}
