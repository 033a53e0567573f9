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
}

#[derive(Serialize, Deserialize)]
pub struct Recorded {
    pub trace: Trace,
    pub summary: Summary,
    /// With all of the run's diagnostics, in place of the verdict's.
    pub diagnosis: Diagnosis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    BundleText,
    Json,
    /// A `perf_takehome.py`.
    Solution,
}
