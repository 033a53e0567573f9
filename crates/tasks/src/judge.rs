//! Judges a stranger's program for a shared board. It is the usual check, on more inputs, from a seed
//! that the program's author cannot know.

use cyclelab_source::{Diagnostic, File};
use cyclelab_vliw::Executable;

use crate::tile::{Recorded, is_tile_source};
use crate::{Built, Outcome, Problem, Setup, Verdict};

/// Raise this with any change that could alter a verdict or a score. Servers then check every entry again.
pub const CHECKER_VERSION: u32 = 1;
pub const SECRET_INPUTS: u32 = 32;
/// Over twice what the slowest starter takes.
pub const MOST_JUDGED_CYCLES: u64 = 2_000_000;

/// `program` is bundle text or JSON. Of `setup`, only the task and its parameters count.
pub fn judge(setup: &Setup, program: &str, secret_seed: u64) -> Verdict {
    let setup = Setup {
        parameters: setup.parameters.clone(),
        cycle_limit: MOST_JUDGED_CYCLES,
        seed: secret_seed,
        ..Setup::new(&setup.task)
    };
    let problem = match Problem::new(&setup) {
        Ok(problem) => problem,
        Err(cause) => return not_built(Diagnostic::error("setup", cause)),
    };
    let file = File::program("program", program.into());
    let verdict =
        if problem.task.is_tile() { judge_tile(&problem, &file) } else { judge_vliw(&problem, &file) };
    if verdict.outcome == Outcome::NotBuilt && is_python(program) {
        let advice = "Send the program that it builds. `cyclelab submit` and the page both do that for you.";
        return not_built(
            Diagnostic::error("language", "this is Python, which a server never runs").hint(advice),
        );
    }
    verdict
}

fn judge_vliw(problem: &Problem, file: &File) -> Verdict {
    if is_tile_source(file) {
        let message = format!("this is for the tile machine, but {} is a VLIW task", problem.task.id);
        return not_built(Diagnostic::error("language", message));
    }
    match problem.build(file) {
        Built { program: Some(program), .. } => {
            problem.run_inputs(&Executable::new(program, problem.machine), SECRET_INPUTS).0
        }
        Built { diagnostics, .. } => Verdict::new(Outcome::NotBuilt, diagnostics),
    }
}

fn judge_tile(problem: &Problem, file: &File) -> Verdict {
    match problem.time(Recorded::from_file(file)) {
        Ok(mut timed) => {
            problem.verify_timed_case(&mut timed, SECRET_INPUTS);
            timed.verdict
        }
        Err(verdict) => *verdict,
    }
}

fn not_built(error: Diagnostic) -> Verdict {
    Verdict::new(Outcome::NotBuilt, vec![error])
}

fn is_python(text: &str) -> bool {
    text.lines()
        .any(|line| ["import ", "from ", "def ", "class "].iter().any(|start| line.starts_with(start)))
}
