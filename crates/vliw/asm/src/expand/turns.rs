//! Copies the bundles of a loop's first turn, where every later turn would make the same ones.
//!
//! That is so if the body never names the loop's variable, and does nothing that depends on its position.

use std::ops::Range;

use super::Expander;
use crate::MAX_STEPS;
use crate::ast::Block;

/// A turn of a loop that can be copied.
pub(super) struct Turn {
    bundles: Range<u32>,
    steps: u64,
}

impl Expander<'_> {
    /// Runs one turn of a loop whose body does not name its variable. `first` keeps a turn for the next to copy.
    pub(super) fn repeat(&mut self, body: &Block, first: &mut Option<Turn>) {
        // A turn that would pass a limit is expanded, so that the error is at the statement that passes it.
        if let Some(Turn { bundles, steps }) = first
            && self.steps + *steps <= MAX_STEPS
            && self.try_to_copy(bundles.clone())
        {
            self.steps += *steps;
            return;
        }
        let (start, steps, uses_before) = (self.bundles.cursor, self.steps, self.uses_of_position);
        self.block(body);
        if !self.bundles.is_side_by_side() && self.uses_of_position == uses_before {
            *first = Some(Turn { bundles: start..self.bundles.cursor, steps: self.steps - steps });
        }
    }

    /// Notes that what is being expanded would mean something else at another place in the program, as a label or a
    /// declaration would. So it can be neither copied nor remembered.
    pub(super) fn use_position(&mut self) {
        self.uses_of_position += 1;
        self.remembering.slots = None;
    }
}
