//! The parameter that the CUDA tasks share, and the machine's own setting.

use cyclelab_cuda::{CHIPS, Chip};
use cyclelab_machine::{Control, Parameter, Problem, Section, Setting};

const CHIP_NAMES: [&str; CHIPS.len()] = {
    let mut names = [""; CHIPS.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = CHIPS[index].name;
        index += 1;
    }
    names
};

pub(crate) const CHIP: Parameter = Parameter::choice("chip", &CHIP_NAMES).each_ranked();

/// The launch to profile, counted from 1. With 0 it is the last.
pub(crate) const LAUNCH: Setting = Setting {
    name: "launch",
    label: "launch to profile (0 is the last)",
    section: Section::Kernel,
    control: Control::Number { default: 0 },
};

/// The GPU that a problem's time is modelled for.
pub(crate) fn chip(problem: &Problem) -> &'static Chip {
    &CHIPS[problem.value(CHIP.name) as usize]
}
