//! Scenarios as version 1 of the calculator's link holds them, when a model had one kind of layer.

use serde::{Deserialize, Serialize};

use crate::{
    Attention, Chip, DType, Experts, LayerPart, Mlp, Model, Norms, Part, QkNorm, Quantisation, Reach,
    Scenario,
};

/// A scenario in a link of version 1. The [`Scenario`] that it converts to has the same figures.
#[derive(Deserialize)]
pub struct ScenarioV1 {
    chip: Chip,
    model: ModelV1,
    chips: u32,
    batch: u32,
    context: u32,
    weights: DType,
    activations: DType,
    kv: DType,
    stores_scores: bool,
    latency_limit: f64,
    compile_time: f64,
    eager_step: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Family {
    Llama,
    Qwen2,
    Qwen3,
    Mixtral,
    Gpt2,
    Bert,
}

#[derive(Deserialize)]
struct ModelV1 {
    name: String,
    family: Family,
    layers: u32,
    width: u32,
    mlp_width: u32,
    heads: u32,
    kv_heads: u32,
    head_size: u32,
    vocabulary: u32,
    experts: u32,
    active_experts: u32,
    positions: u32,
    token_types: u32,
    is_tied: bool,
    has_attention_bias: bool,
    has_mlp_bias: bool,
    rotary_positions: Option<u32>,
    window: Option<Window>,
    quantisation: Option<Quantisation>,
    #[serde(default)]
    notes: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Window {
    tokens: u32,
    layers: u32,
}

/// The sizes of a model's main attention and MLP, under the names that version 1 gave them. A size is null if
/// the model has no such part.
#[derive(Serialize)]
pub struct MainSizes {
    family: String,
    mlp_width: Option<u32>,
    heads: Option<u32>,
    kv_heads: Option<u32>,
    head_size: Option<u32>,
    experts: u32,
    active_experts: u32,
    has_attention_bias: bool,
    has_mlp_bias: bool,
    window: Option<Window>,
}

impl From<ScenarioV1> for Scenario {
    fn from(old: ScenarioV1) -> Self {
        Self {
            chip: old.chip.completed(old.chips),
            model: with_listed_positions(old.model.into()),
            chips: old.chips,
            stages: 1,
            expert_groups: 1,
            batch: old.batch,
            context: old.context,
            weights: old.weights,
            activations: old.activations,
            kv: old.kv,
            stores_scores: old.stores_scores,
            latency_limit: old.latency_limit,
            compile_time: old.compile_time,
            eager_step: old.eager_step,
            price: None,
        }
    }
}

/// Fills in the rotary positions of a library's model, which the oldest links lack.
fn with_listed_positions(model: Model) -> Model {
    let is_same = |listed: &Model| Model { rotary_positions: None, ..listed.clone() } == model;
    Model::find(&model.name).ok().filter(is_same).unwrap_or(model)
}

impl ModelV1 {
    fn parts(&self) -> Vec<LayerPart> {
        let Self { family, layers, heads, kv_heads, head_size, window, .. } = *self;
        let has_all_biases = matches!(family, Family::Gpt2 | Family::Bert);
        let full = Attention {
            heads,
            kv_heads,
            head_size,
            qk_norm: (family == Family::Qwen3).then_some(QkNorm::Shared),
            has_qkv_bias: has_all_biases || family == Family::Qwen2 || self.has_attention_bias,
            has_output_bias: has_all_biases || self.has_attention_bias,
            ..Attention::default()
        };
        let mlp = Mlp {
            width: self.mlp_width,
            is_gated: !has_all_biases,
            has_bias: has_all_biases || self.has_mlp_bias,
        };
        let experts =
            Experts { count: self.experts, active: self.active_experts, expert: mlp, ..Experts::default() };
        let full_layers = layers.saturating_sub(window.map_or(0, |it| it.layers));
        let parts = [
            Some((layers, Part::Norms(Norms { count: 2, has_bias: has_all_biases }))),
            (full_layers > 0).then_some((full_layers, Part::Attention(full))),
            window.map(|it| {
                (it.layers, Part::Attention(Attention { reach: Reach::Sliding(it.tokens), ..full }))
            }),
            Some((layers, if family == Family::Mixtral { Part::Experts(experts) } else { Part::Mlp(mlp) })),
        ];
        parts.into_iter().flatten().map(|(layers, part)| LayerPart { layers, part }).collect()
    }
}

impl From<ModelV1> for Model {
    fn from(old: ModelV1) -> Self {
        let width = u64::from(old.width);
        let (family, other_parameters) = match old.family {
            Family::Llama => ("llama", width),
            Family::Qwen2 => ("qwen2", width),
            Family::Qwen3 => ("qwen3", width),
            Family::Mixtral => ("mixtral", width),
            Family::Gpt2 => ("gpt2", 2 * width),
            Family::Bert => ("bert", (3 + width).saturating_mul(width)),
        };
        Self {
            parts: old.parts(),
            name: old.name,
            family: family.to_owned(),
            is_decoder: old.family != Family::Bert,
            layers: old.layers,
            blocks: 2,
            width: old.width,
            vocabulary: old.vocabulary,
            positions: old.positions,
            token_types: old.token_types,
            is_tied: old.is_tied,
            other_parameters,
            rotary_positions: old.rotary_positions,
            quantisation: old.quantisation,
            notes: old.notes,
        }
    }
}

impl From<&Model> for MainSizes {
    fn from(model: &Model) -> Self {
        let attention = model.attentions().max_by_key(|(layers, _)| *layers).map(|(_, attention)| attention);
        let experts = model.experts();
        let dense =
            model.parts.iter().find_map(|it| if let Part::Mlp(mlp) = it.part { Some(mlp) } else { None });
        let mlp = experts.map(|it| it.expert).or(dense);
        let windows = model.attentions().filter_map(|(layers, it)| match it.reach {
            Reach::Sliding(tokens) => Some(Window { tokens, layers }),
            _ => None,
        });
        // Version 1 told only of the biases that a config adds, and GPT-2 and BERT always have theirs.
        let adds_biases = model.positions == 0;
        Self {
            family: if model.family == "mistral" { "llama".to_owned() } else { model.family.clone() },
            mlp_width: mlp.map(|it| it.width),
            heads: attention.map(|it| it.heads),
            kv_heads: attention.map(|it| it.kv_heads),
            head_size: attention.map(|it| it.head_size),
            experts: experts.map_or(1, |it| it.count),
            active_experts: experts.map_or(1, |it| it.active),
            has_attention_bias: adds_biases && attention.is_some_and(|it| it.has_output_bias),
            has_mlp_bias: adds_biases && mlp.is_some_and(|it| it.has_bias),
            window: windows.reduce(|sum, it| Window { layers: sum.layers.saturating_add(it.layers), ..sum }),
        }
    }
}
