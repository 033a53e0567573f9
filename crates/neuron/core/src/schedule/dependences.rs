//! Orders the steps that touch the same physical bytes: reads after writes, and writes after both.

use std::collections::BTreeMap;
use std::ops::Range;

use super::graph::{Graph, Node};
use super::pool::Pool;
use super::{Residency, StepId};
use crate::lifetimes::{LifeId, NEVER};
use crate::program::{Site, View};

/// The most segments that one read waits for separately. Any more are merged into one.
const MAX_SEGMENTS: usize = 16;

/// A step's use of a range of bytes. All memories lie in one address space: each core's SBUF and PSUM, then a place in HBM
/// for each life.
pub(super) struct Access {
    bytes: Range<u64>,
    life: LifeId,
    is_read: bool,
    write: Option<Write>,
    is_in_hbm: bool,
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
        let (bytes, is_in_hbm) = (extent.start * size..extent.end * size, !view.site.is_on_chip());
        // Stores share a queue, and keep their order without waiting for one another's results.
        let write = view.is_written.then_some(if is_fresh || is_in_hbm { Write::Fresh } else { Write::Over });
        let Some(residency) = residency else {
            return accesses.push(Self { bytes: hbm_bytes(life, bytes), life, is_read, write, is_in_hbm });
        };
        let mut passed = 0;
        for extent in &residency.extents {
            let (base, size) = (chip_base(view.site) + u64::from(extent.start), extent.len() as u64);
            let [start, end] =
                [bytes.start, bytes.end].map(|byte| base + byte.saturating_sub(passed).min(size));
            if start < end {
                accesses.push(Self { bytes: start..end, life, is_read, write, is_in_hbm });
            }
            passed += size;
        }
    }

    pub fn of_spill(residency: &Residency, site: &Site, is_save: bool) -> impl Iterator<Item = Self> {
        let life = residency.life;
        let access = move |bytes, is_read: bool| {
            let write = (!is_read).then_some(Write::Reload);
            Self { bytes, life, is_read, write, is_in_hbm: false }
        };
        let base = chip_base(site);
        let bytes = move |extent: &Range<u32>| base + u64::from(extent.start)..base + u64::from(extent.end);
        let on_chip = residency.extents.iter().map(move |extent| access(bytes(extent), is_save));
        on_chip.chain([access(hbm_bytes(life, 0..site.partition_bytes()), !is_save)])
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

type Segments = BTreeMap<u64, Segment>;

pub(super) struct Dependences {
    pub graph: Graph,
    /// The segments of the address space, by their first byte. Writes divide them, and so do reads of bytes
    /// that nothing has used.
    segments: Segments,
}

impl Dependences {
    pub fn new() -> Self {
        Self { graph: Graph::default(), segments: BTreeMap::from([(0, Segment::unused(u64::MAX, NEVER))]) }
    }

    /// Makes the next step wait for an earlier one, whatever bytes they use.
    pub fn wait_for(&mut self, earlier: StepId) {
        self.graph.wait_for(Node::of_step(earlier), true);
    }

    /// Adds the next step, and says whether it stores among bytes that an earlier step stored to.
    pub fn add(&mut self, accesses: &[Access]) -> bool {
        let step = self.graph.open_step();
        let accesses = accesses.iter();
        let (reads, writes) =
            (accesses.clone().filter(|it| it.is_read), accesses.filter(|it| it.write.is_some()));
        reads.clone().for_each(|read| self.wait_for_writers(read));
        let mut overlaps_store = false;
        for write in writes {
            overlaps_store |= self.write(write, step) && write.is_in_hbm;
        }
        for read in reads.filter(|read| read.write.is_none()) {
            let mut add_reader = |segment: &mut Segment| {
                if segment.writers != step {
                    segment.readers = self.graph.join(segment.readers, step);
                }
            };
            if let Some(only) = self.segments.get_mut(&read.bytes.start).filter(|it| it.end == read.bytes.end)
            {
                add_reader(only);
            } else {
                let earlier = self.segments.range_mut(..read.bytes.end).rev().map(|it| it.1);
                earlier.take_while(|segment| segment.end > read.bytes.start).for_each(add_reader);
            }
        }
        self.graph.close_step();
        overlaps_store
    }

    fn wait_for_writers(&mut self, read: &Access) {
        if let Some(only) = self.segments.get(&read.bytes.start).filter(|it| it.end == read.bytes.end) {
            return self.graph.wait_for(only.writers, true);
        } else if overlapping(&self.segments, &read.bytes).nth(MAX_SEGMENTS).is_some() {
            merge(&mut self.segments, &mut self.graph, &read.bytes, read.life, true);
        }
        let mut meets_unused = false;
        for segment in overlapping(&self.segments, &read.bytes) {
            self.graph.wait_for(segment.writers, true);
            meets_unused |= segment.life == NEVER;
        }
        if meets_unused {
            split(&mut self.segments, &read.bytes);
        }
    }

    /// Orders a write after the earlier uses of its bytes, and says whether the same life had written any.
    fn write(&mut self, access: &Access, step: Node) -> bool {
        // A tile usually takes just the bytes of the one before it, which need no cutting and joining.
        let segment = match self.segments.get_mut(&access.bytes.start).filter(|it| it.end == access.bytes.end)
        {
            Some(segment) => {
                *segment = Segment::merged(&mut self.graph, [*segment], access.bytes.end, access.life, false);
                segment
            }
            None => merge(&mut self.segments, &mut self.graph, &access.bytes, access.life, false),
        };
        let (merged, graph) = (*segment, &mut self.graph);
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
        if access.write != Some(Write::Fresh) || access.is_in_hbm {
            graph.wait_for(merged.readers, false);
        }
        *segment = written;
        merged.writers != Node::NONE
    }
}

impl Segment {
    fn unused(end: u64, life: LifeId) -> Self {
        Self { end, writers: Node::NONE, readers: Node::NONE, life, before: Node::NONE }
    }

    /// One segment of `life` in place of `parts`. A write takes their bytes from any other life. A read does not,
    /// so the segment keeps the writers and readers of all.
    fn merged(
        graph: &mut Graph,
        parts: impl IntoIterator<Item = Self>,
        end: u64,
        life: LifeId,
        is_read: bool,
    ) -> Self {
        let mut merged = Self::unused(end, life);
        for part in parts {
            if part.life == life || is_read {
                merged.writers = graph.join(merged.writers, part.writers);
                merged.readers = graph.join(merged.readers, part.readers);
            }
            // Another life's writers have waited for whatever came before them.
            let before = if part.life == life { part.before } else { graph.join(part.writers, part.readers) };
            merged.before = graph.join(merged.before, before);
        }
        merged
    }
}

/// Makes a segment start at each end of `bytes`.
fn split(segments: &mut Segments, bytes: &Range<u64>) {
    for edge in [bytes.start, bytes.end] {
        if let Some((_, around)) = segments.range_mut(..edge).next_back().filter(|it| it.1.end > edge) {
            let rest = *around;
            around.end = edge;
            segments.insert(edge, rest);
        }
    }
}

/// Makes `bytes` one segment of `life`.
fn merge<'a>(
    segments: &'a mut Segments,
    graph: &mut Graph,
    bytes: &Range<u64>,
    life: LifeId,
    is_read: bool,
) -> &'a mut Segment {
    split(segments, bytes);
    let parts = segments.extract_if(bytes.clone(), |_, _| true).map(|(_, part)| part);
    let merged = Segment::merged(graph, parts, bytes.end, life, is_read);
    segments.entry(bytes.start).or_insert(merged)
}

fn overlapping<'a>(segments: &'a Segments, bytes: &Range<u64>) -> impl Iterator<Item = &'a Segment> {
    segments.range(..bytes.end).rev().map(|it| it.1).take_while(|segment| segment.end > bytes.start)
}
