//! How large a program and a run may be. Past one of these the answer is a refusal that names it.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::{grouped, megabytes};

pub const PROGRAM_BYTES: u64 = 128 << 20;
/// The most slots in a program, and the most bundles.
pub const SLOTS: usize = 8_000_000;
pub const DEFAULT_CYCLES: u64 = 50_000_000;
pub const TRACE_BUFFER_WORDS: usize = 4_000_000;

pub fn check_program_bytes(name: &str, bytes: u64) -> Result<(), Box<Diagnostic>> {
    if bytes <= PROGRAM_BYTES {
        return Ok(());
    }
    let message =
        format!("{name} is {}; the limit for a program is {}", megabytes(bytes), megabytes(PROGRAM_BYTES));
    Err(Diagnostic::error("limit", message).into())
}

pub fn too_many_slots_message() -> String {
    format!("the program has more than {} slots or bundles, which is the limit", grouped(SLOTS))
}
