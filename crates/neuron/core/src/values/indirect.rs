//! Works out where the elements of an operation with indirect addresses lie, from its tiles of indices.

use crate::program::instructions::Storage;
use crate::program::{Form, View};

pub(super) struct Resolved {
    /// For each operand with an indirect address: its place among all, and how far each of its elements is moved.
    shifts: Vec<(usize, Vec<i64>)>,
    /// For each element, whether it takes part: its mask leaves it, and no index skips it.
    selected: Vec<bool>,
}

impl Resolved {
    /// Reads the indices. The error names one that is out of bounds, and is not to be skipped.
    pub fn new(storage: &dyn Storage, form: &Form, views: &[View]) -> Result<Self, String> {
        let mut selected = views[0].selected.map_or(vec![true; views[0].count() as usize], <[bool]>::to_vec);
        let mut all_shifts = Vec::new();
        for ((at, axis), tile) in form.indexed().zip(form.index_tiles(views)) {
            let (view, mut indices) = (&views[at], storage.read(tile).into_integers());
            if axis.is_shared {
                indices = for_each_element(&indices, tile.width(), form.index_group(), view);
            }
            let (mut indices, mut shifts, mut outside) =
                (indices.into_iter(), vec![0; view.count() as usize], None);
            let width = i64::from(if view.site.is_on_chip() { view.site.width } else { view.site.elements });
            view.for_each_indexed(|element, position| {
                let index = indices.next().unwrap_or_default();
                shifts[element] = index.saturating_mul(axis.stride.into());
                // On the chip, an element may not be moved into another partition.
                if !(0..axis.size.into()).contains(&index) || position % width + shifts[element] >= width {
                    selected.get_mut(element).into_iter().for_each(|takes_part| *takes_part = false);
                    outside = outside.or(Some(index));
                }
            });
            if let Some(index) = outside.filter(|_| !axis.skips) {
                let (name, size) = (&view.site.name, axis.size);
                return Err(format!(
                    "the index {index} takes this view out of `{name}`, along an axis of size {size}"
                ));
            }
            all_shifts.push((at, shifts));
        }
        Ok(Self { shifts: all_shifts, selected })
    }

    /// The operands, with their elements where the indices put them.
    pub fn apply<'a>(&'a self, views: &[View<'a>]) -> Vec<View<'a>> {
        let mut views = views.to_vec();
        if self.selected.contains(&false) {
            views.iter_mut().for_each(|view| view.selected = Some(&self.selected));
        }
        self.shifts.iter().for_each(|(at, shifts)| views[*at].shifts = Some(shifts));
        views
    }
}

/// Gives each element of `view` its index, from a tile of `columns` whose groups of partitions each share a list.
fn for_each_element(indices: &[i64], columns: u32, group: u32, view: &View) -> Vec<i64> {
    let index = |element: u32| {
        let (partition, place) = (element / view.width(), element % view.width());
        let holder = partition - partition % group + place % group;
        indices[(holder * columns + place / group) as usize]
    };
    (0..view.count()).map(index).collect()
}
