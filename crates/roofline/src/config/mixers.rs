//! Reads the parts that mix a layer's tokens: attention, its indexer, or a recurrence.

use cyclelab_source::words::excerpt;

use super::families::{AttentionForm, Feature, LayerKind};
use super::layout::for_each_layer;
use super::settings::Settings;
use crate::{
    Attention, CompressedAttention, Indexer, IndexerForm, KvSource, LatentAttention, Part, Reach, Recurrence,
    RecurrenceForm,
};

/// The object in which older configs keep the sizes of sparse attention.
const SPARSE: &str = "sparse_attention_config";

impl Settings<'_> {
    /// The parts that mix tokens, once for each layer that has them.
    pub fn mixers(&self, kinds: &[LayerKind]) -> Result<Vec<Part>, String> {
        let has_indexer = self.indexed_layers(kinds)?;
        let first_sharing = self.first_sharing_layer(kinds.len())?;
        let mut parts = Vec::new();
        for (index, &kind) in kinds.iter().enumerate() {
            let part = match (kind, self.family.recurrence, self.family.attention) {
                (LayerKind::Mlp | LayerKind::Experts, ..) => continue,
                (LayerKind::Recurrent, Some(form), _) => Part::Recurrence(self.recurrence(form)?),
                (.., AttentionForm::Grouped) => {
                    Part::Attention(self.attention(kind, index, index >= first_sharing)?)
                }
                (.., AttentionForm::Latent) => Part::LatentAttention(self.latent_attention(kind)?),
                (.., AttentionForm::Compressed) => {
                    Part::CompressedAttention(self.compressed_attention(kind)?)
                }
            };
            parts.push(part);
            if let Some(form) = self.family.indexer.filter(|_| has_indexer[index]) {
                parts.push(Part::Indexer(self.indexer(form)?));
            }
        }
        Ok(parts)
    }

    /// The index of the first layer that reads an earlier one's cache, or `layers` if none does.
    pub fn first_sharing_layer(&self, layers: usize) -> Result<usize, String> {
        const KEY: &str = "num_kv_shared_layers";
        let sharing = if self.family.has(Feature::SharedCache) { self.count(KEY)? } else { 0 };
        let first = layers.checked_sub(sharing as usize).filter(|&first| first > 0);
        first
            .ok_or_else(|| format!("`{KEY}` is {sharing}, which leaves none of {layers} layers with a cache"))
    }

    /// A size that older configs keep in an object, under another key.
    fn size_within(&self, key: &'static str, object: &str, inner_key: &str) -> Result<u32, String> {
        let Some(size) = self.fields.section(object).optional(inner_key)? else { return self.size(key) };
        self.fields.dismiss(&[key]);
        Ok(size)
    }

    fn reach(&self, kind: LayerKind) -> Result<Reach, String> {
        Ok(match kind {
            LayerKind::Sliding => self.window()?.map_or(Reach::Full, Reach::Sliding),
            LayerKind::Chunked => self.optional("attention_chunk_size")?.map_or(Reach::Full, Reach::Chunked),
            LayerKind::Sparse if self.family.indexer == Some(IndexerForm::Unweighted) => {
                let blocks = self.size_within("index_topk_blocks", SPARSE, "sparse_topk_blocks")?;
                let block_size = self.size_within("index_block_size", SPARSE, "sparse_block_size")?;
                Reach::Sparse(blocks.saturating_mul(block_size))
            }
            LayerKind::Sparse => Reach::Sparse(self.size("index_topk")?),
            _ => Reach::Full,
        })
    }

    fn head_size(&self) -> Result<u32, String> {
        let (width, heads) = (self.size("hidden_size")?, self.size("num_attention_heads")?);
        if !self.family.has(Feature::LearnedPositions) {
            let given = self.fields.optional(self.key("head_dim"))?;
            if let Some(size) = if given.is_some() { given } else { self.default("head_dim")? } {
                return Ok(size);
            }
        }
        Some(width / heads).filter(|_| width.is_multiple_of(heads)).ok_or_else(|| {
            let [width, heads] = ["hidden_size", "num_attention_heads"].map(|key| self.key(key));
            format!("`{width}` is not a multiple of `{heads}`")
        })
    }

    fn kv_heads(&self, heads: u32) -> Result<u32, String> {
        const KEY: &str = "num_key_value_heads";
        match self.peek_default(KEY) {
            _ if self.family.has(Feature::LearnedPositions) => Ok(heads),
            Some(default) if !self.fields.has(KEY) && !heads.is_multiple_of(default) => {
                self.note(format!(
                    "The config has no `{KEY}`, and {heads} heads cannot share the default of {default}. Each is taken to have its own."
                ));
                Ok(heads)
            }
            _ => Ok(self.optional(KEY)?.unwrap_or(heads)),
        }
    }

    fn attention(&self, kind: LayerKind, index: usize, shares_cache: bool) -> Result<Attention, String> {
        let family = self.family;
        let heads = self.size("num_attention_heads")?;
        let mut attention = Attention {
            reach: self.reach(kind)?,
            heads,
            head_size: self.head_size()?,
            kv_heads: self.kv_heads(heads)?,
            kv_source: KvSource::TwoProjections,
            qk_norm: match family.qk_norm {
                Some((norm, switch)) if self.is_on(switch)? => Some(norm),
                _ => None,
            },
            has_qkv_bias: self.is_on(family.qkv_bias)?,
            has_output_bias: self.is_on(family.output_bias)?,
            has_output_gate: family.has(Feature::OutputGate),
            has_sinks: family.has(Feature::Sinks),
        };
        if family.has(Feature::GlobalHeads) {
            self.resize_heads(&mut attention, kind, index)?;
        }
        if shares_cache {
            attention.kv_source = KvSource::EarlierLayer;
        }
        Ok(attention)
    }

    /// Gives a layer of Gemma 4 its own heads: those in `per_layer_config`, or else the full layers'.
    fn resize_heads(&self, attention: &mut Attention, kind: LayerKind, index: usize) -> Result<(), String> {
        let is_full = kind == LayerKind::Full;
        let has_one_projection = self.flag("attention_k_eq_v")? && is_full;
        if has_one_projection {
            attention.kv_source = KvSource::OneProjection;
        }
        self.fields.dismiss(&["global_head_dim", "num_global_key_value_heads"]);
        let (head_size, kv_heads) = match self.fields.object("per_layer_config") {
            Some(layers) => {
                let key = layers.keys().find(|key| key.parse() == Ok(index));
                let own = key.and_then(|key| layers.object(key)).unwrap_or_default();
                let sizes = (own.optional("head_dim")?, own.optional("num_key_value_heads")?);
                for key in own.keys().filter(|key| own.is_passed_over(key)) {
                    let key = excerpt(key);
                    self.note(format!(
                        "The config's `per_layer_config` sets `{key}`, which the figures leave out."
                    ));
                }
                sizes
            }
            None if is_full => (
                Some(self.size_or("global_head_dim", 512)?),
                self.optional("num_global_key_value_heads")?.filter(|_| has_one_projection),
            ),
            None => (None, None),
        };
        attention.head_size = head_size.unwrap_or(attention.head_size);
        attention.kv_heads = kv_heads.unwrap_or(attention.kv_heads);
        Ok(())
    }

    fn latent_attention(&self, kind: LayerKind) -> Result<LatentAttention, String> {
        Ok(LatentAttention {
            reach: self.reach(kind)?,
            heads: self.size("num_attention_heads")?,
            query_rank: self.optional("q_lora_rank")?,
            kv_rank: self.size("kv_lora_rank")?,
            key_size: self.count("qk_nope_head_dim")?,
            rotary_size: self.count("qk_rope_head_dim")?,
            value_size: self.size("v_head_dim")?,
            has_bias: self.is_on(self.family.qkv_bias)?,
        })
    }

    /// How many tokens a kind of layer compresses into one entry. `None` if it keeps only its window.
    fn compression_rate(&self, kind: LayerKind) -> Result<Option<u32>, String> {
        let (old_key, key, usual) = match kind {
            LayerKind::CompressedSparse => ("compress_rate_csa", "compressed_sparse_attention", 4),
            LayerKind::HeavilyCompressed => ("compress_rate_hca", "heavily_compressed_attention", 128),
            _ => return Ok(None),
        };
        let listed = self.fields.section("compress_rates").optional(key)?;
        Ok(self.fields.optional(old_key)?.or(listed).or(Some(usual)))
    }

    fn compressed_attention(&self, kind: LayerKind) -> Result<CompressedAttention, String> {
        Ok(CompressedAttention {
            heads: self.size("num_attention_heads")?,
            head_size: self.size("head_dim")?,
            query_rank: self.size("q_lora_rank")?,
            output_groups: self.size("o_groups")?,
            output_rank: self.size("o_lora_rank")?,
            window: self.size("sliding_window")?,
            stride: self.compression_rate(kind)?,
            selected: (kind == LayerKind::CompressedSparse).then(|| self.size("index_topk")).transpose()?,
        })
    }

    /// Whether each layer has an indexer. A sparse layer may take an earlier one's picks instead.
    fn indexed_layers(&self, kinds: &[LayerKind]) -> Result<Vec<bool>, String> {
        let is_sparse = |kind: &LayerKind| matches!(kind, LayerKind::Sparse | LayerKind::CompressedSparse);
        if !kinds.iter().any(is_sparse) {
            return Ok(vec![false; kinds.len()]);
        }
        let period = self.fields.whole_number("index_topk_freq", 0)?.unwrap_or(1).max(1) as usize;
        let offset = self.fields.whole_number("index_skip_topk_offset", 0)?.unwrap_or(2) as usize;
        let lists = ["indexer_types", "index_topk_pattern"].map(|key| Some((key, self.fields.list(key)?)));
        let is_own: Vec<bool> = match lists.into_iter().flatten().next() {
            None => (1..=kinds.len()).map(|number| number.saturating_sub(offset) % period == 0).collect(),
            Some((key, names)) => {
                // A pattern is one word, with `F` for a layer that has its own and `S` for one that shares.
                let is_pattern = names.len() == 1 && kinds.len() > 1;
                let initials =
                    names.iter().flat_map(|name| name.chars().take(if is_pattern { name.len() } else { 1 }));
                let is_own = initials.map(|it| !it.eq_ignore_ascii_case(&'s')).collect();
                for_each_layer(key, is_own, kinds.len() as u32)?
            }
        };
        Ok(kinds.iter().zip(is_own).map(|(kind, is_own)| is_sparse(kind) && is_own).collect())
    }

    fn indexer(&self, form: IndexerForm) -> Result<Indexer, String> {
        let query_inputs = if form == IndexerForm::Unweighted { "hidden_size" } else { "q_lora_rank" };
        Ok(Indexer {
            form,
            heads: self.size_within("index_n_heads", SPARSE, "sparse_num_index_heads")?,
            head_size: self.size_within("index_head_dim", SPARSE, "sparse_index_dim")?,
            query_inputs: self.size(query_inputs)?,
            stride: match form {
                IndexerForm::Weighted | IndexerForm::Unweighted => 1,
                IndexerForm::Pooled => self.size("index_kpool")?,
                IndexerForm::Overlapping => self.compression_rate(LayerKind::CompressedSparse)?.unwrap_or(1),
            },
        })
    }

    fn recurrence(&self, form: RecurrenceForm) -> Result<Recurrence, String> {
        let square = |heads, size, kernel| Recurrence {
            form,
            heads,
            key_heads: heads,
            key_size: size,
            value_size: size,
            kernel,
            step_rank: 0,
            has_bias: false,
            has_conv_bias: false,
        };
        Ok(match form {
            RecurrenceForm::Lightning => square(self.size("num_attention_heads")?, self.head_size()?, 0),
            RecurrenceForm::KimiDelta => square(
                self.size_within("linear_num_heads", "linear_attn_config", "num_heads")?,
                self.size_within("linear_head_dim", "linear_attn_config", "head_dim")?,
                self.size_within("linear_conv_kernel_dim", "linear_attn_config", "short_conv_kernel_size")?,
            ),
            RecurrenceForm::GatedDelta => Recurrence {
                key_heads: self.size("linear_num_key_heads")?,
                key_size: self.size("linear_key_head_dim")?,
                ..square(
                    self.size("linear_num_value_heads")?,
                    self.size("linear_value_head_dim")?,
                    self.size("linear_conv_kernel_dim")?,
                )
            },
            RecurrenceForm::Mamba | RecurrenceForm::Mamba2 => self.mamba(form)?,
        })
    }

    fn mamba(&self, form: RecurrenceForm) -> Result<Recurrence, String> {
        let width = self.size("hidden_size")?;
        let expanded = || self.size("expand").map(|factor| factor.saturating_mul(width));
        let (heads, key_heads, value_size, step_rank) = match form {
            RecurrenceForm::Mamba => {
                (1, 1, expanded()?, self.unless_auto("time_step_rank")?.unwrap_or(width.div_ceil(16)))
            }
            _ => {
                let heads = self.size("mamba_num_heads")?;
                // A model with no attention gives the plain name to its Mamba heads.
                let has_attention = self.peek_default("num_attention_heads").is_some();
                let given = self.unless_auto(if has_attention { "mamba_head_dim" } else { "head_dim" })?;
                self.fields.dismiss(&[self.key("expand"), self.key("time_step_rank")]);
                (heads, self.size("n_groups")?, given.map_or_else(|| expanded().map(|it| it / heads), Ok)?, 0)
            }
        };
        Ok(Recurrence {
            form,
            heads,
            key_heads,
            key_size: self.size("state_size")?,
            value_size,
            kernel: self.size("conv_kernel")?,
            step_rank,
            has_bias: self.flag("use_bias")?,
            has_conv_bias: self.flag("use_conv_bias")?,
        })
    }
}
