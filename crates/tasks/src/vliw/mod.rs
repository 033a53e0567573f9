//! The tasks for the VLIW core, and how a program for one is built and checked.

mod build;
mod check;
pub(crate) mod conv_int;
pub(crate) mod tree_walk;
#[cfg(feature = "fault-trials")]
pub mod trials;
pub(crate) mod trie_walk;
pub(crate) mod vliw_add;
mod walk;

pub use build::{Built, build};
pub use check::{CHECKED_INPUTS, Checked, MACHINE_LIMITS};
use cyclelab_trace::Area;
use cyclelab_vliw_analysis::Reference;

use crate::{Problem, Workload};

/// One input, and what should become of it.
pub struct Instance {
    /// What Python's `build_kernel` is given.
    pub arguments: Vec<u32>,
    pub memory: Vec<u32>,
    pub layout: Vec<Area>,
    /// How many words at the start of memory are the same for every input.
    pub fixed_words: u32,
    /// The memory that the reference ends with.
    pub expected: Vec<u32>,
    /// The words that are graded.
    pub values: Area,
    /// The words that only a stricter board grades.
    pub indices: Option<Area>,
    pub reference: Reference,
}

impl Instance {
    /// For a layout that starts with a header and ends with the outputs, which are 0 at first.
    fn ending_with_outputs(
        sizes: &[u32],
        mut memory: Vec<u32>,
        layout: &[Area],
        reference: Reference,
    ) -> Self {
        let expected = [&memory[..], &reference.outputs].concat();
        memory.resize(expected.len(), 0);
        let (fixed_words, values) = (layout[0].words, layout[layout.len() - 1].clone());
        Self {
            arguments: sizes.to_vec(),
            memory,
            layout: layout.to_vec(),
            fixed_words,
            expected,
            values,
            indices: None,
            reference,
        }
    }
}

/// Areas that follow one another from address 0.
fn lay_out<const N: usize>(areas: [(&str, u32); N]) -> [Area; N] {
    let mut next = 0;
    areas.map(|(name, words)| {
        next += words;
        Area { name: name.to_owned(), start: next - words, words }
    })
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
