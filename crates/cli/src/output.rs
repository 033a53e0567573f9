//! Writing to the terminal and to files. A closed pipe, as after `| head`, is no error.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

/// Text for people, on stdout.
pub fn print(text: &str) {
    _ = writeln!(io::stdout(), "{}", printable(text));
}

/// Text for people, on stderr.
pub fn tell(text: &str) {
    _ = writeln!(io::stderr(), "{}", printable(text));
}

pub fn print_json(value: &serde_json::Value) {
    _ = writeln!(io::stdout(), "{value}");
}

/// Prints a command's answer: as JSON for a script, or else as `text` for a person.
pub fn answer(is_json: bool, json: &impl Serialize, text: impl FnOnce() -> String) {
    if is_json {
        print_json(&serde_json::to_value(json).expect("an answer is plain data"));
    } else {
        print(&text());
    }
}

/// Writes a file, or stdout if there is no path.
pub fn write(path: Option<&Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    match path {
        Some(path) => {
            std::fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
        }
        None => {
            _ = io::stdout().write_all(contents.as_ref());
            Ok(())
        }
    }
}

/// Messages quote programs, which may be a stranger's, so nothing in them may command the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}
