//! How large a trace file may be.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::megabytes;

/// The size limit for a trace file that is imported, in bytes.
pub const MAX_BYTES: u64 = 256 << 20;

/// Fails if a trace file of `bytes` is over [`MAX_BYTES`], so that it can be refused before it is read.
pub fn check_size(file: &str, bytes: u64) -> Result<(), Box<Diagnostic>> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let message =
        format!("{file} is {}; the limit for a trace is {}", megabytes(bytes), megabytes(MAX_BYTES));
    Err(Diagnostic::error("limit", message).into())
}
