//! The exact counts of the blocks that are run.

use cyclelab_cuda_lang::Scalar;
use rustc_hash::FxHashMap;

use super::pattern::{Lanes, Pattern, Route};
use crate::launch::WARP_SIZE;

/// What one instruction did, added up over the warps that ran it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub runs: u64,
    pub active_lanes: u64,
    pub wavefronts: u64,
    pub sectors: u64,
    pub needed_sectors: u64,
    pub shared_accesses: u64,
    pub bank_conflicts: u64,
    pub divergent_branches: u64,
    pub atomic_collisions: u64,
}

impl Counts {
    pub fn add(&mut self, other: &Self) {
        self.runs += other.runs;
        self.active_lanes += other.active_lanes;
        self.wavefronts += other.wavefronts;
        self.sectors += other.sectors;
        self.needed_sectors += other.needed_sectors;
        self.shared_accesses += other.shared_accesses;
        self.bank_conflicts += other.bank_conflicts;
        self.divergent_branches += other.divergent_branches;
        self.atomic_collisions += other.atomic_collisions;
    }
}

/// The counts of all the blocks of a launch that were run.
pub(crate) struct Tally {
    pub blocks: u64,
    /// For each instruction of the kernel.
    pub counts: Vec<Counts>,
}

impl Tally {
    pub fn new(instructions: usize) -> Self {
        Self { blocks: 0, counts: vec![Counts::default(); instructions] }
    }

    #[inline]
    pub fn add_access(&mut self, instruction: usize, pattern: Pattern) {
        let counts = &mut self.counts[instruction];
        counts.wavefronts += u64::from(pattern.wavefronts);
        counts.sectors += u64::from(pattern.sectors);
        counts.needed_sectors += u64::from(pattern.needed_sectors);
        counts.atomic_collisions += u64::from(pattern.collisions);
        if pattern.route == Route::Shared {
            counts.shared_accesses += 1;
            counts.bank_conflicts += u64::from(pattern.wavefronts - pattern.ideal_wavefronts);
        }
    }
}

/// The most addresses whose atomic updates are counted in one launch. They are the first that it comes to.
const MAX_ADDRESSES: usize = 1 << 18;

/// How often each address of global memory is updated atomically. L2 does those of one address in turn.
#[derive(Default)]
pub(crate) struct Contention {
    addresses: FxHashMap<(u32, u32), Updates>,
}

struct Updates {
    count: u64,
    /// The block that made them all, if one did.
    only_block: Option<u64>,
}

impl Contention {
    pub fn add(&mut self, lanes: &Lanes, scalar: Scalar, block: u64) {
        for same in lanes.sorted(lanes.mask, &mut [0; WARP_SIZE]).chunk_by(|a, b| a == b) {
            if self.addresses.len() == MAX_ADDRESSES
                && !self.addresses.contains_key(&(lanes.allocation, same[0]))
            {
                continue;
            }
            let updates = self
                .addresses
                .entry((lanes.allocation, same[0]))
                .or_insert(Updates { count: 0, only_block: Some(block) });
            // A compiler joins a warp's integer updates of one address. It may not join floats, whose order matters.
            updates.count += if scalar.is_float() { same.len() as u64 } else { 1 };
            updates.only_block = updates.only_block.filter(|&only| only == block);
        }
    }

    /// The updates of the busiest address in the whole launch, if that has `scale` times the blocks that were run.
    pub fn busiest(&self, scale: f64) -> f64 {
        let scaled =
            |updates: &Updates| updates.count as f64 * if updates.only_block.is_some() { 1.0 } else { scale };
        self.addresses.values().map(scaled).fold(0.0, f64::max)
    }
}
