//! Lists of machines, and what can be looked up in them.

use cyclelab_source::words::excerpt;
use cyclelab_source::{Diagnostic, File};
use cyclelab_trace::Timebase;

use crate::interning::intern;
use crate::own_task::own_task_id;
use crate::{Board, Machine, OwnTask, Problem, Recognition, Setup, SetupError, Simulator, Task};

/// The machines that the product offers. The first task of the first machine is the default.
#[derive(Clone, Copy)]
pub struct Catalog(pub &'static [&'static dyn Machine]);

impl Catalog {
    /// The machines, in the order in which they are shown.
    pub fn machines(self) -> impl Iterator<Item = &'static dyn Machine> + Clone {
        self.0.iter().copied()
    }

    /// The machine that `task` is for. It panics if that is not in the list.
    pub fn machine_of(self, task: &Task) -> &'static dyn Machine {
        machine_of(self.machines(), task)
    }

    /// Every task, machine by machine.
    pub fn tasks(self) -> impl Iterator<Item = &'static Task> + Clone {
        self.machines().flat_map(|machine| machine.tasks()).copied()
    }

    /// The task that opens when nothing names another.
    pub fn default_task(self) -> &'static Task {
        self.0[0].tasks()[0]
    }

    /// Finds a task by its id, in any letter case. The error lists the ids that there are.
    ///
    /// The id of a person's own task gives one that says only which machine it is for. [`Self::task_of`] gives
    /// the whole of it.
    pub fn task(self, id: &str) -> Result<&'static Task, SetupError> {
        find_task(self.machines(), id)
    }

    /// Finds the task of `setup`, which may be a person's own.
    pub fn task_of(self, setup: &Setup) -> Result<&'static Task, SetupError> {
        task_of(self.machines(), setup)
    }

    /// The task to show for `setup`, even if that has a mistake, which its verdict then names.
    pub fn nearest_task(self, setup: &Setup) -> &'static Task {
        self.task_of(setup).or_else(|_| self.task(&setup.task)).unwrap_or(self.default_task())
    }

    /// Finds the task of `setup`, and checks the setup against it.
    pub fn problem(self, setup: &Setup) -> Result<Problem, SetupError> {
        let task = self.task_of(setup)?;
        check(self.machine_of(task), task, setup)
    }

    /// The id of the person's own task in `file`, such as `neuron:scale`. It fails if the file names no machine.
    pub fn own_task_id(self, file: &File) -> Result<String, Box<Diagnostic>> {
        let words = self.machines().filter_map(|machine| Some(machine.own_tasks()?.machine_word));
        own_task_id(file, &Vec::from_iter(words))
    }

    /// Every leaderboard of a task. An unranked task has none.
    pub fn boards_of(self, task: &Task) -> Vec<Board> {
        let setups = task.boards().into_iter().map(|parameters| Setup { parameters, ..Setup::new(task.id) });
        setups.flat_map(|setup| Board::entered_by(&self.problem(&setup)?)).flatten().collect()
    }

    /// The [`Problem::timebase`] of the board of `task` whose name has these parts.
    pub fn timebase(self, task: &'static Task, board: &[String]) -> Timebase {
        let mut setup = Setup::new(task.id);
        for parameter in task.parameters {
            let value = parameter.boards.iter().find(|&&value| board.contains(&parameter.label(value)));
            setup.parameters.extend(value.map(|&value| (parameter.name.to_owned(), parameter.text(value))));
        }
        check(self.machine_of(task), task, &setup).map_or(Timebase::Cycles, |problem| problem.timebase())
    }

    /// Every leaderboard, in the order of [`Self::tasks`].
    pub fn boards(self) -> Vec<Board> {
        self.tasks().flat_map(|task| self.boards_of(task)).collect()
    }

    /// Finds a leaderboard by its id, in any letter case.
    pub fn board(self, id: &str) -> Result<Board, SetupError> {
        Board::among(&self.boards_of(self.task(Board::task_of(id))?), id).cloned()
    }

    /// The best of the machines' guesses at what `file` is for. Between equals, the task `open` wins.
    pub fn recognise(self, file: &File, open: &'static Task) -> Option<Recognition> {
        let guesses = self.machines().filter_map(|machine| machine.recognise(file, open));
        guesses.min_by_key(|guess| (guess.likelihood, guess.task != open))
    }

    /// The task to run `file` under when a person asks for `task`. Each machine may have a task that takes any
    /// program, and asking for one of those means the one of the file's own machine.
    pub fn task_for(self, file: &File, task: &'static Task) -> &'static Task {
        let guess = self.recognise(file, task).filter(|_| task.takes_any_program());
        let tasks = guess.map_or(&[][..], |guess| self.machine_of(guess.task).tasks());
        tasks.iter().copied().find(|other| other.takes_any_program()).unwrap_or(task)
    }

    /// The task that `file` is most likely for, when a person who is working on `open` brings it.
    pub fn likely_task(self, file: &File, open: &'static Task) -> &'static Task {
        self.recognise(file, open).map_or(open, |guess| guess.task)
    }
}

/// The simulators that a program has. The command line has every machine's, and a worker of the page has one.
#[derive(Clone, Copy)]
pub struct Simulators(pub &'static [&'static dyn Simulator]);

impl Simulators {
    /// Finds a task by its id, with the simulator of its machine.
    pub fn for_task(self, id: &str) -> Result<(&'static Task, &'static dyn Simulator), SetupError> {
        let task = find_task(self.machines(), id)?;
        Ok((task, self.of(task)))
    }

    /// Finds the task of `setup`, which may be a person's own.
    pub fn task_of(self, setup: &Setup) -> Result<&'static Task, SetupError> {
        task_of(self.machines(), setup)
    }

    fn machines(self) -> impl Iterator<Item = &'static dyn Machine> + Clone {
        self.0.iter().map(|simulator| simulator.machine())
    }

    /// The simulator of a task's machine. It panics if that is not in the list.
    pub fn of(self, task: &Task) -> &'static dyn Simulator {
        let is_its_own = |simulator: &&dyn Simulator| task.is_for(simulator.machine().info());
        self.0.iter().copied().find(is_its_own).expect("the machine is listed")
    }

    /// Checks `setup`, and gives the problem with the simulator that runs it.
    pub fn for_setup(self, setup: &Setup) -> Result<(Problem, &'static dyn Simulator), SetupError> {
        let task = self.task_of(setup)?;
        let simulator = self.of(task);
        Ok((check(simulator.machine(), task, setup)?, simulator))
    }
}

/// Reads `setup`, holds it to the machine's own rules, and adds what only the machine can work out.
fn check(machine: &dyn Machine, task: &'static Task, setup: &Setup) -> Result<Problem, SetupError> {
    let mut problem = Problem::parse(task, setup)?;
    machine.check(&problem)?;
    problem.rates = machine.rates(&problem);
    if task.is_ranked {
        problem.floor = machine.floor(&problem);
    }
    Ok(problem)
}

fn machine_of(mut machines: impl Iterator<Item = &'static dyn Machine>, task: &Task) -> &'static dyn Machine {
    machines.find(|machine| task.is_for(machine.info())).expect("the machine is listed")
}

fn find_task(
    machines: impl Iterator<Item = &'static dyn Machine> + Clone,
    id: &str,
) -> Result<&'static Task, SetupError> {
    for (machine, support) in machines.clone().filter_map(|machine| Some((machine, machine.own_tasks()?))) {
        if id.split_once(':').is_some_and(|(word, _)| word == support.machine_word) {
            let blank_id = &id[..=support.machine_word.len()];
            return intern(&Task::new(machine.info(), "", "", ""), support, blank_id, &OwnTask::default());
        }
    }
    let tasks = machines.flat_map(|machine| machine.tasks()).copied();
    tasks.clone().find(|task| task.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
        let ids = Vec::from_iter(tasks.map(|task| task.id)).join(", ");
        SetupError(format!("there is no task `{}`; the tasks are {ids}", excerpt(id)))
    })
}

fn task_of(
    machines: impl Iterator<Item = &'static dyn Machine> + Clone,
    setup: &Setup,
) -> Result<&'static Task, SetupError> {
    let task = find_task(machines.clone(), &setup.task)?;
    match setup.own_task.as_deref().zip(machine_of(machines, task).own_tasks()) {
        Some((own, support)) if task.is_own => {
            intern(&Task::new(task.machine, "", "", ""), support, &setup.task, own)
        }
        Some((own, support)) if task.takes_any_program() => intern(task, support, task.id, own),
        None if setup.own_task.is_none() && !task.is_own => Ok(task),
        None if task.is_own => Err(SetupError(format!("the task `{}` needs its file", excerpt(&setup.task)))),
        _ => Err(SetupError(format!("{} has a reference already, and takes no other", task.id))),
    }
}
