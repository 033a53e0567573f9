//! The dependence graph: what each step must wait for. A join stands for two nodes, so that many steps can
//! wait for many others with few edges.

use super::StepId;

const MAX_JOINS_PER_PRODUCER: usize = 16;

/// A node of the dependence graph: a step, a join, or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(u32);

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Node,
    /// Whether the step reads what it waits for, rather than only reusing its bytes.
    pub is_data: bool,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub(super) joins: Vec<[Node; 2]>,
    edges: Vec<Edge>,
    /// For each step, where its edges end.
    ends: Vec<u32>,
}

impl Node {
    pub const NONE: Self = Self(u32::MAX);
    const JOIN: u32 = 1 << 31;

    pub fn of_step(step: StepId) -> Self {
        Self(step)
    }

    /// The node's index in a list of all nodes, where the steps come first and then the joins.
    pub fn index(self, step_count: usize) -> usize {
        if self.0 < Self::JOIN { self.0 as usize } else { step_count + (self.0 - Self::JOIN) as usize }
    }
}

impl Graph {
    /// The step whose edges are being added.
    pub(super) fn open_step(&self) -> Node {
        Node(self.ends.len() as u32)
    }

    pub(super) fn wait_for(&mut self, from: Node, is_data: bool) {
        let own = &self.edges[self.ends.last().map_or(0, |&end| end as usize)..];
        let is_known = own.iter().rev().take(4).any(|edge| edge.from == from);
        if from != Node::NONE && !is_known {
            self.edges.push(Edge { from, is_data });
        }
    }

    pub(super) fn close_step(&mut self) {
        self.ends.push(self.edges.len() as u32);
    }

    pub(super) fn join(&mut self, first: Node, second: Node) -> Node {
        if first == Node::NONE || first == second {
            return second;
        } else if second == Node::NONE {
            return first;
        }
        self.joins.push([first, second]);
        Node(Node::JOIN + self.joins.len() as u32 - 1)
    }

    /// How many edges and joins the graph has.
    pub(super) fn size(&self) -> usize {
        self.edges.len() + self.joins.len()
    }

    pub(super) fn edges(&self, step: StepId) -> &[Edge] {
        let start = step.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.edges[start as usize..self.ends[step as usize] as usize]
    }

    /// Replaces the contents of `found` with up to `most` of the steps whose results `step` reads.
    pub fn producers(&self, step: StepId, most: usize, found: &mut Vec<StepId>) {
        found.clear();
        let mut nodes: Vec<_> =
            self.edges(step).iter().filter(|edge| edge.is_data).map(|edge| edge.from).collect();
        // A step may lie under any number of joins, so the search for it is bounded too.
        for _ in 0..most * MAX_JOINS_PER_PRODUCER {
            let Some(node) = nodes.pop().filter(|_| found.len() < most) else { break };
            match node.0.checked_sub(Node::JOIN) {
                Some(join) => nodes.extend(self.joins[join as usize]),
                None => found.push(node.0),
            }
        }
    }
}
