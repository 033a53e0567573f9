//! What takes up SBUF and PSUM: which tile lies where, and when.

use std::cmp::Reverse;

use cyclelab_source::words::grouped;
use cyclelab_trace::{Block, Chart, Item, Occupancy, Occupant};

use super::timeline::Timeline;
use crate::chip::PSUM_BYTES;
use crate::lifetimes::NEVER;
use crate::program::{Memory, Program, Site, tuple};
use crate::schedule::Schedule;

const MAX_OCCUPANTS: usize = 20;

/// The program's tensors as a person counts them. Each block of a directly allocated tensor has a site of its
/// own, but all have one name and one line.
pub(super) struct Variables<'a> {
    /// The first site of each variable.
    pub sites: Vec<&'a Site>,
    /// For each site, the index of its variable.
    of_site: Vec<usize>,
}

impl<'a> Variables<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut known = rustc_hash::FxHashMap::default();
        let mut sites = Vec::new();
        let variable = |site: &'a Site| {
            *known.entry((&site.name, site.origin, site.memory as u8)).or_insert_with(|| {
                sites.push(site);
                sites.len() - 1
            })
        };
        let of_site = program.sites.iter().map(variable).collect();
        Self { sites, of_site }
    }

    pub fn of_tensor(&self, program: &Program, tensor: u32) -> usize {
        self.of_site[program.site_id(tensor)]
    }
}

fn item(program: &Program, site: &Site) -> Item {
    Item {
        name: format!("{} {}", site.name, tuple(&site.shape)),
        place: program.site_places(site).into_iter().next(),
    }
}

/// The variables that take the most room in SBUF.
pub(super) fn largest(program: &Program, schedule: &Schedule) -> Occupancy {
    let variables = Variables::new(program);
    let mut copies = vec![0; variables.sites.len()];
    for (&variable, &own) in variables.of_site.iter().zip(&schedule.copies) {
        copies[variable] += own.max(1);
    }
    let occupant = |(site, copies): (&Site, u32)| {
        let Item { name, place } = item(program, site);
        Occupant { name, place, copies, bytes: u64::from(copies) * site.partition_bytes() }
    };
    let in_sbuf = variables.sites.into_iter().zip(copies).filter(|(site, _)| site.memory == Memory::Sbuf);
    let mut occupants = Vec::from_iter(in_sbuf.map(occupant));
    occupants.sort_by_key(|occupant| Reverse(occupant.bytes));
    occupants.truncate(MAX_OCCUPANTS);
    Occupancy { name: "SBUF".to_owned(), occupants }
}

/// For each core, a map of SBUF and one of PSUM, unless nothing lies there.
pub(super) fn charts(program: &Program, schedule: &Schedule, timeline: &Timeline) -> Vec<Chart> {
    let variables = Variables::new(program);
    let times = schedule.residency_times(program);
    let chart = |core: u8, memory: Memory, capacity: u32| {
        let mut blocks = Vec::new();
        for (residency, (time, first_step)) in schedule.residencies.iter().zip(&times) {
            let site = program.site(residency.tensor);
            let is_here = (site.core, site.memory) == (core, memory) && *first_step != NEVER;
            let Some(span) = is_here.then(|| timeline.span_of(*first_step)).flatten() else { continue };
            let item = variables.of_tensor(program, residency.tensor) as u32;
            let time = timeline.tick_range(time);
            let block = |extent| Block { time: time.clone(), extent, item, span };
            blocks.extend(residency.extents.iter().cloned().map(block));
        }
        // Where a kernel puts two tiles in the same bytes, the one that was written later is what lies there.
        blocks.sort_by_key(|block| Reverse(block.time.start));
        let owner = if schedule.cores > 1 { format!("Core {core}'s ") } else { String::new() };
        let title = format!("{owner}{}, of {} bytes a partition", memory.name(), grouped(capacity));
        let items = variables.sites.iter().map(|site| item(program, site)).collect();
        (!blocks.is_empty()).then(|| Chart::of_memory(title, "byte", items, blocks))
    };
    let of_core = |core| {
        [chart(core, Memory::Sbuf, schedule.target.chip.sbuf_bytes), chart(core, Memory::Psum, PSUM_BYTES)]
    };
    (0..schedule.cores as u8).flat_map(of_core).flatten().collect()
}
