//! A program as its author wrote it: bundles of slots in listed order, with names and origins.

use std::ops::Range;

use cyclelab_source::literal::quote;
use cyclelab_source::{OriginId, Place, SourceMap};

use crate::{Engine, Op, Role, ScratchNames, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BundleKind {
    /// No engine, or only `debug`.
    Free,
    /// Takes a cycle, even with no slots.
    Costed,
    /// Faults when reached. It keeps the slots listed before the flaw, which may fault first.
    Malformed(u32),
}

/// A bundle that the machine cannot run. It is no error until it is reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Malformed {
    /// The whole bundle, so that it can be written out again.
    pub json: String,
    pub message: String,
    pub hint: Option<String>,
    pub is_unknown_engine: bool,
    /// The engine of the bad slot and the length of its list, which is checked before any slot is.
    pub listed: Option<(Engine, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Bundle {
    slots_end: u32,
    kind: BundleKind,
    origin: OriginId,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    bundles: Vec<Bundle>,
    slots: Vec<Slot>,
    origins: Vec<OriginId>,
    notes: Vec<Box<str>>,
    malformed: Vec<Malformed>,
    pub names: ScratchNames,
    pub source_map: SourceMap,
    /// The bundles that its author has left for the packer, in order.
    pub to_pack: Vec<Range<u32>>,
}

impl Program {
    /// The same names, notes and sources, for bundles to be copied into.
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

    /// Closes the bundle of the slots pushed since the last one.
    pub fn end_bundle(&mut self, kind: BundleKind, origin: OriginId) {
        self.bundles.push(Bundle { slots_end: self.slots.len() as u32, kind, origin });
    }

    /// Keeps a comment's text or a debug key's JSON, and gives the operand that stands for it.
    pub fn add_note(&mut self, note: impl Into<Box<str>>) -> i64 {
        self.notes.push(note.into());
        self.notes.len() as i64 - 1
    }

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

    pub fn bundle_count(&self) -> u32 {
        self.bundles.len() as u32
    }

    pub fn kind(&self, bundle: u32) -> BundleKind {
        self.bundles[bundle as usize].kind
    }

    pub fn malformed(&self, bundle: u32) -> Option<&Malformed> {
        let BundleKind::Malformed(index) = self.kind(bundle) else { return None };
        Some(&self.malformed[index as usize])
    }

    /// Every slot of the program. A slot's index here is its id.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub fn slot(&self, id: u32) -> &Slot {
        &self.slots[id as usize]
    }

    #[inline]
    pub fn slot_ids(&self, bundle: u32) -> Range<u32> {
        let start = bundle.checked_sub(1).map_or(0, |before| self.bundles[before as usize].slots_end);
        start..self.bundles[bundle as usize].slots_end
    }

    pub fn bundle(&self, bundle: u32) -> &[Slot] {
        let ids = self.slot_ids(bundle);
        &self.slots[ids.start as usize..ids.end as usize]
    }

    /// A bundle's slots with their ids, but for the debug ones.
    #[inline]
    pub fn costed_slots(&self, bundle: u32) -> impl Iterator<Item = (u32, &Slot)> {
        self.slot_ids(bundle).zip(self.bundle(bundle)).filter(|(_, slot)| slot.engine() != Engine::Debug)
    }

    /// A bundle's slots, one run for each engine.
    pub fn engine_lists(&self, bundle: u32) -> impl Iterator<Item = &[Slot]> {
        self.bundle(bundle).chunk_by(|a, b| a.engine() == b.engine())
    }

    pub fn bundle_of(&self, slot: u32) -> u32 {
        self.bundles.partition_point(|bundle| bundle.slots_end <= slot) as u32
    }

    pub fn note(&self, operand: i32) -> &str {
        &self.notes[operand as usize]
    }

    pub fn origin(&self, slot: u32) -> OriginId {
        self.origins[slot as usize]
    }

    pub fn bundle_origin(&self, bundle: u32) -> OriginId {
        self.bundles[bundle as usize].origin
    }

    pub fn places(&self, slot: u32) -> Vec<Place> {
        self.source_map.places(self.origin(slot))
    }

    pub fn bundle_places(&self, bundle: u32) -> Vec<Place> {
        self.source_map.places(self.bundle_origin(bundle))
    }

    /// Operand `index` of a slot, with no name put in.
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

    /// A slot as it reads in a message.
    pub fn describe(&self, slot: u32) -> String {
        self.spell(self.slot(slot), &self.names)
    }
}
