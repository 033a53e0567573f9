//! Instructions that do several steps of arithmetic in one pass.

use serde::Deserialize;

use super::arithmetic::{Step, check_one_in_psum, fits_with_columns};
use super::{Evaluation, Instruction, Number, Operands, Timing};
use crate::activation::ActivationFunction;
use crate::arithmetic::{Function, Values};
use crate::program::rule::Broken;

/// Two steps with scalars, and then an activation function. Values below 0 are then multiplied by `slope`.
#[derive(Debug, Deserialize)]
pub(crate) struct Activate2 {
    steps: [Step; 2],
    function: ActivationFunction,
    slope: Option<Number>,
}

impl Instruction for Activate2 {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.steps.iter().map(Step::source_count).sum::<usize>() + usize::from(self.slope.is_none()))
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(fits_with_columns(operands))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(timing.per_wide_element())
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let data = Values::Float(evaluation.floats(None));
        let stepped = self.steps.iter().fold(data, |values, step| step.apply(values, evaluation));
        let values =
            stepped.activate(self.function).into_floats().into_iter().zip(evaluation.floats(self.slope));
        evaluation
            .write(Values::Float(values.map(|(x, slope)| if x < 0.0 { slope * x } else { x }).collect()));
    }
}

/// Computes `exp(x - shift)`.
#[derive(Debug, Deserialize)]
pub(crate) struct Exponential {
    shift: Option<Number>,
}

impl Instruction for Exponential {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.shift.is_none().into())
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(fits_with_columns(operands))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(0.25)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let shifted =
            evaluation.next_source().combine(Function::Subtract, evaluation.number_or_source(self.shift));
        evaluation.write(shifted.activate(ActivationFunction::Exp));
    }
}

/// A step with a scalar, and then `function` with a second tile, which is the last source.
#[derive(Debug, Deserialize)]
pub(crate) struct ScalarTensorTensor {
    step: Step,
    function: Function,
    is_tile_first: bool,
}

impl Instruction for ScalarTensorTensor {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.step.source_count())
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let (rest, second) = operands.sources.split_at(operands.sources.len() - 1);
        check_one_in_psum([&rest[0], &second[0]])?;
        Ok(operands.are_alike() && fits_with_columns(Operands { sources: rest, ..operands }))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let sources = timing.operands.sources;
        timing.streaming(timing.per_pair([&sources[0], &sources[sources.len() - 1]]))
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let stepped = self.step.apply(evaluation.next_source(), evaluation);
        let tile = evaluation.next_source();
        let (left, right) = if self.is_tile_first { (tile, stepped) } else { (stepped, tile) };
        evaluation.write(left.combine(self.function, right));
    }
}

/// A recurrence along each partition: `state = second(first(a, state), b)`, for the elements of two tiles.
#[derive(Debug, Deserialize)]
pub(crate) struct Scan {
    functions: [Function; 2],
    /// For each function, whether its operands change sides.
    are_reversed: [bool; 2],
    initial: Option<Number>,
}

impl Instruction for Scan {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.initial.is_none().into())
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        check_one_in_psum([&operands.sources[0], &operands.sources[1]])?;
        Ok(operands.are_alike())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(2.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let ((mut values, width), second) = (evaluation.next_rows(), evaluation.floats(None));
        let initial = evaluation.floats(self.initial);
        let apply = |at: usize, left, right| match self.are_reversed[at] {
            true => self.functions[at].of(right, left),
            false => self.functions[at].of(left, right),
        };
        for index in 0..values.len() {
            let state = if index % width == 0 { initial[index] } else { values[index - 1] };
            values[index] = apply(1, apply(0, values[index], state), second[index]);
        }
        evaluation.write(Values::Float(values));
    }
}

/// A step with a scalar, and then a running `function` of the results along each partition.
#[derive(Debug, Deserialize)]
pub(crate) struct Cumulative {
    step: Step,
    function: Function,
    initial: Option<Number>,
}

impl Instruction for Cumulative {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.step.source_count() + usize::from(self.initial.is_none()))
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(fits_with_columns(operands))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (data, width) = evaluation.next_rows();
        let mut values = self.step.apply(Values::Float(data), evaluation).into_floats();
        let initial = evaluation.floats(self.initial);
        for index in 0..values.len() {
            let state = if index % width == 0 { initial[index] } else { values[index - 1] };
            values[index] = self.function.of(values[index], state);
        }
        evaluation.write(Values::Float(values));
    }
}
