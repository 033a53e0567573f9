//! What one warp's access costs, from where its lanes fall: sectors of global memory, or banks of shared memory.

use super::warp::{Mask, lanes_of};
use crate::launch::WARP_SIZE;
use crate::memory::SECTOR_BYTES;

/// The size of a cache line, and of one row of the 32 banks.
pub(crate) const LINE_BYTES: u32 = 128;

/// The part of the hardware that serves an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Route {
    #[default]
    Global,
    Shared,
    Constant,
    Local,
}

/// Where the lanes of an access fall in one allocation.
#[derive(Clone)]
pub(crate) struct Lanes {
    pub allocation: u32,
    pub mask: Mask,
    pub offsets: [u32; WARP_SIZE],
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pattern {
    pub route: Route,
    /// The passes that the load/store unit makes, and the fewest that an access of this width can take.
    pub wavefronts: u8,
    pub ideal_wavefronts: u8,
    /// The sectors of global memory that it asks for, and the fewest that would hold its bytes.
    pub sectors: u8,
    pub needed_sectors: u8,
    /// The lanes of an atomic access whose address an earlier lane has too.
    pub collisions: u8,
}

impl Pattern {
    /// Its part in its segment's [load](super::Segment::load).
    pub fn load(self) -> u64 {
        u64::from(self.wavefronts) + u64::from(self.sectors)
    }
}

impl Lanes {
    /// The offsets of the lanes of `mask` in ascending order, as the start of `room`.
    #[inline]
    pub fn sorted<'a>(&self, mask: Mask, room: &'a mut [u32; WARP_SIZE]) -> &'a [u32] {
        *room = self.offsets;
        if mask != Mask::MAX {
            room.iter_mut().zip(lanes_of(mask)).for_each(|(offset, lane)| *offset = self.offsets[lane]);
        }
        let sorted = &mut room[..mask.count_ones() as usize];
        sorted.sort_unstable();
        sorted
    }

    /// The pattern of an access in which each lane moves `bytes`.
    pub fn pattern(&self, route: Route, bytes: u32, is_atomic: bool) -> Pattern {
        let mut pattern = Pattern { route, wavefronts: 1, ideal_wavefronts: 1, ..Pattern::default() };
        if route == Route::Shared {
            (pattern.wavefronts, pattern.ideal_wavefronts) = self.bank_passes(bytes, is_atomic);
            if !is_atomic {
                return pattern;
            }
        }
        let mut room = [0; WARP_SIZE];
        let sorted = self.sorted(self.mask, &mut room);
        let distinct =
            |unit: u32| 1 + sorted.iter().zip(&sorted[1..]).filter(|&(a, b)| a ^ b >= unit).count() as u8;
        let addresses = distinct(1);
        pattern.collisions = if is_atomic { sorted.len() as u8 - addresses } else { 0 };
        match route {
            Route::Global => {
                pattern.sectors = distinct(SECTOR_BYTES);
                pattern.needed_sectors = (u32::from(addresses) * bytes).div_ceil(SECTOR_BYTES) as u8;
                pattern.ideal_wavefronts =
                    (u32::from(addresses) * bytes).div_ceil(LINE_BYTES).max(bytes / 8) as u8;
                pattern.wavefronts = distinct(LINE_BYTES).max(pattern.ideal_wavefronts);
            }
            // The constant cache gives one address at a time. Local memory interleaves the lanes' words, so lanes
            // at the same index share a line.
            Route::Constant => pattern.wavefronts = addresses,
            Route::Local => pattern.wavefronts = addresses * bytes.div_ceil(4) as u8,
            Route::Shared => {}
        }
        pattern
    }

    /// How many lanes go through the banks together: as many as move 128 bytes, or twice that many if the lanes
    /// of each pair have one address.
    pub fn lanes_per_phase(&self, bytes: u32) -> usize {
        if bytes <= 4 {
            return WARP_SIZE;
        }
        let are_paired = |distance: usize| {
            lanes_of(self.mask).all(|lane| {
                self.mask >> (lane ^ distance) & 1 == 0 || self.offsets[lane] == self.offsets[lane ^ distance]
            })
        };
        ((LINE_BYTES / bytes) as usize) << usize::from(are_paired(1) || are_paired(2))
    }

    /// The passes over the banks that it takes, and those that it would take with no conflicts.
    fn bank_passes(&self, bytes: u32, is_atomic: bool) -> (u8, u8) {
        let (lanes, shift) = (self.lanes_per_phase(bytes), bytes.max(4).ilog2());
        let phases = (0..WARP_SIZE)
            .step_by(lanes)
            .map(|first| self.mask & (Mask::MAX >> (WARP_SIZE - lanes)) << first);
        let passes = phases.filter(|&mask| mask != 0).map(|mask| self.deepest_bank(mask, shift, is_atomic));
        passes.fold((0, 0), |(total, phases), passes| (total + passes, phases + 1))
    }

    /// The most cells of `1 << shift` bytes that the lanes of `mask` ask of one bank. Lanes that ask for the same
    /// cell share it, unless they are atomic.
    fn deepest_bank(&self, mask: Mask, shift: u32, is_atomic: bool) -> u8 {
        let bank = |offset: u32| (offset % LINE_BYTES) as usize >> shift;
        let mut rows = [0; WARP_SIZE];
        lanes_of(mask)
            .for_each(|lane| rows[bank(self.offsets[lane]) % WARP_SIZE] = self.offsets[lane] / LINE_BYTES);
        if !is_atomic
            && lanes_of(mask)
                .all(|lane| rows[bank(self.offsets[lane]) % WARP_SIZE] == self.offsets[lane] / LINE_BYTES)
        {
            return 1;
        }
        let (mut room, mut depths) = ([0; WARP_SIZE], [0; WARP_SIZE]);
        for cell in self.sorted(mask, &mut room).chunk_by(|a, b| !is_atomic && a >> shift == b >> shift) {
            depths[bank(cell[0])] += 1;
        }
        depths.into_iter().max().unwrap_or(1)
    }
}
