//! A schedule as the profiler sees it: a trace, and answers about it.

mod advice;
mod describe;
mod metrics;
mod occupancy;
mod overlap;
mod tensor_engine;
mod tiles;
mod timeline;
mod totals;
mod transfers;

use std::ops::Range;

use cyclelab_trace::{
    Bound, Breakdown, Chart, ChartKind, DependenceKind, Element, Features, Gap, GapCause, GapTotals,
    Insights, Inspector, Lineage, Operand, Retimed, SpanId, TensorUse, TileValues, Trace,
};
pub use tiles::Inputs;
pub use totals::Totals;

use self::advice::Adviser;
use self::tiles::Tiles;
use self::timeline::Timeline;
use crate::schedule::{Rules, Step, StepId, Wait};
use crate::{Engine, Program, Schedule, lineage};

/// A program's modelled run as a trace, which answers the viewer's questions as an [`Inspector`].
pub struct Profile {
    program: Program,
    schedule: Schedule,
    timeline: Timeline,
    tiles: Option<Tiles>,
}

impl Profile {
    /// Lays out the trace of `schedule`, which must have been made from `program`.
    pub fn new(program: Program, schedule: Schedule) -> Self {
        Self { timeline: Timeline::new(&program, &schedule), program, schedule, tiles: None }
    }

    /// Lets the profile show the values of its tiles, on these inputs.
    pub fn with_inputs(self, inputs: Inputs) -> Self {
        Self { tiles: Some(Tiles::new(inputs)), ..self }
    }

    /// The lower bounds on the run's time, the highest first. No engine can work during the launch, so each
    /// one's bound includes that.
    fn bounds(&self, totals: &Totals) -> Vec<Bound> {
        let launch = self.schedule.target.launch_nanoseconds();
        let bound = |name: String, nanoseconds: f64, working: String| Bound {
            name,
            ticks: self.timeline.ticks(nanoseconds).into(),
            working,
        };
        let of_engine = |engine: Engine| {
            let work = match engine {
                Engine::Dma => "the busiest DMA engine's transfers",
                Engine::Sync => "the gaps between triggers on the busiest queue",
                Engine::Tensor | Engine::Vector | Engine::Scalar | Engine::GpSimd => "its instructions",
            };
            let least = totals.least[engine as usize];
            let working = format!("{} for {work}, and the launch", self.timeline.length(least));
            let nanoseconds = if least > 0.0 { least + launch } else { 0.0 };
            bound(format!("{} engine", engine.name()), nanoseconds, working)
        };
        let mut bounds = Engine::ALL.map(of_engine).to_vec();
        let working = "the fixed time before and after every kernel".to_owned();
        bounds.push(bound("launch".to_owned(), launch, working));
        bounds.sort_by_key(|bound| std::cmp::Reverse(bound.ticks));
        bounds
    }

    fn step(&self, span: SpanId) -> &Step {
        self.schedule.step(self.timeline.steps[span as usize])
    }

    /// The tick at which the launch ends and the first instruction may start.
    fn launch_end(&self) -> u32 {
        self.timeline.ticks(self.schedule.target.launch().prologue)
    }

    /// Why the track of `span` was empty before it.
    fn cause_before(&self, span: SpanId) -> GapCause {
        match self.step(span).wait {
            Wait::Data(_) => GapCause::Waiting,
            Wait::Reuse(_) => GapCause::Reuse,
            Wait::Launch | Wait::Queue(_) | Wait::Lock(_) => GapCause::Overhead,
        }
    }

    fn gap_totals(&self) -> Vec<GapTotals> {
        let trace = &self.timeline.trace;
        let mut totals: Vec<_> = (0..trace.groups.len() as u16)
            .map(|group| GapTotals { group, by_cause: Default::default() })
            .collect();
        let mut add = |track: usize, cause: GapCause, ticks: u32| {
            totals[usize::from(trace.tracks[track].group)].by_cause[cause as usize] += u64::from(ticks);
        };
        let launch = self.launch_end();
        let mut ends = vec![launch; trace.tracks.len()];
        for (id, span) in (0..).zip(&trace.spans) {
            let end = std::mem::replace(&mut ends[usize::from(span.track)], span.end());
            add(span.track.into(), self.cause_before(id), span.start.saturating_sub(end));
        }
        for (track, end) in ends.into_iter().enumerate() {
            add(track, GapCause::Overhead, launch);
            add(track, GapCause::NothingLeft, trace.duration.saturating_sub(end));
        }
        totals
    }
}

impl Inspector for Profile {
    fn trace(&self) -> &Trace {
        &self.timeline.trace
    }

    fn features(&self) -> Features {
        Features {
            has_machine: true,
            has_tensors: true,
            can_retime: true,
            profiler: "Neuron Explorer".to_owned(),
            has_state: false,
            has_tiles: self.tiles.is_some(),
            are_regions_tensors: true,
            are_links_launches: false,
            charts: vec![ChartKind::Memory, ChartKind::TransferEngines],
        }
    }

    fn label(&self, span: SpanId) -> String {
        let trigger = if self.trace().kind(span).group == Engine::Sync as u16 { "trigger " } else { "" };
        format!("{trigger}{}", describe::label(&self.program, &self.schedule, self.step(span)))
    }

    fn describe(&mut self, span: SpanId) -> (Vec<(String, String)>, Vec<Operand>) {
        describe::facts(&self.program, &self.schedule, self.step(span))
    }

    fn explain_gap(&mut self, track: u16, time: u32) -> Option<Gap> {
        let trace = &self.timeline.trace;
        let candidate =
            (trace.first_span_from(time)..trace.span_ids().end).find(|&id| trace.span(id).track == track);
        let gap = |cause, why: &str| Gap { cause, explanation: why.to_owned(), candidate, blocker: None };
        if time < self.launch_end() {
            let explanation = "The runtime is still launching the kernel. Every kernel pays this.";
            return Some(gap(GapCause::Overhead, explanation));
        }
        let Some(next) = candidate else {
            return Some(gap(GapCause::NothingLeft, "This queue has done all of its work."));
        };
        let step = self.step(next);
        let awaited = describe::wait(&self.program, &self.schedule, step);
        let explanation = format!("Its next instruction waits for {awaited}.");
        let blocker = step.wait.step().and_then(|step| self.timeline.span_of(step));
        Some(Gap { blocker, ..gap(self.cause_before(next), &explanation) })
    }

    fn insights(&mut self) -> Insights {
        let Self { program, schedule, timeline, .. } = &*self;
        let (totals, path) = (Totals::new(program, schedule), schedule.critical_path());

        Insights {
            bounds: self.bounds(&totals),
            phases: Vec::new(),
            critical_path: timeline.spans_of(&path),
            gaps: self.gap_totals(),
            advice: Adviser { program, schedule, timeline, totals: &totals, path: &path }.all(),
            storage: None,
            occupancy: Some(occupancy::largest(program, schedule)),
            roofline: metrics::roofline(program, schedule, &totals),
            metrics: metrics::all(schedule, &totals),
            tables: Vec::new(),
        }
    }

    fn breakdown(&self, range: Range<u32>) -> Option<Breakdown> {
        tensor_engine::breakdown(&self.program, &self.schedule, &self.timeline, range)
    }

    fn tensors(&mut self) -> Vec<TensorUse> {
        transfers::by_tensor(&self.program, &self.schedule, &self.timeline)
    }

    fn charts(&mut self, kind: ChartKind) -> Vec<Chart> {
        match kind {
            ChartKind::Memory => occupancy::charts(&self.program, &self.schedule, &self.timeline),
            ChartKind::TransferEngines => vec![transfers::by_engine(&self.schedule, &self.timeline)],
            ChartKind::Flame => Vec::new(),
        }
    }

    fn retime_without(&mut self, spans: &[SpanId]) -> Option<Retimed> {
        let steps = spans.iter().map(|&span| self.timeline.steps[span as usize]);
        let method = "The model is run again with those instructions taking no time. All else keeps its engine and its bytes, and a transfer is free with its trigger.";
        let ticks = self.timeline.ticks(self.schedule.retime(Rules::REAL, steps)).into();
        Some(Retimed { ticks, method: method.to_owned() })
    }

    /// What the step last waited for, and the transfer that its data queued behind.
    fn blockers(&mut self, span: SpanId) -> Vec<(SpanId, DependenceKind)> {
        let step = self.step(span);
        let waited = match step.wait {
            Wait::Reuse(other) => Some((other, DependenceKind::Reuse)),
            Wait::Queue(other) | Wait::Lock(other) => Some((other, DependenceKind::Resource)),
            Wait::Launch | Wait::Data(_) => None,
        };
        let steps = waited.into_iter().chain(step.behind.map(|other| (other, DependenceKind::Resource)));
        let mut blockers =
            Vec::from_iter(steps.filter_map(|(step, kind)| Some((self.timeline.span_of(step)?, kind))));
        blockers.dedup();
        blockers
    }

    fn neighbours(&self, span: SpanId) -> [Option<SpanId>; 2] {
        let own = self.timeline.steps[span as usize] as usize;
        let is_instruction = |step: &Step| step.spill.is_none() && !step.is_hoisted();
        let before = self.schedule.steps[..own].iter().rposition(is_instruction);
        let after = self.schedule.steps[own + 1..].iter().position(is_instruction).map(|at| own + 1 + at);
        [before, after].map(|step| self.timeline.span_of(step? as StepId))
    }

    fn tile_values(&mut self, element: Element) -> Result<TileValues, String> {
        let op = self.step(element.span).op;
        self.tiles.as_mut().ok_or("this profile has no inputs")?.values(&self.program, op, element)
    }

    fn lineage(&mut self, element: Element) -> Option<Lineage> {
        let op = self.step(element.span).op;
        let view = self.program.views(op).nth(element.operand)?;
        let index = element.row as usize * view.width() as usize + element.column as usize;
        Some(lineage::follow(&self.program, &view, index, op + u32::from(view.is_written)))
    }
}
