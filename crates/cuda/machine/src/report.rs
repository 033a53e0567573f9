//! Turns a run into a verdict, before any of its values is compared.

use cyclelab_cuda::{Ending, Finding, Profile, Run};
use cyclelab_machine::{Modelled, Outcome, Problem, Verdict};
use cyclelab_source::words::grouped;
use cyclelab_source::{Diagnostic, Severity};

use crate::build::Built;
use crate::settings::{LAUNCH, chip};

/// What is kept of a run.
pub(crate) struct Report {
    pub verdict: Verdict,
    pub printed: String,
    pub profile: Option<Profile>,
}

impl Report {
    /// The report on a call of `solve`, whose time is that of all its launches and copies.
    pub fn of_solve(problem: &Problem, built: &Built, run: Run) -> Self {
        let cycles = run.summary.launch_cycles + run.summary.copy_cycles;
        Self::new(problem, built, run, Some(cycles))
    }

    /// The report on a whole program, whose time is that of the launch that was profiled.
    pub fn of_main(problem: &Problem, built: &Built, run: Run) -> Self {
        let (ending, cycles) = (run.ending, run.profile.as_ref().map(Profile::cycles));
        let mut report = Self::new(problem, built, run, cycles);
        let verdict = &mut report.verdict;
        match ending {
            Ending::Complete(status) if status != 0 => {
                let error =
                    Diagnostic::error("exit-status", format!("the program ended with status {status}"));
                let position = verdict.diagnostics.iter().take_while(|it| it.is_error()).count();
                verdict.diagnostics.insert(position, error.at(built.entry_place()));
                verdict.outcome = Outcome::Fault;
            }
            Ending::Complete(_) if verdict.modelled.is_some() && verdict.diagnostics.is_empty() => {
                let message =
                    "every block was run, with no race or bad access. There is no reference to compare with";
                verdict.diagnostics.push(Diagnostic::note("no-reference", message));
            }
            Ending::Sampled => {
                let message =
                    "the time is modelled from a sample of the blocks, and not all values were computed";
                let hint =
                    "What the program prints may be wrong. To check its values, give it a smaller size.";
                verdict.diagnostics.push(Diagnostic::note("sampled", message).hint(hint));
            }
            _ => {}
        }
        report
    }

    fn new(problem: &Problem, built: &Built, run: Run, cycles: Option<f64>) -> Self {
        let Run { ending, findings, printed, summary, profile, .. } = run;
        let outcome = match ending {
            Ending::Unfinished => Outcome::Unfinished,
            Ending::Fault => Outcome::Fault,
            _ if findings.iter().any(|finding| !finding.is_warning) => Outcome::Fault,
            _ => Outcome::Unchecked,
        };
        let diagnostic = |finding: &Finding| Diagnostic {
            severity: if finding.is_warning { Severity::Warning } else { Severity::Error },
            ..finding.error.diagnostic(&built.program.files)
        };
        let (errors, warnings): (Vec<_>, Vec<_>) =
            findings.iter().map(diagnostic).partition(Diagnostic::is_error);
        let mut verdict = Verdict::new(outcome, [errors, warnings, built.warnings.clone()].concat());
        verdict.unscored_reasons = problem.unscored_reasons();
        if matches!(ending, Ending::Fault | Ending::Unfinished) {
            return Self { verdict, printed, profile };
        }
        if profile.is_none() {
            let message = match summary.launches {
                0 => "the program launches no kernel, so there is nothing to profile".to_owned(),
                last => {
                    let picked = grouped(problem.setup.number(&LAUNCH));
                    format!("there is no launch {picked} to profile: the last is launch {}", grouped(last))
                }
            };
            verdict.diagnostics.push(Diagnostic::warning("no-launch", message).at(built.entry_place()));
        }
        if let Some(cycles) = cycles {
            let chip = chip(problem);
            let gflops = summary.flops / summary.launch_cycles.max(1.0) * chip.gigahertz;
            verdict.cycles = Some(cycles.round() as u64);
            verdict.modelled = Some(Modelled {
                nanoseconds: cycles.round() / chip.gigahertz,
                mfu: gflops / chip.peak_gflops(),
            });
            verdict.engines = profile.as_ref().map(Profile::engines).unwrap_or_default();
        }
        Self { verdict, printed, profile }
    }
}
