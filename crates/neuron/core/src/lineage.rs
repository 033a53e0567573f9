//! Follows an element back through a program, to the elements of the inputs that fed it. It needs no values.

use std::collections::BTreeMap;
use std::ops::Range;

use cyclelab_source::OriginId;
use cyclelab_trace::{Lineage, LineageStep};

use crate::PARTITIONS;
use crate::program::instructions::Mapping;
use crate::program::{Access, Memory, OpId, Operation, Output, Program, Region, Role, Site, View};

/// The most elements that a search visits, which takes about a second.
const MAX_WORK: u64 = 1 << 27;
/// The most statements that a lineage lists.
const MAX_STEPS: usize = 200;

/// Follows the element of an output at the row-major `index`.
pub fn output_lineage(program: &Program, output: &Output, index: usize) -> Lineage {
    follow(program, &program.output_view(output), index, program.op_ids().end)
}

/// Follows the element at `index` of a view, as it is before the op `before`.
pub(crate) fn follow(program: &Program, view: &View, index: usize, before: OpId) -> Lineage {
    let mut search = Search { program, wanted: BTreeMap::new(), steps: Vec::new(), work: 0 };
    let mut element = Names::default();
    view.for_each_indexed(|own, position| {
        if own == index {
            search.want(view, position);
            element.of(view.site).add(view.site, position);
        }
    });
    let mut ops = (0..before).rev();
    while search.work < MAX_WORK
        && let Some(op) = ops.next()
    {
        search.undo(op);
    }

    let is_cut_short = search.work >= MAX_WORK;
    let (mut inputs, mut unwritten) = (Names::default(), Vec::new());
    for Wanted { sites, marks, .. } in search.wanted.values().filter(|_| !is_cut_short) {
        for site in sites {
            let is_marked =
                |position: &i64| marks.get(places(site, *position)).is_some_and(|it| it.contains(&true));
            let mut marked = (0..i64::from(site.elements)).filter(is_marked);
            // A tile in PSUM starts as zeros, so adding to it is no mistake.
            let is_to_tell = site.memory != Memory::Psum && !unwritten.contains(&site.name);
            if matches!(site.role, Role::Input | Role::Constant) {
                let bounds = inputs.of(site);
                marked.for_each(|position| bounds.add(site, position));
            } else if is_to_tell && marked.next().is_some() {
                unwritten.push(site.name.clone());
            }
        }
    }
    let step = |step: Step| LineageStep {
        place: program.source_map.places(step.origin).into_iter().next(),
        operation: step.operation.to_owned(),
        runs: step.runs,
        written: step.written.texts().join(", "),
        read: step.read.texts(),
    };
    Lineage {
        element: element.texts().concat(),
        inputs: inputs.texts(),
        unwritten,
        steps: search.steps.into_iter().take(MAX_STEPS).map(step).collect(),
        is_cut_short,
    }
}

/// The bytes of each partition in a [`Region::Direct`], which is more than any memory has.
const DIRECT_PITCH: usize = 1 << 18;

/// The marks of its region that stand for the element at `position`: one for each byte of a directly allocated
/// tile, and otherwise just one.
fn places(site: &Site, position: i64) -> Range<usize> {
    match site.address {
        Some(_) => site.bytes_at(position, DIRECT_PITCH),
        None => position as usize..position as usize + 1,
    }
}

/// The places of one region whose writers have yet to be found.
struct Wanted<'a> {
    /// The sites of the tensors that they were read through.
    sites: Vec<&'a Site>,
    marks: Vec<bool>,
    count: usize,
}

struct Step {
    origin: OriginId,
    operation: &'static str,
    runs: u32,
    written: Names,
    read: Names,
}

struct Search<'a> {
    program: &'a Program,
    wanted: BTreeMap<Region, Wanted<'a>>,
    steps: Vec<Step>,
    work: u64,
}

impl<'a> Search<'a> {
    fn want(&mut self, view: &View, position: i64) {
        if view.access != Access::Plain {
            // Only values could tell which elements these are, so the search ends here.
            self.work = MAX_WORK;
            return;
        }
        let site = self.program.site(view.tensor);
        let wanted = self.wanted.entry(Region::of(view.tensor, view.site)).or_insert_with(|| {
            let size = site.address.map_or(site.elements as usize, |_| DIRECT_PITCH * PARTITIONS as usize);
            // Memory that is zeroed and never touched costs little, but it is not free.
            self.work += size as u64 / 64;
            Wanted { sites: Vec::new(), marks: vec![false; size], count: 0 }
        });
        if !wanted.sites.iter().rev().any(|known| std::ptr::eq(*known, site)) {
            wanted.sites.push(site);
        }
        for mark in wanted.marks.get_mut(places(site, position)).into_iter().flatten() {
            wanted.count += usize::from(!std::mem::replace(mark, true));
        }
    }

    /// Goes back over one op: what it wrote is no longer wanted, and what it made that from is.
    fn undo(&mut self, op: OpId) {
        let program = self.program;
        let form = program.form(op);
        let has_shared_indices = form.indexed().any(|(_, index)| index.is_shared);
        let first_index_tile = form.operands.len() - form.index_count;
        let mut needs = Vec::new();
        for (at, result) in program.results(op).enumerate() {
            let is_total = at >= form.operation.row().results;
            let adds = match is_total {
                true => result.is_read,
                false => {
                    form.operation.instruction().accumulates()
                        || matches!(form.operation, Operation::Barrier(_))
                }
            };
            let Some(made) = self.take_written(&result, adds) else { continue };
            let step = self.step(op);
            step.runs += 1;
            step.written.add_marked(&result, &made);
            for (index, source) in program.sources(op).enumerate() {
                let size = (source.partitions() as usize, source.width() as usize);
                let mapping = match is_total {
                    // A tile of shared indices has a shape of its own, and each element's index may lie in another partition.
                    _ if has_shared_indices && form.written + index >= first_index_tile => Mapping::Any,
                    true => Mapping::SameRow,
                    false => form.operation.mapping(index),
                };
                let marks = mapping.sources(&made, result.width() as usize, size);
                step.read.add_marked(&source, &marks);
                needs.push((source, marks));
            }
        }
        for (source, marks) in needs {
            self.work += u64::from(source.count());
            source.for_each_indexed(|index, position| {
                if marks[index] {
                    self.want(&source, position);
                }
            });
        }
    }

    /// Marks the wanted elements of a result, if it has any. They stay wanted if the op only `adds` to them.
    fn take_written(&mut self, result: &View, adds: bool) -> Option<Vec<bool>> {
        let wanted = self.wanted.get_mut(&Region::of(result.tensor, result.site))?;
        self.work += u64::from(result.count());
        let mut made = vec![false; result.count() as usize];
        result.for_each_indexed(|index, position| {
            let marks = wanted.marks.get_mut(places(result.site, position)).unwrap_or_default();
            for mark in marks.iter_mut().filter(|mark| **mark) {
                made[index] = true;
                *mark = adds;
                wanted.count -= usize::from(!adds);
            }
        });
        if wanted.count == 0 {
            self.wanted.remove(&Region::of(result.tensor, result.site));
        }
        made.contains(&true).then_some(made)
    }

    fn step(&mut self, op: OpId) -> &mut Step {
        let (origin, operation) = (self.program.origin(op), self.program.operation_name(op));
        self.work += self.steps.len() as u64;
        let new = || Step { origin, operation, runs: 0, written: Names::default(), read: Names::default() };
        find_or_push(&mut self.steps, |step| (step.origin, step.operation) == (origin, operation), new)
    }
}

fn find_or_push<T>(list: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &mut T {
    match list.iter().position(is_wanted) {
        Some(index) => &mut list[index],
        None => list.push_mut(new()),
    }
}

/// Some elements of some tensors, as each tensor's name with the range of their indices along each axis.
#[derive(Default)]
struct Names(Vec<Bounds>);

struct Bounds {
    name: String,
    axes: Vec<Range<u32>>,
}

impl Names {
    fn of(&mut self, site: &Site) -> &mut Bounds {
        let new = || Bounds { name: site.name.clone(), axes: vec![0..0; site.shape.len()] };
        find_or_push(&mut self.0, |it| it.name == site.name && it.axes.len() == site.shape.len(), new)
    }

    fn add_marked(&mut self, view: &View, marks: &[bool]) {
        let bounds = self.of(view.site);
        view.for_each_indexed(|index, position| {
            if marks[index] {
                bounds.add(view.site, position);
            }
        });
    }

    fn texts(&self) -> Vec<String> {
        let axis = |range: &Range<u32>| match range.len() {
            1 => range.start.to_string(),
            _ => format!("{}:{}", range.start, range.end),
        };
        let text =
            |it: &Bounds| format!("{}[{}]", it.name, Vec::from_iter(it.axes.iter().map(axis)).join(", "));
        self.0.iter().map(text).collect()
    }
}

impl Bounds {
    fn add(&mut self, site: &Site, position: i64) {
        let mut rest = position as u32;
        for (range, &size) in self.axes.iter_mut().zip(&site.shape).rev() {
            let index = rest % size;
            rest /= size;
            let start = if range.end == 0 { index } else { range.start.min(index) };
            *range = start..range.end.max(index + 1);
        }
    }
}
