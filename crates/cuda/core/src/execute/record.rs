//! Records what a sampled block's warps did, for the timing to replay.

use rustc_hash::FxHashMap;

use super::pattern::{LINE_BYTES, Lanes, Pattern, Route};
use super::warp::{Mask, Warp};
use crate::kernel::{Instruction, Op};
use crate::launch::{Launch, WARP_SIZE};
use crate::memory::SECTOR_BYTES;
use crate::timing::Cache;

/// The instructions that are recorded of the blocks that a multiprocessor holds at once. Later turns are run and
/// counted, but not replayed.
const RECORDED_STEPS: usize = 120_000;

/// One instruction that one warp ran.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub instruction: u32,
    pub active: Mask,
    /// An index into [`RecordedBlock::accesses`], if it is an access.
    pub access: Option<u32>,
}

pub(crate) struct RecordedAccess {
    pub lanes: Lanes,
    pub pattern: Pattern,
    /// What it asks of L2, in the time that a sector takes to read.
    pub l2_sectors: u8,
    /// The sectors that would move to or from DRAM if no other block used them.
    pub dram_sectors: u8,
}

/// An allocation, and whether it is its writes that are meant or its reads.
pub(crate) type Stream = (u32, bool);

/// What one block moves in one [`Stream`].
#[derive(Default)]
pub(crate) struct Footprint {
    /// A bit for each sector of each line.
    pub lines: FxHashMap<u32, u8>,
    /// The sectors that miss in the block's share of L2, some of them more than once.
    pub misses: u64,
}

#[derive(Default)]
pub(crate) struct RecordedBlock {
    pub number: u64,
    /// The steps of each warp.
    pub warps: Vec<Vec<Step>>,
    pub accesses: Vec<RecordedAccess>,
    /// The [load](super::Counts::load) of each instruction, in those steps.
    pub loads: Vec<u64>,
    /// Whether its later turns are left out.
    pub is_cut_short: bool,
    /// These are of all of its turns.
    pub footprints: FxHashMap<Stream, Footprint>,
}

impl RecordedBlock {
    pub fn step_count(&self) -> usize {
        self.warps.iter().map(Vec::len).sum()
    }
}

pub(super) struct Recorder {
    pub block: RecordedBlock,
    max_steps: usize,
    /// The block's share of each cache.
    l1: Cache,
    l2: Cache,
}

impl Recorder {
    pub fn new(launch: &Launch, number: u64) -> Self {
        let (chip, resident) = (launch.chip, launch.resident_blocks());
        Self {
            block: RecordedBlock {
                number,
                warps: vec![Vec::new(); launch.warps() as usize],
                ..RecordedBlock::default()
            },
            max_steps: RECORDED_STEPS / resident as usize,
            l1: Cache::new((chip.l1_bytes / resident).saturating_sub(launch.shared_room())),
            l2: Cache::new(chip.l2_bytes / launch.wave_blocks() as u32),
        }
    }

    pub fn finish(mut self, launch: &Launch) -> RecordedBlock {
        let block = &mut self.block;
        block.loads = vec![0; launch.costs.len()];
        for &Step { instruction, access, .. } in block.warps.iter().flatten() {
            let of_access = access.map_or(0, |access| block.accesses[access as usize].pattern.load());
            block.loads[instruction as usize] +=
                u64::from(launch.costs[instruction as usize].slots) + of_access;
        }
        self.block
    }

    /// Stops recording steps if there are enough. It is called when all warps have got equally far.
    pub fn end_round(&mut self) {
        self.block.is_cut_short = self.block.is_cut_short || self.block.step_count() >= self.max_steps;
    }

    #[inline]
    pub fn add(&mut self, warp: &Warp) {
        if !self.block.is_cut_short {
            self.block.warps[warp.number].push(Step {
                instruction: warp.at as u32,
                active: warp.active,
                access: None,
            });
        }
    }

    pub fn add_access(&mut self, warp: &Warp, instruction: &Instruction, lanes: &Lanes, pattern: Pattern) {
        let (l2_sectors, dram_sectors) =
            if pattern.route == Route::Global { self.go_through_caches(instruction, lanes) } else { (0, 0) };
        if !self.block.is_cut_short {
            let access = Some(self.block.accesses.len() as u32);
            self.block.warps[warp.number].push(Step {
                instruction: warp.at as u32,
                active: lanes.mask,
                access,
            });
            self.block.accesses.push(RecordedAccess {
                lanes: lanes.clone(),
                pattern,
                l2_sectors,
                dram_sectors,
            });
        }
    }

    /// Gives [`RecordedAccess::l2_sectors`] and [`RecordedAccess::dram_sectors`].
    fn go_through_caches(&mut self, instruction: &Instruction, lanes: &Lanes) -> (u8, u8) {
        let is_write = !matches!(instruction.op, Op::Load(_));
        let skips_l1 = is_write || instruction.op.access().is_some_and(|access| access.is_volatile);
        let (mut l2_sectors, mut dram_sectors) = (0, 0);
        for offsets in lanes.sorted(lanes.mask, &mut [0; WARP_SIZE]).chunk_by(|a, b| a ^ b < LINE_BYTES) {
            let line = offsets[0] / LINE_BYTES;
            let asked =
                offsets.iter().fold(0, |sectors, offset| sectors | 1 << (offset % LINE_BYTES / SECTOR_BYTES));
            let missed = if skips_l1 { asked } else { self.l1.fetch(lanes.allocation, line, asked) };
            if missed == 0 {
                continue;
            }
            // A request to L2 takes at least as long as two sectors, and a write twice as long as a read.
            l2_sectors += (missed.count_ones().max(2) as u8) << u8::from(is_write);
            // DRAM is read two sectors at a time. The cache's high four bits stand for sectors that are written.
            let wanted =
                if is_write { missed << 4 } else { missed | (missed & 0b0101) << 1 | (missed & 0b1010) >> 1 };
            let moved = self.l2.fetch(lanes.allocation, line, wanted);
            if moved != 0 {
                let footprint = self.block.footprints.entry((lanes.allocation, is_write)).or_default();
                *footprint.lines.entry(line).or_default() |= moved;
                footprint.misses += u64::from(moved.count_ones());
                dram_sectors += moved.count_ones() as u8;
            }
        }
        (l2_sectors, dram_sectors)
    }
}
