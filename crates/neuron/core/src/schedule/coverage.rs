//! Tells the writes that fill new parts of a tile from those that overwrite something.
//!
//! Parts of one tile often interleave, as columns do. Such writes need not wait for one another.

use rustc_hash::FxHashMap;

use crate::lifetimes::{LifeId, Lifetimes};
use crate::program::{Access, Memory, OpId, View};

/// The most visits to elements in all. Past this or `MAX_HELD`, a tile is no longer followed: its writes then
/// wait for more, and never for less.
const MAX_VISITS: usize = 1 << 30;
/// The most elements that are followed at once.
const MAX_HELD: usize = 1 << 28;

pub(super) struct Coverage<'a> {
    lifetimes: &'a Lifetimes,
    partly_used: FxHashMap<LifeId, Elements>,
    is_begun: Vec<bool>,
    sweep_at: usize,
    visits: usize,
    /// The number of elements in all of the partly used tiles.
    held: usize,
}

/// Which elements of a tile have been read or written.
struct Elements {
    is_used: Vec<bool>,
    unused_count: usize,
}

impl<'a> Coverage<'a> {
    pub fn new(lifetimes: &'a Lifetimes) -> Self {
        let is_begun = vec![false; lifetimes.lives.len()];
        Self { lifetimes, partly_used: FxHashMap::default(), is_begun, sweep_at: 64, visits: 0, held: 0 }
    }

    /// Marks the view's elements as used, and says whether none had been read or written in its tile's life.
    pub fn touch(&mut self, view: &View, op: OpId) -> bool {
        if view.site.memory != Memory::Sbuf || view.site.address.is_some() || view.access != Access::Plain {
            return false;
        }
        let (lifetimes, life) = (self.lifetimes, self.lifetimes.of(view));
        if !std::mem::replace(&mut self.is_begun[life as usize], true) && !view.is_whole() {
            self.begin(life, lifetimes.positions(view), op);
        }
        let Some(elements) = self.partly_used.get_mut(&life) else { return false };
        self.visits = self.visits.saturating_add(lifetimes.visits(view));
        let is_followed = self.visits <= MAX_VISITS;
        let mut is_fresh = is_followed;
        if is_followed {
            view.for_each_in(lifetimes.is_uniform(view), |position| {
                let was_used = std::mem::replace(&mut elements.is_used[position as usize], true);
                elements.unused_count -= usize::from(!was_used);
                is_fresh &= !was_used;
            });
        }
        if elements.unused_count == 0 || !is_followed {
            self.held -= elements.is_used.len();
            self.partly_used.remove(&life);
        }
        is_fresh
    }

    fn begin(&mut self, life: LifeId, size: usize, op: OpId) {
        // Clearing memory is much quicker than visiting it.
        self.visits = self.visits.saturating_add(size / 64);
        if self.visits > MAX_VISITS {
            return;
        }
        if self.partly_used.len() >= self.sweep_at || self.held + size > MAX_HELD {
            self.visits += self.partly_used.capacity();
            self.partly_used.retain(|&life, _| self.lifetimes.life(life).last >= op);
            self.sweep_at = 64 + 2 * self.partly_used.len();
            self.held = self.partly_used.values().map(|elements| elements.is_used.len()).sum();
        }
        if self.held + size <= MAX_HELD {
            self.held += size;
            self.partly_used.insert(life, Elements { is_used: vec![false; size], unused_count: size });
        }
    }
}
