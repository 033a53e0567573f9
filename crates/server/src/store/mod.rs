//! Everything that a server knows, in SQLite or PostgreSQL. One text of each query serves both.
//!
//! Each module's functions take a transaction from [`Database`], so that a caller can join them up.

mod bands;
pub mod boards;
mod database;
pub mod entries;
pub mod group_entries;
pub mod group_tasks;
pub mod groups;
pub mod links;
pub mod names;
pub mod queue;
mod records;
pub mod removal;
mod scores;
mod turns;

pub use database::{Database, OpenError, sqlite_path};
use sqlx::AnyConnection as Connection;

pub type Result<T> = sqlx::Result<T>;

/// Milliseconds since 1970.
pub fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as i64)
}
