//! Tells the writes that fill new parts of a tile from those that overwrite something.
//!
//! Parts of one tile often interleave, as columns do. Such writes need not wait for one another.

use rustc_hash::FxHashMap;

use crate::lifetimes::{LifeId, Lifetimes};
use crate::program::{Memory, OpId, View};

pub(super) struct Coverage<'a> {
    lifetimes: &'a Lifetimes,
    /// Which elements of each partly written tile have been.
    written: FxHashMap<LifeId, Vec<bool>>,
    is_begun: Vec<bool>,
    sweep_at: usize,
}

impl<'a> Coverage<'a> {
    pub fn new(lifetimes: &'a Lifetimes) -> Self {
        Self {
            lifetimes,
            written: FxHashMap::default(),
            is_begun: vec![false; lifetimes.lives.len()],
            sweep_at: 64,
        }
    }

    /// Says whether none of the view's elements had been written in its tile's life.
    pub fn write(&mut self, view: &View, op: OpId) -> bool {
        if view.site.memory != Memory::Sbuf || view.site.address.is_some() {
            return false;
        }
        let (lifetimes, life) = (self.lifetimes, self.lifetimes.of(view));
        if !std::mem::replace(&mut self.is_begun[life as usize], true) && !view.is_whole() {
            if self.written.len() >= self.sweep_at {
                self.written.retain(|&life, _| lifetimes.life(life).last >= op);
                self.sweep_at = 64 + 2 * self.written.len();
            }
            self.written.insert(life, vec![false; lifetimes.positions(view)]);
        }
        let Some(written) = self.written.get_mut(&life) else { return false };
        let mut is_fresh = true;
        view.for_each_in(lifetimes.is_uniform(view), |position| {
            is_fresh &= !std::mem::replace(&mut written[position as usize], true);
        });
        is_fresh
    }
}
