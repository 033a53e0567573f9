//! What happened when, on any machine: tracks of spans, counters, dependences and source places.
//!
//! The viewer reads only a [`Trace`], and asks an [`Inspector`] for what only a machine can know.

pub mod chrome;
mod compare;
mod index;
mod inspector;
mod model;
mod state;
mod summary;

pub use compare::{Difference, compare};
pub use index::{CounterIndex, Pixel, SpanIndex, Window};
pub use inspector::{
    Advice, Bound, Detail, Gap, GapCause, GapTotals, Insights, Inspector, Operand, StorageMap, WordUse,
};
pub use model::{Counter, Dependences, Kind, MOST_SPANS, Moment, Span, SpanId, Timebase, Trace, Track};
pub use state::{Area, Space, State};
pub use summary::{Cost, CounterSummary, GroupUse, KindUse, LineCost, Summary};
