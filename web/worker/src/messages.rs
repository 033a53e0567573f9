//! The values in calls and replies that belong to no other crate.

use cyclelab_formats::Project;
use cyclelab_tasks::Verdict;
use cyclelab_trace::{Summary, Trace};
use cyclelab_vliw_analysis::{Diagnosis, LineUse};
use serde::{Deserialize, Serialize};
pub use serde_bytes::ByteBuf as Bytes;

/// Something to build.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub project: Project,
    /// What Python made of it, if it is Python.
    pub python: Option<cyclelab_python::Output>,
}

#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub verdict: Verdict,
    pub line_use: Vec<LineUse>,
    /// Whether the verdict is not final until a tile kernel's values have been checked.
    pub wants_values: bool,
}

impl From<Verdict> for Checked {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, line_use: Vec::new(), wants_values: false }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Recorded {
    pub trace: Trace,
    pub summary: Summary,
    /// If it has diagnostics, they are all of the run's, in place of the verdict's.
    pub diagnosis: Diagnosis,
    /// Whether the debugger can step through it.
    pub has_state: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    BundleText,
    Json,
    /// A `perf_takehome.py`.
    Solution,
}
