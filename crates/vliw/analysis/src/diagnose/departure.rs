//! Names the first wrong value of an item. A wrong value matches nothing, so it is found by analogy:
//! where other items pass the same stage, which operation, how far along, makes each next value?

use cyclelab_source::OriginId;
use rustc_hash::FxHashMap;

use super::graph::{Graph, NodeId};
use super::progress::{Lineage, Progress};
use crate::reference::Reference;

/// The most other items that are compared to find landmarks. A small value can match by luck once, but hardly
/// in this many.
const MAX_WITNESSES: usize = 8;

/// A node, and the step of the reference that it stands for.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub node: NodeId,
    pub step: usize,
}

/// Where an item leaves the reference: its last right value and, if it can be named, its first wrong one.
#[derive(Clone, Copy)]
pub(super) struct Departure {
    pub item: u32,
    pub last_right: Sighting,
    pub first_wrong: Option<Sighting>,
}

/// A pattern seen in items that went right: the value `steps_on` steps after a distinctive one is made by the
/// operation `op`, at this `depth` in the data flow.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Landmark {
    steps_on: usize,
    depth: u32,
    op: &'static str,
    /// Its place in the source, if no operation before it in the same stretch shares that.
    origin: Option<OriginId>,
}

pub(super) struct Departures<'a> {
    graph: &'a Graph<'a>,
    reference: &'a Reference,
    progress: &'a Progress,
    /// By item and step: the first nodes computed from that value, each with its depth.
    segments: FxHashMap<(u32, u32), Vec<(NodeId, u32)>>,
}

impl<'a> Departures<'a> {
    /// Indexes the graph so that [`Self::of`] can be asked about each of `items`.
    pub fn new(graph: &'a Graph, progress: &'a Progress, items: &[u32]) -> Self {
        const MAX_SEGMENT_LENGTH: usize = 64;
        let reference = graph.reference;
        let stage_of = |step: u32| step as usize % reference.stages.len();
        let mut is_wanted = vec![false; reference.stages.len()];
        items.iter().for_each(|&item| is_wanted[stage_of(progress.last_step(item))] = true);
        let mut segments = FxHashMap::<_, Vec<_>>::default();
        for id in graph.node_ids() {
            let parents = || graph.node(id).inputs().filter_map(|input| progress.lineage(input));
            // A node that mixes items, by mistake, is a step of each of them.
            let is_furthest = |own: &Lineage| {
                parents()
                    .all(|other| other.item != own.item || (other.step, other.depth) <= (own.step, own.depth))
            };
            for parent in parents().filter(is_furthest).filter(|parent| is_wanted[stage_of(parent.step)]) {
                let segment = segments.entry((parent.item, parent.step)).or_default();
                if segment.len() < MAX_SEGMENT_LENGTH && segment.last().is_none_or(|&(last, _)| last != id) {
                    segment.push((id, parent.depth + 1));
                }
            }
        }
        Self { graph, reference, progress, segments }
    }

    pub fn of(&self, item: u32) -> Departure {
        let step = self.progress.last_step(item);
        let mut last_right = Sighting { node: self.progress.furthest[item as usize], step: step as usize };
        let history = self.reference.history(item as usize);
        for marks in self.landmarks(step).chunk_by(|a, b| a.steps_on == b.steps_on) {
            let (mark, step_there) = (marks[0], step as usize + marks[0].steps_on);
            let segment = self.segment(item, step);
            let at_depth = || segment.iter().filter(|it| it.1 == mark.depth).map(|&(node, _)| node);
            let Some(&expected) = history.get(step_there) else { break };
            // A fault can change the shape of the data flow, but seldom which line does what.
            let by_line = mark.origin.and_then(|origin| self.next_from(item, step, origin));
            if let Some(node) =
                at_depth().chain(by_line).find(|&node| self.graph.node(node).value == expected)
            {
                last_right = Sighting { node, step: step_there };
                continue;
            }
            let alike = at_depth().find(|&node| self.op_name(node) == mark.op);
            // An operation that only moves the last right value, as a load does, has made nothing wrong.
            let is_new = |&node: &NodeId| self.graph.node(node).value != history[step as usize];
            let by_depth = alike.or_else(|| {
                at_depth().find(is_new).filter(|_| self.reference.stage(step_there).is_distinctive)
            });
            if let Some(node) = by_depth.into_iter().chain(by_line).min() {
                let first_wrong = Some(Sighting { node, step: step_there });
                return Departure { item, last_right, first_wrong };
            }
        }
        Departure { item, last_right, first_wrong: None }
    }

    /// The landmarks that the items which got past `step` have in common, or failing any, those of other
    /// rounds.
    fn landmarks(&self, step: u32) -> Vec<Landmark> {
        let earlier_rounds = (0..=step).rev().step_by(self.reference.stages.len());
        let candidates = earlier_rounds.flat_map(|step| self.reference.items().map(move |item| (item, step)));
        let is_witness = |&(item, step): &(u32, u32)| {
            self.progress.last_step(item) > step && self.segments.contains_key(&(item, step))
        };
        let mut witnesses = candidates.filter(is_witness).take(MAX_WITNESSES);
        let Some(first) = witnesses.next() else { return Vec::new() };
        let (mut common, mut all) = (self.seen(first.0, first.1), vec![first]);
        for (item, step) in witnesses {
            let seen = self.seen(item, step);
            common.retain_mut(|mark| {
                let same = seen.iter().find(|other| {
                    (other.steps_on, other.depth, other.op) == (mark.steps_on, mark.depth, mark.op)
                });
                mark.origin = mark.origin.filter(|_| same.is_some_and(|same| same.origin == mark.origin));
                same.is_some()
            });
            all.push((item, step));
        }
        // Flags and small constants would match a value that is tiny, or small and the same for all.
        let value = |&(item, step): &(u32, u32), mark: &Landmark| {
            self.reference.history(item as usize)[step as usize + mark.steps_on]
        };
        common.retain(|mark| {
            let values = || all.iter().map(|witness| value(witness, mark));
            values().max() > Some(if values().min() == values().max() { 16 } else { 2 })
        });
        common.sort_unstable_by_key(|mark| (mark.steps_on, mark.depth, mark.op));
        common
    }

    fn seen(&self, item: u32, step: u32) -> Vec<Landmark> {
        let history = &self.reference.history(item as usize)[step as usize..];
        let marks = self.segment(item, step).iter().flat_map(|&(node, depth)| {
            // A value that was right at `step` stays right, and says nothing new when it is copied.
            let is_match = move |&(_, &value): &(usize, &u32)| {
                value == self.graph.node(node).value && value != history[0]
            };
            let ahead = history.iter().enumerate().take(self.reference.stages.len());
            let origin = self.origin(node).filter(|&origin| self.next_from(item, step, origin) == Some(node));
            let op = self.op_name(node);
            ahead.filter(is_match).map(move |(steps_on, _)| Landmark { steps_on, depth, op, origin })
        });
        marks.collect()
    }

    /// The first node of `item` that `origin` makes once the item has reached `step`.
    fn next_from(&self, item: u32, step: u32, origin: OriginId) -> Option<NodeId> {
        let &(first, _) = self.segment(item, step).first()?;
        let &(last, _) = self.segment(item, step).last()?;
        let is_own = |node| self.progress.lineage(node).is_some_and(|lineage| lineage.item == item);
        (first..=last).find(|&node| is_own(node) && self.origin(node) == Some(origin))
    }

    fn origin(&self, node: NodeId) -> Option<OriginId> {
        let slot = self.graph.maker(node)?.slot;
        Some(self.graph.run.program().origin(slot)).filter(|&origin| origin != OriginId::UNKNOWN)
    }

    fn segment(&self, item: u32, step: u32) -> &[(NodeId, u32)] {
        self.segments.get(&(item, step)).map_or(&[], Vec::as_slice)
    }

    /// The name of the operation that made a node. Names are compared so that a scalar operation and its
    /// vector twin count as the same.
    fn op_name(&self, node: NodeId) -> &'static str {
        self.graph.node(node).op().map_or("", |op| self.graph.slot(op).op.name())
    }
}
