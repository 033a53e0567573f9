//! Orders the steps that touch the same physical bytes: reads after writes, and writes after both.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Residency;
use super::graph::{Graph, Node};
use super::pool::Pool;
use crate::lifetimes::{LifeId, NEVER};
use crate::program::{Program, Site, View};

/// The most segments that one read waits for separately. Any more are merged into one.
const MAX_SEGMENTS: usize = 16;

/// A step's use of a range of bytes. All memories lie in one address space: each core's SBUF and PSUM, then a place in HBM
/// for each life.
pub(super) struct Access {
    bytes: Range<u64>,
    life: LifeId,
    is_read: bool,
    write: Option<Write>,
    /// The tensor, if it is in HBM.
    in_hbm: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Write {
    Over,
    /// The write only adds to what the same life has in those bytes.
    Fresh,
    /// The write puts back a whole tile, unwritten parts and all, so even a fresh write must follow it.
    Reload,
}

fn chip_base(site: &Site) -> u64 {
    (Pool::index_of(site) as u64) << 20
}

fn hbm_bytes(life: LifeId, bytes: Range<u64>) -> Range<u64> {
    let base = (u64::from(life) + 1) << 34;
    base + bytes.start..base + bytes.end
}

impl Access {
    pub fn of_view(
        view: &View,
        life: LifeId,
        residency: Option<&Residency>,
        is_fresh: bool,
        accesses: &mut Vec<Self>,
    ) {
        let (extent, size, is_read) = (view.extent(), u64::from(view.site.element_bytes()), view.is_read);
        let (bytes, in_hbm) =
            (extent.start * size..extent.end * size, (!view.site.is_on_chip()).then_some(view.tensor));
        // Stores share a queue, and keep their order without waiting for one another's results.
        let write =
            view.is_written.then_some(if is_fresh || in_hbm.is_some() { Write::Fresh } else { Write::Over });
        let Some(residency) = residency else {
            return accesses.push(Self { bytes: hbm_bytes(life, bytes), life, is_read, write, in_hbm });
        };
        let mut passed = 0;
        for extent in &residency.extents {
            let (base, size) = (chip_base(view.site) + u64::from(extent.start), extent.len() as u64);
            let [start, end] =
                [bytes.start, bytes.end].map(|byte| base + byte.saturating_sub(passed).min(size));
            accesses.extend((start < end).then_some(Self {
                bytes: start..end,
                life,
                is_read,
                write,
                in_hbm,
            }));
            passed += size;
        }
    }

    pub fn of_spill(residency: &Residency, site: &Site, is_save: bool) -> impl Iterator<Item = Self> {
        let access = move |bytes, is_read: bool| Self {
            bytes,
            life: residency.life,
            is_read,
            write: (!is_read).then_some(Write::Reload),
            in_hbm: None,
        };
        let base = chip_base(site);
        let on_chip = residency
            .extents
            .iter()
            .map(move |it| access(base + u64::from(it.start)..base + u64::from(it.end), is_save));
        on_chip.chain([access(hbm_bytes(residency.life, 0..site.partition_bytes()), !is_save)])
    }
}

#[derive(Clone, Copy)]
struct Segment {
    end: u64,
    writers: Node,
    readers: Node,
    life: LifeId,
    /// The steps that had to end before `life` could use these bytes.
    before: Node,
}

pub(super) struct Dependences {
    graph: Graph,
    /// The segments of the address space, by their first byte. Writes divide them, and so do reads of bytes
    /// that nothing has used.
    segments: BTreeMap<u64, Segment>,
    /// For each tensor, whether any op writes it. One in HBM that is only read orders nothing.
    is_written: Vec<bool>,
}

impl Dependences {
    pub fn new(program: &Program) -> Self {
        let mut is_written = vec![false; program.tensors.len()];
        for target in program.op_ids().flat_map(|op| program.results(op)) {
            is_written[target.tensor as usize] = true;
        }
        let unused = Segment {
            end: u64::MAX,
            writers: Node::NONE,
            readers: Node::NONE,
            life: NEVER,
            before: Node::NONE,
        };
        Self { graph: Graph::default(), segments: BTreeMap::from([(0, unused)]), is_written }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn into_graph(self) -> Graph {
        self.graph
    }

    /// Adds the next step, and says whether it stores among bytes that an earlier step stored to.
    pub fn add(&mut self, accesses: &[Access]) -> bool {
        let step = self.graph.open_step();
        let is_ordered = std::mem::take(&mut self.is_written);
        let accesses =
            accesses.iter().filter(|access| access.in_hbm.is_none_or(|tensor| is_ordered[tensor as usize]));
        let (reads, writes) =
            (accesses.clone().filter(|it| it.is_read), accesses.filter(|it| it.write.is_some()));
        reads.clone().for_each(|read| self.wait_for_writers(read));
        let mut overlaps_store = false;
        for write in writes {
            overlaps_store |= self.write(write, step) && write.in_hbm.is_some();
        }
        for read in reads.filter(|read| read.write.is_none()) {
            let overlapping = self.segments.range_mut(..read.bytes.end).rev().map(|it| it.1);
            for segment in
                overlapping.take_while(|it| it.end > read.bytes.start).filter(|it| it.writers != step)
            {
                segment.readers = self.graph.join(segment.readers, step);
            }
        }
        self.graph.close_step();
        self.is_written = is_ordered;
        overlaps_store
    }

    fn wait_for_writers(&mut self, read: &Access) {
        if overlapping(&self.segments, &read.bytes).nth(MAX_SEGMENTS).is_some() {
            self.merge(&read.bytes, read.life, true);
        }
        let mut meets_unused = false;
        for segment in overlapping(&self.segments, &read.bytes) {
            self.graph.wait_for(segment.writers, true);
            meets_unused |= segment.life == NEVER;
        }
        if meets_unused {
            self.split(&read.bytes);
        }
    }

    /// Orders a write after the earlier uses of its bytes, and says whether the same life had written any.
    fn write(&mut self, access: &Access, step: Node) -> bool {
        let merged = self.merge(&access.bytes, access.life, false);
        let graph = &mut self.graph;
        let mut written = Segment { writers: step, readers: Node::NONE, ..merged };
        graph.wait_for(merged.before, false);
        if access.write == Some(Write::Fresh) {
            (written.writers, written.readers) = (graph.join(merged.writers, step), merged.readers);
        } else {
            graph.wait_for(merged.writers, false);
        }
        if access.write == Some(Write::Reload) {
            written.before = step;
        }
        if access.write != Some(Write::Fresh) || access.in_hbm.is_some() {
            graph.wait_for(merged.readers, false);
        }
        self.segments.insert(access.bytes.start, written);
        merged.writers != Node::NONE
    }

    /// Makes a segment start at each end of `bytes`.
    fn split(&mut self, bytes: &Range<u64>) {
        for edge in [bytes.start, bytes.end] {
            if let Some((_, around)) =
                self.segments.range_mut(..edge).next_back().filter(|it| it.1.end > edge)
            {
                let rest = *around;
                around.end = edge;
                self.segments.insert(edge, rest);
            }
        }
    }

    /// Makes `bytes` one segment of `life`. A write takes them from any other life. A read does not, so
    /// the segment keeps the writers and readers of all.
    fn merge(&mut self, bytes: &Range<u64>, life: LifeId, is_read: bool) -> Segment {
        self.split(bytes);
        let mut merged =
            Segment { end: bytes.end, writers: Node::NONE, readers: Node::NONE, life, before: Node::NONE };
        let graph = &mut self.graph;
        for (_, part) in self.segments.extract_if(bytes.clone(), |_, _| true) {
            if part.life == life || is_read {
                merged.writers = graph.join(merged.writers, part.writers);
                merged.readers = graph.join(merged.readers, part.readers);
            }
            // Another life's writers have waited for whatever came before them.
            let before = if part.life == life { part.before } else { graph.join(part.writers, part.readers) };
            merged.before = graph.join(merged.before, before);
        }
        *self.segments.entry(bytes.start).or_insert(merged)
    }
}

fn overlapping<'a>(
    segments: &'a BTreeMap<u64, Segment>,
    bytes: &Range<u64>,
) -> impl Iterator<Item = &'a Segment> {
    segments.range(..bytes.end).rev().map(|it| it.1).take_while(|segment| segment.end > bytes.start)
}
