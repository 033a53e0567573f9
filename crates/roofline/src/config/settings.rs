//! A text model's settings: what its config says under any of a key's names, or else its family's default.

use std::cell::RefCell;

use cyclelab_source::literal::Reader;
use cyclelab_source::words::grouped;

use super::families::{Family, Switch};
use super::fields::Fields;

/// The names that different families, or older releases of one, have for the same setting.
const SYNONYMS: [&[&str]; 21] = [
    &["hidden_size", "n_embd"],
    &["num_hidden_layers", "n_layer"],
    &["num_attention_heads", "n_head"],
    &["max_position_embeddings", "n_positions"],
    &["head_dim", "attention_head_dim"],
    &["layer_types", "layers_block_type"],
    &["sliding_window_pattern", "_sliding_window_pattern"],
    &["num_local_experts", "num_experts", "n_routed_experts"],
    &["num_experts_per_tok", "num_experts_per_token", "experts_per_token", "top_k_experts"],
    &["n_shared_experts", "num_shared_experts"],
    &["moe_intermediate_size", "expert_intermediate_size"],
    &["moe_latent_size", "routed_expert_hidden_size"],
    &["state_size", "ssm_state_size", "mamba_d_state"],
    &["n_groups", "mamba_n_groups"],
    &["conv_kernel", "mamba_d_conv"],
    &["expand", "mamba_expand"],
    &["mamba_num_heads", "mamba_n_heads", "num_heads"],
    &["mamba_head_dim", "mamba_d_head"],
    &["time_step_rank", "mamba_dt_rank"],
    &["use_conv_bias", "mamba_conv_bias"],
    &["use_bias", "mamba_proj_bias"],
];

/// The key, and then its synonyms.
fn names(key: &'static str) -> impl Iterator<Item = &'static str> {
    let synonyms = SYNONYMS.into_iter().find(|names| names.contains(&key)).unwrap_or_default();
    [key].into_iter().chain(synonyms.iter().copied().filter(move |&name| name != key))
}

/// The config of a text model that is being read, with the notes on it so far.
pub(super) struct Settings<'a> {
    pub fields: &'a Fields<'a>,
    pub family: &'static Family,
    /// Whether the config lies inside a multimodal model's.
    is_nested: bool,
    defaults: Fields<'static>,
    /// The sizes that were left to their defaults, each with its key.
    defaulted: RefCell<Vec<(&'static str, u32)>>,
    notes: RefCell<Vec<String>>,
}

impl<'a> Settings<'a> {
    pub fn new(fields: &'a Fields<'a>, family: &'static Family, is_nested: bool) -> Self {
        let all = Fields::read(&mut Reader::new(include_str!("defaults.json"))).expect("it is valid JSON");
        let defaults = all.object(family.model_type).expect("every family has its defaults");
        Self { fields, family, is_nested, defaults, defaulted: RefCell::default(), notes: RefCell::default() }
    }

    /// The name under which the config has a setting, or `key` itself if it has none. A synonym that says the
    /// same counts as read, and one that does not is left to be named.
    pub fn key(&self, key: &'static str) -> &'static str {
        let mut given = names(key).filter(|name| self.fields.has(name));
        let Some(first) = given.next() else { return key };
        given
            .filter(|other| self.fields.is_same(first, other))
            .for_each(|other| self.fields.dismiss(&[other]));
        first
    }

    /// A whole number of at least `least`. `None` if it is null, or is missing and has no default.
    pub fn whole_number(&self, key: &'static str, least: u32) -> Result<Option<u32>, String> {
        let given = self.key(key);
        if self.fields.has(given) { self.fields.whole_number(given, least) } else { self.default(key) }
    }

    /// The family's default for a size, which is noted as used. It fails if the family requires the key.
    pub fn default(&self, key: &'static str) -> Result<Option<u32>, String> {
        if let Some(required) = names(key).find(|name| !self.is_nested && self.family.required.contains(name))
        {
            return Err(format!("`{required}` is missing"));
        }
        let Some(name) = names(key).find(|name| self.defaults.has(name)) else { return Ok(None) };
        Ok(self.defaults.whole_number(name, 0)?.map(|value| self.defaulted(name, value)))
    }

    /// Gives back the default of a key that is missing, and notes that it was used.
    pub fn defaulted(&self, key: &'static str, value: u32) -> u32 {
        let mut defaulted = self.defaulted.borrow_mut();
        if !defaulted.contains(&(key, value)) {
            defaulted.push((key, value));
        }
        value
    }

    /// The family's default for a size, without noting it.
    pub fn peek_default(&self, key: &str) -> Option<u32> {
        self.defaults.optional(key).ok()?
    }

    pub fn optional(&self, key: &'static str) -> Result<Option<u32>, String> {
        self.whole_number(key, 1)
    }

    pub fn size(&self, key: &'static str) -> Result<u32, String> {
        self.optional(key)?.ok_or_else(|| format!("`{}` is missing", self.key(key)))
    }

    /// A size whose default is `usual`, where the class does not list one.
    pub fn size_or(&self, key: &'static str, usual: u32) -> Result<u32, String> {
        Ok(self.optional(key)?.unwrap_or_else(|| self.defaulted(key, usual)))
    }

    /// A size that may be 0, as it is if it is null or has no default.
    pub fn count(&self, key: &'static str) -> Result<u32, String> {
        Ok(self.whole_number(key, 0)?.unwrap_or(0))
    }

    /// A size that is worked out from others if it is `auto`, or is not given.
    pub fn unless_auto(&self, key: &'static str) -> Result<Option<u32>, String> {
        let given = self.key(key);
        self.fields.dismiss(&[given]);
        if self.fields.holds(given, "auto") { Ok(None) } else { self.optional(key) }
    }

    pub fn flag(&self, key: &'static str) -> Result<bool, String> {
        let usual =
            names(key).find(|name| self.defaults.has(name)).map(|name| self.defaults.flag(name, false));
        self.fields.flag(self.key(key), usual.transpose()?.unwrap_or(false))
    }

    pub fn is_on(&self, switch: Switch) -> Result<bool, String> {
        match switch {
            Switch::Never => Ok(false),
            Switch::Always => Ok(true),
            Switch::Key(key) => self.flag(key),
        }
    }

    pub fn note(&self, note: String) {
        let mut notes = self.notes.borrow_mut();
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    /// The notes so far, after those on the defaults. More than two defaults share one sentence.
    pub fn notes(&self) -> Vec<String> {
        let (defaulted, model_type) = (self.defaulted.borrow(), self.family.model_type);
        let sizes = defaulted.iter().map(|&(key, value)| (key, grouped(value)));
        let mut notes = if defaulted.len() <= 2 {
            Vec::from_iter(sizes.map(|(key, value)| {
                format!("The config has no `{key}`, so it is {value}, the default for `{model_type}`.")
            }))
        } else {
            let sizes = Vec::from_iter(sizes.map(|(key, value)| format!("`{key}` is {value}"))).join("; ");
            vec![format!("The config leaves some sizes to the defaults for `{model_type}`: {sizes}.")]
        };
        notes.extend(self.notes.borrow().iter().cloned());
        notes
    }
}
