//! Quantising after training: 8-bit weights and inputs for each layer, summed in 32-bit integers.

mod calibrate;
mod layer;
mod stored;
mod weights;

use std::collections::HashMap;

use cyclelab_graph::Model;
use cyclelab_graph::onnx::Node;
use cyclelab_source::words::count;

use self::layer::{Layer, Quantiser};
use self::stored::StoredLayer;
use crate::cautions::quoted;
use crate::rewrite::{Rewrite, need_opset};
use crate::rewritten::Rewritten;
use crate::runner::Runner;
use crate::values::floats;
use crate::{Calibration, Lab, LayerError, passes};

const INTEGER_OPSET: i64 = 10;

pub(crate) fn quantise(
    lab: &Lab,
    original: &Model,
    calibration: Calibration,
    is_per_channel: bool,
) -> Result<Rewritten, String> {
    need_opset(original, INTEGER_OPSET, "int8")?;
    let model = &passes::prepare_layers(original)?;
    let rewrite = Rewrite::new(model);
    let (mut layers, mut stored_layers) = (Vec::new(), Vec::new());
    for at in 0..model.graph.nodes.len() {
        match Layer::find(&rewrite.index, at) {
            Some(layer) => layers.push(layer),
            None => stored_layers.extend(StoredLayer::find(&rewrite.index, at)),
        }
    }
    if layers.is_empty() && stored_layers.is_empty() {
        let note = "Nothing was quantised. That takes a convolution, a matrix product or a table of at least 16 rows, outside any subgraph, whose weights are float32 constants.";
        return Ok(Rewritten::new(model.clone(), note.to_owned()));
    }
    let calibrated = layers.iter().filter_map(Layer::calibrated_input);
    let calibrated = calibrated.chain(stored_layers.iter().filter_map(StoredLayer::calibrated_input));
    let ranges = calibrate::ranges(lab, model, calibrated, calibration)?;
    let max_weight = weights::largest_safe()?;
    let mut quantiser = Quantiser {
        rewrite,
        ranges,
        is_per_channel,
        max_weight,
        inputs: HashMap::new(),
        weights: HashMap::new(),
    };
    let mut weight_errors = Vec::from_iter(layers.iter().map(|layer| (layer.node, quantiser.replace(layer))));
    weight_errors.extend(stored_layers.iter().map(|layer| (layer.node, quantiser.store(layer))));
    let made = quantiser.rewrite.finish()?;

    lab.host.tell("Finding each layer's error");
    let watch = |model| {
        let outputs = weight_errors.iter().map(|(node, _)| first_output(node));
        Runner::watching(model, outputs)?.run(&lab.samples.held_out[0]).map_err(String::from)
    };
    let (exact, rounded) = (watch(model)?, watch(&made)?);
    let error = |&(node, weights): &(&Node, f64)| {
        let [exact, rounded] =
            [&exact, &rounded].map(|values| values.get(first_output(node)).map(floats).unwrap_or_default());
        let output = relative_error(exact.iter().copied().zip(rounded.iter().copied()));
        LayerError { name: node.name.clone(), op: node.op.clone(), weights, output }
    };
    let change = match original.weight_bytes().max(1) as f64 / made.weight_bytes().max(1) as f64 {
        ratio if ratio < 1.0 => format!("{:.2} times larger", 1.0 / ratio),
        ratio => format!("{ratio:.2} times smaller"),
    };
    let mut notes =
        vec![format!("Quantised {}. The weights are {change}.", count(weight_errors.len(), "layer"))];
    if !stored_layers.is_empty() {
        let names = quoted(stored_layers.iter().map(|layer| layer.node.name.as_str()));
        notes.push(format!(
            "These have no integer operator, so the engine turns their weights back into floats: {names}."
        ));
    }
    notes.extend((max_weight < i8::MAX).then(|| {
        "This processor's 8-bit products can overflow, so the weights use 7 of their bits.".to_owned()
    }));
    notes.extend(lab.caution());
    Ok(Rewritten { layers: weight_errors.iter().map(error).collect(), model: made, notes, midway: None })
}

/// A recurrent layer may leave out its first output.
fn first_output(node: &Node) -> &str {
    node.outputs.iter().find(|name| !name.is_empty()).map_or("", String::as_str)
}

/// Of pairs of an exact value and its stand-in, as a percentage.
fn relative_error(pairs: impl Iterator<Item = (f32, f32)>) -> f64 {
    let square = |value: f32| f64::from(value).powi(2);
    let (error, size) =
        pairs.fold((0.0, 0.0), |sums, (exact, near)| (sums.0 + square(exact - near), sums.1 + square(exact)));
    if error == 0.0 { 0.0 } else { (100.0 * (error / size).sqrt()).min(1e6) }
}
