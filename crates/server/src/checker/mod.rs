//! Checks one entry. A stranger's program is read and run only in a child process, where it
//! can exhaust its limits without harm to the server.

mod child;
mod finding;
mod group;
mod library;
mod process;

pub use child::answer_parent;
pub use finding::Finding;
pub use library::{fingerprint, library_kernel};
pub use process::CheckerCommand;
pub(crate) use process::{Job, Outcome, Process};
