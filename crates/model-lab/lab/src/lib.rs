//! The model lab: running, profiling, rewriting, quantising and pruning ONNX models.
//!
//! Models run on rten. A [`Lab`] holds one model with its samples, and judges each [`Step`] against it.
//! The clock is the caller's, so every time here is measured where it is shown, unless it is called modelled.

#![warn(missing_docs)]

mod advice;
mod apply;
mod cautions;
mod dialect;
mod engine;
pub mod exercises;
mod figures;
mod host;
pub mod hub;
mod in_progress;
mod lab;
pub mod library;
mod npz;
mod outcome;
mod passes;
mod preparation;
mod profile;
mod prune;
mod quantise;
mod rewrite;
mod rewritten;
mod runner;
mod samples;
mod size_limits;
mod step;
mod support;
mod suppression;
mod values;
mod version;
mod walk;

pub use advice::{advise, launch_note};
pub use cyclelab_aten::{read_model, refuse_checkpoint};
pub use figures::{Figures, LayerError, Quality};
pub use host::Host;
pub use in_progress::{Answers, Queue};
pub use lab::Lab;
pub use outcome::Outcome;
pub use passes::{fx_rows, scripted};
pub use preparation::{Comparison, Timing};
pub use profile::{Profile, top_five};
pub use samples::Data;
pub use step::{Calibration, Step};
pub use support::unsupported;
pub use version::{SamplesRecord, Version};
