//! Puts a machine at any cycle of a run, by restoring the checkpoint before it and running on.

use std::ops::Range;

use cyclelab_trace::{SpanId, Trace};
use cyclelab_vliw::{Checkpoint, Processor};

use crate::replay::{Effects, Location, Run};

/// The fewest cycles between checkpoints. A run from one to the next takes well under a millisecond, even
/// with full bundles.
const INTERVAL: u32 = 8192;

pub(crate) struct Rewinder {
    machine: Processor,
    checkpoints: Vec<Checkpoint>,
    interval: u32,
}

impl Rewinder {
    pub fn new(run: &Run, duration: u32) -> Self {
        // A large memory gets fewer checkpoints, so that they never cost much more than the trace.
        let interval = INTERVAL.max(run.location_count() as u32 / 2);
        let mut machine = run.machine();
        let checkpoint = |cycle: u32| {
            _ = machine.run(cycle.into());
            machine.checkpoint()
        };
        let checkpoints = (0..duration.max(1)).step_by(interval as usize).map(checkpoint).collect();
        Self { machine, checkpoints, interval }
    }

    /// The machine as cycle `cycle` begins. A run that faults must not be taken past its fault.
    pub fn at(&mut self, cycle: u32) -> &mut Processor {
        self.machine
            .restore(&self.checkpoints[((cycle / self.interval) as usize).min(self.checkpoints.len() - 1)]);
        _ = self.machine.run(cycle.into());
        &mut self.machine
    }

    pub fn replay(&mut self, run: &Run, trace: &Trace, cycles: Range<u32>, visit: impl FnMut(&Effects)) {
        run.replay_from(self.at(cycles.start), trace.first_span_from(cycles.start), cycles.end, visit);
    }

    pub fn last_writer(&mut self, run: &Run, trace: &Trace, word: Location, before: u32) -> Option<SpanId> {
        let interval = self.interval;
        let mut starts = (0..before).step_by(interval as usize).rev();
        starts.find_map(|start| self.writers(run, trace, word, start..before.min(start + interval)).pop())
    }

    pub fn next_writer(&mut self, run: &Run, trace: &Trace, word: Location, from: u32) -> Option<SpanId> {
        let interval = self.interval;
        (from..trace.duration).step_by(interval as usize).find_map(|start| {
            self.writers(run, trace, word, start..trace.duration.min(start + interval)).first().copied()
        })
    }

    fn writers(&mut self, run: &Run, trace: &Trace, word: Location, cycles: Range<u32>) -> Vec<SpanId> {
        let mut spans = Vec::new();
        self.replay(run, trace, cycles, |effects| {
            let writers =
                effects.operations.iter().filter(|it| effects.writes(it).any(|written| written == word));
            spans.extend(writers.filter(|_| !effects.is_faulted).map(|operation| operation.span));
        });
        spans
    }
}
