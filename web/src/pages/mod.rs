//! The pages besides the workbench.

mod leaderboard;
mod reference;
mod tasks;

pub use leaderboard::Leaderboard;
pub use reference::Reference;
pub use tasks::Tasks;
