//! The VLIW core as one of the product's machines. [`Vliw`] describes it, and [`VliwSimulator`] builds and
//! checks its programs with the other crates of this folder.

#![warn(missing_docs)]

mod build;
mod check;
mod description;
mod instance;
mod own_task;
mod packing;
mod python;
mod settings;
mod simulator;
mod tasks;
#[cfg(feature = "fault-trials")]
pub mod trials;

pub use build::{Built, build, build_unpacked, build_without_task};
pub use check::{Checked, check};
pub use description::Vliw;
pub use instance::Instance;
pub use packing::pack;
pub use python::ENTRY;
pub use settings::config;
pub use simulator::{QuickVliwSimulator, VliwSimulator};
pub use tasks::instance;
