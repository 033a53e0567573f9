//! Checks the queue's entries. A stranger's program is read and run only in a child process, where it
//! can exhaust its limits without harm to the server.

mod child;
mod finding;
mod group;
mod library;
mod process;
mod worker;

pub use child::answer_parent;
pub use finding::Finding;
pub use library::{fingerprint, library_kernel};
pub use process::Launch;
pub(crate) use worker::Worker;
