//! How a transfer's elements fall into partitions and contiguous runs.

use std::ops::Range;

use crate::PARTITIONS;
use crate::program::View;

pub(super) struct Layout {
    pub partitions: Range<u32>,
    /// The number of elements in each partition.
    pub width: u32,
    /// The number of contiguous runs in each partition.
    pub runs: u32,
    /// The bytes moved for each element. A transfer that converts counts the type on its side in HBM.
    pub element_bytes: u64,
    pub is_transposing: bool,
}

impl Layout {
    /// Lays out a transfer. A fill is its own source. One that `swaps_axes` transposes, whatever its strides.
    pub fn of(target: &View, source: &View, swaps_axes: bool) -> Self {
        let views = [*target, *source];
        let in_hbm = views.iter().filter(|view| !view.site.is_on_chip());
        let element_bytes = widest(in_hbm).or_else(|| widest(views.iter())).unwrap_or(1);
        let is_transposing = swaps_axes || is_transposing(target, source);
        let tiles = views.iter().filter(|view| view.site.is_on_chip());
        let Some(tile) = tiles.take(if swaps_axes { 1 } else { 2 }).min_by_key(|view| view.partitions())
        else {
            // Within HBM, the engines share the elements evenly.
            let lengths = [target, source].map(|view| view.pattern.whole.adjacent());
            let partitions = PARTITIONS.min(target.count());
            let width = target.count().div_ceil(partitions);
            let runs = count_runs(target.count(), lengths).div_ceil(partitions);
            return Self { partitions: 0..partitions, width, runs, element_bytes, is_transposing };
        };
        let run_length = |view: &View| {
            let walk = if view.size() == tile.size() { &view.pattern.free } else { &view.pattern.whole };
            walk.adjacent().min(tile.width())
        };
        let lengths = [target, if is_transposing { target } else { source }].map(run_length);
        let count = tile.partitions().min(PARTITIONS);
        let first = tile.first_partition().min(PARTITIONS - count);
        Self {
            partitions: first..first + count,
            width: tile.width(),
            runs: count_runs(tile.width(), lengths),
            element_bytes,
            is_transposing,
        }
    }
}

fn widest<'a>(views: impl Iterator<Item = &'a View<'a>>) -> Option<u64> {
    views.map(|view| view.dtype.bytes().into()).max()
}

/// Whether a transfer loads a matrix of 2-byte or 4-byte elements, with each contiguous row laid across the
/// partitions.
fn is_transposing(target: &View, source: &View) -> bool {
    let is_load = target.site.is_on_chip() && !source.site.is_on_chip();
    let rows = &source.pattern.free;
    let is_matrix = rows.axis_count() == 1 && rows.run.1 > 1;
    is_load && is_matrix && source.partitions() > 1 && source.pattern.pitch() == 1 && source.dtype.bytes() > 1
}

/// How many runs a transfer of `count` elements has. `lengths` are those of each side's runs, and a run ends
/// wherever one ends on either side.
fn count_runs(count: u32, lengths: [u32; 2]) -> u32 {
    let (short, long) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
    count / short + if long.is_multiple_of(short) { 0 } else { count / long }
}
