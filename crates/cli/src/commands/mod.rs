//! One module for each subcommand, with its arguments and its `run`.

pub mod convert;
pub mod exec;
#[cfg(feature = "model-lab")]
pub mod graph;
pub mod group;
pub mod model;
pub mod new;
pub mod pack;
pub mod profile;
pub mod remove;
pub mod run;
pub mod serve;
pub mod share;
pub mod submit;
pub mod sweep;
pub mod tasks;
pub mod token;
pub mod watch;
