//! Interview practice: drills that a seed generates, mock interviews, primers and plans.
//!
//! All that a person has done is a [`Journal`] of events, from which progress, ticks and reports follow.

#![warn(missing_docs)]

mod dice;
mod drill;
mod drill_id;
mod exercise;
mod interview;
mod journal;
mod modelling;
mod plan;
mod primers;
mod progress;
mod runtime;
mod slips;
mod templates;
mod topic;
mod version;

pub use drill::{Answer, Drill, Kernel, Marking, Step};
pub use drill_id::DrillId;
pub use exercise::Exercise;
pub use interview::{INTERVIEW_MINUTES, SPRINT_MINUTES, Session, interview, sprint};
pub use journal::{Journal, JournalEntry, JournalEvent};
pub use plan::{CHECKLIST, Goal, ONE_WEEK, TWO_WEEKS};
pub use primers::Primer;
pub use progress::{Attempt, Standing};
pub use templates::{TEMPLATES, Template};
pub use topic::Topic;
