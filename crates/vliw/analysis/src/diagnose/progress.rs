//! How far each item gets before the reference's values stop turning up.

use super::graph::{Graph, NodeId};

/// How many rounds ahead a match with the reference is looked for. A kernel may skip values by rewriting the
/// algebra, but not for more rounds than this.
const ROUNDS_AHEAD: usize = 3;

/// The latest value of the reference that a node descends from, or is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lineage {
    pub item: u32,
    pub step: u32,
    /// How many operations lie on the longest path from that value. It is 0 for the value itself.
    pub depth: u32,
}

pub(super) struct Progress {
    pub lineages: Vec<Option<Lineage>>,
    /// For each item, the first node to hold the furthest value that it reached.
    pub furthest: Vec<NodeId>,
    /// For each node, whether it went into some right value.
    is_vouched: Vec<bool>,
    /// For each node, whether something that is vouched for reads it.
    is_proven: Vec<bool>,
}

impl Progress {
    pub fn new(graph: &Graph) -> Self {
        let reference = graph.reference;
        let mut lineages = vec![None::<Lineage>; graph.nodes.len()];
        // An item's output word starts out holding its input, which is its first distinctive value.
        let step = reference.stages.iter().position(|stage| stage.is_distinctive).unwrap_or(0) as u32;
        let mut furthest = Vec::from_iter(reference.items().map(|item| graph.first_output(item)));
        for (item, &node) in (0..).zip(&furthest) {
            lineages[node as usize] = Some(Lineage { item, step, depth: 0 });
        }

        for id in graph.node_ids().skip(graph.run.location_count()) {
            let node = graph.node(id);
            let parents = || node.inputs().filter_map(|input| lineages[input as usize]);
            let matched = parents().find_map(|parent| {
                let ahead = (parent.step as usize..)
                    .zip(&reference.history(parent.item as usize)[parent.step as usize..]);
                let mut ahead = ahead.take(ROUNDS_AHEAD * reference.stages.len());
                let (step, _) = ahead
                    .find(|&(step, &value)| value == node.value && reference.stage(step).is_distinctive)?;
                Some(Lineage { step: step as u32, depth: 0, ..parent })
            });
            let inherited = || parents().max_by_key(|parent| (parent.step, parent.depth));
            lineages[id as usize] =
                matched.or_else(|| inherited().map(|parent| Lineage { depth: parent.depth + 1, ..parent }));
            if let Some(Lineage { item, step, .. }) = matched
                && lineages[furthest[item as usize] as usize].is_some_and(|best| best.step < step)
            {
                furthest[item as usize] = id;
            }
        }

        let (mut is_vouched, mut is_proven) =
            (vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
        for item in reference.items() {
            is_vouched[graph.output(item) as usize] |= graph.is_right(item);
            is_vouched[furthest[item as usize] as usize] = true;
        }
        for id in graph.node_ids().rev() {
            // What follows an item's last right value stays in doubt, even if another item used it with luck.
            let best_step = |item: u32| lineages[furthest[item as usize] as usize].map(|best| best.step);
            let is_past_right = lineages[id as usize]
                .is_some_and(|own| own.depth > 0 && best_step(own.item) == Some(own.step));
            is_vouched[id as usize] |= is_proven[id as usize] && !is_past_right;
            if is_vouched[id as usize] {
                graph.node(id).inputs().for_each(|input| is_proven[input as usize] = true);
            }
        }
        Self { lineages, furthest, is_vouched, is_proven }
    }

    pub fn lineage(&self, node: NodeId) -> Option<Lineage> {
        self.lineages[node as usize]
    }

    pub fn is_vouched(&self, node: NodeId) -> bool {
        self.is_vouched[node as usize]
    }

    pub fn is_proven(&self, node: NodeId) -> bool {
        self.is_proven[node as usize]
    }

    /// The last step that an item is known to have reached.
    pub fn last_step(&self, item: u32) -> u32 {
        self.lineage(self.furthest[item as usize]).map_or(0, |lineage| lineage.step)
    }
}
