//! A program as its author wrote it: bundles of slots in listed order, with names and origins.

use std::ops::Range;

use cyclelab_source::literal::quote;
use cyclelab_source::{OriginId, Place, SourceMap};

use crate::{Engine, Op, Role, ScratchNames, Slot};

/// What happens when a core reaches a bundle: whether it costs a cycle, and whether it is malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BundleKind {
    /// Takes no cycle, since it lists no engine, or only `debug`.
    Free,
    /// Takes a cycle, even with no slots.
    Costed,
    /// Faults when reached. It keeps the slots listed before the flaw, which may fault first. The number is
    /// an index into the program's flaws, which [`Program::malformed`] looks up.
    Malformed(u32),
}

/// A bundle that the machine cannot run. It is no error until it is reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Malformed {
    /// The whole bundle as JSON, so that it can be written out again.
    pub json: String,
    /// What is wrong with it: the first flaw in listed order.
    pub message: String,
    /// How to put it right, if there is a suggestion.
    pub hint: Option<String>,
    /// Whether the flaw is a key that names no engine, which is a kind of fault of its own.
    pub is_unknown_engine: bool,
    /// The engine of the bad slot and the length of its list, which is checked against the slot limit before
    /// any slot in it is. `None` if the flaw is not within a list of slots.
    pub listed: Option<(Engine, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Bundle {
    slots_end: u32,
    kind: BundleKind,
    origin: OriginId,
}

/// A VLIW program: a list of bundles, each holding the slots (operations) that run together in one cycle.
///
/// A bundle is known by its index, and a slot by its id, which is its index in [`Self::slots`]. Methods that
/// look up either panic if it is out of range.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    bundles: Vec<Bundle>,
    slots: Vec<Slot>,
    origins: Vec<OriginId>,
    notes: Vec<Box<str>>,
    malformed: Vec<Malformed>,
    /// The names that the author gave to scratch words. They have no effect on a run.
    pub names: ScratchNames,
    /// The places in the source that the origins of slots and bundles refer to.
    pub source_map: SourceMap,
    /// The parts that the author has left for the packer, in order.
    pub to_pack: Vec<PackRegion>,
    /// If the packer made this program, each slot as it was before its values were moved to other words.
    written: Vec<Slot>,
}

/// Some bundles that their author has left for the packer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackRegion {
    /// The bundles' indices.
    pub bundles: Range<u32>,
    /// Whether the packer may give an operation to another engine.
    pub chooses_engines: bool,
}

impl Program {
    /// A program with no bundles but the same names, notes, flaws and source map, for bundles to be copied
    /// into.
    pub fn emptied(&self) -> Self {
        let Self { notes, malformed, names, source_map, .. } = self;
        Self {
            notes: notes.clone(),
            malformed: malformed.clone(),
            names: names.clone(),
            source_map: source_map.clone(),
            ..Self::default()
        }
    }

    /// Adds a slot to the bundle being built. One engine's slots must be pushed together.
    pub fn push_slot(&mut self, slot: Slot, origin: OriginId) {
        self.slots.push(slot);
        self.origins.push(origin);
    }

    /// Like [`Self::push_slot`], for the packer, which also knows how the slot was `written`.
    pub fn push_packed_slot(&mut self, slot: Slot, written: Slot, origin: OriginId) {
        self.push_slot(slot, origin);
        self.written.push(written);
    }

    /// Whether the packer made this program.
    pub fn is_packed(&self) -> bool {
        !self.written.is_empty()
    }

    /// The slot with this id, with the words that its author named. The packer may have put its values in others.
    pub fn as_written(&self, id: u32) -> &Slot {
        self.written.get(id as usize).unwrap_or(self.slot(id))
    }

    /// Closes the bundle of the slots pushed since the last one.
    pub fn end_bundle(&mut self, kind: BundleKind, origin: OriginId) {
        self.bundles.push(Bundle { slots_end: self.slots.len() as u32, kind, origin });
    }

    /// Adds a copy of a run of bundles to the end, with the same origins. No bundle may be half built.
    pub fn repeat_bundles(&mut self, bundles: Range<u32>) {
        let slots = self.first_slot(bundles.start) as usize..self.first_slot(bundles.end) as usize;
        let shift = (self.slots.len() - slots.start) as u32;
        self.slots.extend_from_within(slots.clone());
        self.origins.extend_from_within(slots);
        let first_copy = self.bundles.len();
        self.bundles.extend_from_within(bundles.start as usize..bundles.end as usize);
        self.bundles[first_copy..].iter_mut().for_each(|copy| copy.slots_end += shift);
    }

    /// Keeps a comment's text or a debug key's JSON, and gives the operand that stands for it.
    pub fn add_note(&mut self, note: impl Into<Box<str>>) -> i64 {
        self.notes.push(note.into());
        self.notes.len() as i64 - 1
    }

    /// Keeps a bundle's flaw, and gives the kind to pass to [`Self::end_bundle`] for that bundle.
    pub fn add_malformed(&mut self, malformed: Malformed) -> BundleKind {
        // Jump tables are padded with long runs of the same bad bundle.
        if self.malformed.last() != Some(&malformed) {
            self.malformed.push(malformed);
        }
        BundleKind::Malformed(self.malformed.len() as u32 - 1)
    }

    /// Gives a bundle's slots their origins, in listed order. The bundle takes that of its first slot,
    /// or if it is malformed, that of the slot at fault.
    pub fn set_origins(&mut self, bundle: u32, mut origins: impl Iterator<Item = OriginId>) {
        for (id, origin) in self.slot_ids(bundle).zip(origins.by_ref()) {
            self.origins[id as usize] = origin;
        }
        let first = self.slot_ids(bundle).next().map(|first| self.origin(first));
        self.bundles[bundle as usize].origin =
            self.malformed(bundle).and(origins.next()).or(first).unwrap_or_default();
    }

    /// The number of bundles, free and malformed ones included.
    pub fn bundle_count(&self) -> u32 {
        self.bundles.len() as u32
    }

    /// Whether the bundle at this index is free, costed or malformed.
    pub fn kind(&self, bundle: u32) -> BundleKind {
        self.bundles[bundle as usize].kind
    }

    /// What is wrong with the bundle at this index, or `None` if it is well formed.
    pub fn malformed(&self, bundle: u32) -> Option<&Malformed> {
        let BundleKind::Malformed(index) = self.kind(bundle) else { return None };
        Some(&self.malformed[index as usize])
    }

    /// Every slot of the program. A slot's index here is its id.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The slot with this id.
    pub fn slot(&self, id: u32) -> &Slot {
        &self.slots[id as usize]
    }

    /// The ids of a bundle's slots, in listed order.
    #[inline]
    pub fn slot_ids(&self, bundle: u32) -> Range<u32> {
        self.first_slot(bundle)..self.bundles[bundle as usize].slots_end
    }

    /// The number of slots in a run of bundles.
    pub fn slot_count_in(&self, bundles: Range<u32>) -> usize {
        (self.first_slot(bundles.end) - self.first_slot(bundles.start)) as usize
    }

    /// The id at which a bundle's slots begin. The bundle may be the one past the last.
    #[inline]
    fn first_slot(&self, bundle: u32) -> u32 {
        bundle.checked_sub(1).map_or(0, |before| self.bundles[before as usize].slots_end)
    }

    /// The slots of the bundle at this index, in listed order, debug slots included.
    pub fn bundle(&self, bundle: u32) -> &[Slot] {
        let ids = self.slot_ids(bundle);
        &self.slots[ids.start as usize..ids.end as usize]
    }

    /// A bundle's slots with their ids, in listed order, leaving out the debug slots.
    #[inline]
    pub fn costed_slots(&self, bundle: u32) -> impl Iterator<Item = (u32, &Slot)> {
        self.slot_ids(bundle).zip(self.bundle(bundle)).filter(|(_, slot)| slot.engine() != Engine::Debug)
    }

    /// A bundle's slots, one run for each engine.
    pub fn engine_lists(&self, bundle: u32) -> impl Iterator<Item = &[Slot]> {
        self.bundle(bundle).chunk_by(|a, b| a.engine() == b.engine())
    }

    /// The index of the bundle that holds the slot with this id.
    pub fn bundle_of(&self, slot: u32) -> u32 {
        self.bundles.partition_point(|bundle| bundle.slots_end <= slot) as u32
    }

    /// The comment's text or debug key's JSON that a [`Role::Note`] operand stands for.
    pub fn note(&self, operand: i32) -> &str {
        &self.notes[operand as usize]
    }

    /// Where the slot with this id came from, as an entry of [`Self::source_map`].
    pub fn origin(&self, slot: u32) -> OriginId {
        self.origins[slot as usize]
    }

    /// Where the bundle at this index came from, as an entry of [`Self::source_map`].
    pub fn bundle_origin(&self, bundle: u32) -> OriginId {
        self.bundles[bundle as usize].origin
    }

    /// A slot's place in the source, then the calls that led there, innermost first. Empty if it is unknown.
    pub fn places(&self, slot: u32) -> Vec<Place> {
        self.source_map.places(self.origin(slot))
    }

    /// A bundle's place in the source, then the calls that led there, innermost first. Empty if it is
    /// unknown.
    pub fn bundle_places(&self, bundle: u32) -> Vec<Place> {
        self.source_map.places(self.bundle_origin(bundle))
    }

    /// Operand `index` of a slot as JSON: a number, a quoted comment or a debug key, but never a scratch
    /// name.
    pub fn literal_operand(&self, slot: &Slot, index: usize) -> String {
        match slot.op.spec().operands[index].role {
            Role::Note if slot.op == Op::Comment => quote(self.note(slot.args[index])),
            Role::Note => self.note(slot.args[index]).to_owned(),
            _ => slot.operand(index).to_string(),
        }
    }

    /// A slot as bundle text spells it, with scratch words called by `names`.
    pub fn spell(&self, slot: &Slot, names: &ScratchNames) -> String {
        let mut text = format!("{} {}", slot.engine(), slot.op.name());
        for (index, operand) in slot.op.spec().operands.iter().enumerate() {
            text += if index == 0 { " " } else { ", " };
            text += &match (operand.role, slot.operand(index)) {
                (Role::Read(_) | Role::Write(_), address) => names.operand(address),
                (Role::Word, large @ 0x1_0000..) => format!("0x{large:08X}"),
                _ => self.literal_operand(slot, index),
            };
        }
        text
    }

    /// The slot with this id as it reads in a message: bundle text, with the program's own scratch names.
    pub fn describe(&self, slot: u32) -> String {
        self.spell(self.as_written(slot), &self.names)
    }
}
