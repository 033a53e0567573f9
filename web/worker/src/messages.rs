//! The values in calls and replies that belong to no other crate.

use cyclelab_source::Place;
use cyclelab_trace::{Advice, Breakdown, Diagnosis, Features, SpanId, Summary, Trace};
use serde::{Deserialize, Serialize};
pub use serde_bytes::ByteBuf as Bytes;

/// The part of a recorded run that crosses to the page.
#[derive(Serialize, Deserialize)]
pub struct Recorded {
    pub trace: Trace,
    pub summary: Summary,
    /// If it has diagnostics, they are all of the run's, in place of the verdict's.
    pub diagnosis: Diagnosis,
    /// The optional questions that can be asked of it.
    pub features: Features,
}

/// All that is said of a range of a run.
#[derive(Serialize, Deserialize)]
pub struct Review {
    pub summary: Summary,
    /// The advice that applies in the range, the most valuable first.
    pub advice: Vec<Advice>,
    pub breakdown: Option<Breakdown>,
}

/// The operations that a run is timed again without.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Removal {
    /// Those of a group of tracks, by its index.
    Group(u16),
    /// Those of a line, and of whatever it calls.
    Line(Place),
    /// These, in ascending order.
    Spans(Vec<SpanId>),
}

/// Who may read the source of a submission, beside its author.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Audience {
    /// The server only runs the program.
    Nobody,
    /// It goes to a group.
    GroupOwner,
    /// It is published.
    Everyone,
}
