//! Answers the profiler's questions about one launch.

use std::ops::Range;

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::{
    Breakdown, Features, Gap, GapCause, Insights, Inspector, LaneMap, Operand, Retimed, SpanId, Trace,
    overlap,
};

use super::timeline::{Timeline, words_for};
use super::{Profile, advice, lanes, limits, tables};
use crate::costs::Cost;
use crate::execute::Step;
use crate::timing::{Demand, Issue, Stall, WhatIf};

pub(super) struct LaunchInspector {
    profile: Profile,
    timeline: Timeline,
}

impl LaunchInspector {
    pub fn new(profile: Profile) -> Self {
        Self { timeline: Timeline::new(&profile), profile }
    }

    fn meaning(&self, span: SpanId) -> (&Issue, Option<Stall>) {
        let (issue, stall) = self.timeline.meanings[span as usize];
        (&self.timeline.issues[issue], stall)
    }

    /// What the kernel calls the memory of an issue that is an access.
    fn memory_of(&self, issue: &Issue) -> Option<&str> {
        let model = &self.profile.model;
        Some(&model.execution.used.get(&issue.access(model)?.lanes.allocation)?.name)
    }
}

impl Inspector for LaunchInspector {
    fn trace(&self) -> &Trace {
        &self.timeline.trace
    }

    fn features(&self) -> Features {
        Features {
            has_machine: true,
            can_retime: true,
            profiler: "Nsight Compute".to_owned(),
            ..Features::default()
        }
    }

    fn label(&self, span: SpanId) -> String {
        let (issue, stall) = self.meaning(span);
        let name = issue.name(&self.profile.model);
        let instruction = self.memory_of(issue).map_or(name.to_owned(), |memory| format!("{name}: {memory}"));
        stall.map_or(instruction.clone(), |stall| format!("{}, before {instruction}", words_for(stall).0))
    }

    fn describe(&mut self, span: SpanId) -> (Vec<(String, String)>, Vec<Operand>) {
        let (model, (issue, stall)) = (&self.profile.model, self.meaning(span));
        let (launch, at) = (&model.launch, issue.step.instruction as usize);
        let block = launch.grid.name_of(model.execution.recorded[issue.block].number);
        let mut facts = Vec::from_iter(stall.map(|stall| ("Stall", words_for(stall).1.to_owned())));
        facts.push(("Warp", format!("{} of sampled block {block}", issue.warp % launch.warps() as usize)));
        facts.push(("Active lanes", grouped(issue.step.active.count_ones())));
        if stall.is_none() && launch.costs[at].slots > 1 {
            facts.push(("Machine instructions", grouped(launch.costs[at].slots)));
        }
        if stall.is_none() && !launch.kernel.code[at].outputs.is_empty() {
            let latency = (issue.done - issue.stalls[2].1).round() as u64;
            facts.push(("Result after", count(latency, "modelled cycle")));
        }
        (facts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(), Vec::new())
    }

    fn explain_gap(&mut self, _track: u16, _time: u32) -> Option<Gap> {
        let explanation =
            "No warp is here. A block's room goes to the next only once all of its warps have ended."
                .to_owned();
        Some(Gap { cause: GapCause::Overhead, explanation, candidate: None, blocker: None })
    }

    fn insights(&mut self) -> Insights {
        let (profile, model) = (&self.profile, &self.profile.model);
        let mut tables = vec![tables::lines(profile, &self.timeline), tables::occupancy(profile)];
        if profile.launches.len() > 1 {
            tables.push(tables::launches(profile));
        }
        Insights {
            bounds: limits::bounds(model),
            advice: advice::advice(profile, &self.timeline),
            roofline: limits::roofline(model),
            metrics: limits::metrics(model),
            tables,
            ..Insights::default()
        }
    }

    fn breakdown(&self, range: Range<u32>) -> Option<Breakdown> {
        let mut parts = Vec::<(String, f64)>::new();
        for (span, (_, stall)) in self.trace().spans.iter().zip(&self.timeline.meanings) {
            let (name, ticks) =
                (stall.map_or("issuing", |stall| words_for(stall).0), overlap(&span.time(), &range));
            match parts.iter_mut().find(|(known, _)| known == name) {
                _ if ticks == 0 => {}
                Some((_, total)) => *total += f64::from(ticks),
                None => parts.push((name.to_owned(), ticks.into())),
            }
        }
        let total: f64 = parts.iter().map(|(_, ticks)| ticks).sum();
        parts.iter_mut().for_each(|(_, ticks)| *ticks *= range.len() as f64 / total);
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        (!parts.is_empty()).then(|| Breakdown { engine: "average warp".to_owned(), parts })
    }

    fn retime_without(&mut self, spans: &[SpanId]) -> Option<Retimed> {
        let model = &self.profile.model;
        let mut is_free = vec![false; model.launch.costs.len()];
        for (issue, _) in spans.iter().map(|&span| self.meaning(span)).filter(|(_, stall)| stall.is_none()) {
            is_free[issue.step.instruction as usize] = true;
        }
        let change = |step: Step, _: Option<&_>, demand: &mut Demand| {
            if is_free[step.instruction as usize] {
                demand.cost = Cost::FREE;
            }
        };
        let method =
            "The launch was modelled again, as if those instructions cost nothing in any warp.".to_owned();
        let ticks = model.timing_with(WhatIf { change: &change, ..WhatIf::NOTHING }).cycles.round() as u64;
        Some(Retimed { ticks, method })
    }

    fn lanes(&self, span: SpanId) -> Option<LaneMap> {
        let (model, (issue, _)) = (&self.profile.model, self.meaning(span));
        let instruction = &model.launch.kernel.code[issue.step.instruction as usize];
        Some(lanes::lane_map(issue.access(model)?, instruction, self.memory_of(issue)?))
    }
}

/// The inspector of a run that has no launch.
#[derive(Default)]
pub(super) struct Empty(Trace);

impl Inspector for Empty {
    fn trace(&self) -> &Trace {
        &self.0
    }

    fn label(&self, _span: SpanId) -> String {
        String::new()
    }

    fn describe(&mut self, _span: SpanId) -> (Vec<(String, String)>, Vec<Operand>) {
        Default::default()
    }
}
