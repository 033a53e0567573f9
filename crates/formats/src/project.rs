//! Everything that a run depends on.

use std::collections::{BTreeMap, BTreeSet};

use cyclelab_machine::Setup;
use cyclelab_source::words::excerpt;
use cyclelab_source::{File, Language};
use serde::{Deserialize, Serialize};

/// Everything that a run depends on: a program's files, and the task and settings to run it with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    /// The task, and the settings for running it.
    #[serde(with = "crate::stored_setup")]
    pub setup: Setup,
    /// The files, of which there must be at least one. The first is the program; it may import, open or
    /// include the others.
    pub files: Vec<File>,
    /// Environment variables for Python.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

impl Project {
    /// Makes a project with no environment variables. The first of `files` is the program.
    pub fn new(setup: Setup, files: Vec<File>) -> Self {
        Self { setup, files, env: BTreeMap::new() }
    }

    /// Reads a project from JSON, and checks it with [`Self::validate`].
    pub fn from_json(json: &str) -> Result<Self, String> {
        let project: Self = serde_json::from_str(json).map_err(|error| error.to_string())?;
        project.validate().map(|()| project)
    }

    /// The file that is run, which is the first. It panics if there are no files.
    pub fn entry(&self) -> &File {
        &self.files[0]
    }

    /// The language of the file that is run.
    pub fn language(&self) -> Language {
        self.entry().language()
    }

    /// The file with exactly this name, if there is one.
    pub fn file(&self, name: &str) -> Option<&File> {
        self.files.iter().find(|file| file.name == name)
    }

    /// Names what the project holds besides its program, for a person who is about to pass it on: its other
    /// files, then its environment variables.
    pub fn extras(&self) -> Vec<String> {
        let files = self
            .files
            .iter()
            .skip(1)
            .filter(|&file| Some(file) != self.schedule())
            .map(|file| file.name.clone());
        files.chain(self.env.keys().map(|name| format!("the value of {name}"))).collect()
    }

    /// The total size of the files' contents, in bytes.
    pub fn size(&self) -> usize {
        self.files.iter().map(|file| file.bytes().len()).sum()
    }

    /// Checks a project that came from outside: it must have a file, and each file's name must be unique and
    /// stay inside its folder.
    pub fn validate(&self) -> Result<(), String> {
        let mut names = BTreeSet::new();
        match self.files.iter().find(|file| !File::is_safe_name(&file.name) || !names.insert(&file.name)) {
            Some(file) => {
                Err(format!("the file name {:?} is repeated, or leaves its folder", excerpt(&file.name)))
            }
            None if self.files.is_empty() => Err("it has no files".to_owned()),
            None => Ok(()),
        }
    }
}
