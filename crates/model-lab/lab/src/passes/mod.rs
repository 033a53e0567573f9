//! The passes that need no samples.

mod constants;
mod evaluate;
mod fuse;
mod gelu;
pub mod scripted;
mod scripted_fx;

pub(crate) use constants::{fold_constants, prepare_layers, remove_dead_nodes};
pub(crate) use fuse::{batch_norm_terms, fuse};
pub(crate) use gelu::relu_to_gelu;
pub use scripted_fx::fx_rows;
