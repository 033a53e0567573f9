//! Estimates a launch's traffic to DRAM, from what its sampled blocks use and how much of that they share.

use std::collections::BTreeSet;

use crate::execute::{Execution, Footprint, Stream, row_length};
use crate::launch::Launch;
use crate::memory::SECTOR_BYTES;

/// The share of L2 that data can fill and still all be there later.
const USABLE_L2: f64 = 0.75;
/// A launch counts as having used all of an allocation if it uses this share.
const WHOLE: f64 = 0.9;

#[derive(Clone, Copy, Default)]
pub(crate) struct Traffic {
    /// The bytes that move to or from DRAM.
    pub bytes: f64,
    /// The bytes that would if nothing moved twice.
    pub distinct_bytes: f64,
    /// The bytes that are known to move, as the blocks that were run touched them.
    pub least_bytes: f64,
    /// The share of the sample's misses in L2 that reach DRAM, as no other block or launch has fetched them.
    pub sampled_dram_share: f64,
    /// That share for all the blocks that were run. It is no less than the sample's.
    pub dram_share: f64,
}

/// The allocations that earlier launches have left whole in L2, with their sizes, the latest first.
#[derive(Default)]
pub(crate) struct WarmAllocations(Vec<(u32, u64)>);

/// What the blocks of a launch use of one stream.
struct Usage {
    allocation: u32,
    size: f64,
    /// The distinct bytes of one block, of the blocks that run at once, and of the whole grid.
    block: f64,
    wave: f64,
    grid: f64,
    /// The bytes that one block misses in its share of L2.
    missed: f64,
}

/// The share of the first footprint's sectors that all of the others have too.
fn shared(footprints: &[Option<&Footprint>]) -> f64 {
    let Some(footprints) = footprints.iter().copied().collect::<Option<Vec<_>>>() else { return 0.0 };
    let sectors_in = |among: &[&Footprint]| -> u32 {
        let common =
            |line| among.iter().fold(u8::MAX, |common, it| common & it.lines.get(line).unwrap_or(&0));
        footprints[0].lines.keys().map(|line| common(line).count_ones()).sum()
    };
    f64::from(sectors_in(&footprints)) / f64::from(sectors_in(&footprints[..1]))
}

fn usage(launch: &Launch, execution: &Execution, stream: Stream) -> Usage {
    let footprints = || execution.recorded.iter().filter_map(|block| block.footprints.get(&stream));
    let mean_bytes =
        |sectors: u64| (sectors * u64::from(SECTOR_BYTES)) as f64 / execution.recorded.len() as f64;
    let block = mean_bytes(
        footprints().flat_map(|it| it.lines.values()).map(|parts| u64::from(parts.count_ones())).sum(),
    );
    let of = |number| execution.recorded.iter().find(|block| block.number == number)?.footprints.get(&stream);
    let row = row_length(launch.grid);
    let (first, beside, below) = (of(0), of(1), of(row));
    let (in_row, in_column, in_both) =
        (shared(&[first, beside]), shared(&[first, below]), shared(&[first, beside, below]));
    let size = execution.used[&stream.0].size.next_multiple_of(2 * u64::from(SECTOR_BYTES)) as f64;
    // What neighbours in a row share is loaded once for each row, and likewise for columns.
    let distinct = |blocks: u64| {
        let columns = blocks.min(row) as f64;
        let rows = blocks as f64 / columns;
        let own = 1.0 - in_row - in_column + in_both;
        let copies =
            own * rows * columns + (in_row - in_both) * rows + (in_column - in_both) * columns + in_both;
        size.min(block * copies)
    };
    let missed = mean_bytes(footprints().map(|it| it.misses).sum());
    let [wave, grid] = [launch.wave_blocks(), launch.grid.count()].map(distinct);
    Usage { allocation: stream.0, size, block, wave, grid, missed }
}

/// Estimates a launch's traffic, and notes what it leaves in L2.
pub(crate) fn traffic(launch: &Launch, execution: &Execution, warm: &mut WarmAllocations) -> Traffic {
    let streams =
        BTreeSet::from_iter(execution.recorded.iter().flat_map(|block| block.footprints.keys().copied()));
    let usages = Vec::from_iter(streams.into_iter().map(|stream| usage(launch, execution, stream)));
    let room = USABLE_L2 * f64::from(launch.chip.l2_bytes);
    let distinct_bytes: f64 = usages.iter().map(|usage| usage.grid).sum();
    let (all_fits, wave_fits) =
        (distinct_bytes <= room, usages.iter().map(|usage| usage.wave).sum::<f64>() <= room);
    if !all_fits {
        warm.0.clear();
    }
    let is_cold = |allocation: u32| warm.0.iter().all(|&(held, _)| held != allocation);
    let waves = launch.grid.count() as f64 / launch.wave_blocks() as f64;
    let moved =
        |usage: &Usage| if wave_fits { usage.grid } else { usage.wave * waves * usage.missed / usage.block };
    let bytes = usages.iter().filter(|usage| is_cold(usage.allocation)).map(moved).sum();
    let cold = execution.used.iter().filter(|(allocation, _)| is_cold(**allocation));
    let least_bytes = cold.map(|(_, used)| used.touched_bytes).sum::<u64>() as f64;

    let is_complete = execution.blocks_run == launch.grid.count();
    for usage in usages.iter().filter(|_| all_fits) {
        let used =
            if is_complete { execution.used[&usage.allocation].touched_bytes as f64 } else { usage.grid };
        if used >= WHOLE * usage.size {
            warm.0.retain(|&(held, _)| held != usage.allocation);
            warm.0.insert(0, (usage.allocation, usage.size as u64));
        }
    }
    let mut held = 0;
    warm.0.retain(|&(_, size)| {
        held += size;
        held as f64 <= room
    });

    let sampled_misses = usages.iter().map(|usage| usage.missed).sum::<f64>();
    let sampled_dram_share = f64::min(bytes / (sampled_misses * launch.grid.count() as f64).max(1.0), 1.0);
    let misses = (execution.missed_sectors * u64::from(SECTOR_BYTES)) as f64;
    // Blocks that are picked at random share less than a whole grid does, so the sample's estimate is the better one
    // unless the sample does far less than they do.
    let is_sample_idle = 2.0 * sampled_misses * (execution.blocks_run as f64) < misses;
    let seen_dram_share = if is_complete || is_sample_idle { least_bytes / misses.max(1.0) } else { 0.0 };
    let dram_share = seen_dram_share.clamp(sampled_dram_share, 1.0);
    Traffic { bytes, distinct_bytes, least_bytes, sampled_dram_share, dram_share }
}
