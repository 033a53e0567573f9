//! Marks the bundles of `pack` blocks, and what the packer may assume. They are packed later, when the whole
//! program is known.

use cyclelab_vliw::{Op, PackRegion, Slot};

use super::value::Value;
use super::{Expander, Result};
use crate::ast::{Block, Expr};
use crate::span::Span;

impl Expander<'_> {
    pub(super) fn pack(&mut self, body: Option<&Block>, chooses_engines: bool, span: Span) -> Result<()> {
        // Inside another, it adds nothing but its leave to choose engines.
        let is_outermost = self.open_pack.is_none();
        if is_outermost && self.bundles.is_side_by_side() {
            let message = "a `pack` cannot run side by side with anything";
            return self.fail(span, "pack", message, "Put one `pack` around all of it.");
        }
        let here = self.bundles.cursor;
        self.open_pack.get_or_insert(PackRegion { bundles: here..here, chooses_engines }).chooses_engines |=
            chooses_engines;
        if let Some(body) = body {
            self.block(body);
            if is_outermost {
                self.end_pack();
            }
        }
        Ok(())
    }

    pub(super) fn end_pack(&mut self) {
        self.divide_pack();
        self.open_pack = None;
    }

    /// Splits the open `pack` at a label. Nothing may move across one, since a `jump_indirect` could land
    /// there.
    pub(super) fn divide_pack(&mut self) {
        let here = self.bundles.cursor;
        if let Some(open) = self.open_pack.as_mut().filter(|open| open.bundles.start < here) {
            self.program.to_pack.push(PackRegion { bundles: open.bundles.start..here, ..*open });
            open.bundles.start = here;
        }
    }

    /// Places a `debug assume` for a word, or for each word of an array, all in one bundle.
    pub(super) fn assume(&mut self, [words, low, end]: &[Expr; 3], span: Span) -> Result<()> {
        let value = self.evaluate(words)?;
        let first = self.as_number(&value, words.span)?;
        let count: u32 = match &value {
            Value::Scratch { dimensions, .. } => dimensions.iter().product(),
            _ => 1,
        };
        let (low, end) = (self.number(low)?, self.number(end)?);
        if !(0 <= low && low < end && end <= u32::MAX.into()) {
            let hint = "A range leaves out its end, and lies from 0 up to 2³² − 1.";
            let message = format_args!("no word can be assumed to be in {low}..{end}");
            return self.fail(span, "assume", message, hint);
        }
        self.spend(count.into(), span)?;
        let assume = |word: u32| Slot::new(Op::Assume, &[first.saturating_add(word.into()), low, end]);
        (0..count).try_for_each(|word| self.check_addresses(&assume(word), std::slice::from_ref(words)))?;
        let slots = Vec::from_iter((0..count).map(assume));
        self.each_side_by_side(&slots, |expander, &slot| _ = expander.place(Some(slot), span));
        Ok(())
    }
}
