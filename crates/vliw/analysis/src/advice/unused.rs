//! Results that nothing uses.

use cyclelab_source::words::count;

use super::{Evidence, Idea};

/// Advises removing operations whose results are never used. A slot counts only if it is useless every time
/// that it runs: a loop's last turn always wastes a little.
pub(super) fn advise(evidence: &Evidence) -> Option<Idea> {
    let trace = evidence.trace;
    if trace.notice.is_some() {
        return None;
    }
    let mut is_needed = vec![false; trace.spans.len()];
    let mut is_slot_needed = vec![false; evidence.run.program().slots().len()];
    for span in trace.span_ids().rev() {
        // Whatever writes no scratch is there for another effect: a store, a branch, a pause.
        if is_needed[span as usize] || evidence.slot(span).write().is_none() {
            is_slot_needed[evidence.slots[span as usize] as usize] = true;
            for &producer in trace.dependences.producers(span) {
                is_needed[producer as usize] = true;
            }
        }
    }
    let spans: Vec<_> =
        trace.span_ids().filter(|&span| !is_slot_needed[evidence.slots[span as usize] as usize]).collect();
    let what = format!("{} never used", count(spans.len(), "result"));
    let how = "Nothing that these operations compute reaches a store or a branch. Remove them.";
    evidence.removal("unused", what, how, &spans, &spans)
}
