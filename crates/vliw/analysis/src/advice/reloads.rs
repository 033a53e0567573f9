//! Loads that fetch what scratch already has, or had.

use cyclelab_source::words::count;
use cyclelab_trace::SpanId;
use cyclelab_vliw::Op;
use rustc_hash::FxHashMap;

use super::{Evidence, Idea};
use crate::replay::{Lane, Location};

/// A scratch word, and how often it had been written when it took a certain value.
type Holder = (Location, u32);

/// Advises on loads of values that scratch still holds, and of those that it once held. Only loads whose
/// address is the same for every input count: two gathers meet by luck.
pub(super) fn advise(evidence: &Evidence) -> [Option<Idea>; 2] {
    let run = evidence.run;
    let first_input = (run.memory_base() + run.fixed_words) as usize;
    let mut varies: Vec<_> = (0..run.location_count()).map(|location| location >= first_input).collect();
    let mut versions = vec![0u32; run.location_count()];
    // Where each memory word, and each constant, was last seen in scratch.
    let mut copies = vec![None::<Holder>; run.location_count()];
    let mut constants = FxHashMap::<u32, Holder>::default();
    let (mut still_held, mut once_held, mut results) = (Vec::new(), Vec::new(), Vec::new());

    run.replay(|effects| {
        if effects.is_faulted {
            return;
        }
        for operation in &effects.operations {
            let (lanes, slot) = (effects.lanes(operation), operation.slot);
            let is_load = slot.memory().is_some_and(|access| !access.is_store);
            let is_fixed = slot.memory().is_some() && !varies[lanes[0].reads()[0].location as usize];
            let earlier = |lane: &Lane| match slot.op {
                Op::Const => constants.get(&lane.value).copied(),
                _ if is_load && is_fixed => copies[lane.reads()[1].location as usize],
                _ => None,
            };
            let is_held =
                |lane| earlier(lane).is_some_and(|(word, version)| versions[word as usize] == version);
            if lanes.iter().all(is_held) {
                still_held.push(operation.span);
            } else if is_load && lanes.iter().all(|lane| earlier(lane).is_some()) {
                once_held.push(operation.span);
            }
            for (lane, write) in lanes.iter().filter_map(|lane| Some((lane, lane.write?))) {
                results.push((write, lane.reads().iter().any(|read| varies[read.location as usize])));
                let fresh = (write, versions[write as usize] + 1);
                match lane.reads() {
                    [] if slot.op == Op::Const => _ = constants.insert(lane.value, fresh),
                    [_, source] if is_load && is_fixed => copies[source.location as usize] = Some(fresh),
                    [_, source] if write >= run.memory_base() => {
                        copies[write as usize] =
                            is_fixed.then_some((source.location, versions[source.location as usize]));
                    }
                    _ => {}
                }
            }
        }
        for (write, is_varying) in results.drain(..) {
            varies[write as usize] = is_varying;
            versions[write as usize] += 1;
        }
    });

    let advice = |code, what: &str, how: &str, spans: Vec<_>| {
        let what = format!("{} of a value that {what}", count(spans.len(), "load"));
        evidence.removal(code, what, how, &spans, &with_feeders(evidence, spans.clone()))
    };
    let read_that = "Another word still holds the same constant or memory word. Read that one.";
    let keep_it = "Each was loaded or stored earlier, then overwritten. With a word of its own it could stay in scratch.";
    [
        advice("reload", "is already in scratch", read_that, still_held),
        advice("round-trip", "was in scratch before", keep_it, once_held),
    ]
}

/// Some loads, with the stores and the address arithmetic that serve nothing else, and so would go with them.
fn with_feeders(evidence: &Evidence, mut spans: Vec<SpanId>) -> Vec<SpanId> {
    let mut readers = Vec::from_iter(evidence.nodes.iter().map(|node| node.readers));
    let mut next = 0;
    while let Some(&span) = spans.get(next).filter(|_| !readers.is_empty()) {
        next += 1;
        for &producer in evidence.trace.dependences.producers(span) {
            let (slot, left) = (evidence.slot(producer), &mut readers[producer as usize]);
            *left -= 1;
            let is_arithmetic_on_addresses = !evidence.node(producer).varies && slot.op != Op::Const;
            let is_feeder = slot.memory().map_or(is_arithmetic_on_addresses, |access| access.is_store);
            spans.extend((*left == 0 && is_feeder).then_some(producer));
        }
    }
    spans
}
