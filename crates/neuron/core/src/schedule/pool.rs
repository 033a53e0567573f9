//! One memory of one core, as the allocator sees it.

use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;

use super::free_list::FreeList;
use crate::Chip;
use crate::chip::{PSUM_BANK_BYTES, PSUM_BYTES};
use crate::lifetimes::LifeId;
use crate::program::{Memory, OpId, Program, Site};

pub(super) struct Pool {
    pub free: FreeList,
    /// The bytes of each partition that the kernel has not allocated directly.
    pub capacity: u32,
    /// The sites that keep copies which hold no live tile.
    pub sites_with_idle: BTreeSet<usize>,
    /// Its tiles by their next use. An entry is outdated if the tile's own record differs.
    pub by_next_use: BinaryHeap<(OpId, LifeId)>,
}

impl Pool {
    /// The SBUF and then the PSUM of each core. Fails if a direct allocation passes the end of its memory.
    pub fn all(program: &Program, chip: &Chip) -> Result<Vec<Self>, Box<Diagnostic>> {
        let sizes = [(chip.sbuf_bytes, chip.direct_bytes), (PSUM_BYTES, PSUM_BYTES)];
        let pool = |index: usize| {
            let (size, direct_size) = sizes[index % 2];
            let direct =
                program.sites.iter().filter(|site| site.address.is_some() && Self::index_of(site) == index);
            let reserved =
                direct.map(|site| reserved_bytes(program, site, direct_size)).collect::<Result<_, _>>()?;
            let free = FreeList::new(size, reserved);
            let (sites_with_idle, by_next_use) = Default::default();
            Ok(Self { capacity: free.free, free, sites_with_idle, by_next_use })
        };
        (0..2 * program.core_count()).map(pool).collect()
    }

    /// Which of [`Self::all`] holds the tiles of a site on the chip.
    pub fn index_of(site: &Site) -> usize {
        2 * usize::from(site.core) + usize::from(site.memory == Memory::Psum)
    }
}

/// The bytes of each partition that an automatic tile takes. In PSUM, those are whole banks.
pub(super) fn room_for(site: &Site) -> u64 {
    let unit = if site.memory == Memory::Psum { PSUM_BANK_BYTES } else { 1 };
    site.partition_bytes().next_multiple_of(unit.into())
}

pub(super) fn overflow_code(memory: Memory) -> &'static str {
    if memory == Memory::Sbuf { "sbuf-overflow" } else { "psum-overflow" }
}

fn reserved_bytes(program: &Program, site: &Site, size: u32) -> Result<Range<u32>, Box<Diagnostic>> {
    let start = site.address.unwrap_or_default();
    let end = u64::from(start) + site.partition_bytes();
    if end <= size.into() {
        return Ok(start..end as u32);
    }
    let (name, end, limit) = (&site.name, grouped(end), grouped(size));
    let message = format!("`{name}` ends at byte {end} of each partition; the limit is {limit}");
    let error =
        Diagnostic::error(overflow_code(site.memory), message).hint("Use a lower base, or fewer tiles.");
    Err(error.at(program.site_places(site)).into())
}
