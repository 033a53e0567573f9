//! The `custom` task: any kernel, on inputs that the person describes. It has no reference, so it is
//! unranked.

use cyclelab_machine::{Problem, Task, kernel};

use crate::NeuronCore;
use crate::case::{Case, Input, Sign};
use crate::settings::{CHIP, DMA};

pub(super) static TASK: Task = Task {
    parameters: &[CHIP, DMA],
    kernels: &[kernel!("starter", "softmax.py")],
    is_ranked: false,
    ..Task::new(&NeuronCore, "custom", "Any kernel", include_str!("guide.md"))
};

pub(super) const FUNCTIONS: &[&str] = &[];

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let case = Case {
        inputs: Input::all_of(problem).unwrap_or_default(),
        keywords: Vec::new(),
        output: None,
        signs: &[Sign::Positive],
        flops: 0.0,
        has_derived_inputs: false,
    };
    if case.inputs.is_empty() { Vec::new() } else { vec![case] }
}
