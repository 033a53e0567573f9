//! Divides a run into the ramp-up, the steady state and the drain of its main loops.
//!
//! A trace does not say which turn of a loop an operation is in, since a packer or a scheduler may have moved it.
//! So the n-th time that a statement of the loop's body runs is taken to be in the n-th turn.

use std::ops::Range;

use cyclelab_source::words::{count, rounded};
use cyclelab_source::{Place, SharedSort};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Hierarchy, Span, Trace};

/// A loop that takes less than this share of the run's work is passed over.
const MIN_SHARE: f64 = 0.1;

/// A stretch of a run in which a loop starts up, runs steadily or ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phase {
    /// The kind of stretch, such as `steady state`.
    pub name: String,
    /// What happens in it, in a sentence.
    pub description: String,
    /// The ticks that it covers.
    pub time: Range<u32>,
    /// The loop's header.
    pub place: Option<Place>,
}

impl Hierarchy {
    /// The phases of the run's main loops, in order of time. They do not overlap.
    pub fn phases(&self, trace: &Trace) -> Vec<Phase> {
        let mut loops = Vec::new();
        self.find_loops(trace, 0, &mut loops);
        loops.shared_sort_by_key(|(_, turns)| turns[0].start);

        let mut phases = Vec::<Phase>::new();
        for (index, (node, turns)) in loops.iter().enumerate() {
            let node = &self.nodes[*node as usize];
            let (first, last) = (&turns[0], &turns[turns.len() - 1]);
            let end = loops.get(index + 1).map_or(trace.duration, |(_, next)| next[0].start.max(last.end));
            let mut add = |name: &str, description: String, end: u32| {
                let time = phases.last().map_or(0, |before| before.time.end)..end;
                let place = node.place.clone();
                phases.extend((!time.is_empty()).then(|| Phase {
                    name: name.to_owned(),
                    description,
                    time,
                    place,
                }));
            };
            let title = &node.title;
            let all = count(turns.len(), "turn");
            let period = trace
                .timebase
                .length(f64::from(last.end.saturating_sub(first.end)) / (turns.len() - 1) as f64);
            if turns.windows(2).all(|pair| pair[0].end <= pair[1].start) {
                add("ramp-up", format!("The work before the first turn of `{title}`."), first.start);
                add(
                    "steady state",
                    format!("`{title}`: {all}, one every {period}. No two overlap."),
                    last.end,
                );
                add("drain", format!("The work after the last turn of `{title}`."), end);
                continue;
            }
            add(
                "ramp-up",
                format!("Turns of `{title}` begin, and none has ended yet."),
                first.end.min(last.start),
            );
            if first.end <= last.start {
                let steady = first.end..last.start;
                let in_flight: f64 = turns.iter().map(|turn| f64::from(crate::overlap(turn, &steady))).sum();
                let in_flight = rounded(in_flight / steady.len().max(1) as f64, 1);
                add(
                    "steady state",
                    format!("`{title}`: {all}, one every {period}, with {in_flight} in flight."),
                    last.start,
                );
            } else {
                add(
                    "all in flight",
                    format!("All {all} of `{title}` have begun, so it has no steady state."),
                    first.end,
                );
            }
            add("drain", format!("The last turns of `{title}` end, and no more begin."), end);
        }
        phases
    }

    /// Adds the outermost loops in `node` that have several turns of their own, each with the time of each turn.
    /// One whose turns all run side by side gives way to the loops inside it, which say more.
    fn find_loops(&self, trace: &Trace, node: u32, found: &mut Vec<(u32, Vec<Range<u32>>)>) {
        let turns = if self.nodes[node as usize].is_loop { self.turns(trace, node) } else { Vec::new() };
        let known = found.len();
        if !matches!(&turns[..], [first, .., last] if first.end <= last.start) {
            for (child, own) in (0..).zip(&self.nodes).skip(1) {
                if own.parent == node && own.cost.ticks >= MIN_SHARE * self.nodes[0].cost.ticks {
                    self.find_loops(trace, child, found);
                }
            }
        }
        found.extend((found.len() == known && turns.len() > 1).then_some((node, turns)));
    }

    /// The time of each turn of a loop, from its own statements. It has none if they all lie in inner loops.
    fn turns(&self, trace: &Trace, node: u32) -> Vec<Range<u32>> {
        let is_own =
            |leaf: u32| self.ancestors(leaf).find(|&it| self.nodes[it as usize].is_loop) == Some(node);
        let is_own = Vec::from_iter((0..self.nodes.len() as u32).map(is_own));
        let own_spans = || {
            (0..).zip(&trace.spans).filter(|&(id, _)| is_own[self.leaf(id) as usize]).map(|(_, span)| span)
        };
        // One statement may make operations of several kinds, such as a transfer and its trigger.
        let statement = |span: &Span| (span.origin, span.kind);
        let mut tallies = FxHashMap::<_, Tally>::default();
        own_spans().for_each(|span| tallies.entry(statement(span)).or_default().total += 1);

        let mut totals = Vec::from_iter(tallies.values().map(|tally| tally.total));
        totals.shared_sort_by(Ord::cmp);
        let turn_count = totals.get(totals.len() / 2).copied().unwrap_or(0);
        let mut turns = vec![None::<Range<u32>>; turn_count as usize];
        for span in own_spans() {
            // A statement that runs in under half of the turns says nothing of which turn it is in.
            if let Some(tally) =
                tallies.get_mut(&statement(span)).filter(|tally| 2 * tally.total >= turn_count)
            {
                let turn = turns[(tally.seen * turn_count / tally.total) as usize].get_or_insert(span.time());
                turn.end = turn.end.max(span.end());
                tally.seen += 1;
            }
        }
        turns.into_iter().flatten().collect()
    }
}

/// How often a statement runs in all, and how many of those runs have been given their turn.
#[derive(Default)]
struct Tally {
    total: u64,
    seen: u64,
}
