//! What a step did to a model, and whether that is acceptable.

use cyclelab_graph::Difference;
use cyclelab_source::words::count;
use serde::{Deserialize, Serialize};

use crate::{Figures, LayerError, Quality};

/// What a step did to a model, as measured before and after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Sentences on what the step found to do, and on anything to beware of.
    pub notes: Vec<String>,
    /// The operations that the step added, removed or changed.
    pub differences: Vec<Difference>,
    /// The most that any output moved.
    pub drift: f64,
    /// Whether every output stayed the same, but for rounding.
    pub keeps_function: bool,
    /// The figures of the model that the step was given.
    pub before: Figures,
    /// The figures of a pruned model before its refit. `None` for any other step.
    pub midway: Option<Figures>,
    /// The figures of the model that the step made.
    pub after: Figures,
    /// The quality of the model as it was opened, which a gate measures from.
    pub original: Quality,
    /// The error of each layer that the step quantised.
    pub layers: Vec<LayerError>,
}

impl Outcome {
    /// Why a gate of so many points, below the model as it was opened, rejects the step.
    pub fn rejection(&self, points: f64) -> Option<String> {
        let lost = self.original.percent() - self.after.quality.percent();
        (lost > points + 1e-6).then(|| {
            let allowed = if points.fract() == 0.0 {
                count(points as u64, "point")
            } else {
                format!("{points} points")
            };
            let measure = self.original.title().to_lowercase();
            format!("{measure} is {lost:.2} points below the original's, and the gate allows {allowed}")
        })
    }

    /// A sentence on whether the step kept the model's function, and how far its outputs moved.
    pub fn verdict(&self) -> String {
        match (self.keeps_function, self.drift) {
            (true, 0.0) => "It kept the function: every output is the same.".to_owned(),
            (true, drift) => format!("It kept the function: no output moved by more than {drift:.1e}."),
            (false, drift @ 0.01..1e6) => {
                format!("It changed the function: outputs moved by up to {drift:.2}.")
            }
            (false, drift) => format!("It changed the function: outputs moved by up to {drift:.1e}."),
        }
    }

    /// Whether the step left the model as it was, so that its time a run is the same too.
    pub fn changed_nothing(&self) -> bool {
        self.differences.is_empty() && self.drift == 0.0
    }

    /// Each stage's name and figures.
    pub fn stages(&self) -> Vec<(&'static str, &Figures)> {
        match &self.midway {
            Some(pruned) => vec![("Before", &self.before), ("Pruned", pruned), ("Refitted", &self.after)],
            None => vec![("Before", &self.before), ("After", &self.after)],
        }
    }
}
