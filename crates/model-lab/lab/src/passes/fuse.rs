//! Folds each batch norm into the convolution before it, and makes one operation of that and its ReLU.

use cyclelab_graph::onnx::{Node, Tensor};
use cyclelab_graph::{Index, Model};
use cyclelab_source::words::{count, excerpt};

use super::prepare_layers;
use crate::cautions::first_few;
use crate::rewrite::Rewrite;
use crate::rewritten::Rewritten;

pub(crate) fn fuse(model: &Model) -> Result<Rewritten, String> {
    let model = &prepare_layers(model)?;
    let (mut rewrite, mut folded, mut fused) = (Rewrite::new(model), 0, 0);
    for (at, conv) in model.graph.nodes.iter().enumerate().filter(|(_, node)| is_convolution(node)) {
        let next = |rewrite: &Rewrite, value: &str, op| {
            rewrite.index.only_consumer(value).filter(|&next| rewrite.index.node(next).standard_op() == op)
        };
        let mut output = conv.output();
        if let Some(norm) = next(&rewrite, output, "BatchNormalization")
            && absorb(&mut rewrite, at, &model.graph.nodes[norm]).is_some()
        {
            output = model.graph.nodes[norm].output();
            rewrite.model.graph.nodes[at].outputs = vec![output.to_owned()];
            rewrite.replace(norm, Vec::new());
            folded += 1;
        }
        let is_unfused = |&relu: &usize| model.graph.nodes[relu].fusion().is_none();
        if let Some(relu) = next(&rewrite, output, "Relu").filter(is_unfused) {
            let marked = model.graph.nodes[relu].clone().fused_as(&format!("{}+Relu", conv.op));
            rewrite.replace(at, vec![rewrite.model.graph.nodes[at].clone(), marked]);
            rewrite.replace(relu, Vec::new());
            fused += 1;
        }
    }
    let (folded, fused) = (count(folded, "batch norm"), count(fused, "ReLU"));
    let note = format!("Folded {folded} into convolutions, and fused {fused}.");
    let mut made = Rewritten::new(rewrite.finish()?, note);
    made.notes.extend(left_note(&made.model));
    Ok(made)
}

fn is_convolution(node: &Node) -> bool {
    matches!(node.standard_op(), "Conv" | "ConvTranspose")
}

/// Says why each batch norm that a model still has could not be folded.
fn left_note(model: &Model) -> Option<String> {
    let index = Index::new(model);
    let reason = |norm: &Node| match index.producer(norm.input(0)).map(|at| index.node(at)) {
        _ if index.producer(norm.output()).is_none() => "it is in a subgraph",
        before if !before.is_some_and(is_convolution) => "it does not follow a convolution",
        _ if index.only_consumer(norm.input(0)).is_none() => "its convolution's output is used elsewhere too",
        _ if norm.flag("training_mode") || norm.outputs.len() > 1 => "it is in training mode",
        _ => "its weights or its convolution's are not float32 constants",
    };
    let norms = model.graph.all_nodes().into_iter().filter(|node| node.standard_op() == "BatchNormalization");
    let left = Vec::from_iter(norms.map(|norm| format!("`{}`, as {}", excerpt(&norm.name), reason(norm))));
    (!left.is_empty())
        .then(|| format!("Left {}: {}.", count(left.len(), "batch norm"), first_few(left, "; ")))
}

/// A batch norm as `x * gain + shift`, for each of `channels`.
pub(crate) fn batch_norm_terms(rewrite: &Rewrite, norm: &Node, channels: usize) -> Option<Vec<(f64, f64)>> {
    let input = |at| {
        rewrite.floats(norm.input(at)).map(|(_, values)| values).filter(|values| values.len() == channels)
    };
    let [scale, bias, mean, variance] = [input(1)?, input(2)?, input(3)?, input(4)?];
    let epsilon = f64::from(norm.float("epsilon").unwrap_or(1e-5));
    let terms = |channel: usize| {
        let gain = f64::from(scale[channel]) / (f64::from(variance[channel]) + epsilon).sqrt();
        (gain, f64::from(bias[channel]) - f64::from(mean[channel]) * gain)
    };
    (!norm.flag("training_mode") && norm.outputs.len() == 1).then(|| (0..channels).map(terms).collect())
}

fn absorb(rewrite: &mut Rewrite, at: usize, norm: &Node) -> Option<()> {
    let conv = rewrite.index.node(at);
    let (shape, weights) = rewrite.floats(conv.input(1)).filter(|(_, weights)| !weights.is_empty())?;
    // A transposed convolution's weights are input channels by the output channels of one group.
    let is_transposed = conv.op == "ConvTranspose";
    let (&rows, &columns) = shape.first().zip(shape.get(1))?;
    let groups =
        usize::try_from(conv.int("group").unwrap_or(1)).ok().filter(|&it| rows.is_multiple_of(it))?;
    let channels = if is_transposed { columns * groups } else { rows };
    let taps = weights.len() / (rows * columns);
    let channel = |place: usize| match place / taps / columns {
        row if is_transposed => row / (rows / groups) * columns + place / taps % columns,
        row => row,
    };
    let terms = batch_norm_terms(rewrite, norm, channels)?;
    let bias = if conv.input(2).is_empty() {
        vec![0.0; channels]
    } else {
        rewrite.floats(conv.input(2)).filter(|(_, bias)| bias.len() == channels)?.1
    };

    let weights =
        weights.iter().enumerate().map(|(place, &it)| (f64::from(it) * terms[channel(place)].0) as f32);
    let bias =
        bias.into_iter().zip(&terms).map(|(bias, (gain, shift))| (f64::from(bias) * gain + shift) as f32);
    rewrite.set_input(at, 1, Tensor::of_floats(&shape, weights));
    rewrite.set_input(at, 2, Tensor::of_floats(&[channels], bias));
    Some(())
}
