//! Finds races. Each word remembers its last write and one read, and each access is held against those.
//!
//! Blocks run one after another, and a clock ticks whenever a block starts or threads wait for one another. So the
//! time of an earlier access says whether anything has ordered it before this one.

use crate::launch::WARP_SIZE;
use crate::memory::{Page, SECTOR_BYTES};

const SECTOR_WORDS: usize = SECTOR_BYTES as usize / 4;
/// The most sectors that are watched in one launch.
pub(super) const MAX_WATCHED_SECTORS: usize = 1 << 21;

/// One thread's access to some bytes of a word. The default is no access.
#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    pub time: u32,
    /// The instruction in the high 18 bits, then the thread in 10, and a bit for each of the word's bytes.
    packed: u32,
}

impl Touch {
    #[inline]
    pub fn new(time: u32, instruction: usize, thread: u32, bytes: u32) -> Self {
        Self { time, packed: (instruction as u32) << 14 | thread << 4 | bytes }
    }

    pub fn instruction(self) -> usize {
        (self.packed >> 14) as usize
    }

    #[inline]
    pub fn thread(self) -> u32 {
        self.packed >> 4 & 0x3ff
    }

    #[inline]
    pub fn shares_a_byte(self, other: Self) -> bool {
        self.packed & other.packed & 0xf != 0
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Shadow {
    pub write: Touch,
    pub read: Touch,
}

/// How far apart two threads are, when nothing orders their accesses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Apart {
    Lanes,
    Warps,
    Blocks,
}

/// The times that order a warp's accesses after earlier ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    pub now: u32,
    pub block_start: u32,
    pub last_barrier: u32,
    pub last_warp_sync: u32,
    /// Accesses before this time cannot race, since their memory was another block's own.
    pub horizon: u32,
}

impl Clock {
    /// How `earlier` stands to an access by `thread` now. It is `None` if it is sure to come first.
    #[inline]
    pub fn apart(&self, earlier: Touch, thread: u32) -> Option<Apart> {
        if earlier.time < self.last_barrier {
            return (self.horizon..self.block_start).contains(&earlier.time).then_some(Apart::Blocks);
        }
        match earlier.thread() ^ thread {
            0 => None,
            difference if difference < WARP_SIZE as u32 => {
                (earlier.time >= self.last_warp_sync).then_some(Apart::Lanes)
            }
            _ => Some(Apart::Warps),
        }
    }
}

#[derive(Default)]
pub(super) struct Shadows {
    sectors: Vec<[Shadow; SECTOR_WORDS]>,
    /// Whether some sectors went unwatched for lack of room.
    pub has_overflowed: bool,
}

impl Shadows {
    /// The records of the words from byte `at` of a page to the end of its sector. There are none past the limit.
    #[inline]
    pub fn at(&mut self, page: &mut Page, at: usize) -> &mut [Shadow] {
        let number = &mut page.shadows[at / SECTOR_BYTES as usize];
        if *number == 0 {
            if self.sectors.len() == MAX_WATCHED_SECTORS {
                self.has_overflowed = true;
                return &mut [];
            }
            self.sectors.push(Default::default());
            *number = self.sectors.len() as u32;
        }
        &mut self.sectors[*number as usize - 1][at / 4 % SECTOR_WORDS..]
    }
}
