//! Advice computed from a run. Each piece names its operations and estimates the cycles at stake. None of it knows
//! any task.

mod algebra;
mod balance;
mod flow;
mod gathers;
mod ideas;
mod reloads;
mod repeats;
mod slack;
mod unused;
mod vectorise;

use cyclelab_source::SharedSort;
use cyclelab_source::words::count;
use cyclelab_trace::{Advice, SpanId, Trace};
use cyclelab_vliw::{Engine, Slot};
use rustc_hash::FxHashMap;

use self::ideas::{Change, Idea};
use crate::record::Recording;
use crate::replay::Run;
use crate::usage::slots_of;

/// Packing is a chore, so this many ideas go before the advice to pack, whatever it saves.
const IDEAS_BEFORE_PACKING: usize = 2;
/// How many lines a teaser names.
const NAMED_LINES: usize = 4;

/// What the advisers share.
struct Evidence<'a> {
    run: &'a Run,
    trace: &'a Trace,
    slots: &'a [u32],
    /// For each cycle, how many operations ran in it.
    crowds: Vec<u16>,
    /// How many operations ran on each costed engine.
    busy: [u64; 5],
    /// Each span's place in the flow of values. It is empty for a very long run.
    nodes: Vec<flow::Node>,
    /// What each span gave on each of a few inputs. It is empty whenever `nodes` is.
    results: Vec<Vec<u32>>,
}

pub(crate) fn advise(run: &Run, recording: &Recording, lower_bound: u64) -> Vec<Advice> {
    let Recording { trace, slots, .. } = recording;
    let nodes = flow::follow(run, trace, slots);
    let results = if nodes.is_empty() { Vec::new() } else { flow::results(run, slots) };
    let crowds = vec![0; trace.duration as usize];
    let mut evidence = Evidence { run, trace, slots, crowds, busy: [0; 5], nodes, results };
    for span in trace.span_ids() {
        evidence.crowds[trace.span(span).start as usize] += 1;
        evidence.busy[evidence.slot(span).engine() as usize] += 1;
    }
    let advisers = [
        vectorise::advise,
        algebra::advise,
        gathers::advise,
        repeats::same_on_every_input,
        repeats::recomputed,
        unused::advise,
        balance::advise,
    ];
    let found = advisers.map(|adviser| adviser(&evidence)).into_iter().chain(reloads::advise(&evidence));
    let mut advice = ideas::advise(&evidence, found.flatten().collect());
    let [ramp, pack] = slack::advise(&evidence, lower_bound);
    advice.extend(ramp);
    advice.retain(|advice| advice.ticks > 0);
    advice.shared_sort_by_key(|advice| (std::cmp::Reverse(advice.ticks), advice.code.clone()));
    if let Some(pack) = pack {
        let rank = advice.partition_point(|other| other.ticks > pack.ticks).max(IDEAS_BEFORE_PACKING);
        advice.insert(rank.min(advice.len()), pack);
    }
    advice
}

impl Evidence<'_> {
    fn slot(&self, span: SpanId) -> &Slot {
        self.run.program().slot(self.slots[span as usize])
    }

    fn node(&self, span: SpanId) -> &flow::Node {
        &self.nodes[span as usize]
    }

    fn capacity(&self, engine: Engine) -> f64 {
        f64::from(slots_of(self.run.config(), engine))
    }

    /// The cycles that an engine's operations need.
    fn load(&self, engine: Engine) -> f64 {
        self.busy[engine as usize] as f64 / self.capacity(engine)
    }

    /// The most cycles that any of `engines` needs.
    fn most_load(&self, engines: impl IntoIterator<Item = Engine>) -> f64 {
        engines.into_iter().map(|engine| self.load(engine)).fold(0.0, f64::max)
    }

    /// The busiest engine after `change`, and the cycles that it then needs.
    fn limit(&self, change: &Change) -> (Engine, f64) {
        let loads = Engine::COSTED
            .map(|engine| (engine, self.load(engine) + change[engine as usize] / self.capacity(engine)));
        loads.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are engines")
    }

    /// The most cycles of work that `change` takes from any one engine.
    fn relief(&self, change: &Change) -> f64 {
        let relief = Engine::COSTED.map(|engine| -change[engine as usize] / self.capacity(engine));
        relief.into_iter().fold(0.0, f64::max)
    }

    /// An idea about `spans`, by which the `removed` operations go. There is none if none do.
    fn removal(
        &self,
        code: &'static str,
        what: String,
        how: &str,
        spans: &[SpanId],
        removed: &[SpanId],
    ) -> Option<Idea> {
        let mut spans = spans.to_vec();
        spans.sort_unstable();
        spans.dedup();
        let mut change = Change::default();
        removed.iter().for_each(|&span| change[self.slot(span).engine() as usize] -= 1.0);
        let share = self.cost(removed);
        (!removed.is_empty()).then(|| Idea { code, what, how: how.to_owned(), spans, change, share })
    }

    /// Says where some operations are, and nothing of what is to be found there.
    fn teaser(&self, spans: &[SpanId]) -> String {
        let mut counts = FxHashMap::<u32, u32>::default();
        let origins =
            spans.iter().filter_map(|&span| self.trace.source_map.chain(self.trace.span(span).origin).next());
        origins.for_each(|origin| *counts.entry(origin.line).or_default() += 1);
        let mut lines = Vec::from_iter(counts);
        lines.shared_sort_by_key(|&(line, count)| (std::cmp::Reverse(count), line));
        let mut named = Vec::from_iter(lines.iter().take(NAMED_LINES).map(|&(line, _)| line));
        named.sort_unstable();
        let (list, operations) =
            (Vec::from_iter(named.iter().map(u32::to_string)).join(", "), count(spans.len(), "operation"));
        match lines.len() {
            0 => format!("Look at {operations}"),
            1 => format!("Look at {operations} on line {list}"),
            2..=NAMED_LINES => format!("Look at {operations} on lines {list}"),
            _ => format!("Look at {operations}, most on lines {list}"),
        }
    }

    /// The cycles that `spans` take, where each cycle is shared among the operations in it.
    fn cost(&self, spans: &[SpanId]) -> f64 {
        spans.iter().map(|&span| 1.0 / f64::from(self.crowds[self.trace.span(span).start as usize])).sum()
    }

    /// Advice about `spans` that would save so many cycles, shown where most of them come from.
    fn advice(&self, words: [&str; 3], cycles: f64, spans: Vec<SpanId>) -> Advice {
        let [code, title, explanation] = words.map(str::to_owned);
        let mut counts = FxHashMap::<_, u32>::default();
        spans.iter().for_each(|&span| *counts.entry(self.trace.span(span).origin).or_default() += 1);
        let commonest =
            counts.into_iter().max_by_key(|&(origin, count)| (count, std::cmp::Reverse(origin.index())));
        let place = commonest.and_then(|(origin, _)| self.trace.source_map.places(origin).into_iter().next());
        let stretches = self.trace.stretches(&spans);
        let ticks = cycles.round() as u64;
        Advice { code, teaser: None, title, explanation, ticks, place, spans, stretches }
    }
}
