//! Remembers the lines of the last text that was assembled, so that an edit assembles only those that changed.
//!
//! A line is remembered if it is at the top level, has only slots, and means nothing that depends on where it is.
//! It is used again if its text is the same, and so is every top-level definition above it.

use std::rc::Rc;

use cyclelab_vliw::Slot;
use rustc_hash::FxHashMap;

use crate::span::Span;

/// A longer text is not remembered. The editor does not show one.
pub(crate) const MAX_TEXT_BYTES: usize = 4 << 20;

/// What [`assemble_again`](crate::assemble_again) keeps from one text to the next.
#[derive(Default)]
pub struct Memory {
    pub(crate) lines: FxHashMap<Rc<str>, Rc<Line>>,
}

pub(crate) struct Line {
    pub text: Rc<str>,
    /// A hash of the machine, and of the definitions that it was assembled under.
    pub definitions: u64,
    /// Its slots, each with its span from the start of the line.
    pub slots: Vec<(Slot, Span)>,
}

/// The text from `start` to the end of its line.
pub(crate) fn rest_of_line(text: &str, start: u32) -> &str {
    let rest = &text[start as usize..];
    rest.split_once('\n').map_or(rest, |(line, _)| line)
}
