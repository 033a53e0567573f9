//! The MX formats, in which each group of 32 small floats shares a power of two as its scale.
//!
//! A group is one packed element, of four values, in each of eight partitions. The scales of a quadrant's four groups
//! lie in its first four partitions.

use serde::Deserialize;

use super::tensor_engine::{check_sums, fits_product, product_cycles, write_product};
use super::{Evaluation, Instruction, Operands, Storage, Timing};
use crate::arithmetic::Values;
use crate::chip::QUADRANT;
use crate::program::View;
use crate::program::rule::{Broken, require_type};
use crate::{Chip, DType};

const GROUP_PARTITIONS: usize = 8;
const PACKED: usize = 4;

/// The partition that holds the scales for a partition of data.
fn scale_row(row: usize) -> usize {
    let quadrant = QUADRANT as usize;
    row / quadrant * quadrant + row % quadrant / GROUP_PARTITIONS
}

fn has_scales(data: &View, scales: &View) -> bool {
    scales.width() == data.width() && scale_row(data.partitions() as usize - 1) < scales.partitions() as usize
}

fn check_types(data: &View, scales: &View) -> Result<(), Broken> {
    let hint = "Make it with one such as `nl.float8_e4m3fn_x4`.";
    require_type(data, |dtype| dtype.packed().is_some(), "MX data has a packed type", hint)?;
    require_type(scales, |dtype| dtype.bytes() == 1, "a scale has 8 bits", "Make it with `dtype=nl.uint8`.")
}

/// The bits that each value has in memory.
fn bits(values: Values, dtype: DType) -> Vec<u32> {
    values.into_cells().into_iter().map(|cell| dtype.encode(cell)).collect()
}

/// The scaled values of a packed tile, with a row for each of the four values of each partition.
fn unpacked(storage: &dyn Storage, data: &View, scales: &View) -> Vec<f32> {
    let (format, width) = (data.dtype.packed().expect("its type is checked"), data.width() as usize);
    let [words, exponents] = [data, scales].map(|view| bits(storage.read(view), view.dtype));
    let value = |index: usize| {
        let (row, lane, column) = (index / width / PACKED, index / width % PACKED, index % width);
        let scale = DType::Float8E8m0.decode(exponents[scale_row(row) * width + column]);
        scale * format.decode(words[row * width + column] >> (lane as u32 * format.bits()))
    };
    (0..PACKED * words.len()).map(value).collect()
}

/// A matmul whose sources are the stationary tile, the moving one, and the scales of each.
#[derive(Debug, Deserialize)]
pub(crate) struct MatmulMx {
    #[serde(default)]
    accumulates: bool,
}

impl Instruction for MatmulMx {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let sources = operands.sources;
        Ok(fits_product(operands, 1)?
            && has_scales(&sources[0], &sources[2])
            && has_scales(&sources[1], &sources[3]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        product_cycles(timing)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let Evaluation { storage, operands: Operands { results, sources, .. }, .. } = evaluation;
        write_product(*storage, &results[0], self.accumulates, |storage| {
            [0, 1].map(|at| unpacked(storage, &sources[at], &sources[at + 2]).into())
        });
    }

    fn check_types(&self, Operands { results, sources, .. }: Operands) -> Result<(), Broken> {
        let hint = "Make it with `dtype=nl.float32`.";
        require_type(&results[0], DType::is_float, "a matmul's sums are floats", hint)?;
        check_types(&sources[0], &sources[2]).and(check_types(&sources[1], &sources[3]))
    }

    fn check_on(&self, chip: &Chip, operands: Operands) -> Result<(), Broken> {
        check_sums(chip, &operands.results[0])
    }

    fn accumulates(&self) -> bool {
        self.accumulates
    }
}

/// Gives a tile's values in a packed type, and then their scales.
#[derive(Debug, Deserialize)]
pub(crate) struct QuantizeMx {}

impl Instruction for QuantizeMx {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let (data, source) = (&operands.results[0], &operands.sources[0]);
        let is_whole = (data.partitions() as usize).is_multiple_of(GROUP_PARTITIONS);
        Ok(is_whole
            && source.size() == (data.partitions(), PACKED as u32 * data.width())
            && has_scales(data, &operands.results[1]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(0.25)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (data, scales) = (&evaluation.operands.results[0], &evaluation.operands.results[1]);
        let (format, width) = (data.dtype.packed().expect("its type is checked"), data.width() as usize);
        let values = evaluation.floats(None);
        let (mut words, mut exponents) =
            (vec![0; values.len() / PACKED], evaluation.storage.read(scales).into_cells());
        for first in (0..words.len()).filter(|index| (index / width).is_multiple_of(GROUP_PARTITIONS)) {
            let group = || (0..GROUP_PARTITIONS).map(|row| first + row * width);
            let lanes = |word: usize| &values[PACKED * word..][..PACKED];
            let largest = group().flat_map(lanes).fold(0.0, |largest, value| value.abs().max(largest));
            // The scale is twice the least that would do, so that rounding up never saturates.
            let exponent =
                libm::ilogbf(largest).saturating_sub(libm::ilogbf(format.largest) - 1).clamp(-127, 127);
            exponents[scale_row(first / width) * width + first % width] =
                scales.dtype.decode((exponent + 127) as u32);
            for word in group() {
                let codes = lanes(word).iter().map(|&value| format.encode(libm::ldexpf(value, -exponent)));
                words[word] = codes.rfold(0, |word, code| word << format.bits() | i64::from(code));
            }
        }
        evaluation.storage.write(data, Values::Integer(words));
        evaluation.storage.write(scales, Values::from_cells(exponents, scales.dtype));
    }

    fn check_types(&self, operands: Operands) -> Result<(), Broken> {
        check_types(&operands.results[0], &operands.results[1])
    }
}
