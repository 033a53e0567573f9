//! The inputs that a kernel is tried on, with what its task's reference gives for them.

use std::collections::BTreeMap;

use cyclelab_machine::Problem;
use cyclelab_neuron::Array;

use crate::Depth;
use crate::case::{Case, Sign};
use crate::tasks::{cases, reference};

/// The most FLOPs and bytes of all trials that are worked out ahead: a few seconds, and a share of a tab's memory.
const MAX_AHEAD: (f64, u64) = (1e11, 256 << 20);

/// One set of values for a case's inputs.
#[derive(Clone)]
pub(crate) struct Trial {
    pub arrays: Vec<Array>,
    /// The right result. It is `None` if the task has no reference.
    pub expected: Option<Vec<f32>>,
}

/// Trials that have been worked out ahead, by their [`input_number`].
pub(crate) type Trials = BTreeMap<u32, Trial>;

/// The number of the problem's input that a trial is, given how many rounds of all signs come before it.
pub(crate) fn input_number(rounds_before: u32, sign: Sign) -> u32 {
    2 * rounds_before + sign as u32
}

impl Trial {
    /// Makes a case's random inputs, and runs the reference on them. `on_work` is told its FLOPs as it goes.
    pub fn new(
        problem: &Problem,
        case: &Case,
        sign: Sign,
        number: u32,
        on_work: &mut dyn FnMut(f64),
    ) -> Self {
        let mut arrays = case.arrays(sign, problem.input_seed(number));
        let expected = reference(problem.task).map(|reference| reference(case, &mut arrays, on_work));
        Self { arrays, expected }
    }
}

/// The trials of a usual check, unless there are none to compare with or they are too large to keep.
pub(crate) fn work_out_all(problem: &Problem) -> Option<Trials> {
    reference(problem.task).filter(|_| Depth::of(problem) != Depth::Timing)?;
    let cases = cases(problem);
    let trials = || {
        (0..).zip(&cases).flat_map(|(index, case)| case.signs.iter().map(move |&sign| (index, case, sign)))
    };
    let flops: f64 = trials().map(|(_, case, _)| case.flops).sum();
    let arrays = trials().flat_map(|(_, case, _)| case.inputs.iter().chain(&case.output));
    let bytes: u64 = arrays.map(|array| 4 * array.elements()).sum();
    let work_out = |(index, case, sign)| {
        let number = input_number(index, sign);
        (number, Trial::new(problem, case, sign, number, &mut |_| {}))
    };
    (flops <= MAX_AHEAD.0 && bytes <= MAX_AHEAD.1).then(|| trials().map(work_out).collect())
}
