//! What checking a program found.

use cyclelab_source::Diagnostic;
use cyclelab_trace::{GroupUse, Lineage};
use serde::{Deserialize, Serialize};

/// The code of an error that lies in a task's own file, and not in the program that is tried on it.
pub const TASK_FAULT: &str = "task-fault";

/// How the check of a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Its results matched the reference's on every input.
    Correct,
    /// It ran to its end, but a result did not match the reference's.
    Wrong,
    /// An error stopped the run or its check, such as an access outside memory or a limit that was passed.
    Fault,
    /// It was still running at the cycle limit.
    Unfinished,
    /// The source gave no program that could be run.
    NotBuilt,
    /// It has a modelled time, but its values have not been compared with a reference.
    Unchecked,
}

impl Outcome {
    /// The outcome as a heading, such as "Wrong result".
    pub fn title(self) -> &'static str {
        match self {
            Self::Correct => "Correct",
            Self::Wrong => "Wrong result",
            Self::Fault => "Fault",
            Self::Unfinished => "Did not finish",
            Self::NotBuilt => "Does not build",
            Self::Unchecked => "Timed, not checked",
        }
    }

    /// Whether something went wrong. An unchecked run is not a failure.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Correct | Self::Unchecked)
    }
}

/// All that checking a program found: its outcome, its cycles and the evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// How the check ended.
    pub outcome: Outcome,
    /// The most cycles over the inputs tried. It is `None` if the program
    /// did not finish. A wrong run has cycles too: see [`Self::score`].
    pub cycles: Option<u64>,
    /// Whether the final indices are right too. It is `None` if the task has none, or the program did not
    /// finish.
    pub are_indices_right: Option<bool>,
    /// Each way in which this run's settings differ from the scored ones. A run with any has no score.
    pub unscored_reasons: Vec<String>,
    /// How busy each engine was. It is empty if the run has no cycles.
    pub engines: Vec<GroupUse>,
    /// The errors, warnings and notes from building and running the program.
    pub diagnostics: Vec<Diagnostic>,
    /// How many inputs the program was right on. A machine may give 0 for a run that fails on any.
    pub inputs_passed: u32,
    /// The modelled time and utilisation. It is `None` if the machine's cycles are exact.
    pub modelled: Option<Modelled>,
    /// What the run has to show beside its diagnostics.
    pub evidence: Vec<Evidence>,
    /// Whether the program was refused for a fault in the simulator, which a server tells its operator.
    pub is_own_fault: bool,
}

/// Something that a run has to show, in a form that the page and the terminal both know how to draw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Evidence {
    /// One of the first few wrong outputs.
    Mismatch(Mismatch),
    /// The first words that the program wrote to its trace buffer.
    Traced(Vec<u32>),
    /// A map of where in a tensor the wrong values lie.
    Picture(Picture),
    /// The way from the first wrong value back to the inputs that fed it.
    Lineage(Lineage),
}

/// The figures that a machine's timing model gives for a kernel. None of them is measured.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Modelled {
    /// The modelled time of the whole kernel, with its launch.
    pub nanoseconds: f64,
    /// Model FLOPs utilisation: the share of [`Rates::flops_per_nanosecond`](crate::Rates) that the kernel
    /// uses, from 0 to 1.
    pub mfu: f64,
}

/// A coarse heat map of the wrong values in a tensor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    /// A caption that says what runs down the picture, and what across.
    pub title: String,
    /// The number of cells in each row.
    pub columns: usize,
    /// Each cell's shade, row by row: from 0 if it has no wrong value, up to [`Self::ALL_WRONG`].
    pub cells: Vec<u8>,
}

impl Picture {
    /// The darkest shade. Shares are rounded up, so a cell has it if over three quarters of its values are
    /// wrong.
    pub const ALL_WRONG: u8 = 4;
}

/// A word of a program's output that differs from the reference's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mismatch {
    /// The word's area and its index there, such as `values[3]`.
    pub name: String,
    /// The word that the program left in memory.
    pub found: u32,
    /// The word that the reference gives.
    pub expected: u32,
}

impl Verdict {
    /// A verdict with only an outcome and its diagnostics: it has no cycles, and all else is empty.
    pub fn new(outcome: Outcome, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            outcome,
            cycles: None,
            are_indices_right: None,
            unscored_reasons: Vec::new(),
            engines: Vec::new(),
            diagnostics,
            inputs_passed: 0,
            modelled: None,
            evidence: Vec::new(),
            is_own_fault: false,
        }
    }

    /// The verdict on a program that has shown up a fault in the simulator, and may have none of its own.
    pub fn own_fault(error: Diagnostic) -> Self {
        let hint =
            "This is a fault in cyclelab, and not in your program. Please report it, with the program.";
        Self { is_own_fault: true, ..Self::new(Outcome::Fault, vec![error.hint(hint)]) }
    }

    /// The outcome as a heading, which blames the task where the fault is the task's.
    pub fn title(&self) -> &'static str {
        let is_tasks = self.diagnostics.first().is_some_and(|first| first.code == TASK_FAULT);
        match self.outcome {
            _ if is_tasks => "The task is at fault",
            Outcome::Unchecked if self.cycles.is_none() => "Ran, with nothing to time",
            outcome => outcome.title(),
        }
    }

    /// Whether the outcome is [`Outcome::Correct`]. A correct run may still have no score.
    pub fn is_correct(&self) -> bool {
        self.outcome == Outcome::Correct
    }

    /// The cycles of a correct run with the scored settings. Any other run has no score, and gives `None`.
    pub fn score(&self) -> Option<u64> {
        self.cycles.filter(|_| self.is_correct() && self.unscored_reasons.is_empty())
    }

    /// The wrong outputs among the evidence.
    pub fn mismatches(&self) -> impl Iterator<Item = &Mismatch> {
        self.evidence.iter().filter_map(|it| if let Evidence::Mismatch(it) = it { Some(it) } else { None })
    }

    /// The traced words among the evidence. There are none unless the program wrote some.
    pub fn traced(&self) -> &[u32] {
        let words =
            self.evidence.iter().find_map(|it| if let Evidence::Traced(it) = it { Some(it) } else { None });
        words.map_or(&[], Vec::as_slice)
    }

    /// The pictures among the evidence.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.evidence.iter().filter_map(|it| if let Evidence::Picture(it) = it { Some(it) } else { None })
    }

    /// The lineage among the evidence, if there is one.
    pub fn lineage(&self) -> Option<&Lineage> {
        self.evidence.iter().find_map(|it| if let Evidence::Lineage(it) = it { Some(it) } else { None })
    }

    /// The engine that used the largest share of its capacity. Gives `None` if no engine did any work.
    pub fn busiest_engine(&self) -> Option<&GroupUse> {
        self.engines.iter().filter(|engine| engine.busy > 0).max_by(|a, b| a.share().total_cmp(&b.share()))
    }
}
