//! List scheduling: each operation in turn goes in the first cycle that has its inputs and a free slot.
//!
//! There is no graph of dependences. Each cell (a word of scratch, or of memory) remembers when it was
//! last written and read, and sorting by any valid schedule gives another valid order.

use std::ops::Range;

use cyclelab_vliw::{Config, Engine};

use crate::items::{EVENTS, Effect, Item, scratch_words};

#[derive(Clone)]
pub struct Schedule {
    /// The block's operations, in order of cycle.
    pub items: Vec<Item>,
    pub length: u32,
}

impl From<Vec<Item>> for Schedule {
    /// Takes the result of a forward pass. A debug slot costs no cycle.
    fn from(items: Vec<Item>) -> Self {
        let length = items.iter().rfind(|item| item.engine != Engine::Debug).map_or(0, |item| item.cycle);
        Self { items, length }
    }
}

/// How an operation uses some cells, and how many cycles must part a write from a later read, and from a
/// later write.
#[derive(Clone, Copy)]
struct Use {
    is_write: bool,
    gaps: (u32, u32),
}

/// One pass over a block, from its start or, if `IS_BACKWARD`, from its end.
pub struct Pass<const IS_BACKWARD: bool> {
    scratch_words: usize,
    /// The last cycle to write each cell, and to read it.
    cells: Vec<(u32, u32)>,
    limits: [u32; Engine::COSTED.len()],
    /// For each engine and cycle: the slots in use, and once it is full, a later cycle to try.
    slots: [Vec<(u32, u32)>; Engine::COSTED.len()],
    last_cycle: u32,
}

impl<const IS_BACKWARD: bool> Pass<IS_BACKWARD> {
    pub fn new(items: &[Item], config: &Config) -> Self {
        let memory_cells = items.iter().map(|item| item.stored.1).fold(EVENTS + 1, u32::max);
        let scratch_words = scratch_words(items, config);
        let cells = vec![(0, 0); scratch_words + memory_cells as usize];
        Self { scratch_words, cells, limits: config.slots, slots: Default::default(), last_cycle: 0 }
    }

    #[inline(always)]
    fn for_each_use(scratch_words: usize, item: &Item, mut visit: impl FnMut(Range<usize>, Use)) {
        for (at, words) in item.scratch.iter().enumerate() {
            visit(words.range(), Use { is_write: at == 0, gaps: (1, 1) });
        }
        let mut in_memory = |(first, end): (u32, u32), is_write, gaps| {
            visit(scratch_words + first as usize..scratch_words + end as usize, Use { is_write, gaps });
        };
        if matches!(item.effect, Effect::Load | Effect::Store) {
            in_memory(item.stored, item.effect == Effect::Store, (1, 0));
        }
        if matches!(item.effect, Effect::Load | Effect::Store | Effect::Scatter) {
            in_memory(item.zones, item.effect == Effect::Scatter, (1, 0));
        }
        if matches!(item.effect, Effect::Store | Effect::Scatter | Effect::Event) {
            in_memory((EVENTS, EVENTS + 1), item.effect == Effect::Event, (0, 0));
        }
    }

    #[inline(always)]
    fn ready_in(&self, cells: Range<usize>, Use { is_write, gaps }: Use) -> u32 {
        let (written, read) =
            self.cells[cells].iter().fold((0, 0), |last, cell| (cell.0.max(last.0), cell.1.max(last.1)));
        match (is_write, IS_BACKWARD) {
            (false, false) => written + gaps.0,
            (false, true) => written,
            (true, false) => read.max(written + gaps.1),
            (true, true) => (read + gaps.0).max(written + gaps.1),
        }
    }

    /// The first cycle in which these words of scratch may be overwritten.
    pub fn free_from(&self, words: Range<usize>) -> u32 {
        self.ready_in(words, Use { is_write: true, gaps: (1, 1) })
    }

    /// The first cycle that the item's dependences allow.
    #[inline]
    pub fn ready(&self, item: &Item) -> u32 {
        let mut ready = if item.effect == Effect::Branch { self.last_cycle.max(1) } else { 1 };
        Self::for_each_use(self.scratch_words, item, |cells, how| {
            ready = ready.max(self.ready_in(cells, how));
        });
        ready
    }

    /// Whether any item so far has read the first of these words.
    pub fn is_read(&self, words: Range<usize>) -> bool {
        self.cells[words.start].1 > 0
    }

    /// The first cycle from `cycle` on in which `engine` has a slot.
    pub fn room(&mut self, engine: Engine, mut cycle: u32) -> u32 {
        let Some(slots) = self.slots.get_mut(engine as usize) else { return cycle };
        while let Some(&(_, later @ 1..)) = slots.get(cycle as usize) {
            // Halving the path keeps long runs of full cycles quick to cross.
            slots[cycle as usize].1 = slots.get(later as usize).map_or(later, |next| next.1.max(later));
            cycle = later;
        }
        cycle
    }

    /// The cycle by which `engine` has had `count` free slots, counting from `cycle`.
    pub fn room_for(&mut self, engine: Engine, mut count: u32, mut cycle: u32) -> u32 {
        loop {
            cycle = self.room(engine, cycle);
            let Some(slots) = self.slots.get(engine as usize) else { return cycle };
            let free = self.limits[engine as usize] - slots.get(cycle as usize).map_or(0, |it| it.0);
            if count <= free {
                return cycle;
            }
            (count, cycle) = (count - free, cycle + 1);
        }
    }

    /// Takes the first free slot of `engine` from `cycle` on, and gives its cycle.
    #[inline]
    pub fn take(&mut self, engine: Engine, cycle: u32) -> u32 {
        let cycle = self.room(engine, cycle);
        if let Some(slots) = self.slots.get_mut(engine as usize) {
            if slots.len() <= cycle as usize {
                slots.resize(2 * cycle as usize, (0, 0));
            }
            let used = slots[cycle as usize].0 + 1;
            slots[cycle as usize] = (used, if used == self.limits[engine as usize] { cycle + 1 } else { 0 });
        }
        cycle
    }

    /// Puts the item in the first cycle that has its inputs and a free slot.
    #[inline]
    pub fn place(&mut self, item: &mut Item) {
        self.place_from(item, 0);
    }

    /// Like [`Self::place`], but no sooner than `earliest`.
    #[inline]
    pub fn place_from(&mut self, item: &mut Item, earliest: u32) {
        let cycle = self.take(item.engine, self.ready(item).max(earliest));
        self.pin(item, cycle);
    }

    /// Puts the item in the first cycle that has its inputs, however full that is.
    pub fn pin_when_ready(&mut self, item: &mut Item) {
        self.pin(item, self.ready(item));
    }

    /// Puts the item in `cycle`, however full that is.
    #[inline]
    pub fn pin(&mut self, item: &mut Item, cycle: u32) {
        Self::for_each_use(self.scratch_words, item, |cells, how| match how.is_write {
            true => self.cells[cells].iter_mut().for_each(|cell| cell.0 = cycle),
            false => self.cells[cells].iter_mut().for_each(|cell| cell.1 = cell.1.max(cycle)),
        });
        (item.cycle, self.last_cycle) = (cycle, self.last_cycle.max(cycle));
    }

    /// Gives the items in the order of their cycles, which then count from the block's start. Ties keep their
    /// order.
    pub fn finish(self, mut items: Vec<Item>) -> Vec<Item> {
        let mut starts = vec![0; self.last_cycle as usize + 2];
        for item in &mut items {
            item.cycle = if IS_BACKWARD { self.last_cycle + 1 - item.cycle } else { item.cycle };
            starts[item.cycle as usize + 1] += 1;
        }
        (1..starts.len()).for_each(|cycle| starts[cycle] += starts[cycle - 1]);
        let mut sorted = items.clone();
        for item in items {
            sorted[starts[item.cycle as usize]] = item;
            starts[item.cycle as usize] += 1;
        }
        sorted
    }
}

/// Runs `step` on each item, in the pass's direction.
pub fn run<const IS_BACKWARD: bool>(
    mut items: Vec<Item>,
    config: &Config,
    mut step: impl FnMut(&mut Pass<IS_BACKWARD>, &mut Item),
) -> Vec<Item> {
    let mut pass = Pass::new(&items, config);
    match IS_BACKWARD {
        true => items.iter_mut().rev().for_each(|item| step(&mut pass, item)),
        false => items.iter_mut().for_each(|item| step(&mut pass, item)),
    }
    pass.finish(items)
}

/// The cycles that the busiest engine needs.
pub fn engine_bound(items: &[Item], config: &Config) -> u32 {
    let count = |engine| items.iter().filter(|item| item.engine == engine).count() as u32;
    let cycles = Engine::COSTED.map(|engine| count(engine).div_ceil(config.slot_limit(engine)));
    cycles.into_iter().fold(0, u32::max)
}
