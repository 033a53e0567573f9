//! Runs a kernel on the cases of a person's own task, and compares its results with theirs.

use cyclelab_machine::{Cases, OwnTask, Problem};
use cyclelab_neuron::{Array, DType, Program, execute, tuple};
use cyclelab_source::{Diagnostic, Place};

use super::array;
use crate::case::{Input, Sign};
use crate::compare::Tolerance;
use crate::grade::{Failure, check_row_major, compare_output, has_shape, misshapen};

/// The cells of the kernel's inputs in one case.
pub(crate) fn input_cells(own: &OwnTask, cases: &Cases, index: u32) -> Vec<Vec<f32>> {
    let arrays = cases.get(index);
    arrays[..arrays.len() - own.outputs.len()].iter().map(|bits| cells(bits)).collect()
}

fn cells(bits: &[u32]) -> Vec<f32> {
    bits.iter().copied().map(f32::from_bits).collect()
}

/// Checks one case, and gives what `device_print` printed in it. `on_work` is told the work as it is done.
pub(crate) fn check(
    problem: &Problem,
    program: &Program,
    index: u32,
    on_work: &mut dyn FnMut(f64),
    printed: &mut Option<String>,
) -> Result<(), Failure> {
    let (own, cases) = problem.own_task().zip(problem.cases.as_deref()).expect("the job has read its cases");
    let computed = execute(program, input_cells(own, cases, index), on_work)?;
    printed.get_or_insert(computed.printed);
    let wanted = Vec::from_iter(own.outputs.iter().map(array));
    check_shapes(program, own, &computed.outputs, &wanted)?;

    let arrays = cases.get(index);
    let expected = &arrays[arrays.len() - wanted.len()..];
    for (at, ((found, wanted), expected)) in
        computed.outputs.into_iter().zip(&wanted).zip(expected).enumerate()
    {
        check_row_major(program, at)?;
        let expected = Array { shape: wanted.shape.clone(), dtype: wanted.dtype, cells: cells(expected) };
        let context = format!("in `{}`, on input {} of {}", wanted.name, index + 1, cases.count());
        if wanted.dtype.is_float() {
            let (found, tolerance) = (found.into_floats(), tolerance(own, &expected.cells));
            compare_output(program, at, [&found, &expected.cells], &wanted.shape, tolerance, &context)?;
        } else {
            let [found, expected] = [found, expected].map(Array::into_doubles);
            compare_output(program, at, [&found, &expected], &wanted.shape, Tolerance::EXACT, &context)?;
        }
    }
    Ok(())
}

/// The task's own tolerance, or else the usual one for the least precise of its floats.
fn tolerance(own: &OwnTask, expected: &[f32]) -> Tolerance {
    let has = |dtype: &DType| own.arrays().any(|it| array(it).dtype == *dtype);
    let narrowest = [DType::BFloat16, DType::Float16].into_iter().find(has).unwrap_or(DType::Float32);
    match own.tolerance {
        Some(relative) => Tolerance::relative(relative.0 as f32, expected),
        None => Tolerance::new(narrowest, Sign::Signed, expected),
    }
}

/// Either file may be the one to mend, so the error names the reference's line too.
fn check_shapes(program: &Program, own: &OwnTask, found: &[Array], wanted: &[Input]) -> Result<(), Failure> {
    if found.len() == wanted.len()
        && found.iter().zip(wanted).all(|(found, wanted)| has_shape(found, &wanted.shape))
    {
        return Ok(());
    }
    let found = Vec::from_iter(found.iter().map(|it| tuple(&it.shape))).join(" and ");
    let wanted =
        Vec::from_iter(wanted.iter().map(|it| format!("`{}` {}", it.name, tuple(&it.shape)))).join(" and ");
    let reference = Place::line(&own.file, own.reference_line);
    let error =
        Diagnostic::error("wrong-shape", format!("the kernel gives {found}, but `reference` gives {wanted}"))
            .hint(format!("If the kernel is right, the fault is the task's, at {reference}."));
    Err(misshapen(program, 0, error))
}
