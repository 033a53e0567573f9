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
        }
    }
}
