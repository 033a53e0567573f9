//! A scenario's givens, under the letters that the formulas use, and the parameter count that follows from
//! them.

use crate::Unit::{Bytes, BytesPerSecond, Count, FlopsPerSecond, Seconds};
use crate::anatomy::{Anatomy, FeedForward, Routing, Work};
use crate::letters::Letters;
use crate::split::{HOP_SECONDS, Split};
use crate::{Model, Roof, Scenario, Term};

/// A scenario's inputs as terms, under the letters that the formulas use. Every other figure follows from
/// them.
///
/// `F`, `N`, `K`, `H`, `E` and `k` are those of the first part that has each, and a bare 1 if none does. They are
/// there to be shown: the figures come from every part's own sizes.
#[derive(Clone)]
pub struct Symbols {
    /// Whether the model generates a token at a time with a KV cache, rather than being an encoder.
    pub is_decoder: bool,
    /// Whether any layer has a mixture of experts.
    pub has_experts: bool,
    /// Whether attention writes its scores to memory, rather than being one fused kernel.
    pub stores_scores: bool,
    /// Whether a decoder's batch must leave room for its live activations, and not only for its cache.
    pub counts_activations: bool,
    /// `L`: the number of layers.
    pub layers: Term,
    /// `D`: the model's width, or hidden size.
    pub width: Term,
    /// `F`: the size of the MLP's inner layer.
    pub mlp_width: Term,
    /// `N`: the number of query heads.
    pub heads: Term,
    /// `K`: the number of key-value heads.
    pub kv_heads: Term,
    /// `H`: the number of values in one head's query, key or value.
    pub head_size: Term,
    /// `V`: the number of tokens in the vocabulary.
    pub vocabulary: Term,
    /// `E`: the number of experts in a layer. In a dense model it is a bare 1, which formulas leave out.
    pub experts: Term,
    /// `k`: the number of experts that each token uses. If that is 1 it is bare, and formulas leave it out.
    pub active_experts: Term,
    /// `P`: the number of parameters, with all the experts, and with tied matrices counted once.
    pub parameters: Term,
    /// `P_active`: the number of parameters that each token uses. In a dense model it is `P` itself.
    pub active_parameters: Term,
    /// `C`: one chip's peak for the activations' type, in FLOPs a second.
    pub peak: Term,
    /// `W`: one chip's memory bandwidth, in bytes a second.
    pub bandwidth: Term,
    /// `R`: one chip's memory, in bytes.
    pub memory: Term,
    /// `link`: the bytes a second at which each chip can send to those that split its matrices. `None` if the chip has no link.
    pub link: Option<Term>,
    /// `hop`: the seconds that a message takes to pass between neighbouring chips.
    pub hop: Term,
    /// `n`: the number of chips. With one chip it is a bare 1, which formulas leave out.
    pub chips: Term,
    /// `B`: the number of sequences in the batch.
    pub batch: Term,
    /// `T`: the number of tokens in each sequence.
    pub context: Term,
    /// `w`: the size of a weight, in bytes.
    pub weight_size: Term,
    /// `a`: the size of an activation, in bytes.
    pub activation_size: Term,
    /// `q`: the size of one element of a cached key or value, in bytes.
    pub kv_size: Term,
    /// `limit`: the longest that one step may take, in seconds.
    pub latency_limit: Term,
    /// `w_rest`: the size of a weight outside the routed experts, in bytes. `None` if that is `w` too.
    pub other_weight_size: Option<Term>,
    /// How many blocks of a layer add to the residual stream.
    pub blocks: f64,
    /// How the chips share the model, and the links between them.
    pub split: Split,
    /// What the layers hold and do.
    pub parts: Parts,
}

/// The parts of a model's layers, as terms.
#[derive(Clone)]
pub struct Parts(Vec<Anatomy>);

impl Symbols {
    /// Makes the symbols of a scenario, which must pass [`Scenario::validate`]. What follows from them keeps
    /// its working.
    pub fn new(scenario: &Scenario) -> Self {
        Self::with(scenario, &mut Letters::new(false))
    }

    /// Makes the symbols as bare numbers. What follows from them has its value and no working, which is
    /// cheaper.
    pub fn bare(scenario: &Scenario) -> Self {
        Self::with(scenario, &mut Letters::new(true))
    }

    fn with(scenario: &Scenario, letters: &mut Letters) -> Self {
        let Scenario { chip, model, latency_limit, .. } = scenario;
        let layers = letters.count("L", "layers", model.layers);
        let width = letters.count("D", "width", model.width);
        let parts = model.parts.iter().map(|part| Anatomy::new(part, model, [&layers, &width], letters));
        let parts = Parts(parts.collect());
        let routing = parts.routed().next().map(|(_, _, routing)| routing.clone());
        let mut symbols = Self {
            is_decoder: model.is_decoder,
            has_experts: routing.is_some(),
            stores_scores: scenario.stores_scores,
            counts_activations: true,
            mlp_width: letters.first("F"),
            heads: letters.first("N"),
            kv_heads: letters.first("K"),
            head_size: letters.first("H"),
            vocabulary: letters.count("V", "vocabulary", model.vocabulary),
            experts: routing.as_ref().map_or(1.0.into(), |it| it.experts.clone()),
            active_experts: routing.map_or(1.0.into(), |it| it.active),
            parameters: 0.0.into(),
            active_parameters: 0.0.into(),
            peak: letters.given("C", "peak of a chip", scenario.peak().unwrap_or(f64::NAN), FlopsPerSecond),
            bandwidth: letters.given("W", "memory bandwidth of a chip", chip.bandwidth, BytesPerSecond),
            memory: letters.given("R", "memory of a chip", chip.memory, Bytes),
            link: chip
                .link_among(scenario.tensor_chips())
                .map(|link| letters.given("link", "link between chips, one way", link, BytesPerSecond)),
            hop: letters.given("hop", "latency of a hop between chips", HOP_SECONDS, Seconds),
            chips: letters.unless_one("n", "chips", scenario.chips),
            batch: letters.count("B", "batch", scenario.batch),
            context: letters.count("T", "tokens in each sequence", scenario.context),
            weight_size: letters.given("w", "size of a weight", scenario.weights.bytes(), Bytes),
            activation_size: letters.given("a", "size of an activation", scenario.activations.bytes(), Bytes),
            kv_size: letters.given("q", "size of a cached key or value", scenario.kv.bytes(), Bytes),
            latency_limit: letters.given("limit", "latency limit for a step", *latency_limit, Seconds),
            other_weight_size: scenario.weights_outside_experts().map(|dtype| {
                letters.given("w_rest", "size of a weight outside the routed experts", dtype.bytes(), Bytes)
            }),
            blocks: model.blocks.into(),
            split: Split::new(scenario, letters),
            layers,
            width,
            parts,
        };
        symbols.parameters = symbols.count_parameters(model, letters).named("P", "parameters", Count);
        symbols.active_parameters = symbols.count_active_parameters();
        symbols
    }

    /// The number of weights in the matrices of the model's first two parts that have any. If its layers are
    /// all alike, those are a layer's attention and its MLP.
    pub fn layer_matrices(&self) -> [Term; 2] {
        let mut matrices = self.parts.0.iter().filter_map(|part| part.matrices.clone());
        [(); 2].map(|()| matrices.next().unwrap_or(0.0.into()))
    }

    /// The number of weights in the matrices of all the layers.
    pub(crate) fn matrices(&self) -> Term {
        self.parts.0.iter().filter_map(|part| Some(&part.layers * part.matrices.as_ref()?)).sum()
    }

    fn count_parameters(&self, model: &Model, letters: &mut Letters) -> Term {
        let with_vectors = self.parts.0.iter().filter(|part| !part.vectors.is_empty());
        let vectors: Term =
            with_vectors.map(|part| &part.layers * part.vectors.iter().cloned().sum::<Term>()).sum();
        let mut rows = if model.is_tied { 1.0 } else { 2.0 } * &self.vocabulary;
        let learned_rows = model.positions.saturating_add(model.token_types);
        if learned_rows > 0 {
            rows = rows + letters.count("Z", "rows of learned positions and token types", learned_rows);
        }
        let others = letters.given("P_last", "last norm, and the like", model.other_parameters as f64, Count);
        self.matrices()
            + vectors.named("P_other", "the layers' norms, biases and tables", Count)
            + (rows * &self.width + others).named("P_rest", "embeddings, head and last norm", Count)
    }

    fn count_active_parameters(&self) -> Term {
        if !self.has_experts {
            return self.parameters.clone();
        }
        let unused =
            self.parts.routed().map(|(layers, _, it)| layers * &it.parameters * (&it.experts - &it.active));
        (&self.parameters - unused.sum::<Term>()).named("P_active", "parameters that each token uses", Count)
    }

    /// The size of a weight that is in no routed expert, in bytes.
    pub(crate) fn dense_weight_size(&self) -> &Term {
        self.other_weight_size.as_ref().unwrap_or(&self.weight_size)
    }

    /// The roofline of all the chips together.
    pub fn roof(&self) -> Roof {
        Roof { peak: &self.chips * &self.peak, bandwidth: &self.chips * &self.bandwidth }
    }
}

impl Parts {
    /// Each piece of work, with the number of layers that do it.
    pub(crate) fn work(&self) -> impl Iterator<Item = (&Term, &Work)> {
        self.0.iter().flat_map(|part| part.work.iter().map(|work| (&part.layers, work)))
    }

    /// Each set of routed experts, with the number of layers that have it.
    pub(crate) fn routed(&self) -> impl Iterator<Item = (&Term, &FeedForward, &Routing)> {
        self.work().filter_map(|(layers, work)| match work {
            Work::Mlp(mlp) => Some((layers, mlp, mlp.routing.as_ref()?)),
            _ => None,
        })
    }
}
