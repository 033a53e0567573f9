//! Gathers that touch few distinct addresses.

use std::collections::{BTreeMap, BTreeSet};

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::SpanId;
use cyclelab_vliw::Op;

use super::{Evidence, Idea};

/// Picking among more words than this takes more selects than the loads that it saves.
const MAX_ADDRESSES: usize = 16;
/// How many loads there must be for each address, so that so few is no accident.
const LOADS_FOR_EACH: usize = 4;

/// Loads are taken together if as many gathers lead up to each: they are the same step for different items.
pub(super) fn advise(evidence: &Evidence) -> Option<Idea> {
    let mut steps = BTreeMap::<u16, (Vec<SpanId>, BTreeSet<u32>)>::new();
    for (span, node) in (0..).zip(&evidence.nodes) {
        if matches!(evidence.slot(span).op, Op::Load | Op::LoadOffset) && node.has_varying_address {
            let (spans, addresses) = steps.entry(node.gathers).or_default();
            spans.push(span);
            if addresses.len() <= MAX_ADDRESSES {
                addresses.extend(evidence.results.iter().map(|results| results[span as usize]));
            }
        }
    }
    let mut by_count = BTreeMap::<usize, Vec<SpanId>>::new();
    for (spans, addresses) in steps.into_values() {
        if (1..=MAX_ADDRESSES).contains(&addresses.len())
            && spans.len() >= LOADS_FOR_EACH * addresses.len().max(2)
        {
            by_count.entry(addresses.len()).or_default().extend(spans);
        }
    }
    let counts = by_count.iter().map(|(among, spans)| format!("{} among {among}", grouped(spans.len())));
    let counts = Vec::from_iter(counts).join(", ");
    let spans = Vec::from_iter(by_count.into_values().flatten());
    let what = format!("{} pick among few addresses: {counts}", count(spans.len(), "gathered load"));
    let how = "Keep those few words in scratch, and pick among them with selects or arithmetic. That adds work to `flow` or `valu`, which this estimate leaves out.";
    evidence.removal("few-addresses", what, how, &spans, &spans)
}
