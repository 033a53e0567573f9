//! The pages besides the workbench.

mod leaderboard;
mod reference;

pub use leaderboard::Leaderboard;
pub use reference::Reference;
