//! Collects problems by span, and turns them into diagnostics at the end.

use cyclelab_source::{Diagnostic, LineIndex, SharedSort};

use crate::span::Span;

const MAX_PROBLEMS: usize = 50;

/// Says that a problem is already in the report, so the statement at hand should be given up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

#[derive(Default)]
pub(crate) struct Report {
    /// Each problem with its spans: its own, then those of the macro calls that led there.
    problems: Vec<(Vec<Span>, Diagnostic)>,
}

impl Report {
    /// Records a problem, unless there is already one at `span` or the report has no room. A loop meets the
    /// same problem on every turn; only the first is built and kept.
    pub fn add(&mut self, span: Span, callers: &[Span], diagnostic: impl FnOnce() -> Diagnostic) -> Reported {
        if !self.problems.iter().any(|(spans, _)| spans[0] == span) {
            let diagnostic = diagnostic();
            // Warnings must never crowd out the error that stops a program from building.
            let room = if diagnostic.is_error() { MAX_PROBLEMS } else { MAX_PROBLEMS / 2 };
            if self.problems.len() < room {
                let spans = std::iter::once(span).chain(callers.iter().rev().copied());
                self.problems.push((spans.collect(), diagnostic));
            }
        }
        Reported
    }

    pub fn is_full(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }

    pub fn absorb(&mut self, other: Self) {
        self.problems.extend(other.problems);
    }

    pub fn into_diagnostics(mut self, file: &str, text: &str) -> Vec<Diagnostic> {
        if self.problems.is_empty() {
            return Vec::new();
        }
        self.problems.shared_sort_by_key(|(spans, diagnostic)| (diagnostic.severity, spans[0]));
        let lines = LineIndex::new(text);
        let placed = |(spans, diagnostic): (Vec<Span>, Diagnostic)| {
            diagnostic.at(spans.iter().map(|span| lines.place(file, span.range())))
        };
        self.problems.into_iter().map(placed).collect()
    }
}
