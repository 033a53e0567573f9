//! A setup that has been checked: a task at a size, on a machine.

use std::sync::Arc;

use cyclelab_source::words::{excerpt, grouped};
use cyclelab_trace::Timebase;

use crate::{Cases, Milestone, OwnTask, Parameter, Setup, SetupError, Task};

/// A [`Setup`] that has been checked: a task at a size, on a machine. Programs are built and run for one.
#[derive(Clone)]
pub struct Problem {
    /// The task to be solved.
    pub task: &'static Task,
    /// The setup that the problem was made from.
    pub setup: Setup,
    /// The value of each of the task's parameters, in their order.
    values: Vec<u32>,
    /// What an own task checks a program on. It is `None` until the task's file has been run.
    pub cases: Option<Arc<Cases>>,
    /// The clock and the peak rates of the hardware, if the problem's machine models time.
    pub rates: Option<Rates>,
    /// The cycles that the task's own work needs with these parameters, if the task states them.
    pub floor: Option<Floor>,
}

/// The cycles that a task's own work needs, whatever the kernel.
#[derive(Clone)]
pub struct Floor {
    /// The least cycles for the usual method, with its limiting engines always at their peak.
    pub cycles: u64,
    /// How `cycles` is worked out, such as "8,192 words to load, at 16 a cycle".
    pub working: String,
    /// The cycles that no method at all can go below, if known. A server refuses a lower score. A floor that
    /// counts one method's arithmetic is no such limit.
    pub physical_limit: Option<u64>,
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

impl Problem {
    /// Reads a setup for `task`. It fails on a parameter or setting that is unknown or has an invalid value.
    /// [`Catalog::problem`](crate::Catalog::problem) also applies the machine's own rules, and adds the rates and
    /// the floor.
    pub fn parse(task: &'static Task, setup: &Setup) -> Result<Self, SetupError> {
        for name in setup.parameters.keys() {
            if task.parameters.iter().all(|known| known.name != name) {
                return Err(SetupError(format!("{} has no parameter `{}`", task.id, excerpt(name))));
            }
        }
        let machine = task.machine;
        for (name, value) in &setup.settings {
            let cause = match machine.settings.iter().find(|known| known.name == name) {
                Some(setting) if setting.takes(value) => continue,
                Some(_) => "cannot take that value for",
                None => "has no setting",
            };
            let (task, machine, name) = (task.id, machine.name, excerpt(name));
            return Err(SetupError(format!("{task} runs on the {machine}, which {cause} `{name}`")));
        }
        let value = |parameter: &Parameter| {
            setup.parameters.get(parameter.name).map_or(Ok(parameter.default), |typed| parameter.parse(typed))
        };
        let values = task.parameters.iter().map(value).collect::<Result<_, _>>()?;
        Ok(Self { task, setup: setup.clone(), values, cases: None, rates: None, floor: None })
    }

    /// Each of the task's parameters with its value: a size, or a choice's index.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static Parameter, u32)> {
        self.task.parameters.iter().zip(self.values.iter().copied())
    }

    /// The value of a parameter: a size, or a choice's index. Panics if the task has no such parameter.
    pub fn value(&self, name: &str) -> u32 {
        self.parameters().find(|(parameter, _)| parameter.name == name).expect("the task has the parameter").1
    }

    /// The name of a parameter's chosen value. Panics if the task has no such parameter, or if it is a size.
    pub fn choice(&self, name: &str) -> &'static str {
        let found = self.parameters().find(|(parameter, _)| parameter.name == name);
        let (parameter, value) = found.expect("the task has the parameter");
        parameter.choices[value as usize]
    }

    /// The seed of the problem's input number `index`.
    pub fn input_seed(&self, index: u32) -> u64 {
        self.setup.seed.wrapping_mul(1 << 16).wrapping_add(index.into())
    }

    /// What a cycle of a score stands for, so that it can be written with its unit. A modelled one is written as
    /// a time.
    pub fn timebase(&self) -> Timebase {
        self.rates.map_or(Timebase::Cycles, |rates| Timebase::Modelled(1.0 / rates.gigahertz))
    }

    /// Each setting that keeps this problem from being scored, such as `batch 8`. If there are none, a
    /// correct run's cycles are a score.
    pub fn unscored_reasons(&self) -> Vec<String> {
        let sizes = self.parameters().filter(|(parameter, value)| !parameter.is_scored(*value));
        let scored = self.task.usual_setup(&self.setup);
        let hardware = self.task.machine.hardware().filter(|it| self.setup.number(it) != scored.number(it));
        let hardware =
            hardware.map(|setting| format!("{} {}", setting.label, grouped(self.setup.number(setting))));
        sizes.map(|(parameter, value)| parameter.label(value)).chain(hardware).collect()
    }

    /// Whether a program for `other` is one for this problem too: they have the same task, sizes and machine.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.task == other.task
            && self.values == other.values
            && self.task.machine.hardware().all(|it| self.setup.number(it) == other.setup.number(it))
    }

    /// The description of its task, if that is a person's own.
    pub fn own_task(&self) -> Option<&OwnTask> {
        self.setup.own_task.as_deref()
    }

    /// The parts of its leaderboard's name, such as `trn1` and `fp16`: one for each parameter that has
    /// boards.
    pub fn board(&self) -> Vec<String> {
        let ranked = self.parameters().filter(|(parameter, _)| !parameter.boards.is_empty());
        ranked.map(|(parameter, value)| parameter.label(value)).collect()
    }

    /// The milestones of this problem's board, the easiest first. If the task has no baseline and the board
    /// no published figure, it also gets two goals that follow from its floor.
    pub fn milestones(&self) -> Vec<Milestone> {
        let board = self.board();
        let is_on_board =
            |milestone: &Milestone| milestone.board.iter().all(|part| board.iter().any(|own| own == part));
        let mut milestones: Vec<_> = self.task.milestones.iter().copied().filter(is_on_board).collect();
        if let Some(Rates { gigahertz, .. }) = self.rates.filter(|_| self.task.is_own) {
            // Its figures are nanoseconds.
            milestones.iter_mut().for_each(|it| it.cycles = (it.cycles as f64 * gigahertz).round() as u64);
        }
        // Such a task has too many boards to list goals for each. Ours must not hide a course's limits.
        let needs_goals =
            self.task.baseline.is_none() && milestones.iter().all(|milestone| !milestone.is_published);
        if let Some(Floor { cycles, .. }) = self.floor.as_ref().filter(|_| needs_goals) {
            for goal in [
                Milestone::goal(2 * cycles, "Within twice the floor"),
                Milestone::goal(cycles + cycles / 4, "Within 25% of the floor"),
            ] {
                milestones.insert(milestones.partition_point(|other| other.cycles > goal.cycles), goal);
            }
        }
        milestones
    }

    /// The hardest milestone that `score` beats, and the next one to go for. With no score, both are `None`.
    pub fn milestones_around(&self, score: Option<u64>) -> [Option<Milestone>; 2] {
        let (Some(score), milestones) = (score, self.milestones()) else { return [None; 2] };
        let (beaten, ahead) =
            milestones.split_at(milestones.partition_point(|milestone| score < milestone.cycles));
        [beaten.last().copied(), ahead.first().copied()]
    }
}
