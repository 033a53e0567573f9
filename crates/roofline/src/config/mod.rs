//! Reads a Hugging Face `config.json` as Transformers does. Each default that is used, and whatever would change
//! the figures but is not modelled, go in the model's notes.

mod families;
mod fields;
mod layout;
mod mixers;
mod mlps;
mod positions;
mod quantisation;
mod settings;
mod unmodelled;

use std::collections::BTreeMap;

use cyclelab_source::decode_text;
use cyclelab_source::literal::Reader;
use cyclelab_source::words::{closest, excerpt, megabytes};

use self::families::{FAMILIES, Family, Feature};
use self::fields::Fields;
use self::settings::Settings;
use crate::{LayerEmbedding, LayerPart, Model, Part, Streams};

/// The keys under which a multimodal model keeps the config of its text model.
const TEXT_CONFIG_KEYS: [&str; 3] = ["text_config", "llm_config", "language_config"];

impl Model {
    /// The size limit for a `config.json`, in bytes.
    pub const MAX_CONFIG_BYTES: u64 = 16 << 20;

    /// Reads a model from a Hugging Face `config.json`. `file` is its name, for messages, and names the model
    /// if the config does not.
    ///
    /// It fails if the file is too large or malformed, its architecture is not modelled, or a size is missing
    /// or invalid. Whatever else the figures do not follow goes in [`Self::notes`].
    pub fn from_config(file: &str, bytes: Vec<u8>) -> Result<Self, String> {
        Self::check_config_size(file, bytes.len() as u64)?;
        let text = decode_text(&bytes).ok_or_else(|| format!("{file} is not a text file"))?;
        Self::from_config_text(file, &text)
    }

    /// Fails if a file of `bytes` is over [`Self::MAX_CONFIG_BYTES`], so that it can be refused before it is read.
    pub fn check_config_size(file: &str, bytes: u64) -> Result<(), String> {
        if bytes > Self::MAX_CONFIG_BYTES {
            let limit = megabytes(Self::MAX_CONFIG_BYTES);
            return Err(format!("{file} is over {limit}, so it is no config.json"));
        }
        Ok(())
    }

    /// Like [`Self::from_config`], for a file that has been decoded already.
    pub fn from_config_text(file: &str, text: &str) -> Result<Self, String> {
        let mut reader = Reader::new(text);
        let fields = Fields::read(&mut reader)
            .and_then(|fields| reader.finish().map(|()| fields))
            .map_err(|error| error.diagnostic(file, text).to_string())?;
        read(&fields, file).map_err(|cause| format!("{file}: {cause}"))
    }

    /// The `model_type` of each family of text model that can be read.
    pub fn families() -> impl Iterator<Item = &'static str> {
        FAMILIES.iter().map(|family| family.model_type)
    }
}

fn find_family(model_type: Option<String>) -> Result<&'static Family, String> {
    let model_type = model_type.ok_or("`model_type` is missing")?;
    Family::find(&model_type).ok_or_else(|| {
        let nearest = closest(&model_type, Model::families()).map(|name| format!(" The nearest is `{name}`."));
        format!(
            "the architecture `{}` is not known.{} The calculator's manual lists those that are, such as llama, mistral, qwen3, gemma3 and deepseek_v3",
            excerpt(&model_type),
            nearest.unwrap_or_default()
        )
    })
}

/// Reads the text model of a whole config, which is either the config itself or an object inside it.
fn read(whole: &Fields, file: &str) -> Result<Model, String> {
    let own_type = whole.text("model_type");
    let is_text_model =
        own_type.as_ref().is_some_and(|it| Model::families().any(|name| name.eq_ignore_ascii_case(it)));
    let find_nested = || TEXT_CONFIG_KEYS.into_iter().find_map(|key| Some((key, whole.object(key)?)));
    let nested = if is_text_model { None } else { find_nested() };
    let in_place = |cause: String| match &nested {
        Some((key, _)) => format!("in `{key}`, {cause}"),
        None => cause,
    };
    let text = nested.as_ref().map_or(whole, |(_, fields)| fields);
    let family =
        find_family(text.text("model_type").filter(|it| !it.is_empty()).or(own_type)).map_err(in_place)?;
    let settings = Settings::new(text, family, nested.is_some());
    let mut model = settings.model(whole).map_err(in_place)?;

    let path = whole.text("_name_or_path").filter(|name| !name.is_empty()).unwrap_or_else(|| file.to_owned());
    // A link holds the name, so it has none of the person's folders.
    model.name = excerpt(path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(file));
    model.quantisation = settings.quantisation(whole, model.experts().is_some());
    model.notes = settings.notes();
    model.notes.extend(unmodelled::notes(whole, &settings, &model));
    Ok(model)
}

impl Settings<'_> {
    /// The model's shape, with no name, quantisation or notes. `whole` is the config that holds this one.
    fn model(&self, whole: &Fields) -> Result<Model, String> {
        let family = self.family;
        if self.fields.flag("add_cross_attention", false)? {
            return Err("`add_cross_attention` is set, and cross-attention is not modelled".to_owned());
        }
        let width = self.size("hidden_size")?;
        let kinds = self.layer_kinds()?;
        let layers = kinds.len() as u32;
        let mut counts = BTreeMap::new();
        for part in self.mixers(&kinds)?.into_iter().chain(self.mlps(&kinds)?) {
            *counts.entry(part).or_insert(0) += 1;
        }
        counts.extend(self.parts_of_every_layer()?.into_iter().map(|part| (part, layers)));

        let is_decoder = !family.has(Feature::Encoder);
        let is_learned = family.has(Feature::LearnedPositions);
        let mut model = Model {
            name: String::new(),
            family: family.model_type.to_owned(),
            is_decoder,
            layers,
            blocks: if family.has(Feature::OneBlock) { 1 } else { 2 },
            width,
            parts: counts.into_iter().map(|(part, layers)| LayerPart { layers, part }).collect(),
            vocabulary: self.size("vocab_size")?,
            positions: if is_learned { self.size("max_position_embeddings")? } else { 0 },
            token_types: if is_decoder { 0 } else { self.size("type_vocab_size")? },
            is_tied: !is_decoder || self.is_tied(whole)?,
            other_parameters: 0,
            rotary_positions: if is_learned { None } else { self.rotary_positions()? },
            quantisation: None,
            notes: Vec::new(),
        };
        model.other_parameters = self.other_parameters(&model)?;
        model.validate()?;
        Ok(model)
    }

    /// Whether the head is tied: as the text model says, or else as the model that holds it does.
    fn is_tied(&self, whole: &Fields) -> Result<bool, String> {
        const KEY: &str = "tie_word_embeddings";
        let own = self.flag(KEY)?;
        let outer = whole.flag(KEY, own)?;
        if !self.fields.has(KEY) {
            return Ok(outer);
        }
        if outer != own {
            self.note(format!(
                "The config has two values of `{KEY}`. The figures take the text model's, which is {own}."
            ));
        }
        Ok(own)
    }

    fn parts_of_every_layer(&self) -> Result<Vec<Part>, String> {
        let mut parts = Vec::new();
        if self.family.has(Feature::LayerEmbeddings)
            && let size @ 1.. = self.count("hidden_size_per_layer_input")?
        {
            let vocabulary = self.size("vocab_size_per_layer_input")?;
            parts.push(Part::LayerEmbedding(LayerEmbedding { vocabulary, size }));
        }
        if self.family.has(Feature::AltUp) {
            let (count, rank) = (self.size("altup_num_inputs")?, self.size("laurel_rank")?);
            parts.push(Part::Streams(Streams::AltUp { count, rank }));
        }
        if self.family.has(Feature::HyperConnections) {
            parts.push(Part::Streams(Streams::HyperConnections { count: self.size("hc_mult")? }));
        }
        Ok(parts)
    }

    /// The parameters that are in no layer and no table.
    fn other_parameters(&self, model: &Model) -> Result<u64, String> {
        let width = f64::from(model.width);
        let last_norm = if self.family.has(Feature::NormBias) { 2.0 * width } else { width };
        let pooler = if model.is_decoder { 0.0 } else { (width + 1.0) * width };
        let head_bias = if self.is_on(self.family.head_bias)? { model.vocabulary.into() } else { 0.0 };
        let is_compressed = model.parts.iter().any(|it| matches!(it.part, Part::CompressedAttention(_)));
        let of_parts = model.parts.iter().map(|it| match it.part {
            // The layers' own embeddings share one norm.
            Part::LayerEmbedding(embedding) => embedding.size.into(),
            // Each further stream is projected from the embedding, and back.
            Part::Streams(Streams::AltUp { count, .. }) => 2.0 * (f64::from(count) - 1.0) * width * width,
            // DeepSeek V4 learns how to join its streams, where GLM takes their mean.
            Part::Streams(Streams::HyperConnections { count }) if is_compressed => {
                f64::from(count) * (f64::from(count) * width + 1.0) + 1.0
            }
            _ => 0.0,
        });
        Ok((last_norm + pooler + head_bias + of_parts.sum::<f64>()) as u64)
    }
}
