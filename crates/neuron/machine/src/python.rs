//! NKI kernels: how `cyclelab_nki_driver` is to record one, and what its report means.

use cyclelab_machine::{FUNCTION, Problem};
use cyclelab_neuron::{MAX_OPERATIONS, Program, Target};
use cyclelab_python::{Driver, Failure, Output};
use cyclelab_source::{Diagnostic, Severity, check_program_bytes};
use serde::{Deserialize, Serialize};

use crate::Depth;
use crate::case::Case;
use crate::given::Given;
use crate::settings::{ARGUMENTS, target};
use crate::tasks::{cases, functions};

#[derive(Serialize)]
struct Arguments<'a> {
    /// A script's kernels are sent back to the simulator with this.
    target: Target,
    chip: ChipFacts,
    function: &'a str,
    usual_functions: &'static [&'static str],
    /// The shapes to record the kernel on. With none, the file runs as a script, on `arguments`.
    cases: Vec<Case>,
    arguments: &'a [String],
    /// What the person has typed for the kernel's arguments, which then stands for the only case.
    given: Vec<Given>,
    /// The seed of the random values that the given arrays are run on. An own task gives values of its own.
    seed: Option<u64>,
    /// Whether a script's calls compute their results. Otherwise they return zeros.
    wants_values: bool,
}

/// What the NKI package needs to know of the chip.
#[derive(Serialize)]
struct ChipFacts {
    name: &'static str,
    generation: u8,
    /// The bytes of each partition that a kernel may place tiles in.
    sbuf_bytes: u32,
    can_fill_hbm: bool,
    max_operations: usize,
}

/// What the driver adds to the runner's report.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    warnings: Vec<Failure>,
    /// Every name of NKI that the project uses and the packages lack, if the run ended at one.
    lacking: Vec<Failure>,
    /// Whether the last program is only what was recorded before the error.
    is_last_unfinished: bool,
    /// Whether the error is a script's `assert`, after its kernel had run.
    is_assertion: bool,
}

/// What became of running a kernel's Python on each of a problem's cases.
#[derive(Default)]
pub(crate) struct Recorded {
    /// A program for each case in order, up to the first that failed. A script gives one.
    pub programs: Vec<Program>,
    /// The error that stopped the recording, which belongs to the first case that has no program.
    pub failure: Option<Diagnostic>,
    /// Whether `failure` is a script's own verdict on a kernel that ran.
    pub is_assertion: bool,
    /// The warnings that the NKI package gave while recording, and an error for each further name that it lacks.
    pub warnings: Vec<Diagnostic>,
}

pub(crate) fn driver(problem: &Problem) -> Driver {
    let target = target(problem);
    let arguments = Arguments {
        target,
        chip: ChipFacts {
            name: target.chip.name,
            can_fill_hbm: target.chip.can_fill_hbm,
            generation: target.chip.generation,
            sbuf_bytes: target.chip.direct_bytes,
            max_operations: MAX_OPERATIONS,
        },
        function: problem.setup.text(&FUNCTION),
        usual_functions: functions(problem.task),
        cases: cases(problem),
        arguments: problem.setup.list(&ARGUMENTS),
        given: Given::all_of(problem),
        seed: problem.own_task().is_none().then(|| problem.input_seed(0)),
        wants_values: Depth::of(problem) != Depth::Timing,
    };
    Driver::new("cyclelab_nki_driver", &arguments)
}

/// The tile program that was recorded for the timed case, as JSON. It is empty if none was recorded.
pub(crate) fn timed_program(output: &Output) -> &str {
    output.program.lines().next().unwrap_or_default()
}

/// Reads the result of running an NKI kernel, which is a program for each case, one to a line. `entry` is the
/// name of the kernel's file, for messages.
pub(crate) fn read_programs(output: &Output, entry: &str) -> Recorded {
    let details: Details = output.read_details();
    let warning = |it: &Failure| Diagnostic { severity: Severity::Warning, ..it.diagnostic() };
    let mut recorded = Recorded {
        warnings: details.warnings.iter().map(warning).collect(),
        is_assertion: details.is_assertion,
        ..Recorded::default()
    };
    let mut lines: Vec<_> = output.program.lines().collect();
    let unfinished = lines.pop_if(|_| details.is_last_unfinished);
    let mut read = || {
        check_program_bytes("the kernel, as JSON,", output.program.len() as u64)?;
        for line in &lines {
            recorded.programs.push(Program::from_json(entry, line)?);
        }
        // A rule that the machine checks may have been broken first, and have caused Python's error.
        unfinished.map_or(Ok(()), |line| Program::unfinished(entry, line).map(drop))
    };
    recorded.failure = match read() {
        Err(error) => Some(*error),
        Ok(()) => output.read_report().error.map(|failure| explain(&failure, entry)),
    };
    let is_told =
        |other: &Diagnostic| recorded.failure.as_ref().is_some_and(|first| is_about_same_name(first, other));
    let further =
        Vec::from_iter(details.lacking.iter().map(Failure::diagnostic).filter(|other| !is_told(other)));
    recorded.warnings.splice(..0, further);
    recorded
}

/// Whether two errors say that one name is lacking. An import spells out its module, and a later use does not.
fn is_about_same_name(first: &Diagnostic, other: &Diagnostic) -> bool {
    fn name(error: &Diagnostic) -> Option<&str> {
        error.message.split('`').nth(1)?.rsplit('.').next()
    }
    first.message == other.message
        || (first.places.first() == other.places.first() && name(first) == name(other))
}

fn explain(failure: &Failure, entry: &str) -> Diagnostic {
    let message = &failure.message;
    let no_kernel = |what: &str| Diagnostic::error("no-kernel", format!("{entry} {what}"));
    let explained = match (failure.kind.as_str(), failure.module.as_deref()) {
        ("NoKernel", _) if message.is_empty() => no_kernel("ran as a script, and called no kernel")
            .hint("To have one called, give an input such as `128x512:fp32` for each of its arguments."),
        ("NoKernel", _) if message.starts_with('@') => {
            no_kernel(&format!("has no function marked `{message}`"))
        }
        ("NoKernel", _) => no_kernel(&format!("has no function `{message}`")),
        (_, Some(module)) if matches!(module.split('.').next(), Some("neuronxcc" | "nki")) => {
            let name = message.strip_prefix("cannot import name '").and_then(|rest| rest.split('\'').next());
            let name = name.map(|name| format!(".{name}")).unwrap_or_default();
            Diagnostic::error("unsupported", format!("`{module}{name}` is not supported yet"))
                .hint("The reference lists the part of NKI that runs here.")
        }
        _ => return failure.diagnostic(),
    };
    explained.at(failure.places())
}
