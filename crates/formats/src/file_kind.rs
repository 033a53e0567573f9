//! Tells programs, traces and exports apart. All three can be JSON, so it goes by how a file begins.

use cyclelab_catalog::CATALOG;
use cyclelab_source::decode_text;
use serde::{Deserialize, Serialize};

use crate::export;

/// Keys and categories of `torch.profiler`'s traces, in lower case.
const TORCH_WORDS: [&str; 9] = [
    "schemaversion",
    "deviceproperties",
    "distributedinfo",
    "cpu_op",
    "user_annotation",
    "python_function",
    "cuda_runtime",
    "external id",
    "process_labels",
];

/// What a file that a person has brought is to be opened as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    /// An export of a person's work.
    Export,
    /// A trace in Chrome's format.
    Trace,
    /// A trace for the Traces page: one from `torch.profiler`, or any that is gzipped.
    TorchTrace,
    /// A program, or a part of one.
    Program,
}

impl FileKind {
    /// How many bytes from the start of a file [`Self::of`] needs.
    pub const START_BYTES: u64 = 4096;

    /// Judges a file by its path and its first bytes.
    pub fn of(path: &str, start: &[u8]) -> Self {
        const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];
        if start.starts_with(&GZIP_MAGIC) {
            return Self::TorchTrace;
        }
        let start = decode_text(start).unwrap_or_default().to_ascii_lowercase();
        let path = path.to_ascii_lowercase();
        let has_key = |key: &str| start.contains(&format!("\"{key}\""));
        let is_json = start.trim_start().starts_with(['[', '{']);
        let is_named_as_a_trace = path.contains("trace") && path.contains(".json");
        let mut program_keys = CATALOG.machines().flat_map(|machine| machine.info().json_keys);
        if start.trim_start().starts_with('{') && start.contains(export::KEY) {
            Self::Export
        } else if is_json && (path.contains(".pt.trace.") || TORCH_WORDS.into_iter().any(has_key)) {
            Self::TorchTrace
        } else if (is_json && (has_key("ph") || has_key("traceevents")))
            || (is_named_as_a_trace && !program_keys.any(|key| has_key(key)))
        {
            Self::Trace
        } else {
            Self::Program
        }
    }
}
