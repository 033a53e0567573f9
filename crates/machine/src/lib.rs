//! What the product knows of a machine, without knowing which one it is.
//!
//! A machine implements two traits. [`Machine`] describes it, and is small enough for the page's own thread.
//! [`Simulator`] builds and runs its programs. A [`Catalog`] of machines checks a person's [`Setup`] into a
//! [`Problem`], and running a program for that problem gives a [`Verdict`].

#![warn(missing_docs)]

mod board;
mod catalog;
mod editing;
mod error;
mod form;
mod guide;
mod info;
mod interning;
mod layout;
mod machine;
mod own_task;
mod parameter;
mod problem;
mod setting;
mod setup;
mod simulator;
mod stopwatch;
mod task;
mod verdict;

pub use board::Board;
pub use catalog::{Catalog, Simulators};
pub use editing::{EngineWords, LineUse, OperationWords, PythonName, Vocabulary};
pub use error::{SetupError, ToolError};
pub use form::Form;
pub use guide::{Goal, Guide, Lesson};
pub use info::MachineInfo;
pub use layout::{Layout, Tensor};
pub use machine::{Likelihood, Machine, Recognition};
pub use own_task::{
    Argument, Cases, Figure, MAX_CASE_VALUES, OwnTask, OwnTaskSupport, checks_itself, is_task_file,
};
pub use parameter::Parameter;
pub use problem::{Floor, Problem, Rates};
pub use setting::{Control, FUNCTION, Section, Setting, Value};
pub use setup::{DEFAULT_CYCLE_LIMIT, Setup};
pub use simulator::{
    Answers, Execution, Inputs, Measurement, PackRequest, Packed, Register, Simulator, Source, Written,
};
pub use stopwatch::{Stage, Stopwatch};
pub use task::{Kernel, Milestone, Task};
pub use verdict::{Evidence, Mismatch, Modelled, Outcome, Picture, TASK_FAULT, Verdict};
