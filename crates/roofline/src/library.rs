//! Well-known models, by the sizes in their published configurations.

use crate::chip::plain;
use crate::{Family, Model};

/// A name and a family; then layers, width, MLP width, heads, key-value heads, head size and vocabulary.
pub const MODELS: [(&str, Family, [u32; 7]); 11] = [
    ("Llama 2 7B", Family::Llama, [32, 4096, 11_008, 32, 32, 128, 32_000]),
    ("Llama 2 13B", Family::Llama, [40, 5120, 13_824, 40, 40, 128, 32_000]),
    ("Llama 3 8B", Family::Llama, [32, 4096, 14_336, 32, 8, 128, 128_256]),
    ("Llama 3 70B", Family::Llama, [80, 8192, 28_672, 64, 8, 128, 128_256]),
    ("Mistral 7B", Family::Llama, [32, 4096, 14_336, 32, 8, 128, 32_000]),
    ("Mixtral 8x7B", Family::Mixtral, [32, 4096, 14_336, 32, 8, 128, 32_000]),
    ("Qwen2.5 7B", Family::Qwen2, [28, 3584, 18_944, 28, 4, 128, 152_064]),
    ("Qwen2.5 32B", Family::Qwen2, [64, 5120, 27_648, 40, 8, 128, 152_064]),
    ("Qwen3 8B", Family::Qwen3, [36, 4096, 12_288, 32, 8, 128, 151_936]),
    ("GPT-2", Family::Gpt2, [12, 768, 3072, 12, 12, 64, 50_257]),
    ("BERT-base", Family::Bert, [12, 768, 3072, 12, 12, 64, 30_522]),
];

impl Model {
    pub fn find(name: &str) -> Result<Self, String> {
        let found = MODELS.into_iter().find(|model| plain(model.0) == plain(name));
        let (name, family, [layers, width, mlp_width, heads, kv_heads, head_size, vocabulary]) =
            found.ok_or_else(|| format!("the models are {}", MODELS.map(|model| model.0).join(", ")))?;
        let (experts, active_experts) = if family == Family::Mixtral { (8, 2) } else { (1, 1) };
        let (positions, token_types) = match family {
            Family::Gpt2 => (1024, 0),
            Family::Bert => (512, 2),
            _ => (0, 0),
        };
        Ok(Self {
            name: name.to_owned(),
            family,
            layers,
            width,
            mlp_width,
            heads,
            kv_heads,
            head_size,
            vocabulary,
            experts,
            active_experts,
            positions,
            token_types,
            is_tied: positions > 0,
            has_attention_bias: false,
            has_mlp_bias: false,
        })
    }
}
