//! Runs each file of `tests/programs`. Its comments say what should come of it:
//!
//! - `// error CODE: text` or `// warning CODE: text` is on a mistake's line, and has a part of its message.
//! - `// also CODE` is on that mistake's second line.
//! - `// prints: text` gives the next line of its output.
//!
//! A program with no error must come to its end, with status 0.

use std::path::Path;

use cyclelab_cuda::Ending;

fn check(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let comments = || {
        (1..)
            .zip(text.lines())
            .flat_map(|(line, text)| text.split("// ").skip(1).map(move |comment| (line, comment.trim_end())))
    };
    let (run, mut problems) = (crate::run(&text), Vec::new());
    let mut found = run.findings.clone();
    for (line, comment) in comments() {
        let Some((severity @ ("error" | "warning"), rest)) = comment.split_once(' ') else { continue };
        let (code, part) = rest.split_once(": ").unwrap();
        let Some(at) = found.iter().position(|it| {
            (it.error.code, it.error.sites[0].line, it.is_warning) == (code, line, severity == "warning")
        }) else {
            problems.push(format!("line {line} has no {severity} {code}"));
            continue;
        };
        let error = found.remove(at).error;
        let second = error.sites.get(1).map(|site| site.line).filter(|&second| second != line && second != 0);
        if !error.message.contains(part)
            || error.sites.get(1) == error.sites.first()
            || second.is_some_and(|second| !comments().any(|it| it == (second, &format!("also {code}"))))
        {
            problems.push(format!("line {line} has {error:?}"));
        }
    }
    for (line, code) in comments().filter_map(|(line, comment)| Some((line, comment.strip_prefix("also ")?)))
    {
        let mut errors = run.findings.iter().map(|finding| &finding.error);
        if !errors.any(|it| it.code == code && it.sites.get(1).is_some_and(|site| site.line == line)) {
            problems.push(format!("no {code} names line {line}"));
        }
    }
    problems.extend(found.iter().map(|finding| format!("nothing expects {:?}", finding.error)));
    if run.findings.iter().all(|finding| finding.is_warning) && run.ending != Ending::Complete(0) {
        problems.push(format!("it ends as {:?}", run.ending));
    }
    if !run.printed.lines().eq(comments().filter_map(|(_, comment)| comment.strip_prefix("prints: "))) {
        problems.push(format!("it prints:\n{}", run.printed));
    }
    let name = path.file_name().unwrap().display();
    problems.into_iter().map(|problem| format!("{name}: {problem}")).collect()
}

#[test]
fn each_program_does_what_its_comments_say() {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs")).unwrap();
    let paths = Vec::from_iter(files.map(|file| file.unwrap().path()));
    assert!(!paths.is_empty());
    let problems = Vec::from_iter(paths.iter().flat_map(|path| check(path)));
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
