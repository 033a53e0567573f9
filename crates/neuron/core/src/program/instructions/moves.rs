//! The instructions that move, make or show values, and do no arithmetic.

use serde::Deserialize;

use super::{Evaluation, Instruction, Number, Operands, Timing, Unit};
use crate::chip::INDIRECT_COPY_CYCLES;
use crate::program::rule::Broken;
use crate::{DType, Engine};

/// A copy within the chip, which converts to its result's type.
#[derive(Debug, Deserialize)]
pub(crate) struct Copy {
    engine: Option<Engine>,
}

impl Instruction for Copy {
    fn chosen_unit(&self) -> Option<Unit> {
        Some(self.engine.map_or(Unit::VectorOrScalar, Unit::Engine))
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(operands.are_alike())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let fetching =
            if timing.operands.all().any(|view| view.is_indirect) { INDIRECT_COPY_CYCLES } else { 0.0 };
        timing.streaming(timing.per_narrow_element()).max(fetching)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        copy(evaluation);
    }
}

pub(super) fn copy(evaluation: &mut Evaluation) {
    let (result, source) = (&evaluation.operands.results[0], &evaluation.operands.sources[0]);
    // A sum in PSUM has not been rounded to its tile's type yet.
    let is_exact = !source.site.is_widened() && [source.dtype, result.dtype] == [evaluation.dtype; 2];
    let values = evaluation.next_source();
    if is_exact { evaluation.storage.write(result, values) } else { evaluation.write(values) }
}

/// Sets every element to one value.
#[derive(Debug, Deserialize)]
pub(crate) struct Fill {
    value: Number,
    engine: Option<Engine>,
}

impl Instruction for Fill {
    fn chosen_unit(&self) -> Option<Unit> {
        self.engine.map(Unit::Engine)
    }

    fn fits(&self, _: Operands) -> Result<bool, Broken> {
        Ok(true)
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        // Two 16-bit zeros are written as one 32-bit zero.
        let is_paired =
            self.value.0.to_bits() == 0 && timing.all_hold(timing.tiles(), DType::is_16_bit_float);
        timing.streaming(if is_paired { 0.5 } else { 1.0 })
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let values = evaluation.number_or_source(Some(self.value));
        evaluation.write(values);
    }
}

/// A `device_print` of its one operand.
#[derive(Debug, Deserialize)]
pub(crate) struct Print {
    prefix: String,
}

impl Instruction for Print {
    fn fits(&self, _: Operands) -> Result<bool, Broken> {
        Ok(true)
    }

    fn cycles(&self, _: &Timing) -> f64 {
        0.0
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        evaluation.storage.print(&self.prefix, &evaluation.operands.sources[0]);
    }
}

/// Waits until both cores have written their parts of a tensor in HBM, before either goes on to read it.
#[derive(Debug, Deserialize)]
pub(crate) struct Barrier {}

impl Instruction for Barrier {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(!operands.results[0].site.is_on_chip())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.on_gpsimd(0)
    }

    fn compute(&self, _: &mut Evaluation) {
        // Values are computed in program order, which has both cores' earlier work before a barrier.
    }
}
