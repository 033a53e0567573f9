//! The tasks for the VLIW core. Each folder has its `TASK`, its `floor`, and the function that makes an
//! `instance` of it.

mod conv_int;
mod tree_walk;
mod trie_walk;
mod vliw_add;
mod walk;

use cyclelab_machine::{Floor, Problem, Task};
use cyclelab_vliw::{Engine, VLEN};

use crate::{Instance, config, own_task};

/// Makes an input from the values of a task's parameters, in their order, and a seed.
type MakeInstance = fn(&[u32], u64, Steps) -> Instance;

/// Whether an instance's reference has the values between the inputs and the outputs, which take time to keep.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Steps {
    Kept,
    MayBeLeftOut,
}

macro_rules! tasks {
    ($($folder:ident),* $(,)?) => {
        pub(crate) static TASKS: &[&Task] = &[$(&$folder::TASK),*];
        static FLOORS: &[fn(&Problem) -> Floor] = &[$($folder::floor),*];
        static INSTANCES: &[MakeInstance] = &[$($folder::instance),*];
    };
}

// The tasks are shown in this order, and the first is the default.
tasks![tree_walk, vliw_add, conv_int, trie_walk];

/// How many words all of an engine's slots work on in one cycle, on a problem's machine.
fn words_a_cycle(problem: &Problem, engine: Engine) -> u64 {
    let config = config(problem);
    let words = if engine == Engine::Alu { 1 } else { VLEN as u64 };
    (words * u64::from(config.slot_limit(engine)) * u64::from(config.cores)).max(1)
}

/// The place of a problem's task in the lists above.
fn position(problem: &Problem) -> usize {
    TASKS.iter().position(|&task| task == problem.task).expect("the task is a VLIW task")
}

/// The cycles that the work of a built-in task needs.
pub(crate) fn floor(problem: &Problem) -> Floor {
    FLOORS[position(problem)](problem)
}

/// Makes input number `index` of a VLIW task. The same seed gives the same inputs on every computer.
pub fn instance(problem: &Problem, index: u32) -> Instance {
    make(problem, index, Steps::Kept)
}

/// Like [`instance`], but only for grading: its reference cannot be used to find a fault.
pub(crate) fn bare_instance(problem: &Problem, index: u32) -> Instance {
    make(problem, index, Steps::MayBeLeftOut)
}

fn make(problem: &Problem, index: u32, steps: Steps) -> Instance {
    if let Some(own) = problem.own_task() {
        return own_task::instance(problem, own, index);
    }
    let sizes = Vec::from_iter(problem.parameters().map(|(_, size)| size));
    INSTANCES[position(problem)](&sizes, problem.input_seed(index), steps)
}

#[test]
fn a_floor_follows_the_machines_settings() {
    let limit = |loads| {
        let mut setup = cyclelab_machine::Setup::new("vliw-add");
        setup.settings.insert("load".to_owned(), cyclelab_machine::Value::Number(loads));
        floor(&Problem::parse(&vliw_add::TASK, &setup).unwrap()).physical_limit
    };
    assert_eq!([1, 2, 4].map(limit), [1024, 512, 256].map(Some));
}
