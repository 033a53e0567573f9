//! What the page asks of its workers, and the [`Session`] that answers. Only [`listen`] knows the browser.

pub mod calls;
mod diff;
mod listen;
mod messages;
mod session;
mod sharing;
mod tile;
mod vliw;

pub use diff::{Change, DiffLine};
pub use listen::listen;
pub use messages::{Bytes, Checked, Form, Job, Recorded};
pub use session::Session;
