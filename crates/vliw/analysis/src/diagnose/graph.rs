//! A run's data flow: one node for each word's first value, then one for each lane of each operation.

use std::ops::Range;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;
use cyclelab_vliw::{Fault, Op, Processor, Slot, Stop};

use crate::reference::Reference;
use crate::replay::{Location, Run};

/// The index of a node. Nodes are numbered in the order that they come to be, so inputs always have lower
/// numbers.
pub(super) type NodeId = u32;
/// The index of an executed operation, which is the same as its span's id in a trace.
pub(super) type OpId = u32;

const NONE: u32 = u32::MAX;
/// About the most nodes that a graph holds. A longer run is diagnosed only if it is by then in the loop that
/// it never leaves.
pub(super) const MAX_NODES: usize = 2_000_000;

/// One value of the run: a word's first value, or the result of one lane of an operation.
pub(super) struct Node {
    pub value: u32,
    location: Location,
    op: OpId,
    inputs: [NodeId; 3],
    successor: NodeId,
    /// Whether any operation reads the value, counting a select that passes it over.
    pub is_read: bool,
}

pub(super) struct Executed {
    pub slot: u32,
    pub bundle: u32,
    pub cycle: u32,
    pub nodes: Range<NodeId>,
}

pub(super) struct Graph<'a> {
    pub run: &'a Run,
    /// What the run should have computed.
    pub reference: &'a Reference,
    pub nodes: Vec<Node>,
    pub ops: Vec<Executed>,
    /// The node that each location holds at the end.
    pub finals: Vec<NodeId>,
    pub stop: Result<Stop, Fault>,
}

fn some(id: u32) -> Option<u32> {
    (id != NONE).then_some(id)
}

impl Node {
    /// The operation that made the value, or `None` for a word's first value.
    pub fn op(&self) -> Option<OpId> {
        some(self.op)
    }

    /// The word that the value was written to, or `None` if the lane wrote nothing.
    pub fn location(&self) -> Option<Location> {
        some(self.location)
    }

    /// What this run's value depends on: a select's unchosen input is not among them.
    pub fn inputs(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.inputs.into_iter().filter_map(some)
    }

    /// The node that overwrote it.
    pub fn successor(&self) -> Option<NodeId> {
        some(self.successor)
    }
}

/// Runs on from the last of `ops`, to see if the cycle limit finds it among the later of them.
fn is_stuck(run: &Run, mut machine: Processor, ops: &[Executed]) -> bool {
    let (program, later) = (run.program(), &ops[ops.len() / 2..]);
    machine.run(run.cycle_limit) == Ok(Stop::OutOfCycles)
        && machine.cores().iter().filter_map(|core| core.next_bundle(program.bundle_count())).any(|next| {
            (next..program.bundle_count())
                .find(|&bundle| program.costed_slots(bundle).next().is_some())
                .is_some_and(|busy| later.iter().any(|op| op.bundle == busy))
        })
}

impl<'a> Graph<'a> {
    /// Replays a run to record its data flow. Gives `None` if what ends the run lies beyond the nodes that
    /// there is room for.
    pub fn new(run: &'a Run, reference: &'a Reference) -> Option<Self> {
        let first_values = std::iter::repeat_n(&0, run.memory_base() as usize).chain(&run.memory);
        let blank = |location, value| Node {
            value,
            location,
            op: NONE,
            inputs: [NONE; 3],
            successor: NONE,
            is_read: false,
        };
        let mut nodes: Vec<_> =
            (0..).zip(first_values).map(|(location, &value)| blank(location, value)).collect();
        let mut finals: Vec<_> = (0..nodes.len() as NodeId).collect();
        let mut ops = Vec::new();
        let mut machine = run.machine();
        let stop = loop {
            let (next_span, until) = (ops.len() as OpId, machine.cycle() as u32 + 1024);
            let ending = run.replay_from(&mut machine, next_span, until, |effects| {
                let first = nodes.len();
                for operation in &effects.operations {
                    let (start, Slot { op, args }) = (nodes.len() as NodeId, operation.slot);
                    // `x ^ x` is how people clear a word, and does not depend on what it held.
                    let is_zeroing =
                        matches!(op, Op::Xor | Op::VXor | Op::Sub | Op::VSub) && args[1] == args[2];
                    for lane in effects.lanes(operation) {
                        let location = lane.write.filter(|_| !effects.is_faulted).unwrap_or(NONE);
                        let mut node = Node { op: operation.span, ..blank(location, lane.value) };
                        for (input, read) in node.inputs.iter_mut().zip(lane.reads()) {
                            let source = finals[read.location as usize];
                            nodes[source as usize].is_read = true;
                            *input = if read.is_unchosen || is_zeroing { NONE } else { source };
                        }
                        nodes.push(node);
                    }
                    let (slot, bundle, cycle) = (operation.id, effects.bundle, effects.cycle);
                    ops.push(Executed { slot, bundle, cycle, nodes: start..nodes.len() as NodeId });
                }
                for id in first..nodes.len() {
                    if let Some(location) = nodes[id].location() {
                        let old = std::mem::replace(&mut finals[location as usize], id as NodeId);
                        nodes[old as usize].successor = id as NodeId;
                    }
                }
            });
            if ending.stop != Ok(Stop::OutOfCycles) || ending.cycles < until || nodes.len() > MAX_NODES {
                break ending.stop;
            }
        };
        let is_whole = stop != Ok(Stop::OutOfCycles) || machine.cycle() >= run.cycle_limit;
        let can_be_diagnosed = is_whole || is_stuck(run, machine, &ops);
        can_be_diagnosed.then_some(Self { run, reference, nodes, ops, finals, stop })
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn node_ids(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub fn op(&self, id: OpId) -> &Executed {
        &self.ops[id as usize]
    }

    pub fn slot(&self, op: OpId) -> &Slot {
        self.run.program().slot(self.op(op).slot)
    }

    /// The cycle that made a node, where a word's first value counts as made in cycle 0.
    pub fn cycle(&self, node: NodeId) -> u32 {
        self.maker(node).map_or(0, |op| op.cycle)
    }

    /// The node that an item's output word holds at the start.
    pub fn first_output(&self, item: u32) -> NodeId {
        self.run.memory_base() + self.reference.output_address + item
    }

    /// The node that an item's output word holds at the end.
    pub fn output(&self, item: u32) -> NodeId {
        self.finals[self.first_output(item) as usize]
    }

    pub fn is_right(&self, item: u32) -> bool {
        self.node(self.output(item)).value == self.reference.outputs[item as usize]
    }

    pub fn is_unwritten_scratch(&self, node: NodeId) -> bool {
        node < self.run.memory_base()
    }

    /// The word that a node is in, as it reads in a sentence.
    pub fn word(&self, node: NodeId) -> String {
        self.node(node).location().map_or("its result".to_owned(), |location| self.run.describe(location))
    }

    /// The operation that made a node.
    pub fn maker(&self, node: NodeId) -> Option<&Executed> {
        self.node(node).op().map(|op| self.op(op))
    }

    /// An error at an operation.
    pub fn error(&self, op: OpId, code: &str, message: String, hint: impl Into<String>) -> Diagnostic {
        self.place(Diagnostic::error(code, message).hint(hint), op)
    }

    /// An operation as it reads in a sentence.
    pub fn mention(&self, op: OpId) -> String {
        let (program, op) = (self.run.program(), self.op(op));
        let line =
            program.places(op.slot).first().map(|place| format!(", line {}", place.line)).unwrap_or_default();
        format!("`{}` (bundle {}{line})", program.describe(op.slot), grouped(op.bundle))
    }

    pub fn place(&self, diagnostic: Diagnostic, op: OpId) -> Diagnostic {
        let op = self.op(op);
        diagnostic.at(self.run.program().places(op.slot)).in_bundle(op.bundle).in_cycle(op.cycle.into())
    }
}
