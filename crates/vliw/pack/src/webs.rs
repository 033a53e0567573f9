//! Webs, which are the units in which values move to other words, and a pass that schedules as it moves them.

use std::ops::Range;

use cyclelab_vliw::Config;

use crate::items::{Item, scratch_words};
use crate::schedule::{Pass, Schedule};

pub const FOREVER: u32 = u32::MAX;

/// Values that must move together, because one operand names several of them.
#[derive(Clone)]
pub struct Web {
    /// The web's own index, or that of another that it has been merged into.
    parent: u32,
    pub words: Range<usize>,
    /// The first item to use the web, counted from 1. It is 0 if an earlier block made the value.
    pub first: u32,
    /// The last item to use the web, or [`FOREVER`] if a later block may.
    pub last: u32,
    /// How far it has been moved, once that is settled.
    pub shift: Option<isize>,
}

/// The webs of a block whose items are in some valid order.
pub struct Webs {
    all: Vec<Web>,
    /// The web of each operand of each item.
    operands: Vec<[u32; 4]>,
}

/// For each scratch word, the items during which it is taken.
pub struct Bookings {
    /// For each word, the last item of the moved web that has it.
    lent_until: Vec<u32>,
    /// For each word, the first and last items of the webs that stay in it.
    fixed: Vec<Vec<(u32, u32)>>,
}

impl Bookings {
    pub fn size(&self) -> usize {
        self.fixed.len()
    }

    /// The last word that keeps `web` from lying at `start` for its whole life. An item may write where it reads for
    /// the last time.
    pub fn last_taken(&self, start: usize, web: &Web) -> Option<usize> {
        let is_free = |word: usize| {
            word < self.size()
                && self.lent_until[word] <= web.first
                && self.fixed[word].iter().all(|&(first, last)| last <= web.first || web.last < first)
        };
        (start..start + web.words.len()).rev().find(|&word| !is_free(word))
    }
}

impl Webs {
    pub fn find(items: &[Item], config: &Config, is_live_after: &[bool]) -> Self {
        let mut webs = Self {
            all: Vec::with_capacity(is_live_after.len() + items.len()),
            operands: Vec::with_capacity(items.len()),
        };
        let mut holders = Vec::from_iter((0..is_live_after.len()).map(|word| webs.add(word..word + 1, 0)));
        // A word past the end of scratch is always written before it is read.
        holders.resize(scratch_words(items, config), 0);
        for (at, item) in (1..).zip(items) {
            let mut own = [0; 4];
            for (operand, words) in
                item.scratch.iter().enumerate().skip(1).filter(|(_, words)| words.count() > 0)
            {
                own[operand] = holders[words.start()];
                for &other in holders[words.range()].iter().filter(|&&other| other != own[operand]) {
                    webs.merge(own[operand], other);
                }
                webs.root(own[operand]).last = at;
            }
            own[0] = webs.add(item.scratch[0].range(), at);
            holders[item.scratch[0].range()].fill(own[0]);
            webs.operands.push(own);
        }
        for (&web, _) in holders.iter().zip(is_live_after).filter(|(_, is_live)| **is_live) {
            webs.root(web).last = FOREVER;
        }
        webs
    }

    fn add(&mut self, words: Range<usize>, at: u32) -> u32 {
        self.all.push(Web { parent: self.all.len() as u32, words, first: at, last: at, shift: None });
        self.all.len() as u32 - 1
    }

    fn root(&mut self, mut web: u32) -> &mut Web {
        while self.all[web as usize].parent != web {
            let parent = self.all[web as usize].parent;
            self.all[web as usize].parent = self.all[parent as usize].parent;
            web = parent;
        }
        &mut self.all[web as usize]
    }

    fn merge(&mut self, into: u32, other: u32) {
        let other = self.root(other).clone();
        let into = self.root(into);
        into.words = into.words.start.min(other.words.start)..into.words.end.max(other.words.end);
        (into.first, into.last) = (into.first.min(other.first), into.last.max(other.last));
        self.all[other.parent as usize].parent = into.parent;
    }

    /// Each web that has any words, once.
    pub fn roots(&mut self) -> impl Iterator<Item = &mut Web> {
        let is_root = |(id, web): &(u32, &mut Web)| web.parent == *id && !web.words.is_empty();
        (0..).zip(&mut self.all).filter(is_root).map(|(_, web)| web)
    }

    /// Moves the operands of the item at `index` as their webs have been moved.
    pub fn shift(&mut self, item: &mut Item, index: usize) {
        for (words, web) in
            item.scratch.iter_mut().zip(self.operands[index]).filter(|(words, _)| words.count() > 0)
        {
            *words = words.shifted(self.root(web).shift.unwrap_or(0));
        }
    }

    /// Schedules the items in one forward pass, none before its `earliest`. As each movable web begins, `choose` finds
    /// its first word, given the cycle in which its item could run. The error is the item for which there is no room.
    pub fn schedule(
        mut self,
        mut items: Vec<Item>,
        config: &Config,
        is_movable: impl Fn(&Web) -> bool,
        earliest: impl Fn(&Item) -> u32,
        mut choose: impl FnMut(&Bookings, &Web, u32, &Pass<false>) -> Option<usize>,
    ) -> Result<Schedule, Item> {
        let size = config.scratch_words as usize;
        let mut bookings = Bookings { lent_until: vec![0; size], fixed: vec![Vec::new(); size] };
        for web in self.roots().filter(|web| !is_movable(web)) {
            web.shift = Some(0);
            bookings.fixed[web.words.clone()].iter_mut().for_each(|fixed| fixed.push((web.first, web.last)));
        }
        let mut pass = Pass::<false>::new(&items, config);
        for (index, item) in items.iter_mut().enumerate() {
            let (written, earliest) = (std::mem::take(&mut item.scratch[0]), earliest(item));
            self.shift(item, index);
            let web = self.root(self.operands[index][0]);
            if web.shift.is_none() && written.count() > 0 {
                let cycle = pass.room(item.engine, pass.ready(item).max(earliest));
                let start = choose(&bookings, web, cycle, &pass).ok_or(*item)?;
                bookings.lent_until[start..start + web.words.len()].fill(web.last);
                web.shift = Some(start as isize - web.words.start as isize);
            }
            item.scratch[0] = written.shifted(web.shift.unwrap_or(0));
            pass.place_from(item, earliest);
        }
        Ok(pass.finish(items).into())
    }
}
