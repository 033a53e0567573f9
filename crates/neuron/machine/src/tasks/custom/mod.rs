//! The `custom` task: any kernel, on inputs that the person describes. It has no reference, so it is
//! unranked.

use cyclelab_machine::{Problem, Task, kernel};

use crate::case::Case;
use crate::given::Given;
use crate::info::INFO;
use crate::settings::{CHIP, CUSTOM_ID, DMA};

pub(super) static TASK: Task = Task {
    parameters: &[CHIP, DMA],
    kernels: &[kernel!("starter", "softmax.py")],
    is_ranked: false,
    ..Task::new(&INFO, CUSTOM_ID, "Any kernel", include_str!("guide.md"))
};

pub(super) fn cases(problem: &Problem) -> Vec<Case> {
    let given = Given::all_of(problem);
    let is_script = given.is_empty();
    let arrays = given.into_iter().filter_map(|it| it.array).collect();
    if is_script { Vec::new() } else { vec![Case::of_inputs(arrays)] }
}
