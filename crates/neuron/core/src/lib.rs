//! A model of one Trainium NeuronCore, the tile machine. A [`Program`] is what a kernel's Python recorded.
//! From it come, each independently of the others, a modelled [`Schedule`], the warnings of [`lint()`], and
//! the values of [`execute`].

#![warn(missing_docs)]

mod activation;
mod arithmetic;
mod checker;
mod chip;
mod dtype;
pub mod host;
mod lifetimes;
mod lineage;
mod lint;
mod matmul;
mod minifloat;
mod profile;
mod program;
mod schedule;
mod values;

pub use checker::{BAD_SCHEDULE, check_schedule};
use chip::PARTITIONS;
pub use chip::{CHIPS, Chip, Descriptors, Engine, TRN1, TRN2, Target};
pub use dtype::DType;
pub use lineage::output_lineage;
pub use lint::{CORRUPTING_WARNINGS, lint};
pub use matmul::{Matrix, multiply};
pub use profile::{Inputs, Profile, Totals};
pub use program::instructions::{instruction_help, instruction_reference};
pub use program::{FORMAT_KEY, MAX_OPERATIONS, Memory, Output, Package, Program, Role, Site, tuple};
pub use schedule::Schedule;
pub use values::{Array, Computed, check_limits, execute};
