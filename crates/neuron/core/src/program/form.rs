//! What an operation does, apart from which tensors it does it to.

use serde::Deserialize;

use super::instructions::{Operands, Operation, Reduction, Unit};
use super::{Pattern, View};
use crate::chip::MAX_CORES;
use crate::{DType, Engine};

/// All that the operations at one place in a kernel have in common.
#[derive(Debug, Deserialize)]
pub(crate) struct Form {
    /// The kind of operation, with its settings.
    #[serde(flatten)]
    pub operation: Operation,
    pub(super) origin: u32,
    /// The type that the result is rounded to, before it is converted to its target's type.
    pub dtype: DType,
    /// The results, then the total of any reduction, then the sources, then any tiles of indices. The elements of
    /// results and sources pair up in row-major order.
    pub operands: Vec<OperandForm>,
    /// A reduction of each partition of the first result, which the engine does as it goes.
    pub reduction: Option<Reduction>,
    /// How many of the operands it writes.
    #[serde(skip)]
    pub written: usize,
    /// How many of the operands are tiles of indices.
    #[serde(skip)]
    pub index_count: usize,
    /// Whether it reads its results too, since it adds to them or may leave some elements as they were.
    #[serde(skip)]
    pub reads_results: bool,
    /// The core that runs it, counted from 0.
    #[serde(default)]
    pub core: u8,
    /// Whether it is in a `no_reorder` block, where each engine takes its instructions in program order.
    #[serde(default)]
    pub keeps_order: bool,
    /// The mask's affine conditions, each a constant and then a step for each of the target's axes. An
    /// element is left out if any condition is negative there.
    #[serde(default)]
    pub(super) mask: Vec<Vec<i32>>,
    #[serde(skip)]
    pub selection: Option<Selection>,
    /// Whether the kernel declared this a reduction over its loops, with `+=` or `loop_reduce`. Only a
    /// warning depends on it, so a program that does not say gets the benefit of the doubt.
    #[serde(default = "yes")]
    pub is_loop_reduction: bool,
}

/// How one operand of a form sees its tensor.
#[derive(Debug, Deserialize)]
pub(crate) struct OperandForm {
    #[serde(flatten)]
    pub pattern: Pattern,
    /// The type that the tensor's bytes are read as, if that is not the tensor's own.
    pub dtype: Option<DType>,
    /// How its addresses depend on the values of a tile, if they do.
    pub index: Option<Index>,
}

/// An indirect address. A further operand holds an index for each element, along one axis of the tensor.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Index {
    /// The stride of that axis.
    pub stride: u32,
    /// The size of that axis.
    pub size: u32,
    /// Whether an index outside the axis leaves its element out. Otherwise it is a fault.
    #[serde(default)]
    pub skips: bool,
    /// Whether each group of partitions shares its indices, as with `.indirect()`. Then the tile of indices lists
    /// them down the group's partitions, one column after another.
    #[serde(default)]
    pub is_shared: bool,
}

impl Form {
    /// The operands with an indirect address, by their places among all. Their tiles of indices are in this order.
    pub fn indexed(&self) -> impl Iterator<Item = (usize, Index)> {
        self.operands.iter().enumerate().filter_map(|(at, operand)| Some((at, operand.index?)))
    }

    /// Sorts the `views` of one of its ops by what they are to the instruction.
    pub fn operands_among<'a>(&self, views: &'a [View<'a>]) -> Operands<'a> {
        let (written, sources) = views[..views.len() - self.index_count].split_at(self.written);
        let (results, total) = written.split_at(self.operation.row().results);
        Operands { results, total: total.first(), sources }
    }

    /// The tiles of indices among the `views` of one of its ops, in the order of [`Self::indexed`].
    pub fn index_tiles<'a>(&self, views: &'a [View<'a>]) -> &'a [View<'a>] {
        &views[views.len() - self.index_count..]
    }

    /// How many partitions share the indices of an [`Index::is_shared`].
    pub fn index_group(&self) -> u32 {
        if self.operation.unit() == Unit::Engine(Engine::Tensor) { 32 } else { 16 }
    }

    /// Works out what follows from the operation. The error says what is wrong with the form.
    pub(super) fn complete(&mut self) -> Result<(), String> {
        let (row, instruction) = (self.operation.row(), self.operation.instruction());
        self.written = row.results + usize::from(self.reduction.is_some());
        self.reads_results =
            instruction.accumulates() || row.has.merges || self.indexed().any(|(_, index)| index.skips);
        self.index_count = self.indexed().count();
        let own = self.written + row.sources.len() + instruction.further_sources()?;
        let wanted = own + self.index_count;
        if self.operands.len() != wanted {
            Err(format!("must have {wanted} operands"))
        } else if self.reduction.is_some() && (!row.has.reduces || !self.mask.is_empty()) {
            Err("cannot have a reduction".to_owned())
        } else if self.indexed().any(|(at, index)| at >= own || !(row.has.indexes || index.is_shared)) {
            Err("cannot have an indirect address there".to_owned())
        } else if self.core as usize >= MAX_CORES {
            Err(format!("is for core {}, but there are {MAX_CORES}", self.core))
        } else {
            Ok(())
        }
    }
}

/// The elements of an operation that its mask leaves.
#[derive(Debug)]
pub(crate) struct Selection {
    /// For each element in row-major order, whether it takes part.
    pub elements: Vec<bool>,
    /// How many unbroken stretches the selected elements make.
    pub stretches: u32,
}

fn yes() -> bool {
    true
}
