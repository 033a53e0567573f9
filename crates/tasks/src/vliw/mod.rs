//! The tasks for the VLIW core, and how a program for one is built and checked.

mod build;
mod check;
pub(crate) mod tree_walk;
#[cfg(feature = "fault-trials")]
pub mod trials;
pub(crate) mod trie_walk;
mod walk;

pub use build::{Built, build};
pub use check::{CHECKED_INPUTS, Checked, MACHINE_LIMITS};
use cyclelab_trace::Area;
use cyclelab_vliw_analysis::Reference;

use crate::{Problem, Workload};

/// One input, and what should become of it.
pub struct Instance {
    pub memory: Vec<u32>,
    pub layout: Vec<Area>,
    /// How many words at the start of memory are the same for every input.
    pub fixed_words: u32,
    /// The memory that the reference ends with.
    pub expected: Vec<u32>,
    /// The words that are graded.
    pub values: Area,
    /// The words that only a stricter board grades.
    pub indices: Area,
    pub reference: Reference,
}

impl Problem {
    /// Input number `index` of a VLIW task. The same seed gives the same inputs on every machine.
    pub fn instance(&self, index: u32) -> Instance {
        let Workload::Vliw(instance) = self.task.workload else {
            unreachable!("only a VLIW task has instances")
        };
        instance(&self.values, self.input_seed(index))
    }

    /// The constants that bundle text starts with: each parameter in capitals, and `CORES`.
    pub fn constants(&self) -> Vec<(String, i64)> {
        let sizes =
            self.task.parameters.iter().map(|parameter| parameter.name).zip(self.values.iter().copied());
        sizes
            .chain([("cores", self.machine.cores)])
            .map(|(name, size)| (name.to_uppercase(), size.into()))
            .collect()
    }
}
