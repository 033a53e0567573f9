//! A tile program: tensors, and a straight list of operations on views of them.
//!
//! Most operations repeat with other tensors and offsets, so all else about one is in its [`Form`].

mod access;
mod form;
pub(crate) mod instructions;
mod json;
mod loops;
mod mask;
mod pattern;
mod region;
mod rule;
mod validate;
mod view;

use std::ops::Range;

pub(crate) use access::Access;
use cyclelab_source::{Diagnostic, OriginId, Place, SourceMap};
pub(crate) use form::Form;
pub(crate) use instructions::Operation;
pub use json::FORMAT_KEY;
use loops::LoopMark;
pub(crate) use loops::RunningLoops;
pub(crate) use pattern::Pattern;
pub(crate) use region::Region;
use rustc_hash::FxHashMap;
use serde::Deserialize;
pub(crate) use view::View;

use crate::DType;
use crate::arithmetic::Number;

/// The most operations that a program may have. Reading a longer one fails.
pub const MAX_OPERATIONS: usize = 2_000_000;

pub(crate) type OpId = u32;
pub(crate) type TensorId = u32;

/// A kernel as recorded for one set of input shapes: its tensors, and its operations with all loops unrolled.
///
/// It has been validated: every operation is one that the machine has, within its tensors' bounds.
pub struct Program {
    /// The NKI package that the kernel was written for.
    pub package: Package,
    pub(crate) source_map: SourceMap,
    origins: Vec<OriginId>,
    pub(crate) sites: Vec<Site>,
    /// For each tensor, the index of its site in `sites`.
    pub(crate) tensors: Vec<u32>,
    /// For each tensor, how it is used.
    pub(crate) accesses: Vec<Access>,
    /// For each tensor, how many operations write it, up to 255.
    pub(crate) write_counts: Vec<u8>,
    /// What a view of another type sees, by its tensor's site and that type.
    recast_sites: FxHashMap<(u32, u8), Site>,
    pub(crate) forms: Vec<Form>,
    ops: Vec<Op>,
    operands: Vec<Operand>,
    /// Where `affine_range` loops begin, start their next turn and end. Each mark lies before the op it
    /// names.
    marks: Vec<(OpId, LoopMark)>,
    /// Pairs of an op and an earlier one that the kernel has asked it to wait for, in ascending order.
    pub(crate) order: Vec<(OpId, OpId)>,
    /// The views that the kernel returns, in order. If it returns nothing, they are the arguments that it
    /// writes.
    pub outputs: Vec<Output>,
}

/// One of the two generations of NKI, which have different compilers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Package {
    /// The first one, whose instructions return tiles.
    #[default]
    #[serde(rename = "neuronxcc.nki")]
    Old,
    /// Today's, whose instructions take their destination first.
    #[serde(rename = "nki")]
    Current,
}

/// A place in the kernel that makes tensors, such as one `nl.ndarray` in a loop.
#[derive(Debug, Deserialize)]
pub struct Site {
    /// What messages and the profiler call the tensors made here.
    pub name: String,
    pub(crate) origin: u32,
    /// The memory that its tensors lie in.
    pub memory: Memory,
    /// The declared element type. A tile in PSUM takes 4 bytes an element whatever this is, unless it is packed.
    pub dtype: DType,
    /// The size of each axis, in elements. On the chip, the first axis is the partition axis.
    pub shape: Vec<u32>,
    /// How its tensors come to exist.
    pub role: Role,
    /// The first byte of its tiles in each partition, if the kernel allocated them directly.
    #[serde(default)]
    pub(crate) address: Option<u32>,
    /// The first partition that is its tiles' own, if the kernel placed them above others. Its shape counts from 0.
    #[serde(default)]
    pub(crate) first_partition: u32,
    /// The core whose memory its tiles lie in.
    #[serde(default)]
    pub(crate) core: u8,
    /// Whether its elements take only their own size in PSUM too.
    #[serde(default)]
    pub(crate) is_packed: bool,
    /// Whether it is an argument that the kernel has declared that it writes.
    #[serde(default)]
    pub(crate) is_mutable: bool,
    /// The elements of a constant, in row-major order.
    #[serde(default)]
    pub(crate) values: Vec<Number>,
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
    /// It lies in HBM, and the program holds its values.
    Constant,
    /// It stands for an engine's accumulator, or for one of its registers.
    Accumulator,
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

impl Memory {
    /// The memory's name in capitals, as messages show it.
    pub fn name(self) -> &'static str {
        ["HBM", "SBUF", "PSUM"][self as usize]
    }
}

impl Site {
    /// The bytes that each element takes.
    pub(crate) fn element_bytes(&self) -> u32 {
        if self.is_widened() { 4 } else { self.dtype.bytes() }
    }

    /// Whether its floats are kept as float32, whatever type it declares.
    pub(crate) fn is_widened(&self) -> bool {
        self.memory == Memory::Psum && !self.is_packed
    }

    pub(crate) fn partition_bytes(&self) -> u64 {
        u64::from(self.width) * u64::from(self.element_bytes())
    }

    /// The bytes of all of its elements.
    pub(crate) fn bytes(&self) -> u64 {
        u64::from(self.elements) * u64::from(self.element_bytes())
    }

    /// Whether it lies on the chip, wherever the compiler puts it.
    pub(crate) fn is_automatic(&self) -> bool {
        self.is_on_chip() && self.address.is_none()
    }

    pub(crate) fn is_on_chip(&self) -> bool {
        self.memory != Memory::Hbm
    }
}

impl Output {
    /// The whole of a tensor, which `site` makes.
    pub(crate) fn whole(tensor: TensorId, site: &Site) -> Self {
        Self { tensor, offset: 0, pattern: Pattern::row_major(&site.shape) }
    }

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

    /// How many cores it runs on.
    pub fn core_count(&self) -> usize {
        let cores = self.forms.iter().map(|form| form.core).chain(self.sites.iter().map(|site| site.core));
        1 + usize::from(cores.max().unwrap_or(0))
    }

    /// The kernel's array arguments, in order. They are its first tensors.
    pub fn inputs(&self) -> impl Iterator<Item = &Site> {
        self.tensor_ids().map(|tensor| self.site(tensor)).take_while(|site| site.role == Role::Input)
    }

    /// The FLOPs of an op on the Tensor engine: a multiply and an add for each element of its result and each step
    /// along the contracted axis.
    pub(crate) fn flops(&self, op: OpId) -> u64 {
        let (result, input) = (self.view(op, 0), self.input(op));
        let is_matmul = self.form(op).operation.row().work == instructions::Work::Matmul;
        let rows = if is_matmul { input.count() / result.partitions() } else { input.partitions() };
        let depth = rows * if is_matmul && input.dtype.packed().is_some() { 4 } else { 1 };
        2 * u64::from(depth) * u64::from(result.count())
    }

    /// The source line of the last operation to write an output's element, followed by its callers' lines.
    /// `index` is in row-major order. Gives `None` if nothing writes the element.
    pub fn writer(&self, output: &Output, index: usize) -> Option<Vec<Place>> {
        let wanted = i64::from(output.offset) + output.pattern.position(index as u64);
        let writes_it = |view: View| {
            view.tensor == output.tensor && (view.access != Access::Plain || view.contains(wanted))
        };
        self.op_ids().rev().find(|&op| self.results(op).any(writes_it)).map(|op| self.places(op))
    }

    pub(crate) fn op_ids(&self) -> Range<OpId> {
        0..self.ops.len() as OpId
    }

    pub(crate) fn tensor_ids(&self) -> Range<TensorId> {
        0..self.tensors.len() as TensorId
    }

    pub(crate) fn site(&self, tensor: TensorId) -> &Site {
        &self.sites[self.site_id(tensor)]
    }

    /// The index in `sites` of a tensor's site.
    pub(crate) fn site_id(&self, tensor: TensorId) -> usize {
        self.tensors[tensor as usize] as usize
    }

    /// For each tensor, the last of `ops` to use it. An output has `OpId::MAX`, since it is needed to the end.
    pub(crate) fn last_uses(&self, ops: impl Iterator<Item = OpId>) -> Vec<OpId> {
        let mut last_uses = vec![0; self.tensors.len()];
        ops.for_each(|op| self.views(op).for_each(|view| last_uses[view.tensor as usize] = op));
        self.outputs.iter().for_each(|output| last_uses[output.tensor as usize] = OpId::MAX);
        last_uses
    }

    pub(crate) fn is_written(&self, tensor: TensorId) -> bool {
        self.write_counts[tensor as usize] > 0
    }

    pub(crate) fn form(&self, op: OpId) -> &Form {
        &self.forms[self.ops[op as usize].form as usize]
    }

    pub(crate) fn form_id(&self, op: OpId) -> usize {
        self.ops[op as usize].form as usize
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// The indices of an operation's operands among all of the program's.
    pub(crate) fn operand_ids(&self, op: OpId) -> Range<usize> {
        let first = self.ops[op as usize].first_operand as usize;
        first..first + self.form(op).operands.len()
    }

    /// An operation's operands: its results, then its sources.
    pub(crate) fn views(&self, op: OpId) -> impl Iterator<Item = View<'_>> + Clone {
        self.views_in(op, 0..self.form(op).operands.len())
    }

    fn views_in(&self, op: OpId, indices: Range<usize>) -> impl Iterator<Item = View<'_>> + Clone {
        let (form, first) = (self.form(op), self.ops[op as usize].first_operand as usize);
        indices.map(
            #[inline(always)]
            move |index| self.view_of(form, index, first + index),
        )
    }

    pub(crate) fn view(&self, op: OpId, index: usize) -> View<'_> {
        self.view_of(self.form(op), index, self.ops[op as usize].first_operand as usize + index)
    }

    /// The operand at `index` of a form, which is number `operand` of the whole program.
    // Every pass makes views, and uses few of their fields. Inlined, it need not work out the rest.
    #[inline(always)]
    fn view_of<'a>(&'a self, form: &'a Form, index: usize, operand: usize) -> View<'a> {
        let Operand { tensor, offset } = self.operands[operand];
        let (is_written, own) = (index < form.written, &form.operands[index]);
        let site = match own.dtype {
            Some(dtype) => self.recast_site(tensor, dtype),
            None => self.site(tensor),
        };
        let is_continued = || index + 1 == form.written && form.reduction.is_some_and(|it| it.continues);
        View {
            tensor,
            site,
            dtype: site.dtype,
            access: self.accesses[tensor as usize],
            is_indirect: own.index.is_some(),
            shifts: None,
            offset: offset.into(),
            pattern: &own.pattern,
            selected: form.selection.as_ref().map(|selection| &selection.elements[..]),
            operand,
            is_written,
            is_read: !is_written || form.reads_results || is_continued(),
        }
    }

    #[cold]
    fn recast_site(&self, tensor: TensorId, dtype: DType) -> &Site {
        &self.recast_sites[&(self.tensors[tensor as usize], dtype as u8)]
    }

    /// The operands that an operation writes.
    pub(crate) fn results(&self, op: OpId) -> impl Iterator<Item = View<'_>> {
        self.views_in(op, 0..self.form(op).written)
    }

    /// The operands that an operation only reads.
    pub(crate) fn sources(&self, op: OpId) -> impl Iterator<Item = View<'_>> {
        let form = self.form(op);
        self.views_in(op, form.written..form.operands.len())
    }

    /// An operation's first source. It panics if there is none.
    pub(crate) fn input(&self, op: OpId) -> View<'_> {
        self.view(op, self.form(op).written)
    }

    /// An operation's operands in the order in which it uses them: its sources, and then its results.
    pub(crate) fn uses(&self, op: OpId) -> impl Iterator<Item = View<'_>> {
        self.sources(op).chain(self.results(op))
    }

    /// The operands that make an op move data between partitions in a way that no compute engine can.
    pub(crate) fn misaligned_views(&self, op: OpId) -> impl Iterator<Item = View<'_>> {
        let form = self.form(op);
        let may_cross =
            form.operation.unit() == instructions::Unit::Dma || form.operation.row().has.crosses_partitions;
        let is_shifting = !may_cross && {
            let first = self.view(op, 0).first_partition();
            let mut others = self.views_in(op, 1..form.operands.len());
            others.any(|view| view.first_partition() != first && view.site.role != Role::Accumulator)
        };
        self.views_in(op, 0..if is_shifting { form.operands.len() } else { 0 })
            .filter(|view| !view.has_legal_start())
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
            access: self.accesses[tensor as usize],
            is_indirect: false,
            shifts: None,
            selected: None,
            operand: 0,
            is_written: false,
            is_read: true,
        }
    }

    /// What the profiler calls an op. A transfer to or from HBM is a store or a load.
    pub(crate) fn operation_name(&self, op: OpId) -> &'static str {
        let (form, row) = (self.form(op), self.form(op).operation.row());
        match self.views(op).position(|view| !view.site.is_on_chip()) {
            Some(in_hbm) if row.reach != instructions::Reach::Anywhere => {
                if in_hbm < form.written {
                    "store"
                } else {
                    "load"
                }
            }
            _ => row.name,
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
