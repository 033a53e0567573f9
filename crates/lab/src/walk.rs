//! Runs a model a few nodes at a time, for those who want to look at its values in between.

use std::ops::Range;

use cyclelab_graph::{Index, Model};

use crate::engine::Engine;
use crate::values::Values;

pub(crate) struct Walk {
    /// For each batch, the values that are still to be read.
    pub batches: Vec<Values>,
}

impl Walk {
    /// Runs the next nodes, and keeps their inputs. It gives their engine, unless they have nothing to compute.
    pub fn run(
        &mut self,
        model: &Model,
        index: &Index,
        nodes: Range<usize>,
    ) -> Result<Option<Engine>, String> {
        let is_read_later =
            |name: &str| index.consumers(name).last().is_some_and(|&last| last >= nodes.start);
        self.batches.iter_mut().for_each(|values| values.retain(|name, _| is_read_later(name)));
        let last = index.node(nodes.end - 1);
        let is_used = |name: &String| index.is_output(name) || !index.consumers(name).is_empty();
        if index.constant(last.output()).is_some() || nodes.len() == 1 && !last.outputs.iter().any(is_used) {
            return Ok(None);
        }
        let engine = Engine::for_nodes(model, index, nodes)?;
        for values in &mut self.batches {
            values.extend(engine.run(values)?);
        }
        Ok(Some(engine))
    }
}
