//! What the page asks of its workers, and the [`Session`] that answers. None of it knows the browser.

pub mod calls;
mod diff;
mod messages;
mod session;

pub use diff::{Change, DiffLine};
pub use messages::{Bytes, Checked, Form, Job, Recorded};
pub use session::Session;
