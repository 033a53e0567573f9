//! A tile program: tensors, and a straight list of operations on views of them.
//!
//! Most operations repeat with other tensors and offsets, so all else about one is in its [`Form`].

mod form;
pub(crate) mod instructions;
mod json;
mod mask;
mod pattern;
mod rule;
mod validate;
mod view;

use std::ops::Range;

use cyclelab_source::{Diagnostic, OriginId, Place, SourceMap};
pub(crate) use form::Form;
pub(crate) use instructions::Operation;
pub use json::FORMAT_KEY;
pub(crate) use pattern::Pattern;
use serde::Deserialize;
pub(crate) use view::View;

use crate::DType;

/// The most operations that a program may have. Reading a longer one fails.
pub const MAX_OPERATIONS: usize = 2_000_000;

pub(crate) type OpId = u32;
pub(crate) type TensorId = u32;

/// A kernel as recorded for one set of input shapes: its tensors, and its operations with all loops unrolled.
///
/// It has been validated: every operation is one that the machine has, within its tensors' bounds.
pub struct Program {
    pub(crate) source_map: SourceMap,
    origins: Vec<OriginId>,
    pub(crate) sites: Vec<Site>,
    /// For each tensor, the index of its site in `sites`.
    pub(crate) tensors: Vec<u32>,
    pub(crate) forms: Vec<Form>,
    ops: Vec<Op>,
    operands: Vec<Operand>,
    /// Where `affine_range` loops begin, start their next turn and end. Each mark lies before the op it
    /// names.
    pub(crate) marks: Vec<(OpId, LoopMark)>,
    /// The views that the kernel returns, in order. If it returns nothing, they are the arguments that it
    /// writes.
    pub outputs: Vec<Output>,
}

/// A place in the kernel that makes tensors, such as one `nl.ndarray` in a loop.
#[derive(Debug, Deserialize)]
pub struct Site {
    /// What messages and the profiler call the tensors made here.
    pub name: String,
    pub(crate) origin: u32,
    /// The memory that its tensors lie in.
    pub memory: Memory,
    /// The declared element type. A tile in PSUM takes 4 bytes an element, whatever this is.
    pub dtype: DType,
    /// The size of each axis, in elements. On the chip, the first axis is the partition axis.
    pub shape: Vec<u32>,
    /// How its tensors come to exist.
    pub role: Role,
    /// The first byte of its tiles in each partition, if the kernel allocated them directly.
    #[serde(default)]
    pub(crate) address: Option<u32>,
    #[serde(skip)]
    pub(crate) elements: u32,
    /// The number of elements in each partition: the product of all axes but the first.
    #[serde(skip)]
    pub(crate) width: u32,
}

/// One of the three memories that a tensor can lie in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Memory {
    /// High-bandwidth memory, off the core, which holds a kernel's arguments and results.
    Hbm,
    /// The on-chip state buffer, which holds the tiles that the engines work on.
    Sbuf,
    /// The on-chip partial-sum buffer, where matmuls accumulate in float32.
    Psum,
}

/// How a tensor comes to exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It is an array argument of the kernel, in HBM.
    Input,
    /// The kernel declared it, and it is uninitialised until written.
    Declared,
    /// The kernel declared it in PSUM, and it starts as zeros.
    Zeroed,
    /// An operation made it, to hold its result.
    Result,
}

/// One of a kernel's results: a strided view of a tensor in HBM.
#[derive(Debug, Deserialize)]
pub struct Output {
    pub(crate) tensor: TensorId,
    offset: i32,
    #[serde(flatten)]
    pattern: Pattern,
}

#[derive(Clone, Copy)]
struct Op {
    form: u32,
    first_operand: u32,
}

#[derive(Clone, Copy)]
struct Operand {
    tensor: TensorId,
    offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopMark {
    For,
    Next,
    End,
}

impl Memory {
    /// The memory's name in capitals, as messages show it.
    pub fn name(self) -> &'static str {
        ["HBM", "SBUF", "PSUM"][self as usize]
    }
}

impl Site {
    /// The bytes that each element takes. PSUM holds float32, whatever type a tile declares.
    pub(crate) fn element_bytes(&self) -> u32 {
        if self.memory == Memory::Psum { 4 } else { self.dtype.bytes() }
    }

    pub(crate) fn partition_bytes(&self) -> u64 {
        u64::from(self.width) * u64::from(self.element_bytes())
    }

    pub(crate) fn is_on_chip(&self) -> bool {
        self.memory != Memory::Hbm
    }
}

impl Output {
    /// The size of each of the view's axes, which need not be its tensor's.
    pub fn shape(&self) -> &[u32] {
        &self.pattern.shape
    }

    /// Whether the view's elements lie one after another in HBM, in row-major order.
    pub fn is_row_major(&self) -> bool {
        self.pattern.whole.is_contiguous()
    }
}

/// Formats a shape as Python prints it: `(128, 512)`, or `(128,)` for one axis.
pub fn tuple(shape: &[u32]) -> String {
    let sizes: Vec<_> = shape.iter().map(u32::to_string).collect();
    format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
}

impl Program {
    /// The number of operations, counting each turn of a loop separately.
    pub fn operation_count(&self) -> usize {
        self.ops.len()
    }

    /// The kernel's array arguments, in order. They are its first tensors.
    pub fn inputs(&self) -> impl Iterator<Item = &Site> {
        self.tensor_ids().map(|tensor| self.site(tensor)).take_while(|site| site.role == Role::Input)
    }

    /// The source line of the last operation to write an output's element, followed by its callers' lines.
    /// `index` is in row-major order. Gives `None` if nothing writes the element.
    pub fn writer(&self, output: &Output, index: usize) -> Option<Vec<Place>> {
        let wanted = i64::from(output.offset) + output.pattern.position(index as u64);
        let writes_it = |view: View| view.tensor == output.tensor && view.contains(wanted);
        self.op_ids().rev().find(|&op| self.results(op).any(writes_it)).map(|op| self.places(op))
    }

    pub(crate) fn op_ids(&self) -> Range<OpId> {
        0..self.ops.len() as OpId
    }

    pub(crate) fn tensor_ids(&self) -> Range<TensorId> {
        0..self.tensors.len() as TensorId
    }

    pub(crate) fn site(&self, tensor: TensorId) -> &Site {
        &self.sites[self.tensors[tensor as usize] as usize]
    }

    pub(crate) fn form(&self, op: OpId) -> &Form {
        &self.forms[self.ops[op as usize].form as usize]
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// An operation's operands: its results, then its sources.
    pub(crate) fn views(&self, op: OpId) -> impl Iterator<Item = View<'_>> + Clone {
        (0..self.form(op).operands.len()).map(move |index| self.view(op, index))
    }

    pub(crate) fn view(&self, op: OpId, index: usize) -> View<'_> {
        let (form, operand) = (self.form(op), self.ops[op as usize].first_operand as usize + index);
        let Operand { tensor, offset } = self.operands[operand];
        let is_written = index < form.operation.row().results;
        let (site, own) = (self.site(tensor), &form.operands[index]);
        View {
            tensor,
            site,
            dtype: own.dtype.unwrap_or(site.dtype),
            offset: offset.into(),
            pattern: &own.pattern,
            selected: form.selection.as_ref().map(|selection| &selection.elements[..]),
            operand,
            is_written,
            is_read: !is_written || form.operation.instruction().accumulates(),
        }
    }

    /// The operands that an operation writes.
    pub(crate) fn results(&self, op: OpId) -> impl Iterator<Item = View<'_>> {
        self.views(op).take(self.form(op).operation.row().results)
    }

    /// The operands that an operation only reads.
    pub(crate) fn sources(&self, op: OpId) -> impl Iterator<Item = View<'_>> {
        self.views(op).skip(self.form(op).operation.row().results)
    }

    /// An operation's first source. It panics if there is none.
    pub(crate) fn input(&self, op: OpId) -> View<'_> {
        self.view(op, self.form(op).operation.row().results)
    }

    /// An operation's operands in the order in which it uses them: its sources, and then its results.
    pub(crate) fn uses(&self, op: OpId) -> impl Iterator<Item = View<'_>> {
        self.sources(op).chain(self.results(op))
    }

    /// The operands that make an op move data between partitions in a way that no compute engine can.
    pub(crate) fn misaligned_views(&self, op: OpId) -> impl Iterator<Item = View<'_>> {
        let is_transfer = self.form(op).operation.instruction().unit() == instructions::Unit::Dma;
        let first = self.view(op, 0).first_partition();
        let is_shifting = !is_transfer && self.views(op).skip(1).any(|view| view.first_partition() != first);
        self.views(op).take_while(move |_| is_shifting).filter(|view| !view.has_legal_start())
    }

    pub(crate) fn output_view<'a>(&'a self, output: &'a Output) -> View<'a> {
        let Output { tensor, offset, ref pattern } = *output;
        let (site, offset) = (self.site(tensor), offset.into());
        View {
            tensor,
            site,
            dtype: site.dtype,
            offset,
            pattern,
            selected: None,
            operand: 0,
            is_written: false,
            is_read: true,
        }
    }

    /// What the profiler calls an op. A transfer to or from HBM is a store or a load.
    pub(crate) fn operation_name(&self, op: OpId) -> &'static str {
        if self.results(op).any(|view| !view.site.is_on_chip()) {
            "store"
        } else if self.form(op).operation.row().results > 0
            && self.sources(op).any(|view| !view.site.is_on_chip())
        {
            "load"
        } else {
            self.form(op).operation.row().name
        }
    }

    pub(crate) fn origin(&self, op: OpId) -> OriginId {
        self.origins[self.form(op).origin as usize]
    }

    pub(crate) fn places(&self, op: OpId) -> Vec<Place> {
        self.source_map.places(self.origin(op))
    }

    pub(crate) fn site_places(&self, site: &Site) -> Vec<Place> {
        self.source_map.places(self.origins[site.origin as usize])
    }

    pub(crate) fn error(&self, op: OpId, code: &str, message: String, hint: &str) -> Box<Diagnostic> {
        Diagnostic::error(code, message).hint(hint).at(self.places(op)).into()
    }
}
