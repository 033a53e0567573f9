//! What can be told of a task's Python file from its text, without running it.

use cyclelab_source::words::excerpt;
use cyclelab_source::{Diagnostic, File, Language, Place};

use crate::TASK_FAULT;

/// The lines of a Python file, each with its number. Any other file has none.
fn python_lines(file: &File) -> impl Iterator<Item = (u32, &str)> {
    let text = file.text().filter(|_| file.language() == Language::Python);
    (1..).zip(text.into_iter().flat_map(|text| text.lines()))
}

/// The number of the line `MACHINE = "…"`, and the word between its quotes.
fn machine_line(file: &File) -> Option<(u32, &str)> {
    python_lines(file).find_map(|(number, line)| {
        let (before, value) = line.strip_prefix("MACHINE")?.split_once('=')?;
        let is_assigned = before.trim().is_empty() || before.trim_start().starts_with(':');
        is_assigned.then(|| (number, value.split(['"', '\'']).nth(1).unwrap_or(value).trim()))
    })
}

fn defines(file: &File, start: &str) -> bool {
    python_lines(file).any(|(_, line)| line.starts_with(start))
}

/// Whether a file is a task, and not a program: it names its `MACHINE`, and has a `reference`.
pub fn is_task_file(file: &File) -> bool {
    machine_line(file).is_some() && defines(file, "def reference(")
}

/// Whether a program's own file has a task's two functions, and so says what is right.
pub fn checks_itself(file: &File) -> bool {
    defines(file, "def inputs(rng") && defines(file, "def reference(")
}

/// The id of the task in `file`: whichever of `words` names its machine, a colon, and a word from the file's name.
pub(crate) fn own_task_id(file: &File, words: &[&str]) -> Result<String, Box<Diagnostic>> {
    let (line, written) = machine_line(file).unwrap_or((1, ""));
    let Some(word) = words.iter().find(|word| word.eq_ignore_ascii_case(written)) else {
        let message = match written {
            "" => format!("{} does not say which machine it is for", file.name),
            other => format!("there is no machine `{}`", excerpt(other)),
        };
        let choices = Vec::from_iter(words.iter().map(|word| format!("`MACHINE = \"{word}\"`"))).join(" or ");
        let error = Diagnostic::error(TASK_FAULT, message).hint(format!("Write {choices}."));
        return Err(error.at([Place::line(&file.name, line)]).into());
    };
    let name = file.name.rsplit('/').next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let stem = stem.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    Ok(format!("{word}:{stem:.40}"))
}
