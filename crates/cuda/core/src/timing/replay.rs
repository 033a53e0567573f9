//! Finds how fast one multiprocessor gets through blocks, by replaying some segments of them.

use super::WhatIf;
use super::multiprocessor::{Issue, Multiprocessor, Replayed};
use super::rates::Rates;
use crate::execute::{Segment, Step};
use crate::launch::Launch;

/// The most steps that are replayed, unless one wave of blocks has more.
const REPLAYED_STEPS: usize = 80_000;

/// Replays blocks that are some segments, taken in turn.
pub(super) struct Replayer<'a> {
    launch: &'a Launch,
    segments: Vec<&'a Segment>,
    rates: Rates,
    what_if: WhatIf<'a>,
    /// The steps that it has replayed so far.
    pub steps: usize,
}

/// How fast a multiprocessor runs its part of a grid.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The cycles that a unit of load takes, on average over all waves.
    pub cycles_per_load: f64,
    /// The replay of the whole waves, and the number of its blocks.
    pub replayed: Replayed,
    pub blocks: usize,
}

impl<'a> Replayer<'a> {
    pub fn new(launch: &'a Launch, segments: Vec<&'a Segment>, rates: Rates, what_if: WhatIf<'a>) -> Self {
        Self { launch, segments, rates, what_if, steps: 0 }
    }

    /// How many blocks are replayed: all of one multiprocessor's, or else some whole waves.
    pub fn block_count(&self) -> usize {
        let steps: usize = self.segments.iter().map(|segment| segment.step_count()).sum();
        let steps_per_block = 1 + steps / self.segments.len();
        let resident = self.what_if.resident(self.launch);
        let waves = (REPLAYED_STEPS / (resident * steps_per_block)).max(1);
        self.launch.blocks_per_multiprocessor().min((waves * resident) as u64) as usize
    }

    pub fn pace(&mut self) -> Pace {
        let (all_blocks, blocks) = (self.launch.blocks_per_multiprocessor(), self.block_count());
        let resident = self.what_if.resident(self.launch);
        let replayed = self.steady_replay(blocks, resident);
        // Whole waves take as long as those that were replayed. The last may be partly empty, and is replayed alone.
        let tail = if blocks as u64 == all_blocks { 0 } else { (all_blocks % resident as u64) as usize };
        let mut cycles = replayed.cycles / self.load_of(blocks) * (all_blocks - tail as u64) as f64;
        if tail > 0 {
            cycles += self.steady_replay(tail, resident).cycles / self.load_of(tail) * tail as f64;
        }
        Pace { cycles_per_load: cycles / all_blocks as f64, replayed, blocks }
    }

    /// The cycles that a unit of load takes in a block that has a multiprocessor to itself.
    pub fn lone_cycles_per_load(&mut self) -> f64 {
        self.replay(1, 1, None).cycles / self.load_of(1)
    }

    /// Replays some blocks. If their later turns are left out, they stand for the middle of a long run, and so their
    /// time is what they add when they follow others like them.
    fn steady_replay(&mut self, blocks: usize, resident: usize) -> Replayed {
        let once = self.replay(blocks, resident, None);
        if !self.segments.iter().all(|segment| segment.is_cut_short) {
            return once;
        }
        let twice = self.replay(2 * blocks, resident.min(blocks), None);
        let added_load = self.load_of(2 * blocks) - self.load_of(blocks);
        let added = (twice.cycles - once.cycles) * self.load_of(blocks) / added_load;
        Replayed { cycles: added.max(once.units.into_iter().fold(once.issue.max(once.l2), f64::max)), ..once }
    }

    /// Replays `blocks` blocks, on a multiprocessor that holds `resident` at once.
    pub fn replay(&mut self, blocks: usize, resident: usize, log: Option<&mut Vec<Issue>>) -> Replayed {
        self.steps += self.sum_over(blocks, |segment| segment.step_count() as u64) as usize;
        let demand_of = |segment: &Segment, step: Step| {
            let access = segment.access_of(step);
            let mut demand = self.rates.demand(self.launch, step, access);
            (self.what_if.change)(step, access, &mut demand);
            demand
        };
        Multiprocessor::new(self.launch, &self.segments, resident, self.rates.port_share(), demand_of, log)
            .run(blocks)
    }

    /// The sum of `figure` over the first `blocks` that are replayed.
    pub fn sum_over(&self, blocks: usize, figure: impl Fn(&Segment) -> u64) -> f64 {
        let times = |at: usize| (blocks + self.segments.len() - 1 - at) / self.segments.len();
        let figures =
            self.segments.iter().enumerate().map(|(at, segment)| times(at) as u64 * figure(segment));
        figures.sum::<u64>() as f64
    }

    /// The load of the first `blocks` that are replayed.
    pub fn load_of(&self, blocks: usize) -> f64 {
        self.sum_over(blocks, |segment| segment.load)
    }
}
