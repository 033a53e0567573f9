//! Where a person finds their way: the Tasks page, the reference, the shortcuts and the command palette.

mod palette;
mod reference;
mod search;
mod tasks;

pub use palette::Palette;
pub use reference::{Reference, Shortcuts};
pub use tasks::Tasks;
