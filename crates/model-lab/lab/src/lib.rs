//! The model lab: running, profiling, rewriting, quantising and pruning ONNX models.
//!
//! Models run on rten. A [`Lab`] holds one model with its samples, and judges each [`Step`] against it.
//! The clock is the caller's, so every time here is measured where it is shown, unless it is called modelled.

mod advice;
mod apply;
mod cautions;
mod dialect;
mod engine;
pub mod exercises;
mod figures;
mod host;
pub mod hub;
mod lab;
pub mod library;
mod made;
mod npz;
mod outcome;
mod passes;
mod preparation;
mod profile;
mod prune;
mod quantise;
mod rewrite;
mod room;
mod runner;
mod samples;
mod step;
mod suppression;
mod unsent;
mod values;
mod version;
mod walk;

pub use advice::{advise, launch_note};
pub use cyclelab_aten::{read_model, refuse_checkpoint};
pub use dialect::unsupported;
pub use figures::{Figures, KEPT_WITHIN, Quality};
pub use host::Host;
pub use lab::Lab;
pub use outcome::Outcome;
pub use passes::{fx_rows, scripted};
pub use preparation::{Comparison, Timing};
pub use profile::{Profile, top_five};
pub use quantise::LayerError;
pub use samples::Data;
pub use step::{Calibration, Step};
pub use unsent::{Answers, Queue};
pub use version::{SamplesRecord, Version};
