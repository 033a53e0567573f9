//! Why a block is no shorter. Each obstacle is priced by scheduling the block again as if it were not there.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::{count, grouped};
use cyclelab_vliw::Engine;

use crate::items::{Effect, Item, cycles_by_operation, reach};
use crate::place;
use crate::schedule::{self, Pass, Schedule, engine_bound};
use crate::search::{Found, Search};

/// How many of a chain's lines are named.
const NAMED_LINES: usize = 6;

/// Something that kept a block from being shorter.
pub struct Obstacle {
    /// What it is, where it is, and what to do about it.
    pub note: Diagnostic,
    /// The cycles that it costs each time that its block runs.
    pub cycles: u32,
    /// The first bundle of that block, in the packed program.
    pub bundle: u32,
}

/// The obstacles of the block with this index, which stands in for its first bundle until that is known.
pub fn find(search: &Search, found: &Found, block: u32) -> Vec<Obstacle> {
    let Some(lifted) = &found.lifted else { return Vec::new() };
    let (length, bound) = (found.schedule.length, engine_bound(&lifted.items, search.config));
    if length <= bound + bound / 50 {
        return Vec::new();
    }
    let written = search.lift(search.items(&found.operations));
    let mut notes = vec![(length.saturating_sub(lifted.length), scratch(search, found, lifted))];
    let (apart, alias) = without_aliases(search, found, written);
    if let Some(note) = alias {
        let without = search.listed(search.forward(apart.clone())).length;
        notes.push((lifted.length.min(length).saturating_sub(without), note));
    }
    let (links, note) = chain(search, found, apart);
    notes.push((links.saturating_sub(bound), note));
    notes.retain(|&(cycles, _)| cycles > 0);
    notes.into_iter().map(|(cycles, note)| Obstacle { note, cycles, bundle: block }).collect()
}

fn scratch(search: &Search, found: &Found, lifted: &Schedule) -> Diagnostic {
    let items = place::sink(lifted.items.clone(), search.config);
    let (words, index) = place::peak(&items, search.config, search.is_live_after);
    let (id, size) = (found.slot_id(&items[index.min(items.len() - 1)]), search.config.scratch_words);
    let how = if words > size as usize { "" } else { ", and they do not fit side by side" };
    let (live, size) = (count(words, "word"), grouped(size));
    let message =
        format!("scratch is full here: to overlap more, {live} would be live at once, of {size}{how}");
    Diagnostic::note("scratch-full", message)
        .hint("Keep fewer values alive, and declare those that are not needed afterwards with `temp`.")
        .at(search.program.places(id))
}

/// The items as if no uncertain address met any other, with a note on the access that then gains most.
fn without_aliases(search: &Search, found: &Found, written: Vec<Item>) -> (Vec<Item>, Option<Diagnostic>) {
    let is_uncertain =
        |item: &Item| search.addresses.get(&found.slot_id(item)).is_some_and(|(first, last)| first != last);
    let apart = |item: &Item| Item {
        stored: if is_uncertain(item) { (0, 0) } else { item.stored },
        zones: (0, 0),
        ..*item
    };
    let (mut cycles, mut worst) = (vec![0; written.len()], (0, 0));
    schedule::run(written.clone(), search.config, |pass: &mut Pass<false>, item| {
        let wait =
            pass.room(item.engine, pass.ready(item)) - pass.room(item.engine, pass.ready(&apart(item)));
        pass.place(item);
        cycles[item.operation as usize] = item.cycle;
        worst = if wait > worst.0 { (wait, item.operation as usize) } else { worst };
    });
    let reach = |index: usize| reach(&found.operations[index], search.addresses);
    let note = reach(worst.1).filter(|_| worst.0 > 0).and_then(|(own, effect)| {
        let conflicts = |&other: &usize| {
            reach(other).is_some_and(|(words, other_effect)| {
                let may_meet = words.start() <= own.end() && own.start() <= words.end();
                may_meet && (effect, other_effect) != (Effect::Load, Effect::Load)
            })
        };
        let blocker = (0..worst.1).filter(conflicts).max_by_key(|&other| cycles[other])?;
        let [waiting, blocker] = [worst.1, blocker].map(|index| found.operations[index].id);
        Some(alias_note(search, waiting, blocker))
    });
    (written.iter().map(apart).collect(), note)
}

fn alias_note(search: &Search, waiting: u32, blocker: u32) -> Diagnostic {
    let program = search.program;
    let width = |id: &u32| search.addresses[id].1 - search.addresses[id].0;
    let vague = [waiting, blocker].into_iter().max_by_key(width).unwrap_or(waiting);
    let pointer =
        program.slot(vague).memory().map(|access| program.names.describe(access.pointer)).unwrap_or_default();
    let known = match search.addresses[&vague] {
        (0, u32::MAX) => "could be anything".to_owned(),
        (first, last) => format!("could be anything from {} to {}", grouped(first), grouped(last)),
    };
    let place = program.places(blocker).first().map(|place| format!(" ({place})")).unwrap_or_default();
    let (own, other) = (program.describe(waiting), program.describe(blocker));
    let message = format!("`{own}` waits for `{other}`{place}, since they may alias: {pointer} {known}");
    Diagnostic::note("may-alias", message)
        .hint("If they never touch the same word, say so with `assume`, or do the stores last.")
        .at(program.places(waiting))
}

/// The length of the longest chain of dependences, and a note that names the lines with most of its links.
fn chain(search: &Search, found: &Found, items: Vec<Item>) -> (u32, Diagnostic) {
    let Schedule { items, length } =
        schedule::run(items, search.config, Pass::<false>::pin_when_ready).into();
    let soonest = cycles_by_operation(&items);
    let latest = schedule::run(items, search.config, Pass::<true>::pin_when_ready);
    // An operation is on a longest chain if it has no slack. A debug slot may end the block one cycle later.
    let slack = |item: &Item| item.cycle.abs_diff(soonest[item.operation as usize]);
    let costed = || latest.iter().filter(|item| item.engine != Engine::Debug);
    let least_slack = costed().map(slack).min().unwrap_or(0);
    let mut links = Vec::from_iter(costed().filter(|item| slack(item) == least_slack));
    links.dedup_by_key(|item| item.cycle);
    let places = |item: &Item| search.program.places(found.slot_id(item));
    let mut lines = Vec::from_iter(links.iter().filter_map(|item| Some(places(item).first()?.line)));
    lines.sort_unstable();
    let mut counted =
        Vec::from_iter(lines.chunk_by(|a, b| a == b).map(|same| (std::cmp::Reverse(same.len()), same[0])));
    counted.sort_unstable();
    let mut named = Vec::from_iter(counted.iter().take(NAMED_LINES).map(|&(_, line)| line));
    named.sort_unstable();
    let list = Vec::from_iter(named.iter().map(u32::to_string)).join(", ");
    let through = match counted.len() {
        0 => String::new(),
        1 => format!(", through line {list}"),
        2..=NAMED_LINES => format!(", through lines {list}"),
        _ => format!(", through lines {list} and others"),
    };
    let message =
        format!("this chain is the limit: {} each need the one before{through}", count(length, "operation"));
    let hint = "Give the packer independent work beside it. Nothing moves past a label or a jump, so unroll a loop to overlap its turns.";
    let start = links.first().map(|item| places(item)).unwrap_or_default();
    (length, Diagnostic::note("chain-is-limit", message).hint(hint).at(start))
}
