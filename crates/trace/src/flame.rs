//! Lays a [`Hierarchy`] out in time, as a flame chart.

use crate::{Axis, Block, Chart, Hierarchy, Item, Trace};

/// The most rows for one depth. Engines work on several parts of a program at once, so one row is too few.
const MAX_ROWS_PER_DEPTH: usize = 6;

impl Hierarchy {
    /// A block for each stretch in which a node is at work, beneath the blocks of the nodes that hold it. A
    /// stretch ends once the node is idle and other work has begun.
    pub fn flame_chart(&self, trace: &Trace) -> Chart {
        // For each node, the index of its latest block and the last span in that.
        let mut latest = vec![None::<(usize, u32)>; self.nodes.len()];
        let mut blocks = Vec::<Block>::new();
        for (id, span) in (0..).zip(&trace.spans) {
            for node in self.ancestors(self.leaf(id)) {
                let continued = latest[node as usize].filter(|&(block, last_span)| {
                    last_span + 1 == id || span.start <= blocks[block].time.end
                });
                let index = continued.map_or(blocks.len(), |(block, _)| block);
                match blocks.get_mut(index) {
                    Some(block) => block.time.end = block.time.end.max(span.end()),
                    None => blocks.push(Block { time: span.time(), extent: 0..1, item: node, span: id }),
                }
                latest[node as usize] = Some((index, id));
            }
        }

        let depths = Vec::from_iter((0..self.nodes.len() as u32).map(|node| self.ancestors(node).count()));
        // For each depth, when each of its rows is next free.
        let mut row_ends = vec![Vec::<u32>::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
        for block in &mut blocks {
            let ends = &mut row_ends[depths[block.item as usize]];
            let free = ends.iter().position(|&end| end <= block.time.start);
            let row = free.unwrap_or(ends.len().min(MAX_ROWS_PER_DEPTH - 1));
            ends.resize(ends.len().max(row + 1), 0);
            ends[row] = ends[row].max(block.time.end);
            block.extent.start = row as u32;
        }

        let mut labels = Vec::new();
        let mut first_rows = Vec::new();
        for (depth, ends) in row_ends.iter().enumerate() {
            first_rows.push(labels.len() as u32);
            labels.extend(
                (0..ends.len()).map(|row| if row == 0 { format!("depth {depth}") } else { String::new() }),
            );
        }
        for block in &mut blocks {
            let row = first_rows[depths[block.item as usize]] + block.extent.start;
            block.extent = row..row + 1;
        }
        let items =
            self.nodes.iter().map(|node| Item { name: node.title.clone(), place: node.place.clone() });
        let title = "Functions, loops and lines at work".to_owned();
        Chart { title, axis: Axis::Rows(labels), items: items.collect(), blocks }
    }
}
