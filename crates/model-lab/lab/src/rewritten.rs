//! What one step of a pipeline hands back.

use cyclelab_graph::Model;

use crate::LayerError;

/// A model as a step leaves it.
#[derive(Default)]
pub(crate) struct Rewritten {
    pub model: Model,
    pub notes: Vec<String>,
    pub midway: Option<Model>,
    pub layers: Vec<LayerError>,
}

impl Rewritten {
    pub fn new(model: Model, note: String) -> Self {
        Self { model, notes: vec![note], ..Self::default() }
    }
}
