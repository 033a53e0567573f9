//! The windows of convolutions and pools.

use cyclelab_graph::Shapes;
use cyclelab_graph::onnx::{Attribute, Node};

/// The sizes of a convolution's or a pool's window.
pub(crate) fn window(node: &Node, shapes: &Shapes) -> Option<Vec<usize>> {
    let stated = || node.attribute("kernel_shape").map(|_| node.sizes("kernel_shape", 1, 0));
    match node.standard_op() {
        "Conv" | "ConvInteger" | "ConvTranspose" => {
            stated().or_else(|| Some(shapes.dims(node.input(1))?.get(2..)?.to_vec()))
        }
        "MaxPool" | "AveragePool" => stated(),
        _ => None,
    }
}

/// The engine has no defaults for these, and takes `SAME_LOWER` for `SAME_UPPER`.
pub(super) fn spell_out(node: &mut Node, shapes: &Shapes) {
    let Some(window) = window(node, shapes) else { return };
    let rank = window.len();
    if node.text("auto_pad") == Some("SAME_LOWER") {
        let axes = window.iter().zip(node.sizes("dilations", 1, rank));
        let totals = Vec::from_iter(axes.map(|(&size, gap)| (size as i64 - 1) * gap as i64));
        let pads = totals.iter().map(|total| (total + 1) / 2).chain(totals.iter().map(|total| total / 2));
        node.attributes.retain(|attribute| attribute.name != "auto_pad");
        node.attributes.push(Attribute::of_ints("pads", pads.collect()));
    }
    let needs = [
        ("strides", vec![1; rank], true),
        ("dilations", vec![1; rank], node.op.starts_with("Conv")),
        ("pads", vec![0; 2 * rank], node.text("auto_pad").is_none_or(|mode| mode == "NOTSET")),
    ];
    for (name, default, is_needed) in needs {
        if is_needed && node.attribute(name).is_none() {
            node.attributes.push(Attribute::of_ints(name, default));
        }
    }
}
