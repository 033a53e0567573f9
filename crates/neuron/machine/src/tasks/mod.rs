//! The tasks for the NeuronCore. Each folder has:
//!
//! - `TASK`;
//! - `FUNCTIONS`, the names that its kernel function usually has, the likeliest first;
//! - `cases`, which gives the shapes to check a kernel on, the timed one first;
//! - `reference`, which computes the right result.

mod conv2d;
mod custom;
mod decode_attention;
mod flash_attention;
mod fused_mlp;
mod matmul;
mod rmsnorm_matmul;
mod shared;
mod softmax;
mod transpose;
mod vector_add;

use cyclelab_machine::{Problem, Task};
use cyclelab_neuron::Array;

use crate::Depth;
use crate::case::Case;

/// A task's reference: it gives a case's expected output, and reports its work in FLOPs as it goes. It also
/// fills in any input that follows from others.
type Reference = fn(&Case, &mut [Array], &mut dyn FnMut(f64)) -> Vec<f32>;

/// Each kind of item gets a list of its own, so that a page which only shows the tasks does not carry their
/// references' arithmetic.
macro_rules! tasks {
    ($($folder:ident),*; unranked: $unranked:ident) => {
        pub(crate) static TASKS: &[&Task] = &[$(&$folder::TASK,)* &$unranked::TASK];
        static FUNCTIONS: &[&[&str]] = &[$($folder::FUNCTIONS,)* $unranked::FUNCTIONS];
        static CASES: &[fn(&Problem) -> Vec<Case>] = &[$($folder::cases,)* $unranked::cases];
        static REFERENCES: &[Reference] = &[$($folder::reference),*];
    };
}

// The tasks are shown in this order. A new one goes before the semicolon.
tasks![
    vector_add, transpose, softmax, matmul, rmsnorm_matmul, fused_mlp, decode_attention, conv2d, flash_attention;
    unranked: custom
];

/// The task that takes any kernel.
pub(crate) static CUSTOM: &Task = &custom::TASK;
pub(crate) static CONVOLUTION: &Task = &conv2d::TASK;

fn position(task: &Task) -> usize {
    TASKS.iter().position(|&own| own == task).expect("the task is a NeuronCore task")
}

/// The names that a task's kernel function usually has, the likeliest first.
pub(crate) fn functions(task: &Task) -> &'static [&'static str] {
    FUNCTIONS[position(task)]
}

/// The shapes to record a kernel on. The first is timed, and at [`Depth::Timing`] it is the only one. There are
/// none for a script.
pub(crate) fn cases(problem: &Problem) -> Vec<Case> {
    let mut cases = CASES[position(problem.task)](problem);
    if Depth::of(problem) == Depth::Timing {
        cases.truncate(1);
    }
    cases
}

/// A task's reference. The task that takes any kernel has none.
pub(crate) fn reference(task: &Task) -> Option<Reference> {
    REFERENCES.get(position(task)).copied()
}
