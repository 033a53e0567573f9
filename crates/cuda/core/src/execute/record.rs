//! Records what each block's warps do, a segment at a time, for the timing to replay.

use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::pattern::{LINE_BYTES, Lanes, Pattern, Route};
use super::phases::Phases;
use super::segment::{RecordedAccess, Segment, Step};
use super::warp::{Status, Warp};
use crate::kernel::{Instruction, Op};
use crate::launch::{Launch, WARP_SIZE};
use crate::memory::SECTOR_BYTES;

/// The steps in one segment of each of the blocks that a multiprocessor holds at once, all together.
const SEGMENT_STEPS: usize = 120_000;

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

/// A block of the sample.
#[derive(Default)]
pub(crate) struct RecordedBlock {
    pub number: u64,
    pub first_segment: Segment,
    /// The [load](Segment::load) and the footprints of all of its segments.
    pub load: u64,
    pub footprints: FxHashMap<Stream, Footprint>,
}

pub(super) struct Recorder<'a> {
    launch: &'a Launch,
    /// The steps of the running block since its last segment ended, and how many of them make a segment.
    segment: Segment,
    max_steps: usize,
    /// The running block's share of each cache.
    l1: Cache,
    l2: Cache,
    /// The running block, if it is in the sample.
    sampled: Option<RecordedBlock>,
    /// The blocks of the sample that have ended.
    pub recorded: Vec<RecordedBlock>,
    pub phases: Phases,
    /// The sectors that all blocks have missed in their shares of L2.
    pub missed_sectors: u64,
}

impl<'a> Recorder<'a> {
    pub fn new(launch: &'a Launch) -> Self {
        let (chip, resident) = (launch.chip, launch.resident_blocks());
        Self {
            launch,
            segment: Segment { warps: vec![Vec::new(); launch.warps() as usize], ..Segment::default() },
            max_steps: SEGMENT_STEPS / resident as usize,
            l1: Cache::new((chip.l1_bytes / resident).saturating_sub(launch.shared_room())),
            l2: Cache::new(chip.l2_bytes / launch.wave_blocks() as u32),
            sampled: None,
            recorded: Vec::new(),
            phases: Phases::new(launch),
            missed_sectors: 0,
        }
    }

    /// Makes the block that is about to run one of the sample.
    pub fn sample(&mut self, number: u64) {
        self.sampled = Some(RecordedBlock { number, ..RecordedBlock::default() });
    }

    pub fn is_sampling(&self) -> bool {
        self.sampled.is_some()
    }

    /// Ends the segment if it has enough steps, and says whether it did. It is called when all warps have got
    /// equally far.
    pub fn end_round(&mut self, warps: &[Warp]) -> bool {
        let is_full = self.segment.step_count() >= self.max_steps;
        if is_full {
            self.end_segment(true);
            // A warp that waits at a barrier must wait there in a replay of the next segment too.
            warps.iter().filter(|warp| warp.status == Status::AtBarrier).for_each(|warp| self.add(warp));
        }
        is_full
    }

    pub fn end_block(&mut self) {
        self.end_segment(false);
        self.phases.end_block();
        self.recorded.extend(self.sampled.take());
        self.l1.clear();
        self.l2.clear();
    }

    fn end_segment(&mut self, is_cut_short: bool) {
        self.segment.is_cut_short = is_cut_short;
        self.phases.add(self.launch, &mut self.segment);
        if let Some(block) = &mut self.sampled {
            if block.load == 0 {
                block.first_segment = self.segment.clone();
            }
            block.load += self.segment.load;
        }
        self.segment.warps.iter_mut().for_each(Vec::clear);
        self.segment.accesses.clear();
    }

    #[inline]
    pub fn add(&mut self, warp: &Warp) {
        let step = Step { instruction: warp.at as u32, active: warp.active, access: None };
        self.segment.warps[warp.number].push(step);
    }

    pub fn add_access(&mut self, warp: &Warp, instruction: &Instruction, lanes: &Lanes, pattern: Pattern) {
        let (l2_sectors, dram_sectors) =
            if pattern.route == Route::Global { self.go_through_caches(instruction, lanes) } else { (0, 0) };
        let access = Some(self.segment.accesses.len() as u32);
        let step = Step { instruction: warp.at as u32, active: lanes.mask, access };
        self.segment.warps[warp.number].push(step);
        let recorded = RecordedAccess { lanes: lanes.clone(), pattern, l2_sectors, dram_sectors };
        self.segment.accesses.push(recorded);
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
            dram_sectors += moved.count_ones() as u8;
            if let Some(block) = self.sampled.as_mut().filter(|_| moved != 0) {
                let footprint = block.footprints.entry((lanes.allocation, is_write)).or_default();
                *footprint.lines.entry(line).or_default() |= moved;
                footprint.misses += u64::from(moved.count_ones());
            }
        }
        self.missed_sectors += u64::from(dram_sectors);
        (l2_sectors, dram_sectors)
    }
}
