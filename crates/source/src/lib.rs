//! What people write, and how to point at it: files, places, source maps and diagnostics, with a
//! reader for the JSON and Python literals that programs and traces arrive in.

#![warn(missing_docs)]

mod diagnostic;
mod file;
mod limits;
mod lines;
pub mod literal;
mod outline;
mod sorting;
mod source_map;
pub mod words;

pub use diagnostic::{Diagnostic, Place, Severity};
pub use file::{Content, File, Language, decode_text};
pub use limits::{MAX_PROGRAM_BYTES, check_program_bytes};
pub use lines::LineIndex;
pub use outline::{CodeBlock, outline};
pub use sorting::SharedSort;
pub use source_map::{Origin, OriginId, SourceMap};
