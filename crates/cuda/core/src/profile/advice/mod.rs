//! Advice. Each piece is worth what the launch gains when it is timed again as if the advice had been taken.

mod grid;
mod memory;
mod warps;

use cyclelab_trace::Advice;

use super::Profile;
use super::timeline::Timeline;
use crate::costs::Cost;
use crate::execute::{Counts, RecordedAccess, Step};
use crate::kernel::{Instruction, Op};
use crate::timing::{Change, Demand, Issue, WhatIf};

/// The least share of a launch's time that advice must save to be given.
const LEAST_GAIN: f64 = 0.02;

/// Says whether a piece of advice is about an instruction.
type Applies<'a> = &'a dyn Fn(&Instruction, &Counts, &Cost) -> bool;

struct Adviser<'a> {
    profile: &'a Profile,
    timeline: &'a Timeline,
    given: Vec<Advice>,
}

pub(super) fn advice(profile: &Profile, timeline: &Timeline) -> Vec<Advice> {
    let mut adviser = Adviser { profile, timeline, given: Vec::new() };
    adviser.on_access_patterns();
    adviser.on_reuse();
    adviser.on_waiting();
    adviser.on_arithmetic();
    adviser.on_the_grid();
    adviser.given.sort_by_key(|advice| std::cmp::Reverse(advice.ticks));
    adviser.given
}

/// Makes a step take only `share` of its scheduler and its unit, as if it were one of fewer.
fn thin(demand: &mut Demand, share: f64) {
    demand.cost.issue_cycles *= share;
    demand.cost.unit_cycles *= share;
    demand.load_store_cycles *= share;
}

fn is_global_load(instruction: &Instruction, counts: &Counts, _: &Cost) -> bool {
    counts.sectors > 0 && matches!(instruction.op, Op::Load(_))
}

impl Adviser<'_> {
    /// The instructions that have run, and that `applies` picks.
    fn picked(&self, applies: Applies) -> Vec<bool> {
        let model = &self.profile.model;
        let all = model.launch.kernel.code.iter().zip(&model.execution.counts).zip(model.launch.costs.iter());
        all.map(|((instruction, counts), cost)| counts.runs > 0 && applies(instruction, counts, cost))
            .collect()
    }

    /// The sum of a figure over the instructions that `applies` picks, for the whole grid.
    fn sum(&self, applies: Applies, figure: fn(&Counts) -> u64) -> u64 {
        let picked = self.picked(applies);
        self.profile.model.total(|at, counts| if picked[at] { figure(counts) } else { 0 }).round() as u64
    }

    /// Gives advice that is worth what `change` gains, when it is made to the instructions that `applies` picks.
    fn try_change(&mut self, words: [&str; 3], applies: Applies, change: Change) {
        self.try_with(WhatIf::NOTHING, words, applies, change);
    }

    fn try_with(&mut self, what_if: WhatIf, words: [&str; 3], applies: Applies, change: Change) {
        let picked = self.picked(applies);
        if picked.contains(&true) {
            let change = |step: Step, access: Option<&RecordedAccess>, demand: &mut Demand| {
                if picked[step.instruction as usize] {
                    change(step, access, demand);
                }
            };
            let timing = self.profile.model.timing_with(WhatIf { change: &change, ..what_if });
            self.give(words, timing.cycles, &picked);
        }
    }

    /// Gives advice that would bring the launch down to `cycles`. With no instruction `picked`, it is about the launch.
    fn give(&mut self, [code, title, explanation]: [&str; 3], cycles: f64, picked: &[bool]) {
        let (model, gain) = (&self.profile.model, self.profile.cycles() - cycles);
        if gain < LEAST_GAIN * self.profile.cycles() {
            return;
        }
        let load = |&at: &usize| {
            let counts = &model.execution.counts[at];
            let slots = counts.runs * u64::from(model.launch.costs[at].slots);
            (slots + counts.wavefronts + counts.sectors, std::cmp::Reverse(at))
        };
        let costliest = (0..picked.len()).filter(|&at| picked[at]).max_by_key(load);
        let is_picked = |issue: &Issue| picked.get(issue.step.instruction as usize) == Some(&true);
        let spans = Vec::from_iter(self.timeline.instructions().filter(|it| is_picked(it.1)).map(|it| it.0));
        let trace = &self.timeline.trace;
        self.given.push(Advice {
            code: code.to_owned(),
            teaser: None,
            title: title.to_owned(),
            explanation: explanation.to_owned(),
            ticks: gain as u64,
            place: costliest.map_or(self.profile.line_at(model.launch.site), |at| self.profile.line_of(at)),
            stretches: if spans.is_empty() {
                std::iter::once(0..trace.duration).collect()
            } else {
                trace.stretches(&spans)
            },
            spans,
        });
    }
}
