//! Work whose result is known already: it is the same on every input, or it was worked out before.

use cyclelab_source::words::count;
use cyclelab_trace::SpanId;
use cyclelab_vliw::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::mix;
use super::{Evidence, Idea};

/// A comparison can agree on a few inputs by luck. It counts only if this share of its line's results agree.
const BEYOND_LUCK: f64 = 0.9;

fn is_arithmetic(evidence: &Evidence, span: SpanId) -> bool {
    let slot = evidence.slot(span);
    slot.write().is_some() && slot.memory().is_none() && slot.op != Op::Const
}

/// Advises on operations that give the same on every input. Each distinct value has to be made once, so only its
/// repeats count.
pub(super) fn same_on_every_input(evidence: &Evidence) -> Option<Idea> {
    let (own, others) = evidence.results.split_first()?;
    let agrees = |span: SpanId| {
        !others.is_empty() && others.iter().all(|other| other[span as usize] == own[span as usize])
    };
    let arithmetic = || evidence.trace.span_ids().filter(|&span| is_arithmetic(evidence, span));
    let kind = |span: SpanId| {
        (evidence.trace.span(span).origin, evidence.slot(span).op, evidence.node(span).gathers)
    };
    let mut tallies = FxHashMap::<_, (f64, f64)>::default();
    for span in arithmetic().filter(|&span| evidence.node(span).varies) {
        let (agreed, all) = tallies.entry(kind(span)).or_default();
        (*agreed, *all) = (*agreed + f64::from(u8::from(agrees(span))), *all + 1.0);
    }
    // A slot that gives another value at each turn of a loop is counting, and has to.
    let mut values_of_slots = FxHashMap::<_, Option<u32>>::default();
    for span in arithmetic() {
        let value = Some(own[span as usize]);
        let known = values_of_slots.entry(evidence.slots[span as usize]).or_insert(value);
        *known = value.filter(|_| *known == value);
    }
    let is_beyond_luck = |&(agreed, all): &(f64, f64)| agreed >= BEYOND_LUCK * all && agreed >= 8.0;
    let is_same = |&span: &SpanId| match evidence.node(span).varies {
        false => values_of_slots[&evidence.slots[span as usize]].is_some(),
        true => agrees(span) && tallies.get(&kind(span)).is_some_and(is_beyond_luck),
    };
    let mut made = FxHashSet::default();
    let is_repeat = |&span: &SpanId| !made.insert((own[span as usize], evidence.slot(span).lanes()));
    let spans = Vec::from_iter(arithmetic().filter(is_same).filter(is_repeat));
    let is_seen_only = spans.iter().any(|&span| evidence.node(span).varies);
    let inputs = if is_seen_only {
        format!("all {} that were tried", count(evidence.results.len(), "input"))
    } else {
        "every input".to_owned()
    };
    let what = format!("{} give the same result on {inputs}", count(spans.len(), "operation"));
    let how = "Work each out beforehand, and keep it in scratch. A comparison that always comes out one way needs no select.";
    evidence.removal("same-result", what, how, &spans, &spans)
}

/// Advises on operations that work out again, from the same values, what an earlier one did.
pub(super) fn recomputed(evidence: &Evidence) -> Option<Idea> {
    let (mut made, mut spans) = (FxHashSet::default(), Vec::new());
    for (span, node) in (0..).zip(&evidence.nodes) {
        let op = evidence.slot(span).op;
        // Copying one word to eight lanes, a lane at a time, is a broadcast and no repeat.
        let is_copy = op == Op::Or && node.inputs[0].name == node.inputs[1].name;
        if node.varies && is_arithmetic(evidence, span) && !is_copy && !made.insert(mix(node.name, op as u64))
        {
            spans.push(span);
        }
    }
    let what = format!("{} repeat an earlier one, on the same values", count(spans.len(), "operation"));
    let how = "Keep the first result in scratch, or reorder the work so that all that needs it is done while it is there.";
    evidence.removal("recomputed", what, how, &spans, &spans)
}
