//! Marks the operations, and the empty slots, most likely to be the fault.
//!
//! Each symptom votes. Behind it lies a tangle of values that nothing vouches for, and the fault is
//! near the start of that tangle, so an operation's vote falls with its distance from the start.

use std::cell::RefCell;
use std::collections::BTreeMap;

use cyclelab_trace::Suspect;
use cyclelab_vliw::{BundleKind, Engine, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use super::departure::Departure;
use super::graph::{Graph, NodeId, OpId};
use super::progress::Progress;
use super::symptom::Symptom;

const MAX_SUSPECTS: usize = 20;
/// How many bundles are searched for the nearest costed ones, since millions of free ones may lie between.
const MAX_SEARCHED: usize = 2048;
/// The least share of the best target's votes that another must have to be worth a look.
const MIN_SHARE: f32 = 0.06;
/// How much of a vote is left after each operation further from the start of the tangle.
const DECAY: f32 = 0.8;
/// A vote's weight past the first value known to be wrong.
const PAST_FIRST_WRONG: f32 = 0.1;
/// The vote above which a node is near enough to the start of the tangle for its inputs to be doubted too.
const LEADING: f32 = 0.25;
const PROVEN_CONSTANT: f32 = 0.15;
/// A vote's weight for an input that is vouched for, but may have been written to the wrong word or be right
/// by luck.
const VOUCHED_INPUT: f32 = 0.45;
/// A vote's weight for a result that nothing reads, or that leads nowhere.
const DEAD_END: f32 = 0.7;
/// A vote's weight for an empty slot where a missing operation may belong.
const HOLE: f32 = 0.8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Target {
    Op(OpId),
    Hole { bundle: u32, cycle: u32 },
}

#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

/// The suspect operations and empty slots, ranked by their votes, the most first.
pub(super) struct Marks {
    /// The ranking by the votes of all symptoms together.
    overall: Vec<Target>,
    /// The ranking by the earliest symptom's votes alone. A mistake in a loop makes a different operation
    /// wrong for each item, so none of them gathers many votes.
    earliest: Vec<Target>,
}

/// One symptom's votes. It votes once for each target, with its strongest reason.
#[derive(Default)]
struct Ballot(FxHashMap<Target, f32>);

impl Ballot {
    fn vote(&mut self, target: Option<Target>, weight: f32) {
        if let Some(target) = target.filter(|_| weight > MIN_SHARE / 4.0) {
            self.0.entry(target).and_modify(|vote| *vote = vote.max(weight)).or_insert(weight);
        }
    }
}

struct Voter<'a> {
    graph: &'a Graph<'a>,
    progress: &'a Progress,
    /// Results that nothing reads, in order, one for each operation.
    unread: Vec<NodeId>,
    hollowness: RefCell<FxHashMap<u32, f32>>,
}

pub(super) fn mark(graph: &Graph, progress: &Progress, symptoms: &[Symptom]) -> Marks {
    let is_unread = |&node: &NodeId| {
        !graph.node(node).is_read
            && graph.node(node).location().is_some_and(|at| at < graph.run.memory_base())
    };
    // Some lanes of a vector may be spare, as after a load of fewer than eight words.
    let unread_ops = graph.ops.iter().filter(|op| op.nodes.clone().all(|node| is_unread(&node)));
    let unread = unread_ops.map(|op| op.nodes.start).collect();
    let voter = Voter { graph, progress, unread, hollowness: RefCell::default() };
    let ballots: Vec<_> = symptoms.iter().map(|symptom| voter.ballot(symptom)).collect();
    // Votes add as a Euclidean length, so that many faint ones do not drown a few strong ones.
    let mut squares = FxHashMap::<Target, f32>::default();
    for (rank, ballot) in ballots.iter().enumerate() {
        for (&target, vote) in &ballot.0 {
            *squares.entry(target).or_default() += (vote * 8.0 / (8.0 + rank as f32)).powi(2);
        }
    }
    let overall = ranked(squares.into_iter().map(|(target, square)| (target, square.sqrt())).collect());
    let earliest = ballots.into_iter().next().unwrap_or_default();
    Marks { overall, earliest: ranked(earliest.0.into_iter().collect()) }
}

fn ranked(mut votes: Vec<(Target, f32)>) -> Vec<Target> {
    votes.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let least = votes.first().map_or(0.0, |best| best.1 * MIN_SHARE);
    votes.into_iter().take_while(|&(_, vote)| vote >= least).map(|(target, _)| target).collect()
}

impl Voter<'_> {
    fn op_of(&self, node: NodeId) -> Option<Target> {
        self.graph.node(node).op().map(Target::Op)
    }

    fn ballot(&self, symptom: &Symptom) -> Ballot {
        let (mut ballot, mut leading, mut tangles) = (Ballot::default(), Vec::new(), FxHashSet::default());
        for &start in &symptom.nodes {
            let heights = self.tangle(start, symptom.departure.map(|departure| departure.last_right.node));
            let top = heights.iter().map(|&(_, height)| height).max().unwrap_or(0);
            let first_wrong = symptom.departure.and_then(|departure| {
                heights.iter().find(|it| Some(it.0) == departure.first_wrong.map(|wrong| wrong.node))
            });
            // What is computed straight from the last right value is suspect, and so is what joins it
            // there, however long some other branch is.
            let mut joining = FxHashMap::<NodeId, f32>::default();
            for &(node, height) in &heights {
                let depth = symptom.departure.and_then(|departure| self.depth_past_right(departure, node));
                let nearness = depth.map_or_else(
                    || joining.remove(&node).unwrap_or(0.0),
                    |depth| 1.1 * DECAY.powi(2 * depth as i32 - 2),
                );
                for input in self.graph.node(node).inputs().filter(|_| nearness > LEADING) {
                    let inherited = joining.entry(input).or_default();
                    *inherited = inherited.max(nearness * DECAY);
                }
                let weight = weight(height, top, first_wrong.map(|&(_, height)| height)).max(nearness);
                let is_right = height > 0 && self.progress.lineage(node).is_some_and(|own| own.depth == 0);
                ballot.vote(self.op_of(node), if is_right { weight * VOUCHED_INPUT } else { weight });
                if weight > LEADING && self.graph.node(node).op().is_some() {
                    self.vote_for_inputs(&mut ballot, node, weight);
                    leading.push(node);
                }
            }
            tangles.extend(heights.iter().map(|&(node, _)| node));
        }
        if let Some(departure) = symptom.departure {
            self.vote_for_dead_ends(&mut ballot, departure.item, &tangles);
        }
        if let Some(last) = leading.into_iter().max() {
            let before = &self.unread[..self.unread.partition_point(|&node| node < last)];
            for (rank, &node) in before.iter().rev().take(4).enumerate() {
                let weight = DEAD_END * DECAY.powi(2 * rank as i32);
                ballot.vote(self.op_of(node), weight);
                self.vote_for_holes(&mut ballot, node, last, Side::After, weight);
            }
        }
        ballot
    }

    /// How many operations lead from the last right value to `node`, if it descends from that value.
    fn depth_past_right(&self, departure: Departure, node: NodeId) -> Option<u32> {
        let (right, own) = (self.progress.lineage(departure.last_right.node)?, self.progress.lineage(node)?);
        ((own.item, own.step) == (right.item, right.step) && own.depth > right.depth)
            .then(|| own.depth - right.depth)
    }

    /// What `start` depends on that is not vouched for, latest first, each with its longest distance.
    fn tangle(&self, start: NodeId, last_right: Option<NodeId>) -> Vec<(NodeId, u32)> {
        const MAX_TANGLE_SIZE: usize = 20_000;
        let (mut heights, mut frontier) = (Vec::new(), BTreeMap::from([(start, 0)]));
        while let Some((node, height)) = frontier.pop_last().filter(|_| heights.len() < MAX_TANGLE_SIZE) {
            heights.push((node, height));
            if Some(node) == last_right {
                continue;
            }
            let is_doubtful =
                |&input: &NodeId| !self.progress.is_vouched(input) && self.op_of(input).is_some();
            for input in self.graph.node(node).inputs().filter(is_doubtful) {
                let known = frontier.entry(input).or_default();
                *known = (height + 1).max(*known);
            }
        }
        heights
    }

    /// Votes for what made a node's right-looking inputs, and for empty slots near them. Such an input may
    /// still be the wrong one for this operation: stale, because its replacement is missing or late, or
    /// fresh, because something overwrote the one that was meant.
    fn vote_for_inputs(&self, ballot: &mut Ballot, node: NodeId, weight: f32) {
        let (graph, progress) = (self.graph, self.progress);
        for input in graph.node(node).inputs() {
            let is_unwritten = graph.is_unwritten_scratch(input);
            if !progress.is_vouched(input) && !is_unwritten {
                continue;
            }
            // A constant that has served other operations well is hardly the trouble.
            let is_constant = progress.lineage(input).is_none() && progress.is_proven(input);
            let weight = weight * if is_constant { PROVEN_CONSTANT } else { 1.0 };
            ballot.vote(self.op_of(input), weight * VOUCHED_INPUT);
            self.vote_for_holes(ballot, input, node, Side::Before, weight);
            if is_unwritten {
                self.vote_for_holes(ballot, input, node, Side::After, weight);
            }
        }
    }

    /// Votes for the bundles that ran between two nodes, the more the nearer they are to one side.
    fn vote_for_holes(&self, ballot: &mut Ballot, earlier: NodeId, later: NodeId, side: Side, weight: f32) {
        const MAX_DISTANCE: usize = 64;
        let (graph, program) = (self.graph, self.graph.run.program());
        let bundle_of = |node| graph.maker(node).map(|op| op.bundle);
        let first_cycle = graph.cycle(earlier) + u32::from(bundle_of(earlier).is_some());
        let cycles = first_cycle..graph.cycle(later);
        let after = bundle_of(earlier).map_or(0, |bundle| bundle + 1)..program.bundle_count();
        let before = (0..bundle_of(later).unwrap_or(0)).rev();
        let between: Vec<_> = match side {
            Side::After => cycles.zip(costed(program, after)).take(MAX_DISTANCE).collect(),
            Side::Before => cycles.rev().zip(costed(program, before)).take(MAX_DISTANCE).collect(),
        };
        for (distance, (cycle, bundle)) in between.into_iter().enumerate() {
            let nearness = 12.0 / (12.0 + distance as f32);
            let hollowness =
                *self.hollowness.borrow_mut().entry(bundle).or_insert_with(|| hollowness(program, bundle));
            ballot.vote(Some(Target::Hole { bundle, cycle }), weight * HOLE * nearness * hollowness);
        }
    }

    /// Votes for work done on an item's last right value that never reaches its output.
    fn vote_for_dead_ends(&self, ballot: &mut Ballot, item: u32, tangle: &FxHashSet<NodeId>) {
        const MAX_DEPTH: u32 = 8;
        let (start, step) = (self.progress.furthest[item as usize], self.progress.last_step(item));
        ballot.vote(self.op_of(start), VOUCHED_INPUT);
        for node in (start + 1..self.graph.node_ids().end).take(20_000) {
            if let Some(lineage) = self.progress.lineage(node)
                && (lineage.item, lineage.step) == (item, step)
                && lineage.depth <= MAX_DEPTH
                && !tangle.contains(&node)
                && !self.progress.is_vouched(node)
            {
                ballot.vote(self.op_of(node), DEAD_END * DECAY.powi(lineage.depth as i32));
            }
        }
    }
}

/// The vote for a node at `height` in a tangle whose start is at `top`.
fn weight(height: u32, top: u32, first_wrong: Option<u32>) -> f32 {
    let by_distance = DECAY.powi((top - height) as i32);
    match first_wrong {
        Some(first_wrong) if height < first_wrong => by_distance * PAST_FIRST_WRONG,
        // Whatever feeds the first wrong value stays a suspect, however long another branch is.
        Some(first_wrong) => by_distance.max(0.5 * DECAY.powi((height - first_wrong) as i32 / 4)),
        None => by_distance,
    }
}

/// The costed bundles near the start of `bundles`.
fn costed(program: &Program, bundles: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    bundles.take(MAX_SEARCHED).filter(|&bundle| program.kind(bundle) == BundleKind::Costed)
}

/// How much a bundle looks as if it lacks an operation, up to 1. It does if it is idle, or has less
/// in it than its neighbours.
fn hollowness(program: &Program, bundle: u32) -> f32 {
    let used = |bundle| {
        let mut used = [0; Engine::COSTED.len()];
        program.costed_slots(bundle).for_each(|(_, slot)| used[slot.engine() as usize] += 1);
        used
    };
    let (before, after) = ((0..bundle).rev(), bundle + 1..program.bundle_count());
    let neighbours = costed(program, before).take(3).chain(costed(program, after).take(3));
    let (own, mut fuller, mut with_more) = (used(bundle), [0u8; Engine::COSTED.len()], 0u8);
    for other in neighbours.map(used) {
        (0..own.len()).for_each(|engine| fuller[engine] += u8::from(other[engine] > own[engine]));
        with_more += u8::from(other.iter().sum::<u32>() > own.iter().sum());
    }
    let share = if own == [0; Engine::COSTED.len()] {
        1.0
    } else {
        f32::from(fuller.into_iter().max().unwrap_or(0) + with_more) / 12.0
    };
    0.1 + 0.9 * share
}

impl Marks {
    /// Makes an operation the first suspect, whatever its votes.
    pub fn put_first(&mut self, op: OpId) {
        self.earliest.insert(0, Target::Op(op));
    }

    /// The operations worth a closer look. Further down, a pattern is more likely a coincidence than the
    /// cause.
    pub fn leading_ops(&self) -> impl Iterator<Item = OpId> {
        const LEADING_OPS: usize = 24;
        let op = |target: &Target| if let Target::Op(op) = target { Some(*op) } else { None };
        [&self.earliest, &self.overall]
            .into_iter()
            .flat_map(move |ranking| ranking.iter().filter_map(op).take(LEADING_OPS))
    }

    pub fn suspects(&self, graph: &Graph) -> Vec<Suspect> {
        let program = graph.run.program();
        let mut suspects = Vec::<Suspect>::new();
        for &target in self.earliest.iter().take(1).chain(&self.overall) {
            let (bundle, cycle, span) = match target {
                Target::Op(op) => (graph.op(op).bundle, graph.op(op).cycle, Some(op)),
                Target::Hole { bundle, cycle } => (bundle, cycle, None),
            };
            if suspects.len() < MAX_SUSPECTS && suspects.iter().all(|known| known.bundle != bundle) {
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
