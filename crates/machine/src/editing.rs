//! What a machine tells the editor about its languages.

use serde::{Deserialize, Serialize};

/// The words of an assembly language, with what to say about each.
#[derive(Serialize)]
pub struct Vocabulary {
    /// The engines, each with the operations that it runs.
    pub engines: Vec<EngineWords>,
    /// Each keyword, with a sentence that explains it.
    pub keywords: &'static [(&'static str, &'static str)],
}

/// One engine of a [`Vocabulary`].
#[derive(Serialize)]
pub struct EngineWords {
    /// The engine's name, as it is written in a program.
    pub name: &'static str,
    /// The operations that the engine runs.
    pub operations: Vec<OperationWords>,
}

/// One operation of a [`Vocabulary`].
#[derive(Serialize)]
pub struct OperationWords {
    /// The operation's name, as it is written in a program.
    pub name: &'static str,
    /// The operation with the names of its operands.
    pub signature: String,
    /// What the operation computes, as a formula.
    pub effect: &'static str,
    /// What else a person should know about the operation.
    pub help: &'static str,
}

/// A name in a machine's Python package, for the editor to complete and explain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PythonName {
    /// The last parts of its module's path, such as `nki.isa`.
    pub module: String,
    /// The name, followed by its parameters if it is a function.
    pub signature: String,
    /// What it does and what that costs, in paragraphs.
    pub help: Vec<String>,
}

/// How many of each engine's slots are in use, in the fullest cycle that a line of source has a part in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineUse {
    /// The name of the source file.
    pub file: String,
    /// The line's number, counted from 1.
    pub line: u32,
    /// The slots that are used, for each engine in the order of the [`Vocabulary`].
    pub used: Vec<u32>,
    /// The slots that there are, for the same engines.
    pub limits: Vec<u32>,
}
