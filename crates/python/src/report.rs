//! What comes back from the runner, as a program or as diagnostics. The solution could have forged
//! any of it, which gains it nothing: the program is still scored on the real machine.

use std::collections::BTreeMap;
use std::sync::Arc;

use cyclelab_source::words::grouped;
use cyclelab_source::{Diagnostic, Place, SourceMap};
use cyclelab_tasks::{Built, MACHINE_LIMITS};
use cyclelab_vliw::{Config, VLEN, json};
use serde::{Deserialize, Serialize};

use crate::origins::Origins;

/// The runner's two results, as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    pub report: Arc<str>,
    pub program: Arc<str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Report {
    /// The solution's own time, from its import to the end of `build_kernel`.
    pub seconds: f64,
    /// The environment variables that it looked up.
    pub env_read: Vec<String>,
    error: Option<Failure>,
    limits: BTreeMap<String, i64>,
    /// Set if it brought a `problem` module of its own.
    problem_file: Option<String>,
    origins: Option<Origins>,
}

#[derive(Default, Deserialize)]
struct Failure {
    kind: String,
    message: String,
    /// The user's own, innermost first.
    frames: Vec<(String, u32)>,
    module: Option<String>,
}

impl Output {
    pub fn read_report(&self) -> Report {
        serde_json::from_str(&self.report).unwrap_or_else(|_| Report {
            error: Some(Failure { kind: "Ended".to_owned(), ..Failure::default() }),
            ..Report::default()
        })
    }

    pub fn build(&self, entry: &str, machine: &Config) -> Built {
        let report = self.read_report();
        let read = match &report.error {
            Some(failure) => Err(failure.diagnostic(entry)),
            None => json::read("`instrs`", &self.program).map_err(|error| match error.code.as_str() {
                "syntax" => Diagnostic::error(
                    "python",
                    format!("`instrs` is not a usable list of bundles: {}", error.message),
                ),
                _ => *error,
            }),
        };
        let mut program = match read {
            Ok(program) => program,
            Err(error) => return Built { program: None, diagnostics: vec![error] },
        };
        program.source_map = SourceMap::default();
        report.origins.iter().for_each(|origins| origins.apply(&mut program));
        Built { program: Some(program), diagnostics: Vec::from_iter(report.other_limits(machine)) }
    }
}

impl Report {
    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// The interpreter keeps the memory that it has grown to, so it is best replaced after this.
    pub fn is_out_of_memory(&self) -> bool {
        self.error.as_ref().is_some_and(|failure| failure.kind == "MemoryError")
    }

    fn other_limits(&self, machine: &Config) -> Option<Diagnostic> {
        let differences: Vec<_> = (machine.dimensions().into_iter().chain([("lanes", VLEN as u32)]))
            .filter_map(|(name, real)| {
                let own = *self.limits.get(name).filter(|&&own| own != i64::from(real))?;
                Some(format!("{name} {}, not {}", grouped(own.max(0)), grouped(real)))
            })
            .collect();
        let who = self
            .problem_file
            .as_ref()
            .map_or("the solution changes the machine's limits".to_owned(), |file| {
                format!("the solution builds with its own {file}, and other limits than the machine's")
            });
        let warning = Diagnostic::warning(MACHINE_LIMITS, format!("{who}: {}", differences.join("; "))).hint(
            "Programs are always scored on the real machine. To try another, use What if, or --machine.",
        );
        (!differences.is_empty()).then_some(warning)
    }
}

impl Failure {
    fn diagnostic(&self, entry: &str) -> Diagnostic {
        let Self { kind, message, .. } = self;
        let (code, message, hint) = match (kind.as_str(), self.module.as_deref()) {
            ("NoBuilder", _) if message.is_empty() => {
                ("no-kernel-builder", format!("{entry} has no class `KernelBuilder`"), None)
            }
            ("NoBuilder", _) => (
                "no-kernel-builder",
                format!("{entry} has no class `KernelBuilder`; perhaps it was renamed to `{message}`"),
                None,
            ),
            (_, Some("numpy")) => (
                "missing-module",
                "there is no module `numpy`".to_owned(),
                Some("Install it with `python3 -m pip install numpy`."),
            ),
            (_, Some(module)) => (
                "missing-module",
                format!("there is no module `{module}`"),
                Some(
                    "If it is yours, add its file or bring the whole folder. If it is a pure-Python package, add its wheel (.whl).",
                ),
            ),
            ("SystemExit", _) => (
                "exit",
                format!("the solution called `sys.exit({message})` before its program was built"),
                Some("The file is imported, so put script code under `if __name__ == \"__main__\":`."),
            ),
            ("InputWanted", _) => (
                "input",
                "the solution asked for input, but nothing can type it".to_owned(),
                Some("Read the setting from an environment variable."),
            ),
            ("OutputFlood", _) => (
                "output",
                "the solution was stopped for printing without end".to_owned(),
                Some("Look for a `print` in a loop that never finishes."),
            ),
            ("MemoryError", _) => (
                "memory",
                "Python ran out of memory".to_owned(),
                Some("Look for a list that grows without end."),
            ),
            ("Ended", _) => (
                "python",
                "Python ended without a result".to_owned(),
                Some("It crashed, ran out of memory or called `os._exit`."),
            ),
            ("AssertionError", _) if message.to_lowercase().contains("scratch") => (
                "out-of-scratch",
                format!("{kind}: {message}"),
                Some("If scratch has run out, reuse temporaries, or keep less in it at once."),
            ),
            _ if message.is_empty() => ("python", kind.clone(), None),
            _ => ("python", format!("{kind}: {message}"), None),
        };
        let places = self.frames.iter().map(|(file, line)| Place::line(file, *line));
        Diagnostic { hint: hint.map(str::to_owned), ..Diagnostic::error(code, message) }.at(places)
    }
}
