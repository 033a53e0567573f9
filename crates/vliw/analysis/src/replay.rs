//! Reruns a program and reports its effects word by word.

use std::ops::Range;

use cyclelab_trace::{Area, MAX_SPANS, SpanId};
use cyclelab_vliw::{Config, Executable, Fault, Observer, Processor, Program, Slot, Step, Stop};

/// A program and one input: all that it takes to run it again.
#[derive(Clone)]
pub struct Run {
    /// The program, decoded for its machine.
    pub executable: Executable,
    /// The words of memory as the run starts.
    pub memory: Vec<u32>,
    /// The same for a few other inputs, if the run is known to be right on this one.
    pub other_memories: Vec<Vec<u32>>,
    /// Names for the parts of memory.
    pub layout: Vec<Area>,
    /// How many words at the start of memory are the same for every input.
    pub fixed_words: u32,
    /// The most cycles that the run may take before it is stopped.
    pub cycle_limit: u64,
}

/// A word of storage. Each core's scratch comes first, then memory.
pub(crate) type Location = u32;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Read {
    pub location: Location,
    pub value: u32,
    /// Whether a select passed it over. On another input it might not have.
    pub is_unchosen: bool,
}

/// One lane of one operation. A load reads its pointer, then memory; a store, its pointer, then its value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lane {
    reads: [Read; 3],
    read_count: u8,
    pub write: Option<Location>,
    /// What `write` holds after the bundle.
    pub value: u32,
}

pub(crate) struct Operation {
    pub span: SpanId,
    pub id: u32,
    pub slot: Slot,
    /// Its place among the slots of its engine.
    pub position: u32,
    lanes: Range<usize>,
}

/// What one core's bundle did.
#[derive(Default)]
pub(crate) struct Effects {
    pub cycle: u32,
    pub bundle: u32,
    pub core: u32,
    pub operations: Vec<Operation>,
    lanes: Vec<Lane>,
    /// Whether the bundle faulted, so that its writes never landed.
    pub is_faulted: bool,
}

/// How a replay ended.
pub(crate) struct Ending {
    pub cycles: u32,
    pub stop: Result<Stop, Fault>,
    /// Whether it stopped because a trace can hold no more.
    pub is_truncated: bool,
}

impl Lane {
    pub fn reads(&self) -> &[Read] {
        &self.reads[..usize::from(self.read_count)]
    }

    fn read(&mut self, read: Read) {
        self.reads[usize::from(self.read_count)] = read;
        self.read_count += 1;
    }
}

impl Effects {
    pub fn lanes(&self, operation: &Operation) -> &[Lane] {
        &self.lanes[operation.lanes.clone()]
    }

    pub fn reads(&self, operation: &Operation) -> impl Iterator<Item = Location> {
        self.lanes(operation).iter().flat_map(Lane::reads).map(|read| read.location)
    }

    /// The words that any of the bundle's operations reads.
    pub fn all_reads(&self) -> impl Iterator<Item = Location> {
        self.lanes.iter().flat_map(Lane::reads).map(|read| read.location)
    }

    /// The words that any of the bundle's operations writes.
    pub fn all_writes(&self) -> impl Iterator<Item = Location> {
        self.lanes.iter().filter_map(|lane| lane.write)
    }

    pub fn writes(&self, operation: &Operation) -> impl Iterator<Item = Location> {
        self.lanes(operation).iter().filter_map(|lane| lane.write)
    }
}

impl Run {
    pub(crate) fn program(&self) -> &Program {
        self.executable.program()
    }

    pub(crate) fn config(&self) -> &Config {
        self.executable.config()
    }

    pub(crate) fn machine(&self) -> Processor {
        Processor::new(&self.executable, self.memory.clone())
    }

    /// The location of memory word 0.
    pub(crate) fn memory_base(&self) -> Location {
        self.config().scratch_words * self.config().cores
    }

    pub(crate) fn location_count(&self) -> usize {
        self.memory_base() as usize + self.memory.len()
    }

    /// A word as it reads in a sentence.
    pub(crate) fn describe(&self, location: Location) -> String {
        match location.checked_sub(self.memory_base()) {
            None => self.program().names.describe((location % self.config().scratch_words).into()),
            Some(address) => match Area::name_word(&self.layout, address) {
                Some(name) => format!("`{name}` in memory"),
                None => format!("memory word {address}"),
            },
        }
    }

    /// Replays from the start, for as long as a trace can hold.
    pub(crate) fn replay(&self, visit: impl FnMut(&Effects)) -> Ending {
        self.replay_from(&mut self.machine(), 0, u32::MAX, visit)
    }

    /// Carries `machine` on to cycle `until`. The first operation that it runs is span `next_span`.
    pub(crate) fn replay_from(
        &self,
        machine: &mut Processor,
        next_span: SpanId,
        until: u32,
        visit: impl FnMut(&Effects),
    ) -> Ending {
        let wanted = self.cycle_limit.min(until.into());
        // An idle cycle counts as an entry too, or tables with a row for each cycle would have no bound.
        let until = wanted.min(MAX_SPANS as u64);
        let per_cycle = u64::from(self.config().slots.iter().sum::<u32>() * self.config().cores);
        let mut tracker =
            Tracker { run: self, effects: Effects::default(), next_span, is_pending: false, visit };
        let stop = loop {
            let room = (MAX_SPANS as u64).saturating_sub(tracker.next_span.into()) / per_cycle;
            let stop = machine.run_observed(until.min(machine.cycle() + room), &mut tracker);
            if stop != Ok(Stop::OutOfCycles) || room == 0 || machine.cycle() >= until {
                break stop;
            }
        };
        if tracker.is_pending {
            tracker.effects.is_faulted = true;
            (tracker.visit)(&tracker.effects);
        }
        let cycles = stop.as_ref().map_or_else(|fault| fault.cycle + 1, |_| machine.cycle());
        Ending { cycles: cycles as u32, is_truncated: stop == Ok(Stop::OutOfCycles) && cycles < wanted, stop }
    }
}

struct Tracker<'a, F> {
    run: &'a Run,
    effects: Effects,
    next_span: SpanId,
    /// Whether `effects` has its reads and awaits its writes.
    is_pending: bool,
    visit: F,
}

impl<F> Tracker<'_, F> {
    /// Records what each lane of `slot` reads, and where it will write. Operands that are out of range are
    /// left out.
    fn push_lanes(&mut self, slot: &Slot, step: &Step) {
        let (config, scratch) = (self.run.config(), step.core.scratch());
        let (scratch_base, memory_base) = (step.core.id() * config.scratch_words, self.run.memory_base());
        let first = self.effects.lanes.len();
        self.effects.lanes.resize(first + slot.lanes(), Lane::default());
        let lanes = &mut self.effects.lanes[first..];
        for access in slot.reads() {
            for (index, lane) in lanes.iter_mut().enumerate() {
                let Some(word) = config.word(access.lane(index)) else { continue };
                let is_unchosen =
                    slot.op.is_select() && access.operand == if lane.reads[0].value != 0 { 3 } else { 2 };
                lane.read(Read { location: scratch_base + word, value: scratch[word as usize], is_unchosen });
            }
        }
        if let Some(access) = slot.write() {
            for (lane, address) in lanes.iter_mut().zip(access.addresses()) {
                lane.write = config.word(address).map(|word| scratch_base + word);
            }
        }
        let Some(access) = slot.memory() else { return };
        for (index, lane) in (0..).zip(lanes) {
            let address = lane.reads[0].value.saturating_add(index);
            match step.memory.get(address as usize) {
                Some(_) if access.is_store => lane.write = Some(memory_base + address),
                Some(&value) => {
                    lane.read(Read { location: memory_base + address, value, is_unchosen: false });
                }
                None => {}
            }
        }
    }
}

impl<F: FnMut(&Effects)> Observer for Tracker<'_, F> {
    fn watches_free_bundles(&self) -> bool {
        false
    }

    fn before(&mut self, step: Step) {
        let effects = &mut self.effects;
        (effects.cycle, effects.bundle, effects.core) = (step.cycle as u32, step.bundle, step.core.id());
        effects.operations.clear();
        effects.lanes.clear();
        let (run, mut used) = (self.run, [0; 5]);
        for (id, slot) in run.program().costed_slots(step.bundle) {
            let position = used[slot.engine() as usize];
            used[slot.engine() as usize] += 1;
            // An overfull bundle is about to fault; its extra slots have no row to be drawn on.
            if position < run.config().slot_limit(slot.engine()) {
                let first = self.effects.lanes.len();
                self.push_lanes(slot, &step);
                let (span, lanes) = (self.next_span, first..self.effects.lanes.len());
                self.effects.operations.push(Operation { span, id, slot: *slot, position, lanes });
                self.next_span += 1;
            }
        }
        self.is_pending = !self.effects.operations.is_empty();
    }

    fn after(&mut self, step: Step) {
        if !std::mem::take(&mut self.is_pending) {
            return;
        }
        let (scratch_base, memory_base) =
            (step.core.id() * self.run.config().scratch_words, self.run.memory_base());
        for lane in &mut self.effects.lanes {
            lane.value = match lane.write {
                Some(location) if location >= memory_base => step.memory[(location - memory_base) as usize],
                Some(location) => step.core.scratch()[(location - scratch_base) as usize],
                None => 0,
            };
        }
        (self.visit)(&self.effects);
    }
}
