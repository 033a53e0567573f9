//! A model being served on some chips. Links hold one whole, so a new field needs a default or a new version.

use cyclelab_source::words::count;
use serde::{Deserialize, Serialize};

use crate::{Chip, DType, Model, Unit};

/// A model being served on some chips: every input of the calculator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// The kind of chip that the model runs on.
    pub chip: Chip,
    /// The model that is served.
    pub model: Model,
    /// How many chips share the model, in all.
    pub chips: u32,
    /// The degree of pipeline parallelism: how many stages the layers are divided into.
    pub stages: u32,
    /// The degree of expert parallelism: how many groups a stage's chips form. Each group has its share of the
    /// routed experts and of the sequences, and a copy of every other weight.
    pub expert_groups: u32,
    /// How many sequences are processed together.
    pub batch: u32,
    /// The number of tokens in each sequence.
    pub context: u32,
    /// The type that the weights are stored in.
    pub weights: DType,
    /// The type that matmuls run in, and so the peak that they have.
    pub activations: DType,
    /// The type that the KV cache is stored in.
    pub kv: DType,
    /// Whether attention writes its scores to memory, rather than being one fused kernel.
    pub stores_scores: bool,
    /// The longest that one step may take, in seconds.
    pub latency_limit: f64,
    /// How long the model takes to compile, in seconds.
    pub compile_time: f64,
    /// The seconds that one step takes before it is compiled, if that has been measured.
    pub eager_step: Option<f64>,
    /// What one chip costs for an hour, in dollars, if the person has said.
    pub price: Option<f64>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self::of("Llama 3 8B", "H100")
    }
}

impl Scenario {
    /// Makes a scenario of one sequence on one chip, in the chip's 16-bit type but for what the model has
    /// quantised. The context is 4,096 tokens, or as many as the model has learned positions for.
    pub fn new(model: Model, chip: Chip) -> Self {
        let dtype = chip.half_type();
        Self {
            chips: 1,
            stages: 1,
            expert_groups: 1,
            batch: 1,
            context: if model.positions > 0 { model.positions } else { 4096 },
            weights: model.quantised_weights().unwrap_or(dtype),
            activations: dtype,
            kv: model.quantised_kv().unwrap_or(dtype),
            stores_scores: false,
            latency_limit: 0.05,
            compile_time: 60.0,
            eager_step: None,
            price: None,
            chip,
            model,
        }
    }

    /// Makes a scenario as [`Self::new`] does, from the names of a model and a chip. It panics unless both
    /// are in the library.
    pub fn of(model: &str, chip: &str) -> Self {
        Self::new(
            Model::find(model).expect("it is in the library"),
            Chip::find(chip).expect("it is in the library"),
        )
    }

    /// The same scenario with another model. The context is cut to fit a table of learned positions. A
    /// quantised model brings its types with it, and they go back to the chip's 16-bit type when it is
    /// replaced. Parallelism that the new model cannot have is turned off.
    pub fn with_model(&self, model: Model) -> Self {
        let context = if model.positions > 0 { self.context.min(model.positions) } else { self.context };
        let follow = |chosen: DType, quantised: fn(&Model) -> Option<DType>| {
            let came_with_the_old = quantised(&self.model) == Some(chosen);
            quantised(&model).unwrap_or(if came_with_the_old { self.chip.half_type() } else { chosen })
        };
        let weights = follow(self.weights, Model::quantised_weights);
        let kv = follow(self.kv, Model::quantised_kv);
        let stages = if self.stages <= model.layers { self.stages } else { 1 };
        let has_enough = model.experts().is_some_and(|experts| experts.count >= self.expert_groups);
        let expert_groups = if has_enough { self.expert_groups } else { 1 };
        Self { model, context, weights, kv, stages, expert_groups, ..self.clone() }
    }

    /// The same scenario on another number of chips. Stages and expert groups that no longer divide them are
    /// turned off.
    pub fn with_chips(&self, chips: u32) -> Self {
        let stages = if chips.is_multiple_of(self.stages) { self.stages } else { 1 };
        let expert_groups =
            if (chips / stages).is_multiple_of(self.expert_groups) { self.expert_groups } else { 1 };
        Self { chips, stages, expert_groups, ..self.clone() }
    }

    /// The degree of tensor parallelism: how many chips split each matrix of one group in one stage.
    pub fn tensor_chips(&self) -> u32 {
        self.chips / self.stages / self.expert_groups
    }

    /// A phrase that says how the chips share the model, such as `4 tensor × 2 pipeline`.
    pub fn describe_split(&self) -> String {
        let degrees =
            [(self.tensor_chips(), "tensor"), (self.expert_groups, "expert"), (self.stages, "pipeline")];
        let used = degrees.into_iter().filter(|(degree, _)| *degree > 1);
        let phrase = Vec::from_iter(used.map(|(degree, kind)| format!("{degree} {kind}"))).join(" × ");
        if phrase.is_empty() { "one chip".to_owned() } else { phrase }
    }

    /// The type of the weights outside the routed experts, if the checkpoint keeps them wider and its own
    /// type is still the one that is chosen.
    pub fn weights_outside_experts(&self) -> Option<DType> {
        self.model.quantisation.as_ref().filter(|it| it.weights == Some(self.weights))?.outside_experts
    }

    /// The same scenario on another chip. If that chip cannot compute in the activations' type, its own
    /// 16-bit type takes that type's place, in the weights and the KV cache too.
    pub fn with_chip(&self, chip: Chip) -> Self {
        let is_lost = |dtype| dtype == self.activations && !chip.peaks.contains_key(&dtype);
        let swap = |dtype| if is_lost(dtype) { chip.half_type() } else { dtype };
        let [weights, activations, kv] = [self.weights, self.activations, self.kv].map(swap);
        Self { weights, activations, kv, chip, ..self.clone() }
    }

    /// Whether the context is longer than the model has positions for.
    pub fn is_past_positions(&self) -> bool {
        self.model.max_context().is_some_and(|max_context| self.context > max_context)
    }

    /// One chip's peak for the activations' type, in operations a second. `None` if it cannot compute in that
    /// type.
    pub fn peak(&self) -> Option<f64> {
        self.chip.peaks.get(&self.activations).copied()
    }

    /// Checks that the model's sizes agree, that the chip has a peak for the activations, and that each input
    /// is within bounds that keep every figure finite.
    pub fn validate(&self) -> Result<(), String> {
        self.model.validate()?;
        let Chip { name, peaks, memory, bandwidth, link, network, node_size, .. } = &self.chip;
        let dtype = self.activations.name();
        let no_peak = || format!("the {name} has no peak for {dtype}; give one, or compute in another type");
        let mut bounded = vec![
            ("the peak", self.peak().ok_or_else(no_peak)?, Unit::FlopsPerSecond, 1.0..=1e21),
            ("the bandwidth", *bandwidth, Unit::BytesPerSecond, 1.0..=1e18),
            ("the memory", *memory, Unit::Bytes, 1.0..=1e18),
            ("the link", link.unwrap_or(1.0), Unit::BytesPerSecond, 1.0..=1e18),
            ("the number of chips", self.chips.into(), Unit::Count, 1.0..=1e6),
            ("the number of stages", self.stages.into(), Unit::Count, 1.0..=1e6),
            ("the number of expert groups", self.expert_groups.into(), Unit::Count, 1.0..=1e6),
            ("the network", network.unwrap_or(1.0), Unit::BytesPerSecond, 1.0..=1e18),
            ("the number of chips in a node", node_size.unwrap_or(1).into(), Unit::Count, 1.0..=1e6),
            ("the price", self.price.unwrap_or(0.0), Unit::Dollars, 0.0..=1e6),
            ("the batch", self.batch.into(), Unit::Count, 1.0..=1e9),
            ("the context", self.context.into(), Unit::Count, 1.0..=1e9),
            ("the latency limit", self.latency_limit, Unit::Seconds, 1e-9..=1e6),
            ("the time to compile", self.compile_time, Unit::Seconds, 0.0..=1e6),
            ("the eager step", self.eager_step.unwrap_or(1.0), Unit::Seconds, 1e-9..=1e6),
        ];
        bounded.extend(peaks.values().map(|&peak| ("each peak", peak, Unit::FlopsPerSecond, 1.0..=1e21)));
        let outside = bounded.iter().find(|(_, value, _, range)| !range.contains(value));
        let Some((what, _, unit, range)) = outside else { return self.validate_split() };
        Err(format!("{what} must be from {} to {}", unit.text(*range.start()), unit.text(*range.end())))
    }

    fn validate_split(&self) -> Result<(), String> {
        let Self { chips, stages, expert_groups, .. } = *self;
        let experts = self.model.experts().map(|experts| experts.count);
        if expert_groups > 1 && experts.is_none() {
            Err("expert parallelism needs a model that has experts, and this one is dense".to_owned())
        } else if let Some(experts) = experts.filter(|&experts| experts < expert_groups) {
            Err(format!("{} cannot fill {expert_groups} expert groups", count(experts, "expert")))
        } else if stages > self.model.layers {
            Err(format!("{} cannot fill {stages} pipeline stages", count(self.model.layers, "layer")))
        } else if !chips.is_multiple_of(stages.saturating_mul(expert_groups)) {
            Err(format!(
                "{} cannot be divided into {} of {}; give a number of chips that is a multiple of both together",
                count(chips, "chip"),
                count(stages, "pipeline stage"),
                count(expert_groups, "expert group")
            ))
        } else {
            Ok(())
        }
    }
}
