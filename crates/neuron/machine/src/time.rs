//! The quick half of judging a kernel: its modelled time, and its warnings.

use cyclelab_machine::{Modelled, Outcome, Problem, Source, Stage, Stopwatch, Verdict};
use cyclelab_neuron::{Engine, Program, Schedule, Totals, tuple};
use cyclelab_source::{Diagnostic, File};
use cyclelab_trace::GroupUse;

use crate::Depth;
use crate::case::Case;
use crate::description::is_tile_source;
use crate::python::{self, Recorded};
use crate::settings::target;
use crate::tasks::cases;

/// A kernel whose time has been modelled.
pub(crate) struct Timed {
    pub problem: Problem,
    /// The modelled cycles and the warnings. Checking the kernel's values settles its outcome.
    pub verdict: Verdict,
    /// The program of each case, the timed one first.
    pub programs: Vec<Program>,
    pub schedule: Schedule,
}

/// Reads a tile program's JSON, which stands for the timed case alone.
fn read_file(file: &File) -> Recorded {
    let read = match file.text().filter(|_| is_tile_source(file)) {
        Some(text) => Program::from_json(&file.name, text).map_err(|error| *error),
        None => {
            let message = format!("{} is neither an NKI kernel nor a tile program", file.name);
            Err(Diagnostic::error("language", message)
                .hint("If it is for another machine, choose one of that machine's tasks."))
        }
    };
    let failure = read.as_ref().err().cloned();
    Recorded { programs: Vec::from_iter(read), failure, ..Recorded::default() }
}

/// Prefixes a diagnostic's message with the case that it is about, for a task with several.
pub(crate) fn on_case(case: &Case, diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("with {}, {}", case.title(), diagnostic.message), ..diagnostic }
}

/// Models the time of a kernel's first case, and lints it. The outcome is [`Outcome::Unchecked`], or
/// [`Outcome::Fault`] if a later case could not be recorded, or [`Outcome::Wrong`] if a script's `assert` failed.
///
/// It fails if there is no program, or one does not take its case's inputs, or the first cannot be scheduled.
pub(crate) fn time(
    problem: &Problem,
    source: Source,
    stopwatch: &mut Stopwatch,
) -> Result<Timed, Vec<Diagnostic>> {
    let Recorded { programs, mut failure, is_assertion, mut warnings } =
        stopwatch.time(Stage::Load, || match source.python {
            Some(output) => python::read_programs(output, &source.file.name),
            None => read_file(source.file),
        });
    let (cases, target) = (cases(problem), target(problem));
    let not_built = |error: Option<Diagnostic>| Vec::from_iter(error.into_iter().chain(warnings.clone()));
    let Some(program) = programs.first() else { return Err(not_built(failure)) };
    // Typed arguments may be numbers too, and only recording the kernel tells which of them are arrays.
    let is_known = |case: &&Case| case.output.is_some() || source.python.is_none();
    let mut known = programs.iter().zip(cases.iter().filter(is_known));
    let fits = known.try_for_each(|(program, case)| check_inputs(program, case));
    let schedule = fits
        .and_then(|()| stopwatch.time(Stage::Simulate, || Schedule::new(program, target)))
        .map_err(|error| not_built(Some(*error)))?;

    let totals = Totals::new(program, &schedule);
    let cycles = target.cycles(schedule.nanoseconds);
    let engine = |engine: Engine| GroupUse {
        name: engine.name().to_owned(),
        busy: target.cycles(totals.active[engine as usize]),
        capacity: cycles,
    };
    warnings.extend(schedule.warnings(program));
    let mut unscored_reasons = problem.unscored_reasons();
    unscored_reasons.extend((schedule.cores > 1).then(|| "two cores".to_owned()));
    if let Some(assertion) = failure.take_if(|_| is_assertion && Depth::of(problem) == Depth::Timing) {
        let message = "the script stopped at this check, since a kernel that is only timed returns zeros";
        warnings.push(Diagnostic::note("assertion", message).at(assertion.places));
    } else if let Some(assertion) = failure.as_mut().filter(|_| is_assertion) {
        let detail = assertion.message.strip_prefix("AssertionError").unwrap_or_default();
        (assertion.code, assertion.message) =
            ("wrong-result".to_owned(), format!("the script's own check failed{detail}"));
    }
    if let Some(case) = cases.get(programs.len()) {
        failure = failure.map(|error| on_case(case, error));
    }
    let outcome = match failure {
        Some(_) if is_assertion => Outcome::Wrong,
        Some(_) => Outcome::Fault,
        None => Outcome::Unchecked,
    };
    let verdict = Verdict {
        cycles: Some(cycles),
        modelled: Some(Modelled { nanoseconds: schedule.nanoseconds, mfu: totals.mfu() }),
        engines: Engine::ALL.map(engine).into(),
        unscored_reasons,
        ..Verdict::new(outcome, failure.into_iter().chain(warnings).collect())
    };
    Ok(Timed { problem: problem.clone(), verdict, programs, schedule })
}

/// Checks that a program takes a case's inputs. A kernel may take its result as one more argument.
fn check_inputs(program: &Program, case: &Case) -> Result<(), Box<Diagnostic>> {
    let own = Vec::from_iter(program.inputs().map(|it| (&it.shape, it.dtype)));
    let wanted = Vec::from_iter(case.inputs.iter().chain(&case.output).map(|it| (&it.shape, it.dtype)));
    let given = &wanted[..case.inputs.len()];
    if own == given || own == wanted {
        return Ok(());
    }
    let [own, given] = [&own[..], given].map(|arrays| {
        Vec::from_iter(arrays.iter().map(|(shape, dtype)| format!("{} {}", tuple(shape), dtype.name())))
            .join(", ")
    });
    let error =
        Diagnostic::error("wrong-inputs", format!("the program takes {own}, but the task gives {given}"));
    Err(error.hint("Run it with the task and the settings that it was made for.").into())
}
