//! Goes through the steps in program order, and notes for each physical byte which steps last used it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Violation;
use crate::PARTITIONS;
use crate::chip::PSUM_BYTES;
use crate::lifetimes::{LifeId, NEVER};
use crate::program::{self, Memory, Program, View};
use crate::schedule::{Queue, Residency, Schedule, Step, StepId};

const ALL_PARTITIONS: Range<usize> = 0..PARTITIONS as usize;

/// The last step to write a byte, and of those that have read it since, the last to finish.
#[derive(Clone, Copy, PartialEq)]
struct Cell {
    writer: StepId,
    reader: StepId,
}

const UNUSED: Cell = Cell { writer: NEVER, reader: NEVER };

/// The byte at one address of every partition.
#[derive(Clone)]
enum Column {
    Same(Cell),
    Divided(Box<[Cell]>),
}

/// A read or a write by one step.
#[derive(Clone, Copy)]
struct Access<'a> {
    steps: &'a [Step],
    step: StepId,
    is_write: bool,
}

struct Memories<'a> {
    program: &'a Program,
    schedule: &'a Schedule,
    /// A column for each address: for each core, those of SBUF and then those of PSUM.
    on_chip: Vec<[Vec<Column>; 2]>,
    /// For each tensor in HBM that has been used and will be again, a cell for each element.
    tensors: FxHashMap<u32, Vec<Cell>>,
    /// For each life, the one cell that stands for its spill, which is always written whole.
    spills: FxHashMap<LifeId, Cell>,
    /// For each tensor, the life whose place in HBM it was last spilled to.
    last_spills: Vec<LifeId>,
}

pub(super) fn check(program: &Program, schedule: &Schedule) -> Result<(), Violation> {
    let steps = &schedule.steps;

    let mut is_written = vec![false; program.tensors.len()];
    let mut last_uses = vec![NEVER; program.tensors.len()];
    for view in program.op_ids().flat_map(|op| program.views(op)) {
        is_written[view.tensor as usize] |= view.is_written;
        last_uses[view.tensor as usize] = view.operand as u32;
    }
    let sizes = [schedule.target.chip.sbuf_bytes, PSUM_BYTES];
    let mut memories = Memories {
        program,
        schedule,
        on_chip: vec![sizes.map(|size| vec![Column::Same(UNUSED); size as usize]); schedule.cores],
        tensors: FxHashMap::default(),
        spills: FxHashMap::default(),
        last_spills: vec![NEVER; program.tensors.len()],
    };
    for (id, step) in (0..).zip(steps) {
        let access = |is_write| Access { steps, step: id, is_write };
        if let Some(residency) = schedule.spilled(step) {
            let is_save = step.is_save;
            memories.last_spills[residency.tensor as usize] = residency.life;
            memories.use_spill(residency.life, access(is_save))?;
            memories.use_tile(residency, ALL_PARTITIONS, 0..usize::MAX, access(!is_save))?;
            continue;
        }
        // The target goes first, so that the step's own reads hide no earlier reader from it.
        for view in program.views(step.op) {
            if view.site.is_on_chip() || is_written[view.tensor as usize] {
                memories.use_view(&view, access(view.is_written))?;
            }
            if last_uses[view.tensor as usize] as usize == view.operand {
                memories.tensors.remove(&view.tensor);
            }
        }
    }
    Ok(())
}

impl Memories<'_> {
    fn use_view(&mut self, view: &View, access: Access) -> Result<(), Violation> {
        let (site, schedule) = (view.site, self.schedule);
        if !site.is_on_chip() && view.access != program::Access::Plain {
            // Which of its elements are used is not known, so all are taken as one.
            return access.record(self.tensors.entry(view.tensor).or_insert_with(|| vec![UNUSED]));
        } else if !site.is_on_chip() {
            let cells =
                self.tensors.entry(view.tensor).or_insert_with(|| vec![UNUSED; site.elements as usize]);
            return for_each_range(view, |_, elements| access.record(&mut cells[elements]));
        }
        let Some(residency) = schedule.residency_of(view) else {
            return self.use_spill(self.last_spills[view.tensor as usize], access);
        };
        if view.is_indirect {
            return self.use_tile(residency, ALL_PARTITIONS, 0..site.partition_bytes() as usize, access);
        }
        let size = site.element_bytes() as usize;
        for_each_range(view, |partitions, elements| {
            // A tile keeps its addresses in all partitions, even if it has fewer.
            let partitions =
                if partitions.len() == site.shape[0] as usize { ALL_PARTITIONS } else { partitions };
            self.use_tile(residency, partitions, elements.start * size..elements.end * size, access)
        })
    }

    fn use_spill(&mut self, life: LifeId, access: Access) -> Result<(), Violation> {
        access.record(std::slice::from_mut(self.spills.entry(life).or_insert(UNUSED)))
    }

    /// Records an access to part of a tile. `bytes` count from the start of the tile, which may lie in
    /// pieces.
    fn use_tile(
        &mut self,
        residency: &Residency,
        partitions: Range<usize>,
        mut bytes: Range<usize>,
        access: Access,
    ) -> Result<(), Violation> {
        let site = self.program.site(residency.tensor);
        let memory = &mut self.on_chip[usize::from(site.core)][usize::from(site.memory == Memory::Psum)];
        for extent in &residency.extents {
            let piece = &mut memory[extent.start as usize..extent.end as usize];
            let size = piece.len();
            for alike in piece[bytes.start.min(size)..bytes.end.min(size)].chunk_by_mut(Column::is_same_as) {
                let (first, rest) = alike.split_at_mut(1);
                first[0].record(partitions.clone(), access)?;
                rest.iter_mut().for_each(|column| column.clone_from(&first[0]));
            }
            bytes = bytes.start.saturating_sub(size)..bytes.end.saturating_sub(size);
        }
        Ok(())
    }
}

/// Visits exactly the elements of a view, as ranges of partitions and of the elements in each. A tensor in
/// HBM counts as one partition.
fn for_each_range(
    view: &View,
    mut visit: impl FnMut(Range<usize>, Range<usize>) -> Result<(), Violation>,
) -> Result<(), Violation> {
    let (pattern, is_on_chip) = (view.pattern, view.site.is_on_chip());
    let width = if is_on_chip { view.site.width } else { view.site.elements } as usize;
    let mut result = Ok(());
    let mut visit_at = |position: i64, rows: u32, length: u32| {
        let (partition, element) = (position as usize / width, position as usize % width);
        if result.is_ok() {
            result = visit(partition..partition + rows as usize, element..element + length as usize);
        }
    };
    let walk = if is_on_chip { &pattern.free } else { &pattern.whole };
    let rows = if is_on_chip && pattern.pitch() != 0 { view.partitions() } else { 1 };
    match (view.selected, walk.run) {
        (Some(_), _) => view.for_each(|position| visit_at(position, 1, 1)),
        _ if rows > 1 && pattern.pitch() != width as i64 => {
            view.for_each(|position| visit_at(position, 1, 1));
        }
        (None, (length, 1)) => walk.for_each_run(view.offset, &mut |start| visit_at(start, rows, length)),
        (None, _) => walk.for_each(view.offset, |position| visit_at(position, rows, 1)),
    }
    result
}

impl Column {
    fn is_same_as(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Same(own), Self::Same(other)) if own == other)
    }

    fn record(&mut self, partitions: Range<usize>, access: Access) -> Result<(), Violation> {
        let is_all = partitions == ALL_PARTITIONS;
        match self {
            Self::Same(cell) if is_all => access.record(std::slice::from_mut(cell)),
            Self::Same(cell) => {
                *self = Self::Divided(vec![*cell; ALL_PARTITIONS.end].into());
                self.record(partitions, access)
            }
            Self::Divided(cells) => {
                access.record(&mut cells[partitions])?;
                if is_all && access.is_write {
                    *self = Self::Same(cells[0]);
                }
                Ok(())
            }
        }
    }
}

impl Access<'_> {
    fn record(self, cells: &mut [Cell]) -> Result<(), Violation> {
        let done = self.steps[self.step as usize].done;
        for alike in cells.chunk_by_mut(Cell::eq) {
            let Cell { writer, reader } = alike[0];
            self.follow(writer, "written")?;
            if self.is_write {
                self.follow(reader, "read")?;
                alike.fill(Cell { writer: self.step, reader: NEVER });
            } else if self.steps.get(reader as usize).is_none_or(|reader| reader.done < done) {
                alike.fill(Cell { writer, reader: self.step });
            }
        }
        Ok(())
    }

    fn follow(self, earlier: StepId, used: &str) -> Result<(), Violation> {
        let Some(first) = self.steps.get(earlier as usize).filter(|_| earlier != self.step) else {
            return Ok(());
        };
        let second = &self.steps[self.step as usize];
        let is_in_order = match (first.cost.queue, second.cost.queue) {
            // These follow one another with no pause.
            (Queue::Tensor, Queue::Tensor) | (Queue::Stores, Queue::Stores) => {
                first.work.end <= second.work.start
            }
            _ => first.done <= second.start,
        };
        if is_in_order {
            return Ok(());
        }
        let uses = if self.is_write { "writes" } else { "reads" };
        let cause = format!("{uses} bytes before step {earlier} has {used} them");
        Err(Violation { step: self.step, cause })
    }
}
