//! The performance model: from a chip, a model and a batch to time and memory. Every time here is modelled.
//!
//! Each figure is a [`Term`], which keeps the formula that it was computed by, so that the working shown
//! can never differ from the number. A [`Scenario`] gives its [`Symbols`], and all else follows from those.

#![warn(missing_docs)]

mod anatomy;
mod cautions;
mod chip;
mod communication;
mod comparisons;
mod compiling;
mod config;
mod dtype;
mod letters;
mod library;
mod memory;
mod model;
mod operations;
mod part;
pub mod plots;
mod pricing;
mod report;
mod roof;
mod scenario;
mod serving;
mod split;
mod symbols;
mod table;
mod term;
mod unit;
mod version_1;
mod whiteboard;

pub use chip::Chip;
pub use compiling::{LAUNCH_SECONDS, break_even, launch_cost};
pub use dtype::DType;
pub use model::{Model, Quantisation};
pub use operations::Phase;
pub use part::{
    Attention, CompressedAttention, Experts, Indexer, IndexerForm, KvSource, LatentAttention, LayerEmbedding,
    LayerPart, Mlp, Norms, Part, QkNorm, Reach, Recurrence, RecurrenceForm, Streams,
};
pub use pricing::{TokenCosts, read_price};
pub use report::Report;
pub use roof::{Cost, Roof};
pub use scenario::Scenario;
pub use serving::Serving;
pub use split::Split;
pub use symbols::{Parts, Symbols};
pub use table::{Row, Table};
pub use term::{Term, Working};
pub use unit::Unit;
pub use version_1::{MainSizes, ScenarioV1};
pub use whiteboard::{read_quantity, readings};
