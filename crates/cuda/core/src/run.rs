//! What a run of a program is given, and what it gives back.

use crate::{Chip, Contents, Coverage, Finding, Profile, Words};

/// How a program is run.
#[derive(Clone)]
pub struct Options {
    /// The GPU.
    pub chip: &'static Chip,
    /// The arguments of the program's entry point. Those that are left out are 0.
    pub arguments: Vec<Argument>,
    /// Which blocks of each launch are run.
    pub coverage: Coverage,
    /// The launch to profile, counted from 1. With 0 it is the last.
    pub profiled_launch: usize,
    /// Whether the run is judged. Then a read of unwritten memory is an error and no mere warning, and managed
    /// memory, whose traffic is not modelled, is refused.
    pub is_judged: bool,
}

/// One argument of a program's entry point.
#[derive(Clone)]
pub enum Argument {
    /// An `int`.
    Integer(i32),
    /// A pointer to an array in the GPU's memory.
    Array {
        /// What messages call it.
        name: String,
        /// The number of its 32-bit words.
        length: usize,
        /// What it holds at the start.
        contents: Contents,
    },
}

/// All that came of a run.
pub struct Run {
    /// How it ended.
    pub ending: Ending,
    /// Its mistakes. An error that stopped it comes first.
    pub findings: Vec<Finding>,
    /// What it printed.
    pub printed: String,
    /// Its modelled time.
    pub summary: Summary,
    /// What each [`Argument::Array`] holds at the end, in their order. It is empty if the run could not start.
    pub arrays: Vec<Words>,
    /// The launch that was picked, if there was one.
    pub profile: Option<Profile>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The program came to its end, with this exit status, and every block of every launch was run.
    Complete(i32),
    /// Some blocks or turns were left out, so the values are not to be trusted.
    Sampled,
    /// A mistake stopped it.
    Fault,
    /// It was still running at a limit.
    Unfinished,
}

/// The modelled time of a whole run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// The number of its launches.
    pub launches: usize,
    /// The cycles of all of its launches.
    pub launch_cycles: f64,
    /// The cycles of its copies and fills.
    pub copy_cycles: f64,
    /// The floating-point operations of all of its launches.
    pub flops: f64,
    /// The least share of any launch's blocks that were run to their end, from 0 to 1.
    pub share_run: f64,
}
