//! Instructions that find or fetch elements within each partition.

use serde::Deserialize;

use super::{Evaluation, Instruction, Number, Operands, Timing};
use crate::arithmetic::Values;
use crate::chip::GPSIMD_CYCLES;
use crate::program::rule::Broken;

/// How many values Vector searches for at once.
const SOUGHT: usize = 8;

/// Whether the first source has as many elements in each partition as Vector can search.
fn is_searchable(operands: Operands) -> bool {
    (SOUGHT as u32..=16_384).contains(&operands.sources[0].width())
}

/// For each partition of two sources, where the values of the second first lie in the first, or -1. Equal values
/// get different places, in the order of `slots`.
fn positions(data: &[f32], width: usize, sought: &[f32], slots: [usize; SOUGHT]) -> Vec<i64> {
    let of_row = |(row, sought): (&[f32], &[f32])| {
        let mut found = [-1; SOUGHT];
        for slot in slots {
            let is_match = |&(at, value): &(i64, &f32)| *value == sought[slot] && !found.contains(&at);
            found[slot] = (0..).zip(row).find(is_match).map_or(-1, |(at, _)| at);
        }
        found
    };
    data.chunks(width).zip(sought.chunks(SOUGHT)).flat_map(of_row).collect()
}

/// Gives the elements of the first source at `places`, each of which is a partition and an index into it.
pub(super) fn gather(evaluation: &mut Evaluation, data: &Values, width: usize, places: &[(usize, i64)]) {
    if let Some((_, index)) = places.iter().find(|(_, index)| !(0..width as i64).contains(index)) {
        return evaluation.storage.fail(format!("this gathers index {index} of {width} elements"));
    }
    evaluation.write(data.arranged(places.iter().map(|&(row, index)| row * width + index as usize)));
}

/// Gives the eight largest values of each partition, the largest first.
#[derive(Debug, Deserialize)]
pub(crate) struct Max8 {}

impl Instruction for Max8 {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(is_searchable(operands) && operands.have_widths(&[8, operands.sources[0].width()]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (mut values, width) = evaluation.next_rows();
        values.chunks_mut(width).for_each(|row| row.sort_unstable_by(|a, b| b.total_cmp(a)));
        evaluation
            .write(Values::Float(values.chunks(width).flat_map(|row| &row[..SOUGHT]).copied().collect()));
    }
}

/// Gives the places of eight values in each partition.
#[derive(Debug, Deserialize)]
pub(crate) struct FindIndex8 {}

impl Instruction for FindIndex8 {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(is_searchable(operands) && operands.have_widths(&[8, operands.sources[0].width(), 8]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let ((data, width), sought) = (evaluation.next_rows(), evaluation.floats(None));
        evaluation.write(Values::Integer(positions(&data, width, &sought, [0, 1, 2, 3, 4, 5, 6, 7])));
    }
}

/// Replaces eight values in each partition with `value`, and gives their places as its second result.
#[derive(Debug, Deserialize)]
pub(crate) struct MatchReplace8 {
    value: Number,
}

impl Instruction for MatchReplace8 {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let width = operands.sources[0].width();
        Ok(is_searchable(operands) && operands.have_widths(&[width, 8, width, 8]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let ((mut data, width), sought) = (evaluation.next_rows(), evaluation.floats(None));
        let found = positions(&data, width, &sought, [7, 6, 5, 4, 3, 2, 1, 0]);
        for (slot, &at) in found.iter().enumerate().filter(|(_, at)| **at >= 0) {
            data[slot / SOUGHT * width + at as usize] = self.value.0 as f32;
        }
        evaluation.write(Values::Float(data));
        evaluation.write_places(found);
    }
}

/// Gives the elements of each partition that the same partition of a second source names.
#[derive(Debug, Deserialize)]
pub(crate) struct Gather {}

impl Instruction for Gather {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let width = operands.results[0].width();
        Ok(operands.have_widths(&[width, operands.sources[0].width(), width]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let width = timing.operands.results[0].width();
        f64::from(width.div_ceil(512) * GPSIMD_CYCLES) + f64::from(width)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let [width, count] = [0, 1].map(|source| evaluation.operands.sources[source].width() as usize);
        let (data, indices) = (evaluation.next_source(), evaluation.next_source().into_integers());
        let places = Vec::from_iter(indices.into_iter().enumerate().map(|(at, index)| (at / count, index)));
        gather(evaluation, &data, width, &places);
    }
}

/// For each element of a row of ids, gives where its run of equal ids starts, and then for each where it ends.
/// The id 0 is padding, which starts past the row's end and ends at -1.
#[derive(Debug, Deserialize)]
pub(crate) struct SequenceBounds {}

impl Instruction for SequenceBounds {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let width = operands.sources[0].width();
        Ok(operands.results[0].partitions() == 1 && operands.have_widths(&[2 * width, width]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.on_gpsimd(timing.operands.results[0].width())
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let ids = evaluation.floats(None);
        let (mut starts, mut ends) = (Vec::new(), Vec::new());
        for run in ids.chunk_by(f32::eq) {
            let (start, end) = (starts.len(), starts.len() + run.len());
            starts.resize(end, if run[0] == 0.0 { ids.len() } else { start } as i64);
            ends.resize(end, if run[0] == 0.0 { -1 } else { end as i64 });
        }
        evaluation.write(Values::Integer([starts, ends].concat()));
    }
}
