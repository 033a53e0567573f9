//! Groups a run's operations by the functions, macros, loops and regions that they were written in.

use cyclelab_source::words::excerpt;
use cyclelab_source::{CodeBlock, File, Origin, OriginId, Place, outline};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::summary::shared_costs;
use crate::{Cost, Span, SpanId, Trace};

/// The most nodes that a tree has. Further operations are counted in the nearest node that exists.
const MAX_NODES: usize = 20_000;
/// The most blocks of one file that are told apart around a line.
const MAX_NESTING: usize = 32;

/// The tree of a run's source. The root, node 0, is the whole run, and a parent comes before its children.
pub struct Hierarchy {
    /// The nodes of the tree.
    pub nodes: Vec<Node>,
    /// The innermost node of each span.
    leaves: Vec<u32>,
}

/// A function, macro, loop, region or line of a [`Hierarchy`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// A block's header, a line's text, or for an operation with no line, its name.
    pub title: String,
    /// Where it is written, if that is known.
    pub place: Option<Place>,
    /// Whether it is a loop.
    pub is_loop: bool,
    /// The index of the node that holds it. The root holds itself.
    pub parent: u32,
    /// The cost of all the operations in it.
    pub cost: Cost,
}

/// What tells a node from its siblings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Block { file: u16, index: usize },
    Line { file: u16, line: u32 },
    Region(u16),
    Kind(u16),
}

/// A source file, as far as the tree needs it. It is empty if the file is not at hand.
#[derive(Default)]
struct Outlined<'a> {
    lines: Vec<&'a str>,
    blocks: Vec<CodeBlock>,
    /// For each line, the indices of the blocks around it, the outermost first.
    enclosing: Vec<Vec<usize>>,
}

impl<'a> Outlined<'a> {
    fn new(file: &'a File) -> Self {
        let lines = Vec::from_iter(file.text().into_iter().flat_map(|text| text.lines()));
        let blocks = outline(file);
        let mut enclosing = vec![Vec::new(); if blocks.is_empty() { 0 } else { lines.len() + 1 }];
        for (index, block) in blocks.iter().enumerate() {
            if enclosing[block.first_line as usize].len() < MAX_NESTING {
                (block.first_line..=block.last_line).for_each(|line| enclosing[line as usize].push(index));
            }
        }
        Self { lines, blocks, enclosing }
    }
}

struct Builder<'a> {
    trace: &'a Trace,
    files: Vec<Outlined<'a>>,
    nodes: Vec<Node>,
    children: FxHashMap<(u32, Key), u32>,
}

impl Builder<'_> {
    /// The keys of the nodes from the root down to the line of an origin.
    fn path(&self, id: OriginId) -> Vec<Key> {
        let chain: Vec<&Origin> = self.trace.source_map.chain(id).collect();
        let mut path = Vec::new();
        for &&Origin { file, line, .. } in chain.iter().rev() {
            let blocks = self.files[usize::from(file)].enclosing.get(line as usize);
            path.extend(blocks.into_iter().flatten().map(|&index| Key::Block { file, index }));
        }
        if let Some(&&Origin { file, line, region, .. }) = chain.first() {
            // An imported trace has its regions, but not the source that they were written in.
            path.extend(region.filter(|_| self.files[usize::from(file)].lines.is_empty()).map(Key::Region));
            path.push(Key::Line { file, line });
        }
        path
    }

    fn child(&mut self, parent: u32, key: Key) -> u32 {
        if let Some(&known) = self.children.get(&(parent, key)) {
            return known;
        } else if self.nodes.len() == MAX_NODES {
            return parent;
        }
        let map = &self.trace.source_map;
        let place = |file: u16, line| Place::line(&map.files[usize::from(file)], line);
        let (title, place, is_loop) = match key {
            Key::Block { file, index } => {
                let block = &self.files[usize::from(file)].blocks[index];
                (block.title.clone(), Some(place(file, block.first_line)), block.is_loop)
            }
            Key::Line { file, line } => {
                let text = self.files[usize::from(file)].lines.get((line as usize).wrapping_sub(1));
                let place = place(file, line);
                (text.map_or_else(|| place.to_string(), |text| excerpt(text.trim())), Some(place), false)
            }
            Key::Region(region) => (map.regions[usize::from(region)].clone(), None, false),
            Key::Kind(kind) => (self.trace.kinds[usize::from(kind)].name.clone(), None, false),
        };
        let id = self.nodes.len() as u32;
        self.nodes.push(Node { title, place, is_loop, parent, cost: Cost::default() });
        self.children.insert((parent, key), id);
        id
    }
}

impl Hierarchy {
    /// Builds the tree of a trace from `files`, which are the source that it was made from, if that is known.
    pub fn new(trace: &Trace, files: &[File]) -> Self {
        let outlined = |name: &String| {
            files.iter().find(|file| file.name == *name).map(Outlined::new).unwrap_or_default()
        };
        let mut builder = Builder {
            trace,
            files: trace.source_map.files.iter().map(outlined).collect(),
            nodes: vec![Node { title: "the whole run".to_owned(), ..Node::default() }],
            children: FxHashMap::default(),
        };
        let mut by_origin = vec![None; trace.source_map.id_count()];
        let leaf = |span: &Span| match span.origin {
            OriginId::UNKNOWN => builder.child(0, Key::Kind(span.kind)),
            origin => *by_origin[origin.index()].get_or_insert_with(|| {
                builder.path(origin).into_iter().fold(0, |parent, key| builder.child(parent, key))
            }),
        };
        let leaves: Vec<u32> = trace.spans.iter().map(leaf).collect();

        let mut nodes = builder.nodes;
        let mut in_order = leaves.iter();
        let leaf_of_next = &mut |_: &Span| in_order.next().map_or(0, |&leaf| leaf as usize);
        let costs = shared_costs(&mut trace.spans.iter().copied(), nodes.len(), leaf_of_next);
        for (id, cost) in costs.into_iter().enumerate().rev() {
            nodes[id].cost.add(cost);
            let Node { parent, cost, .. } = nodes[id];
            if id > 0 {
                nodes[parent as usize].cost.add(cost);
            }
        }
        Self { nodes, leaves }
    }

    /// The innermost node that holds a span.
    pub fn leaf(&self, span: SpanId) -> u32 {
        self.leaves[span as usize]
    }

    /// A node and those that hold it, from the inside out. The root is left out.
    pub fn ancestors(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node as usize].parent))
            .take_while(|&node| node > 0)
    }

    /// The spans in a node, in ascending order.
    pub fn spans_in(&self, node: u32) -> Vec<SpanId> {
        let is_inside = |own: u32| node == 0 || self.ancestors(own).any(|ancestor| ancestor == node);
        let inside = Vec::from_iter((0..self.nodes.len() as u32).map(is_inside));
        (0..).zip(&self.leaves).filter(|&(_, &leaf)| inside[leaf as usize]).map(|(span, _)| span).collect()
    }
}
