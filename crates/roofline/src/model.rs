//! The shape of a model.

use serde::{Deserialize, Serialize};

use crate::{Attention, DType, Experts, LayerPart, Part};

/// The most kinds of part that a model may have, which bounds the length of its formulas.
const MAX_PARTS: usize = 64;
/// The longest name that a model may have, in characters.
const MAX_NAME_CHARS: usize = 80;

/// A model's architecture and sizes: all that its time and memory are worked out from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    /// The name that is shown, such as `Llama 3 8B`.
    pub name: String,
    /// The `model_type` of its text model, such as `qwen3_moe`. No figure depends on it.
    pub family: String,
    /// Whether the model generates a token at a time, rather than being an encoder.
    pub is_decoder: bool,
    /// The number of layers.
    pub layers: u32,
    /// How many blocks of a layer add to the residual stream: 2 for attention and an MLP, or 1.
    pub blocks: u32,
    /// The hidden size: how many values stand for a token between layers.
    pub width: u32,
    /// What the layers are made of, in the order of [`Part`].
    pub parts: Vec<LayerPart>,
    /// The number of tokens in the vocabulary.
    pub vocabulary: u32,
    /// The rows of the learned table of positions, or 0 if there is none.
    pub positions: u32,
    /// The rows of the learned table of token types, or 0 if there is none.
    pub token_types: u32,
    /// Whether the output head shares the embedding's matrix, or is absent, so that one such matrix is
    /// counted.
    pub is_tied: bool,
    /// The parameters that are in no layer and no table: the last norm, a pooler, the head's bias.
    pub other_parameters: u64,
    /// The longest context that the model was made for, if that is known and it has no learned positions.
    pub rotary_positions: Option<u32>,
    /// How the checkpoint was quantised, if it was.
    pub quantisation: Option<Quantisation>,
    /// Sentences on what the model's config left to a default, or holds that is not modelled.
    pub notes: Vec<String>,
}

/// How a checkpoint was quantised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quantisation {
    /// The config's name for the scheme, such as `awq`.
    pub method: String,
    /// The type that has the size of the quantised weights. `None` if there is no such type, or the config
    /// does not say.
    pub weights: Option<DType>,
    /// The type of every weight outside the routed experts, if only they have the type of `weights`.
    #[serde(default)]
    pub outside_experts: Option<DType>,
    /// The type of the KV cache, if that is quantised too.
    pub kv: Option<DType>,
}

impl Model {
    /// The longest context, in tokens, that the model has positions for, learned or rotary. `None` if that is
    /// unknown.
    pub fn max_context(&self) -> Option<u32> {
        if self.positions > 0 { Some(self.positions) } else { self.rotary_positions }
    }

    /// Each kind of multi-head or grouped-query attention, with the number of layers that have it.
    pub fn attentions(&self) -> impl Iterator<Item = (u32, Attention)> {
        self.parts.iter().filter_map(|it| match it.part {
            Part::Attention(attention) => Some((it.layers, attention)),
            _ => None,
        })
    }

    /// The model's mixture of experts. `None` if it is dense.
    pub fn experts(&self) -> Option<Experts> {
        self.parts
            .iter()
            .find_map(|it| if let Part::Experts(experts) = it.part { Some(experts) } else { None })
    }

    /// Each part that is worth telling of, as the number of layers that have it and a phrase.
    pub fn describe_parts(&self) -> impl Iterator<Item = (u32, String)> {
        self.parts.iter().filter_map(|it| Some((it.layers, it.part.describe()?)))
    }

    /// Gives the model the name that a person typed, less the spaces round it. It fails if that is empty,
    /// over 80 characters or more than one line.
    pub fn rename(&mut self, typed: &str) -> Result<(), String> {
        let name = typed.trim();
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(format!("a model's name is one line of from 1 to {MAX_NAME_CHARS} characters"));
        }
        self.name = name.to_owned();
        Ok(())
    }

    pub(crate) fn quantised_weights(&self) -> Option<DType> {
        self.quantisation.as_ref()?.weights
    }

    pub(crate) fn quantised_kv(&self) -> Option<DType> {
        self.quantisation.as_ref()?.kv
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        let Self { layers, blocks, width, vocabulary, .. } = *self;
        if [layers, blocks, width, vocabulary].contains(&0) {
            Err("each of a model's sizes must be at least 1".to_owned())
        } else if self.describe_parts().next().is_none() || self.parts.len() > MAX_PARTS {
            Err(format!("a model's layers must have from 1 to {MAX_PARTS} kinds of part"))
        } else if self.parts.iter().any(|it| !(1..=layers).contains(&it.layers)) {
            Err(format!("each part must be in from 1 to {layers} layers"))
        } else {
            self.parts.iter().try_for_each(|it| it.part.validate())
        }
    }
}
