//! Tasks that people write themselves, as Python files.
//!
//! Running such a file gives two things, both plain data: an [`OwnTask`], which describes it, and its [`Cases`].
//! A project keeps the description beside the file, so that the task can be shown without running anything.

mod cases;
mod file;

use std::collections::{BTreeMap, BTreeSet};

pub use cases::Cases;
use cyclelab_source::File;
use cyclelab_source::words::{excerpt, grouped};
pub(crate) use file::own_task_id;
pub use file::{checks_itself, is_task_file};
use serde::{Deserialize, Serialize};

use crate::{Parameter, SetupError};

/// The version of the description's format, which a task's file may give as `FORMAT`.
const VERSION: u32 = 1;
/// The limit on all of a description's text together, in bytes.
const MAX_TEXT_BYTES: usize = 256 << 10;
/// The limit on each of its lists, such as its inputs or its hints.
const MAX_ITEMS: usize = 32;
/// The most values that one case may have, in its inputs and outputs together.
pub const MAX_CASE_VALUES: u64 = 1 << 24;
/// The largest value of a parameter of an own task.
pub(crate) const MAX_PARAMETER: u32 = 1 << 24;

/// What a machine provides so that people can write tasks for it.
pub struct OwnTaskSupport {
    /// What a task's file gives as its `MACHINE`. It also begins the task's id, as in `neuron:scale`.
    pub machine_word: &'static str,
    /// The Python module whose `run(job)` reads a task's file.
    pub driver: &'static str,
    /// The parameters that describe the hardware, which every such task has before its own.
    pub parameters: &'static [Parameter],
    /// The text of a small task, for a new one to start from.
    pub template: &'static str,
    /// Writes a program that builds and computes nothing, for a task that has no starter.
    pub starter: fn(&OwnTask) -> File,
}

/// What a task's Python file says, as far as that is known without its cases.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OwnTask {
    /// The version of this format. It is 0 until the file has been run.
    pub version: u32,
    /// The name of the task's file among its project's files.
    pub file: String,
    /// The title to show, or nothing, for the file's name.
    pub title: String,
    /// The file's docstring, in Markdown.
    pub statement: String,
    /// Each parameter's name and default.
    pub parameters: Vec<(String, u32)>,
    /// The machine's settings and hardware parameters that the task is meant for, as they would be typed.
    pub settings: BTreeMap<String, String>,
    /// How far a float may be from the right one, as a share of its size. With none, its type decides.
    pub tolerance: Option<Figure>,
    /// Each figure to get below, with its label. It is in cycles, or on a modelled machine, in microseconds.
    pub milestones: Vec<(Figure, String)>,
    /// Hints to reveal one at a time.
    pub hints: Vec<String>,
    /// Each starter's file name and text.
    pub starters: Vec<(String, String)>,
    /// What `inputs` gives, in order, with the setup's present parameters.
    pub inputs: Vec<Argument>,
    /// What `reference` gives, in order.
    pub outputs: Vec<Argument>,
    /// The line of the file at which `reference` is defined.
    pub reference_line: u32,
}

/// A number from a task's file. It is never NaN, which JSON cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure(pub f64);

impl Eq for Figure {}

/// One input or output of an [`OwnTask`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Argument {
    /// Its key in the dictionary that the task gives.
    pub name: String,
    /// The size of each axis of an array.
    pub shape: Vec<u32>,
    /// The type of an array's elements, as NumPy names it.
    pub dtype: String,
    /// Python's text of an input that is no array, and so is the same in every case.
    pub constant: Option<String>,
}

impl Argument {
    /// How many values a case holds for it.
    pub fn value_count(&self) -> u64 {
        let first = u64::from(self.constant.is_none());
        self.shape.iter().fold(first, |count, &size| count.saturating_mul(size.into()))
    }
}

impl OwnTask {
    /// A task whose file has this name, and has not been run yet.
    pub fn unread(file: &str) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    /// Whether its file has been run, so that the rest of it is filled in.
    pub fn is_read(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Its inputs that are arrays, and then its outputs: all that a case has values for.
    pub fn arrays(&self) -> impl Iterator<Item = &Argument> {
        self.inputs.iter().filter(|input| input.constant.is_none()).chain(&self.outputs)
    }

    /// Checks a description, which may come from a link or a request, against the format's rules and limits.
    pub fn validate(&self) -> Result<(), SetupError> {
        let arguments = || self.inputs.iter().chain(&self.outputs);
        let names = || arguments().map(|it| &it.name).chain(self.parameters.iter().map(|it| &it.0));
        let is_identifier = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let lengths = [
            self.parameters.len(),
            self.settings.len(),
            self.milestones.len(),
            self.hints.len(),
            self.starters.len(),
            self.inputs.len(),
            self.outputs.len(),
        ];
        let values = self.arrays().map(Argument::value_count).fold(0, u64::saturating_add);
        let mut seen = BTreeSet::new();
        let broken = if self.version > VERSION {
            format!("it has format {}, from a newer cyclelab", self.version)
        } else if lengths.into_iter().any(|length| length > MAX_ITEMS) {
            format!("it may have at most {MAX_ITEMS} inputs, and as many of each other thing")
        } else if self.text_bytes() > MAX_TEXT_BYTES {
            format!("its statement, hints and starters may have {} bytes in all", grouped(MAX_TEXT_BYTES))
        } else if let Some(name) = names().find(|name| !is_identifier(name)) {
            format!("the name `{}` must be a letter, and then letters, digits or `_`", excerpt(name))
        } else if let Some(name) = names().find(|name| !seen.insert(name.to_ascii_lowercase())) {
            format!("`{}` names two of its inputs, outputs and parameters", excerpt(name))
        } else if let Some((name, _)) = self.parameters.iter().find(|it| !(1..=MAX_PARAMETER).contains(&it.1))
        {
            format!("its parameter `{}` must be from 1 to {}", excerpt(name), grouped(MAX_PARAMETER))
        } else if let Some(array) = self.arrays().find(|it| it.shape.is_empty() || it.value_count() == 0) {
            format!("its array `{}` is empty", excerpt(&array.name))
        } else if values > MAX_CASE_VALUES {
            format!("a case has {} values; the limit is {}", grouped(values), grouped(MAX_CASE_VALUES))
        } else if let Some((name, _)) = self.starters.iter().find(|it| !self.is_starter_name(&it.0)) {
            format!("its starter `{}` needs a name of its own, like `kernel.py`", excerpt(name))
        } else {
            return Ok(());
        };
        Err(SetupError(format!("the task cannot be used: {broken}")))
    }

    fn is_starter_name(&self, name: &str) -> bool {
        File::is_safe_name(name) && !name.contains('/') && name.contains('.') && name != self.file
    }

    fn text_bytes(&self) -> usize {
        let pairs = self.starters.iter().map(|(name, text)| name.len() + text.len());
        let labels = self.milestones.iter().map(|it| &it.1).chain(self.parameters.iter().map(|it| &it.0));
        let texts = [&self.file, &self.title, &self.statement].into_iter().chain(&self.hints).chain(labels);
        texts.map(String::len).chain(pairs).sum()
    }
}
