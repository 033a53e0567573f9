//! Where a tensor's bytes lie. Directly allocated tiles can overwrite one another, so they share their memory's.

use std::ops::Range;

use super::{Memory, Site, TensorId};

/// A run of bytes that views lie in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Region {
    Tensor(TensorId),
    /// The SBUF or PSUM of a core, one partition after another.
    Direct {
        core: u8,
        is_psum: bool,
    },
}

impl Region {
    pub fn of(tensor: TensorId, site: &Site) -> Self {
        match site.address {
            Some(_) => Self::Direct { core: site.core, is_psum: site.memory == Memory::Psum },
            None => Self::Tensor(tensor),
        }
    }
}

impl Site {
    /// The bytes of its [`Region`] that the element at `position` takes. `pitch` is the length of a partition
    /// in a direct one.
    pub(crate) fn bytes_at(&self, position: i64, pitch: usize) -> Range<usize> {
        let (position, size) = (position as u32, self.element_bytes() as usize);
        let start = self.address.map_or(position as usize * size, |address| {
            (position / self.width) as usize * pitch
                + address as usize
                + (position % self.width) as usize * size
        });
        start..start + size
    }
}
