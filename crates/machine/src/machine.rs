//! The description of a machine: all that the product needs of it without running a program.

use cyclelab_python::Driver;
use cyclelab_source::File;

use crate::{
    Floor, Layout, MachineInfo, OwnTaskSupport, Problem, Rates, Setup, SetupError, Task, Vocabulary,
};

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

    /// The cycles that a ranked task's own work needs, at the sizes of `problem`, if the machine can tell.
    fn floor(&self, _problem: &Problem) -> Option<Floor> {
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
