//! Marks the bundles of `pack` blocks, and what the packer may assume. They are packed later, when the whole
//! program is known.

use cyclelab_source::Diagnostic;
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
            let error = || Diagnostic::error("pack", "a `pack` cannot run side by side with anything");
            return Err(self.error(span, || error().hint("Put one `pack` around all of it.")));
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
        let count =
            if let Value::Scratch { dimensions, .. } = &value { dimensions.iter().product() } else { 1_u32 };
        let (low, end) = (self.number(low)?, self.number(end)?);
        if !(0 <= low && low < end && end <= u32::MAX.into()) {
            let error =
                || Diagnostic::error("assume", format!("no word can be assumed to be in {low}..{end}"));
            return Err(self
                .error(span, || error().hint("A range leaves out its end, and lies from 0 up to 2³² − 1.")));
        }
        self.spend(count.into(), span)?;
        let slots =
            (0..count).map(|word| Slot::new(Op::Assume, &[first.saturating_add(word.into()), low, end]));
        let slots = slots
            .map(|slot| self.check_addresses(&slot, std::slice::from_ref(words)).map(|()| slot))
            .collect::<Result<Vec<_>>>()?;
        self.side_by_side(|expander| {
            slots
                .into_iter()
                .for_each(|slot| expander.strand(|expander| _ = expander.place(Some(slot), span)));
        });
        Ok(())
    }
}
