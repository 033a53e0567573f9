//! Quantising after training: 8-bit weights and inputs for each layer, summed in 32-bit integers.

mod calibrate;
mod layer;
mod weights;

use std::collections::HashMap;

use cyclelab_graph::Model;
use cyclelab_source::words::count;
use serde::{Deserialize, Serialize};

use self::layer::{Layer, Quantiser};
use crate::engine::Engine;
use crate::lab::Made;
use crate::rewrite::{Rewrite, need_opset};
use crate::values::floats;
use crate::{Calibration, Lab, passes};

const INTEGER_OPSET: i64 = 10;

/// Each is the size of the error as a percentage of the size of the true values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayerError {
    pub name: String,
    pub op: String,
    pub weights: f64,
    /// It includes what comes from the layers before.
    pub output: f64,
}

pub(crate) fn quantise(
    lab: &Lab,
    model: &Model,
    calibration: Calibration,
    is_per_channel: bool,
) -> Result<Made, String> {
    need_opset(model, INTEGER_OPSET, "int8")?;
    let model = &passes::fold_constants(model)?.model;
    let rewrite = Rewrite::new(model);
    let layers =
        Vec::from_iter((0..model.graph.nodes.len()).filter_map(|at| Layer::find(&rewrite.index, at)));
    if layers.is_empty() {
        return Ok(Made::new(
            model.clone(),
            "There is no convolution, matrix product or table with float32 weights to quantise.".to_owned(),
        ));
    }
    let ranges =
        calibrate::ranges(lab, model, layers.iter().filter_map(Layer::calibrated_input), calibration)?;
    let most = weights::largest_safe()?;
    let mut quantiser =
        Quantiser { rewrite, ranges, is_per_channel, most, inputs: HashMap::new(), weights: HashMap::new() };
    let weight_errors = Vec::from_iter(layers.iter().map(|layer| quantiser.replace(layer)));
    let made = quantiser.rewrite.finish()?;

    lab.host.tell("Finding each layer's error");
    let watch = |model| {
        Engine::watching(model, layers.iter().map(|layer| layer.node.output()))?.run(&lab.samples.held_out[0])
    };
    let (exact, rounded) = (watch(model)?, watch(&made)?);
    let error = |(layer, weights): (&Layer, f64)| {
        let [exact, rounded] =
            [&exact, &rounded].map(|values| values.get(layer.node.output()).map(floats).unwrap_or_default());
        let output = relative_error(exact.iter().copied().zip(rounded.iter().copied()));
        LayerError { name: layer.node.name.clone(), op: layer.node.op.clone(), weights, output }
    };
    let ratio = model.weight_bytes() as f64 / made.weight_bytes().max(1) as f64;
    let mut notes = vec![format!(
        "Quantised {}. The weights are {ratio:.2} times smaller.",
        count(layers.len(), "layer")
    )];
    notes.extend((most < i8::MAX).then(|| {
        "This processor's 8-bit products can overflow, so the weights use 7 of their bits.".to_owned()
    }));
    notes.extend(lab.caution());
    Ok(Made {
        layers: layers.iter().zip(weight_errors).map(error).collect(),
        model: made,
        notes,
        midway: None,
    })
}

/// Of pairs of an exact value and its stand-in, as a percentage.
fn relative_error(pairs: impl Iterator<Item = (f32, f32)>) -> f64 {
    let square = |value: f32| f64::from(value).powi(2);
    let (error, size) =
        pairs.fold((0.0, 0.0), |sums, (exact, near)| (sums.0 + square(exact - near), sums.1 + square(exact)));
    if error == 0.0 { 0.0 } else { (100.0 * (error / size).sqrt()).min(1e6) }
}
