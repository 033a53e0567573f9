//! A model with its samples: what every later version is measured on, and against.

use std::cell::OnceCell;
use std::rc::Rc;

use cyclelab_graph::onnx::Tensor;
use cyclelab_graph::{Bindings, Difference, Element, Model, Outline, Shapes, diff};
use cyclelab_source::words::count;
use serde::{Deserialize, Serialize};

use crate::engine::{DOES_NOT_RUN, Engine, Mode};
use crate::figures::drift;
use crate::samples::{Samples, check_room, random_batch};
use crate::values::Values;
use crate::{Data, Figures, Host, LayerError, Quality, Step, library, passes, prune, quantise, unsupported};

/// Where a model's file lists the steps that made it.
const RECIPE: &str = "cyclelab.recipe";

pub struct Lab {
    pub(crate) host: Rc<dyn Host>,
    pub(crate) samples: Samples,
    pub(crate) bindings: Bindings,
    /// A batch at those sizes.
    pub(crate) timed: Values,
    /// Those of them that were not given, such as `batch is 1`.
    assumed: Vec<String>,
    original: Model,
    original_outputs: OnceCell<Vec<Values>>,
}

/// What a step did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// What it found to do, and anything to beware of.
    pub notes: Vec<String>,
    pub differences: Vec<Difference>,
    /// The most that any output moved.
    pub drift: f64,
    pub keeps_function: bool,
    pub before: Figures,
    /// For pruning: before the refit.
    pub midway: Option<Figures>,
    pub after: Figures,
    /// Of the model as it was opened.
    pub original: Quality,
    pub layers: Vec<LayerError>,
}

/// A model as a step leaves it.
#[derive(Default)]
pub(crate) struct Made {
    pub model: Model,
    pub notes: Vec<String>,
    pub midway: Option<Model>,
    pub layers: Vec<LayerError>,
}

impl Made {
    pub fn new(model: Model, note: String) -> Self {
        Self { model, notes: vec![note], ..Self::default() }
    }
}

impl Lab {
    /// With no `data`, it uses the model's own if it is a bundled one, and otherwise random inputs.
    pub fn new(
        host: Rc<dyn Host>,
        original: Model,
        bindings: &Bindings,
        data: Option<Data>,
    ) -> Result<Self, String> {
        if let Some(cause) =
            original.damage.first().cloned().or_else(|| unsupported(&original).into_iter().next())
        {
            return Err(cause);
        }
        let unbound = original.dims(bindings).into_iter().filter(|dim| !dim.is_bound);
        let assumed = unbound.map(|dim| format!("`{}` is {}", dim.name, dim.size)).collect();
        let bindings = original.complete(bindings);
        let shapes = Shapes::infer(&original, &bindings);
        check_room(&original, &shapes)?;
        let samples = match data.or_else(|| library::data_of(&original)) {
            Some(data) => Samples::read(&original, data)?,
            None => {
                let input_bytes: u64 =
                    original.graph.inputs.iter().filter_map(|input| shapes.bytes(&input.name)).sum();
                // Large inputs count as much work, so that few of them are kept.
                Samples::random(
                    &original,
                    &shapes,
                    Outline::new(&original, &bindings).flops().max(1000 * input_bytes) as f64,
                )?
            }
        };
        let timed = random_batch(&original, &shapes, &mut fastrand::Rng::with_seed(0))?;
        Ok(Self { host, samples, bindings, timed, assumed, original, original_outputs: OnceCell::new() })
    }

    pub fn figures(&self, model: &Model) -> Result<Figures, String> {
        Ok(self.measure(model, "Measuring the model")?.0)
    }

    /// A Python step needs its `edit`: what the pass made of [`crate::scripted::describe`].
    pub fn apply(&self, model: &Model, step: &Step, edit: &str) -> Result<(Model, Outcome), String> {
        // First, so that no step meets a graph that does not run.
        let (before, old_outputs) = self.measure(model, "Measuring it before the step")?;
        self.host.tell(step.title());
        let Made { model: mut made, mut notes, midway, layers } = match *step {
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
        let is_other_float =
            |weight: &Tensor| weight.element().is_float() && weight.element() != Element::F32;
        if model.graph.weights.iter().any(is_other_float)
            && !matches!(step, Step::Python { .. } | Step::RemoveDeadNodes)
        {
            notes.push("Layers that are not in float32 were left alone.".to_owned());
        }
        made.set_metadata(
            RECIPE,
            model.metadata(RECIPE).map_or(step.to_string(), |before| format!("{before} {step}")),
        );
        check_room(&made, &Shapes::infer(&made, &self.bindings))?;

        let midway = midway.map(|model| self.measure(&model, "Measuring it before the refit")).transpose()?;
        let after_step = |cause| format!("after {}, {cause}", step.name());
        let engine = Engine::new(&made, Mode::Optimised).map_err(after_step)?;
        let new_outputs = self.run_held_out(&engine, "Checking the result").map_err(after_step)?;
        let (drift, keeps_function) = drift(&old_outputs, &new_outputs).map_err(after_step)?;
        let outcome = Outcome {
            notes,
            differences: diff(model, &made),
            drift,
            keeps_function,
            before,
            midway: midway.map(|(figures, _)| figures),
            after: self.figures_of(&made, &engine, &new_outputs)?,
            original: self.quality(self.original_outputs()?)?,
            layers,
        };
        Ok((made, outcome))
    }

    fn measure(&self, model: &Model, status: &str) -> Result<(Figures, Vec<Values>), String> {
        self.host.tell(status);
        let engine = Engine::new(model, Mode::Optimised)?;
        let outputs = self.run_held_out(&engine, status)?;
        if model.graph == self.original.graph {
            self.original_outputs.get_or_init(|| outputs.clone());
        }
        Ok((self.figures_of(model, &engine, &outputs)?, outputs))
    }

    fn figures_of(&self, model: &Model, engine: &Engine, outputs: &[Values]) -> Result<Figures, String> {
        let outline = Outline::new(model, &self.bindings);
        Ok(Figures {
            quality: self.quality(outputs)?,
            samples: self.samples.description.clone(),
            operations: outline.operations.len(),
            parameters: outline.parameters,
            weight_bytes: outline.weight_bytes,
            // A shape may be known only once its constants are folded, and every version must count alike.
            flops: if outline.uncosted().is_some() {
                Outline::new(&passes::fold_constants(model)?.model, &self.bindings).flops()
            } else {
                outline.flops()
            },
            seconds: self.host.time_steadily(|| self.run_timed(engine))?,
            dims: Vec::from_iter(outline.dims.iter().map(|dim| format!("{} {}", dim.name, dim.size)))
                .join(", "),
        })
    }

    fn run_held_out(&self, engine: &Engine, status: &str) -> Result<Vec<Values>, String> {
        let batches = &self.samples.held_out;
        let run = |(at, batch)| {
            self.host.tell(&format!("{status}: batch {at} of {}", batches.len()));
            engine
                .run(batch)
                .map_err(|cause| if self.samples.is_random { self.with_sizes(cause) } else { cause })
        };
        (1..).zip(batches).map(run).collect()
    }

    pub(crate) fn run_timed(&self, engine: &Engine) -> Result<Values, String> {
        engine.run(&self.timed).map_err(|cause| self.with_sizes(cause))
    }

    pub(crate) fn with_sizes(&self, cause: String) -> String {
        if self.assumed.is_empty() || !cause.starts_with(DOES_NOT_RUN) {
            return cause;
        }
        format!("{cause}. It was assumed that {}: try binding other sizes", self.assumed.join(" and "))
    }

    fn original_outputs(&self) -> Result<&[Values], String> {
        if let Some(outputs) = self.original_outputs.get() {
            return Ok(outputs);
        }
        let outputs =
            self.run_held_out(&Engine::new(&self.original, Mode::Optimised)?, "Running the original")?;
        Ok(self.original_outputs.get_or_init(|| outputs))
    }

    fn quality(&self, outputs: &[Values]) -> Result<Quality, String> {
        let name = &self.original.graph.outputs[0].name;
        let firsts = Vec::from_iter(outputs.iter().filter_map(|batch| batch.get(name)));
        match &self.samples.labels {
            Some(labels) => Quality::accuracy(&firsts, labels),
            None => {
                let originals = self.original_outputs()?.iter().filter_map(|batch| batch.get(name));
                Ok(Quality::similarity(&firsts, &Vec::from_iter(originals)))
            }
        }
    }

    /// For a step whose result depends on the samples.
    pub(crate) fn caution(&self) -> Option<String> {
        let caution = "It was fitted to random inputs, which are unlike real ones. Bring samples of your own for a model that you will use.";
        self.samples.is_random.then(|| caution.to_owned())
    }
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
            format!(
                "{} is {lost:.2} points below the original's, and the gate allows {allowed}",
                self.original.title().to_lowercase()
            )
        })
    }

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

    /// Each stage's name and figures.
    pub fn stages(&self) -> Vec<(&'static str, &Figures)> {
        match &self.midway {
            Some(pruned) => vec![("Before", &self.before), ("Pruned", pruned), ("Refitted", &self.after)],
            None => vec![("Before", &self.before), ("After", &self.after)],
        }
    }
}
