//! A launch's modelled time: its sample, replayed on one multiprocessor and scaled to the whole grid, and then held
//! against the phases of all the blocks that were run.

mod dram;
mod multiprocessor;
mod rates;
mod replay;

pub(crate) use self::dram::{Traffic, WarmAllocations, traffic};
use self::multiprocessor::Replayed;
pub(crate) use self::multiprocessor::{Demand, Issue, Stall};
use self::rates::Rates;
use self::replay::{Pace, Replayer};
use crate::execute::{Amounts, Counts, Execution, RecordedAccess, Step};
use crate::launch::Launch;

/// The cycles that L2 takes for each atomic update of one address.
pub(crate) const ATOMIC_CYCLES: f64 = 2.0;
/// By how much the turns and blocks outside the sample may differ from it, as a share, before that changes the time.
const TOLERANCE: f64 = 0.05;
/// The phases' time also stands if it is under this share of the sample's, as when the sample's blocks are the idlest.
const FAR_SHORTER: f64 = 0.8;
/// A phase that is this share of the sample's replay goes at that replay's pace, and needs none of its own.
const NEARLY_ALL: f64 = 0.9;

/// Whether a figure is greater than the sample's by more than the tolerance.
fn is_past(figure: f64, sampled: f64) -> bool {
    figure > (1.0 + TOLERANCE) * sampled
}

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

    fn resident(&self, launch: &Launch) -> usize {
        self.resident_blocks.unwrap_or_else(|| launch.resident_blocks()) as usize
    }
}

/// A launch that has been run: its time, and all that this follows from.
pub(crate) struct Model {
    pub launch: Launch,
    pub execution: Execution,
    pub traffic: Traffic,
    /// Its time with nothing changed.
    pub timing: Timing,
    /// The rates for the sample's replay.
    rates: Rates,
    /// Whether the sample may not speak for all that was run, so that the phases are replayed too.
    is_uneven: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Timing {
    /// The time of the whole launch.
    pub cycles: f64,
    /// For how long each part of the busiest multiprocessor is busy in it.
    pub busy: Replayed,
    /// The least time that the atomic updates of the busiest address take.
    pub atomic_cycles: f64,
    /// The least time that DRAM and those updates allow, however the blocks are run.
    pub memory_cycles: f64,
    /// Whether the time is the sample's, since the rest of what was run takes about as long.
    is_from_sample: bool,
    /// The steps that were replayed to find this.
    pub replayed_steps: usize,
}

impl Model {
    /// Makes the model of a launch, and times it.
    pub fn new(launch: Launch, execution: Execution, traffic: Traffic) -> Self {
        let rates = Rates::new(&launch, traffic.sampled_dram_share);
        let phases = &execution.phases;
        let may_differ = phases.segments.len() > 1
            || is_past(phases.heaviest_load(), execution.mean_sampled_load())
            || is_past(traffic.dram_share, traffic.sampled_dram_share);
        // A sample of short blocks, with no others run, has nothing to be held against.
        let is_sample_alone = execution.blocks_run < launch.grid.count()
            && execution.blocks_run == execution.recorded.len() as u64
            && execution.recorded.iter().all(|block| !block.first_segment.is_cut_short);
        let is_uneven = may_differ && !is_sample_alone;
        let mut model = Self { launch, execution, traffic, timing: Timing::default(), rates, is_uneven };
        model.timing = model.timing_with(WhatIf::NOTHING);
        // Phases that make no difference are not replayed again for each piece of advice.
        model.is_uneven &= !model.timing.is_from_sample;
        model
    }

    /// The share of the launch's blocks that were run.
    pub fn share_run(&self) -> f64 {
        self.execution.blocks_run as f64 / self.launch.grid.count() as f64
    }

    /// The sum of a figure over all instructions, each given by its index, scaled to the whole grid.
    pub fn total(&self, figure: impl Fn(usize, &Counts) -> u64) -> f64 {
        let figures = self.execution.counts.iter().enumerate().map(|(at, counts)| figure(at, counts));
        figures.sum::<u64>() as f64 / self.share_run()
    }

    /// The floating-point operations of the whole grid.
    pub fn flops(&self) -> f64 {
        self.total(|at, counts| counts.active_lanes * u64::from(self.launch.costs[at].flops))
    }

    /// The launch's time if a change were made to it.
    pub fn timing_with(&self, what_if: WhatIf) -> Timing {
        let (launch, execution, chip) = (&self.launch, &self.execution, self.launch.chip);
        let mut replayer = self.sample_replayer(what_if);
        let pace @ Pace { cycles_per_load, replayed, blocks } = replayer.pace();
        let load = execution.mean_sampled_load() * launch.blocks_per_multiprocessor() as f64;
        let heaviest_load = execution.recorded.iter().map(|block| block.load).max().unwrap_or(0);

        // The turns that were replayed may not move their share, so DRAM's time is that of the whole estimate.
        let unchanged_dram = self.rates.dram_sector_cycles
            * replayer.sum_over(blocks, |segment| {
                segment.accesses.iter().map(|access| u64::from(access.dram_sectors)).sum()
            });
        let dram = chip.dram_cycles(self.traffic.bytes)
            * if unchanged_dram > 0.0 { (replayed.dram / unchanged_dram).min(1.0) } else { 1.0 };
        let dram_cycles = dram + if dram > 0.0 { chip.latencies[1].into() } else { 0.0 };
        let atomic_cycles =
            if what_if.has_contention { ATOMIC_CYCLES * execution.contended_updates } else { 0.0 };
        let memory_cycles = dram_cycles.max(atomic_cycles);
        let sampled = (cycles_per_load * load.max(heaviest_load as f64)).max(memory_cycles);

        let (by_phases, phase_steps) =
            if self.is_uneven { self.cycles_by_phases(what_if, pace) } else { (sampled, 0) };
        let checked = by_phases.max(memory_cycles).max(chip.dram_cycles(self.traffic.least_bytes));
        let is_from_sample = !is_past(checked, sampled) && checked >= FAR_SHORTER * sampled;
        let mean_load = if is_from_sample {
            execution.mean_sampled_load()
        } else {
            execution.phases.total.load() / execution.blocks_run as f64
        };
        let scale = mean_load * launch.blocks_per_multiprocessor() as f64 / replayer.load_of(blocks);
        let busy = Replayed {
            cycles: if is_from_sample { sampled } else { checked },
            issue: replayed.issue * scale,
            units: replayed.units.map(|cycles| cycles * scale),
            l2: replayed.l2 * scale,
            dram,
        };
        Timing {
            cycles: chip.launch_cycles() + busy.cycles,
            busy,
            atomic_cycles,
            memory_cycles,
            is_from_sample,
            replayed_steps: replayer.steps + phase_steps,
        }
    }

    /// Replays the sample for the profiler, for at most this many waves, and adds each issue to `log`. It gives the
    /// number of the blocks too.
    pub fn logged_replay(&self, max_waves: usize, log: &mut Vec<Issue>) -> (Replayed, usize) {
        let mut replayer = self.sample_replayer(WhatIf::NOTHING);
        let resident = self.launch.resident_blocks() as usize;
        let blocks = replayer.block_count().min(max_waves * resident);
        (replayer.replay(blocks, resident, Some(log)), blocks)
    }

    fn sample_replayer<'a>(&'a self, what_if: WhatIf<'a>) -> Replayer<'a> {
        let segments = self.execution.recorded.iter().map(|block| &block.first_segment).collect();
        Replayer::new(&self.launch, segments, self.rates, what_if)
    }

    /// The time of a grid of blocks like all those that were run, and the steps that were replayed to find it.
    ///
    /// Each phase goes at the pace of its own replay, so a kernel gains nothing by doing its real work where the
    /// sample does not look. The time is that of a multiprocessor's share of the work, or that of the longest block
    /// with a multiprocessor to itself, if that is more. `sampled` is the sample's pace.
    fn cycles_by_phases(&self, what_if: WhatIf, sampled: Pace) -> (f64, usize) {
        let (launch, phases) = (&self.launch, &self.execution.phases);
        let blocks_run = self.execution.blocks_run as f64;
        let rates = Rates::new(launch, self.traffic.dram_share);
        let (mut shared_paces, mut lone_paces, mut steps) = (Vec::new(), Vec::new(), 0);
        let sample = self.sample_replayer(what_if);
        for (phase, segment) in phases.segments.iter().enumerate() {
            let mut replayer = Replayer::new(launch, vec![segment], rates, what_if);
            let load_in_sample =
                sample.sum_over(sampled.blocks, |it| if it.phase == phase { it.load } else { 0 });
            let is_sampled = load_in_sample >= NEARLY_ALL * sample.load_of(sampled.blocks)
                && !is_past(self.traffic.dram_share, self.traffic.sampled_dram_share);
            let pace = if is_sampled { sampled } else { replayer.pace() };
            shared_paces.push(pace.cycles_per_load);
            lone_paces.push(replayer.lone_cycles_per_load());
            steps += replayer.steps;
        }
        let mean_block = phases.total.cycles(&shared_paces, what_if.resident(launch)) / blocks_run;
        let lone_cycles = |block: &Amounts| block.cycles(&lone_paces, 1);
        let longest_block = phases.heaviest_blocks.iter().map(lone_cycles).fold(0.0, f64::max);
        (longest_block.max(mean_block * launch.blocks_per_multiprocessor() as f64), steps)
    }
}
