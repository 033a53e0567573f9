//! Views: the elements of a tensor that one operand of one operation uses.

use std::ops::Range;

use super::pattern::Footprint;
use super::{Access, Pattern, Site, TensorId, tuple};
use crate::DType;
use crate::chip::QUADRANT;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub tensor: TensorId,
    pub site: &'a Site,
    /// The type that the view reads or writes its bytes as.
    pub dtype: DType,
    /// The position of the view's first element, in the tensor's row-major order.
    pub offset: i64,
    pub pattern: &'a Pattern,
    /// Which elements take part, if a mask leaves some out. Only those need be within bounds.
    pub selected: Option<&'a [bool]>,
    /// How the program uses its tensor. Only the elements of a plain one can be followed without values.
    pub access: Access,
    /// Whether a tile of indices moves its elements as the kernel runs.
    pub is_indirect: bool,
    /// How far those indices move each element. It is known only while values are computed.
    pub shifts: Option<&'a [i64]>,
    /// The view's index among all of the program's operands.
    pub operand: usize,
    pub is_written: bool,
    pub is_read: bool,
}

impl View<'_> {
    pub fn count(&self) -> u32 {
        self.pattern.whole.count
    }

    pub fn partitions(&self) -> u32 {
        self.pattern.partitions()
    }

    /// The number of the view's elements in each partition.
    pub fn width(&self) -> u32 {
        self.pattern.free.count
    }

    /// The view's partitions, and its elements in each.
    pub fn size(&self) -> (u32, u32) {
        (self.partitions(), self.width())
    }

    /// Whether the innermost axis steps from one element to the next.
    pub fn has_unit_stride(&self) -> bool {
        self.pattern.free.run.1 == 1
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.count()) * u64::from(self.dtype.bytes())
    }

    pub fn is_whole(&self) -> bool {
        self.count() == self.site.elements && self.is_contiguous()
    }

    pub fn is_contiguous(&self) -> bool {
        self.is_regular() && self.pattern.whole.is_contiguous()
    }

    /// Whether its pattern alone says which elements it has, with no mask and no indices.
    pub fn is_regular(&self) -> bool {
        self.selected.is_none() && !self.is_indirect
    }

    pub fn is_same_as(&self, other: &View) -> bool {
        (self.tensor, self.offset, &self.pattern.whole) == (other.tensor, other.offset, &other.pattern.whole)
    }

    /// Whether the view covers the same elements in every partition of its tile.
    pub fn spans_partitions(&self) -> bool {
        let has_all = self.site.is_on_chip() && self.partitions() == self.site.shape[0];
        has_all && self.is_regular() && (self.partitions() == 1 || self.pattern.strides[0] != 0)
    }

    /// The position of the lowest column that takes part, in the first row that does.
    pub fn corner(&self) -> i64 {
        let from_offset = |used: &Footprint| i64::from(used.rows.start) * self.pattern.pitch() + used.free.0;
        self.pattern.footprint.as_ref().map_or(0, |used| self.offset + from_offset(used))
    }

    pub fn first_partition(&self) -> u32 {
        if self.site.is_on_chip() { self.corner() as u32 / self.site.width } else { 0 }
    }

    /// Whether a compute engine can start at the view's first partition. It can start at 0; at 64 for up to
    /// 64 partitions; and at 32 or 96 for up to 32.
    pub fn has_legal_start(&self) -> bool {
        self.first_partition().is_multiple_of(self.partitions().next_power_of_two().max(QUADRANT))
    }

    /// The positions from the view's lowest element to its highest: within a partition on the chip, and
    /// within the tensor in HBM. With a mask or indices, it is the whole partition or tensor.
    pub fn extent(&self) -> Range<u64> {
        let (size, walk) = match self.site.is_on_chip() {
            true => (i64::from(self.site.width), &self.pattern.free),
            false => (self.site.elements.into(), &self.pattern.whole),
        };
        let first = self.offset % size;
        let (lowest, highest) = (first + walk.reach.0, first + walk.reach.1);
        let is_exact = self.is_regular() && (self.site.is_on_chip() || self.access == Access::Plain);
        if !is_exact { 0..size as u64 } else { lowest as u64..highest as u64 + 1 }
    }

    /// Visits each element's position in the tensor.
    pub fn for_each(&self, mut visit: impl FnMut(i64)) {
        if self.is_regular() {
            self.pattern.whole.for_each(self.offset, visit);
        } else {
            self.for_each_indexed(|_, position| visit(position));
        }
    }

    /// Like [`Self::for_each`], with each element's row-major index in the view before its position.
    pub fn for_each_indexed(&self, mut visit: impl FnMut(usize, i64)) {
        let mut index = 0;
        self.pattern.whole.for_each(self.offset, |position| {
            if self.selected.is_none_or(|selected| selected[index]) {
                visit(index, position + self.shifts.map_or(0, |shifts| shifts[index]));
            }
            index += 1;
        });
    }

    /// Like [`Self::for_each`], but with `is_one_partition` it visits the first partition alone. That is
    /// enough for a tensor that is only ever used whole across its partitions.
    pub fn for_each_in(&self, is_one_partition: bool, visit: impl FnMut(i64)) {
        if is_one_partition { self.pattern.free.for_each(self.offset, visit) } else { self.for_each(visit) }
    }

    pub fn contains(&self, position: i64) -> bool {
        let (reach, mut is_found) = (self.pattern.whole.reach, false);
        if (reach.0..=reach.1).contains(&(position - self.offset)) {
            self.for_each(|own| is_found |= own == position);
        }
        is_found
    }

    pub fn shape(&self) -> String {
        tuple(&self.pattern.shape)
    }

    /// Names the view, as in `x[1, 0, 4] (128, 222)`. The indices are its first element's, and are left out
    /// if it starts its tensor.
    pub fn label(&self) -> String {
        let mut rest = self.offset.max(0) as u32;
        let index = |&size: &u32| {
            let index = rest % size;
            rest /= size;
            index.to_string()
        };
        let mut indices: Vec<_> = self.site.shape.iter().rev().map(index).collect();
        indices.reverse();
        let start = if self.offset == 0 { String::new() } else { format!("[{}]", indices.join(", ")) };
        format!("{}{start} {}", self.site.name, self.shape())
    }
}
