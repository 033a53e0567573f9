//! The records that are stored with each version of a model, and with its samples.

use cyclelab_formats::Stored;
use serde::{Deserialize, Serialize};

use crate::{Figures, Outcome, Step};

/// The record of one version of a model: where it came from, and what was measured of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// The key that the version and its file are stored under.
    pub id: String,
    /// The id of the version that was opened, which all that are made from it share.
    pub root: String,
    /// The name of the file that was opened.
    pub name: String,
    /// The version's number among those of its model, from 0, in the order in which they were made.
    pub number: u32,
    /// The number of the version that this one was made from. `None` for the original.
    pub parent: Option<u32>,
    /// When the version was made, in milliseconds since 1970.
    pub made_at: u64,
    /// Every step since the original.
    pub recipe: Vec<Step>,
    /// The version's quality, size and speed, once they have been measured.
    pub figures: Option<Figures>,
    /// What the version's last step did. `None` for the original.
    pub outcome: Option<Outcome>,
}

impl Stored for Version {
    const VERSION: u32 = 1;
}

/// Stored with the samples that a person brought for the model whose first version is `root`.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SamplesRecord {
    /// The id of the model's first version.
    pub root: String,
    /// An id that differs whenever the samples do.
    pub id: String,
    /// The name of the samples' file.
    pub name: String,
}

impl Stored for SamplesRecord {
    const VERSION: u32 = 1;
}

impl Version {
    /// The first version of a model, which is its file as it was opened.
    pub fn original(id: String, name: String, made_at: u64) -> Self {
        Self { root: id.clone(), id, name, made_at, ..Self::default() }
    }

    /// The version that `step` made of this one.
    pub fn followed_by(&self, step: Step, outcome: Outcome, id: String, number: u32, made_at: u64) -> Self {
        Self {
            id,
            root: self.root.clone(),
            name: self.name.clone(),
            number,
            parent: Some(self.number),
            made_at,
            recipe: [self.recipe.clone(), vec![step]].concat(),
            figures: Some(outcome.after.clone()),
            outcome: Some(outcome),
        }
    }

    /// The version's number and last step, such as `v2 prune-channels`.
    pub fn title(&self) -> String {
        format!("v{} {}", self.number, self.recipe.last().map_or("as opened", Step::name))
    }

    /// The name to save the version under, such as `model-v2.onnx`.
    pub fn file_name(&self) -> String {
        let stem = self.name.rsplit_once('.').map_or(&*self.name, |(stem, _)| stem);
        format!("{stem}-v{}.onnx", self.number)
    }
}
