//! Gives tiles their bytes in SBUF and PSUM, in program order. When one is full, it spills the tile
//! that is needed furthest ahead.

use std::collections::VecDeque;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;

use super::free_list::Extents;
use super::pool::{Pool, overflow_code, room_for};
use super::rotation::{self, Rotation};
use crate::Target;
use crate::lifetimes::{LifeId, Lifetimes, NEVER};
use crate::program::{Memory, OpId, Operation, Program, TensorId, View, tuple};

pub(crate) type ResidencyId = u32;

/// A period for which a tile occupies one place on the chip. A spill ends it, and the reload begins
/// another.
pub(crate) struct Residency {
    pub tensor: TensorId,
    pub life: LifeId,
    pub extents: Extents,
}

pub(super) struct Spill {
    pub residency: ResidencyId,
    pub is_save: bool,
}

#[derive(Default)]
pub(super) struct Placed {
    /// The saves and reloads that must be done before the op.
    pub spills: Vec<Spill>,
    /// Whether the op is a copy between tiles that do not fit together, and so reads its source's spill.
    pub is_through_hbm: bool,
}

#[derive(Clone, Copy)]
struct Tile {
    residency: ResidencyId,
    next_use: OpId,
    /// Whether HBM has the tile's present contents.
    is_saved: bool,
}

#[derive(Clone, Default)]
struct Copies {
    held: u32,
    most_held: u32,
    /// The bytes of the site's copies that hold no live tile, the longest idle first.
    idle: VecDeque<Extents>,
}

pub(super) struct Allocator<'a> {
    program: &'a Program,
    lifetimes: &'a Lifetimes,
    pools: Vec<Pool>,
    rotations: Vec<Rotation>,
    copies: Vec<Copies>,
    tiles: Vec<Tile>,
    /// For each operand, the next op to use its tile.
    next_uses: Vec<OpId>,
    pub residencies: Vec<Residency>,
    residency_ids: Vec<ResidencyId>,
}

impl<'a> Allocator<'a> {
    pub fn new(
        program: &'a Program,
        lifetimes: &'a Lifetimes,
        target: Target,
    ) -> Result<Self, Box<Diagnostic>> {
        let pools = Pool::all(program, target.chip)?;
        let mut tiles =
            vec![Tile { residency: NEVER, next_use: NEVER, is_saved: false }; lifetimes.lives.len()];
        let mut next_uses = vec![NEVER; program.operand_count()];
        for op in program.op_ids().rev() {
            let uses =
                || program.operand_ids(op).map(|operand| (operand, lifetimes.life_ids[operand] as usize));
            uses().for_each(|(operand, life)| next_uses[operand] = tiles[life].next_use);
            uses().for_each(|(_, life)| tiles[life].next_use = op);
        }
        Ok(Self {
            program,
            lifetimes,
            rotations: rotation::plan(program, lifetimes, pools[0].capacity.into()),
            pools,
            copies: vec![Copies::default(); program.sites.len()],
            tiles,
            next_uses,
            residencies: Vec::new(),
            residency_ids: vec![NEVER; program.operand_count()],
        })
    }

    pub fn residency_of(&self, view: &View) -> Option<&Residency> {
        self.residencies.get(self.residency_ids[view.operand] as usize)
    }

    /// Gives every residency, the residency of each operand, and the most copies that each site held.
    pub fn into_parts(self) -> (Vec<Residency>, Vec<ResidencyId>, Vec<u32>) {
        (self.residencies, self.residency_ids, self.copies.iter().map(|copies| copies.most_held).collect())
    }

    /// Brings an op's tiles onto the chip.
    pub fn place(&mut self, op: OpId) -> Result<Placed, Box<Diagnostic>> {
        let (program, lifetimes) = (self.program, self.lifetimes);
        let mut placed = Placed { is_through_hbm: self.check_fit(op)?, ..Placed::default() };
        if placed.is_through_hbm {
            self.evict(lifetimes.of(&program.input(op)), &mut placed);
        }
        for view in program.views(op).take(if placed.is_through_hbm { 1 } else { usize::MAX }) {
            let life = lifetimes.of(&view);
            if view.site.is_on_chip() && self.tiles[life as usize].residency == NEVER {
                let extents = self.find_room(&view, &mut placed);
                let tile = &mut self.tiles[life as usize];
                tile.residency = self.residencies.len() as ResidencyId;
                self.residencies.push(Residency { tensor: view.tensor, life, extents });
                let reload = Spill { residency: tile.residency, is_save: false };
                placed.spills.extend(tile.is_saved.then_some(reload));
            }
            let tile = &mut self.tiles[life as usize];
            self.residency_ids[view.operand] = tile.residency;
            tile.is_saved &= !view.is_written;
        }
        Ok(placed)
    }

    /// Frees the tiles that nothing uses after `op`.
    pub fn finish(&mut self, op: OpId) {
        for view in self.program.views(op).filter(|view| view.site.is_automatic()) {
            let (life, next_use) = (self.lifetimes.of(&view), self.next_uses[view.operand]);
            let (tile, site) = (&mut self.tiles[life as usize], self.program.site_id(view.tensor));
            let pool = &mut self.pools[Pool::index_of(view.site)];
            tile.next_use = next_use;
            if next_use == op + 1 {
                // The next op's own tiles are never spilled for it, so this one need not be a candidate.
            } else if next_use != NEVER {
                // Entries for uses that are past lie at the bottom of the heap, where nothing would ever pop them.
                if pool.by_next_use.len() == pool.by_next_use.capacity() {
                    pool.by_next_use.retain(|&(next_use, _)| next_use > op);
                    pool.by_next_use.reserve(pool.by_next_use.len() + 256);
                }
                pool.by_next_use.push((next_use, life));
            } else if let Some(residency) =
                self.residencies.get(std::mem::replace(&mut tile.residency, NEVER) as usize)
            {
                if view.site.memory == Memory::Psum {
                    pool.free.give_back(&residency.extents);
                    continue;
                }
                self.copies[site].idle.push_back(residency.extents.clone());
                if self.copies[site].idle.len() == 1 {
                    pool.sites_with_idle.insert(site);
                }
            }
            while self.rotations[site].last == op && self.release_idle(site) {}
        }
    }

    /// Checks that an op's tiles fit on the chip together, and says whether it is a copy that must go through HBM
    /// for that.
    fn check_fit(&self, op: OpId) -> Result<bool, Box<Diagnostic>> {
        let all = self.program.views(op).filter(|view| view.site.is_automatic());
        // Almost every op is far from any limit, even if all of its tiles were in one memory.
        let (total, least) = all.clone().fold((0, u32::MAX), |(total, least), view| {
            (total + room_for(view.site), least.min(self.pools[Pool::index_of(view.site)].capacity))
        });
        if total <= least.into() {
            return Ok(false);
        }
        let mut tensors = Vec::from_iter(all.map(|view| view.tensor));
        tensors.sort_unstable();
        tensors.dedup();
        let mut is_through_hbm = false;
        for (index, pool) in self.pools.iter().enumerate() {
            let all = tensors.iter().map(|&tensor| self.program.site(tensor));
            let sites = || all.clone().filter(|site| Pool::index_of(site) == index);
            let (needed, capacity) = (sites().map(room_for).sum::<u64>(), u64::from(pool.capacity));
            let Some(memory) = sites().next().filter(|_| needed > capacity).map(|site| site.memory) else {
                continue;
            };
            let form = self.program.form(op);
            let is_copy = matches!(form.operation, Operation::Copy(_)) && form.index_count == 0;
            if memory == Memory::Sbuf && is_copy && sites().all(|site| room_for(site) <= capacity) {
                is_through_hbm = true;
                continue;
            }
            let names = Vec::from_iter(sites().map(|site| format!("`{}` {}", site.name, tuple(&site.shape))));
            let (names, needed) = (names.join(" and "), grouped(needed));
            let room = format!("{} has {}", memory.name(), grouped(capacity));
            let message = format!("this needs {needed} bytes of each partition at once, for {names}; {room}");
            let hint = "Work on a part of the free axis at a time.";
            return Err(self.program.error(op, overflow_code(memory), message, hint));
        }
        Ok(is_through_hbm)
    }

    fn find_room(&mut self, view: &View, placed: &mut Placed) -> Extents {
        if let Some(address) = view.site.address {
            return std::iter::once(address..address + view.site.partition_bytes() as u32).collect();
        }
        let (site, bytes) = (self.program.site_id(view.tensor), room_for(view.site) as u32);
        loop {
            let (copies, pool) = (&mut self.copies[site], &mut self.pools[Pool::index_of(view.site)]);
            if (copies.held < self.rotations[site].copies() || copies.idle.is_empty())
                && let Some(extents) = pool.free.take(bytes)
            {
                copies.held += u32::from(view.site.memory == Memory::Sbuf);
                copies.most_held = copies.most_held.max(copies.held);
                return extents;
            } else if let Some(extents) = copies.idle.pop_front() {
                return extents;
            } else if let Some(&other) = pool.sites_with_idle.first() {
                self.release_idle(other);
                continue;
            }
            // The op's own tiles are needed soonest, and they fit together, so this never reaches them.
            let (next_use, life) = pool.by_next_use.pop().expect("a full memory has a tile to spill");
            if self.tiles[life as usize].next_use == next_use {
                self.evict(life, placed);
            }
        }
    }

    /// Frees the site's longest idle copy, and says whether it had one.
    fn release_idle(&mut self, site: usize) -> bool {
        let pool = &mut self.pools[Pool::index_of(&self.program.sites[site])];
        let Some(extents) = self.copies[site].idle.pop_front() else {
            pool.sites_with_idle.remove(&site);
            return false;
        };
        self.copies[site].held -= 1;
        pool.free.give_back(&extents);
        true
    }

    fn evict(&mut self, life: LifeId, placed: &mut Placed) {
        let tile = &mut self.tiles[life as usize];
        let id = std::mem::replace(&mut tile.residency, NEVER);
        let Some(residency) = self.residencies.get(id as usize) else { return };
        placed.spills.extend((!tile.is_saved).then_some(Spill { residency: id, is_save: true }));
        tile.is_saved = true;
        let site = self.program.site(residency.tensor);
        self.copies[self.program.site_id(residency.tensor)].held -= u32::from(site.memory == Memory::Sbuf);
        self.pools[Pool::index_of(site)].free.give_back(&residency.extents);
    }
}
