//! Each `model_type` that can be read, as its class in Transformers builds it. The classes' default sizes are in
//! `defaults.json`.

use self::Feature::*;
use self::LayerKind::{Recurrent, Sliding, Sparse};
use self::Switch::{Always, Key, Never};
use crate::{IndexerForm, QkNorm, RecurrenceForm};

/// What the layers of one `model_type` are made of, and which keys of a config say so.
pub(super) struct Family {
    pub model_type: &'static str,
    /// Other `model_type`s that are read as this one: older names, and multimodal models that hold it.
    pub other_types: &'static [&'static str],
    /// The keys that a config must have, unless it is nested. A nested one is saved without its defaults.
    pub required: &'static [&'static str],
    /// Keys that look like sizes, but that repeat another key or change no figure.
    pub redundant: &'static [&'static str],
    /// Which layer has which kind of attention, if the config does not list them.
    pub layout: Layout,
    /// Whether `sliding_window` has any effect.
    pub window: Switch,
    pub attention: AttentionForm,
    pub qkv_bias: Switch,
    pub output_bias: Switch,
    pub qk_norm: Option<(QkNorm, Switch)>,
    pub indexer: Option<IndexerForm>,
    pub recurrence: Option<RecurrenceForm>,
    /// The key of a dense MLP's width.
    pub mlp_width: &'static str,
    pub mlp_bias: Switch,
    pub experts: Option<Mixture>,
    /// How many norms of the hidden values a layer has.
    pub norms: u32,
    pub head_bias: Switch,
    pub features: &'static [Feature],
}

/// What a layer's first block is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LayerKind {
    Full,
    Sliding,
    Chunked,
    Sparse,
    Recurrent,
    CompressedSparse,
    HeavilyCompressed,
    /// A layer that is only an MLP.
    Mlp,
    /// A layer that is only a mixture of experts.
    Experts,
}

/// A family's rule for the kinds of its layers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Full,
    All(LayerKind),
    /// The last layer of each period is full, and the rest are of this kind. A key may change the period.
    FullEvery(u32, Option<&'static str>, LayerKind),
    /// The first `max_window_layers` are full, despite its name, and the rest slide.
    SlidingAfterFull,
    /// Every other one of the first `max_window_layers` slides.
    AlternateThenFull,
    /// The layers that have rotary positions are chunked.
    ChunkedIfRotary,
    /// The layers that have no rotary positions slide.
    SlidingUnlessRotary,
    /// Every fourth layer is sparse, and the rest are recurrent.
    SparseEveryFourth,
    /// `sparse_attention_config` marks the sparse layers.
    SparseIfMarked,
    /// `compress_ratios` gives each layer's rate of compression.
    Compressed,
    /// `linear_attn_config` lists the full layers, counting from 1.
    Kimi,
    /// `attn_type_list` marks the full layers.
    MiniMax,
    /// One layer in each `attn_layer_period` is full.
    Jamba,
    /// `hybrid_override_pattern` has a letter for each layer.
    Nemotron,
}

/// Whether a family has something.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Switch {
    Never,
    Always,
    /// If the flag with this key is set.
    Key(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AttentionForm {
    Grouped,
    Latent,
    Compressed,
}

/// Where a family has experts, and which keys size them.
#[derive(Clone, Copy)]
pub(super) struct Mixture {
    pub layers: ExpertLayers,
    /// The key of a routed expert's width.
    pub width: &'static str,
    pub shared: Shared,
}

/// Which layers have experts, if `mlp_layer_types` does not list them.
#[derive(Clone, Copy)]
pub(super) enum ExpertLayers {
    All,
    /// All but the first `first_k_dense_replace`, which is so many if the class has no default of its own.
    AfterDense(u32),
    /// Every `decoder_sparse_step`-th, but for `mlp_only_layers`.
    Qwen,
    /// `moe_layers`, or else every `interleave_moe_layer_step`-th.
    Llama4,
    /// Those marked in the list `moe_layer_freq`.
    Marked,
    /// One in each `expert_layer_period`.
    Jamba,
    /// All, beside a dense MLP, if this is switched on and there are any experts.
    BesideMlp(Switch),
}

/// How a config gives the width of the shared experts.
#[derive(Clone, Copy)]
pub(super) enum Shared {
    None,
    /// There are `n_shared_experts`, each as wide as a routed one.
    Counted,
    /// This key has their width.
    Width(&'static str),
}

/// A way in which a family departs from Llama, whatever its config says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Feature {
    /// A layer is one block: attention, a recurrence, an MLP or experts.
    OneBlock,
    UngatedMlp,
    NormBias,
    LearnedPositions,
    Encoder,
    OutputGate,
    Sinks,
    /// The full layers have heads of their own size, and the last layer is always one of them.
    GlobalHeads,
    /// The last `num_kv_shared_layers` read an earlier layer's cache.
    SharedCache,
    LayerEmbeddings,
    AltUp,
    HyperConnections,
    /// The router and the routed experts have biases.
    ExpertBias,
    SharedExpertGate,
    /// The routed experts may work at a size of their own.
    LatentExperts,
    /// The experts have three norms of their own, and the router scales its input and each expert.
    ExpertNorms,
}

impl Family {
    /// The family of a `model_type`, in any letter case.
    pub fn find(model_type: &str) -> Option<&'static Self> {
        let is_named = |name: &&str| name.eq_ignore_ascii_case(model_type);
        FAMILIES.iter().find(|family| is_named(&family.model_type) || family.other_types.iter().any(is_named))
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// The same layers under another `model_type`, which has its own defaults.
    const fn named(self, model_type: &'static str, other_types: &'static [&'static str]) -> Self {
        Self { model_type, other_types, ..self }
    }
}

const fn mixture(layers: ExpertLayers, width: &'static str, shared: Shared) -> Option<Mixture> {
    Some(Mixture { layers, width, shared })
}

const MAIN_SIZES: &[&str] =
    &["hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size", "vocab_size"];
const ATTENTION_BIAS: Switch = Key("attention_bias");
const HEAD_NORMS: Option<(QkNorm, Switch)> = Some((QkNorm::Shared, Always));
const WHOLE_NORMS: Option<(QkNorm, Switch)> = Some((QkNorm::EachHead, Always));
const THREE_SLIDING_TO_ONE: Layout = Layout::FullEvery(4, Some("sliding_window_pattern"), Sliding);
const MIXTRAL_EXPERTS: Option<Mixture> = mixture(ExpertLayers::All, "intermediate_size", Shared::None);
const QWEN_SHARED_EXPERTS: Option<Mixture> =
    mixture(ExpertLayers::Qwen, "moe_intermediate_size", Shared::Width("shared_expert_intermediate_size"));

const fn deepseek_experts(dense_layers: u32) -> Option<Mixture> {
    mixture(ExpertLayers::AfterDense(dense_layers), "moe_intermediate_size", Shared::Counted)
}

/// Llama's layer with no options: RMS norms, grouped-query attention and a gated MLP.
const PLAIN: Family = Family {
    model_type: "",
    other_types: &[],
    required: &[],
    redundant: &[],
    layout: Layout::Full,
    window: Never,
    attention: AttentionForm::Grouped,
    qkv_bias: Never,
    output_bias: Never,
    qk_norm: None,
    indexer: None,
    recurrence: None,
    mlp_width: "intermediate_size",
    mlp_bias: Never,
    experts: None,
    norms: 2,
    head_bias: Never,
    features: &[],
};
const BIASED: Family = Family { qkv_bias: ATTENTION_BIAS, output_bias: ATTENTION_BIAS, ..PLAIN };
const LLAMA: Family = Family { mlp_bias: Key("mlp_bias"), ..BIASED };
const MISTRAL: Family = Family { layout: Layout::All(Sliding), window: Always, ..PLAIN };
const QWEN2: Family = Family {
    layout: Layout::SlidingAfterFull,
    window: Key("use_sliding_window"),
    qkv_bias: Always,
    redundant: &["attention_bias", "qkv_bias"],
    ..PLAIN
};
const QWEN3: Family = Family {
    layout: Layout::SlidingAfterFull,
    window: Key("use_sliding_window"),
    qk_norm: HEAD_NORMS,
    ..BIASED
};
const QWEN3_MOE: Family = Family {
    layout: Layout::All(Sliding),
    experts: mixture(ExpertLayers::Qwen, "moe_intermediate_size", Shared::None),
    ..QWEN3
};
const QWEN3_5: Family = Family {
    layout: Layout::FullEvery(4, Some("full_attention_interval"), Recurrent),
    recurrence: Some(RecurrenceForm::GatedDelta),
    qk_norm: HEAD_NORMS,
    features: &[OutputGate, SharedExpertGate],
    redundant: &["attn_output_gate"],
    ..BIASED
};
const GEMMA2: Family = Family {
    layout: Layout::FullEvery(2, None, Sliding),
    window: Always,
    norms: 4,
    redundant: &["sliding_window_size"],
    ..BIASED
};
const GEMMA3: Family = Family {
    layout: Layout::FullEvery(6, Some("sliding_window_pattern"), Sliding),
    qk_norm: HEAD_NORMS,
    ..GEMMA2
};
const GEMMA4: Family = Family {
    layout: Layout::FullEvery(6, None, Sliding),
    experts: mixture(ExpertLayers::BesideMlp(Key("enable_moe_block")), "moe_intermediate_size", Shared::None),
    features: &[GlobalHeads, SharedCache, LayerEmbeddings, ExpertNorms],
    redundant: &["vocab_size_per_layer_input"],
    ..GEMMA3
};
const GLM: Family = Family { qkv_bias: ATTENTION_BIAS, ..PLAIN };
const GLM4_MOE: Family =
    Family { qk_norm: Some((QkNorm::Shared, Key("use_qk_norm"))), experts: deepseek_experts(1), ..GLM };
const DEEPSEEK: Family = Family {
    attention: AttentionForm::Latent,
    experts: deepseek_experts(1),
    redundant: &["head_dim", "qk_head_dim", "num_key_value_heads"],
    ..BIASED
};
const DEEPSEEK_SPARSE: Family =
    Family { layout: Layout::All(Sparse), indexer: Some(IndexerForm::Weighted), ..DEEPSEEK };
const MAMBA: Family = Family {
    layout: Layout::All(Recurrent),
    recurrence: Some(RecurrenceForm::Mamba),
    norms: 1,
    features: &[OneBlock],
    required: &["state_size"],
    redundant: &["d_model", "d_inner"],
    ..PLAIN
};
const COHERE: Family = Family { norms: 1, ..BIASED };
const GPT2: Family = Family {
    qkv_bias: Always,
    output_bias: Always,
    mlp_bias: Always,
    redundant: &["attention_bias", "qkv_bias"],
    ..PLAIN
};

#[rustfmt::skip]
pub(super) static FAMILIES: &[Family] = &[
    Family { required: MAIN_SIZES, ..LLAMA }.named("llama", &["llava", "llava_next"]),
    Family {
        layout: Layout::ChunkedIfRotary, mlp_width: "intermediate_size_mlp", redundant: &["use_qk_norm"],
        experts: mixture(ExpertLayers::Llama4, "intermediate_size", Shared::Width("intermediate_size")), ..BIASED
    }.named("llama4_text", &["llama4"]),

    Family { required: MAIN_SIZES, ..MISTRAL }.named("mistral", &["mistral3"]),
    MISTRAL.named("ministral", &[]),
    MISTRAL.named("ministral3", &[]),
    Family {
        experts: MIXTRAL_EXPERTS,
        required: &["hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size", "vocab_size", "num_local_experts", "num_experts_per_tok"],
        ..MISTRAL
    }.named("mixtral", &[]),
    DEEPSEEK.named("mistral4", &[]),

    Family { required: MAIN_SIZES, ..QWEN2 }.named("qwen2", &[]),
    QWEN2.named("qwen2_vl_text", &["qwen2_vl"]),
    QWEN2.named("qwen2_5_vl_text", &["qwen2_5_vl"]),
    Family {
        layout: Layout::AlternateThenFull, qkv_bias: Key("qkv_bias"), experts: QWEN_SHARED_EXPERTS, features: &[SharedExpertGate], ..QWEN2
    }.named("qwen2_moe", &[]),
    Family { required: MAIN_SIZES, ..QWEN3 }.named("qwen3", &[]),
    QWEN3.named("qwen3_vl_text", &["qwen3_vl"]),
    QWEN3_MOE.named("qwen3_moe", &[]),
    QWEN3_MOE.named("qwen3_vl_moe_text", &["qwen3_vl_moe"]),
    Family { experts: QWEN_SHARED_EXPERTS, ..QWEN3_5 }.named("qwen3_next", &[]),
    QWEN3_5.named("qwen3_5_text", &["qwen3_5"]),
    Family {
        experts: mixture(ExpertLayers::All, "moe_intermediate_size", Shared::Width("shared_expert_intermediate_size")), ..QWEN3_5
    }.named("qwen3_5_moe_text", &["qwen3_5_moe"]),

    BIASED.named("gemma", &["paligemma"]),
    GEMMA2.named("gemma2", &[]),
    GEMMA3.named("gemma3_text", &["gemma3"]),
    Family {
        layout: Layout::FullEvery(5, None, Sliding), features: &[SharedCache, LayerEmbeddings, AltUp], ..GEMMA3
    }.named("gemma3n_text", &["gemma3n"]),
    GEMMA4.named("gemma4_text", &["gemma4"]),
    Family { experts: None, features: &[GlobalHeads, SharedCache], ..GEMMA4 }.named("gemma4_unified_text", &["gemma4_unified"]),

    Family {
        qk_norm: Some((QkNorm::Shared, Key("qk_layernorm"))), norms: 1, head_bias: Always, features: &[UngatedMlp, NormBias], ..GPT2
    }.named("phi", &[]),
    MISTRAL.named("phi3", &["phi3_v", "phi4mm", "phi4_multimodal"]),
    Family {
        qkv_bias: ATTENTION_BIAS, output_bias: ATTENTION_BIAS, head_bias: Key("lm_head_bias"), experts: MIXTRAL_EXPERTS, features: &[NormBias], ..MISTRAL
    }.named("phimoe", &[]),

    Family { mlp_bias: Key("mlp_bias"), ..DEEPSEEK }.named("deepseek_v2", &[]),
    DEEPSEEK.named("deepseek_v3", &["kimi_k2", "kimi_k25", "kimi_vl"]),
    DEEPSEEK_SPARSE.named("deepseek_v32", &[]),
    Family {
        layout: Layout::Compressed, window: Always, attention: AttentionForm::Compressed, indexer: Some(IndexerForm::Overlapping),
        experts: mixture(ExpertLayers::All, "moe_intermediate_size", Shared::Width("moe_intermediate_size")), features: &[HyperConnections],
        redundant: &["num_key_value_heads", "qk_rope_head_dim", "n_shared_experts", "num_hash_layers"], ..PLAIN
    }.named("deepseek_v4", &[]),
    Family { layout: Layout::Kimi, recurrence: Some(RecurrenceForm::KimiDelta), features: &[LatentExperts], ..DEEPSEEK }.named("kimi_linear", &[]),

    GLM.named("glm", &[]),
    Family { norms: 4, ..GLM }.named("glm4", &[]),
    Family { norms: 4, qkv_bias: Always, redundant: &["attention_bias"], ..GLM }.named("glm4v_text", &["glm4v"]),
    GLM4_MOE.named("glm4_moe", &[]),
    Family { qk_norm: None, ..GLM4_MOE }.named("glm4v_moe_text", &["glm4v_moe"]),
    DEEPSEEK.named("glm4_moe_lite", &[]),
    DEEPSEEK_SPARSE.named("glm_moe_dsa", &[]),
    Family {
        layout: Layout::SparseEveryFourth, indexer: Some(IndexerForm::Pooled), recurrence: Some(RecurrenceForm::KimiDelta),
        experts: deepseek_experts(3), features: &[HyperConnections], ..DEEPSEEK
    }.named("glm5_next_text", &["glm5_next"]),

    Family {
        layout: Layout::MiniMax, recurrence: Some(RecurrenceForm::Lightning), experts: MIXTRAL_EXPERTS, redundant: &["block_size"], ..PLAIN
    }.named("minimax", &["minimax_text_01", "minimax_m1"]),
    Family {
        qk_norm: WHOLE_NORMS, experts: MIXTRAL_EXPERTS,
        redundant: &["attn_type_list", "use_qk_norm", "qk_norm_type", "use_routing_bias", "mlp_intermediate_size"], ..PLAIN
    }.named("minimax_m2", &[]),
    Family {
        layout: Layout::SparseIfMarked, qk_norm: HEAD_NORMS, indexer: Some(IndexerForm::Unweighted), mlp_width: "dense_intermediate_size",
        experts: mixture(ExpertLayers::Marked, "intermediate_size", Shared::Width("shared_intermediate_size")),
        redundant: &["use_qk_norm", "qk_norm_type", "use_routing_bias", "n_shared_experts", "moe_intermediate_size", "first_k_dense_replace"], ..PLAIN
    }.named("minimax_m3_vl_text", &["minimax_m3", "minimax_m3_vl"]),

    Family {
        layout: Layout::FullEvery(2, None, Sliding), window: Always, experts: MIXTRAL_EXPERTS, features: &[Sinks, ExpertBias], ..BIASED
    }.named("gpt_oss", &[]),

    Family { features: &[UngatedMlp, NormBias], ..LLAMA }.named("nemotron", &[]),
    Family {
        layout: Layout::Nemotron, recurrence: Some(RecurrenceForm::Mamba2), mlp_bias: Key("mlp_bias"), norms: 1, features: &[OneBlock, UngatedMlp, LatentExperts],
        experts: mixture(ExpertLayers::All, "moe_intermediate_size", Shared::Width("moe_shared_expert_intermediate_size")),
        redundant: &["num_hidden_layers", "n_shared_experts", "mamba_expand"], ..PLAIN
    }.named("nemotron_h", &[]),

    MAMBA.named("mamba", &[]),
    MAMBA.named("falcon_mamba", &[]),
    Family { recurrence: Some(RecurrenceForm::Mamba2), ..MAMBA }.named("mamba2", &[]),
    Family {
        layout: Layout::Jamba, recurrence: Some(RecurrenceForm::Mamba), experts: mixture(ExpertLayers::Jamba, "intermediate_size", Shared::None), ..PLAIN
    }.named("jamba", &[]),

    LLAMA.named("granite", &[]),
    Family { experts: MIXTRAL_EXPERTS, ..BIASED }.named("granitemoe", &[]),
    Family {
        layout: Layout::All(Recurrent), recurrence: Some(RecurrenceForm::Mamba2), mlp_width: "shared_intermediate_size",
        experts: mixture(ExpertLayers::BesideMlp(Always), "intermediate_size", Shared::None), ..BIASED
    }.named("granitemoehybrid", &[]),
    Family { qk_norm: WHOLE_NORMS, ..BIASED }.named("olmo2", &[]),
    Family { layout: Layout::FullEvery(4, None, Sliding), window: Always, qk_norm: WHOLE_NORMS, ..BIASED }.named("olmo3", &[]),
    Family { qk_norm: WHOLE_NORMS, experts: MIXTRAL_EXPERTS, ..BIASED }.named("olmoe", &[]),
    Family { layout: Layout::SlidingUnlessRotary, window: Key("use_sliding_window"), ..LLAMA }.named("smollm3", &[]),
    Family { qk_norm: Some((QkNorm::EachHead, Key("use_qk_norm"))), ..COHERE }.named("cohere", &[]),
    Family { layout: THREE_SLIDING_TO_ONE, window: Always, ..COHERE }.named("cohere2", &[]),
    Family { layout: THREE_SLIDING_TO_ONE, window: Always, qk_norm: HEAD_NORMS, ..PLAIN }.named("exaone4", &[]),
    Family { output_bias: Key("attention_out_bias"), ..LLAMA }.named("seed_oss", &[]),
    Family {
        qkv_bias: Key("use_bias"), output_bias: Key("use_bias"), mlp_bias: Key("use_bias"), features: &[UngatedMlp, NormBias], ..MISTRAL
    }.named("starcoder2", &[]),

    Family {
        mlp_width: "n_inner", features: &[UngatedMlp, NormBias, LearnedPositions],
        required: &["n_embd", "n_layer", "n_head", "n_positions", "vocab_size"], ..GPT2
    }.named("gpt2", &[]),
    Family {
        features: &[UngatedMlp, NormBias, LearnedPositions, Encoder],
        required: &["hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size", "vocab_size", "type_vocab_size"], ..GPT2
    }.named("bert", &[]),
];
