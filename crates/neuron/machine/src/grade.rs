//! Compares a kernel's results with the right ones, and says where they went wrong.

use std::fmt::Display;

use cyclelab_machine::{Evidence, Outcome};
use cyclelab_neuron::{Array, CORRUPTING_WARNINGS, Program, lint, output_lineage, tuple};
use cyclelab_source::Diagnostic;

use crate::case::{Input, Sign};
use crate::compare::{Tolerance, compare};

/// Why a kernel did not pass on one input.
pub(crate) struct Failure {
    pub outcome: Outcome,
    /// The warnings that may explain the failure, and then the error itself.
    pub diagnostics: Vec<Diagnostic>,
    pub evidence: Vec<Evidence>,
}

impl From<Box<Diagnostic>> for Failure {
    fn from(error: Box<Diagnostic>) -> Self {
        Self { outcome: Outcome::Fault, diagnostics: vec![*error], evidence: Vec::new() }
    }
}

/// A wrong result, with any warnings that may explain it.
fn wrong(program: &Program, error: Diagnostic, evidence: Vec<Evidence>) -> Failure {
    let causes =
        lint(program).into_iter().filter(|warning| CORRUPTING_WARNINGS.contains(&warning.code.as_str()));
    Failure { outcome: Outcome::Wrong, diagnostics: causes.chain([error]).collect(), evidence }
}

/// An error about a whole result, at the store of its first element.
pub(crate) fn misshapen(program: &Program, output: usize, error: Diagnostic) -> Failure {
    let places = program.writer(&program.outputs[output], 0).unwrap_or_default();
    wrong(program, error.at(places), Vec::new())
}

/// Whether an array has a shape, apart from axes of size 1.
pub(crate) fn has_shape(array: &Array, shape: &[u32]) -> bool {
    let is_real = |size: &&u32| **size != 1;
    array.shape.iter().filter(is_real).eq(shape.iter().filter(is_real))
}

/// Refuses a strided result, which would save real work: a transposed view of a copy is not a transpose.
pub(crate) fn check_row_major(program: &Program, output: usize) -> Result<(), Failure> {
    if program.outputs[output].is_row_major() {
        return Ok(());
    }
    let message = "the kernel returns a strided view, but the result must lie in HBM in row-major order";
    Err(misshapen(program, output, Diagnostic::error("wrong-layout", message)))
}

/// Grades the one result that a built-in task has.
pub(crate) fn grade(
    program: &Program,
    sign: Sign,
    mut outputs: Vec<Array>,
    wanted: &Input,
    expected: &[f32],
) -> Result<(), Failure> {
    if outputs.len() != 1 || !has_shape(&outputs[0], &wanted.shape) {
        let shapes = Vec::from_iter(outputs.iter().map(|output| tuple(&output.shape))).join(" and ");
        let message = format!("the kernel gives {shapes}, but the result should be {}", tuple(&wanted.shape));
        return Err(misshapen(program, 0, Diagnostic::error("wrong-shape", message)));
    }
    check_row_major(program, 0)?;
    let own = outputs[0].dtype;
    if own.bytes() < wanted.dtype.bytes() {
        let (own, wanted) = (own.name(), wanted.dtype.name());
        let message = format!("the result is {own}, which is narrower than the task's {wanted}");
        return Err(misshapen(program, 0, Diagnostic::error("wrong-layout", message)));
    }
    let (found, tolerance) = (outputs.remove(0).into_floats(), Tolerance::new(wanted.dtype, sign, expected));
    compare_output(program, 0, [&found, expected], &wanted.shape, tolerance, &format!("on {}", sign.inputs()))
}

/// Compares the values of the kernel's result number `output`. `context` begins the message if any is wrong.
pub(crate) fn compare_output<T: Copy + Display + Into<f64>>(
    program: &Program,
    output: usize,
    [found, expected]: [&[T]; 2],
    shape: &[u32],
    tolerance: Tolerance,
    context: &str,
) -> Result<(), Failure> {
    let Some(mismatch) = compare(found, expected, shape, tolerance) else { return Ok(()) };
    let output = &program.outputs[output];
    let writer = program.writer(output, mismatch.first);
    let cause = match writer {
        Some(_) => "This is the store that wrote it.",
        None => "No store writes it. Does a loop stop short?",
    };
    let error = Diagnostic::error("wrong-result", format!("{context}, {}", mismatch.description)).hint(cause);
    // With no store to blame, the last one is the likeliest to have stopped short.
    let before = || program.writer(output, mismatch.first.saturating_sub(1));
    let lineage = writer.is_some().then(|| output_lineage(program, output, mismatch.first));
    let evidence = mismatch.pictures.into_iter().map(Evidence::Picture).chain(lineage.map(Evidence::Lineage));
    Err(wrong(program, error.at(writer.or_else(before).unwrap_or_default()), evidence.collect()))
}
