//! Operations as the scheduler sees them: by the cells that each touches.
//!
//! A cell is a word of scratch or a part of memory. A block's temporaries are words past the end of scratch.

use std::ops::{Range, RangeInclusive};

use cyclelab_vliw::{Access, Config, Engine, FIRST_TEMPORARY, Slot};
use rustc_hash::FxHashMap;

use crate::interval::Bounds;

/// The first of memory's cells. A pause or a `trace_write` writes it and a store reads it, which keeps them in order.
pub const EVENTS: u32 = 0;

/// One slot to be scheduled, with the words that its author named.
#[derive(Clone, Copy)]
pub struct Operation {
    pub slot: Slot,
    /// The id of the program's slot that it stands for.
    pub id: u32,
}

/// The bounds on the address of each load and store, by its slot's id.
pub type Addresses = FxHashMap<u32, Bounds>;

/// Up to 15 consecutive words of scratch. It is packed small, since a pass copies every item.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Words(u32);

impl Words {
    pub fn new(start: usize, count: usize) -> Self {
        Self((start << 4 | count) as u32)
    }

    pub fn start(self) -> usize {
        (self.0 >> 4) as usize
    }

    pub fn count(self) -> usize {
        (self.0 & 15) as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.start() + self.count()
    }

    pub fn shifted(self, by: isize) -> Self {
        if self.count() == 0 { self } else { Self::new(self.start().wrapping_add_signed(by), self.count()) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    Load,
    /// A store to an address that is certain.
    Store,
    /// A store to an address that is not.
    Scatter,
    Event,
    Branch,
}

/// One operation: what it touches, and the cycle that it has been given.
#[derive(Clone, Copy)]
pub struct Item {
    /// The operation's index in its block's written order.
    pub operation: u32,
    /// The cycle that the latest pass put it in, counted from 1.
    pub cycle: u32,
    /// The scratch that it writes, then the scratch that it reads. An unused place has no words.
    pub scratch: [Words; 4],
    /// The cells of the words that it may touch, of those that are certainly stored to.
    pub stored: (u32, u32),
    /// The cells of the zones that it may touch. A zone is a stretch of memory that scatters may store to.
    pub zones: (u32, u32),
    pub engine: Engine,
    pub effect: Effect,
}

/// The words of memory that an operation may touch, if it is a load or a store.
pub fn reach(operation: &Operation, addresses: &Addresses) -> Option<(RangeInclusive<u32>, Effect)> {
    let (access, (first, last)) = (operation.slot.memory()?, addresses[&operation.id]);
    let effect = match (access.is_store, first == last) {
        (false, _) => Effect::Load,
        (true, true) => Effect::Store,
        (true, false) => Effect::Scatter,
    };
    Some((first..=last.saturating_add(u32::from(access.words) - 1), effect))
}

pub fn items(operations: &[Operation], addresses: &Addresses, config: &Config) -> Vec<Item> {
    let reaches = Vec::from_iter(operations.iter().filter_map(|it| reach(it, addresses)));
    let reached_by = |wanted| reaches.iter().filter(move |it| it.1 == wanted).map(|it| it.0.clone());
    let mut stored = Vec::from_iter(reached_by(Effect::Store).flatten());
    stored.sort_unstable();
    stored.dedup();
    let mut zones = Vec::from_iter(reached_by(Effect::Scatter).map(RangeInclusive::into_inner));
    zones.sort_unstable();
    zones.dedup_by(|later, zone| {
        let overlaps = later.0 <= zone.1;
        zone.1 = if overlaps { zone.1.max(later.1) } else { zone.1 };
        overlaps
    });
    let (first_zone, first_stored) = (EVENTS + 1, EVENTS + 1 + zones.len() as u32);

    let written = operations.iter().filter_map(|it| it.slot.write()).map(|access| access.start);
    let first_temporary = written.filter(|&start| start >= FIRST_TEMPORARY.into()).min().unwrap_or(i64::MAX);
    let words = |Access { start, words, .. }| {
        let past_scratch = || start - first_temporary + i64::from(config.scratch_words);
        let start = if start < first_temporary { start } else { past_scratch() };
        Words::new(start as usize, words.into())
    };
    let item = |(index, operation): (u32, &Operation)| {
        let (slot, mut scratch) = (operation.slot, [Words::default(); 4]);
        for (at, access) in slot.write().map(|it| (0, it)).into_iter().chain((1..).zip(slot.reads())) {
            scratch[at] = words(access);
        }
        let effect = match (slot.engine(), slot.write()) {
            _ if slot.op.is_branch() => Effect::Branch,
            // Any other flow operation with no result, such as a pause, must keep its place in time.
            (Engine::Flow, None) => Effect::Event,
            _ => Effect::None,
        };
        let engine = slot.engine();
        let item =
            Item { operation: index, cycle: 0, scratch, stored: (0, 0), zones: (0, 0), engine, effect };
        let Some((words, effect)) = reach(operation, addresses) else { return item };
        let (first, last) = words.into_inner();
        let stored = [stored.partition_point(|&at| at < first), stored.partition_point(|&at| at <= last)];
        let zones =
            [zones.partition_point(|zone| zone.1 < first), zones.partition_point(|zone| zone.0 <= last)];
        Item {
            stored: stored.map(|cell| first_stored + cell as u32).into(),
            zones: zones.map(|cell| first_zone + cell as u32).into(),
            effect,
            ..item
        }
    };
    (0..).zip(operations).map(item).collect()
}

/// The cycle of each item, in the written order of their operations.
pub fn cycles_by_operation(items: &[Item]) -> Vec<u32> {
    let mut cycles = vec![0; items.len()];
    items.iter().for_each(|item| cycles[item.operation as usize] = item.cycle);
    cycles
}

/// How many words of scratch, real or not, the items need cells for.
pub fn scratch_words(items: &[Item], config: &Config) -> usize {
    items.iter().map(|item| item.scratch[0].range().end).fold(config.scratch_words as usize, usize::max)
}
