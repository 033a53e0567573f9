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
        let output = Command::new(env!("CARGO_BIN_EXE_cyclelab"))
            .args(line.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Runs with `--json`, and checks the exit status.
    fn json(&self, line: &str, status: i32) -> Value {
        let ran = self.run(&format!("{line} --json"));
        assert_eq!(ran.status, status, "{line}\n{}\n{}", ran.stdout, ran.stderr);
        serde_json::from_str(&ran.stdout).unwrap()
    }
}
