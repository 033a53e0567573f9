//! Runs a model a few nodes at a time, for those who want to look at its values in between.

use std::ops::Range;

use cyclelab_graph::{Index, Model, Shapes};

use crate::engine::{RunError, stretch};
use crate::runner::Runner;
use crate::values::Values;

pub(crate) struct Walk {
    /// For each batch, the values that are still to be read.
    pub batches: Vec<Values>,
    /// The types and shapes of the model's values, with its dynamic dimensions unbound.
    pub shapes: Shapes,
}

impl Walk {
    pub fn new(model: &Model, batches: Vec<Values>) -> Self {
        Self { batches, shapes: Shapes::infer(model, &Default::default()) }
    }

    /// Runs the next nodes, and keeps their inputs. It gives them as a model, unless they have nothing to compute.
    pub fn run(
        &mut self,
        model: &Model,
        index: &Index,
        nodes: Range<usize>,
    ) -> Result<Option<Model>, RunError> {
        if nodes.is_empty() {
            return Ok(None);
        }
        let is_read_later =
            |name: &str| index.consumers(name).last().is_some_and(|&last| last >= nodes.start);
        self.batches.iter_mut().for_each(|values| values.retain(|name, _| is_read_later(name)));
        let last = index.node(nodes.end - 1);
        let is_used = |name: &String| index.is_output(name) || !index.consumers(name).is_empty();
        if index.constant(last.output()).is_some() || nodes.len() == 1 && !last.outputs.iter().any(is_used) {
            return Ok(None);
        }
        let piece = stretch(model, index, nodes);
        if piece.graph.outputs.is_empty() {
            return Ok(None);
        }
        let runner = Runner::for_piece(&piece, &self.shapes);
        for values in &mut self.batches {
            values.extend(runner.run(values)?);
        }
        Ok(Some(piece))
    }
}
