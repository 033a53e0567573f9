//! The VLIW core as one of the product's machines. [`Vliw`] describes it, and [`VliwSimulator`] builds and
//! checks its programs with the other crates of this folder.

#![warn(missing_docs)]

mod build;
mod built;
mod check;
mod constants;
mod description;
mod info;
mod instance;
mod own_task;
mod packing;
mod python;
mod settings;
mod simulator;
mod tasks;
#[cfg(feature = "fault-trials")]
pub mod trials;

pub use build::{build, build_unpacked, build_without_task};
pub use built::Built;
pub use check::{Checked, check};
pub use description::Vliw;
pub use info::ENTRY;
pub use instance::Instance;
pub use packing::pack;
pub use settings::config;
pub use simulator::{QuickVliwSimulator, VliwSimulator};
pub use tasks::instance;
