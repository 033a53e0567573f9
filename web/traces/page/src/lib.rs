//! The Traces page: a `torch.profiler` trace's timeline, with what its report says beneath.

mod compare;
mod findings;
mod frame;
mod opening;
mod pointing;
mod state;
mod summary;
mod table;
mod welcome;

pub use frame::{Props, Traces};
