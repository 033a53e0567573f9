//! Notes on what a config holds that bears on time or memory, but that the figures do not follow.

use cyclelab_source::words::excerpt;

use super::fields::Fields;
use super::settings::Settings;
use crate::{DType, Model};

/// A key that has one of these words may size the model, so it is named if it is set and nothing has read it.
#[rustfmt::skip]
const SIZING_WORDS: [&str; 42] = [
    "attention", "attn", "bias", "block", "compress", "conv", "dense", "depth", "dim", "embedding", "expert", "experts",
    "ffn", "gate", "head", "heads", "hidden", "index", "intermediate", "kv", "latent", "layer", "layers", "linear", "lora",
    "mamba", "mlp", "moe", "qk", "qkv", "quant", "quantization", "query", "rank", "shared", "size", "sparse",
    "sparsity", "ssm", "vocab", "width", "window",
];

/// A key that has one of these words sets a constant, a kernel or a step of training, and sizes nothing.
#[rustfmt::skip]
const HARMLESS_WORDS: [&str; 29] = [
    "act", "activation", "alpha", "beta", "bound", "dropout", "dt", "eps", "epsilon", "factor", "id", "implementation",
    "kernels", "loss", "min", "multiplier", "noise", "overlap", "pdrop", "renormalize", "rope", "rotary", "scalar",
    "scale", "scaling", "softcapping", "temperature", "theta", "upcast",
];

/// Keys that have a sizing word and no harmless one, but that change no figure.
const HARMLESS_KEYS: [&str; 15] = [
    "chunk_size",
    "chunk_size_feed_forward",
    "ep_size",
    "image_token_index",
    "index_kpool_always_select_tail",
    "index_local_blocks",
    "mamba_chunk_size",
    "mamba_ssm_cache_dtype",
    "mamba_ssm_dtype",
    "max_window_layers",
    "mlp_type",
    "moe_router_dtype",
    "num_expert_group",
    "position_embedding_type",
    "use_sliding_window",
];

/// The objects inside a config that are read, each with the keys that are followed or that size nothing.
#[rustfmt::skip]
const INNER_KEYS: [(&str, &[&str]); 2] = [
    ("linear_attn_config", &[
        "full_attn_layers", "gate_lower_bound", "head_dim", "kda_layers", "num_heads", "safe_gate", "short_conv_kernel_size",
    ]),
    ("sparse_attention_config", &[
        "sparse_attention_freq", "sparse_block_size", "sparse_disable_index_value", "sparse_index_dim", "sparse_init_block",
        "sparse_local_block", "sparse_num_index_heads", "sparse_score_type", "sparse_topk_blocks", "use_sparse_attention",
    ]),
];

/// How many keys one note names.
const MAX_NAMED_KEYS: usize = 24;

/// The notes on what a config holds that is not modelled. `model` must have been read from `settings` first,
/// since a key counts as passed over if nothing has asked for it. `whole` is the config that holds them.
pub(super) fn notes(whole: &Fields, settings: &Settings, model: &Model) -> Vec<String> {
    let fields = settings.fields;
    let notes = [
        other_models(whole),
        further_tokens(fields),
        passed_over(settings),
        wide_checkpoint(whole, model).or_else(|| wide_checkpoint(fields, model)),
        other_head(whole, model),
        own_code(whole),
        relative_positions(fields),
        caching(fields, model),
    ];
    notes.into_iter().flatten().collect()
}

/// The keys as a list in a sentence, and the verb and pronoun that go with it. `None` if there are none.
fn listed(keys: &[&str]) -> Option<(String, [&'static str; 2])> {
    let mut named = Vec::from_iter(keys.iter().take(MAX_NAMED_KEYS).map(|key| format!("`{}`", excerpt(key))));
    if keys.len() > MAX_NAMED_KEYS {
        named.push(format!("{} more", keys.len() - MAX_NAMED_KEYS));
    }
    Some(match named.split_last()? {
        (only, []) => (only.clone(), ["is", "it"]),
        (last, others) => (format!("{} and {last}", others.join(", ")), ["are", "them"]),
    })
}

/// Names the configs of the other parts of a multimodal model, such as its vision tower.
fn other_models(whole: &Fields) -> Option<String> {
    let is_other =
        |key: &&str| key.ends_with("_config") && !key.starts_with("gen") && whole.is_passed_over(key);
    let keys = Vec::from_iter(whole.keys().filter(is_other));
    whole.dismiss(&keys);
    Some(format!("The figures are for the text model alone, and leave out {}.", listed(&keys)?.0))
}

/// Names the settings of layers that predict further tokens, which serve speculative decoding.
fn further_tokens(fields: &Fields) -> Option<String> {
    let is_about_them = |key: &&str| key.split('_').any(|word| ["mtp", "nextn"].contains(&word));
    let keys = Vec::from_iter(fields.keys().filter(is_about_them).filter(|key| fields.is_passed_over(key)));
    fields.dismiss(&keys);
    Some(format!(
        "The figures leave out multi-token prediction, as Transformers does, though the config sets {}.",
        listed(&keys)?.0
    ))
}

fn passed_over(settings: &Settings) -> Option<String> {
    let (fields, family) = (settings.fields, settings.family);
    fields.dismiss(family.redundant);
    fields.dismiss(&HARMLESS_KEYS);
    if fields.holds("use_bidirectional_attention", "vision") {
        // Text is still decoded causally.
        fields.dismiss(&["use_bidirectional_attention"]);
    }
    let has_any = |key: &str, words: &[&str]| key.split('_').any(|word| words.contains(&word));
    let is_sizing = |key: &&str| {
        fields.is_passed_over(key) && has_any(key, &SIZING_WORDS) && !has_any(key, &HARMLESS_WORDS)
    };
    let mut keys = Vec::from_iter(fields.keys().filter(is_sizing));
    let objects = INNER_KEYS.map(|(key, known)| (fields.section(key), known));
    for (object, known) in &objects {
        keys.extend(object.keys().filter(|key| !known.contains(key) && object.is_passed_over(key)));
    }
    let (keys, [verb, pronoun]) = listed(&keys)?;
    Some(format!(
        "The config sets {keys}, which {verb} not modelled for `{}`. The figures leave {pronoun} out.",
        family.model_type
    ))
}

fn wide_checkpoint(fields: &Fields, model: &Model) -> Option<String> {
    let stored = fields.text("dtype").or_else(|| fields.text("torch_dtype"))?;
    let is_half = stored.parse::<DType>().is_ok_and(|dtype| dtype.bytes() == 2.0);
    (!is_half && model.quantisation.is_none()).then(|| {
        format!(
            "The checkpoint is stored in `{}`. The figures use the types that are chosen here.",
            excerpt(&stored)
        )
    })
}

fn other_head(fields: &Fields, model: &Model) -> Option<String> {
    let (endings, counted): (&[&str], _) = match model.is_decoder {
        true => (
            &["forcausallm", "lmheadmodel", "forconditionalgeneration"],
            "a language model's output head, and no other",
        ),
        false => (&["bertmodel"], "the encoder and its pooler, and no task's head"),
    };
    let is_counted =
        |class: &String| endings.iter().any(|ending| class.to_ascii_lowercase().ends_with(ending));
    let class = fields.list("architectures")?.into_iter().find(|class| !is_counted(class))?;
    Some(format!("The checkpoint is a `{}`. The figures count {counted}.", excerpt(&class)))
}

fn own_code(fields: &Fields) -> Option<String> {
    fields.is_passed_over("auto_map").then(|| {
        "The config's `auto_map` names code of its own. The figures are those of Transformers' class."
            .to_owned()
    })
}

fn relative_positions(fields: &Fields) -> Option<String> {
    let kind = excerpt(&fields.text("position_embedding_type")?);
    let is_relative = kind.to_ascii_lowercase().starts_with("relative");
    is_relative.then(|| {
        format!("The config's `position_embedding_type` is `{kind}`, whose cost the figures leave out.")
    })
}

fn caching(fields: &Fields, model: &Model) -> Option<String> {
    let note = match model.is_decoder {
        true if fields.flag("use_cache", true) == Ok(false) => {
            "The config turns `use_cache` off. The figures are for decoding with a KV cache."
        }
        false if fields.flag("is_decoder", false) == Ok(true) => {
            "The config sets `is_decoder`. The figures are an encoder's, with no KV cache."
        }
        _ => return None,
    };
    Some(note.to_owned())
}
