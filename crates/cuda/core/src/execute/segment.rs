//! What a block's warps did in a part of its run, in the form that the timing replays.

use super::pattern::{Lanes, Pattern};
use super::warp::Mask;

/// One instruction that one warp ran.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub instruction: u32,
    pub active: Mask,
    /// An index into [`Segment::accesses`], if it is an access.
    pub access: Option<u32>,
}

/// Where one warp's access fell, and what it asked of memory.
#[derive(Clone)]
pub(crate) struct RecordedAccess {
    pub lanes: Lanes,
    pub pattern: Pattern,
    /// What it asks of L2, in the time that a sector takes to read.
    pub l2_sectors: u8,
    /// The sectors that would move to or from DRAM if no other block used them.
    pub dram_sectors: u8,
}

/// A part of one block's run: all of it if it is short, and otherwise some turns of its loops.
#[derive(Clone, Default)]
pub(crate) struct Segment {
    /// The steps of each warp.
    pub warps: Vec<Vec<Step>>,
    pub accesses: Vec<RecordedAccess>,
    /// How much it asks of a multiprocessor: its issue slots, its wavefronts and its sectors. A replay's time is
    /// scaled by this.
    pub load: u64,
    /// The index of its [phase](super::phases).
    pub phase: usize,
    /// Whether the block goes on after it.
    pub is_cut_short: bool,
}

impl Segment {
    pub fn step_count(&self) -> usize {
        self.warps.iter().map(Vec::len).sum()
    }

    #[inline]
    pub fn access_of(&self, step: Step) -> Option<&RecordedAccess> {
        step.access.map(|access| &self.accesses[access as usize])
    }
}
