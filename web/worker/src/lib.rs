//! What the page asks of its workers, and the [`Session`] that answers. Only `listen.rs` knows the browser.

pub mod calls;
mod diff;
mod files;
mod listen;
mod markdown;
mod messages;
mod questions;
mod recording;
mod session;
mod tools;

pub use diff::{Change, DiffLine};
pub use listen::{listen, serve, tell_page};
pub use messages::{Audience, Bytes, Recorded, Removal, Review};
pub use session::Session;
