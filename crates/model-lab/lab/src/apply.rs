//! Applies one step to a model, and measures what it did.

use cyclelab_graph::{Model, Shapes, diff};

use crate::cautions::cautions;
use crate::figures::Drift;
use crate::rewritten::Rewritten;
use crate::size_limits::check_sizes;
use crate::{Lab, Outcome, Step, passes, prune, quantise};

/// Where a model's file lists the steps that made it.
const RECIPE: &str = "cyclelab.recipe";

impl Lab {
    /// Applies a step to `model`, and gives the new model with what was measured of it. For a step in Python,
    /// `edit` is what the pass made of [`crate::scripted::describe`]; other steps ignore it.
    pub fn apply(&self, model: &Model, step: &Step, edit: &str) -> Result<(Model, Outcome), String> {
        // First, so that no step meets a graph that does not run.
        let old_outputs = self.run_held_out(model, "Measuring it before the step")?;
        self.host.tell(step.title());
        let Rewritten { model: mut made, mut notes, midway, layers } = match *step {
            Step::FuseConvBnRelu => passes::fuse(model)?,
            Step::ReluToGelu => passes::relu_to_gelu(model)?,
            Step::FoldConstants => passes::fold_constants(model)?,
            Step::RemoveDeadNodes => passes::remove_dead_nodes(model),
            Step::QuantizeInt8 { calibration, is_per_channel } => {
                quantise::quantise(self, model, calibration, is_per_channel)?
            }
            Step::PruneChannels { share, refits } => prune::prune(self, model, share, refits)?,
            Step::Python { .. } => passes::scripted::apply(model, edit)?,
        };
        made.drop_stale_fx_graph();
        notes.extend(cautions(step, model, &made));
        let recipe = model.metadata(RECIPE).map_or(step.to_string(), |before| format!("{before} {step}"));
        made.set_metadata(RECIPE, recipe);
        check_sizes(&made.graph, &Shapes::infer(&made, &self.bindings))?;

        let after_step = |cause| format!("after {}, {cause}", step.name());
        let new_outputs = self.run_held_out(&made, "Checking the result").map_err(after_step)?;
        let drift = Drift::between(&old_outputs, &new_outputs).map_err(after_step)?;
        if !drift.has_evidence {
            notes.push(
                "No output has a finite number on these samples, so the check shows little.".to_owned(),
            );
        }

        // The times are taken last and together, so that none has a colder machine than another.
        self.host.tell("Timing it before and after the step");
        let midway = midway.map(|pruned| self.figures(&pruned)).transpose()?;
        let mut outcome = Outcome {
            notes,
            differences: diff(model, &made),
            drift: drift.largest,
            keeps_function: drift.is_kept,
            before: self.figures_of(model, &old_outputs)?,
            midway,
            after: self.figures_of(&made, &new_outputs).map_err(after_step)?,
            original: self.quality(self.original_outputs()?)?,
            layers,
        };
        if outcome.changed_nothing() {
            outcome.after.seconds = outcome.before.seconds;
        }
        Ok((made, outcome))
    }
}
