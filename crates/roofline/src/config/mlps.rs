//! Reads each layer's dense MLP or experts, and the norms that go with them.

use cyclelab_source::words::excerpt;

use super::families::{ExpertLayers, Feature, LayerKind, Mixture, Shared};
use super::layout::for_each_layer;
use super::settings::Settings;
use crate::{Experts, Mlp, Norms, Part};

impl Settings<'_> {
    /// The MLPs, experts and norms, once for each layer that has them.
    pub fn mlps(&self, kinds: &[LayerKind]) -> Result<Vec<Part>, String> {
        let family = self.family;
        let layers = kinds.len() as u32;
        let is_routed = match family.experts {
            Some(mixture) => self.expert_layers(mixture.layers, layers)?,
            None => vec![false; kinds.len()],
        };
        let is_beside = family.experts.is_some_and(|it| matches!(it.layers, ExpertLayers::BesideMlp(_)));
        let listed_widths = self.listed_widths(layers)?;
        let first_doubled = match family.has(Feature::GlobalHeads) && self.flag("use_double_wide_mlp")? {
            true => self.first_sharing_layer(kinds.len())?,
            false => kinds.len(),
        };
        // A config keeps the sizes of a part that none of its layers has.
        self.fields.dismiss(&[family.mlp_width]);
        if let Some(Mixture { width, shared, .. }) = family.experts {
            self.fields
                .dismiss(&[width, "num_local_experts", "num_experts_per_tok"].map(|key| self.key(key)));
            if let Shared::Width(key) = shared {
                self.fields.dismiss(&[key]);
            }
        }

        let mut parts = Vec::new();
        for (index, &kind) in kinds.iter().enumerate() {
            let (has_mlp, has_experts) = match family.has(Feature::OneBlock) {
                true => (kind == LayerKind::Mlp, kind == LayerKind::Experts),
                false => (is_beside || !is_routed[index], is_routed[index]),
            };
            if has_mlp {
                let width =
                    listed_widths.as_ref().map_or_else(|| self.mlp_width(), |widths| Ok(widths[index]))?;
                let factor = if index < first_doubled { 1 } else { 2 };
                parts.push(Part::Mlp(self.mlp(width.saturating_mul(factor))?));
            }
            if let Some(mixture) = family.experts.filter(|_| has_experts) {
                parts.push(Part::Experts(self.experts(mixture)?));
            }
            let count = family.norms + if has_experts && family.has(Feature::ExpertNorms) { 4 } else { 0 };
            parts.push(Part::Norms(Norms { count, has_bias: family.has(Feature::NormBias) }));
        }
        Ok(parts)
    }

    /// The width of each layer's MLP, in the one family that may list them.
    fn listed_widths(&self, layers: u32) -> Result<Option<Vec<u32>>, String> {
        let key = self.family.mlp_width;
        let listed = if self.family.has(Feature::AltUp) { self.fields.numbers(key)? } else { None };
        listed.filter(|widths| widths.len() > 1).map(|widths| for_each_layer(key, widths, layers)).transpose()
    }

    fn mlp_width(&self) -> Result<u32, String> {
        match self.family.mlp_width {
            key @ "n_inner" => Ok(self.optional(key)?.unwrap_or(4 * self.size("hidden_size")?)),
            key => self.size(key),
        }
    }

    fn mlp(&self, width: u32) -> Result<Mlp, String> {
        let is_gated = !self.family.has(Feature::UngatedMlp);
        Ok(Mlp { width, is_gated, has_bias: self.is_on(self.family.mlp_bias)? })
    }

    fn experts(&self, mixture: Mixture) -> Result<Experts, String> {
        let family = self.family;
        let width = self.size(mixture.width)?;
        let shared_width = match mixture.shared {
            Shared::None => 0,
            Shared::Counted => self.count("n_shared_experts")?.saturating_mul(width),
            Shared::Width(key) => self.count(key)?,
        };
        let may_be_latent = family.has(Feature::LatentExperts);
        Ok(Experts {
            count: self.size("num_local_experts")?,
            active: self.size("num_experts_per_tok")?,
            expert: Mlp { has_bias: family.has(Feature::ExpertBias), ..self.mlp(width)? },
            shared: (shared_width > 0).then(|| self.mlp(shared_width)).transpose()?,
            latent_size: if may_be_latent { self.optional("moe_latent_size")? } else { None },
            has_shared_gate: family.has(Feature::SharedExpertGate),
            has_router_bias: family.has(Feature::ExpertBias) || family.has(Feature::ExpertNorms),
        })
    }

    /// Whether each layer has experts.
    fn expert_layers(&self, rule: ExpertLayers, layers: u32) -> Result<Vec<bool>, String> {
        const KEY: &str = "mlp_layer_types";
        if let Some(names) = self.fields.list(KEY) {
            self.fields.dismiss(&["first_k_dense_replace", "moe_layer_freq"]);
            let is_routed = |name: String| match name.to_ascii_lowercase().as_str() {
                "dense" => Ok(false),
                "sparse" | "moe" | "hash_moe" => Ok(true),
                _ => Err(format!("`{KEY}` has `{}`, but a layer is `dense` or `sparse`", excerpt(&name))),
            };
            return for_each_layer(KEY, names, layers)?.into_iter().map(is_routed).collect();
        }
        let by_index = |is_routed: &dyn Fn(u32) -> bool| Ok((0..layers).map(is_routed).collect());
        match rule {
            ExpertLayers::All => by_index(&|_| true),
            ExpertLayers::AfterDense(usual) => {
                const DENSE: &str = "first_k_dense_replace";
                let dense = self.whole_number(DENSE, 0)?.unwrap_or_else(|| self.defaulted(DENSE, usual));
                if self.fields.text("moe_layer_freq").is_some_and(|period| period != "1") {
                    self.note(format!(
                        "The config sets `moe_layer_freq`. As in Transformers, every layer after the first {dense} has experts."
                    ));
                }
                by_index(&|index| index >= dense)
            }
            ExpertLayers::Qwen => {
                let dense = self.fields.numbers("mlp_only_layers")?.unwrap_or_default();
                let (period, experts) = (self.size("decoder_sparse_step")?, self.count("num_local_experts")?);
                by_index(&|index| experts > 0 && (index + 1) % period == 0 && !dense.contains(&index))
            }
            ExpertLayers::Llama4 => match self.fields.numbers("moe_layers")? {
                Some(routed) => {
                    self.fields.dismiss(&["interleave_moe_layer_step"]);
                    by_index(&|index| routed.contains(&index))
                }
                None => {
                    let period = self.size("interleave_moe_layer_step")?;
                    by_index(&|index| (index + 1) % period == 0)
                }
            },
            ExpertLayers::Marked => match self.fields.numbers("moe_layer_freq")? {
                Some(marks) => {
                    for_each_layer("moe_layer_freq", marks.iter().map(|&it| it > 0).collect(), layers)
                }
                None => by_index(&|_| true),
            },
            ExpertLayers::Jamba => {
                let (period, offset) =
                    (self.size("expert_layer_period")?, self.count("expert_layer_offset")?);
                let experts = self.count("num_local_experts")?;
                by_index(&|index| experts > 1 && index % period == offset)
            }
            ExpertLayers::BesideMlp(switch) => {
                let is_on = self.is_on(switch)? && self.whole_number("num_local_experts", 0)? != Some(0);
                by_index(&|_| is_on)
            }
        }
    }
}
