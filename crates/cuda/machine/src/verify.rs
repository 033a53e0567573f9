//! Judges a call of `solve`: runs its blocks, and compares its outputs with the reference.

use cyclelab_cuda::{Coverage, Ending};
use cyclelab_machine::{Evidence, Outcome, Problem, Verdict};
use cyclelab_source::Diagnostic;

use crate::audit::{Audit, Shortfall, spread};
use crate::build::Built;
use crate::call::Call;
use crate::compare::Difference;
use crate::inputs::Random;
use crate::report::Report;
use crate::trial::Trial;
use crate::workload::Workload;

/// The most cases of a person's own task that a program is run on.
const MAX_CASES: u32 = 4;
/// The code of the warning that says why an audit gives no score.
const AUDIT_FAILED: &str = "audit-failed";

/// Checks the values of a program whose sample ran without a mistake, and brings its `report` up to date.
///
/// Every seed follows from the problem's, which on a server is secret.
pub(crate) fn verify(
    problem: &Problem,
    built: &Built,
    report: &mut Report,
    on_progress: &mut dyn FnMut(f64),
) {
    let checker = Checker { problem, built };
    match Workload::of(problem) {
        Some(workload) => checker.built_in(workload, report, on_progress),
        None => checker.own_task(report, on_progress),
    }
    let is_explained = report.verdict.diagnostics.iter().any(|it| it.code == AUDIT_FAILED);
    if report.verdict.outcome == Outcome::Unchecked && !is_explained {
        let message =
            "the program does too much work for all of its blocks to be run, so its values are not checked";
        let note = Diagnostic::note("sampled", message).hint("Make it do less, or set a smaller size.");
        report.verdict.diagnostics.push(note);
    }
    on_progress(1.0);
}

/// The first report on a call of `solve`. A light workload is run in full at once, which settles its verdict and
/// makes its counts exact. Of any other, only a sample is run, and [`verify`] does the rest.
pub(crate) fn first_report(problem: &Problem, built: &Built, trial: &Trial) -> Report {
    match Workload::of(problem) {
        Some(workload) if workload.is_light() => Checker { problem, built }.in_full(trial),
        _ => Report::of_solve(problem, built, trial.run(&built.program, Coverage::Sample)),
    }
}

struct Checker<'a> {
    problem: &'a Problem,
    built: &'a Built,
}

impl Checker<'_> {
    fn built_in(&self, workload: Workload, report: &mut Report, on_progress: &mut dyn FnMut(f64)) {
        let scored = Trial::seeded(self.problem, workload, self.problem.input_seed(0));
        if !workload.is_too_large_to_run() {
            *report = self.in_full(&scored);
            if report.verdict.outcome != Outcome::Unchecked || workload.reduced() == workload {
                return;
            }
        }
        let reduced = Trial::seeded(self.problem, workload.reduced(), self.problem.input_seed(1));
        let Report { mut verdict, printed, .. } = self.in_full(&reduced);
        if verdict.is_correct() {
            on_progress(0.5);
            *report = self.audited(&scored, &reduced.call);
        } else if verdict.outcome.is_failure() {
            for error in verdict.diagnostics.iter_mut().filter(|it| it.is_error()) {
                error.message = format!("at {}, {}", sizes(&reduced.call), error.message);
            }
            // The time stays that of the scored size.
            let Verdict { outcome, diagnostics, evidence, .. } = verdict;
            report.verdict = Verdict { outcome, diagnostics, evidence, ..report.verdict.clone() };
        }
        report.printed = printed;
    }

    /// The report is that of the first case to fail, or else of the slowest.
    fn own_task(&self, report: &mut Report, on_progress: &mut dyn FnMut(f64)) {
        let count = self.problem.cases.as_ref().map_or(0, |cases| cases.count().min(MAX_CASES));
        for (index, trial) in (0..count).filter_map(|index| Some((index, Trial::case(self.problem, index)?)))
        {
            let next = self.in_full(&trial);
            if index == 0 || !next.verdict.is_correct() || next.verdict.cycles > report.verdict.cycles {
                *report = next;
            }
            if !report.verdict.is_correct() {
                return;
            }
            report.verdict.inputs_passed = index + 1;
            on_progress(f64::from(index + 1) / f64::from(count));
        }
    }

    /// Runs every block and compares every value. The outcome stays unchecked if that is too much work.
    fn in_full(&self, trial: &Trial) -> Report {
        let run = trial.run(&self.built.program, Coverage::Full);
        let is_complete = matches!(run.ending, Ending::Complete(_));
        let difference = is_complete.then(|| trial.outputs(&run).find_map(|output| output.compare_all()));
        let mut report = Report::of_solve(self.problem, self.built, run);
        if let Some(difference) = difference {
            self.settle(&mut report.verdict, difference, 1);
        }
        report
    }

    /// Runs blocks that are picked at random, for a program that was right in full on the call `reduced`.
    fn audited(&self, trial: &Trial, reduced: &Call) -> Report {
        let run =
            trial.run(&self.built.program, Coverage::Audit(Random::new(self.problem.input_seed(2)).bits(0)));
        let random = Random::new(self.problem.input_seed(3));
        let (mut difference, mut audit) = (None, None);
        match (run.ending, trial.outputs(&run).next()) {
            (Ending::Complete(_), Some(output)) => {
                difference = output.compare_some(spread(output.array.length(), random));
            }
            (Ending::Sampled, Some(output)) => audit = Some(Audit::new(&output, run.summary, random)),
            _ => {}
        }
        let mut report = Report::of_solve(self.problem, self.built, run);
        let verdict = &mut report.verdict;
        self.settle(verdict, difference, 2);
        let Some(audit) = audit.filter(|_| verdict.is_correct()) else { return report };
        let (small, large) = (sizes(reduced), sizes(&trial.call));
        if let Some(Shortfall { what, hint }) = audit.shortfall() {
            let message = format!(
                "every value is right at {small}, but at {large} only a sample of the blocks can be run, and {what}"
            );
            let warning = Diagnostic::warning(AUDIT_FAILED, message).hint(hint);
            verdict.diagnostics.insert(0, warning.at(self.built.entry_place()));
            verdict.unscored_reasons.push("values that a sample of the blocks cannot vouch for".to_owned());
            // Its values may be right, as those of split-K are, or wrong.
            verdict.outcome = Outcome::Unchecked;
            verdict.inputs_passed = 1;
        } else {
            let message =
                format!("every value was checked at {small}, and those of a sample of the blocks at {large}");
            verdict.diagnostics.push(Diagnostic::note("audited", message));
        }
        report
    }

    /// Makes a verdict correct or wrong, unless its run has failed already.
    fn settle(&self, verdict: &mut Verdict, difference: Option<Box<Difference>>, inputs: u32) {
        match difference {
            _ if verdict.outcome.is_failure() => {}
            Some(difference) => {
                verdict.outcome = Outcome::Wrong;
                verdict.diagnostics.insert(0, difference.error.at(self.built.entry_place()));
                verdict.evidence.extend(difference.picture.map(Evidence::Picture));
            }
            None => {
                verdict.outcome = Outcome::Correct;
                verdict.inputs_passed = inputs;
            }
        }
    }
}

/// The sizes of a call, such as "256×256×256".
fn sizes(call: &Call) -> String {
    Vec::from_iter(call.numbers.iter().map(|size| size.bits.to_string())).join("×")
}
