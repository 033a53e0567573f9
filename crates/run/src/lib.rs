//! The one pipeline from a project to its verdict, which the command line, the page, the server and the drills
//! all call.
//!
//! [`run`] knows the order of the steps. A [`Host`] carries each of them out: [`InProcess`] does so at once, and
//! the page's hosts hand them to workers.

#![warn(missing_docs)]

pub mod goals;
pub mod history;
mod host;
mod in_process;
mod job;
mod judge;
mod own_task;
mod pipeline;
pub mod report;

pub use host::{Event, Host, Lines, RunError, RunsPython};
pub use in_process::InProcess;
pub use job::{Job, Measured};
pub use judge::{CHECKER_VERSION, MAX_JUDGED_CYCLES, SECRET_INPUTS, judge, judge_for_group};
pub use own_task::{CaseRequest, read_own_task};
pub use pipeline::{Goal, find_lines, prepare, run};
