//! Judges a stranger's program for a shared board. It is the usual run, on more inputs, from a seed that the
//! program's author cannot know.

use std::sync::Arc;

use cyclelab_formats::Project;
use cyclelab_machine::{
    Catalog, DEFAULT_CYCLE_LIMIT, Inputs, Likelihood, Outcome, Problem, Setup, Simulators, Verdict,
};
use cyclelab_source::words::grouped;
use cyclelab_source::{Diagnostic, File};

use crate::pipeline::examine;
use crate::{Goal, InProcess, Job};

/// The version of the scoring rules, which a server stores with each entry. Raise it with any change
/// that could alter a verdict or a score. Servers then check every entry again.
/// `crates/cli/tests/server/scores.txt` has the scores that belong to it.
pub const CHECKER_VERSION: u32 = 4;
/// How many inputs a server checks a program on. A task that is slow to check gets fewer.
pub const SECRET_INPUTS: u32 = 32;
/// The cycle limit for a submitted program: over twice what the slowest starter takes.
pub const MAX_JUDGED_CYCLES: u64 = 2_000_000;

/// Builds and checks a submitted program, on inputs made from `secret_seed`. `program` is never run as Python.
/// Of `setup`, only the task and its parameters count.
pub fn judge(
    catalog: Catalog,
    simulators: Simulators,
    setup: &Setup,
    program: &str,
    secret_seed: u64,
) -> Verdict {
    let setup = Setup {
        parameters: setup.parameters.clone(),
        cycle_limit: MAX_JUDGED_CYCLES,
        seed: secret_seed,
        ..Setup::new(&setup.task)
    };
    judge_as(catalog, simulators, setup, None, program)
}

/// Like [`judge`], for a group's task: all of `setup` counts but its seed, and any run with just that setup is
/// scored. A person's own task is checked on `cases`, and its verdict tells nothing of their values.
pub fn judge_for_group(
    catalog: Catalog,
    simulators: Simulators,
    setup: &Setup,
    cases: Option<Arc<str>>,
    program: &str,
    secret_seed: u64,
) -> Verdict {
    let cycle_limit = setup.cycle_limit.min(DEFAULT_CYCLE_LIMIT);
    let mut setup = Setup { cycle_limit, seed: secret_seed, ..setup.clone() };
    let (expected_reasons, has_secrets) =
        (catalog.problem(&setup).map(|it| it.unscored_reasons()), cases.is_some());
    // Only the machine's dimensions may be set, so that nothing can ask for less checking.
    let dimensions = || catalog.machines().flat_map(|it| it.info().hardware());
    setup.settings.retain(|name, _| dimensions().any(|it| it.name == name));
    let mut verdict = judge_as(catalog, simulators, setup, cases, program);
    verdict.unscored_reasons.retain(|reason| !expected_reasons.as_ref().is_ok_and(|it| it.contains(reason)));
    if has_secrets && verdict.outcome.is_failure() && verdict.outcome != Outcome::NotBuilt {
        // Even a line or an address could carry a secret value.
        let (code, what) = match verdict.outcome {
            Outcome::Wrong => ("wrong-result", "its result is wrong"),
            Outcome::Unfinished => ("cycle-limit", "it does not finish"),
            _ => ("fault", "it is stopped by an error"),
        };
        let error = Diagnostic::error(code, format!("{what} on one of the secret cases"));
        let hint = "Nothing more is told of those. Run it yourself with other seeds.";
        verdict = Verdict::new(verdict.outcome, vec![error.hint(hint)]);
    }
    verdict
}

fn judge_as(
    catalog: Catalog,
    simulators: Simulators,
    setup: Setup,
    cases: Option<Arc<str>>,
    program: &str,
) -> Verdict {
    let problem = match catalog.problem(&setup) {
        Ok(problem) => problem,
        Err(error) => return not_built(error.into()),
    };
    let file = File::program("program", program.into());
    let mut host = InProcess::new(simulators);
    host.inputs = Inputs::Judged(SECRET_INPUTS);
    let job = Job { cases, ..Job::new(Project::new(setup, vec![file.clone()])) };
    match pollster::block_on(examine(&mut host, &job, Goal::Verdict)) {
        Ok(verdict) if verdict.outcome != Outcome::NotBuilt => hold_to_floor(&problem, verdict),
        Ok(verdict) => wrong_language(catalog, &problem, &file).map_or(verdict, not_built),
        Err(error) => not_built(Diagnostic::error("language", error)),
    }
}

/// Explains why a file did not build, if it is plainly Python or for another machine.
fn wrong_language(catalog: Catalog, problem: &Problem, file: &File) -> Option<Diagnostic> {
    let is_python =
        |line: &str| ["import ", "from ", "def ", "class "].iter().any(|start| line.starts_with(start));
    if file.text()?.lines().any(is_python) {
        let advice = "Send the program that it builds. `cyclelab submit` and the page both do that for you.";
        return Some(Diagnostic::error("language", "this is Python, which a server never runs").hint(advice));
    }
    let task = problem.task;
    let guess = catalog.recognise(file, task).filter(|guess| guess.likelihood < Likelihood::Possible)?;
    let [meant, own] = [guess.task, task].map(|task| task.machine.name);
    (meant != own).then(|| {
        Diagnostic::error("language", format!("this is for the {meant}, but {} runs on the {own}", task.id))
    })
}

/// Refuses a score that no machine could give.
fn hold_to_floor(problem: &Problem, verdict: Verdict) -> Verdict {
    let limit = problem.floor.as_ref().and_then(|floor| floor.physical_limit);
    let Some((score, limit)) = verdict.score().zip(limit).filter(|(score, limit)| score < limit) else {
        return verdict;
    };
    let (score, limit) = (grouped(score), grouped(limit));
    let message = format!("it was scored at {score} cycles, but moving the task's data alone takes {limit}");
    Verdict::own_fault(Diagnostic::error("below-floor", message))
}

fn not_built(error: Diagnostic) -> Verdict {
    Verdict::new(Outcome::NotBuilt, vec![error])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_physical_floor_refuses_a_score() {
        let judged = |task, cycles| {
            let verdict = Verdict { cycles: Some(cycles), ..Verdict::new(Outcome::Correct, Vec::new()) };
            hold_to_floor(&cyclelab_catalog::CATALOG.problem(&Setup::new(task)).unwrap(), verdict)
        };
        // 8,192 words at 16 a cycle; 3,072,000 bytes at 272 a nanosecond, with 15.5 µs of launch, at 2.8 GHz.
        for (task, limit) in [("vliw-add", 512), ("vector-add", 75_024)] {
            assert_eq!(judged(task, limit).score(), Some(limit));
            let refused = judged(task, limit - 1);
            assert_eq!((refused.score(), refused.diagnostics[0].code.as_str()), (None, "below-floor"));
            assert!(refused.is_own_fault);
        }
        // Three passes of fp16 can stand for the four of fp32, but the image must still be read.
        assert!(
            judged("conv2d", 7_140_296 * 3 / 4).is_correct() && !judged("conv2d", 1_000_000).is_correct()
        );
        assert!(judged("conv-int", 1).is_correct());
    }
}
