//! Instructions that make indices, or choose between values.

use serde::Deserialize;

use super::arithmetic::{check_one_in_psum, fits_with_columns};
use super::{Evaluation, Instruction, Number, Operands, Timing};
use crate::arithmetic::{Function, Values};
use crate::program::View;
use crate::program::pattern::Walk;
use crate::program::rule::Broken;

/// A linear function of an element's indices.
#[derive(Debug, Deserialize)]
struct Affine {
    offset: i32,
    /// The step and the size of each axis, the partition axis first.
    axes: Vec<(i32, u32)>,
}

impl Affine {
    fn covers(&self, view: &View) -> bool {
        self.axes.iter().try_fold(1, |count: u32, &(_, size)| count.checked_mul(size)) == Some(view.count())
    }

    fn values(&self) -> Vec<i64> {
        let mut values = Vec::new();
        Walk::new(self.axes.iter().map(|&(step, size)| (size, step.into())))
            .for_each(self.offset.into(), |value| values.push(value));
        values
    }
}

/// The truth of each element of the next source, or its opposite.
fn conditions(evaluation: &mut Evaluation, is_reversed: bool) -> impl Iterator<Item = bool> + use<> {
    evaluation.floats(None).into_iter().map(move |value| (value != 0.0) != is_reversed)
}

/// Writes a linear function of each element's indices.
#[derive(Debug, Deserialize)]
pub(crate) struct Iota {
    indices: Affine,
}

impl Instruction for Iota {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(self.indices.covers(&operands.results[0]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        evaluation.write(Values::Integer(self.indices.values()));
    }
}

/// Keeps the elements where a linear function of their indices passes `comparison` with 0.
#[derive(Debug, Deserialize)]
pub(crate) struct AffineSelect {
    indices: Affine,
    comparison: Function,
    otherwise: Number,
}

impl Instruction for AffineSelect {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(operands.are_alike() && self.indices.covers(&operands.results[0]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let holds =
            self.indices.values().into_iter().map(|value| self.comparison.of(value as f32, 0.0) != 0.0);
        let values =
            evaluation.next_source().selected(holds, evaluation.number_or_source(Some(self.otherwise)));
        evaluation.write(values);
    }
}

/// Keeps the elements whose index along the free axis, from `start`, passes a comparison with each of two bounds.
#[derive(Debug, Deserialize)]
pub(crate) struct RangeSelect {
    start: i32,
    comparisons: [Function; 2],
    otherwise: Number,
}

impl Instruction for RangeSelect {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(fits_with_columns(operands))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (data, width) = evaluation.next_rows();
        let bounds = [evaluation.floats(None), evaluation.floats(None)];
        let passes = |index: usize, at: usize| {
            self.comparisons[at].of((index % width) as f32 + self.start as f32, bounds[at][index]) != 0.0
        };
        let holds = (0..data.len()).map(|index| passes(index, 0) && passes(index, 1));
        let values = Values::Float(data).selected(holds, evaluation.number_or_source(Some(self.otherwise)));
        evaluation.write(values);
    }
}

/// Keeps the elements of a tile where a second one is true, and otherwise gives a scalar.
#[derive(Debug, Deserialize)]
pub(crate) struct Select {
    otherwise: Option<Number>,
    is_reversed: bool,
}

impl Instruction for Select {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.otherwise.is_none().into())
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        check_one_in_psum([&operands.sources[0], &operands.sources[1]])?;
        Ok(operands.are_alike()
            && fits_with_columns(Operands { sources: &operands.sources[1..], ..operands }))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(timing.per_pair([&timing.operands.sources[0], &timing.operands.sources[1]]))
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (kept, holds) = (evaluation.next_source(), conditions(evaluation, self.is_reversed));
        let values = kept.selected(holds, evaluation.number_or_source(self.otherwise));
        evaluation.write(values);
    }
}

/// Copies `value`, or else its second source, to where its first source is true.
#[derive(Debug, Deserialize)]
pub(crate) struct CopyPredicated {
    value: Option<Number>,
    is_reversed: bool,
}

impl Instruction for CopyPredicated {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.value.is_none().into())
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(operands.are_alike())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        match timing.operands.sources {
            [predicate, source] => timing.streaming(timing.per_pair([predicate, source])),
            _ => timing.streaming(1.0),
        }
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let holds = conditions(evaluation, self.is_reversed);
        let before = evaluation.storage.read(&evaluation.operands.results[0]);
        let values = evaluation.number_or_source(self.value).selected(holds, before);
        evaluation.write(values);
    }
}
