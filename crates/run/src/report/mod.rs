//! A finished run's results, as text for people and as JSON for scripts.

mod columns;
mod json;
mod tables;
mod text;

pub use columns::Columns;
use cyclelab_machine::{Measurement, Problem, Stopwatch, Verdict};
use cyclelab_source::Diagnostic;
use cyclelab_trace::{Insights, Inspector, Summary, Suspect};
pub use text::{diagnostics, headline};

/// All that is reported of a run.
pub struct Report {
    problem: Problem,
    /// The final verdict, with the diagnostics of the search for a fault.
    pub verdict: Verdict,
    suspects: Vec<Suspect>,
    /// The profile of a run that finished.
    profile: Option<(Summary, Insights)>,
    stopwatch: Stopwatch,
}

impl Report {
    /// Looks for the cause of any failure, and profiles a run that finished. `measurement` is `None` if the
    /// program did not build.
    ///
    /// It also gives the recorded run. One that did not finish may be very long, so it is recorded only if
    /// `wants_trace` is set.
    pub fn new(
        problem: &Problem,
        verdict: Verdict,
        measurement: Option<Box<dyn Measurement>>,
        stopwatch: Stopwatch,
        wants_trace: bool,
    ) -> (Self, Option<Box<dyn Inspector>>) {
        let mut report =
            Self { problem: problem.clone(), verdict, suspects: Vec::new(), profile: None, stopwatch };
        let Some(measurement) = measurement else { return (report, None) };
        let diagnosis = measurement.diagnose();
        report.suspects = diagnosis.suspects;
        if !diagnosis.diagnostics.is_empty() {
            report.verdict.diagnostics = diagnosis.diagnostics;
        }
        let has_finished = report.verdict.cycles.is_some();
        if !has_finished && !wants_trace {
            return (report, None);
        }
        let mut inspector = measurement.into_inspector();
        if let Some(notice) = &inspector.trace().notice {
            report.verdict.diagnostics.push(Diagnostic::note("limit", notice));
        }
        report.profile =
            has_finished.then(|| (Summary::new(inspector.trace(), 0..u32::MAX), inspector.insights()));
        (report, Some(inspector))
    }
}
