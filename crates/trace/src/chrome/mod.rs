//! Chrome's trace event format, which Perfetto opens and the original simulator writes.

mod assemble;
mod events;
mod export;
mod import;
mod intervals;

pub use events::{CounterKey, Events, Instant, Slice, Thread};
pub use export::{export, export_with_markers};
pub use import::{Imported, MAX_BYTES, check_size, import};
