//! Finds and rewrites `NAME = literal` lines, which is how `--set` and sweeps change a solution.

use std::ops::Range;

use cyclelab_source::File;
use cyclelab_source::literal::{Reader, quote};

struct Assignment<'a> {
    name: &'a str,
    value: Range<usize>,
    indent: usize,
}

/// Each name once, with its value's text: those at the top level first.
pub fn literals(files: &[File]) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    for text in sources(files).map(|(_, text)| text) {
        found.extend(assignments(text).into_iter().map(|it| (it.indent, (it.name, &text[it.value]))));
    }
    let mut seen = std::collections::BTreeSet::new();
    let (outer, inner): (Vec<_>, Vec<_>) = found.into_iter().partition(|&(indent, _)| indent == 0);
    outer
        .into_iter()
        .chain(inner)
        .map(|(_, literal)| literal)
        .filter(|(name, _)| seen.insert(*name))
        .collect()
}

/// Sets `name` on the first of its least indented lines in each file that has one so little indented.
pub fn set_literal(files: &mut [File], name: &str, value: &str) {
    let first = |text| {
        assignments(text)
            .into_iter()
            .filter(|it| it.name == name)
            .min_by_key(|it| it.indent)
            .map(|it| (it.indent, it.value))
    };
    let places: Vec<_> = sources(files).filter_map(|(index, text)| Some((index, first(text)?))).collect();
    let least = places.iter().map(|(_, (indent, _))| *indent).min();
    for (index, (_, old)) in places.into_iter().filter(|(_, (indent, _))| Some(*indent) == least) {
        let text = files[index].text().map_or("", |text| text);
        files[index] = File::from_text(
            &files[index].name,
            [&text[..old.start], &as_python(value.trim()), &text[old.end..]].concat(),
        );
    }
}

/// A shell strips the quotes from a string, and people type `true`.
fn as_python(value: &str) -> String {
    match ["True", "False", "None"].into_iter().find(|word| word.eq_ignore_ascii_case(value)) {
        Some(word) => word.to_owned(),
        None if literal_length(value) == Some(value.len()) => value.to_owned(),
        None => quote(value),
    }
}

fn sources(files: &[File]) -> impl Iterator<Item = (usize, &str)> {
    files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.has_extension("py"))
        .filter_map(|(index, file)| Some((index, &**file.text()?)))
}

fn literal_length(text: &str) -> Option<usize> {
    let mut reader = Reader::new(text);
    reader.skip().ok().map(|()| reader.consumed())
}

fn assignments(text: &str) -> Vec<Assignment<'_>> {
    statement_starts(text).filter_map(|start| assignment(text, start)).collect()
}

fn assignment(text: &str, start: usize) -> Option<Assignment<'_>> {
    let line = text[start..].lines().next()?;
    let (target, rest) = line.split_once('=')?;
    let name = target.split(':').next()?.trim();
    let name = name.strip_prefix("self.").unwrap_or(name);
    let is_name = !name.is_empty() && name != "else" && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let value = rest.trim_start();
    let length = literal_length(value).filter(|_| is_name)?;
    let (at, after) = (start + line.len() - value.len(), value[length..].trim_start());
    (after.is_empty() || after.starts_with('#')).then(|| Assignment {
        name,
        value: at..at + length,
        indent: line.len() - line.trim_start().len(),
    })
}

/// Where each line starts that is not inside brackets or a string.
fn statement_starts(text: &str) -> impl Iterator<Item = usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0u32);
    let mut closing: Option<&[u8]> = None;
    let later_starts = std::iter::from_fn(move || {
        while let Some(&byte) = bytes.get(at) {
            let rest = &bytes[at..];
            at += 1;
            match (closing, byte) {
                (_, b'\\') => at += 1,
                (Some(quotes), _) if rest.starts_with(quotes) => {
                    (closing, at) = (None, at + quotes.len() - 1);
                }
                (Some(_), _) => {}
                (None, b'"' | b'\'') => {
                    let length = if rest.starts_with(&[byte; 3]) { 3 } else { 1 };
                    (closing, at) = (Some(&rest[..length]), at + length - 1);
                }
                (None, b'#') => at += rest.iter().take_while(|&&byte| byte != b'\n').count() - 1,
                (None, b'(' | b'[' | b'{') => depth += 1,
                (None, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
                (None, b'\n') if depth == 0 => return Some(at),
                (None, _) => {}
            }
        }
        None
    });
    std::iter::once(0).chain(later_starts)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "'''It's\nDOC = 1\n'''\ndef f():\n    A = 9\n    self.depth: int = -3  # it's (\n    g(\n  key=1\n)\n\
                          A = 0x10\nMODE = 'é'\nB = 1 + 2\nC == 1\nD += 1\nSIZES = (1, 2)";

    #[test]
    fn only_whole_literal_assignments_are_found() {
        let files = [File::from_text("a.py", SOURCE), File::from_text("notes.txt", "X = 1")];
        assert_eq!(literals(&files), [("A", "0x10"), ("MODE", "'é'"), ("SIZES", "(1, 2)"), ("depth", "-3")]);
    }

    #[test]
    fn a_value_is_set_as_python_and_never_as_code() {
        let cases = [
            ("A", "7", "A = 0x10", "A = 7"),
            ("depth", "true", "-3", "True"),
            ("MODE", "x; exit()", "'é'", "\"x; exit()\""),
        ];
        for (name, value, old, new) in cases {
            let mut files = [File::from_text("a.py", SOURCE)];
            set_literal(&mut files, name, value);
            assert_eq!(files[0].bytes(), SOURCE.replace(old, new).as_bytes());
        }
    }
}
