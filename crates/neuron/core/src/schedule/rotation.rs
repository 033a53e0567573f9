//! How many copies of each site's tiles SBUF keeps, so that one can be filled while another is in use.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::chip::MAX_COPIES;
use crate::lifetimes::Lifetimes;
use crate::program::{Memory, OpId, Program, Site};

/// A site keeps all of its copies if they take less than one part in this many of SBUF.
const SMALL_SHARE: u64 = 64;

#[derive(Clone, Default)]
pub(super) struct Rotation {
    /// The last op to use any of the site's tiles.
    pub last: OpId,
    lives: u32,
    /// The most of the site's tiles that are alive at once.
    needed: u32,
    turns: u32,
}

impl Rotation {
    pub fn copies(&self) -> u32 {
        (self.needed * self.turns).min(self.lives)
    }
}

/// Decides each site's rotation. Each starts with the most copies, and while they overflow `capacity`, the
/// site that takes most room has its copies halved.
pub(super) fn plan(program: &Program, lifetimes: &Lifetimes, capacity: u64) -> Vec<Rotation> {
    let mut sites = vec![Rotation { turns: MAX_COPIES, ..Rotation::default() }; program.sites.len()];
    (0..program.core_count() as u8)
        .for_each(|core| plan_core(program, lifetimes, capacity, core, &mut sites));
    sites
}

fn plan_core(program: &Program, lifetimes: &Lifetimes, capacity: u64, core: u8, sites: &mut [Rotation]) {
    let (mut alive, mut endings, mut beginnings) = (vec![0; sites.len()], BinaryHeap::new(), Vec::new());
    for life in &lifetimes.lives {
        let id = program.site_id(life.tensor);
        let Site { memory, address, core: own_core, .. } = program.sites[id];
        if (memory, address, own_core) != (Memory::Sbuf, None, core) {
            continue;
        }
        while let Some(&Reverse((_, ended))) =
            endings.peek().filter(|next: &&Reverse<(OpId, usize)>| next.0.0 < life.first)
        {
            alive[ended] -= 1;
            endings.pop();
        }
        endings.push(Reverse((life.last, id)));
        alive[id] += 1;
        let site = &mut sites[id];
        beginnings.extend((site.lives == 0).then_some((life.first, id)));
        site.last = site.last.max(life.last);
        site.lives += 1;
        site.needed = site.needed.max(alive[id]);
    }

    let room =
        |sites: &[Rotation], id: usize| u64::from(sites[id].copies()) * program.sites[id].partition_bytes();
    let (mut total, mut largest) = (0, BinaryHeap::new());
    endings.clear();
    for (first, id) in beginnings {
        while let Some(&Reverse((_, ended))) = endings.peek().filter(|next| next.0.0 < first) {
            total -= room(sites, ended);
            endings.pop();
        }
        endings.push(Reverse((sites[id].last, id)));
        largest.push((room(sites, id), id));
        total += room(sites, id);
        while total > capacity
            && let Some((before, id)) = largest.pop()
        {
            // Taking copies from a small tile would free next to nothing, and would hold up each of its instructions.
            if sites[id].last >= first && sites[id].turns > 1 && before > capacity / SMALL_SHARE {
                sites[id].turns /= 2;
                total -= before - room(sites, id);
                largest.push((room(sites, id), id));
            }
        }
    }
}
