//! The description of a machine: all that the product needs of it without running a program.

use cyclelab_python::Driver;
use cyclelab_source::{File, Language};

use crate::{Form, Layout, OwnTaskSupport, Problem, Setting, Setup, SetupError, Task, Vocabulary};

/// A kind of processor that programs can be written for.
///
/// Every module of the site carries every method of this trait, so none may build or run a program. That is
/// the work of a [`Simulator`](crate::Simulator).
pub trait Machine: Sync {
    /// The machine's names, and what it has.
    fn info(&self) -> &'static MachineInfo;

    /// The machine's tasks. There is at least one.
    fn tasks(&self) -> &'static [&'static Task];

    /// What it provides for people's own tasks. It is `None` if it takes none.
    fn own_tasks(&self) -> Option<&'static OwnTaskSupport> {
        None
    }

    /// Refuses a problem whose parameters and settings do not go together, or are out of range.
    fn check(&self, _problem: &Problem) -> Result<(), SetupError> {
        Ok(())
    }

    /// Whether the parameter or setting called `name` has any effect, given the rest of `setup`. The page
    /// offers only those that do.
    fn is_relevant(&self, _setup: &Setup, _name: &str) -> bool {
        true
    }

    /// Whether `setup` gives a program its arguments, as a person may for a task that takes any program.
    fn has_given_inputs(&self, _setup: &Setup) -> bool {
        false
    }

    /// Whether `file` looks like a program for this machine, and for which task. `open` is the task that the
    /// person is working on, which may be another machine's.
    fn recognise(&self, _file: &File, _open: &'static Task) -> Option<Recognition> {
        None
    }

    /// The parameters that `files` were most likely written for, each as a name and a value, where they
    /// differ from the defaults.
    fn likely_parameters(&self, _files: &[File]) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    /// The function of `file` that runs when none is chosen, if the task's kernels have a usual name.
    fn usual_function(&self, _task: &Task, _file: &File) -> Option<&'static str> {
        None
    }

    /// How a Python solution is called for `problem`. It is `None` if the machine takes no Python.
    fn python_driver(&self, _problem: &Problem) -> Option<Driver> {
        None
    }

    /// The shape of a problem's data, for the page to draw.
    fn layout(&self, _problem: &Problem) -> Option<Layout> {
        None
    }

    /// The clock and the peak rates of the hardware that `problem` runs on. It is `None` if the machine has
    /// only cycles, and no time.
    fn rates(&self, _problem: &Problem) -> Option<Rates> {
        None
    }

    /// The words of the machine's assembly language, for the editor to colour, complete and explain.
    fn vocabulary(&self) -> Option<Vocabulary> {
        None
    }

    /// Whether `file` needs no more than the machine's quick simulator: a smaller download, which can measure
    /// and profile a correct program, and nothing else.
    fn suits_quick_simulator(&self, _file: &File) -> bool {
        false
    }
}

/// A machine's names, and what it has. Shared code asks for these, and never for which machine it is.
pub struct MachineInfo {
    /// The name that `cyclelab tasks` prints and that its worker is named for. Scripts depend on it.
    pub id: &'static str,
    /// What people call the machine, without an article: "VLIW core".
    pub name: &'static str,
    /// The page of the manual that states its tasks in full.
    pub statement_page: &'static str,
    /// The name of the real hardware's profiler, whose names the run's metrics take. It is empty if there is
    /// no such profiler.
    pub profiler: &'static str,
    /// The languages that people write its programs in by hand, the usual one first.
    pub languages: &'static [Language],
    /// The forms that its programs can be converted to.
    pub forms: &'static [Form],
    /// Keys that mark a JSON file as one of its programs, whatever the file is called.
    pub json_keys: &'static [&'static str],
    /// Its settings, in the order in which they are shown.
    pub settings: &'static [Setting],
    /// The file that runs when a whole folder is opened, if its solutions have a fixed name.
    pub entry_name: Option<&'static str>,
    /// Whether its cycles come from a timing model, and so must be called modelled.
    pub is_modelled: bool,
    /// Whether checking an entry can take seconds. A server keeps such entries from holding up the rest.
    pub is_slow_to_check: bool,
    /// Whether its programs can loop, and so can reach [`Setup::cycle_limit`].
    pub has_loops: bool,
    /// Whether its simulator can [`pack`](crate::Simulator::pack) a program.
    pub has_packer: bool,
    /// Whether its simulator has [`python_names`](crate::Simulator::python_names) for the editor.
    pub has_python_names: bool,
    /// Whether a Python solution must be built a second time, more slowly, to find each operation's line.
    pub finds_lines_separately: bool,
}

impl MachineInfo {
    /// A machine with exact cycles that has none of the optional features. Fill in the rest with `..`.
    pub const fn new(id: &'static str, name: &'static str, languages: &'static [Language]) -> Self {
        Self {
            id,
            name,
            statement_page: "",
            profiler: "",
            languages,
            forms: &[],
            json_keys: &[],
            settings: &[],
            entry_name: None,
            is_modelled: false,
            is_slow_to_check: false,
            has_loops: false,
            has_packer: false,
            has_python_names: false,
            finds_lines_separately: false,
        }
    }

    /// The form that is written in `language`, if the machine has one.
    pub fn form(&self, language: Language) -> Option<&'static Form> {
        self.forms.iter().find(|form| form.language == language)
    }
}

/// A machine's guess that a file is a program for one of its tasks.
#[derive(Clone, Copy)]
pub struct Recognition {
    /// The task that the file is most likely for.
    pub task: &'static Task,
    /// How good the guess is.
    pub likelihood: Likelihood,
}

/// How sure a machine is that a file is meant for it. The surest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// The file defines the class or function that the task calls.
    Certain,
    /// The file imports the machine's package, or is in one of its formats.
    Likely,
    /// Nothing in the file rules the machine out.
    Possible,
}

/// The clock and the peak rates of modelled hardware.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// The frequency of the clock whose cycles a score counts.
    pub gigahertz: f64,
    /// The time that every kernel spends on starting and ending.
    pub launch_nanoseconds: f64,
    /// The peak rate of matrix multiplication, in the type that is fastest of those that are modelled.
    pub flops_per_nanosecond: f64,
    /// The peak rate at which data can be moved to or from main memory.
    pub bytes_per_nanosecond: f64,
}
