//! Gathers slots into bundles. A bundle stays open for as long as something may still run beside it.

use std::ops::Range;

use cyclelab_source::literal::Reader;
use cyclelab_source::{Diagnostic, OriginId};
use cyclelab_vliw::json::BundleReader;
use cyclelab_vliw::{BundleKind, Engine, Slot, limits};

use super::{Expander, Result};
use crate::span::Span;

#[derive(Default)]
pub(super) struct Bundles {
    /// The index of the bundle that the next statement starts in.
    pub cursor: u32,
    /// The bundles after those already in the program.
    open: Vec<Open>,
    /// For each group of side-by-side statements: where they all start, and the furthest one's end.
    groups: Vec<(u32, u32)>,
    slots_placed: usize,
    /// Emptied lists of slots, kept so that their memory can be used again.
    spare: Vec<Vec<Placed>>,
    raw_reader: BundleReader,
}

struct Open {
    slots: Vec<Placed>,
    origin: OriginId,
    is_costed: bool,
    raw: Option<Span>,
}

struct Placed {
    slot: Slot,
    origin: OriginId,
    span: Span,
    /// The outermost macro call that it came through.
    call: Option<Span>,
}

impl Bundles {
    pub fn is_side_by_side(&self) -> bool {
        !self.groups.is_empty()
    }
}

impl Expander<'_> {
    /// Runs `strands`, which calls [`Self::strand`] for each thing that should start at the cursor.
    pub(super) fn side_by_side(&mut self, strands: impl FnOnce(&mut Self)) {
        self.bundles.groups.push((self.bundles.cursor, self.bundles.cursor));
        strands(self);
        self.bundles.cursor = self.bundles.groups.pop().map_or(self.bundles.cursor, |(_, end)| end);
    }

    /// Runs `body` for each of `items`, all side by side.
    pub(super) fn each_side_by_side<T>(&mut self, items: &[T], body: impl Fn(&mut Self, &T)) {
        self.side_by_side(|expander| items.iter().for_each(|item| expander.strand(|it| body(it, item))));
    }

    pub(super) fn strand(&mut self, body: impl FnOnce(&mut Self)) {
        body(self);
        if let Some((start, end)) = self.bundles.groups.last_mut() {
            *end = self.bundles.cursor.max(*end);
            self.bundles.cursor = *start;
        }
    }

    /// Puts a slot in the bundle at the cursor. One that had an error still takes its bundle.
    pub(super) fn place(&mut self, slot: Option<Slot>, span: Span) -> Result<()> {
        self.bundles.slots_placed += 1;
        let (origin, call) = (self.origin(span), self.calls.first().copied());
        let bundle = self.advance(origin, span)?;
        bundle.slots.extend(slot.map(|slot| Placed { slot, origin, span, call }));
        bundle.is_costed |= slot.is_some_and(|slot| slot.engine() != Engine::Debug);
        Ok(())
    }

    pub(super) fn place_empty(&mut self, count: u64, is_costed: bool, span: Span) -> Result<()> {
        self.check_size(count, span)?;
        self.spend(count, span)?;
        let origin = self.origin(span);
        for _ in 0..count {
            self.advance(origin, span)?.is_costed |= is_costed;
        }
        Ok(())
    }

    pub(super) fn place_raw(&mut self, json: Span) -> Result<()> {
        let open_end = self.program.bundle_count() + self.bundles.open.len() as u32;
        if self.bundles.is_side_by_side() && self.bundles.cursor < open_end {
            return self.raw_is_shared(json);
        }
        self.spend(json.range().len() as u64 / 8, json)?;
        let origin = self.origin(json);
        self.advance(origin, json)?.raw = Some(json);
        Ok(())
    }

    /// Adds a copy of some of the program's bundles, unless that would pass the limit on its size. No bundle may
    /// be open.
    pub(super) fn try_to_copy(&mut self, bundles: Range<u32>) -> bool {
        let slots = self.bundles.slots_placed + self.program.slot_count_in(bundles.clone());
        let fits = slots.max(self.bundles.cursor as usize + bundles.len()) <= limits::SLOTS;
        if fits {
            self.program.repeat_bundles(bundles);
            self.bundles.slots_placed = slots;
            self.bundles.cursor = self.program.bundle_count();
        }
        fits
    }

    /// Moves the open bundles to the program, unless something may still run beside them.
    pub(super) fn flush(&mut self) {
        if self.bundles.is_side_by_side() {
            return;
        }
        let mut open = std::mem::take(&mut self.bundles.open);
        for mut bundle in open.drain(..) {
            match bundle.raw {
                Some(json) if bundle.is_costed || !bundle.slots.is_empty() => _ = self.raw_is_shared(json),
                Some(json) => {
                    let mut reader = Reader::new(&self.tree.text[json.range()]);
                    let read = self.bundles.raw_reader.read(&mut reader, &mut self.program, bundle.origin);
                    read.expect("the parser has read this JSON already");
                    self.bundles.slots_placed = self.bundles.slots_placed.max(self.program.slots().len());
                }
                None => self.close(&bundle),
            }
            bundle.slots.clear();
            self.bundles.spare.push(bundle.slots);
        }
        self.bundles.open = open;
        self.bundles.cursor = self.program.bundle_count();
    }

    /// Adds a bundle to the program, with its slots grouped by engine in order of each engine's first
    /// appearance. It reports any engine with too many.
    fn close(&mut self, bundle: &Open) {
        let mut is_done = [false; Engine::ALL.len()];
        for (first, engine) in bundle.slots.iter().map(|placed| placed.slot.engine()).enumerate() {
            if std::mem::replace(&mut is_done[engine as usize], true) {
                continue;
            }
            let list = || bundle.slots[first..].iter().filter(|placed| placed.slot.engine() == engine);
            list().for_each(|placed| self.program.push_slot(placed.slot, placed.origin));
            if let Some(extra) = list().nth(self.config.slot_limit(engine) as usize) {
                self.report.add(extra.span, extra.call.as_slice(), || {
                    let message = self.config.overfull(engine, list().count() as u32).unwrap_or_default();
                    Diagnostic::error("too-many-slots", message).hint("Move the extra slots to another line.")
                });
            }
        }
        let kind = if bundle.is_costed { BundleKind::Costed } else { BundleKind::Free };
        self.program.end_bundle(kind, bundle.origin);
    }

    /// Gives the bundle at the cursor, opening it if it is new, and moves the cursor past it.
    fn advance(&mut self, origin: OriginId, span: Span) -> Result<&mut Open> {
        self.check_size(1, span)?;
        let bundles = &mut self.bundles;
        let index = (bundles.cursor - self.program.bundle_count()) as usize;
        bundles.cursor += 1;
        if index == bundles.open.len() {
            let slots = bundles.spare.pop().unwrap_or_default();
            bundles.open.push(Open { slots, origin, is_costed: false, raw: None });
        }
        Ok(&mut bundles.open[index])
    }

    fn check_size(&mut self, more_bundles: u64, span: Span) -> Result<()> {
        let bundles = u64::from(self.bundles.cursor) + more_bundles;
        if self.bundles.slots_placed > limits::SLOTS || bundles > limits::SLOTS as u64 {
            return self.refuse(span, limits::too_many_slots_message());
        }
        Ok(())
    }

    fn raw_is_shared(&mut self, json: Span) -> Result<()> {
        self.fail(json, "raw", "a raw bundle cannot share its cycle", "Give it a line of its own.")
    }
}
