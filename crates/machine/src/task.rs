//! What a task consists of.

use std::collections::BTreeMap;

use cyclelab_source::{File, Language};
use cyclelab_trace::Timebase;

use crate::{Guide, Machine, Parameter, Problem, Setup, SetupError};

/// An optimisation exercise: what to compute, and the kernels and lessons that go with it. Its machine keeps
/// its inputs and its reference.
pub struct Task {
    /// The name that commands, links and boards use, such as `tree-walk`.
    pub id: &'static str,
    /// The name that is shown to people, such as "Tree walk: the VLIW take-home".
    pub title: &'static str,
    /// The machine that the task is for.
    pub machine: &'static dyn Machine,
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
    /// The cycle counts to beat, the easiest of each board first. [`Problem::milestones`] gives one board's.
    pub milestones: &'static [Milestone],
    /// Works out the floor for a problem of this task, if the task states one.
    pub floor: Option<fn(&Problem) -> Floor>,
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

/// The cycles that a task's own work needs, whatever the kernel.
pub struct Floor {
    /// The least cycles for the usual method, with its limiting engines always at their peak.
    pub cycles: u64,
    /// How `cycles` is worked out, such as "8,192 words to load, at 16 a cycle".
    pub working: String,
    /// The cycles that no method at all can go below, if known. A server refuses a lower score. A floor that
    /// counts one method's arithmetic is no such limit.
    pub physical_limit: Option<u64>,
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
        machine: &'static dyn Machine,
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
            floor: None,
            is_ranked: true,
            is_confidential: false,
            has_indices: false,
            is_own: false,
        }
    }

    /// Whether the task runs on `machine`.
    pub fn is_for(&self, machine: &dyn Machine) -> bool {
        self.machine.info().id == machine.info().id
    }

    /// Whether it takes any program, because it has no reference of its own.
    pub fn takes_any_program(&self) -> bool {
        !self.is_ranked && !self.id.contains(':')
    }

    /// Whether the task's cycles come from a timing model, and so must be called modelled.
    pub fn is_modelled(&self) -> bool {
        self.machine.info().is_modelled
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

    /// The [`Problem::timebase`] of the board whose name has these parts.
    pub fn timebase(&'static self, board: &[String]) -> Timebase {
        let mut setup = Setup::new(self.id);
        for parameter in self.parameters {
            let value = parameter.boards.iter().find(|&&value| board.contains(&parameter.label(value)));
            setup.parameters.extend(value.map(|&value| (parameter.name.to_owned(), parameter.text(value))));
        }
        Problem::new(self, &setup).map_or(Timebase::Cycles, |problem| problem.timebase())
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
