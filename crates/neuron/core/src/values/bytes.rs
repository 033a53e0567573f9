//! Memory as real bytes, for tiles that can overwrite one another and for tensors that are read as another type.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::PARTITIONS;
use crate::program::{Access, Memory, Program, Region, Site, TensorId, View};

pub(super) struct Bytes {
    regions: FxHashMap<Region, Vec<u8>>,
}

/// Whether a view's values are kept here, and not in cells of its tensor's own.
pub(super) fn holds(view: &View) -> bool {
    view.site.address.is_some() || view.access == Access::Recast
}

/// What a byte holds before it is written: part of a NaN, or in PSUM, 0.
fn blank(site: &Site) -> u8 {
    if site.memory == Memory::Psum { 0 } else { 0xFF }
}

/// The bytes that the element at each position of a site takes, in a region of `length`.
fn places(site: &Site, length: usize) -> impl Fn(i64) -> Range<usize> {
    move |position| site.bytes_at(position, length / PARTITIONS as usize)
}

impl Bytes {
    pub fn new(program: &Program) -> Self {
        let mut regions = FxHashMap::<_, Vec<u8>>::default();
        for (site, address) in program.sites.iter().filter_map(|site| Some((site, site.address?))) {
            let bytes = regions.entry(Region::of(0, site)).or_default();
            let end = u64::from(address) + site.partition_bytes();
            bytes.resize(bytes.len().max(end as usize * PARTITIONS as usize), blank(site));
        }
        Self { regions }
    }

    pub fn read(&self, view: &View) -> Vec<f32> {
        let bytes = self.regions.get(&Region::of(view.tensor, view.site)).map_or(&[][..], Vec::as_slice);
        let (place, mut cells) = (places(view.site, bytes.len()), Vec::with_capacity(view.count() as usize));
        view.for_each(|position| {
            let own = bytes.get(place(position));
            let bits = own.map_or(u32::from_le_bytes([blank(view.site); 4]), |own| {
                own.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte))
            });
            cells.push(if view.site.is_widened() { f32::from_bits(bits) } else { view.dtype.decode(bits) });
        });
        cells
    }

    pub fn write(&mut self, view: &View, cells: &[f32]) {
        let bytes = self.of(view);
        let (place, mut cells) = (places(view.site, bytes.len()), cells.iter());
        view.for_each(|position| {
            let (own, cell) = (&mut bytes[place(position)], cells.next().copied().unwrap_or_default());
            let bits = if view.site.is_widened() { cell.to_bits() } else { view.dtype.encode(cell) };
            own.copy_from_slice(&bits.to_le_bytes()[..own.len()]);
        });
    }

    /// Sets the whole of a view's tensor to 0.
    pub fn clear(&mut self, view: &View) {
        let bytes = self.of(view);
        let place = places(view.site, bytes.len());
        (view.site.first_partition * view.site.width..view.site.elements)
            .for_each(|position| bytes[place(position.into())].fill(0));
    }

    pub fn free(&mut self, tensor: TensorId) {
        self.regions.remove(&Region::Tensor(tensor));
    }

    fn of(&mut self, view: &View) -> &mut Vec<u8> {
        let size = view.site.bytes() as usize;
        self.regions.entry(Region::of(view.tensor, view.site)).or_insert_with(|| vec![blank(view.site); size])
    }
}
