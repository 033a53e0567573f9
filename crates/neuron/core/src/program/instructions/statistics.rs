//! The two instructions that find each partition's mean and variance.

use serde::Deserialize;

use super::{Evaluation, Instruction, Operands, Timing};
use crate::arithmetic::Values;
use crate::program::rule::Broken;

/// The most elements of a partition that one `bn_stats` reads.
const MAX_WIDTH: u32 = 512;

/// The count and the mean of some values, and the sum of their squared distances from that mean.
fn moments(values: impl Iterator<Item = f32> + Clone) -> [f32; 3] {
    let count = values.clone().count() as f32;
    let mean = values.clone().sum::<f32>() / count.max(1.0);
    [count, mean, values.map(|value| (value - mean) * (value - mean)).sum()]
}

/// Gives the [`moments`] of each partition's even elements, and then those of its odd ones.
#[derive(Debug, Deserialize)]
pub(crate) struct Statistics {}

impl Instruction for Statistics {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let source = &operands.sources[0];
        if source.width() > MAX_WIDTH {
            let message =
                format!("this reads {}; the limit is {MAX_WIDTH} in each partition", source.shape());
            return Err(("size-limit", message, "Take each part by itself, and merge them with `bn_aggr`."));
        }
        Ok(operands.have_widths(&[6, source.width()]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (values, width) = evaluation.next_rows();
        let of_row = |row: &[f32]| [0, 1].map(|first| moments(row.iter().copied().skip(first).step_by(2)));
        evaluation.write(Values::Float(values.chunks(width).flat_map(of_row).flatten().collect()));
    }
}

/// Merges each partition's [`moments`] into one mean and one variance.
#[derive(Debug, Deserialize)]
pub(crate) struct Aggregate {}

impl Instruction for Aggregate {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let width = operands.sources[0].width();
        Ok(width.is_multiple_of(3) && operands.have_widths(&[2, width]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(13.0 / 3.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (values, width) = evaluation.next_rows();
        let of_row = |row: &[f32]| {
            let parts = || row.as_chunks::<3>().0.iter();
            let total: f32 = parts().map(|[count, ..]| count).sum();
            let mean = parts().map(|[count, mean, _]| count * mean).sum::<f32>() / total;
            let spread: f32 =
                parts().map(|[count, own, spread]| spread + count * (own - mean) * (own - mean)).sum();
            [mean, spread / total]
        };
        evaluation.write(Values::Float(values.chunks(width).flat_map(of_row).collect()));
    }
}
