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

use crate::case::Case;
use crate::{Depth, own_task};

/// A task's reference: it gives a case's expected output, and reports its work in FLOPs as it goes. It also
/// fills in any input that follows from others.
type Reference = fn(&Case, &mut [Array], &mut dyn FnMut(f64)) -> Vec<f32>;

/// Each kind of item gets a list of its own, so that a page which only shows the tasks does not carry their
/// references' arithmetic.
macro_rules! tasks {
    ($($folder:ident),*) => {
        pub(crate) static TASKS: &[&Task] = &[$(&$folder::TASK,)* &custom::TASK];
        static FUNCTIONS: &[&[&str]] = &[$($folder::FUNCTIONS,)* &[]];
        static CASES: &[fn(&Problem) -> Vec<Case>] = &[$($folder::cases,)* custom::cases];
        static REFERENCES: &[Option<Reference>] = &[$(Some($folder::reference),)* None];
    };
}

// The tasks are shown in this order, and then `custom`.
tasks![
    vector_add,
    transpose,
    softmax,
    matmul,
    rmsnorm_matmul,
    fused_mlp,
    decode_attention,
    conv2d,
    flash_attention
];

/// The task that takes any kernel.
pub(crate) static CUSTOM: &Task = &custom::TASK;

/// The tasks that a file is taken to be for if it has their function, the likeliest first. A larger kernel's file
/// often has a smaller one in it too.
pub(crate) fn guessable(is_old_package: bool) -> impl Iterator<Item = &'static Task> {
    // A file of the old package with one of these names is a script, since it may be older than the task.
    const NEW_PACKAGE_ONLY: [&Task; 3] = [&flash_attention::TASK, &rmsnorm_matmul::TASK, &softmax::TASK];
    let first = [&conv2d::TASK, &flash_attention::TASK, &rmsnorm_matmul::TASK];
    let rest = TASKS.iter().copied().filter(|&task| *task != softmax::TASK).chain([&softmax::TASK]);
    first.into_iter().chain(rest).filter(move |task| !is_old_package || !NEW_PACKAGE_ONLY.contains(task))
}

/// The place of a built-in task in the lists above.
fn position(task: &Task) -> Option<usize> {
    TASKS.iter().position(|&own| own == task)
}

/// The names that a task's kernel function usually has, the likeliest first.
pub(crate) fn functions(task: &Task) -> &'static [&'static str] {
    position(task).map_or(&[], |position| FUNCTIONS[position])
}

/// The shapes to record a kernel on. The first is timed, and at [`Depth::Timing`] it is the only one. There are
/// none for a script.
pub(crate) fn cases(problem: &Problem) -> Vec<Case> {
    if let Some(own) = problem.own_task() {
        return vec![own_task::case(own)];
    }
    let mut cases = position(problem.task).map_or_else(Vec::new, |position| CASES[position](problem));
    if Depth::of(problem) == Depth::Timing {
        cases.truncate(1);
    }
    cases
}

/// A task's reference. The task that takes any kernel has none.
pub(crate) fn reference(task: &Task) -> Option<Reference> {
    REFERENCES[position(task)?]
}
