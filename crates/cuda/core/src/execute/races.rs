//! Finds races. Each word remembers its last write and one read, and each access is held against those.
//!
//! Blocks run one after another, and a clock ticks whenever a block starts or threads wait for one another. So the
//! time of an earlier access says whether anything has ordered it before this one.

use super::Executor;
use super::pattern::{Lanes, Route};
use super::warp::{Mask, Warp, lanes_of};
use crate::kernel::{Instruction, Op};
use crate::launch::WARP_SIZE;
use crate::memory::{PAGE_BYTES, Page, SECTOR_BYTES};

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
struct Shadow {
    write: Touch,
    read: Touch,
}

/// How far apart two threads are, when nothing orders their accesses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Apart {
    Lanes,
    Warps,
    Blocks,
}

/// Two accesses to one word that nothing orders, of which one or both write.
pub(super) struct Conflict {
    pub earlier: Touch,
    pub now: Touch,
    pub apart: Apart,
    pub offset: u32,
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
pub(crate) struct Shadows {
    sectors: Vec<[Shadow; SECTOR_WORDS]>,
    /// Whether some sectors went unwatched for lack of room.
    pub has_overflowed: bool,
}

impl Shadows {
    /// Forgets all records, and keeps their room for the next launch.
    pub fn clear(&mut self) {
        self.sectors.clear();
        self.has_overflowed = false;
    }

    /// The records of the words from byte `at` of a page to the end of its sector. There are none past the limit.
    #[inline]
    fn at(&mut self, page: &mut Page, at: usize) -> &mut [Shadow] {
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

impl Executor<'_> {
    /// Holds an access against the earlier ones to its words, and reports any races. `changed` has the lanes that
    /// changed memory. It gives the lanes that read shared memory which the block has not written.
    pub(super) fn watch(
        &mut self,
        warp: &Warp,
        instruction: &Instruction,
        route: Route,
        lanes: &Lanes,
        changed: Mask,
    ) -> Mask {
        let is_shared = route == Route::Shared;
        let horizon = if is_shared || self.has_fence { self.clock.block_start } else { 1 };
        let clock = Clock { horizon, last_warp_sync: warp.synced_at, ..self.clock };
        let (bytes, code) = (instruction.bytes() as usize, &self.launch.kernel.code);
        let (is_read, is_write) =
            (!matches!(instruction.op, Op::Store(_)), !matches!(instruction.op, Op::Load(_)));
        let memory = &mut self.gpu.memory;
        let words = &mut memory.allocations[lanes.allocation as usize].words;
        let (mut conflicts, mut unwritten) = (Vec::<Conflict>::new(), 0);
        for lane in lanes_of(lanes.mask) {
            let (offset, thread) = (lanes.offsets[lane], warp.thread(lane));
            let now = Touch::new(clock.now, warp.at, thread, ((1 << bytes.min(4)) - 1) << (offset % 4));
            let mut note = |earlier: Touch, apart| {
                let is_noted =
                    |it: &Conflict| (it.earlier.instruction(), it.apart) == (earlier.instruction(), apart);
                if earlier.shares_a_byte(now) && !conflicts.iter().any(is_noted) {
                    conflicts.push(Conflict { earlier, now, apart, offset });
                }
            };
            let page = words.page(offset as usize, &mut memory.page_count);
            for shadow in
                self.gpu.shadows.at(page, offset as usize % PAGE_BYTES).iter_mut().take(bytes.div_ceil(4))
            {
                unwritten |= Mask::from(shadow.write.time < clock.block_start) << lane;
                // Threads that write the same value leave the same value, in any order.
                if let Some(apart) =
                    clock.apart(shadow.write, thread).filter(|_| is_read || changed >> lane & 1 == 1)
                {
                    note(shadow.write, apart);
                }
                match (clock.apart(shadow.read, thread), is_write) {
                    (Some(apart), true) => note(shadow.read, apart),
                    // A read that nothing has ordered yet is kept, since a later write may race with it.
                    (None, false) => shadow.read = now,
                    _ => {}
                }
                // An atomic leaves a plain store on record, as other threads' atomics may still race with that.
                let has_open_store = || {
                    matches!(code[shadow.write.instruction()].op, Op::Store(_))
                        && shadow.write.time >= if is_shared { clock.last_barrier } else { 1 }
                };
                if is_write && !(is_read && has_open_store()) {
                    shadow.write = now;
                }
            }
        }
        conflicts.into_iter().for_each(|conflict| self.report_race(conflict, lanes.allocation, route));
        if is_read && is_shared { unwritten } else { 0 }
    }
}
