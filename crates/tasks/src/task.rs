//! What a task consists of.

use cyclelab_source::{File, Language};
use cyclelab_trace::Area;
use cyclelab_vliw_analysis::Reference;

pub struct Task {
    pub id: &'static str,
    pub title: &'static str,
    /// A sentence or two. Text in backquotes is code.
    pub summary: &'static str,
    /// What to compute, as pseudocode.
    pub pseudocode: &'static str,
    pub parameters: &'static [Parameter],
    /// The starter's cycles, which speed-ups are measured from.
    pub baseline: u64,
    /// The easiest first.
    pub milestones: &'static [Milestone],
    /// The first in each language is its starter.
    pub kernels: &'static [Kernel],
    /// Whether the task's authors ask that solutions are not published.
    pub is_confidential: bool,
    /// Makes an input from the parameters' values and a seed.
    pub(crate) instance: fn(&[u32], u64) -> Instance,
}

impl PartialEq for Task {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A size that can be changed for experiments. Only the default is scored.
pub struct Parameter {
    pub name: &'static str,
    pub default: u32,
    pub least: u32,
    pub most: u32,
}

/// A number of cycles to beat, strictly.
#[derive(Debug, PartialEq, Eq)]
pub struct Milestone {
    pub cycles: u64,
    pub label: &'static str,
    /// Whether it is someone's published result, rather than a goal of ours.
    pub is_published: bool,
}

pub struct Kernel {
    pub name: &'static str,
    pub file_name: &'static str,
    pub text: &'static str,
}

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

impl Kernel {
    pub fn file(&self) -> File {
        File::from_text(self.file_name, self.text)
    }
}

impl Task {
    pub fn starter(&self, language: Language) -> &'static Kernel {
        self.kernels.iter().find(|kernel| kernel.file().language() == language).unwrap_or(&self.kernels[0])
    }

    pub fn kernel(&self, name: &str) -> Result<&'static Kernel, String> {
        self.kernels.iter().find(|kernel| kernel.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = self.kernels.iter().map(|kernel| kernel.name).collect();
            format!("{} has no kernel `{name}`; it has {}", self.id, names.join(", "))
        })
    }

    /// The hardest milestone that `cycles` beats, and the next one to go for.
    pub fn milestones_around(&self, cycles: u64) -> (Option<&'static Milestone>, Option<&'static Milestone>) {
        let (beaten, ahead) =
            self.milestones.split_at(self.milestones.partition_point(|milestone| cycles < milestone.cycles));
        (beaten.last(), ahead.first())
    }

    pub fn speed_up(&self, cycles: u64) -> f64 {
        self.baseline as f64 / cycles.max(1) as f64
    }
}
