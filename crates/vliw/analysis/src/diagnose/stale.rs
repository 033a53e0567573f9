//! Finds a word that was left over from one item and then used for another, as happens when a loop
//! skips some lanes or a temporary is not written again.

use cyclelab_source::Diagnostic;

use super::departure::Departure;
use super::graph::{Graph, NodeId, OpId};
use super::progress::Progress;

/// The most operations that may lie between a stale word and the first wrong value.
const MAX_DISTANCE: usize = 16;

/// An operation that read another item's word.
pub(super) struct StaleRead {
    pub reader: OpId,
    /// The word that was read, which had already served its own item.
    word: NodeId,
    /// The item that the word was written for.
    owner: u32,
    /// The item that it spoiled.
    victim: u32,
}

/// Walks back from an item's first wrong value, through whatever descends from another item.
pub(super) fn find(graph: &Graph, progress: &Progress, departure: Departure) -> Option<StaleRead> {
    let victim = departure.item;
    let mut node = departure.first_wrong?.node;
    for _ in 0..MAX_DISTANCE {
        let (input, owner) = graph.node(node).inputs().find_map(|input| {
            let owner = progress.lineage(input)?.item;
            (owner != victim && graph.node(input).op().is_some()).then_some((input, owner))
        })?;
        if progress.is_vouched(input) {
            return Some(StaleRead { reader: graph.node(node).op()?, word: input, owner, victim });
        }
        node = input;
    }
    None
}

impl StaleRead {
    pub fn diagnostic(&self, graph: &Graph) -> Option<Diagnostic> {
        let (item, writer) = (graph.reference.item, graph.node(self.word).op()?);
        let message = format!(
            "{} is stale: {} reads it for {item} {}, but it was last written for {item} {}",
            graph.word(self.word),
            graph.mention(self.reader),
            self.victim,
            self.owner
        );
        let hint = format!(
            "That write was {}. Check that it runs for every lane of every {item}, and before this read.",
            graph.mention(writer)
        );
        Some(graph.error(self.reader, "stale-value", message, hint))
    }
}
