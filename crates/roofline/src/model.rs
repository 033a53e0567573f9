//! The shape of a transformer.

use serde::{Deserialize, Serialize};

/// What a layer is made of, beyond its sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// RMS norms, rotary positions and a gated MLP.
    Llama,
    /// With biases on Q, K and V.
    Qwen2,
    /// With norms on Q and K.
    Qwen3,
    /// With experts in place of the MLP.
    Mixtral,
    Gpt2,
    /// An encoder, with its pooler and no task's head.
    Bert,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub family: Family,
    pub layers: u32,
    pub width: u32,
    pub mlp_width: u32,
    pub heads: u32,
    pub kv_heads: u32,
    pub head_size: u32,
    pub vocabulary: u32,
    /// Both are 1 in a dense model.
    pub experts: u32,
    pub active_experts: u32,
    /// The rows of its learned tables of positions and token types.
    pub positions: u32,
    pub token_types: u32,
    pub is_tied: bool,
    pub has_attention_bias: bool,
    pub has_mlp_bias: bool,
}

impl Model {
    pub fn is_decoder(&self) -> bool {
        self.family != Family::Bert
    }

    pub fn is_gated(&self) -> bool {
        !matches!(self.family, Family::Gpt2 | Family::Bert)
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        let Self {
            layers,
            width,
            mlp_width,
            heads,
            kv_heads,
            head_size,
            vocabulary,
            experts,
            active_experts,
            ..
        } = *self;
        if [layers, width, mlp_width, heads, kv_heads, head_size, vocabulary, active_experts].contains(&0) {
            Err("each of a model's sizes must be at least 1".to_owned())
        } else if !heads.is_multiple_of(kv_heads) {
            Err(format!("its {heads} attention heads cannot share {kv_heads} key-value heads evenly"))
        } else if active_experts > experts {
            Err(format!("each token is to use {active_experts} experts, but there are {experts}"))
        } else {
            Ok(())
        }
    }
}
