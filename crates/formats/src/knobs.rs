//! The things in a project that can be set by name, for `--set` and for sweeps.

use cyclelab_machine::{FUNCTION, Setup, SetupError, Simulators};
use cyclelab_python::Literal;
use cyclelab_source::{File, Language};
use serde::{Deserialize, Serialize};

use crate::Project;

/// Where in a project a [`Knob`] lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KnobKind {
    /// A setting of the task.
    Parameter,
    /// A constant of a machine's assembly language.
    Constant,
    /// A `NAME = literal` line of Python.
    Literal,
    /// An environment variable that Python is run with.
    Environment,
}

/// A named value in a project that can be set from outside, as by `--set` or a sweep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Knob {
    /// Where the value lives.
    pub kind: KnobKind,
    /// The name of the parameter, constant or variable.
    pub name: String,
    /// The value as text, as it would be typed or written in the source.
    pub value: String,
}

impl Project {
    /// Makes a project of one of a task's library kernels, with `knobs` set, each given as a name and a
    /// value. It fails if there is no such kernel or knob.
    pub fn from_library(
        simulators: Simulators,
        task: &str,
        kernel: &str,
        knobs: &[(&str, &str)],
    ) -> Result<Self, SetupError> {
        let (task, _) = simulators.for_task(task)?;
        let mut project = Self::new(Setup::new(task.id), vec![task.kernel(kernel)?.file()]);
        for &(name, value) in knobs {
            let knob = project
                .find_knob(simulators, name)
                .ok_or_else(|| SetupError(format!("{kernel} has no `{name}`")))?;
            project.set(simulators, &Knob { value: value.to_owned(), ..knob });
        }
        Ok(project)
    }

    /// Everything that can be set by name, with its present value. The task's parameters come first.
    pub fn knobs(&self, simulators: Simulators) -> Vec<Knob> {
        self.knobs_where(simulators, |_| true)
    }

    /// The knobs that can change the run. Literals of kernels that do not run are left out.
    pub fn effective_knobs(&self, simulators: Simulators) -> Vec<Knob> {
        self.knobs_where(simulators, |literal| !literal.is_unused)
    }

    /// How many of its files come before any task's, whose literals are no knobs of the program.
    fn own_file_count(&self) -> usize {
        self.files.len() - usize::from(self.task_file().is_some_and(|file| Some(file) == self.files.last()))
    }

    /// The kernel that runs, where the setup or the task names it.
    fn running_kernel(&self, simulators: Simulators) -> Option<String> {
        let task = simulators.task_of(&self.setup).ok()?;
        let chosen = Some(self.setup.text(&FUNCTION)).filter(|chosen| !chosen.is_empty());
        chosen.or_else(|| task.machine.usual_function(task, self.entry())).map(str::to_owned)
    }

    fn knobs_where(&self, simulators: Simulators, is_wanted: fn(&Literal) -> bool) -> Vec<Knob> {
        let knob =
            |kind, name: &str, value: &str| Knob { kind, name: name.to_owned(), value: value.to_owned() };
        let mut knobs = Vec::new();
        let Ok(task) = simulators.task_of(&self.setup) else { return knobs };
        for parameter in task.parameters {
            let value = self
                .setup
                .parameters
                .get(parameter.name)
                .cloned()
                .unwrap_or_else(|| parameter.text(parameter.default));
            knobs.push(knob(KnobKind::Parameter, parameter.name, &value));
        }
        if self.language() == Language::Python {
            let literals = cyclelab_python::literals(
                &self.files[..self.own_file_count()],
                self.running_kernel(simulators).as_deref(),
            );
            let literals = literals.into_iter().filter(is_wanted);
            knobs.extend(literals.map(|literal| knob(KnobKind::Literal, literal.name, literal.value)));
            knobs.extend(self.env.iter().map(|(name, value)| knob(KnobKind::Environment, name, value)));
        } else {
            let constants = simulators.of(task).constants(self.entry()).into_iter();
            knobs.extend(constants.map(|(name, value)| knob(KnobKind::Constant, name, value)));
        }
        knobs
    }

    /// The knob that `name` stands for: one spelled exactly so, else a parameter in any letter case.
    pub fn find_knob(&self, simulators: Simulators, name: &str) -> Option<Knob> {
        let knobs = self.knobs(simulators);
        let is_parameter =
            |knob: &&Knob| knob.kind == KnobKind::Parameter && knob.name.eq_ignore_ascii_case(name);
        knobs.iter().find(|knob| knob.name == name).or_else(|| knobs.iter().find(is_parameter)).cloned()
    }

    /// Sets the knob of this kind and name to `knob.value`. A constant or a literal is rewritten in the
    /// source, and nothing changes if the source has no such one.
    pub fn set(&mut self, simulators: Simulators, knob: &Knob) {
        let Knob { kind, name, value } = knob;
        match kind {
            KnobKind::Parameter => _ = self.setup.parameters.insert(name.clone(), value.clone()),
            KnobKind::Environment => _ = self.env.insert(name.clone(), value.clone()),
            KnobKind::Literal => {
                let running = self.running_kernel(simulators);
                let count = self.own_file_count();
                cyclelab_python::set_literal(&mut self.files[..count], running.as_deref(), name, value);
            }
            KnobKind::Constant => {
                if let Ok((_, simulator)) = simulators.for_task(&self.setup.task)
                    && let Some(text) = simulator.with_constant(self.entry(), name, value)
                {
                    self.files[0] = File::from_text(&self.entry().name, text);
                }
            }
        }
    }
}
