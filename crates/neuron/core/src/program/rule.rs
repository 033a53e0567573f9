//! How a broken rule of the machine is reported.

use super::View;
use crate::{CHIPS, Chip, DType};

/// A rule that a program breaks, as a diagnostic's code, message and hint.
pub(crate) type Broken = (&'static str, String, &'static str);

pub(super) const COPY_FIRST: &str = "Copy it to SBUF first, with `nl.copy`.";

pub(super) fn require(is_met: bool, broken: impl FnOnce() -> Broken) -> Result<(), Broken> {
    if is_met { Ok(()) } else { Err(broken()) }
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
    require(is_legal(view.dtype), || {
        ("wrong-type", format!("`{}` is {}, but {rule}", view.site.name, view.dtype.name()), hint)
    })
}

/// Refuses `what` on a chip whose NeuronCore is older than the version `since`.
pub(super) fn require_generation(
    chip: &Chip,
    since: u8,
    what: impl FnOnce() -> String,
) -> Result<(), Broken> {
    require(chip.generation >= since, || {
        let first =
            CHIPS.iter().find(|chip| chip.generation >= since).map_or("a later chip", |chip| chip.name);
        (
            "wrong-chip",
            format!("{} needs {first}, but the chip is {}", what(), chip.name),
            "Choose another with the parameter `chip`.",
        )
    })
}
