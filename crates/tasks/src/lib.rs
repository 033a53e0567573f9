//! The tasks, and the one path from source to verdict that the page and the command line share:
//! a [`Setup`] resolves to a [`Problem`], which builds a file, checks the program and explains it.

mod build;
mod check;
mod problem;
mod setup;
mod task;
mod tree_walk;
#[cfg(feature = "fault-trials")]
pub mod trials;
mod trie_walk;
mod verdict;
mod walk;

pub use build::{Built, build};
pub use check::{CHECKED_INPUTS, Checked, MACHINE_LIMITS};
pub use problem::Problem;
pub use setup::Setup;
pub use task::{Instance, Kernel, Milestone, Parameter, Task};
pub use verdict::{Mismatch, Outcome, Verdict};

pub static TASKS: [&Task; 2] = [&tree_walk::TASK, &trie_walk::TASK];

/// Finds a task by its id, in any letter case.
pub fn find(id: &str) -> Result<&'static Task, String> {
    TASKS.into_iter().find(|task| task.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
        format!(
            "there is no task `{}`; the tasks are {}",
            cyclelab_source::words::excerpt(id),
            TASKS.map(|task| task.id).join(", ")
        )
    })
}
