//! Chooses which of a launch's blocks are run, and which of those are the sample that is timed.

use std::collections::BTreeSet;

use cyclelab_cuda_lang::Fallible;
use rustc_hash::FxHashMap;

use super::phases::Phases;
use super::record::RecordedBlock;
use super::tally::Counts;
use super::{Executor, FULL_WORK};
use crate::launch::Dimensions;

/// The work that a launch's sample should take, and that an audit may take beyond it.
const SAMPLE_WORK: u64 = 14_000_000;
const AUDIT_WORK: u64 = 40_000_000;
/// The most blocks in a sample, and the most steps that they should have recorded between them.
const SAMPLE_BLOCKS: u64 = 24;
const SAMPLE_STEPS: u64 = 500_000;

/// Which blocks of each launch are run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Only those that the timing needs. Races are looked for only in their first turns.
    Sample,
    /// Every block, so long as the run is within its limit on work. Past that, it falls back on the sample.
    Full,
    /// The sample, and then as many blocks as a smaller limit allows, picked by this seed and run to their end.
    Audit(u64),
}

/// What running a launch found out, for the timing and the profile.
pub(crate) struct Execution {
    /// The blocks of the sample, in ascending order.
    pub recorded: Vec<RecordedBlock>,
    /// The number of all the blocks that were run.
    pub blocks_run: u64,
    /// The counts of each instruction in those blocks, and their phases.
    pub counts: Vec<Counts>,
    pub phases: Phases,
    /// The sectors that those blocks missed in their shares of L2.
    pub missed_sectors: u64,
    /// An estimate of the atomic updates of the launch's busiest address.
    pub contended_updates: f64,
    /// Each allocation that the blocks used, by its number.
    pub used: FxHashMap<u32, UsedAllocation>,
}

impl Execution {
    /// The mean [load](super::Segment::load) of the sample's blocks.
    pub fn mean_sampled_load(&self) -> f64 {
        self.recorded.iter().map(|block| block.load).sum::<u64>() as f64 / self.recorded.len() as f64
    }
}

pub(crate) struct UsedAllocation {
    /// What the kernel calls it.
    pub name: String,
    pub size: u64,
    /// The bytes of global memory in the sectors that the blocks used, each counted once.
    pub touched_bytes: u64,
}

/// The number of the blocks in a row of the grid, which is its first dimension that is over 1.
pub(crate) fn row_length(grid: Dimensions) -> u64 {
    grid.0.into_iter().find(|&size| size > 1).unwrap_or(1).into()
}

/// Picks about `count` blocks. The first and its two neighbours show what blocks share, and the rest are spread
/// over the grid by the golden ratio, which falls in step with no row.
fn sample_of(grid: Dimensions, count: u64) -> BTreeSet<u64> {
    let blocks = grid.count();
    if blocks <= count {
        return (0..blocks).collect();
    }
    let spread = (1..).map(|turn: u64| {
        ((u128::from(turn.wrapping_mul(0x9e37_79b9_7f4a_7c15)) * u128::from(blocks)) >> 64) as u64
    });
    let neighbours = [0, 1, row_length(grid)].into_iter().filter(|&block| block < blocks);
    neighbours.chain(spread).take(count as usize).collect()
}

impl Executor<'_> {
    pub fn run_grid(mut self, coverage: Coverage) -> Fallible<Execution> {
        let (grid, start) = (self.launch.grid, self.gpu.work);
        let blocks = grid.count();
        self.recorder.sample(0);
        self.run_block(0, coverage)?;
        let mut sample_work = self.gpu.work - start;
        let steps = self.recorder.recorded[0].first_segment.step_count() as u64;
        let affordable = (SAMPLE_WORK / sample_work).min(SAMPLE_STEPS / (1 + steps));
        let least = if sample_work > 2 * SAMPLE_WORK { 1 } else { 3 };
        let sample = sample_of(grid, affordable.clamp(least, SAMPLE_BLOCKS));

        // Blocks run in order, as some kernels count on. The rest are given up once they would take too long.
        let (mut is_full, mut next) = (coverage == Coverage::Full && !self.gpu.has_skipped_blocks, 1);
        while next < blocks {
            is_full &= start as f64 + (self.gpu.work - start) as f64 * blocks as f64 / next as f64
                <= FULL_WORK as f64;
            let sampled = sample.range(next..).next().copied().filter(|_| sample_work < 8 * SAMPLE_WORK);
            let Some(block) = (if is_full { Some(next) } else { sampled }) else { break };
            let before = self.gpu.work;
            if Some(block) == sampled {
                self.recorder.sample(block);
                self.run_block(block, coverage)?;
                sample_work += self.gpu.work - before;
            } else {
                self.run_block(block, coverage)?;
            }
            next = block + 1;
        }
        if let Coverage::Audit(seed) = coverage {
            self.audit(seed)?;
        }
        Ok(self.finish())
    }

    /// Runs blocks that are picked by `seed`, from those outside the sample.
    fn audit(&mut self, seed: u64) -> Fallible {
        let mut done = BTreeSet::from_iter(self.recorder.recorded.iter().map(|block| block.number));
        let (blocks, mut random) = (self.launch.grid.count(), fastrand::Rng::with_seed(seed ^ self.gpu.work));
        let start = self.gpu.work;
        // Each launch gets a share of what is left, so that many launches together stay within the limit.
        let allowed = AUDIT_WORK.min(FULL_WORK.saturating_sub(start) / 4);
        while (done.len() as u64) < blocks && self.gpu.work - start <= allowed {
            let block = random.u64(..blocks);
            if done.insert(block) {
                self.run_block(block, Coverage::Audit(seed))?;
            }
        }
        Ok(())
    }
}
