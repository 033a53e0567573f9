//! Runs each program of `tests/programs`. The `.txt` file beside it is what it prints when g++ compiles it.

use std::path::Path;
use std::process::Command;

use crate::{build, files_in, output_of};

fn expected(program: &Path) -> String {
    std::fs::read_to_string(program.with_extension("txt")).unwrap().replace("\r\n", "\n")
}

#[test]
fn each_program_prints_what_it_does_under_gcc() {
    for (path, text) in files_in("programs") {
        assert_eq!(output_of(build(&text)), expected(&path), "{}", path.display());
    }
}

#[test]
fn a_mark_line_ends_and_tabs_change_nothing() {
    for (path, text) in files_in("programs") {
        let respelt = format!("\u{FEFF}{}", text.replace("\n  ", "\n\t").replace('\n', "\r\n"));
        assert_eq!(output_of(build(&respelt)), expected(&path), "{}", path.display());
    }
}

#[test]
#[ignore = "it needs g++, with GNU's libraries"]
fn the_expected_outputs_are_those_of_gcc() {
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cuda-host-program");
    for (path, _) in files_in("programs") {
        let status =
            Command::new("g++").args(["-w", "-std=c++17", "-x", "c++", "-o"]).args([&binary, &path]).status();
        assert!(status.unwrap().success(), "{}", path.display());
        let printed = Command::new(&binary).output().unwrap().stdout;
        assert_eq!(String::from_utf8(printed).unwrap(), expected(&path), "{}", path.display());
    }
}
