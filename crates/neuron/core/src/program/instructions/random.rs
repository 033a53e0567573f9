//! Instructions that draw random numbers. Their last source is a tile with the generator's seed.
//!
//! The numbers follow from the seed, from how many draws have come since it was set, and from each element's index.
//! So the same seed gives the same numbers, though not those that a chip would give.

use serde::Deserialize;

use super::{Evaluation, Instruction, Number, Operands, Timing, Unit};
use crate::Engine;
use crate::arithmetic::Values;
use crate::program::rule::Broken;

/// SplitMix64's mixing function.
fn mix(state: u64, value: u64) -> u64 {
    let mut bits = (state ^ value).wrapping_add(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// Reads the seed, and gives 32 random bits for each element of the result.
fn random_bits(evaluation: &mut Evaluation, draw: u32) -> impl Iterator<Item = u32> + use<> {
    let seed = evaluation.next_source().into_cells().into_iter().map(|cell| cell.to_bits().into());
    let state = seed.fold(mix(0, draw.into()), mix);
    (0..evaluation.count() as u64).map(move |index| mix(state, index) as u32)
}

/// A number from 0 up to but not including 1.
fn uniform(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Writes random bits, or with a `range`, floats that are spread evenly between its two ends.
#[derive(Debug, Deserialize)]
pub(crate) struct Random {
    draw: u32,
    range: Option<[Option<Number>; 2]>,
    engine: Option<Engine>,
}

impl Instruction for Random {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.range.iter().flatten().filter(|end| end.is_none()).count())
    }

    fn chosen_unit(&self) -> Option<Unit> {
        self.engine.map(Unit::Engine)
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(Operands { sources: &operands.sources[..operands.sources.len() - 1], ..operands }.are_alike())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        Timing { operands: Operands { sources: &[], ..timing.operands }, ..*timing }.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let Some(range) = self.range else {
            let result = &evaluation.operands.results[0];
            let cells = random_bits(evaluation, self.draw).map(|bits| result.dtype.decode(bits)).collect();
            return evaluation.storage.write(result, Values::from_cells(cells, result.dtype));
        };
        let [least, most] = range.map(|end| evaluation.floats(end));
        let ends = least.into_iter().zip(most);
        let values = ends
            .zip(random_bits(evaluation, self.draw))
            .map(|((least, most), bits)| least + (most - least) * uniform(bits));
        evaluation.write(Values::Float(values.collect()));
    }
}

/// Sets each element to 0 with a `probability`, and leaves the rest as they are.
#[derive(Debug, Deserialize)]
pub(crate) struct Dropout {
    draw: u32,
    probability: Option<Number>,
}

impl Instruction for Dropout {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(self.probability.is_none().into())
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(Operands { sources: &operands.sources[..operands.sources.len() - 1], ..operands }.are_alike())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (data, probabilities) = (evaluation.next_source(), evaluation.floats(self.probability));
        let is_kept = random_bits(evaluation, self.draw)
            .zip(probabilities)
            .map(|(bits, probability)| uniform(bits) >= probability);
        let values = data.selected(is_kept, Values::number(0.0, evaluation.count()));
        evaluation.write(values);
    }
}
