//! How large a program and a run may be. Passing one of these gives a refusal that names it, except that a
//! full trace buffer just stops growing.

use cyclelab_source::words::grouped;

/// The most slots in a program, and the most bundles.
pub const SLOTS: usize = 8_000_000;
/// The most words that a core's trace buffer keeps. Any later `trace_write` is dropped.
pub const TRACE_BUFFER_WORDS: usize = 4_000_000;

/// The error message for a program with more slots or bundles than [`SLOTS`].
pub fn too_many_slots_message() -> String {
    format!("the program has more than {} slots or bundles, which is the limit", grouped(SLOTS))
}

/// The most words of temporaries that a program may declare.
pub const TEMPORARY_WORDS: u32 = 4 << 20;
