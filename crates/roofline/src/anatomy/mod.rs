//! What each kind of [`Part`] holds and does, as terms. Every figure is a sum over these, so nothing after
//! this module asks which kind of part it has.

mod attention;
mod mlp;
mod recurrence;

use crate::Unit::Count;
use crate::letters::Letters;
use crate::{LayerEmbedding, LayerPart, Model, Norms, Part, Streams, Term};

/// One part of a layer, taken apart.
#[derive(Clone)]
pub(crate) struct Anatomy {
    /// How many layers have the part.
    pub layers: Term,
    /// The weights of its matrices in one layer, with all its experts. `None` if it has none.
    pub matrices: Option<Term>,
    /// Its other parameters in one layer: norms, biases, convolutions and tables.
    pub vectors: Vec<Term>,
    /// What it does to each token, in order.
    pub work: Vec<Work>,
}

/// One piece of a part's work. Pieces with the same `operation` are added up in the table of operations.
#[derive(Clone)]
pub(crate) enum Work {
    /// So many norms of the hidden values.
    Norms(f64),
    /// A row of so many values is read from a table.
    Lookup(Term),
    /// A matmul with one matrix of weights.
    Projection { operation: &'static str, inputs: Term, outputs: Term },
    /// Attention over a cache.
    Attention(Cache),
    /// An update of a state of fixed size.
    Recurrence(State),
    /// A dense MLP, or a set of routed experts.
    Mlp(FeedForward),
}

/// The entries that attention reads, and what it does with each.
#[derive(Clone)]
pub(crate) struct Cache {
    pub operation: &'static str,
    /// How many vectors an entry has: 2 for a key and a value, or 1.
    pub vectors: f64,
    /// The values in each of those vectors.
    pub size: Term,
    /// How many tokens share an entry.
    pub stride: Term,
    /// The most tokens that are kept.
    pub window: Option<Term>,
    /// The most entries that a query reads.
    pub selected: Option<Term>,
    /// Whether the layer stores the entries, rather than reading another layer's.
    pub is_owned: bool,
    /// Whether tensor parallelism can split the entries by head. If not, every chip needs all of them.
    pub splits_by_head: bool,
    pub heads: Term,
    /// The values of one head's query and of its result, together.
    pub head_traffic: Term,
    /// The multiply-adds of one head's query with one entry, in a prefill.
    pub prefill_products: Term,
    /// The same in a decode step.
    pub decode_products: Term,
}

/// The state that a recurrence keeps for each sequence.
#[derive(Clone)]
pub(crate) struct State {
    pub operation: &'static str,
    /// The values in the heads' matrices, which are kept in fp32.
    pub values: Term,
    /// The convolution's latest inputs, which are kept as activations. `None` if it has no convolution.
    pub convolution: Option<Term>,
    /// How many multiply-adds each value of the state takes for a token.
    pub products: f64,
    /// The activations that are read and written for a token.
    pub traffic: Term,
}

/// A dense MLP, or a set of routed experts.
#[derive(Clone)]
pub(crate) struct FeedForward {
    /// The operations that its first matrices and its last count towards.
    pub operations: [&'static str; 2],
    pub inputs: Term,
    pub width: Term,
    /// 3 with a gate, and otherwise 2.
    pub matrices: f64,
    pub routing: Option<Routing>,
}

#[derive(Clone)]
pub(crate) struct Routing {
    pub experts: Term,
    pub active: Term,
    /// The parameters of one expert, with its biases.
    pub parameters: Term,
}

/// A part that is being taken apart.
struct Builder<'a> {
    letters: &'a mut Letters,
    /// The model's width.
    width: Term,
    vectors: Vec<Term>,
    work: Vec<Work>,
}

impl Anatomy {
    /// Takes one of `model`'s parts apart. `layers` and `width` are the model's own terms.
    pub fn new(part: &LayerPart, model: &Model, [layers, width]: [&Term; 2], letters: &mut Letters) -> Self {
        let mut builder = Builder { letters, width: width.clone(), vectors: Vec::new(), work: Vec::new() };
        let (symbol, name, matrices) = match &part.part {
            Part::Norms(norms) => ("L_norm", "layers with these norms", builder.norms(norms)),
            Part::Indexer(indexer) => ("L_index", "layers with an indexer", Some(builder.indexer(indexer))),
            Part::Attention(it) if it.reach.tokens().is_some() => {
                ("L_S", "layers that attend to some tokens", Some(builder.attention(it)))
            }
            Part::Attention(it) => {
                ("L_full", "layers that attend to every token", Some(builder.attention(it)))
            }
            Part::LatentAttention(it) => ("L_attn", "layers with latent attention", Some(builder.latent(it))),
            Part::CompressedAttention(it) => {
                ("L_attn", "layers with this attention", Some(builder.compressed(it)))
            }
            Part::Recurrence(it) => ("L_state", "layers with a fixed state", Some(builder.recurrence(it))),
            Part::Mlp(mlp) => ("L_mlp", "layers with a dense MLP", Some(builder.dense(mlp))),
            Part::Experts(experts) => {
                let has_dense = model.parts.iter().any(|it| matches!(it.part, Part::Mlp(_)));
                ("L_E", "layers with experts", Some(builder.experts(experts, has_dense)))
            }
            Part::LayerEmbedding(it) => {
                ("L_emb", "layers with embeddings", Some(builder.layer_embedding(it)))
            }
            Part::Streams(it) => ("L_mix", "layers that mix streams", Some(builder.streams(it))),
        };
        let Builder { vectors, work, .. } = builder;
        let layers = if part.layers == model.layers {
            layers.clone()
        } else {
            letters.count(symbol, name, part.layers)
        };
        Self { layers, matrices: matrices.map(|it| letters.distinct(it)), vectors, work }
    }
}

impl Builder<'_> {
    /// Adds a matmul to the work, and gives the number of its weights.
    fn project(
        &mut self,
        operation: &'static str,
        inputs: impl Into<Term>,
        outputs: impl Into<Term>,
    ) -> Term {
        let (inputs, outputs) = (inputs.into(), outputs.into());
        let weights = &inputs * &outputs;
        self.work.push(Work::Projection { operation, inputs, outputs });
        weights
    }

    /// Like [`Self::project`], from the model's width.
    fn project_in(&mut self, operation: &'static str, outputs: impl Into<Term>) -> Term {
        self.project(operation, self.width.clone(), outputs)
    }

    /// Like [`Self::project`], to the model's width.
    fn project_out(&mut self, operation: &'static str, inputs: impl Into<Term>) -> Term {
        self.project(operation, inputs, self.width.clone())
    }

    fn norms(&mut self, &Norms { count, has_bias }: &Norms) -> Option<Term> {
        self.vectors.push(f64::from(count) * if has_bias { 2.0 } else { 1.0 } * &self.width);
        self.work.push(Work::Norms(count.into()));
        None
    }

    fn layer_embedding(&mut self, embedding: &LayerEmbedding) -> Term {
        const OPERATION: &str = "Per-layer inputs";
        let rows = self.letters.count("V_emb", "rows of a layer's own embeddings", embedding.vocabulary);
        let size = self.letters.count("D_emb", "width of a layer's own embeddings", embedding.size);
        self.vectors.extend([rows * &size, self.width.clone()]);
        self.work.push(Work::Lookup(size.clone()));
        // One matrix projects the token's main embedding, and one makes the gate.
        let weights = self.project_in(OPERATION, 2.0 * &size) + self.project_out(OPERATION, size);
        weights.named("P_emb", "weights that bring in a layer's own embedding", Count)
    }

    fn streams(&mut self, streams: &Streams) -> Term {
        const OPERATION: &str = "Mixing the streams";
        let (Streams::HyperConnections { count } | Streams::AltUp { count, .. }) = *streams;
        let count = self.letters.count("M_s", "residual streams", count);
        let weights = match *streams {
            Streams::HyperConnections { .. } => {
                // Each of the two blocks weighs the streams into it, out of it and into one another.
                let coefficients = 2.0 * (2.0 + &count) * &count;
                self.vectors.push(&coefficients + 6.0);
                self.project(OPERATION, count * &self.width, coefficients)
            }
            Streams::AltUp { rank, .. } => {
                let rank = self.letters.count("r_res", "rank of the residual branch", rank);
                self.vectors.push(3.0 * &self.width + &count * &count * (1.0 + &count));
                self.project_in(OPERATION, count + &rank) + self.project_out(OPERATION, rank)
            }
        };
        weights.named("P_mix", "weights that mix a layer's streams", Count)
    }
}
