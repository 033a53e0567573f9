//! What is measured of each version of a model, and how its outputs are compared.

use cyclelab_graph::flops_text;
use cyclelab_roofline::Unit;
use cyclelab_source::words::{excerpt, grouped};
use serde::{Deserialize, Serialize};

use crate::values::{Value, Values, floats, shape, tensors};

/// A step keeps the function if no output moves by more than this, or by this share where it is over 1.
const KEPT_WITHIN: f64 = 1e-4;

/// The quality, size and speed of one version of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// How good the model's outputs are.
    pub quality: Quality,
    /// What `quality` was measured on.
    pub samples: String,
    /// The number of operations, counted by ONNX nodes.
    pub operations: usize,
    /// The number of parameters.
    pub parameters: u64,
    /// The bytes that the weights take.
    pub weight_bytes: u64,
    /// The FLOPs of one run, at the sizes in `dims`.
    pub flops: u64,
    /// The measured time of one run, at the sizes in `dims`.
    pub seconds: f64,
    /// The sizes of the dynamic dimensions, such as `batch 1`.
    pub dims: String,
    /// The number of operations that `flops` leaves out, since their cost is unknown.
    #[serde(default)]
    pub uncosted: usize,
}

/// How good a model's outputs are on the held-out samples, as a percentage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    /// The share of samples whose label the model's first output gives.
    Accuracy(f64),
    /// For samples with no labels: the mean cosine between the model's first output and the original's.
    Similarity(f64),
}

/// The error that quantising gave one layer. Each figure is a percentage of the size of the true values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayerError {
    /// The name of the layer's node.
    pub name: String,
    /// The layer's operator, before it was quantised.
    pub op: String,
    /// The error of the layer's rounded weights.
    pub weights: f64,
    /// The error of the layer's output, with what comes from the layers before.
    pub output: f64,
}

impl Quality {
    /// The percentage, whichever measure it is of.
    pub fn percent(self) -> f64 {
        let (Self::Accuracy(percent) | Self::Similarity(percent)) = self;
        percent
    }

    /// The measure's name, for a heading.
    pub fn title(self) -> &'static str {
        if let Self::Accuracy(_) = self { "Accuracy" } else { "Similarity" }
    }

    pub(crate) fn accuracy(outputs: &[&Value], labels: &[usize]) -> Result<Self, String> {
        let classes = outputs.first().map_or(1, |output| row_length(output));
        let scores = Vec::from_iter(outputs.iter().flat_map(|output| floats(output).into_owned()));
        let is_class = outputs.iter().all(|output| !matches!(output, Value::FloatTensor(_)));
        let threshold = if scores.iter().all(|score| (0.0..=1.0).contains(score)) { 0.5 } else { 0.0 };
        let guess = |row: &[f32]| match *row {
            [class] if is_class => Some(class as usize),
            [score] => Some(usize::from(score > threshold)),
            // Reversed, since `max_by` takes the last of equals and a class is the first.
            _ => (0..row.len()).rev().max_by(|&a, &b| row[a].total_cmp(&row[b])),
        };
        let guesses = Vec::from_iter(scores.chunks(if is_class { 1 } else { classes }).map(guess));
        if let Some(label) = labels.iter().find(|&&label| !is_class && label >= classes.max(2)) {
            return Err(format!(
                "the samples have the label {label}, but the first output's classes are 0 to {}",
                classes.max(2) - 1
            ));
        }
        if guesses.len() != labels.len() {
            return Err(format!(
                "the first output has {} rows of scores, for {} labels. Leave the labels out, to compare outputs instead",
                grouped(guesses.len()),
                grouped(labels.len())
            ));
        }
        let right = guesses.into_iter().zip(labels).filter(|&(guess, &label)| guess == Some(label)).count();
        Ok(Self::Accuracy(100.0 * right as f64 / labels.len() as f64))
    }

    pub(crate) fn similarity(outputs: &[&Value], originals: &[&Value]) -> Self {
        let dot =
            |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>();
        let cosine = |(output, original): (&&Value, &&Value)| {
            let (a, b) = (floats(output), floats(original));
            let cosine = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
            if a == b {
                1.0
            } else if cosine.is_finite() {
                cosine
            } else {
                0.0
            }
        };
        let total: f64 = outputs.iter().zip(originals).map(cosine).sum();
        Self::Similarity(100.0 * total / outputs.len() as f64)
    }
}

fn row_length(value: &Value) -> usize {
    shape(value).get(1..).and_then(<[_]>::last).map_or(1, |&length| length.max(1))
}

impl Figures {
    /// The headings of all but the first of [`Self::cells`], whose heading is [`Quality::title`].
    pub const COLUMNS: [&str; 5] = ["Weights", "Parameters", "FLOPs", "Operations", "Time a run"];

    /// The figures as text: the quality, and then a cell for each of [`Self::COLUMNS`].
    pub fn cells(&self) -> [String; 6] {
        [
            format!("{:.2}%", self.quality.percent()),
            Unit::Bytes.text(self.weight_bytes as f64),
            grouped(self.parameters),
            flops_text(self.flops, self.uncosted == 0),
            grouped(self.operations),
            Unit::Seconds.text(self.seconds),
        ]
    }

    /// The numbers behind [`Self::cells`].
    pub fn numbers(&self) -> [f64; 6] {
        let [bytes, parameters, flops] = [self.weight_bytes, self.parameters, self.flops].map(|it| it as f64);
        [self.quality.percent(), bytes, parameters, flops, self.operations as f64, self.seconds]
    }

    /// Two sentences on what the quality and the time were measured on.
    pub fn method(&self) -> String {
        let dims = if self.dims.is_empty() { String::new() } else { format!(", at {}", self.dims) };
        format!("{} is on {}. Time is measured here{dims}.", self.quality.title(), self.samples)
    }
}

/// How far a step moved a model's outputs.
pub(crate) struct Drift {
    /// The most that any element moved.
    pub largest: f64,
    /// Whether every float stayed within [`KEPT_WITHIN`], and every integer stayed the same.
    pub is_kept: bool,
    /// Whether there was a finite number to compare. If not, the outputs say nothing of the function.
    pub has_evidence: bool,
}

impl Drift {
    pub fn between(before: &[Values], after: &[Values]) -> Result<Self, String> {
        let mut drift = Self { largest: 0.0, is_kept: true, has_evidence: false };
        for ((name, old), new) in before.iter().flatten().zip(after.iter().flat_map(Values::values)) {
            let (old, new) = (tensors(old), tensors(new));
            let [old_kind, new_kind] = [&old, &new].map(|tensors| {
                Vec::from_iter(tensors.iter().map(|it| format!("{} {:?}", it.dtype(), shape(it)))).join(", ")
            });
            if old_kind != new_kind {
                let name = excerpt(name);
                return Err(format!("the output `{name}` was {old_kind}, and would be {new_kind}"));
            }
            old.iter().zip(&new).for_each(|(old, new)| drift.take_in(old, new));
        }
        Ok(drift)
    }

    fn take_in(&mut self, old: &Value, new: &Value) {
        let is_float = matches!(old, Value::FloatTensor(_));
        // Large integers that differ may be equal as floats.
        if !is_float && old != new {
            self.is_kept = false;
            self.largest = self.largest.max(1.0);
        }
        for (&old, &new) in floats(old).iter().zip(floats(new).iter()) {
            self.has_evidence |= old.is_finite();
            if old != new && !(old.is_nan() && new.is_nan()) {
                // Stored figures must be finite, and `min` takes a NaN out.
                let moved = f64::from((old - new).abs().min(f32::MAX));
                self.largest = self.largest.max(moved);
                self.is_kept &= moved <= KEPT_WITHIN * f64::from(old.abs().clamp(1.0, 1e30));
            }
        }
    }
}
