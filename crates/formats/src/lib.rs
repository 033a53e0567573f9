//! What is stored or sent. Every format carries a version, and `tests/frozen` keeps a sample of each
//! version that must open for ever.

mod knobs;
pub mod link;
mod project;
mod stored;

pub use knobs::{Knob, KnobKind};
pub use project::Project;
pub use stored::{Draft, RunRecord, Stored};
