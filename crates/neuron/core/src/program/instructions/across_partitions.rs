//! Instructions of Vector and GpSimd whose results come from other partitions.

use std::num::NonZeroU8;

use serde::Deserialize;

use super::searches::gather;
use super::{Evaluation, Instruction, Operands, Timing};
use crate::arithmetic::{Function, Values};
use crate::chip::QUADRANT;
use crate::program::rule::Broken;

/// How many partitions each of GpSimd's eight processors reaches.
const GROUP: usize = 16;

/// Where the element at `index` of a group lies, when they are numbered down each column in turn.
fn position_in_group(row: usize, index: usize, width: usize) -> usize {
    (row / GROUP * GROUP + index % GROUP) * width + index / GROUP
}

fn has_whole_groups(operands: Operands) -> bool {
    let partitions = operands.results[0].partitions();
    (partitions as usize).is_multiple_of(GROUP) && operands.all().all(|view| view.partitions() == partitions)
}

/// Reduces each column, and multiplies by `scale`.
#[derive(Debug, Deserialize)]
pub(crate) struct PartitionReduce {
    function: Function,
    scale: f32,
}

impl Instruction for PartitionReduce {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(operands.results[0].size() == (1, operands.sources[0].width()))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let (partitions, width) = timing.input().size();
        timing.on_gpsimd(width * partitions.div_ceil(GROUP as u32))
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (rows, width) = (evaluation.operands.sources[0].partitions() as usize, evaluation.count());
        let columns =
            evaluation.next_source().arranged((0..rows * width).map(|at| at % rows * width + at / rows));
        evaluation.write(columns.reduce(self.function, width, self.scale));
    }
}

/// Gives each partition the one of its quadrant that `order` names. A partition that names none is left alone.
#[derive(Debug, Deserialize)]
pub(crate) struct Shuffle {
    order: [u8; QUADRANT as usize],
}

impl Instruction for Shuffle {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(operands.results[0].width() == operands.sources[0].width())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (result, rows) = (&evaluation.operands.results[0], evaluation.operands.sources[0].partitions());
        let width = result.width();
        let origin = |index: u32| {
            let (row, named) = (index / width, u32::from(self.order[(index / width % QUADRANT) as usize]));
            let origin = row / QUADRANT * QUADRANT + named;
            (named < QUADRANT && origin < rows).then_some((origin * width + index % width) as usize)
        };
        let origins = (0..result.count()).map(origin);
        let moved = evaluation.next_source().arranged(origins.clone().map(Option::unwrap_or_default));
        let values = moved.selected(origins.map(|origin| origin.is_some()), evaluation.storage.read(result));
        evaluation.write(values);
    }
}

/// Gathers runs of `run` elements in each partition, by indices that the 16 partitions of its group hold together.
#[derive(Debug, Deserialize)]
pub(crate) struct LocalGather {
    run: NonZeroU8,
}

impl Instruction for LocalGather {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let indices = operands.results[0].width().div_ceil(self.run.get().into());
        Ok(has_whole_groups(operands) && indices.div_ceil(GROUP as u32) <= operands.sources[1].width())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.on_gpsimd(timing.operands.results[0].width())
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let [width, listed] = [0, 1].map(|source| evaluation.operands.sources[source].width() as usize);
        let (count, run) = (evaluation.operands.results[0].width() as usize, usize::from(self.run.get()));
        let (data, indices) = (evaluation.next_source(), evaluation.next_source().into_integers());
        let place = |at: usize| {
            let (row, column) = (at / count, at % count);
            let first = indices[position_in_group(row, column / run, listed)].saturating_mul(run as i64);
            (row, first.saturating_add((column % run) as i64))
        };
        let places = Vec::from_iter((0..evaluation.count()).map(place));
        gather(evaluation, &data, width, &places);
    }
}

/// In the first partition of each group, lists the places of the elements that are not 0, pads the list, and ends
/// it with their count.
#[derive(Debug, Deserialize)]
pub(crate) struct Nonzero {
    offset: i32,
    padding: i32,
}

impl Instruction for Nonzero {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let width = operands.sources[0].width();
        Ok(operands.have_widths(&[width + 1, width]))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        timing.streaming(1.0)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (data, width) = evaluation.next_rows();
        let mut lists = evaluation.storage.read(&evaluation.operands.results[0]).into_integers();
        for (row, list) in data.chunks(width).zip(lists.chunks_mut(width + 1)).step_by(GROUP) {
            let places = (i64::from(self.offset)..).zip(row);
            let found = Vec::from_iter(places.filter(|(_, value)| **value != 0.0).map(|(at, _)| at));
            list.fill(self.padding.into());
            list[..found.len()].copy_from_slice(&found);
            list[width] = found.len() as i64;
        }
        evaluation.write(Values::Integer(lists));
    }
}

/// Gives each partition the largest of its group's first `count` elements in rising order, and their places.
#[derive(Debug, Deserialize)]
pub(crate) struct TopK {
    count: u16,
}

impl Instruction for TopK {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let (kept, count) = (operands.results[0].width(), u32::from(self.count));
        Ok(has_whole_groups(operands)
            && kept <= count
            && operands.results[1].width() == kept
            && count.div_ceil(GROUP as u32) <= operands.sources[0].width())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        f64::from(4 * u32::from(self.count) + timing.operands.results[0].width())
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let (data, width) = evaluation.next_rows();
        let kept = evaluation.operands.results[0].width() as usize;
        let (mut values, mut places) = (Vec::new(), Vec::new());
        for first in (0..data.len() / width).step_by(GROUP) {
            let value = |index: usize| data[position_in_group(first, index, width)];
            let mut order = Vec::from_iter(0..usize::from(self.count));
            order.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
            for &index in std::iter::repeat_n(order[..kept].iter().rev(), GROUP).flatten() {
                values.push(value(index));
                places.push(index as i64);
            }
        }
        evaluation.write(Values::Float(values));
        evaluation.write_places(places);
    }
}
