//! Finds and rewrites `NAME = literal` lines, which is how `--set` and sweeps change a solution.

use std::collections::BTreeSet;
use std::ops::Range;

use cyclelab_source::File;
use cyclelab_source::literal::{Reader, quote};

/// A name that a solution sets to a literal.
#[derive(Debug, PartialEq, Eq)]
pub struct Literal<'a> {
    /// The name that is assigned to, without any `self.` before it.
    pub name: &'a str,
    /// The literal as it is written in the source, with any quotes.
    pub value: &'a str,
    /// Whether it is set only in kernels that do not run, so that changing it changes nothing.
    pub is_unused: bool,
}

/// How likely an assignment is to be the one that matters, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relevance {
    /// The assignment is in the kernel that runs.
    Running,
    /// The assignment is outside any kernel, or in one that may run.
    Shared,
    /// The assignment is in a kernel that does not run.
    Unused,
}

struct Assignment<'a> {
    name: &'a str,
    value: Range<usize>,
    indent: usize,
}

/// An assignment, and where it lies in a solution.
struct Site<'a> {
    assignment: Assignment<'a>,
    file: usize,
    text: &'a str,
    kernel: Option<&'a str>,
    relevance: Relevance,
}

/// Finds the names that the Python among `files` sets to literals. Each comes once, with the value that is
/// likeliest to matter. `running` names the kernel that runs, if that is known.
pub fn literals<'a>(files: &'a [File], running: Option<&str>) -> Vec<Literal<'a>> {
    let mut sites = sites(files, running);
    sites.sort_by_key(|site| (site.relevance, site.assignment.indent > 0));
    let mut seen = BTreeSet::new();
    sites.retain(|site| seen.insert(site.assignment.name));
    let literal = |site: Site<'a>| Literal {
        name: site.assignment.name,
        value: &site.text[site.assignment.value],
        is_unused: site.relevance == Relevance::Unused,
    };
    sites.into_iter().map(literal).collect()
}

/// Rewrites the literal that is assigned to `name`, if there is one. A `value` that is not a Python literal
/// is written as a string.
///
/// It is set in the `running` kernel if it is assigned there, and otherwise on its least indented lines: the
/// first such line of each file, and of each kernel.
pub fn set_literal(files: &mut [File], running: Option<&str>, name: &str, value: &str) {
    let mut sites = sites(files, running);
    sites.retain(|site| site.assignment.name == name);
    let rank = |site: &Site| (site.relevance, site.assignment.indent);
    let (best, mut seen) = (sites.iter().map(rank).min(), BTreeSet::new());
    sites.retain(|site| Some(rank(site)) == best && seen.insert((site.file, site.kernel)));
    let edits = Vec::from_iter(sites.into_iter().map(|site| (site.file, site.assignment.value)));
    // The last goes first, so that it does not move the others.
    for (index, old) in edits.into_iter().rev() {
        let text = files[index].text().map_or("", |text| text);
        let edited = [&text[..old.start], &as_python(value.trim()), &text[old.end..]].concat();
        files[index] = File::from_text(&files[index].name, edited);
    }
}

fn sites<'a>(files: &'a [File], running: Option<&str>) -> Vec<Site<'a>> {
    let source = |(index, file): (usize, &'a File)| {
        let text = &**file.text().filter(|_| file.has_extension("py"))?;
        Some((index, text, kernels(text, running)))
    };
    let sources = Vec::from_iter(files.iter().enumerate().filter_map(source));
    let running_text = sources.iter().find_map(|(_, text, kernels)| {
        kernels.iter().find(|(name, _)| Some(*name) == running).map(|(_, range)| &text[range.clone()])
    });
    let mut sites = Vec::new();
    for &(file, text, ref kernels) in &sources {
        for assignment in statement_starts(text).filter_map(|start| assignment(text, start)) {
            let kernel =
                kernels.iter().find(|(_, range)| range.contains(&assignment.value.start)).map(|it| it.0);
            let relevance = match kernel.zip(running_text) {
                Some(_) if kernel == running => Relevance::Running,
                Some((other, running_text)) if !running_text.contains(other) => Relevance::Unused,
                _ => Relevance::Shared,
            };
            sites.push(Site { assignment, file, text, kernel, relevance });
        }
    }
    sites
}

/// The name and extent of each top-level function that is marked `jit`, or is the one that runs.
fn kernels<'a>(text: &'a str, running: Option<&str>) -> Vec<(&'a str, Range<usize>)> {
    let is_top_level =
        |&start: &usize| text[start..].starts_with(|first: char| !first.is_whitespace() && first != '#');
    let starts = Vec::from_iter(statement_starts(text).filter(is_top_level).chain([text.len()]));
    let (mut kernels, mut is_marked) = (Vec::new(), false);
    for pair in starts.windows(2) {
        let statement = &text[pair[0]..pair[1]];
        if let Some((name, _)) = statement.strip_prefix("def ").and_then(|rest| rest.split_once('('))
            && (is_marked || Some(name.trim()) == running)
        {
            kernels.push((name.trim(), pair[0]..pair[1]));
        }
        is_marked = statement.starts_with('@') && (is_marked || statement.contains("jit"));
    }
    kernels
}

/// Turns a typed value into a Python literal. A shell strips the quotes from a string, and people type
/// `true`.
fn as_python(value: &str) -> String {
    match ["True", "False", "None"].into_iter().find(|word| word.eq_ignore_ascii_case(value)) {
        Some(word) => word.to_owned(),
        None if literal_length(value) == Some(value.len()) => value.to_owned(),
        None => quote(value),
    }
}

fn literal_length(text: &str) -> Option<usize> {
    let mut reader = Reader::new(text);
    reader.skip().ok().map(|()| reader.consumed())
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

/// The byte offset of each line that does not start inside brackets or a string.
pub(crate) fn statement_starts(text: &str) -> impl Iterator<Item = usize> {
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
        let found = Vec::from_iter(literals(&files, None).into_iter().map(|it| (it.name, it.value)));
        assert_eq!(found, [("A", "0x10"), ("MODE", "'é'"), ("SIZES", "(1, 2)"), ("depth", "-3")]);
    }

    #[test]
    fn a_name_is_set_in_the_kernel_that_runs() {
        let source = |first, second| {
            format!(
                "@nki.jit\ndef tiled(a):\n    ROWS = 1\n    FREE_DIM = {first}\n\n\
                 @nki.jit\n@other\ndef stream(a):\n    FREE_DIM = {second}\n"
            )
        };
        for (running, wanted) in
            [(Some("stream"), source(2, 64)), (Some("tiled"), source(64, 3)), (None, source(64, 64))]
        {
            let mut files = [File::from_text("kernels.py", source(2, 3))];
            set_literal(&mut files, running, "FREE_DIM", "64");
            assert_eq!(files[0].bytes(), wanted.as_bytes(), "{running:?}");
        }
        let files = [File::from_text("kernels.py", source(2, 3))];
        let found = literals(&files, Some("stream")).into_iter().map(|it| (it.name, it.value, it.is_unused));
        assert_eq!(Vec::from_iter(found), [("FREE_DIM", "3", false), ("ROWS", "1", true)]);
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
            set_literal(&mut files, None, name, value);
            assert_eq!(files[0].bytes(), SOURCE.replace(old, new).as_bytes());
        }
    }
}
