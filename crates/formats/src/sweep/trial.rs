//! What came of one point of a sweep.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Setup, Verdict};
use cyclelab_trace::Timebase;

/// The result of running a program with some knobs set.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The title of its verdict, or why it has none.
    pub outcome: String,
    /// It has none if it failed: a wrong run can never be the best.
    pub cycles: Option<u64>,
    /// What its cycles stand for. A sweep over chips changes that from one trial to the next.
    pub timebase: Timebase,
    /// What went wrong, if anything did.
    pub remark: String,
}

impl Trial {
    /// The outcome of a point that passes its time limit.
    pub const OUT_OF_TIME: &str = "Out of time";

    /// The trial of a run with `setup`.
    pub fn new(setup: &Setup, verdict: &Verdict) -> Self {
        let error = verdict.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        let is_late = error.is_some_and(|error| error.code == "build-timeout");
        Self {
            outcome: if is_late { Self::OUT_OF_TIME } else { verdict.title() }.to_owned(),
            cycles: verdict.cycles.filter(|_| !verdict.outcome.is_failure()),
            timebase: CATALOG.problem(setup).map_or(Timebase::Cycles, |problem| problem.timebase()),
            remark: error.map(ToString::to_string).unwrap_or_default(),
        }
    }

    /// A trial that has no verdict.
    pub fn failed(outcome: &str, remark: String) -> Self {
        Self { outcome: outcome.to_owned(), cycles: None, timebase: Timebase::Cycles, remark }
    }

    /// Its cycles, or if they are modelled, its nanoseconds.
    pub fn time(&self) -> Option<u64> {
        Some((self.cycles? as f64 * self.timebase.nanoseconds().unwrap_or(1.0)).round() as u64)
    }

    /// Its time, if that is modelled.
    pub fn modelled_microseconds(&self) -> Option<f64> {
        Some(self.cycles? as f64 * self.timebase.nanoseconds()? / 1000.0)
    }

    /// Its score with its unit, or else its outcome.
    pub fn result(&self) -> String {
        let suffix = if self.timebase == Timebase::Cycles { "" } else { ", modelled" };
        self.cycles.map_or(self.outcome.clone(), |cycles| self.timebase.length(cycles as f64) + suffix)
    }
}
