//! Which layer has which kind of attention: as the config lists them, or by its family's rule.

use cyclelab_source::words::{count, excerpt, grouped};

use super::families::LayerKind::{
    Chunked, CompressedSparse, Experts, Full, HeavilyCompressed, Mlp, Recurrent, Sliding, Sparse,
};
use super::families::{AttentionForm, Feature, LayerKind, Layout, Switch};
use super::settings::Settings;

/// The most layers that a config may have, since each is read in turn.
const MAX_LAYERS: u32 = 10_000;

/// The names that `layer_types` has had for each kind.
const KIND_NAMES: [(&[&str], LayerKind); 9] = [
    (&["full_attention", "attention"], Full),
    (&["sliding_attention"], Sliding),
    (&["chunked_attention"], Chunked),
    (&["indexed_attention", "deepseek_sparse_attention", "minimax_m3_sparse"], Sparse),
    (&["linear_attention", "mamba"], Recurrent),
    (&["compressed_sparse_attention"], CompressedSparse),
    (&["heavily_compressed_attention"], HeavilyCompressed),
    (&["mlp"], Mlp),
    (&["moe"], Experts),
];

/// Checks that a list has an item for each layer, and drops those of any layers that predict further tokens.
pub(super) fn for_each_layer<T>(key: &str, mut items: Vec<T>, layers: u32) -> Result<Vec<T>, String> {
    if items.len() < layers as usize {
        return Err(format!("`{key}` lists {}, but there are {layers}", count(items.len(), "layer")));
    }
    items.truncate(layers as usize);
    Ok(items)
}

fn within_limit(layers: usize) -> Result<u32, String> {
    let within = u32::try_from(layers).ok().filter(|layers| (1..=MAX_LAYERS).contains(layers));
    within.ok_or_else(|| {
        format!("a model has from 1 to {} layers, not {}", grouped(MAX_LAYERS), grouped(layers))
    })
}

impl Settings<'_> {
    /// The length of the sliding window. `None` if the family has none, or the config turns it off.
    pub fn window(&self) -> Result<Option<u32>, String> {
        const KEY: &str = "sliding_window";
        if self.family.window != Switch::Never {
            self.fields.dismiss(&[KEY]);
        }
        let tokens = if self.is_on(self.family.window)? { self.whole_number(KEY, 0)? } else { None };
        Ok(tokens.filter(|&tokens| tokens > 0))
    }

    /// The kind of each layer, in order.
    pub fn layer_kinds(&self) -> Result<Vec<LayerKind>, String> {
        let layout = self.family.layout;
        let key = self.key("layer_types");
        let listed = self.fields.list(key).filter(|names| !names.is_empty());
        let layers = match (layout, &listed) {
            (Layout::Nemotron, Some(names)) => within_limit(names.len())?,
            (Layout::Nemotron, None) => return self.nemotron_kinds(),
            _ => within_limit(self.size("num_hidden_layers")? as usize)?,
        };
        let mut kinds = match listed {
            None => self.kinds_by_rule(layers)?,
            Some(names) => {
                // The list overrules these.
                self.fields.dismiss(&[
                    "attn_type_list",
                    "compress_ratios",
                    "full_attention_interval",
                    "sliding_window_pattern",
                    "_sliding_window_pattern",
                ]);
                let kinds =
                    names.iter().map(|name| self.listed_kind(key, name)).collect::<Result<Vec<_>, _>>()?;
                match kinds.iter().all(|&kind| kind == Full) && layout == Layout::Full {
                    true => vec![Full; layers as usize],
                    false => for_each_layer(key, kinds, layers)?,
                }
            }
        };
        if self.family.has(Feature::GlobalHeads) {
            kinds[layers as usize - 1] = Full;
        }
        Ok(kinds)
    }

    /// The kind that `layer_types` names. One that the family cannot have is noted, and taken to be full.
    fn listed_kind(&self, key: &str, name: &str) -> Result<LayerKind, String> {
        let family = self.family;
        let found =
            KIND_NAMES.into_iter().find(|(names, _)| names.iter().any(|it| it.eq_ignore_ascii_case(name)));
        let kind = found.map(|(_, kind)| kind);
        let is_compressed = family.attention == AttentionForm::Compressed;
        let is_possible = match kind {
            None => false,
            Some(Full) if matches!(family.layout, Layout::SparseEveryFourth | Layout::All(Sparse)) => {
                return Ok(Sparse);
            }
            Some(Full) => !is_compressed,
            Some(Sliding) => self.window()?.is_some(),
            Some(Chunked) => family.layout == Layout::ChunkedIfRotary,
            Some(Sparse) => family.indexer.is_some() && !is_compressed,
            Some(Recurrent) => family.recurrence.is_some(),
            Some(CompressedSparse | HeavilyCompressed) => is_compressed,
            Some(Mlp | Experts) => family.layout == Layout::Nemotron,
        };
        let name = excerpt(name);
        match kind.filter(|_| is_possible) {
            Some(kind) => Ok(kind),
            None if is_compressed => {
                Err(format!("`{key}` has `{name}`, which a `{}` layer cannot be", family.model_type))
            }
            None => {
                self.note(format!(
                    "The config's `{key}` has `{name}`. The figures take those layers to attend to every token."
                ));
                Ok(Full)
            }
        }
    }

    fn kinds_by_rule(&self, layers: u32) -> Result<Vec<LayerKind>, String> {
        let by_index = |kind: &dyn Fn(u32) -> LayerKind| Ok((0..layers).map(kind).collect());
        let by_mark = |key, marks: Vec<u32>, [unmarked, marked]: [LayerKind; 2]| {
            let marks = for_each_layer(key, marks, layers)?;
            Ok(marks.into_iter().map(|mark| if mark == 0 { unmarked } else { marked }).collect())
        };
        match self.family.layout {
            Layout::Full | Layout::Nemotron => by_index(&|_| Full),
            Layout::All(kind) => by_index(&|_| kind),
            Layout::FullEvery(usual, key, kind) => {
                let period = key.map_or(Ok(usual), |key| self.size_or(key, usual))?;
                by_index(&|index| if (index + 1) % period == 0 { Full } else { kind })
            }
            Layout::SlidingAfterFull | Layout::AlternateThenFull if self.window()?.is_none() => {
                by_index(&|_| Full)
            }
            Layout::SlidingAfterFull => {
                let full = self.count("max_window_layers")?;
                by_index(&|index| if index < full { Full } else { Sliding })
            }
            Layout::AlternateThenFull => {
                let alternating = self.count("max_window_layers")?;
                by_index(&|index| if index < alternating && index % 2 == 0 { Sliding } else { Full })
            }
            Layout::ChunkedIfRotary => by_mark("no_rope_layers", self.rotary_marks(layers)?, [Full, Chunked]),
            Layout::SlidingUnlessRotary => {
                by_mark("no_rope_layers", self.rotary_marks(layers)?, [Sliding, Full])
            }
            Layout::SparseEveryFourth => by_index(&|index| if index % 4 == 3 { Sparse } else { Recurrent }),
            Layout::SparseIfMarked => {
                const KEY: &str = "sparse_attention_freq";
                match self.fields.section("sparse_attention_config").numbers(KEY)? {
                    Some(marks) => by_mark(KEY, marks, [Full, Sparse]),
                    None => by_index(&|_| Full),
                }
            }
            Layout::Compressed => match self.fields.numbers("compress_ratios")? {
                Some(ratios) => {
                    for_each_layer("compress_ratios", ratios, layers)?.into_iter().map(by_ratio).collect()
                }
                None => by_index(&|index| {
                    if index > 2 && index % 2 == 1 { CompressedSparse } else { HeavilyCompressed }
                }),
            },
            Layout::Kimi => match self.fields.section("linear_attn_config").numbers("full_attn_layers")? {
                Some(full) => by_index(&|index| if full.contains(&(index + 1)) { Full } else { Recurrent }),
                None => by_index(&|index| if index > 0 && index % 4 == 0 { Full } else { Recurrent }),
            },
            Layout::MiniMax => match self.fields.numbers("attn_type_list")? {
                Some(marks) => by_mark("attn_type_list", marks, [Recurrent, Full]),
                None => by_index(&|index| if index % 2 == 0 { Full } else { Recurrent }),
            },
            Layout::Jamba => {
                let (period, offset) = (self.size("attn_layer_period")?, self.count("attn_layer_offset")?);
                by_index(&|index| if index % period == offset { Full } else { Recurrent })
            }
        }
    }

    /// A 1 for each layer that has rotary positions. That is what `no_rope_layers` lists, despite its name.
    fn rotary_marks(&self, layers: u32) -> Result<Vec<u32>, String> {
        if let Some(marks) = self.fields.numbers("no_rope_layers")?.filter(|marks| !marks.is_empty()) {
            return Ok(marks);
        }
        let period = self.size("no_rope_layer_interval")?;
        Ok((1..=layers).map(|number| u32::from(number % period != 0)).collect())
    }

    fn nemotron_kinds(&self) -> Result<Vec<LayerKind>, String> {
        const KEY: &str = "hybrid_override_pattern";
        let pattern =
            self.fields.text(KEY).ok_or("`layers_block_type` and `hybrid_override_pattern` are missing")?;
        within_limit(pattern.len())?;
        let kind = |letter: char| match letter.to_ascii_uppercase() {
            'M' => Ok(Recurrent),
            '*' => Ok(Full),
            '-' => Ok(Mlp),
            'E' => Ok(Experts),
            _ => Err(format!("`{KEY}` has `{letter}`, but a layer is `M`, `*`, `-` or `E`")),
        };
        pattern.chars().map(kind).collect()
    }
}

fn by_ratio(ratio: u32) -> Result<LayerKind, String> {
    match ratio {
        0 => Ok(Sliding),
        4 => Ok(CompressedSparse),
        128 => Ok(HeavilyCompressed),
        _ => Err(format!("`compress_ratios` has {ratio}, but a layer's ratio is 0, 4 or 128")),
    }
}
