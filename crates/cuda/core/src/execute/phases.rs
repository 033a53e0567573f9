//! Sorts the segments of every block that is run into phases, so that work is timed wherever it lies.
//!
//! A segment belongs to the first phase whose own first segment asks for about the same, for its load.
//! Most kernels have one phase, or a few. One that works differently in late turns, or in some blocks, has more.

use super::segment::{RecordedAccess, Segment, Step};
use crate::chip::{L1_LATENCY, SCHEDULERS};
use crate::kernel::Op;
use crate::launch::Launch;

/// The most phases of one launch. Each costs a replay.
const MAX_PHASES: usize = 24;
/// Past this many phases, another is made only once the segments that are like none have had this share of the load.
/// So the first, light blocks of an irregular kernel do not use them all up.
const EARLY_PHASES: usize = 8;
const UNMATCHED_SHARE: f64 = 0.2;
/// How many times as much of a thing a segment may ask for as its phase does, for the same load.
const ALLOWANCE: f64 = 1.1;
/// How many times as deep as a segment its phase may be, for the same load. A deeper one would time it too slow.
const DEPTH_ALLOWANCE: f64 = 1.5;
/// The cycles of [`Excess`] that are too few to make a new phase, for each unit of a segment's load.
const NEGLIGIBLE_EXCESS: f64 = 0.02;

/// What a segment asks for, as far as that is known without replaying it.
#[derive(Clone, Default)]
struct Mix {
    /// The segment's [load](Segment::load).
    load: u64,
    /// The instructions that it waits for, and for each of the kernel's instructions the sum of its latencies.
    instructions: Vec<u32>,
    latencies: Vec<f64>,
    /// The sum of the latencies in its slowest warp, taken between each barrier and the next.
    depth: f64,
    /// Roughly the cycles that it takes of the arithmetic units, of the load/store unit and of L2.
    busy_cycles: [f64; 3],
}

/// The cycles that a segment asks for beyond those of a phase.
#[derive(Clone, Copy)]
struct Excess {
    /// Other blocks can run during these.
    waiting: f64,
    working: f64,
    /// The depth that the phase has beyond what is allowed, which the segment would pay for needlessly.
    spare_depth: f64,
}

impl Excess {
    /// How unlike the two are, in cycles.
    fn distance(self) -> f64 {
        self.waiting + self.working + self.spare_depth
    }
}

impl Mix {
    /// Becomes the mix of `segment`. It takes time by the segment's steps, and not by the kernel's length.
    fn measure(&mut self, launch: &Launch, segment: &Segment) {
        for instruction in self.instructions.drain(..) {
            self.latencies[instruction as usize] = 0.0;
        }
        let (mut load, mut arithmetic, mut wavefronts, mut l2_sectors) = (0, 0.0, 0, 0);
        let mut depths = Vec::<f64>::new();
        let is_barrier = |step: &Step| launch.kernel.code[step.instruction as usize].op == Op::Barrier;
        for steps in &segment.warps {
            for (interval, steps) in steps.split_inclusive(is_barrier).enumerate() {
                let mut depth = 0.0;
                for step in steps {
                    let cost = &launch.costs[step.instruction as usize];
                    let mut latency = cost.latency;
                    load += u64::from(cost.slots);
                    arithmetic += cost.unit_cycles;
                    if let Some(access) = segment.access_of(*step) {
                        load += access.pattern.load();
                        wavefronts += u64::from(access.pattern.wavefronts);
                        l2_sectors += u64::from(access.l2_sectors);
                        if !launch.kernel.code[step.instruction as usize].outputs.is_empty() {
                            latency = access_latency(launch, access);
                        }
                    }
                    let sum = &mut self.latencies[step.instruction as usize];
                    if *sum == 0.0 && latency > 0.0 {
                        self.instructions.push(step.instruction);
                    }
                    *sum += latency;
                    depth += latency;
                }
                match depths.get_mut(interval) {
                    Some(deepest) => *deepest = deepest.max(depth),
                    None => depths.push(depth),
                }
            }
        }
        // Even an empty block takes time.
        self.load = load.max(1);
        self.depth = depths.iter().sum();
        self.busy_cycles = [
            arithmetic / SCHEDULERS as f64,
            wavefronts as f64 * f64::from(launch.chip.wavefront_cycles),
            l2_sectors as f64,
        ];
    }

    fn excess_over(&self, phase: &Self) -> Excess {
        let scale = self.load as f64 / phase.load as f64;
        let beyond = |own: f64, phases: f64| (own - ALLOWANCE * scale * phases).max(0.0);
        let (mut latency, mut excess_latency) = (0.0, 0.0);
        for &instruction in &self.instructions {
            let own = self.latencies[instruction as usize];
            latency += own;
            excess_latency += beyond(own, phase.latencies[instruction as usize]);
        }
        // Warps wait at the same time, so only the slowest one's part of the latencies counts.
        let waiting = excess_latency * self.depth / f64::max(latency, 1.0);
        let working =
            self.busy_cycles.iter().zip(phase.busy_cycles).map(|(&own, phases)| beyond(own, phases));
        Excess {
            waiting: waiting.max(beyond(self.depth, phase.depth)),
            working: working.fold(0.0, f64::max),
            spare_depth: (scale * phase.depth - DEPTH_ALLOWANCE * self.depth).max(0.0),
        }
    }
}

fn access_latency(launch: &Launch, access: &RecordedAccess) -> f64 {
    let [l2_latency, dram_latency] = launch.chip.latencies;
    match (access.l2_sectors, access.dram_sectors) {
        (0, _) => L1_LATENCY,
        (_, 0) => l2_latency.into(),
        _ => dram_latency.into(),
    }
}

/// The work of some blocks: their load in each phase, and then the two parts of the [`Excess`] of any segments
/// that were like no phase, and were not given one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Amounts([f64; MAX_PHASES + 2]);

impl Amounts {
    const WAITING: usize = MAX_PHASES;
    const WORKING: usize = MAX_PHASES + 1;

    /// The load of all phases together.
    pub fn load(&self) -> f64 {
        self.0[..MAX_PHASES].iter().sum()
    }

    /// The cycles that this takes of a multiprocessor that holds `resident` blocks, given those that a unit of
    /// load takes in each phase.
    pub fn cycles(&self, cycles_per_load: &[f64], resident: usize) -> f64 {
        let in_phases: f64 = self.0.iter().zip(cycles_per_load).map(|(load, cycles)| load * cycles).sum();
        in_phases + self.0[Self::WAITING] / resident as f64 + self.0[Self::WORKING]
    }
}

/// The phases of a launch, and how much of each its blocks have.
#[derive(Default)]
pub(crate) struct Phases {
    /// The first segment of each phase, which is replayed for them all, and its mix.
    pub segments: Vec<Segment>,
    mixes: Vec<Mix>,
    /// The work of all blocks that have ended.
    pub total: Amounts,
    /// For each of the amounts, the work of the block that had the most of it.
    pub heaviest_blocks: [Amounts; MAX_PHASES + 2],
    /// The work of the block that is running, and the mix of its latest segment.
    block: Amounts,
    latest: Mix,
    /// The load of the segments that have been like no phase, since the last one was made.
    unmatched_load: f64,
}

impl Phases {
    pub(super) fn new(launch: &Launch) -> Self {
        Self { latest: Mix { latencies: vec![0.0; launch.costs.len()], ..Mix::default() }, ..Self::default() }
    }

    /// The most load that any of the [heaviest blocks](Self::heaviest_blocks) has.
    pub fn heaviest_load(&self) -> f64 {
        self.heaviest_blocks.iter().map(Amounts::load).fold(1.0, f64::max)
    }

    /// Adds a segment of the running block to its phase, and sets its load and its phase.
    pub(super) fn add(&mut self, launch: &Launch, segment: &mut Segment) {
        self.latest.measure(launch, segment);
        segment.load = self.latest.load;
        segment.phase = self.phase_of_latest().unwrap_or_else(|| {
            self.segments.push(segment.clone());
            self.mixes.push(self.latest.clone());
            self.unmatched_load = 0.0;
            self.mixes.len() - 1
        });
        self.block.0[segment.phase] += segment.load as f64;
    }

    /// The phase that the latest segment joins, unless it is to start one. If it joins one that it is not like, its
    /// block is charged for the excess.
    fn phase_of_latest(&mut self) -> Option<usize> {
        let load = self.latest.load as f64;
        let excesses = self.mixes.iter().map(|mix| self.latest.excess_over(mix));
        if let Some(like) = excesses.clone().position(|excess| excess.distance() <= NEGLIGIBLE_EXCESS * load)
        {
            return Some(like);
        }
        self.unmatched_load += load;
        let is_due = self.unmatched_load > UNMATCHED_SHARE * (self.total.load() + self.block.load());
        let room = if is_due { MAX_PHASES } else { EARLY_PHASES };
        if self.mixes.len() < room {
            return None;
        }
        let (nearest, excess) =
            excesses.enumerate().min_by(|(_, a), (_, b)| a.distance().total_cmp(&b.distance()))?;
        self.block.0[Amounts::WAITING] += excess.waiting;
        self.block.0[Amounts::WORKING] += excess.working;
        Some(nearest)
    }

    pub(super) fn end_block(&mut self) {
        let block = std::mem::take(&mut self.block);
        for (part, amount) in block.0.into_iter().enumerate() {
            self.total.0[part] += amount;
            if amount > self.heaviest_blocks[part].0[part] {
                self.heaviest_blocks[part] = block;
            }
        }
    }
}
