//! Reads a Hugging Face `config.json`. A size that it lacks is named, never guessed.

use std::collections::BTreeMap;

use cyclelab_source::decode_text;
use cyclelab_source::literal::{Reader, Scalar};
use cyclelab_source::words::{excerpt, megabytes};

use crate::{Family, Model};

const MOST_SIZE: u32 = 100_000_000;
const FAMILIES: [(&str, Family); 7] = [
    ("llama", Family::Llama),
    ("mistral", Family::Llama),
    ("qwen2", Family::Qwen2),
    ("qwen3", Family::Qwen3),
    ("mixtral", Family::Mixtral),
    ("gpt2", Family::Gpt2),
    ("bert", Family::Bert),
];

/// The top level's fields, less those that are null. A list or an object is `None`.
struct Fields<'a>(BTreeMap<String, Option<Scalar<'a>>>);

impl Model {
    pub const MOST_CONFIG_BYTES: u64 = 16 << 20;

    pub fn from_config(file: &str, bytes: Vec<u8>) -> Result<Self, String> {
        if bytes.len() as u64 > Self::MOST_CONFIG_BYTES {
            return Err(format!(
                "{file} is over {}, so it is no config.json",
                megabytes(Self::MOST_CONFIG_BYTES)
            ));
        }
        let text = decode_text(bytes).map_err(|_| format!("{file} is not a text file"))?;
        let (mut reader, mut fields) = (Reader::new(&text), BTreeMap::new());
        let read = reader.map(|reader, key| {
            let value = reader.scalar_or_skip()?;
            fields.extend((value != Some(Scalar::Null)).then(|| (key.trim().to_ascii_lowercase(), value)));
            Ok(())
        });
        read.and_then(|()| reader.finish()).map_err(|error| error.diagnostic(file, &text).to_string())?;
        let model = Fields(fields).model(file).and_then(|model| model.validate().map(|()| model));
        model.map_err(|cause| format!("{file}: {cause}"))
    }
}

impl Fields<'_> {
    fn text(&self, key: &str) -> Option<String> {
        self.0.get(key).map(|value| {
            value.clone().map_or("a list or an object".to_owned(), |it| it.into_text().trim().to_owned())
        })
    }

    fn optional(&self, key: &str) -> Result<Option<u32>, String> {
        let size = |text: String| {
            let number = text
                .parse::<f64>()
                .ok()
                .filter(|it| it.fract() == 0.0 && (1.0..=MOST_SIZE.into()).contains(it));
            number.map(|it| it as u32).ok_or_else(|| {
                format!("`{key}` must be a whole number from 1 to 100 million, not `{}`", excerpt(&text))
            })
        };
        self.text(key).map(size).transpose()
    }

    fn size(&self, key: &str) -> Result<u32, String> {
        self.optional(key)?.ok_or_else(|| format!("`{key}` is missing"))
    }

    fn flag(&self, key: &str, usual: bool) -> Result<bool, String> {
        let flag = |text: String| {
            text.to_ascii_lowercase()
                .parse()
                .map_err(|_| format!("`{key}` must be true or false, not `{}`", excerpt(&text)))
        };
        self.text(key).map_or(Ok(usual), flag)
    }

    fn family(&self) -> Result<Family, String> {
        let kind = self.text("model_type").ok_or("`model_type` is missing")?;
        let found = FAMILIES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&kind));
        let known = || FAMILIES.map(|(name, _)| name).join(", ");
        found.map(|(_, family)| family).ok_or_else(|| {
            format!("the architecture `{}` is not known; `model_type` may be {}", excerpt(&kind), known())
        })
    }

    fn model(&self, file: &str) -> Result<Model, String> {
        let family = self.family()?;
        let (is_gpt2, is_bert, has_experts) =
            (family == Family::Gpt2, family == Family::Bert, family == Family::Mixtral);
        let keys = if is_gpt2 {
            ["n_embd", "n_layer", "n_head"]
        } else {
            ["hidden_size", "num_hidden_layers", "num_attention_heads"]
        };
        let (width, layers, heads) = (self.size(keys[0])?, self.size(keys[1])?, self.size(keys[2])?);
        let modern = |key| if is_gpt2 || is_bert { Ok(None) } else { self.optional(key) };
        let even_share = Some(width / heads).filter(|_| width.is_multiple_of(heads));
        let head_size = modern("head_dim")?
            .or(even_share)
            .ok_or_else(|| format!("`{}` is not a multiple of `{}`", keys[0], keys[2]))?;
        let size_if =
            |is_needed: bool, key, otherwise| if is_needed { self.size(key) } else { Ok(otherwise) };
        if self.flag("add_cross_attention", false)? {
            return Err("`add_cross_attention` is set, and cross-attention is not modelled".to_owned());
        }
        // Only these of Transformers' classes read the two flags.
        let is_llama = self.text("model_type").is_some_and(|kind| kind.eq_ignore_ascii_case("llama"));
        let path =
            self.text("_name_or_path").filter(|name| !name.is_empty()).unwrap_or_else(|| file.to_owned());
        Ok(Model {
            // A link holds it, so it has none of the person's folders.
            name: excerpt(path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(file)),
            family,
            layers,
            width,
            mlp_width: if is_gpt2 {
                self.optional("n_inner")?.unwrap_or(4 * width)
            } else {
                self.size("intermediate_size")?
            },
            heads,
            kv_heads: modern("num_key_value_heads")?.unwrap_or(heads),
            head_size,
            vocabulary: self.size("vocab_size")?,
            experts: size_if(has_experts, "num_local_experts", 1)?,
            active_experts: size_if(has_experts, "num_experts_per_tok", 1)?,
            positions: size_if(
                is_gpt2 || is_bert,
                if is_gpt2 { "n_positions" } else { "max_position_embeddings" },
                0,
            )?,
            token_types: size_if(is_bert, "type_vocab_size", 0)?,
            is_tied: is_bert || self.flag("tie_word_embeddings", is_gpt2)?,
            has_attention_bias: (is_llama || family == Family::Qwen3)
                && self.flag("attention_bias", false)?,
            has_mlp_bias: is_llama && self.flag("mlp_bias", false)?,
        })
    }
}
