//! What a task consists of.

use std::collections::BTreeMap;

use cyclelab_source::{File, Language};

use crate::{Guide, MachineInfo, Parameter, Setup, SetupError, Value};

/// An optimisation exercise: what to compute, and the kernels and lessons that go with it. Its machine keeps
/// its inputs and its reference.
pub struct Task {
    /// The name that commands, links and boards use, such as `tree-walk`.
    pub id: &'static str,
    /// The name that is shown to people, such as "Tree walk: the VLIW take-home".
    pub title: &'static str,
    /// What the task's machine has. [`Catalog::machine_of`](crate::Catalog::machine_of) gives the machine itself.
    pub machine: &'static MachineInfo,
    /// The text of the task's `guide.md`, which [`Self::guide`] reads.
    pub guide_text: &'static str,
    /// How hard the task is, from 1 (the easiest) to 5.
    pub difficulty: u8,
    /// The sizes and choices that a person can set.
    pub parameters: &'static [Parameter],
    /// The task's library of ready-made kernels. The first in each language is that language's starter.
    pub kernels: &'static [Kernel],
    /// The starter's cycles with the default parameters, which speed-ups are measured from. A task with many
    /// boards has none, since each would need its own.
    pub baseline: Option<u64>,
    /// The cycle counts to beat, the easiest of each board first. A problem gives those of its own board.
    pub milestones: &'static [Milestone],
    /// Whether the task has leaderboards. One that takes any kernel has no reference, and so has none.
    pub is_ranked: bool,
    /// Whether the task's authors ask that solutions are not published.
    pub is_confidential: bool,
    /// Whether its results hold indices as well as values. Only a stricter board grades them.
    pub has_indices: bool,
    /// Whether it is made from a person's own file. Its [`Setup`] then has the rest of its description.
    pub is_own: bool,
}

impl PartialEq for Task {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A number of cycles to beat, with a label for the achievement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Milestone {
    /// The figure that a score must be strictly below.
    pub cycles: u64,
    /// Whose result the figure is, or what it takes to beat it.
    pub label: &'static str,
    /// Whether it is someone's published figure, rather than a goal of ours.
    pub is_published: bool,
    /// The parts that a board's name must all have for this to apply there. If it is empty, it applies on
    /// all.
    pub board: &'static [&'static str],
}

impl Milestone {
    /// A goal of our own, which applies on every board of its task.
    pub const fn goal(cycles: u64, label: &'static str) -> Self {
        Self { cycles, label, is_published: false, board: &[] }
    }
}

/// A ready-made kernel in a task's library.
pub struct Kernel {
    /// The name that picks it among its task's kernels, such as `starter`.
    pub name: &'static str,
    /// The name of its file when it is opened, whose extension gives its language.
    pub file_name: &'static str,
    /// Its source text.
    pub text: &'static str,
}

/// Makes a [`Kernel`] from its name, and the name of a file that lies beside the caller's.
#[macro_export]
macro_rules! kernel {
    ($name:literal, $file:literal) => {
        $crate::Kernel { name: $name, file_name: $file, text: include_str!($file) }
    };
}

impl Kernel {
    /// The kernel's source, as a file called [`Self::file_name`].
    pub fn file(&self) -> File {
        File::from_text(self.file_name, self.text)
    }
}

impl Task {
    /// An easy, ranked task with no parameters, kernels or goals. Fill in the rest with `..`.
    pub const fn new(
        machine: &'static MachineInfo,
        id: &'static str,
        title: &'static str,
        guide_text: &'static str,
    ) -> Self {
        Self {
            id,
            title,
            machine,
            guide_text,
            difficulty: 1,
            parameters: &[],
            kernels: &[],
            baseline: None,
            milestones: &[],
            is_ranked: true,
            is_confidential: false,
            has_indices: false,
            is_own: false,
        }
    }

    /// Whether the task runs on `machine`.
    pub fn is_for(&self, machine: &MachineInfo) -> bool {
        self.machine.id == machine.id
    }

    /// Whether it takes any program, because it has no reference of its own.
    pub fn takes_any_program(&self) -> bool {
        !self.is_ranked && !self.id.contains(':')
    }

    /// Whether the task's cycles come from a timing model, and so must be called modelled.
    pub fn is_modelled(&self) -> bool {
        self.machine.is_modelled
    }

    /// The task's statement, hints and lessons.
    pub fn guide(&self) -> Guide {
        Guide::parse(self.guide_text).0
    }

    /// The task's first kernel in `language`, or its very first if it has none in that language.
    pub fn starter(&self, language: Language) -> &'static Kernel {
        self.kernels.iter().find(|kernel| kernel.file().language() == language).unwrap_or(&self.kernels[0])
    }

    /// Finds a library kernel by its name, in any letter case. The first also answers to `starter`. The error
    /// lists the names that there are.
    pub fn kernel(&self, name: &str) -> Result<&'static Kernel, SetupError> {
        let named = self.kernels.iter().find(|kernel| kernel.name.eq_ignore_ascii_case(name));
        named.or(self.kernels.first().filter(|_| name.eq_ignore_ascii_case("starter"))).ok_or_else(|| {
            let names: Vec<_> = self.kernels.iter().map(|kernel| kernel.name).collect();
            SetupError(format!("{} has no kernel `{name}`; it has {}", self.id, names.join(", ")))
        })
    }

    /// How many times faster than the baseline a run of `cycles` is. Gives `None` if the task has no
    /// baseline.
    pub fn speed_up(&self, cycles: u64) -> Option<f64> {
        Some(self.baseline? as f64 / cycles.max(1) as f64)
    }

    /// A setup for the same task as `setup`, with everything else as the task's author left it.
    pub fn usual_setup(&self, setup: &Setup) -> Setup {
        let mut usual = Setup { own_task: setup.own_task.clone(), ..Setup::new(&setup.task) };
        for (name, typed) in setup.own_task.iter().flat_map(|own| &own.settings) {
            _ = self.set_hardware(&mut usual, name, typed);
        }
        usual
    }

    /// Changes the parameter or the machine's dimension called `name` in `setup`. It gives `None` if there is no
    /// such thing, or if a dimension is not given a whole number.
    pub fn set_hardware(&self, setup: &mut Setup, name: &str, typed: &str) -> Option<()> {
        if let Some(parameter) = self.parameters.iter().find(|it| it.name == name) {
            self.set_parameter(setup, parameter, typed.to_owned());
        } else {
            let setting = self.machine.hardware().find(|it| it.name == name)?;
            setup.set(setting, Value::Number(typed.parse().ok()?));
        }
        Some(())
    }

    /// Changes one of the task's parameters in `setup` to what a person typed, where nothing stands for the
    /// default. Any parameter that the change makes irrelevant goes back to its default.
    pub fn set_parameter(&self, setup: &mut Setup, parameter: &Parameter, typed: String) {
        if typed.is_empty() || typed == parameter.text(parameter.default) {
            setup.parameters.remove(parameter.name);
        } else {
            setup.parameters.insert(parameter.name.to_owned(), typed);
        }
        for other in self.parameters {
            if !(self.machine.is_relevant)(setup, other.name) {
                setup.parameters.remove(other.name);
            }
        }
    }

    /// Each combination of parameters that has a leaderboard, as in
    /// [`Setup::parameters`](crate::Setup::parameters): defaults are left out. It does not consider
    /// [`Self::is_ranked`].
    pub fn boards(&self) -> Vec<BTreeMap<String, String>> {
        let mut boards = vec![BTreeMap::new()];
        for parameter in self.parameters.iter().filter(|parameter| !parameter.boards.is_empty()) {
            let with = |board: &BTreeMap<_, _>, value: u32| {
                let mut board = board.clone();
                board.extend(
                    (value != parameter.default).then(|| (parameter.name.to_owned(), parameter.text(value))),
                );
                board
            };
            boards = boards
                .iter()
                .flat_map(|board| parameter.boards.iter().map(move |&value| with(board, value)))
                .collect();
        }
        boards
    }
}
