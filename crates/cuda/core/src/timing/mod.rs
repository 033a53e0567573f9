//! A launch's modelled time: its sample, replayed on one multiprocessor and scaled to the whole grid.

mod cache;
mod costs;
mod dram;
mod multiprocessor;

pub(crate) use self::cache::Cache;
pub(crate) use self::costs::{Cost, Unit, costs};
pub(crate) use self::dram::{Traffic, WarmAllocations, traffic};
use self::multiprocessor::Multiprocessor;
pub(crate) use self::multiprocessor::{Demand, Issue, Replayed, SCHEDULERS, Stall};
use crate::execute::{Execution, RecordedAccess, RecordedBlock, Route, Step, Tally};
use crate::kernel::Op;
use crate::launch::Launch;
use crate::memory::SECTOR_BYTES;

/// The most steps that are replayed, unless one wave of blocks has more.
const REPLAYED_STEPS: usize = 80_000;
/// The most bytes that one multiprocessor takes from L2 in a cycle.
const L2_PORT_BYTES: f64 = 64.0;
/// The cycles that L2 takes for each atomic update of one address.
pub(crate) const ATOMIC_CYCLES: f64 = 2.0;
/// By how much the blocks outside the sample may differ from it, as a share, before that changes the time.
const TOLERANCE: f64 = 0.05;
/// An instruction counts as replayed if its share of the whole launch is within this many times its share of the replay.
const SCARCE: f64 = 3.0;

/// Changes what a step asks for.
pub(crate) type Change<'a> = &'a dyn Fn(Step, Option<&RecordedAccess>, &mut Demand);

/// A change to a kernel that is timed as if it had been made.
#[derive(Clone, Copy)]
pub(crate) struct WhatIf<'a> {
    pub change: Change<'a>,
    /// The blocks that a multiprocessor holds, in place of those that fit.
    pub resident_blocks: Option<u32>,
    /// Whether atomic updates of one address still have to take turns.
    pub has_contention: bool,
}

impl WhatIf<'_> {
    pub const NOTHING: Self = Self { change: &|_, _, _| {}, resident_blocks: None, has_contention: true };
}

/// All that a launch's time follows from.
pub(crate) struct Model {
    pub launch: Launch,
    pub execution: Execution,
    pub traffic: Traffic,
}

#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// The time of the whole launch.
    pub cycles: f64,
    /// For how long each part of the busiest multiprocessor is busy in it.
    pub busy: Replayed,
    /// The least time that the atomic updates of the busiest address take.
    pub atomic_cycles: f64,
    /// The least time that DRAM and those updates allow, however the blocks are run.
    pub memory_cycles: f64,
    /// The steps that were replayed to find this.
    pub replayed_steps: usize,
}

impl Model {
    pub fn timing(&self, what_if: WhatIf) -> Timing {
        let (launch, execution) = (&self.launch, &self.execution);
        let resident = what_if.resident_blocks.unwrap_or(launch.resident_blocks()) as usize;
        let blocks = launch.blocks_per_multiprocessor();
        let replayed_blocks = self.replayed_blocks(resident);
        let replayed = self.steady_replay(what_if, replayed_blocks);
        // Whole waves take as long as those that were replayed. The last may be partly empty, and is replayed alone.
        let tail = if replayed_blocks as u64 == blocks { 0 } else { blocks % resident as u64 };
        let tail_cycles = match tail as usize {
            0 => 0.0,
            tail => {
                self.steady_replay(what_if, tail).cycles * self.block_load(replayed_blocks)
                    / self.block_load(tail)
            }
        };
        let block_cycles =
            (replayed.cycles * (blocks - tail) as f64 / replayed_blocks as f64 + tail_cycles) / blocks as f64;
        let cycles_per_load = block_cycles / self.block_load(replayed_blocks);

        let scale = self.mean_load(&execution.sample) * blocks as f64
            / (self.block_load(replayed_blocks) * replayed_blocks as f64);
        let Replayed { issue, units, l2, dram, .. } = replayed;
        let mut busy = Replayed {
            cycles: 0.0,
            issue: issue * scale,
            units: units.map(|it| it * scale),
            l2: l2 * scale,
            dram: 0.0,
        };
        // The turns that were replayed may not move their share, so DRAM's time is that of the whole estimate.
        let unchanged = self.dram_cycles_of(replayed_blocks);
        busy.dram = launch.chip.dram_cycles(self.traffic.bytes)
            * if unchanged > 0.0 { (dram / unchanged).min(1.0) } else { 1.0 };

        let atomic_cycles =
            if what_if.has_contention { ATOMIC_CYCLES * execution.contended_updates } else { 0.0 };
        let dram_cycles = busy.dram + if busy.dram > 0.0 { launch.chip.latencies[1].into() } else { 0.0 };
        let memory_cycles = dram_cycles.max(atomic_cycles);
        let sampled = self.scaled(cycles_per_load, &execution.sample).max(memory_cycles);
        let checked = self
            .scaled(cycles_per_load, &execution.all)
            .max(launch.chip.dram_cycles(self.traffic.least_bytes));
        busy.cycles = if checked > (1.0 + TOLERANCE) * sampled { checked } else { sampled };
        let replayed_steps = 3 * (replayed_blocks + tail as usize) * self.steps_per_block();
        Timing {
            cycles: launch.chip.launch_cycles() + busy.cycles,
            busy,
            atomic_cycles,
            memory_cycles,
            replayed_steps,
        }
    }

    fn steps_per_block(&self) -> usize {
        let recorded = &self.execution.recorded;
        1 + recorded.iter().map(RecordedBlock::step_count).sum::<usize>() / recorded.len()
    }

    /// How many blocks are replayed: all of one multiprocessor's, or else some whole waves.
    pub fn replayed_blocks(&self, resident: usize) -> usize {
        let waves = (REPLAYED_STEPS / (resident * self.steps_per_block())).max(1);
        self.launch.blocks_per_multiprocessor().min((waves * resident) as u64) as usize
    }

    /// Replays some blocks. If their later turns are left out, they stand for the middle of a long run, and so their
    /// time is what they add when they follow others like them.
    fn steady_replay(&self, what_if: WhatIf, blocks: usize) -> Replayed {
        let once = self.replay(what_if, blocks, None);
        if !self.execution.recorded.iter().all(|block| block.is_cut_short) {
            return once;
        }
        let resident = what_if.resident_blocks.unwrap_or(self.launch.resident_blocks()).min(blocks as u32);
        let twice = self.replay(WhatIf { resident_blocks: Some(resident), ..what_if }, 2 * blocks, None);
        let added = (twice.cycles - once.cycles) * self.block_load(blocks)
            / (2.0 * self.block_load(2 * blocks) - self.block_load(blocks));
        Replayed { cycles: added.max(once.units.into_iter().fold(once.issue.max(once.l2), f64::max)), ..once }
    }

    pub fn replay(&self, what_if: WhatIf, blocks: usize, log: Option<&mut Vec<Issue>>) -> Replayed {
        let (launch, rates) = (&self.launch, self.rates());
        let demand_of = |block: &RecordedBlock, step: Step| {
            let access = step.access.map(|access| &block.accesses[access as usize]);
            let mut demand = rates.demand(launch, step, access);
            (what_if.change)(step, access, &mut demand);
            demand
        };
        let resident = what_if.resident_blocks.unwrap_or(launch.resident_blocks()) as usize;
        let port_share = f64::from(SECTOR_BYTES) / L2_PORT_BYTES / rates.l2_sector_cycles;
        Multiprocessor::new(launch, &self.execution.recorded, resident, port_share, demand_of, log)
            .run(blocks)
    }

    /// The sum of `figure` over the first `blocks` that are replayed, which are the recorded ones in turn.
    fn sum_over(&self, blocks: usize, figure: impl Fn(&RecordedBlock) -> u64) -> f64 {
        let recorded = &self.execution.recorded;
        let times = |at: usize| (blocks + recorded.len() - 1 - at) / recorded.len();
        recorded.iter().enumerate().map(|(at, block)| times(at) as u64 * figure(block)).sum::<u64>() as f64
    }

    /// The mean load of the recorded turns of the first `blocks` that are replayed.
    fn block_load(&self, blocks: usize) -> f64 {
        (self.sum_over(blocks, |block| block.loads.iter().sum()) / blocks as f64).max(1.0)
    }

    fn mean_load(&self, tally: &Tally) -> f64 {
        (tally.load as f64 / tally.blocks as f64).max(1.0)
    }

    fn dram_cycles_of(&self, blocks: usize) -> f64 {
        self.rates().dram_sector_cycles
            * self.sum_over(blocks, |block| {
                block.accesses.iter().map(|access| u64::from(access.dram_sectors)).sum()
            })
    }

    /// The time of a whole grid of blocks like those of `tally`, if a unit of their load takes `cycles_per_load`.
    ///
    /// That rate is known only for the instructions that were replayed. The rest count at no less than a cycle, so
    /// a kernel gains nothing by doing its real work where the sample does not look.
    fn scaled(&self, cycles_per_load: f64, tally: &Tally) -> f64 {
        let recorded = &self.execution.recorded;
        let replayed_load = |at: usize| recorded.iter().map(|block| block.loads[at]).sum::<u64>() as f64;
        let replayed_total = recorded.iter().flat_map(|block| &block.loads).sum::<u64>().max(1) as f64;
        let loads =
            tally.counts.iter().zip(self.launch.costs.iter()).map(|(counts, cost)| counts.load(cost) as f64);
        let excess = loads.enumerate().map(|(at, load)| {
            (load / tally.load.max(1) as f64 - SCARCE * replayed_load(at) / replayed_total).max(0.0)
        });
        let unseen = (excess.sum::<f64>() - TOLERANCE).max(0.0);
        let rate = cycles_per_load + unseen * (1.0 - cycles_per_load).max(0.0);
        rate * (self.mean_load(tally) * self.launch.blocks_per_multiprocessor() as f64)
            .max(tally.heaviest_block as f64)
    }

    fn rates(&self) -> Rates {
        let (launch, chip) = (&self.launch, self.launch.chip);
        // The multiprocessors that have work share the bandwidth.
        let sharers = launch.grid.count() as f64 / launch.blocks_per_multiprocessor() as f64;
        let recorded = &self.execution.recorded;
        let misses = recorded
            .iter()
            .flat_map(|block| block.footprints.values())
            .map(|footprint| footprint.misses)
            .sum::<u64>();
        let unshared_bytes =
            (misses * u64::from(SECTOR_BYTES)) as f64 / recorded.len() as f64 * launch.grid.count() as f64;
        let dram_share = (self.traffic.bytes / unshared_bytes.max(1.0)).min(1.0);
        let spilled = f64::from(launch.spilled_registers()) / f64::from(launch.kernel.registers_needed);
        Rates {
            l2_sector_cycles: f64::from(SECTOR_BYTES)
                / (chip.l2_bytes_per_cycle / sharers).min(L2_PORT_BYTES),
            dram_sector_cycles: chip.dram_cycles(f64::from(SECTOR_BYTES) * sharers) * dram_share,
            dram_share,
            spill_cycles: spilled * f64::from(chip.access_cycles),
        }
    }
}

/// What one multiprocessor pays for memory in a launch.
struct Rates {
    l2_sector_cycles: f64,
    /// The cycles for a sector that a block misses in its share of L2, on average.
    dram_sector_cycles: f64,
    /// The share of those misses that reach DRAM, because no other block or launch has fetched them.
    dram_share: f64,
    /// The cycles of the load/store unit that spilled registers add to each float instruction, on average.
    spill_cycles: f64,
}

impl Rates {
    #[inline]
    fn demand(&self, launch: &Launch, step: Step, access: Option<&RecordedAccess>) -> Demand {
        let (chip, cost) = (launch.chip, launch.costs[step.instruction as usize]);
        let load_store_cycles = match cost.unit {
            Unit::LoadStore => chip.access_cycles.into(),
            Unit::Float => self.spill_cycles,
            _ => 0.0,
        };
        let mut demand = Demand {
            cost,
            route: None,
            load_store_cycles,
            l2_cycles: 0.0,
            dram_cycles: 0.0,
            dram_chance: 0.0,
            is_prefetched: false,
        };
        let Some(&RecordedAccess { pattern, l2_sectors, dram_sectors, .. }) = access else { return demand };
        // An atomic on shared memory reads and then writes, and a constant that all lanes share is just an operand.
        let is_atomic = matches!(launch.kernel.code[step.instruction as usize].op, Op::Atomic(..));
        let passes = u32::from(pattern.wavefronts) << u32::from(is_atomic && pattern.route == Route::Shared);
        if pattern.route == Route::Constant && passes == 1 {
            demand.cost = Cost::FREE;
        }
        demand.route = Some(pattern.route);
        demand.load_store_cycles = chip.access_cycles.max(passes * chip.wavefront_cycles).into();
        demand.l2_cycles = f64::from(l2_sectors) * self.l2_sector_cycles;
        demand.dram_cycles = f64::from(dram_sectors) * self.dram_sector_cycles;
        demand.dram_chance = if dram_sectors > 0 { self.dram_share } else { 0.0 };
        demand
    }
}
