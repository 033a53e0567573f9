//! Runs the pruned model beside the whole one, and moves each layer that lost inputs back towards the
//! outputs that it had. Going in order lets each layer make up for those before it too.

use cyclelab_graph::onnx::{Node, Tensor};
use cyclelab_graph::{Index, Model};

use super::channels::{Channels, Kept, Layer};
use super::least_squares::{Matrix, correction};
use super::patches::Patches;
use crate::Lab;
use crate::rewrite::Rewrite;
use crate::values::{Values, floats, shape};
use crate::walk::Walk;

/// These two bound the examples that one layer is fitted to, and the numbers in them.
const MAX_EXAMPLES: usize = 8192;
const MAX_NUMBERS: usize = 16 << 20;

/// Gives the number of layers that it changed.
pub(super) fn refit(
    lab: &Lab,
    whole: &Model,
    rewrite: &mut Rewrite,
    channels: &Channels,
    kept: &Kept,
) -> Result<usize, String> {
    let kept_of = |group| kept.get(&channels.root(group));
    let layers =
        Vec::from_iter(channels.layers.iter().filter(|layer| layer.reads.and_then(kept_of).is_some()));
    let [mut teacher, mut student] =
        [whole, &rewrite.model].map(|model| Walk::new(model, lab.samples.fit.clone()));
    let (mut next, mut changed) = (0, 0);
    for (number, layer) in (1..).zip(&layers) {
        lab.host.tell(&format!("Refitting layer {number} of {}", layers.len()));
        let index = Index::new(&rewrite.model);
        for at in next..=layer.node {
            student.run(&rewrite.model, &index, at..at + 1)?;
        }
        for at in next + usize::from(number > 1)..=layer.node {
            teacher.run(whole, &rewrite.index, at..at + 1)?;
        }
        // The student takes this layer again, with its new weights.
        next = layer.node;
        let fitted = fit(rewrite, layer, &teacher.batches, &student.batches, kept_of(layer.makes));
        changed += usize::from(fitted.is_some());
    }
    Ok(changed)
}

fn fit(
    rewrite: &mut Rewrite,
    layer: &Layer,
    teacher: &[Values],
    student: &[Values],
    kept: Option<&Vec<usize>>,
) -> Option<()> {
    let node = rewrite.model.graph.nodes[layer.node].clone();
    let weight = rewrite.input(layer.node, 1)?;
    let (dims, mut weights, outputs) =
        (weight.shape(), weight.floats()?, weight.shape()[layer.weight_axes.1]);
    let is_plain = |name| node.float(name).is_none_or(|factor| factor == 1.0);
    if !is_plain("alpha") {
        return None;
    }
    let mut bias = match rewrite.input(layer.node, 2) {
        _ if node.op == "MatMul" || !is_plain("beta") => None,
        Some(bias) => bias.floats().filter(|_| bias.shape() == [outputs]),
        None => Some(vec![0.0; outputs]),
    };

    let (inputs, errors) = examples(&node, &dims, teacher, student, kept, bias.is_some())?;
    let (change, width) = (correction(&inputs, &errors)?, weights.len() / outputs);
    for (at, weight) in weights.iter_mut().enumerate() {
        *weight += change
            [if layer.weight_axes.1 == 0 { [at % width, at / width] } else { [at / outputs, at % outputs] }];
    }
    rewrite.set_input(layer.node, 1, Tensor::of_floats(&dims, weights));
    if let Some(bias) = &mut bias {
        bias.iter_mut().enumerate().for_each(|(output, bias)| *bias += change[[width, output]]);
        rewrite.set_input(layer.node, 2, Tensor::of_floats(&[outputs], bias.iter().copied()));
    }
    Some(())
}

/// A row for each of a sample of places: the layer's inputs there, and how far its outputs fall short.
fn examples(
    node: &Node,
    weight_dims: &[usize],
    teacher: &[Values],
    student: &[Values],
    kept: Option<&Vec<usize>>,
    has_bias: bool,
) -> Option<(Matrix, Matrix)> {
    let (mut inputs, mut errors, mut count, mut rng) =
        (Vec::new(), Vec::new(), 0, fastrand::Rng::with_seed(0));
    for (theirs, own) in teacher.iter().zip(student) {
        let (input, output) = (own.get(node.input(0))?, own.get(node.output())?);
        let patches = Patches::new(node, &shape(input), weight_dims, &shape(output));
        let (input, output, target) = (floats(input), floats(output), floats(theirs.get(node.output())?));
        let places = Some(patches.places(&output)).filter(|&places| places > 0)?;
        let (channels, all_channels) = (output.len() / places, target.len() / places);
        let chance = MAX_EXAMPLES.min(MAX_NUMBERS / patches.width()) as f64 / (places * student.len()) as f64;
        for place in (0..places).filter(|_| rng.f64() < chance) {
            patches.push_inputs(&input, place, &mut inputs);
            inputs.extend(has_bias.then_some(1.0));
            errors.extend((0..channels).map(|channel| {
                let original = kept.map_or(channel, |kept| kept[channel]);
                let wanted = patches.output_at(&target, all_channels, place, original);
                wanted - patches.output_at(&output, channels, place, channel)
            }));
            count += 1;
        }
    }
    (count > 0).then(|| {
        [inputs, errors].map(|numbers| Matrix::from_data([count, numbers.len() / count], numbers)).into()
    })
}
