//! People's own tasks, from their description and their cases.

use base64::prelude::{BASE64_STANDARD, Engine};
use cyclelab_machine::{Argument, Cases, Outcome, OwnTask, Problem, Setup, SetupError};

use crate::{CATALOG, edited, expect, judge};

const SCALE: &str = "
__global__ void scale(const float* x, float* out, int* signs, float factor, int shift) {
    out[threadIdx.x] = factor * x[threadIdx.x] + shift;
    signs[threadIdx.x] = x[threadIdx.x] < 0 ? -1 : 1;
}
void solve(const float* x, float* out, int* signs, float factor, int shift, int n) {
    scale<<<1, n>>>(x, out, signs, factor, shift);
}";

/// A task that gives `-2.5 * x - 1` and the signs of `x`.
fn description() -> OwnTask {
    let array = |name: &str, dtype: &str| Argument {
        name: name.into(),
        shape: vec![2],
        dtype: dtype.into(),
        constant: None,
    };
    let number = |name: &str, text: &str| Argument {
        name: name.into(),
        constant: Some(text.into()),
        ..Argument::default()
    };
    OwnTask {
        version: 1,
        parameters: vec![("n".into(), 2)],
        inputs: vec![number("factor", "-2.5"), array("x", "float32"), number("shift", "-1")],
        outputs: vec![array("out", "float32"), array("signs", "int32")],
        ..OwnTask::unread("scale.py")
    }
}

fn problem(own: &OwnTask) -> Result<Problem, SetupError> {
    let case = |x: [f32; 2]| {
        let arrays = [
            x.map(f32::to_le_bytes),
            x.map(|x| (-2.5 * x - 1.0).to_le_bytes()),
            x.map(|x| (x.signum() as i32).to_le_bytes()),
        ];
        arrays.map(|words| BASE64_STANDARD.encode(words.as_flattened()))
    };
    let json = format!(r#"{{"cases_version": 1, "cases": {:?}}}"#, [case([1.0, 2.0]), case([3.0, -4.0])]);
    let mut problem =
        CATALOG.problem(&Setup { own_task: Some(own.clone().into()), ..Setup::new("cuda:scale") })?;
    problem.cases = Some(Cases::parse(&json, own)?.into());
    Ok(problem)
}

#[test]
fn solve_is_given_arrays_then_numbers_and_is_checked_on_every_case() {
    let problem = problem(&description()).unwrap();
    let verdict = judge(&problem, SCALE);
    expect(&verdict, Outcome::Correct, "");
    assert_eq!(verdict.inputs_passed, 2);
    expect(&judge(&problem, &edited(SCALE, "? -1", "? 0")), Outcome::Wrong, "`signs[1]` is 0, not -1");
    expect(&judge(&problem, problem.task.kernels[0].text), Outcome::Wrong, "`out[0]` is 0.0, not -3.5");
}

#[test]
fn an_argument_that_solve_cannot_take_is_refused_by_name() {
    let mut own = description();
    own.inputs[0].constant = Some("'fast'".into());
    assert!(problem(&own).err().unwrap().0.contains("`factor` must be an array"));
    own.outputs[1].dtype = "int8".into();
    assert!(problem(&own).err().unwrap().0.contains("`signs` is int8"));
}
