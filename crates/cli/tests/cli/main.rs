//! The command line, run as a script would run it.

mod cuda;
mod graph;
mod manual;
mod model;
mod nki;
mod own_tasks;
mod pack;
mod profile;
mod programs;
mod python;
mod sweep;
mod tile;
mod torch_traces;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// An empty folder to run commands in.
struct Folder(TempDir);

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, line: &str) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cyclelab"));
        let output = command.args(line.split_whitespace()).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Runs a command, and checks its exit status.
    #[track_caller]
    fn expect(&self, line: &str, status: i32) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, status, "{line}\n{}\n{}", ran.stdout, ran.stderr);
        ran
    }

    /// Runs with `--json`, and checks the exit status.
    #[track_caller]
    fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.expect(&format!("{line} --json"), status).stdout).unwrap()
    }

    /// The first diagnostic of a program that fails.
    #[track_caller]
    fn diagnose(&self, line: &str) -> Value {
        self.json(line, 1)["diagnostics"][0].take()
    }

    /// Checks that a command is a bad call, whose error mentions `cause`.
    #[track_caller]
    fn assert_refuses(&self, line: &str, cause: &str) {
        assert_mentions(self.json(line, 2)["error"].as_str().unwrap(), &[cause]);
    }
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
}

/// Checks that `object` has each field of `expected`, with the same value.
#[track_caller]
fn assert_fields(object: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&object[field], value, "`{field}` of {object}");
    }
}
