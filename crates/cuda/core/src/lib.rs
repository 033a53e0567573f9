//! A modelled GPU. It [`run`]s a CUDA program's host code, and for each launch does three things:
//!
//! 1. `compile` does to the kernel what any compiler would, and gives a list of instructions.
//! 2. `execute` runs those by warps, for their values, their exact counts and their mistakes.
//! 3. `timing` replays a sample of the blocks on one multiprocessor, and scales that to the whole grid.

#![warn(missing_docs)]

mod chip;
mod compile;
mod costs;
mod execute;
mod findings;
mod host;
mod kernel;
mod launch;
mod memory;
mod print;
mod profile;
mod run;
mod timing;

pub use chip::{CHIPS, Chip};
pub use execute::Coverage;
pub use findings::Finding;
pub use host::run;
pub use memory::{Contents, Words};
pub use profile::Profile;
pub use run::{Argument, Ending, Options, Run, Summary};
