//! Work in progress that the page keeps for its tab, so that a reload loses none of it.

use cyclelab_formats::Stored;
use cyclelab_graph::Bindings;
use serde::{Deserialize, Serialize};

use crate::{Comparison, Step};

/// The steps that are still to be run, and what they will be run with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    /// The steps, in the order in which they will run.
    pub steps: Vec<Step>,
    /// The points of quality that a step may cost, if there is a gate.
    pub gate: Option<f64>,
    /// The sizes that the person has given to the model's dynamic dimensions.
    pub bindings: Bindings,
}

impl Default for Queue {
    fn default() -> Self {
        Self { steps: Vec::new(), gate: Some(1.0), bindings: Bindings::new() }
    }
}

impl Stored for Queue {
    const VERSION: u32 = 1;
}

/// How far a person has come with an exercise's questions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answers {
    /// The answers that were given, in order.
    pub given: Vec<String>,
    /// The times that the questions are about, since measuring again would change their answers.
    pub comparison: Option<Comparison>,
}

impl Stored for Answers {
    const VERSION: u32 = 1;
}
