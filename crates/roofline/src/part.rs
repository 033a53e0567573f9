//! The parts that a model's layers are made of, by their sizes.

use cyclelab_source::words::{count, grouped};
use serde::{Deserialize, Serialize};

/// A part, and how many of a model's layers have it. The order of the layers changes no figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerPart {
    /// How many layers have the part.
    pub layers: u32,
    /// The part that each of them has.
    pub part: Part,
}

/// One part of a layer. The variants are in the order in which a layer runs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// The norms of the hidden values.
    Norms(Norms),
    /// The scorer that picks the tokens which sparse attention reads.
    Indexer(Indexer),
    /// Multi-head or grouped-query attention.
    Attention(Attention),
    /// Attention that caches one low-rank vector for each token.
    LatentAttention(LatentAttention),
    /// Attention that caches a short window, and one entry for each block of older tokens.
    CompressedAttention(CompressedAttention),
    /// Linear attention or a Mamba layer, which keeps a state of fixed size in place of a cache.
    Recurrence(Recurrence),
    /// An MLP that every token passes through.
    Mlp(Mlp),
    /// A router, and the MLPs that it chooses among.
    Experts(Experts),
    /// A table of embeddings that the layer has to itself.
    LayerEmbedding(LayerEmbedding),
    /// Several residual streams, and the matrices that mix them.
    Streams(Streams),
}

/// The norms of a layer's hidden values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Norms {
    /// How many norms the layer has.
    pub count: u32,
    /// Whether each has a bias as well as a scale, as a layer norm does.
    pub has_bias: bool,
}

/// Which of the earlier tokens a query attends to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// All of them.
    #[default]
    Full,
    /// The latest so many. No others are cached.
    Sliding(u32),
    /// Those of its own chunk, which has so many. No others are cached.
    Chunked(u32),
    /// So many, which an [`Indexer`] picks. Every token is cached.
    Sparse(u32),
}

/// Multi-head or grouped-query attention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Attention {
    /// Which tokens a query attends to.
    pub reach: Reach,
    /// The number of query heads.
    pub heads: u32,
    /// The number of key-value heads, which must divide `heads`.
    pub kv_heads: u32,
    /// The number of values in one head's query, key or value.
    pub head_size: u32,
    /// Where the keys and values come from.
    pub kv_source: KvSource,
    /// The norms of the queries and keys, if there are any.
    pub qk_norm: Option<QkNorm>,
    /// Whether the Q, K and V projections have biases.
    pub has_qkv_bias: bool,
    /// Whether the output projection has a bias.
    pub has_output_bias: bool,
    /// Whether a further projection, as wide as the queries, gates the heads' output.
    pub has_output_gate: bool,
    /// Whether each head has a learned logit that takes a share of its softmax.
    pub has_sinks: bool,
}

/// Where a layer's keys and values come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KvSource {
    /// Each has a projection.
    #[default]
    TwoProjections,
    /// One projection gives both. They are normalised differently, so both are cached.
    OneProjection,
    /// They are read from an earlier layer's cache.
    EarlierLayer,
}

/// How far the scales reach in the norms of queries and keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QkNorm {
    /// The heads share one head's scales.
    Shared,
    /// Every head has its own scales.
    EachHead,
}

/// Multi-head latent attention, as in DeepSeek V2 and V3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LatentAttention {
    /// Which tokens a query attends to.
    pub reach: Reach,
    /// The number of heads.
    pub heads: u32,
    /// The size that the queries are projected down to first. `None` if they have one projection.
    pub query_rank: Option<u32>,
    /// The size of the cached vector that every head's key and value are made from.
    pub kv_rank: u32,
    /// The values of a head's key that are made from that vector.
    pub key_size: u32,
    /// The values of a key that carry its position. The heads share them, and they are cached too.
    pub rotary_size: u32,
    /// The number of values in a head's value.
    pub value_size: u32,
    /// Whether the down and output projections have biases.
    pub has_bias: bool,
}

/// DeepSeek V4's attention. The heads share one vector for each entry, which is both its key and its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CompressedAttention {
    /// The number of query heads.
    pub heads: u32,
    /// The number of values in a head's query, and in an entry.
    pub head_size: u32,
    /// The size that the queries are projected down to first.
    pub query_rank: u32,
    /// The number of groups of heads in the output projection.
    pub output_groups: u32,
    /// The size that each group is projected down to.
    pub output_rank: u32,
    /// How many of the latest tokens have an entry each.
    pub window: u32,
    /// How many older tokens are compressed into one entry. `None` if the layer has only its window.
    pub stride: Option<u32>,
    /// How many compressed entries an [`Indexer`] picks. `None` if all are read.
    pub selected: Option<u32>,
}

/// The scorer that picks the tokens which sparse attention reads. It caches small keys of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Indexer {
    /// How its keys are made.
    pub form: IndexerForm,
    /// The number of its query heads, which share one key.
    pub heads: u32,
    /// The number of values in a query or a key.
    pub head_size: u32,
    /// The size of the vector that its queries are projected from.
    pub query_inputs: u32,
    /// How many tokens share one key.
    pub stride: u32,
}

/// How an [`Indexer`] makes its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IndexerForm {
    /// A key for each token, and a learned weight for each head, as in DeepSeek V3.2.
    Weighted,
    /// A key for each token, and no weights for the heads, as in MiniMax M3.
    Unweighted,
    /// A gate pools the keys of each block of tokens, as in GLM-5 Next.
    Pooled,
    /// A gate pools the keys of blocks that overlap, as in DeepSeek V4.
    Overlapping,
}

/// Linear attention or a Mamba layer. Each head's state is a matrix of `key_size` by `value_size`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Recurrence {
    /// The rule that updates the state.
    pub form: RecurrenceForm,
    /// The number of value heads.
    pub heads: u32,
    /// The number of key heads, which Mamba calls groups.
    pub key_heads: u32,
    /// The number of values in a key, which Mamba calls the state's size.
    pub key_size: u32,
    /// The number of values in a head's value.
    pub value_size: u32,
    /// How many tokens the short convolution spans, or 0 if there is none.
    pub kernel: u32,
    /// The rank of the first Mamba's projection to its step sizes. It is 0 for every other form.
    pub step_rank: u32,
    /// Whether the input and output projections have biases.
    pub has_bias: bool,
    /// Whether the convolution has a bias.
    pub has_conv_bias: bool,
}

/// The rule by which a [`Recurrence`] updates its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecurrenceForm {
    /// The gated delta rule, as in Qwen3-Next and Qwen3.5.
    GatedDelta,
    /// The delta rule with a decay for each channel, as in Kimi Linear.
    KimiDelta,
    /// Linear attention with a fixed decay, as in MiniMax-01.
    Lightning,
    /// The first Mamba's selective scan.
    Mamba,
    /// Mamba-2's scan, with one decay for each head.
    Mamba2,
}

/// An MLP, or one expert.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mlp {
    /// The size of its inner layer.
    pub width: u32,
    /// Whether it has a gate, and so three matrices rather than two.
    pub is_gated: bool,
    /// Whether its matrices have biases.
    pub has_bias: bool,
}

/// A mixture of experts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Experts {
    /// The number of routed experts.
    pub count: u32,
    /// How many of them each token uses.
    pub active: u32,
    /// Each routed expert.
    pub expert: Mlp,
    /// The shared experts, which every token uses, as one MLP. `None` if there are none.
    pub shared: Option<Mlp>,
    /// The size that a token is projected down to before it is routed. `None` if it keeps the model's width.
    pub latent_size: Option<u32>,
    /// Whether the router has one more output, which gates the shared experts.
    pub has_shared_gate: bool,
    /// Whether the router learns a bias or a scale for each expert.
    pub has_router_bias: bool,
}

/// A table of embeddings that one layer has to itself, as in Gemma 3n.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LayerEmbedding {
    /// The number of rows in the table.
    pub vocabulary: u32,
    /// The number of values in a row.
    pub size: u32,
}

/// Several residual streams in place of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Streams {
    /// Hyper-connections, which mix the streams round each block, as in DeepSeek V4.
    HyperConnections {
        /// The number of streams.
        count: u32,
    },
    /// Gemma 3n's alternating updates, with its low-rank residual branch.
    AltUp {
        /// The number of streams.
        count: u32,
        /// The rank of the residual branch.
        rank: u32,
    },
}

impl Reach {
    /// The limit on the tokens that are attended to. `None` if there is none.
    pub fn tokens(self) -> Option<u32> {
        match self {
            Self::Full => None,
            Self::Sliding(tokens) | Self::Chunked(tokens) | Self::Sparse(tokens) => Some(tokens),
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Full => String::new(),
            Self::Sliding(tokens) => format!(", window of {}", grouped(tokens)),
            Self::Chunked(tokens) => format!(", chunks of {}", grouped(tokens)),
            Self::Sparse(tokens) => format!(", top {}", count(tokens, "token")),
        }
    }
}

impl Part {
    /// A short phrase that says what the part is and gives its main sizes. `None` for norms, which every
    /// layer has.
    pub fn describe(&self) -> Option<String> {
        Some(match *self {
            Self::Norms(_) => return None,
            Self::Indexer(Indexer { heads, .. }) => format!("indexer, {}", count(heads, "head")),
            Self::Attention(Attention { heads, kv_heads, reach, kv_source, .. }) => {
                let cache = match kv_source {
                    KvSource::EarlierLayer => "an earlier layer’s KV".to_owned(),
                    KvSource::OneProjection | KvSource::TwoProjections => format!("{kv_heads} for KV"),
                };
                format!("attention, {}, {cache}{}", count(heads, "head"), reach.describe())
            }
            Self::LatentAttention(LatentAttention { heads, kv_rank, reach, .. }) => {
                let heads = count(heads, "head");
                format!("latent attention, {heads}, rank {}{}", grouped(kv_rank), reach.describe())
            }
            Self::CompressedAttention(CompressedAttention { heads, window, stride, .. }) => {
                let older = stride.map(|stride| format!(", the rest compressed {stride} to 1"));
                let window = Reach::Sliding(window).describe();
                format!("attention, {}{window}{}", count(heads, "head"), older.unwrap_or_default())
            }
            Self::Recurrence(Recurrence { form, heads, key_size, .. }) => match form {
                RecurrenceForm::Mamba => format!("Mamba, state of {key_size}"),
                RecurrenceForm::Mamba2 => format!("Mamba-2, {}, state of {key_size}", count(heads, "head")),
                RecurrenceForm::GatedDelta | RecurrenceForm::KimiDelta | RecurrenceForm::Lightning => {
                    format!("linear attention, {}", count(heads, "head"))
                }
            },
            Self::Mlp(Mlp { width, .. }) => format!("MLP, {} wide", grouped(width)),
            Self::Experts(Experts { count: experts, active, expert, shared, .. }) => {
                let shared = shared.map(|shared| format!("; shared, {} wide", grouped(shared.width)));
                let (experts, width) = (count(experts, "expert"), grouped(expert.width));
                format!("{active} of {experts}, {width} wide{}", shared.unwrap_or_default())
            }
            Self::LayerEmbedding(LayerEmbedding { size, .. }) => {
                format!("own embeddings, {} wide", grouped(size))
            }
            Self::Streams(
                Streams::HyperConnections { count: streams } | Streams::AltUp { count: streams, .. },
            ) => count(streams, "residual stream"),
        })
    }

    /// Whether a size that must be at least 1 is 0.
    fn has_empty_size(&self) -> bool {
        let (required, optional): (&[u32], &[Option<u32>]) = match *self {
            Self::Norms(it) => (&[it.count], &[]),
            Self::Indexer(it) => (&[it.heads, it.head_size, it.query_inputs, it.stride], &[]),
            Self::Attention(it) => (&[it.heads, it.kv_heads, it.head_size], &[it.reach.tokens()]),
            Self::LatentAttention(it) => {
                (&[it.heads, it.kv_rank, it.value_size], &[it.query_rank, it.reach.tokens()])
            }
            Self::CompressedAttention(it) => (
                &[it.heads, it.head_size, it.query_rank, it.output_groups, it.output_rank, it.window],
                &[it.stride, it.selected],
            ),
            Self::Recurrence(it) => (&[it.heads, it.key_heads, it.key_size, it.value_size], &[]),
            Self::Mlp(it) => (&[it.width], &[]),
            Self::Experts(it) => {
                (&[it.active, it.expert.width], &[it.shared.map(|it| it.width), it.latent_size])
            }
            Self::LayerEmbedding(it) => (&[it.vocabulary, it.size], &[]),
            Self::Streams(Streams::HyperConnections { count }) => (&[count], &[]),
            Self::Streams(Streams::AltUp { count, rank }) => (&[count, rank], &[]),
        };
        required.contains(&0) || optional.contains(&Some(0))
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        match *self {
            _ if self.has_empty_size() => Err("each of a model's sizes must be at least 1".to_owned()),
            Self::Attention(Attention { heads, kv_heads, .. }) if !heads.is_multiple_of(kv_heads) => {
                Err(format!("its {heads} attention heads cannot share {kv_heads} key-value heads evenly"))
            }
            Self::Experts(Experts { count, active, .. }) if active > count => {
                Err(format!("each token is to use {active} experts, but there are {count}"))
            }
            _ => Ok(()),
        }
    }
}
