//! Follows a program's `affine_range` loops, from the marks among its operations.

use std::ops::Range;

use super::{OpId, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopMark {
    For,
    Next,
    End,
}

/// The loops that are running at an op, for a pass that visits every op in order.
pub(crate) struct RunningLoops<'a> {
    marks_ahead: &'a [(OpId, LoopMark)],
    /// For each loop, the outermost first, the ops of its turns before the present one.
    earlier_turns: Vec<Range<OpId>>,
}

impl<'a> RunningLoops<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { marks_ahead: &program.marks, earlier_turns: Vec::new() }
    }

    pub fn advance_to(&mut self, op: OpId) {
        while let [(next, mark), rest @ ..] = self.marks_ahead
            && *next == op
        {
            self.marks_ahead = rest;
            match mark {
                LoopMark::For => self.earlier_turns.push(op..op),
                LoopMark::Next => self.earlier_turns.last_mut().into_iter().for_each(|ops| ops.end = op),
                LoopMark::End => _ = self.earlier_turns.pop(),
            }
        }
    }

    pub fn earlier_turns(&self) -> &[Range<OpId>] {
        &self.earlier_turns
    }
}
