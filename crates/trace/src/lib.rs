//! What happened when, on any machine: tracks of spans, counters, dependences and source places.
//!
//! The viewer reads only a [`Trace`], and asks an [`Inspector`] for what only a machine can know.

#![warn(missing_docs)]

mod chart;
pub mod chrome;
mod compare;
mod diagnosis;
mod flame;
mod gaps;
mod hierarchy;
mod index;
mod insights;
mod inspector;
mod model;
mod phases;
mod state;
mod summary;
mod table;
mod values;

pub use chart::{Axis, Block, Chart, ChartKind, ChartView, Item};
pub use compare::{Difference, compare};
pub use diagnosis::{Diagnosis, Suspect};
pub use gaps::{Gap, GapCause, GapTotals};
pub use hierarchy::{Hierarchy, Node};
pub use index::{CounterIndex, Pixel, SpanIndex, Window};
pub use insights::{
    Advice, Bound, Breakdown, Insights, Metric, Occupancy, Occupant, Retimed, Roofline, StorageMap,
    TensorUse, Unfolded, WordUse,
};
pub use inspector::{DependenceKind, Detail, Features, Inspector, Operand};
pub use model::{
    Counter, Dependences, Kind, MAX_SPANS, Moment, Span, SpanId, Timebase, Trace, Track, overlap,
};
pub use phases::Phase;
pub use state::{Area, Space, State};
pub use summary::{Cost, CounterSummary, GroupUse, KindUse, LineCost, Summary};
pub use table::{Column, Lane, LaneMap, Table, TableRow};
pub use values::{Element, Lineage, LineageStep, TileValues};
