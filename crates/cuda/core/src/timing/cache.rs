//! A cache of 128-byte lines with four ways, which drops the line that was used longest ago.

use crate::execute::LINE_BYTES;

const WAYS: usize = 4;
/// However little of a cache falls to one block, what it has used last is still there.
const MIN_SETS: usize = 8;

pub(crate) struct Cache {
    /// The lines of each set, the most recently used first: each one's address, and a bit for each part that it has.
    sets: Vec<[(u64, u8); WAYS]>,
}

impl Cache {
    pub fn new(bytes: u32) -> Self {
        Self { sets: vec![[(0, 0); WAYS]; ((bytes / LINE_BYTES) as usize / WAYS).max(MIN_SETS)] }
    }

    /// Brings `parts` of a line into the cache, and gives those that were not there.
    pub fn fetch(&mut self, allocation: u32, line: u32, parts: u8) -> u8 {
        let address = u64::from(allocation) << 32 | u64::from(line);
        // A GPU hashes addresses, so that rows a power of two apart do not fall in one set.
        let set = ((address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * self.sets.len() as u64) >> 32;
        let set = &mut self.sets[set as usize];
        let way = set.iter().position(|&(held, _)| held == address);
        let held = way.map_or(0, |way| set[way].1);
        set.copy_within(..way.unwrap_or(WAYS - 1), 1);
        set[0] = (address, held | parts);
        parts & !held
    }
}
