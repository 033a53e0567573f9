//! What a config says of how its checkpoint was quantised. Each scheme has its own way to give the size.

use cyclelab_source::words::{count, excerpt};

use super::fields::Fields;
use super::settings::Settings;
use crate::{DType, Quantisation};

/// Where Transformers, older compressed-tensors and MLX each keep the scheme.
const KEYS: [&str; 3] = ["quantization_config", "compression_config", "quantization"];

/// Where each scheme lists the modules that it leaves as they were.
const SKIP_KEYS: [&str; 6] = [
    "modules_to_not_convert",
    "ignore",
    "ignored_layers",
    "exclude",
    "exclude_modules",
    "llm_int8_skip_modules",
];

impl Settings<'_> {
    /// The scheme in `whole`, the config that holds this one, or else in this one.
    pub fn quantisation(&self, whole: &Fields, has_experts: bool) -> Option<Quantisation> {
        let find = |fields: &Fields| KEYS.into_iter().find(|key| fields.is_passed_over(key));
        let (holder, key) =
            find(whole).map(|key| (whole, key)).or_else(|| Some((self.fields, find(self.fields)?)))?;
        let scheme = holder.section(key);
        for fields in [whole, self.fields] {
            fields.dismiss(&KEYS);
        }
        let method = excerpt(&scheme.text("quant_method").unwrap_or_else(|| key.to_owned()));
        let mut weights = weights(&scheme);

        let skipped =
            SKIP_KEYS.into_iter().find_map(|key| Some((key, scheme.list(key).filter(|it| !it.is_empty())?)));
        let skips_attention =
            skipped.as_ref().is_some_and(|(_, modules)| modules.iter().any(|it| is_all_attention(it)));
        let expert_type = scheme.text("expert_dtype").or_else(|| self.fields.text("expert_dtype"));
        let outside_experts = match expert_type.and_then(|name| by_name(&name)) {
            _ if !has_experts => None,
            Some(own) => weights.replace(own).filter(|&other| other != own),
            // Transformers' MXFP4 converts nothing but experts.
            None => (skips_attention || method.eq_ignore_ascii_case("mxfp4")).then_some(DType::Bf16),
        };
        if let Some((key, modules)) = skipped.filter(|_| outside_experts.is_none()) {
            self.note(format!(
                "The checkpoint's `{key}` leaves {} unquantised, such as `{}`. The figures give them the other weights' type.",
                count(modules.len(), "module"),
                excerpt(&modules[0])
            ));
        }
        if scheme.objects().any(|module| module.has("bits")) || scheme.is_passed_over("dynamic") {
            self.note(format!(
                "The checkpoint's `{key}` has other settings for some modules, which the figures leave out."
            ));
        }
        Some(Quantisation {
            method,
            weights,
            outside_experts: outside_experts.filter(|_| weights.is_some()),
            kv: (scheme.object("kv_cache_scheme").and_then(|kv| by_bits(&kv)))
                .or_else(|| by_name(&scheme.text("kv_cache_quant_algo")?)),
        })
    }
}

/// Whether a pattern, such as `re:.*self_attn.*`, matches the whole attention of every layer.
fn is_all_attention(pattern: &str) -> bool {
    pattern.trim_end_matches(['.', '*']).ends_with("self_attn")
        && !pattern.contains(|c: char| c.is_ascii_digit())
}

fn weights(scheme: &Fields) -> Option<DType> {
    if let Some(groups) = scheme.object("config_groups") {
        let mut types = groups.objects().map(|group| by_bits(&group.object("weights")?));
        let first = types.next()??;
        return types.all(|other| other == Some(first)).then_some(first);
    }
    if let Some(quark) = scheme.object("global_quant_config") {
        return by_name(&quark.object("weight")?.text("dtype")?);
    }
    if let Some(hqq) = scheme.object("quant_config") {
        return by_bits(&hqq.object("weight_quant_params")?);
    }
    if bits(scheme).is_some() {
        return by_bits(scheme);
    }
    let switches = [("load_in_4bit", DType::Int4), ("load_in_8bit", DType::Int8)];
    let switched = switches.into_iter().find(|(key, _)| scheme.flag(key, false) == Ok(true));
    let mut names = ["quant_algo", "weights", "quant_method"].into_iter().filter_map(|key| scheme.text(key));
    switched.map(|(_, dtype)| dtype).or_else(|| names.find_map(|name| by_name(&name)))
}

fn bits(scheme: &Fields) -> Option<String> {
    ["bits", "num_bits", "w_bit", "nbits"].into_iter().find_map(|key| scheme.text(key))
}

/// The type of a scheme that gives its number of bits.
fn by_bits(scheme: &Fields) -> Option<DType> {
    let is_float = ["type", "data_type", "mode"].into_iter().filter_map(|key| scheme.text(key)).any(|kind| {
        kind.eq_ignore_ascii_case("float") || matches!(by_name(&kind), Some(DType::Fp8 | DType::Fp4))
    });
    match bits(scheme)?.parse::<f64>().ok()? {
        4.0 if is_float => Some(DType::Fp4),
        4.0 => Some(DType::Int4),
        8.0 if is_float => Some(DType::Fp8),
        8.0 => Some(DType::Int8),
        _ => None,
    }
}

/// The type of a scheme whose name gives it, such as `fbgemm_fp8` or `W4A16_AWQ`, or that has a default.
fn by_name(name: &str) -> Option<DType> {
    const MARKS: [(&[&str], DType); 4] = [
        (&["fp4", "float4"], DType::Fp4),
        (&["w4a", "int4", "awq"], DType::Int4),
        (&["fp8", "float8"], DType::Fp8),
        (&["w8a", "int8", "eetq"], DType::Int8),
    ];
    let name = name.to_ascii_lowercase();
    MARKS.into_iter().find(|(marks, _)| marks.iter().any(|mark| name.contains(mark))).map(|(_, dtype)| dtype)
}
