//! Where values are kept. Each tensor has cells of its own while it is needed, unless it needs real [`Bytes`].

use std::borrow::Cow;

use super::Array;
use super::bytes::{self, Bytes};
use super::indirect::Resolved;
use crate::arithmetic::Values;

use crate::program::instructions::{Evaluation, Storage};
use crate::program::{Access, Memory, OpId, Output, Program, Role, Site, View};

pub(super) struct Memories<'a> {
    program: &'a Program,
    /// For each tensor, its cells. They are empty until it is first written.
    cells: Vec<Vec<f32>>,
    last_uses: Vec<OpId>,
    bytes: Bytes,
    is_written: Vec<bool>,
    /// What `device_print` has shown.
    pub printed: String,
    /// What went wrong in the first op that used an index out of bounds.
    pub fault: Option<String>,
}

/// The most bytes that computing a program's values holds at once.
pub(super) fn peak_bytes(program: &Program) -> u64 {
    let last_uses = program.last_uses(program.op_ids());
    let size = |site: &Site| 4 * u64::from(site.elements);
    let mut is_held = vec![true; program.inputs().count()];
    is_held.resize(program.tensors.len(), false);
    let mut held: u64 = program.inputs().map(size).sum();
    let mut peak = held;
    for op in program.op_ids() {
        for view in program.views(op) {
            if !std::mem::replace(&mut is_held[view.tensor as usize], true) {
                held += size(program.site(view.tensor));
            }
        }
        // A view may be stretched far past its tensor's size, and its values are laid out in full.
        peak = program.views(op).map(|view| 4 * u64::from(view.count())).fold(peak.max(held), u64::max);
        for view in program.views(op).filter(|view| last_uses[view.tensor as usize] == op) {
            if std::mem::take(&mut is_held[view.tensor as usize]) {
                held -= size(program.site(view.tensor));
            }
        }
    }
    // Outputs are laid out in full as well, unless the only one can be handed over as it is.
    match &program.outputs[..] {
        [only] if program.output_view(only).is_whole() => peak,
        outputs => peak.max(outputs.iter().map(|it| 4 * u64::from(program.output_view(it).count())).sum()),
    }
}

/// What an element holds before it is written. A matmul can add to a new PSUM tile as if it were zero.
fn blank(site: &Site) -> f32 {
    if site.memory == Memory::Psum { 0.0 } else { f32::NAN }
}

impl<'a> Memories<'a> {
    /// Makes the memories for running `ops`, with the `cells` of the inputs in them.
    pub fn new(program: &'a Program, ops: impl Iterator<Item = OpId>, mut cells: Vec<Vec<f32>>) -> Self {
        cells.resize(program.tensors.len(), Vec::new());
        let mut bytes = Bytes::new(program);
        for (tensor, cells) in (0..).zip(&mut cells) {
            let site = program.site(tensor);
            if site.role == Role::Constant {
                let numbers = site.values.iter().map(|number| number.0);
                let values = match site.dtype.is_float() {
                    true => Values::Float(numbers.map(|it| it as f32).collect()),
                    false => Values::Integer(numbers.map(|it| it as i64).collect()),
                };
                *cells = values.rounded(site.dtype).into_cells();
            }
            if program.accesses[tensor as usize] == Access::Recast && !cells.is_empty() {
                bytes.write(&program.output_view(&Output::whole(tensor, site)), &std::mem::take(cells));
            }
        }
        let (is_written, last_uses) = (vec![false; cells.len()], program.last_uses(ops));
        Self { program, cells, last_uses, bytes, is_written, printed: String::new(), fault: None }
    }

    fn cells(&self, view: &View) -> Cow<'_, [f32]> {
        let (cells, count) = (&self.cells[view.tensor as usize], view.count() as usize);
        if bytes::holds(view) {
            return Cow::Owned(self.bytes.read(view));
        } else if view.is_contiguous() && !cells.is_empty() {
            return Cow::Borrowed(&cells[view.offset as usize..][..count]);
        }
        let (mut read, (size, stride)) = (Vec::with_capacity(count), view.pattern.whole.run);
        if cells.is_empty() {
            view.for_each(|_| read.push(blank(view.site)));
        } else if !view.is_regular() {
            view.for_each(|position| read.push(cells[position as usize]));
        } else {
            view.pattern.whole.for_each_run(view.offset, &mut |start| match stride {
                1 => read.extend_from_slice(&cells[start as usize..][..size as usize]),
                0 => read.resize(read.len() + size as usize, cells[start as usize]),
                _ => read.extend((0..size).map(|at| cells[(start + i64::from(at) * stride) as usize])),
            });
        }
        Cow::Owned(read)
    }

    /// Carries out an op, whose operands are `views`.
    pub fn compute(&mut self, op: OpId, views: &[View]) {
        let form = self.program.form(op);
        self.with_addresses(op, views, |storage, views| {
            let (operands, dtype, reduction) = (form.operands_among(views), form.dtype, form.reduction);
            form.operation.instruction().compute(&mut Evaluation { storage, operands, dtype, reduction });
        });
    }

    /// Calls `work` with an op's `views`, once any indirect addresses are known. A bad index is a fault instead.
    pub fn with_addresses(&mut self, op: OpId, views: &[View], work: impl FnOnce(&mut Self, &[View])) {
        if views.iter().all(|view| !view.is_indirect) {
            return work(self, views);
        }
        match Resolved::new(self, self.program.form(op), views) {
            Ok(resolved) => work(self, &resolved.apply(views)),
            Err(message) => self.fail(message),
        }
    }

    /// Frees the tensors that no op after this one uses.
    pub fn finish(&mut self, op: OpId, views: &[View]) {
        for view in views.iter().filter(|view| self.last_uses[view.tensor as usize] == op) {
            self.cells[view.tensor as usize] = Vec::new();
            self.bytes.free(view.tensor);
        }
    }

    pub fn into_outputs(mut self) -> Vec<Array> {
        let (program, is_only) = (self.program, self.program.outputs.len() == 1);
        let array = |output| {
            let view = program.output_view(output);
            let is_own = view.is_whole() && !bytes::holds(&view) && self.is_written[view.tensor as usize];
            let cells = match is_only && is_own {
                true => std::mem::take(&mut self.cells[view.tensor as usize]),
                false => self.cells(&view).into_owned(),
            };
            Array { shape: view.pattern.shape.clone(), dtype: view.dtype, cells }
        };
        program.outputs.iter().map(array).collect()
    }
}

impl Storage for Memories<'_> {
    fn read(&self, view: &View) -> Values {
        Values::from_cells(self.cells(view).into_owned(), view.dtype)
    }

    fn floats(&self, view: &View) -> Cow<'_, [f32]> {
        if view.dtype.is_float() { self.cells(view) } else { Cow::Owned(self.read(view).into_floats()) }
    }

    fn take_sums(&mut self, view: &View) -> Vec<f32> {
        // The first matmul of a group overwrites its bank, whatever tile was there before.
        if view.site.address.is_some() && !self.is_written[view.tensor as usize] {
            self.bytes.clear(view);
        }
        let cells = &mut self.cells[view.tensor as usize];
        let is_movable = view.is_whole() && view.dtype.is_float() && !cells.is_empty();
        if is_movable { std::mem::take(cells) } else { self.floats(view).into_owned() }
    }

    fn write(&mut self, view: &View, values: Values) {
        self.is_written[view.tensor as usize] = true;
        let (values, cells) = (values.into_cells(), &mut self.cells[view.tensor as usize]);
        if bytes::holds(view) {
            return self.bytes.write(view, &values);
        } else if view.is_whole() {
            *cells = values;
            return;
        }
        cells.resize(view.site.elements as usize, blank(view.site));
        match view.pattern.whole.run {
            (size, 1) if view.is_regular() => {
                let mut runs = values.chunks_exact(size as usize);
                view.pattern.whole.for_each_run(view.offset, &mut |start| {
                    cells[start as usize..][..size as usize].copy_from_slice(runs.next().unwrap_or_default());
                });
            }
            _ => {
                let mut rest = values.iter();
                view.for_each(|position| cells[position as usize] = rest.next().copied().unwrap_or_default());
            }
        }
    }

    fn fail(&mut self, message: String) {
        self.fault.get_or_insert(message);
    }

    fn print(&mut self, prefix: &str, view: &View) {
        let mut printed = std::mem::take(&mut self.printed);
        super::print::append(&mut printed, prefix, view, || self.read(view));
        self.printed = printed;
    }
}
