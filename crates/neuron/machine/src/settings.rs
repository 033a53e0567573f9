//! The parameters that the NeuronCore's tasks share, and the machine's own settings.

use cyclelab_machine::{Control, FUNCTION, Parameter, Problem, Section, Setting, Setup, Value};
use cyclelab_neuron::{CHIPS, DType, Descriptors, Target};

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
pub(crate) const DMA: Parameter = Parameter::choice("dma", &["static", "dynamic"]);

/// The parameter that chooses a task's element type, with a board for each of `names`.
pub(crate) const fn dtypes(names: &'static [&'static str]) -> Parameter {
    Parameter::choice("dtype", names).each_ranked()
}

/// A size that is a whole number of tiles of 128, up to `most`.
pub(crate) const fn tiled_size(name: &'static str, default: u32, most: u32) -> Parameter {
    Parameter::size(name, default, 128, most).multiple_of(128)
}

/// For a task that takes any kernel: a shape and type, or a value, for each argument. With none, the file runs as a script.
pub(crate) const INPUTS: Setting = Setting {
    name: "inputs",
    label: "inputs",
    section: Section::Kernel,
    control: Control::List { example: "512x2048:bf16 2048:fp32 eps=1e-5" },
};
/// The command-line arguments of a file that runs as a script.
pub(crate) const ARGUMENTS: Setting = Setting {
    name: "arguments",
    label: "script arguments",
    section: Section::Kernel,
    control: Control::List { example: "" },
};
const DEPTHS: &[(&str, &str)] = &[("timing", "timing only"), ("usual", "values"), ("full", "slow cases too")];
const DEPTH: Setting = Setting {
    name: "depth",
    label: "check",
    section: Section::Checking,
    control: Control::Choice { options: DEPTHS, default: "usual" },
};
pub(crate) const SETTINGS: &[Setting] = &[FUNCTION, INPUTS, ARGUMENTS, DEPTH];

/// The id of the task that takes any kernel.
pub(crate) const CUSTOM_ID: &str = "custom";

/// Whether the parameter or setting called `name` has any effect, given the rest of `setup`.
pub(crate) fn is_relevant(setup: &Setup, name: &str) -> bool {
    let is_custom = setup.task.eq_ignore_ascii_case(CUSTOM_ID);
    if name == DMA.name {
        let chosen = setup.parameters.get(CHIP.name).map_or(CHIPS[0].name, |typed| typed.trim());
        CHIPS.iter().any(|chip| chip.name.eq_ignore_ascii_case(chosen) && chip.has_dynamic_descriptors)
    } else if name == ARGUMENTS.name {
        is_custom && setup.list(&INPUTS).is_empty()
    } else {
        is_custom || name != INPUTS.name
    }
}

/// How much of a kernel's result is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The time is modelled, but no values are computed, so the run has no score.
    Timing,
    /// The values are checked on each of the task's cases but the slow ones.
    Usual,
    /// The values are checked on the slow cases too.
    Full,
}

impl Depth {
    pub(crate) fn of(problem: &Problem) -> Self {
        let is_chosen = |depth: &Self| depth.word() == problem.setup.text(&DEPTH);
        [Self::Timing, Self::Usual, Self::Full].into_iter().find(is_chosen).expect("the setup is checked")
    }

    /// Makes `setup` check to this depth.
    pub fn apply(self, setup: &mut Setup) {
        setup.set(&DEPTH, Value::Text(self.word().to_owned()));
    }

    fn word(self) -> &'static str {
        DEPTHS[self as usize].0
    }
}

/// The chip and the kind of DMA descriptors that a problem's time is modelled for.
pub(crate) fn target(problem: &Problem) -> Target {
    Target {
        chip: CHIPS[problem.value(CHIP.name) as usize],
        descriptors: [Descriptors::Static, Descriptors::Dynamic][problem.value(DMA.name) as usize],
    }
}

/// The element type of a problem whose task has the parameter `dtype`.
pub(crate) fn dtype(problem: &Problem) -> DType {
    DType::parse(problem.choice("dtype")).expect("each choice names a type")
}
