//! The built-in tasks' random inputs. Each value is a hash of its index, so that only the values which a run
//! reads need be made.

use crate::workload::Workload;

/// A stream of random numbers that can be read in any order.
#[derive(Clone, Copy)]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Self(seed).bits(0))
    }

    /// The bits at `index`, as SplitMix64 gives them.
    pub fn bits(self, index: usize) -> u64 {
        let state = self.0.wrapping_add((index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        state ^ state >> 31
    }

    /// A whole number that is less than `limit`.
    pub fn below(self, index: usize, limit: usize) -> usize {
        (self.bits(index) % limit as u64) as usize
    }

    /// A number from -1 up to 1.
    fn signed(self, index: usize) -> f32 {
        (self.bits(index) >> 40) as i32 as f32 / (1 << 23) as f32 - 1.0
    }
}

/// One input array of a workload.
#[derive(Clone, Copy)]
pub(crate) struct Input {
    workload: Workload,
    random: Random,
}

impl Input {
    /// The input that is argument number `position` of `solve`, counted from 0.
    pub fn new(workload: Workload, seed: u64, position: usize) -> Self {
        Self { workload, random: Random::new(Random::new(seed).bits(position)) }
    }

    pub fn get(self, index: usize) -> f32 {
        match self.workload {
            // Whole numbers from 1 to 4 add up exactly in any order, so that even one lost value shows.
            Workload::Reduce { .. } => (1 + self.random.below(index, 4)) as f32,
            Workload::Softmax { columns, .. } => self.logit(index, columns as usize),
            _ => self.random.signed(index),
        }
    }

    /// A value of a softmax's row. Some rows overflow or vanish in `exp` unless their maximum is subtracted.
    fn logit(self, index: usize, columns: usize) -> f32 {
        let row = index / columns;
        let offset = match row % 64 {
            1 | 33 => 100.0,
            2 | 34 => -120.0,
            3 if index % columns == Random::new(self.random.0).below(row, columns) => 100.0,
            _ => 0.0,
        };
        offset + 4.0 * self.random.signed(index)
    }
}
