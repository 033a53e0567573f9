//! What the model lab's page asks of its worker.
//!
//! A message is a list: an encoded [`Question`] or reply, then files. The page holds every model as a
//! blob and sends those that a question is about, so the worker can be ended at any time and lose nothing.

mod browser;
mod session;

use std::collections::BTreeSet;

pub use browser::serve;
use cyclelab_graph::{Bindings, Outline};
use cyclelab_lab::Step;
use serde::{Deserialize, Serialize};

/// The program's name.
pub const ENGINE: &str = "engine";

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// With the id that the model will have, and each file's name, the model's first. It gives the names of files that it still lacks, and
    /// the model as one ONNX file if it came as several, or as a `.pt2`.
    Open(String, Vec<String>),
    /// With the files of the subject, in the order of its fields.
    About(Subject, Topic),
}

/// The ids say when a file need not be read again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub original: String,
    pub version: String,
    /// An id and a name.
    pub samples: Option<(String, String)>,
    pub name: String,
    pub bindings: Bindings,
}

#[derive(Serialize, Deserialize)]
pub enum Topic {
    /// Gives a [`Sight`].
    Look,
    /// Gives a drawing, with these folds open.
    Draw(BTreeSet<usize>),
    /// Gives the rows of its FX graph.
    FxRows,
    /// Gives the differences from the original.
    Diff,
    Figures,
    Profile,
    Compare,
    /// Gives the two files that a Python pass reads.
    Describe,
    /// With what Python made, for a step in Python. It gives the outcome, and the new model's file.
    Apply(Step, String),
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Sight {
    pub outline: Outline,
    /// Why it cannot be run, if it cannot.
    pub problems: Vec<String>,
}
