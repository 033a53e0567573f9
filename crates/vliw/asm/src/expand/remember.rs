//! Notes the top-level lines that can be remembered, and places those that have been.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use cyclelab_vliw::{Engine, Slot};
use rustc_hash::FxBuildHasher;

use super::Expander;
use crate::ast::{Statement, StatementKind};
use crate::memory::{Line, rest_of_line};
use crate::span::Span;

#[derive(Default)]
pub(super) struct Remembering {
    pub is_wanted: bool,
    /// A hash of the machine, and of the top-level definitions so far.
    definitions: u64,
    /// The slots of the line that is being expanded, for as long as it can be remembered.
    pub slots: Option<Vec<(Slot, Span)>>,
    pub lines: Vec<Rc<Line>>,
    /// Whether a line was passed over that may now mean something else.
    pub is_stale: bool,
}

impl Remembering {
    /// Takes account of something that the meaning of later lines may depend on.
    pub fn depend_on(&mut self, definition: impl Hash) {
        if self.is_wanted {
            self.definitions = FxBuildHasher.hash_one((self.definitions, definition));
        }
    }
}

impl Expander<'_> {
    /// Expands a top-level line, and remembers it if it can be.
    pub(super) fn top_level_line(&mut self, line: &[Statement]) {
        let is_plain = line.iter().all(|statement| matches!(statement.kind, StatementKind::Slot(..)));
        let ends = line.first().zip(line.last()).filter(|_| is_plain && self.remembering.is_wanted);
        let Some((first, last)) = ends else { return self.line(line) };
        let (start, text) = (first.span.start, rest_of_line(self.tree.text, first.span.start));
        self.remembering.slots = Some(Vec::with_capacity(line.len()));
        self.line(line);
        let Some(mut slots) = self.remembering.slots.take() else { return };
        // A debug slot adds to the program's notes, and a temporary is in order only inside `pack`.
        let is_alike = |(slot, span): &(Slot, Span)| {
            let has_temporary = slot.accesses().any(|access| self.program.names.is_temporary(access.start));
            slot.engine() != Engine::Debug && !has_temporary && span.end - start <= text.len() as u32
        };
        // Only a comment may follow, or the line had more on it than these statements.
        let rest = text.get((last.span.end - start) as usize..).map(|it| it.trim_start_matches([' ', ';']));
        let is_whole_line = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'));
        let has_each_slot = slots.len() == line.len();
        if is_whole_line && has_each_slot && !text.contains("macro") && slots.iter().all(is_alike) {
            for (_, span) in &mut slots {
                *span = Span { start: span.start - start, end: span.end - start };
            }
            let definitions = self.remembering.definitions;
            self.remembering.lines.push(Rc::new(Line { text: text.into(), definitions, slots }));
        }
    }

    pub(super) fn place_remembered(&mut self, line: &Rc<Line>, start: u32) {
        self.remembering.is_stale |= line.definitions != self.remembering.definitions;
        self.remembering.lines.push(line.clone());
        self.each_side_by_side(&line.slots, |expander, &(slot, span)| {
            _ = expander.place(Some(slot), Span { start: start + span.start, end: start + span.end });
        });
    }
}
