//! Advice computed from a run. Each piece names its operations and estimates the cycles at stake.

mod balance;
mod reloads;
mod unused;
mod vectorise;

use std::ops::Range;

use cyclelab_source::SharedSort;
use cyclelab_source::words::{count, grouped};
use cyclelab_trace::{Advice, SpanId, Trace};
use cyclelab_vliw::{Engine, Slot};
use rustc_hash::FxHashMap;

use crate::record::Recording;
use crate::replay::Run;

/// What the advisers share.
struct Evidence<'a> {
    run: &'a Run,
    trace: &'a Trace,
    slots: &'a [u32],
    /// For each cycle, how many operations ran in it.
    crowds: Vec<u16>,
    /// How many operations ran on each costed engine.
    busy: [u64; 5],
}

pub(crate) fn advise(run: &Run, recording: &Recording, lower_bound: u64) -> Vec<Advice> {
    let trace = &recording.trace;
    let mut evidence = Evidence {
        run,
        trace,
        slots: &recording.slots,
        crowds: vec![0; trace.duration as usize],
        busy: [0; 5],
    };
    for span in trace.span_ids() {
        evidence.crowds[trace.span(span).start as usize] += 1;
        evidence.busy[evidence.slot(span).engine() as usize] += 1;
    }
    let mut advice = Vec::from_iter(packing(&evidence, lower_bound));
    advice.extend(vectorise::advise(&evidence));
    advice.extend(reloads::advise(&evidence));
    advice.extend(unused::advise(&evidence));
    advice.extend(balance::advise(&evidence));
    advice.retain(|advice| advice.ticks > 0);
    advice.shared_sort_by_key(|advice| (std::cmp::Reverse(advice.ticks), advice.code.clone()));
    advice
}

fn packing(evidence: &Evidence, lower_bound: u64) -> Option<Advice> {
    let cycles = u64::from(evidence.trace.duration);
    let spare = cycles.checked_sub(lower_bound).filter(|&spare| spare * 50 > cycles)?;
    let per_cycle = evidence.trace.spans.len() as f64 / cycles as f64;
    let explanation = format!(
        "The run takes {}, but its operations need only {}. A bundle holds {per_cycle:.1} of them on average, out of {}. \
         Interleave independent work, each part with temporaries of its own.",
        count(cycles, "cycle"),
        grouped(lower_bound),
        evidence.run.config().slots.iter().sum::<u32>(),
    );
    let title = "Put more operations in each bundle".to_owned();
    let advice = evidence.advice("pack", title, explanation, spare as f64, Vec::new());
    Some(Advice { stretches: slack_stretches(evidence), ..advice })
}

/// The stretches in which the busiest engine has slots to spare.
fn slack_stretches(evidence: &Evidence) -> Vec<Range<u32>> {
    const PARTS: u32 = 256;
    let trace = evidence.trace;
    let is_busier = |a: &Engine, b: &Engine| evidence.load(*a).total_cmp(&evidence.load(*b));
    let busiest = Engine::COSTED.into_iter().max_by(is_busier).unwrap_or(Engine::Alu);
    let length = trace.duration.div_ceil(PARTS);
    let mut stretches = Vec::<Range<u32>>::new();
    for start in (0..trace.duration).step_by(length as usize) {
        let end = trace.duration.min(start + length);
        let spans = trace.first_span_from(start)..trace.first_span_from(end);
        let used = spans.filter(|&span| evidence.slot(span).engine() == busiest).count();
        if (used as f64) < 0.98 * evidence.capacity(busiest) * f64::from(end - start) {
            let joined = stretches.pop_if(|last| last.end == start);
            stretches.push(joined.map_or(start, |last| last.start)..end);
        }
    }
    stretches
}

impl Evidence<'_> {
    fn slot(&self, span: SpanId) -> &Slot {
        self.run.program().slot(self.slots[span as usize])
    }

    fn capacity(&self, engine: Engine) -> f64 {
        f64::from(self.run.config().slot_limit(engine) * self.run.config().cores)
    }

    /// The cycles that an engine's operations need.
    fn load(&self, engine: Engine) -> f64 {
        self.busy[engine as usize] as f64 / self.capacity(engine)
    }

    /// The cycles that `spans` take, where each cycle is shared among the operations in it.
    fn cost(&self, spans: &[SpanId]) -> f64 {
        spans.iter().map(|&span| 1.0 / f64::from(self.crowds[self.trace.span(span).start as usize])).sum()
    }

    fn advice(
        &self,
        code: &str,
        title: String,
        explanation: String,
        cycles: f64,
        spans: Vec<SpanId>,
    ) -> Advice {
        let mut counts = FxHashMap::<_, u32>::default();
        spans.iter().for_each(|&span| *counts.entry(self.trace.span(span).origin).or_default() += 1);
        let commonest =
            counts.into_iter().max_by_key(|&(origin, count)| (count, std::cmp::Reverse(origin.index())));
        let place = commonest.and_then(|(origin, _)| self.trace.source_map.places(origin).into_iter().next());
        let stretches = self.trace.stretches(&spans);
        Advice {
            code: code.to_owned(),
            title,
            explanation,
            ticks: cycles.round() as u64,
            place,
            spans,
            stretches,
        }
    }
}
