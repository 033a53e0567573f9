//! Errors and warnings as data, for the editor to underline and the command line to print.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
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
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// A half-open range of characters, counted from 0. `None` stands for the whole line.
    pub columns: Option<(u32, u32)>,
}

impl Place {
    pub fn line(file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line, columns: None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// A stable name for this kind of problem, such as `too-many-slots`.
    pub code: String,
    pub message: String,
    /// What to try next.
    pub hint: Option<String>,
    /// Where it is, then each call that led there. Empty if the place is unknown.
    pub places: Vec<Place>,
    pub bundle: Option<u32>,
    /// When it happened, for problems found by running.
    pub cycle: Option<u64>,
}

impl Diagnostic {
    pub fn new(severity: Severity, code: &str, message: impl Into<String>) -> Self {
        let (code, message) = (code.to_owned(), message.into());
        Self { severity, code, message, hint: None, places: Vec::new(), bundle: None, cycle: None }
    }

    pub fn error(code: &str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: &str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: &str, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn at(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.places.extend(places);
        self
    }

    pub fn in_bundle(self, bundle: u32) -> Self {
        Self { bundle: Some(bundle), ..self }
    }

    pub fn in_cycle(self, cycle: u64) -> Self {
        Self { cycle: Some(cycle), ..self }
    }

    pub fn place(&self) -> Option<&Place> {
        self.places.first()
    }

    /// On one line.
    pub fn with_hint(&self) -> String {
        self.hint.iter().fold(self.to_string(), |text, hint| format!("{text}. {hint}"))
    }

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
