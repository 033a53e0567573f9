//! Builds and runs each program of `tests/mistakes`. Blank lines part the programs of one file.
//!
//! `// error CODE: text` or `// warning CODE: text` is on a mistake's line, and has a part of its message or
//! its hint. `// also` is on its other line. A program with no `main` is given an empty one.

use cyclelab_source::Diagnostic;

use crate::{MAX_STEPS, build, files_in, host};

/// Each program of a file, with blank lines before it so that its own keep their numbers.
pub fn programs_of(text: &str) -> Vec<String> {
    let mut skipped = 0;
    let whole = |program: &str| {
        let ending = if program.contains("main") { "" } else { "\nint main() {}" };
        let whole = format!("{}{program}{ending}", "\n".repeat(skipped));
        skipped += program.lines().count() + 1;
        whole
    };
    text.replace("\r\n", "\n").trim_end().split("\n\n").map(whole).collect()
}

fn diagnostics_of(text: &str) -> Vec<Diagnostic> {
    let (program, mut diagnostics) = match build(text) {
        Ok(built) => built,
        Err(diagnostics) => return diagnostics,
    };
    diagnostics.extend(host::run(&program, MAX_STEPS).1.err().map(|error| error.diagnostic(&program.files)));
    diagnostics
}

fn problems_with(text: &str) -> Vec<String> {
    let comments = Vec::from_iter(
        (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once("  // ")?.1))),
    );
    let (mut found, mut problems) = (diagnostics_of(text), Vec::new());
    let others = Vec::from_iter(found.iter().filter_map(|it| Some(it.other_place.as_ref()?.line)));
    for &(line, comment) in &comments {
        let is_met = match comment.split_once(": ") {
            None => comment == "also" && others.contains(&line),
            Some((kind, part)) => {
                let fits = |it: &mut Diagnostic| {
                    let own_kind = format!("{} {}", if it.is_error() { "error" } else { "warning" }, it.code);
                    it.place().is_some_and(|place| place.line == line)
                        && own_kind == kind
                        && it.with_hint().contains(part)
                };
                found.extract_if(.., fits).count() == 1
            }
        };
        problems.extend((!is_met).then(|| format!("line {line} does not have `{comment}`")));
    }
    problems.extend(found.iter().map(|it| format!("nothing expects [{}] {}", it.code, it.with_hint())));
    problems.extend(comments.is_empty().then(|| format!("this expects nothing: {}", text.trim())));
    problems
}

#[test]
fn each_mistake_is_reported_at_its_line() {
    let mut problems = Vec::new();
    for (path, text) in files_in("mistakes") {
        let named = |problem| format!("{}: {problem}", path.file_name().unwrap().display());
        problems.extend(programs_of(&text).iter().flat_map(|program| problems_with(program)).map(named));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
