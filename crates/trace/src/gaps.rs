//! Why a track is empty, at one time and over a whole run.

use serde::{Deserialize, Serialize};

use crate::SpanId;

/// Why a track is empty, from the easiest cause to cure to the hardest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum GapCause {
    /// A later operation had all that it needs.
    CouldMove,
    /// A later operation had its inputs, but the place that it writes was still in use.
    Reuse,
    /// Every later operation lacked an input.
    Waiting,
    /// Every later operation lies beyond a branch.
    Branch,
    /// The machine was launching the program, or lending a shared part to another track.
    Overhead,
    /// No work is left that could run on the track.
    NothingLeft,
}

impl GapCause {
    /// Every cause in order, so that `cause as usize` is its index.
    pub const ALL: [Self; 6] =
        [Self::CouldMove, Self::Reuse, Self::Waiting, Self::Branch, Self::Overhead, Self::NothingLeft];

    /// A short phrase for the cause, for a heading or a legend.
    pub fn title(self) -> &'static str {
        match self {
            Self::CouldMove => "An operation could move here",
            Self::Reuse => "Blocked only by reuse of storage",
            Self::Waiting => "Waiting for a value",
            Self::Branch => "The next work is past a branch",
            Self::Overhead => "Launch, queueing or a shared part",
            Self::NothingLeft => "Nothing left for this engine",
        }
    }
}

/// Why a track is empty at some time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    /// The kind of reason.
    pub cause: GapCause,
    /// The reason in sentences, for a person to read.
    pub explanation: String,
    /// The operation that comes closest to running in the gap, if there is one.
    pub candidate: Option<SpanId>,
    /// The operation that holds the candidate back, if one does.
    pub blocker: Option<SpanId>,
}

/// How much of a group's empty time each cause accounts for, over the whole run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GapTotals {
    /// The group, as an index into [`crate::Trace::groups`].
    pub group: u16,
    /// The empty ticks of all the group's tracks added up, for each cause in the order of [`GapCause::ALL`].
    pub by_cause: [u64; GapCause::ALL.len()],
}
