//! The instructions of the DMA engines. Their time follows from their bytes.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::moves::copy;
use super::{Evaluation, Instruction, Operands, Timing};
use crate::arithmetic::{Function, Values};
use crate::program::rule::{Broken, require_generation};
use crate::program::{Pattern, View};
use crate::{Chip, Engine};

/// What makes the descriptors of a transfer, which say where each part of it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum DescriptorMode {
    /// They are made before the kernel runs.
    #[serde(rename = "none")]
    Prebuilt,
    /// GpSimd makes them, which is the only way to gather or scatter.
    #[serde(rename = "swdge")]
    Software,
    /// One of the core's two generators makes them.
    #[serde(rename = "hwdge")]
    Hardware,
}

/// A transfer. From HBM, its operands' strides alone say whether it transposes.
#[derive(Debug, Deserialize)]
pub(crate) struct Dma {
    /// With `None`, the compiler chooses.
    pub descriptors: Option<DescriptorMode>,
    /// The engine that triggers it, which decides the generator that it uses.
    pub engine: Option<Engine>,
}

impl Instruction for Dma {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let (result, source) = (&operands.results[0], &operands.sources[0]);
        Ok(if result.selected.is_some() { operands.are_alike() } else { result.count() == source.count() })
    }

    fn cycles(&self, _: &Timing) -> f64 {
        0.0
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        copy(evaluation);
    }

    fn check_on(&self, chip: &Chip, _: Operands) -> Result<(), Broken> {
        let since = if self.descriptors == Some(DescriptorMode::Hardware) { 3 } else { 2 };
        require_generation(chip, since, "`dge_mode.hwdge`")
    }
}

/// A transfer that swaps the first axis of its source with the last.
#[derive(Debug, Deserialize)]
pub(crate) struct DmaTranspose {
    pub descriptors: Option<DescriptorMode>,
}

impl Instruction for DmaTranspose {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let (result, source) = (&operands.results[0], &operands.sources[0]);
        Ok(result.site.is_on_chip()
            && result.count() == source.count()
            && source.pattern.shape.last() == Some(&result.partitions()))
    }

    fn cycles(&self, _: &Timing) -> f64 {
        0.0
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let mut order = Vec::new();
        Pattern::row_major(&evaluation.operands.sources[0].pattern.shape)
            .with_ends_swapped()
            .whole
            .for_each(0, |index| order.push(index as usize));
        let values = evaluation.next_source().arranged(order.into_iter());
        evaluation.write(values);
    }
}

/// A transfer that adds its sources together.
#[derive(Debug, Deserialize)]
pub(crate) struct DmaCompute {
    sources: u8,
}

impl Instruction for DmaCompute {
    fn further_sources(&self) -> Result<usize, &'static str> {
        (1..=16)
            .contains(&self.sources)
            .then(|| usize::from(self.sources) - 1)
            .ok_or("must have 1 to 16 sources")
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(operands.sources.iter().all(|source| source.count() == operands.results[0].count()))
    }

    fn cycles(&self, _: &Timing) -> f64 {
        0.0
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (result, sources) = (&evaluation.operands.results[0], evaluation.operands.sources);
        let is_target = |source: &View| source.is_same_as(result) && source.shifts == result.shifts;
        let target =
            sources.iter().position(is_target).filter(|_| result.shifts.is_some() && self.sources > 1);
        let mut terms = Vec::from_iter((0..self.sources).map(|_| evaluation.next_source()));
        let before = target.map(|position| terms.remove(position));
        let sum = terms.into_iter().reduce(|sum, term| sum.combine(Function::Add, term));
        let sum = sum.expect("a valid op has a source");
        evaluation.write(match before {
            Some(before) => before.combine(Function::Add, running_sums(sum, result)),
            None => sum,
        });
    }
}

/// Adds to each of `values` the earlier ones that go to the same element of `target`. A scatter may name an index
/// twice, and the last write there must then hold them all.
fn running_sums(values: Values, target: &View) -> Values {
    fn accumulate<T: Copy>(mut values: Vec<T>, target: &View, add: fn(T, T) -> T) -> Vec<T> {
        let (mut sums, mut rest) = (FxHashMap::default(), values.iter_mut());
        target.for_each(|position| {
            if let Some(value) = rest.next() {
                *value = *sums.entry(position).and_modify(|sum| *sum = add(*sum, *value)).or_insert(*value);
            }
        });
        values
    }
    match values {
        Values::Float(floats) => Values::Float(accumulate(floats, target, |sum, term| sum + term)),
        Values::Integer(integers) => Values::Integer(accumulate(integers, target, i64::wrapping_add)),
    }
}
