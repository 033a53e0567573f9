//! Errors and warnings as data, for the editor to underline and the command line to print.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How serious a [`Diagnostic`] is. The most serious sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something is wrong, and must be put right.
    Error,
    /// Something is probably a mistake, but does not stop the work.
    Warning,
    /// Something is worth knowing, and need not be a mistake.
    Note,
}

impl Severity {
    /// The severity as a word in lower case, such as `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// A line of a file, or part of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// The line's number, counted from 1.
    pub line: u32,
    /// A half-open range of characters, counted from 0. `None` stands for the whole line.
    pub columns: Option<(u32, u32)>,
}

impl Place {
    /// The place that is the whole of a line, counted from 1.
    pub fn line(file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line, columns: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// An error, warning or note about a program or another input, with where it applies and what to try next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// How serious the problem is.
    pub severity: Severity,
    /// A stable name for this kind of problem, such as `too-many-slots`.
    pub code: String,
    /// What is wrong, for a person to read.
    pub message: String,
    /// What to try next, if there is any advice to give.
    pub hint: Option<String>,
    /// Where the problem is, then each call that led there. Empty if the place is unknown.
    pub places: Vec<Place>,
    /// The other place of a problem that has two, such as the second access of a race.
    #[serde(default)]
    pub other_place: Option<Box<Place>>,
    /// The index of the VLIW bundle that has the problem, if it lies in one.
    pub bundle: Option<u32>,
    /// The cycle in which the problem happened, if it was found by running.
    pub cycle: Option<u64>,
}

impl Diagnostic {
    /// Makes a diagnostic with no hint, place, bundle or cycle.
    pub fn new(severity: Severity, code: &str, message: impl Into<String>) -> Self {
        let (code, message) = (code.to_owned(), message.into());
        Self {
            severity,
            code,
            message,
            hint: None,
            places: Vec::new(),
            other_place: None,
            bundle: None,
            cycle: None,
        }
    }

    /// Makes an error. `code` is a stable name for its kind, such as `too-many-slots`.
    pub fn error(code: &str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    /// Makes a warning. `code` is a stable name for its kind.
    pub fn warning(code: &str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    /// Makes a note. `code` is a stable name for its kind.
    pub fn note(code: &str, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// Sets the advice on what to try next, in place of any earlier hint.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Adds places after any that it has: first the problem's own, then each call that led there.
    pub fn at(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.places.extend(places);
        self
    }

    /// Sets the other place of a problem that has two.
    pub fn also_at(self, place: Place) -> Self {
        Self { other_place: Some(place.into()), ..self }
    }

    /// Sets the index of the VLIW bundle that has the problem.
    pub fn in_bundle(self, bundle: u32) -> Self {
        Self { bundle: Some(bundle), ..self }
    }

    /// Sets the cycle in which the problem happened.
    pub fn in_cycle(self, cycle: u64) -> Self {
        Self { cycle: Some(cycle), ..self }
    }

    /// Where the problem itself is, if that is known: the first of [`Self::places`].
    pub fn place(&self) -> Option<&Place> {
        self.places.first()
    }

    /// The place, the message and the hint as one line of text. `Display` leaves the hint out.
    pub fn with_hint(&self) -> String {
        self.hint.iter().fold(self.to_string(), |text, hint| format!("{text}. {hint}"))
    }

    /// Whether the severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}
