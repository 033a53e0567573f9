//! How a broken rule of the machine is reported.

use cyclelab_source::{Diagnostic, Place};

use super::View;
use crate::{Chip, DType};

/// A rule that a program breaks, as a diagnostic's code, message and hint.
pub(crate) type Broken = (&'static str, String, &'static str);

pub(super) const COPY_FIRST: &str = "Copy it to SBUF first, with `nl.copy`.";

/// The error for a rule that is broken at `places`.
pub(super) fn error_at((code, message, hint): Broken, places: Vec<Place>) -> Box<Diagnostic> {
    Diagnostic::error(code, message).hint(hint).at(places).into()
}

/// Refuses a view for the memory that it lies in.
pub(super) fn wrong_memory(view: &View, rule: &str, hint: &'static str) -> Result<(), Broken> {
    Err(("wrong-memory", format!("`{}` is in {}, but {rule}", view.site.name, view.site.memory.name()), hint))
}

pub(super) fn require_type(
    view: &View,
    is_legal: fn(DType) -> bool,
    rule: &str,
    hint: &'static str,
) -> Result<(), Broken> {
    if is_legal(view.dtype) {
        return Ok(());
    }
    Err(("wrong-type", format!("`{}` is {}, but {rule}", view.site.name, view.dtype.name()), hint))
}

/// Refuses `what` on a chip whose NeuronCore is older than the version `since`.
pub(super) fn require_generation(chip: &Chip, since: u8, what: impl std::fmt::Display) -> Result<(), Broken> {
    if chip.generation >= since {
        return Ok(());
    }
    let first = Chip::first_with(since).map_or("a later chip", |chip| chip.name);
    let message = format!("{what} needs {first}, but the chip is {}", chip.name);
    Err(("wrong-chip", message, "Choose another with the parameter `chip`."))
}
