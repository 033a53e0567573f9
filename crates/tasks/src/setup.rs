//! How a program is to be run, as a person chose it. It is stored in drafts and links.

use std::collections::BTreeMap;

use cyclelab_vliw::{Config, limits};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Setup {
    pub task: String,
    /// Those that differ from the task's defaults, as typed.
    pub parameters: BTreeMap<String, String>,
    pub machine: Config,
    pub cycle_limit: u64,
    /// Picks the inputs.
    pub seed: u64,
    // The rest is for the tile machine.
    /// Which kernel in the file. If it is empty, the task's usual one.
    pub function: String,
    pub depth: Depth,
    /// For the `custom` task: one such as `128x512:bf16` for each argument. With none, the file runs as a script.
    pub inputs: Vec<String>,
    /// A script's command line.
    pub arguments: Vec<String>,
}

/// How much of a tile kernel's result is checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    /// None of it.
    Timing,
    #[default]
    Usual,
    /// The slow cases too.
    Full,
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(crate::TASKS[0].id)
    }
}

impl Setup {
    pub fn new(task: &str) -> Self {
        Self {
            task: task.to_owned(),
            parameters: BTreeMap::new(),
            machine: Config::default(),
            cycle_limit: limits::DEFAULT_CYCLES,
            seed: 0,
            function: String::new(),
            depth: Depth::Usual,
            inputs: Vec::new(),
            arguments: Vec::new(),
        }
    }
}
