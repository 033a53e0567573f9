//! Folds each batch norm into the convolution before it, and makes one operation of that and its ReLU.

use cyclelab_graph::Model;
use cyclelab_graph::onnx::{Node, Tensor};
use cyclelab_source::words::count;

use super::fold_constants;
use crate::lab::Made;
use crate::rewrite::Rewrite;

pub(crate) fn fuse(model: &Model) -> Result<Made, String> {
    let model = &fold_constants(model)?.model;
    let (mut rewrite, mut folded, mut fused) = (Rewrite::new(model), 0, 0);
    for (at, conv) in model.graph.nodes.iter().enumerate().filter(|(_, node)| node.standard_op() == "Conv") {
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
        if let Some(relu) =
            next(&rewrite, output, "Relu").filter(|&relu| model.graph.nodes[relu].fusion().is_none())
        {
            let pair = vec![
                rewrite.model.graph.nodes[at].clone(),
                model.graph.nodes[relu].clone().fused_as("Conv+Relu"),
            ];
            rewrite.replace(at, pair);
            rewrite.replace(relu, Vec::new());
            fused += 1;
        }
    }
    let note = format!(
        "Folded {} into convolutions, and fused {}.",
        count(folded, "batch norm"),
        count(fused, "ReLU")
    );
    Ok(Made::new(rewrite.finish()?, note))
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
    let channels = *shape.first()?;
    let terms = batch_norm_terms(rewrite, norm, channels)?;
    let bias = if conv.input(2).is_empty() {
        vec![0.0; channels]
    } else {
        rewrite.floats(conv.input(2)).filter(|(_, bias)| bias.len() == channels)?.1
    };

    let filters = weights.chunks(weights.len() / channels).zip(&terms);
    let weights =
        filters.flat_map(|(filter, &(gain, _))| filter.iter().map(move |&it| (f64::from(it) * gain) as f32));
    let bias =
        bias.into_iter().zip(&terms).map(|(bias, (gain, shift))| (f64::from(bias) * gain + shift) as f32);
    rewrite.set_input(at, 1, Tensor::of_floats(&shape, weights));
    rewrite.set_input(at, 2, Tensor::of_floats(&[channels], bias));
    Some(())
}
