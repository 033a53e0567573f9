//! Chrome's trace event format, which Perfetto opens and the original simulator writes.

mod assemble;
mod events;
mod export;
mod import;
mod intervals;
mod limit;
mod slice;

pub use events::{CounterKey, Events, Instant, Thread};
pub use export::{export, export_with_markers};
pub use import::{Imported, import};
pub use limit::{MAX_BYTES, check_size};
pub use slice::Slice;
