//! Marks the operations, and the empty slots, most likely to be the fault.
//!
//! Each symptom votes. Behind it lies a tangle of values that nothing vouches for, and the fault is
//! near the start of that tangle, so an operation's vote falls with its distance from the start.

use std::collections::BTreeMap;

use cyclelab_vliw::{BundleKind, Engine, Program};
use rustc_hash::FxHashMap;

use super::Suspect;
use super::graph::{Graph, NodeId, OpId};
use super::progress::Progress;
use super::symptom::Symptom;

const MOST_SUSPECTS: usize = 20;
/// A bundle with less than this share of the best one's votes is not worth a look.
const LEAST_SHARE: f32 = 0.04;
/// How much of a vote is left after each operation further from the start of the tangle.
const DECAY: f32 = 0.8;
/// A vote's weight past the first value known to be wrong.
const PAST_FIRST_WRONG: f32 = 0.1;
/// For an input that is vouched for, but may have been written to the wrong word or be right by luck.
const VOUCHED_INPUT: f32 = 0.45;
/// For a result that nothing reads, or that leads nowhere.
const DEAD_END: f32 = 0.7;
/// For an empty slot where a missing operation may belong.
const HOLE: f32 = 0.6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Target {
    Op(OpId),
    Hole { bundle: u32, cycle: u32 },
}

/// Targets with their votes, the most first.
pub(super) struct Marks(Vec<(Target, f32)>);

/// One symptom's votes. It votes once for each target, with its strongest reason.
#[derive(Default)]
struct Ballot(FxHashMap<Target, f32>);

impl Ballot {
    fn vote(&mut self, target: Option<Target>, weight: f32) {
        if let Some(target) = target.filter(|_| weight > LEAST_SHARE / 4.0) {
            self.0.entry(target).and_modify(|vote| *vote = vote.max(weight)).or_insert(weight);
        }
    }
}

struct Voter<'a> {
    graph: &'a Graph<'a>,
    progress: &'a Progress,
    /// Results that nothing reads, in order, one for each operation.
    unread: Vec<NodeId>,
}

pub(super) fn mark(graph: &Graph, progress: &Progress, symptoms: &[Symptom]) -> Marks {
    let is_unread = |&node: &NodeId| {
        !graph.node(node).is_read
            && graph.node(node).location().is_some_and(|at| at < graph.run.memory_base())
    };
    // Some lanes of a vector may be spare, as after a load of fewer than eight words.
    let unread = graph
        .ops
        .iter()
        .filter(|op| op.nodes.clone().all(|node| is_unread(&node)))
        .map(|op| op.nodes.start)
        .collect();
    let voter = Voter { graph, progress, unread };
    let mut totals = FxHashMap::<Target, f32>::default();
    for (rank, symptom) in symptoms.iter().enumerate() {
        let weight = 8.0 / (8.0 + rank as f32);
        for (target, vote) in voter.ballot(symptom).0 {
            *totals.entry(target).or_default() += weight * vote;
        }
    }
    let mut marks: Vec<_> = totals.into_iter().collect();
    marks.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let least = marks.first().map_or(0.0, |best| best.1 * LEAST_SHARE);
    marks.retain(|mark| mark.1 >= least);
    Marks(marks)
}

impl Voter<'_> {
    fn op_of(&self, node: NodeId) -> Option<Target> {
        self.graph.node(node).op().map(Target::Op)
    }

    fn ballot(&self, symptom: &Symptom) -> Ballot {
        let mut ballot = Ballot::default();
        let mut leading = Vec::new();
        let mut tangles = FxHashMap::default();
        for &start in &symptom.nodes {
            let heights = self.tangle(start);
            let top = heights.values().copied().max().unwrap_or(0);
            let first_wrong =
                symptom.departure.and_then(|departure| heights.get(&departure.first_wrong?.node).copied());
            for (&node, &height) in &heights {
                let is_past = first_wrong.is_some_and(|first_wrong| height < first_wrong);
                let weight = match first_wrong {
                    Some(first_wrong) if !is_past => DECAY
                        .powi((top - height) as i32)
                        .max(0.5 * DECAY.powi((height - first_wrong) as i32 / 4)),
                    _ => DECAY.powi((top - height) as i32) * if is_past { PAST_FIRST_WRONG } else { 1.0 },
                };
                ballot.vote(self.op_of(node), weight);
                if weight > 0.25 && self.graph.node(node).op().is_some() {
                    leading.push((node, weight));
                }
            }
            tangles.extend(heights);
        }
        for &(node, weight) in &leading {
            self.vote_for_inputs(&mut ballot, node, weight);
        }
        if let Some(departure) = symptom.departure {
            self.vote_for_dead_ends(&mut ballot, departure.item, &tangles);
        }
        if let Some(last) = leading.iter().map(|&(node, _)| node).max() {
            let before = &self.unread[..self.unread.partition_point(|&node| node < last)];
            for (rank, &node) in before.iter().rev().take(4).enumerate() {
                ballot.vote(self.op_of(node), DEAD_END * DECAY.powi(2 * rank as i32));
            }
        }
        ballot
    }

    /// What `start` depends on that is not vouched for, each with its longest distance from `start`.
    fn tangle(&self, start: NodeId) -> FxHashMap<NodeId, u32> {
        const LARGEST: usize = 20_000;
        let (mut heights, mut frontier) = (FxHashMap::default(), BTreeMap::from([(start, 0)]));
        while let Some((node, height)) = frontier.pop_last().filter(|_| heights.len() < LARGEST) {
            heights.insert(node, height);
            for input in
                self.graph.node(node).inputs().filter(|&input| {
                    !self.progress.is_vouched(input) && self.graph.node(input).op().is_some()
                })
            {
                let known = frontier.entry(input).or_default();
                *known = (height + 1).max(*known);
            }
        }
        heights
    }

    /// An input that looks right may still be the wrong one for this operation: stale, because its
    /// replacement is missing or late, or fresh, because something overwrote the one that was meant.
    fn vote_for_inputs(&self, ballot: &mut Ballot, node: NodeId, weight: f32) {
        let (graph, progress) = (self.graph, self.progress);
        for input in graph.node(node).inputs() {
            let is_unwritten = graph.is_unwritten_scratch(input);
            if !progress.is_vouched(input) && !is_unwritten {
                continue;
            }
            let is_constant = progress.lineage(input).is_none() && progress.is_proven(input);
            let doubt = if is_unwritten && !is_constant {
                1.0
            } else if is_constant {
                0.3
            } else {
                0.7
            };
            ballot.vote(self.op_of(input), weight * doubt * VOUCHED_INPUT / 0.7);
            self.vote_for_holes(ballot, input, node, weight * doubt);
        }
    }

    fn vote_for_holes(&self, ballot: &mut Ballot, input: NodeId, reader: NodeId, weight: f32) {
        const FURTHEST: u32 = 64;
        let (graph, program) = (self.graph, self.graph.run.program());
        let Some(reader) = graph.node(reader).op().map(|op| graph.op(op)) else { return };
        let costed = (0..reader.bundle).rev().filter(|&bundle| program.kind(bundle) == BundleKind::Costed);
        let cycles = (graph.cycle(input)..reader.cycle).rev().take(FURTHEST as usize);
        for (cycle, bundle) in cycles.zip(costed) {
            let nearness = 6.0 / (5.0 + (reader.cycle - cycle) as f32);
            ballot.vote(
                Some(Target::Hole { bundle, cycle }),
                weight * HOLE * nearness * self.hollowness(program, bundle),
            );
        }
    }

    /// From 0 for a full bundle to 1 for one with less on some engine than all of its neighbours.
    fn hollowness(&self, program: &Program, bundle: u32) -> f32 {
        let used = |bundle| {
            let mut used = [0; Engine::COSTED.len()];
            program.costed_slots(bundle).for_each(|(_, slot)| used[slot.engine() as usize] += 1);
            used
        };
        let own = used(bundle);
        let neighbours = (bundle.saturating_sub(3)..program.bundle_count().min(bundle + 4))
            .filter(|&other| other != bundle);
        let mut fuller = [0u8; Engine::COSTED.len()];
        for other in neighbours.map(used) {
            (0..own.len()).for_each(|engine| fuller[engine] += u8::from(other[engine] > own[engine]));
        }
        0.3 + 0.7 * f32::from(fuller.into_iter().max().unwrap_or(0)) / 6.0
    }

    /// Work done on an item's last right value that never reaches its output.
    fn vote_for_dead_ends(&self, ballot: &mut Ballot, item: u32, tangle: &FxHashMap<NodeId, u32>) {
        const DEEPEST: u32 = 8;
        let (start, step) = (self.progress.furthest[item as usize], self.progress.last_step(item));
        ballot.vote(self.op_of(start), VOUCHED_INPUT);
        for node in (start + 1..self.graph.node_ids().end).take(20_000) {
            if let Some(lineage) = self.progress.lineage(node)
                && (lineage.item, lineage.step) == (item, step)
                && lineage.depth <= DEEPEST
                && !tangle.contains_key(&node)
                && !self.progress.is_vouched(node)
            {
                ballot.vote(self.op_of(node), DEAD_END * DECAY.powi(lineage.depth as i32));
            }
        }
    }
}

impl Marks {
    pub fn ops(&self) -> impl Iterator<Item = OpId> {
        self.0.iter().filter_map(|(target, _)| if let Target::Op(op) = target { Some(*op) } else { None })
    }

    pub fn suspects(&self, graph: &Graph) -> Vec<Suspect> {
        let program = graph.run.program();
        let mut suspects = Vec::<Suspect>::new();
        for &(target, _) in &self.0 {
            let (bundle, cycle, span) = match target {
                Target::Op(op) => (graph.op(op).bundle, graph.op(op).cycle, Some(op)),
                Target::Hole { bundle, cycle } => (bundle, cycle, None),
            };
            if suspects.len() < MOST_SUSPECTS && suspects.iter().all(|known| known.bundle != bundle) {
                let (label, places) = match span.map(|op| graph.op(op).slot) {
                    Some(slot) => (program.describe(slot), program.places(slot)),
                    None => ("an operation may be missing here".to_owned(), program.bundle_places(bundle)),
                };
                suspects.push(Suspect { bundle, cycle, span, label, place: places.into_iter().next() });
            }
        }
        suspects
    }
}
