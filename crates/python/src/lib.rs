//! Runs people's own Python, for any machine. `python/` has a thin runner, which hands each [`Request`] to the
//! [`Driver`] that it names. This crate says what to run and reads what comes back, and the caller supplies
//! the interpreter.

#![warn(missing_docs)]

mod environment;
mod failure;
mod graph_pass;
mod literals;
#[cfg(not(target_arch = "wasm32"))]
pub mod local;
mod needed;
mod report;
mod request;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::megabytes;
pub use environment::with_environment;
pub use failure::{Failure, read_places};
pub use literals::{Literal, literals, set_literal};
pub use needed::needed_files;
pub use report::{Output, Report};
pub use request::{Driver, Request};

/// The limit on the size of all of a Python solution's files together.
pub const MAX_SOURCE_BYTES: u64 = 16 << 20;
/// The longest build after which each slot's source line is found without being asked for. Finding the lines
/// takes a second, slower build.
pub const QUICK_BUILD_SECONDS: f64 = 3.0;

/// Fails if `bytes`, the size of a solution's files, is over [`MAX_SOURCE_BYTES`].
pub fn check_source_bytes(bytes: u64) -> Result<(), Box<Diagnostic>> {
    if bytes <= MAX_SOURCE_BYTES {
        return Ok(());
    }
    let (size, limit) = (megabytes(bytes), megabytes(MAX_SOURCE_BYTES));
    let message = format!("these files come to {size}; the limit for Python or CUDA is {limit}");
    Err(Diagnostic::error("limit", message).into())
}
