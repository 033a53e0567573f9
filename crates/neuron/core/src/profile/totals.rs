//! A modelled run's time, bytes and FLOPs, added up.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::chip::{DMA_ENGINES, MAX_CORES};
use crate::program::Program;
use crate::program::instructions::Work;
use crate::schedule::{Queue, Schedule, Step};
use crate::{Engine, Target};

/// The sums over a modelled run. Times are nanoseconds, with a figure for each of [`Engine::ALL`].
#[derive(Default)]
pub struct Totals {
    target: Target,
    cores: usize,
    nanoseconds: f64,
    /// For each engine, the modelled time for which it was at work on anything.
    pub active: [f64; 6],
    /// For each engine, the modelled time that its work needs in any order: a lower bound on the run's.
    pub least: [f64; 6],
    /// For each engine, the sum of its instructions' modelled times, which may overlap.
    pub(super) summed: [f64; 6],
    pub(super) counts: [u64; 6],
    pub(super) transferred: u64,
    /// The bytes that transfers read from HBM, then those that they write to it.
    pub(super) hbm: [u64; 2],
    pub(super) sbuf: [u64; 2],
    pub(super) spilled: [u64; 2],
    pub(super) model_flops: u64,
    /// The FLOPs that the Tensor engine spends on transposes and broadcasts.
    pub(super) other_flops: u64,
}

/// The FLOPs of a step on the Tensor engine, and whether they are a matmul's.
pub(super) fn flops(program: &Program, step: &Step) -> Option<(u64, bool)> {
    let is_matmul = || program.form(step.op).operation.row().work == Work::Matmul;
    (step.cost.queue == Queue::Tensor).then(|| (program.flops(step.op), is_matmul()))
}

fn union(mut times: Vec<Range<f64>>) -> f64 {
    // No time is negative, so their bits are in the same order.
    times.sort_by_key(|time| time.start.to_bits());
    let add = |(total, end): (f64, f64), time: Range<f64>| {
        (total + (time.end - time.start.max(end)).max(0.0), end.max(time.end))
    };
    times.into_iter().fold((0.0, 0.0), add).0
}

/// The modelled nanoseconds for which any engine is at work, or a transfer is being triggered.
pub(super) fn any_active(schedule: &Schedule) -> f64 {
    let triggers = schedule.steps.iter().filter(|step| step.is_transfer()).map(Step::trigger);
    union(schedule.steps.iter().map(|step| step.work.clone()).chain(triggers).collect())
}

impl Totals {
    /// Adds up the steps of `schedule`, which must have been made from `program`.
    pub fn new(program: &Program, schedule: &Schedule) -> Self {
        let Schedule { target, cores, nanoseconds, .. } = *schedule;
        let mut totals = Self { target, cores, nanoseconds, ..Self::default() };
        // Each engine's times are kept by queue. A queue's are mostly in order already, and so are quick to sort.
        let mut times = Engine::ALL.map(|_| Queue::ALL.map(|_| Vec::new()));
        let mut dma_engines = [0.0; MAX_CORES * DMA_ENGINES];
        let mut triggers = FxHashMap::<_, f64>::default();
        let mut busy = [[0.0; Engine::ALL.len()]; MAX_CORES];
        for step in schedule.steps.iter().filter(|step| !step.is_hoisted()) {
            let mut add = |engine: Engine, time: Range<f64>| {
                totals.counts[engine as usize] += 1;
                totals.summed[engine as usize] += time.end - time.start;
                times[engine as usize][step.cost.queue as usize].push(time);
            };
            add(step.cost.queue.engine(), step.work.clone());
            busy[usize::from(step.cost.core)][step.cost.queue.engine() as usize] += step.cost.busy;
            if step.is_transfer() {
                add(Engine::Sync, step.trigger());
                *triggers.entry(step.cost.pacer()).or_default() += step.cost.busy;
                step.cost.shares().for_each(|(engine, nanoseconds)| dma_engines[engine] += nanoseconds);
                totals.add_transfer(program, step);
            } else if let Some((flops, is_matmul)) = flops(program, step) {
                *if is_matmul { &mut totals.model_flops } else { &mut totals.other_flops } += flops;
            }
        }
        totals.active = times.map(|by_queue| union(by_queue.concat()));
        totals.least =
            Engine::ALL.map(|engine| busy.iter().map(|own| own[engine as usize]).fold(0.0, f64::max));
        totals.least[Engine::Dma as usize] = dma_engines.into_iter().fold(0.0, f64::max);
        totals.least[Engine::Sync as usize] = triggers.into_values().fold(0.0, f64::max);
        totals
    }

    fn add_transfer(&mut self, program: &Program, step: &Step) {
        let bytes = step.cost.bytes();
        self.transferred += bytes;
        if step.cost.queue.is_for_spills() {
            let side = usize::from(step.cost.queue == Queue::Saves);
            self.spilled[side] += bytes;
            self.hbm[side] += bytes;
            self.sbuf[1 - side] += bytes;
            return;
        }
        let form = program.form(step.op);
        for view in program.views(step.op).take(form.operands.len() - form.index_count) {
            let memory = if view.site.is_on_chip() { &mut self.sbuf } else { &mut self.hbm };
            memory[usize::from(view.is_written)] += view.bytes();
        }
    }

    /// Model FLOPs utilisation, from 0 to 1: the matmuls' FLOPs, over what the chip could do with 16-bit
    /// inputs in the modelled time.
    pub fn mfu(&self) -> f64 {
        self.share_of_peak(self.model_flops)
    }

    pub(super) fn share_of_peak(&self, flops: u64) -> f64 {
        flops as f64 / (self.nanoseconds * self.target.peak_flops_per_ns() * self.cores as f64)
    }

    pub(super) fn hbm_bytes(&self) -> f64 {
        (self.hbm[0] + self.hbm[1]) as f64
    }
}
