//! Moves short-lived values to other scratch words as it schedules them, so that an operation need not
//! wait only because the word that it writes is still in use.

use cyclelab_vliw::Config;

use crate::items::Item;
use crate::schedule::{Pass, Schedule};
use crate::webs::{Bookings, Web, Webs};

/// How many free places are tried for one that causes no wait.
const MAX_TRIED: usize = 96;
const MAX_MOVED_WORDS: usize = 16;

/// Finds a place for a web: its own if that is free by `cycle`, else the next that is, else the one that is free
/// soonest. `rovers` are where the search goes on from, for single words and for wider webs.
fn choose(
    bookings: &Bookings,
    rovers: &mut [usize; 2],
    web: &Web,
    cycle: u32,
    pass: &Pass<false>,
) -> Option<usize> {
    let (width, size) = (web.words.len(), bookings.size());
    let (mut best, mut tried, mut passed) = (None::<(u32, usize)>, 0, 0);
    let (mut start, mut is_home) = (web.words.start, true);
    while passed <= size && tried < MAX_TRIED && best.is_none_or(|(from, _)| from > cycle) {
        let taken = bookings.last_taken(start, web);
        if taken.is_none() {
            let from = pass.free_from(start..start + width);
            (best, tried) = (best.filter(|best| best.0 <= from).or(Some((from, start))), tried + 1);
        }
        let (next, rover) =
            (taken.map_or(start + width, |word| word + 1), &mut rovers[usize::from(width > 1)]);
        if !std::mem::take(&mut is_home) {
            (*rover, passed) = (if next >= size { 0 } else { next }, passed + next - start);
        }
        start = *rover;
    }
    best.map(|(_, start)| start)
}

/// Schedules the items in one forward pass, renaming as it goes. Gives `None` if scratch has no room for some
/// value. The items must all lie in scratch already.
pub fn run(items: Vec<Item>, config: &Config, is_live_after: &[bool]) -> Option<Schedule> {
    // A long-lived value gains little by moving, and would leave scratch in pieces.
    let longest = 256.max(items.len() as u32 / 8);
    let is_movable =
        |web: &Web| web.first > 0 && web.last - web.first <= longest && web.words.len() <= MAX_MOVED_WORDS;
    let (mut rovers, webs) = ([0; 2], Webs::find(&items, config, is_live_after));
    let choose = |bookings: &Bookings, web: &Web, cycle, pass: &Pass<false>| {
        choose(bookings, &mut rovers, web, cycle, pass)
    };
    webs.schedule(items, config, is_movable, |_| 0, choose).ok()
}
