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
    #[inline]
    pub fn add_access(&mut self, pattern: Pattern) {
        self.wavefronts += u64::from(pattern.wavefronts);
        self.sectors += u64::from(pattern.sectors);
        self.needed_sectors += u64::from(pattern.needed_sectors);
        self.atomic_collisions += u64::from(pattern.collisions);
        if pattern.route == Route::Shared {
            self.shared_accesses += 1;
            self.bank_conflicts += u64::from(pattern.wavefronts - pattern.ideal_wavefronts);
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
            let address = (lanes.allocation, same[0]);
            if self.addresses.len() == MAX_ADDRESSES && !self.addresses.contains_key(&address) {
                continue;
            }
            let updates =
                self.addresses.entry(address).or_insert(Updates { count: 0, only_block: Some(block) });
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
