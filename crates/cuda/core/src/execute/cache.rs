//! A cache of 128-byte lines with four ways, which drops the line that was used longest ago.

use super::pattern::LINE_BYTES;

const WAYS: usize = 4;
/// However little of a cache falls to one block, what it has used last is still there.
const MIN_SETS: usize = 8;

#[derive(Clone, Copy, Default)]
struct Line {
    address: u64,
    /// The cache's generation when the line was fetched. In any later one it counts as dropped.
    generation: u32,
    /// A bit for each part of it that is held.
    parts: u8,
}

pub(super) struct Cache {
    /// The lines of each set, the most recently used first.
    sets: Vec<[Line; WAYS]>,
    generation: u32,
}

impl Cache {
    pub fn new(bytes: u32) -> Self {
        let set_count = ((bytes / LINE_BYTES) as usize / WAYS).max(MIN_SETS);
        Self { sets: vec![[Line::default(); WAYS]; set_count], generation: 0 }
    }

    /// Drops every line, in a time that does not depend on the cache's size.
    pub fn clear(&mut self) {
        self.generation += 1;
    }

    /// Brings `parts` of a line into the cache, and gives those that were not there.
    pub fn fetch(&mut self, allocation: u32, line: u32, parts: u8) -> u8 {
        let address = u64::from(allocation) << 32 | u64::from(line);
        // A GPU hashes addresses, so that rows a power of two apart do not fall in one set.
        let set = ((address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * self.sets.len() as u64) >> 32;
        let set = &mut self.sets[set as usize];
        let way = set.iter().position(|line| line.address == address && line.generation == self.generation);
        let held = way.map_or(0, |way| set[way].parts);
        set.copy_within(..way.unwrap_or(WAYS - 1), 1);
        set[0] = Line { address, generation: self.generation, parts: held | parts };
        parts & !held
    }
}
