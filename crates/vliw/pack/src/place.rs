//! Scheduling as if scratch had no end, and placing the values in scratch afterwards.
//!
//! `lift` gives each value words of its own, so that only true dependences remain. `sink` then shortens the values'
//! lives, and `settle` finds each a place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cyclelab_vliw::Config;
use rustc_hash::FxHashMap;

use crate::items::Item;
use crate::schedule::{self, Pass, Schedule};
use crate::webs::{Bookings, FOREVER, Web, Webs};

/// A wider web of named scratch is an array that is used in overlapping pieces, and stays where it is.
const MAX_LIFTED_WORDS: usize = 64;

/// Moves every value that lives only within the block to words of its own, past the end of scratch.
pub fn lift(mut items: Vec<Item>, config: &Config, is_live_after: &[bool]) -> Vec<Item> {
    let (mut webs, size) = (Webs::find(&items, config, is_live_after), is_live_after.len());
    let is_lifted = |web: &&mut Web| {
        web.words.start >= size
            || (web.first > 0 && web.last != FOREVER && web.words.len() <= MAX_LIFTED_WORDS)
    };
    let mut next = size;
    for web in webs.roots().filter(is_lifted) {
        web.shift = Some(next as isize - web.words.start as isize);
        next += web.words.len();
    }
    items.iter_mut().enumerate().for_each(|(index, item)| webs.shift(item, index));
    items
}

/// Runs each operation as late as it can without making the block longer, unless it frees more words than it takes.
pub fn sink(items: Vec<Item>, config: &Config) -> Vec<Item> {
    let end = items.last().map_or(0, |last| last.cycle) + 1;
    schedule::run(items, config, |pass: &mut Pass<true>, item| {
        let reads = item.scratch[1..].iter().filter(|words| words.count() > 0);
        let freed: usize =
            reads.filter(|words| !pass.is_read(words.range())).map(|words| words.count()).sum();
        pass.place_from(item, if freed > item.scratch[0].count() { end - item.cycle } else { 0 });
    })
}

/// The most words that are live at once, if the items run in this order, and the index of the item at which they are.
pub fn peak(items: &[Item], config: &Config, is_live_after: &[bool]) -> (usize, usize) {
    let mut changes = vec![0; items.len() + 2];
    for web in Webs::find(items, config, is_live_after).roots() {
        changes[web.first as usize] += web.words.len() as isize;
        changes[(web.last as usize).min(items.len() + 1)] -= web.words.len() as isize;
    }
    let live = changes.into_iter().scan(0, |live, change| {
        *live += change;
        Some(*live as usize)
    });
    live.zip(0_usize..).map(|(words, at)| (words, at.saturating_sub(1))).max().unwrap_or_default()
}

/// Hands out scratch. Wide values fill it from its start and single words from its end, and a place is used again
/// for a value of the same width, so that it does not fall into pieces.
struct Places {
    /// The words that nothing has been put in yet.
    untouched: std::ops::Range<usize>,
    /// For each width, the places that have been handed out, by the last item to use each.
    used: FxHashMap<usize, BinaryHeap<Reverse<(u32, usize)>>>,
}

impl Places {
    fn choose(&mut self, bookings: &Bookings, web: &Web, cycle: u32, pass: &Pass<false>) -> Option<usize> {
        let width = web.words.len();
        let fits = |start: &usize| bookings.last_taken(*start, web).is_none();
        let used = self.used.entry(width).or_default();
        while used.peek().is_some_and(|Reverse((last, start))| *last <= web.first && !fits(start)) {
            used.pop();
        }
        let oldest = used.peek().map(|Reverse((_, start))| *start).filter(fits);
        let mut untouched = self.untouched.start..(self.untouched.end + 1).saturating_sub(width);
        let start = if let Some(start) = oldest.filter(|&start| pass.free_from(start..start + width) <= cycle)
        {
            start
        } else if let Some(start) = untouched.clone().rfind(fits).filter(|_| width == 1) {
            self.untouched.end = start;
            start
        } else if let Some(start) = untouched.find(fits) {
            self.untouched.start = start + width;
            start
        } else {
            oldest.or_else(|| first_fit(bookings, web))?
        };
        if oldest == Some(start) {
            used.pop();
        }
        used.push(Reverse((web.last, start)));
        Some(start)
    }
}

fn first_fit(bookings: &Bookings, web: &Web) -> Option<usize> {
    if web.words.len() == 1 {
        return (0..bookings.size()).rfind(|&word| bookings.last_taken(word, web).is_none());
    }
    let mut start = 0;
    while let Some(taken) = bookings.last_taken(start, web) {
        start = Some(taken + 1).filter(|&next| next < bookings.size())?;
    }
    Some(start)
}

/// Gives each lifted value a place in scratch, taking the items in order. With `keeps_cycles`, none runs sooner than
/// it did, so none takes a place sooner than it must. The error is the item for which there is no room.
pub fn settle(
    items: Vec<Item>,
    config: &Config,
    is_live_after: &[bool],
    keeps_cycles: bool,
) -> Result<Schedule, Item> {
    let size = is_live_after.len();
    let mut places = Places { untouched: 0..size, used: FxHashMap::default() };
    Webs::find(&items, config, is_live_after).schedule(
        items,
        config,
        |web| web.words.start >= size,
        |item| if keeps_cycles { item.cycle } else { 0 },
        |bookings, web, cycle, pass| places.choose(bookings, web, cycle, pass),
    )
}
