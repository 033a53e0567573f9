//! A model with its samples: what every later version is measured on, and against.

use std::cell::OnceCell;
use std::rc::Rc;

use cyclelab_graph::onnx::Tensor;
use cyclelab_graph::{Bindings, Model, Outline, Shapes};

use crate::engine::{Engine, Mode, RunError};
use crate::runner::Runner;
use crate::samples::{Samples, random_batch};
use crate::size_limits::{are_sizes_foreseeable, check_sizes};
use crate::support::check_supported;
use crate::values::{self, Values};
use crate::{Data, Figures, Host, Quality, library, passes};

/// A model as it was opened, with its samples. Every later version is measured on those, and against it.
pub struct Lab {
    pub(crate) host: Rc<dyn Host>,
    pub(crate) samples: Samples,
    pub(crate) bindings: Bindings,
    /// A batch at those sizes.
    pub(crate) timed: Values,
    /// Those of them that were not given, such as `batch is 1`.
    assumed: Vec<String>,
    pub(crate) original: Model,
    pub(crate) original_outputs: OnceCell<Vec<Values>>,
}

impl Lab {
    /// Opens a model at the sizes in `bindings`. With no `data`, it takes the model's own samples if it is a
    /// bundled one, and otherwise random inputs. It fails if the model cannot be run, or the samples do not fit
    /// it.
    pub fn new(
        host: Rc<dyn Host>,
        original: Model,
        bindings: &Bindings,
        data: Option<Data>,
    ) -> Result<Self, String> {
        if let Some(cause) = original.damage.first() {
            return Err(cause.clone());
        }
        check_supported(&original)?;
        let unbound = original.dims(bindings).into_iter().filter(|dim| dim.is_assumed());
        let assumed = unbound.map(|dim| format!("`{}` is {}", dim.name, dim.size)).collect();
        let bindings = original.complete(bindings);
        let shapes = Shapes::infer(&original, &bindings);
        check_sizes(&original.graph, &shapes)?;
        let samples = match data.or_else(|| library::data_of(&original)) {
            Some(data) => Samples::read(&original, data)?,
            None => {
                let input_bytes: u64 =
                    original.graph.required_inputs().filter_map(|input| shapes.bytes(&input.name)).sum();
                // Large inputs count as much work, so that few of them are kept.
                let work = Outline::new(&original, &bindings).flops().max(1000 * input_bytes);
                Samples::random(&original, &shapes, work as f64)?
            }
        };
        let timed = random_batch(&original, &shapes, &mut fastrand::Rng::with_seed(0))?;
        Ok(Self { host, samples, bindings, timed, assumed, original, original_outputs: OnceCell::new() })
    }

    /// Measures the quality, size and speed of `model`, which is the original or a version of it.
    pub fn figures(&self, model: &Model) -> Result<Figures, String> {
        self.figures_of(model, &self.run_held_out(model, "Measuring the model")?)
    }

    /// What a model gives for the first batch of samples, in the engine's types. A sequence gives each of its items.
    pub fn outputs(&self, model: &Model) -> Result<Vec<Tensor>, String> {
        let batch = Runner::new(model)?.run(&self.samples.held_out[0])?;
        let outputs = model.graph.outputs.iter().filter_map(|output| batch.get(&output.name));
        let tensors = outputs.flat_map(values::tensors);
        Ok(tensors.filter_map(|it| values::to_stored(&it, values::element(&it))).collect())
    }

    pub(crate) fn figures_of(&self, model: &Model, outputs: &[Values]) -> Result<Figures, String> {
        let outline = Outline::of_nodes(model, &self.bindings);
        // A shape may be known only once its constants are folded, and every version must count alike.
        let folded = outline.uncosted().map(|_| passes::fold_constants(model)).transpose()?;
        let folded = folded.map(|folded| Outline::of_nodes(&folded.model, &self.bindings));
        let costed = folded.as_ref().unwrap_or(&outline);
        Ok(Figures {
            quality: self.quality(outputs)?,
            samples: self.samples.description.clone(),
            operations: outline.operations.len(),
            parameters: outline.parameters,
            weight_bytes: outline.weight_bytes,
            flops: costed.flops(),
            seconds: self.time_a_run(model)?,
            dims: Vec::from_iter(outline.dims.iter().map(|dim| format!("{} {}", dim.name, dim.size)))
                .join(", "),
            uncosted: costed.operations.iter().filter(|operation| operation.cost.is_none()).count(),
        })
    }

    pub(crate) fn run_held_out(&self, model: &Model, status: &str) -> Result<Vec<Values>, String> {
        self.host.tell(status);
        let (runner, batches) = (Runner::new(model)?, &self.samples.held_out);
        let run = |(at, batch)| {
            self.host.tell(&format!("{status}: batch {at} of {}", batches.len()));
            runner
                .run(batch)
                .map_err(|cause| if self.samples.is_random { self.with_sizes(cause) } else { cause.into() })
        };
        let outputs: Vec<_> = (1..).zip(batches).map(run).collect::<Result<_, _>>()?;
        if model.graph == self.original.graph {
            self.original_outputs.get_or_init(|| outputs.clone());
        }
        Ok(outputs)
    }

    /// The seconds that the whole graph takes: optimised, unless the engine fails to optimise it.
    pub(crate) fn time_a_run(&self, model: &Model) -> Result<f64, String> {
        self.rehearse(model)?;
        let engine = Engine::new(model, Mode::Optimised).or_else(|_| Engine::new(model, Mode::AsLoaded))?;
        self.run_timed(&engine)?;
        self.host.time_steadily(|| self.run_timed(&engine))
    }

    /// Makes sure that every value of a timed run will fit, since the engine that is timed checks none.
    pub(crate) fn rehearse(&self, model: &Model) -> Result<(), String> {
        if !are_sizes_foreseeable(model) {
            Runner::new(model)?.run(&self.timed).map_err(|cause| self.with_sizes(cause))?;
        }
        Ok(())
    }

    pub(crate) fn run_timed(&self, engine: &Engine) -> Result<Values, String> {
        engine.run(&self.timed).map_err(|cause| self.with_sizes(cause))
    }

    /// The message for a failed run on made-up inputs, which names any sizes that were assumed for them.
    pub(crate) fn with_sizes(&self, error: RunError) -> String {
        if self.assumed.is_empty() || matches!(error, RunError::Refused(_)) {
            return error.into();
        }
        let assumed = self.assumed.join(" and ");
        format!("{}. It was assumed that {assumed}: try binding other sizes", String::from(error))
    }

    pub(crate) fn original_outputs(&self) -> Result<&[Values], String> {
        if let Some(outputs) = self.original_outputs.get() {
            return Ok(outputs);
        }
        let outputs = self.run_held_out(&self.original, "Running the original")?;
        Ok(self.original_outputs.get_or_init(|| outputs))
    }

    pub(crate) fn quality(&self, outputs: &[Values]) -> Result<Quality, String> {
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
