//! The things in a project that can be set by name, for `--set` and for sweeps.

use cyclelab_machine::{FUNCTION, Layout, Setup, SetupError, Simulators};
use cyclelab_python::Literal;
use cyclelab_source::{File, Language, Place};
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
    /// The line that setting it changes, if it is written in the source.
    pub place: Option<Place>,
}

impl Knob {
    /// An environment variable that is not set yet.
    pub fn unset_variable(name: String) -> Self {
        Self { kind: KnobKind::Environment, name, value: String::new(), place: None }
    }

    /// Its name, with where it lives.
    pub fn title(&self) -> String {
        match (&self.place, self.kind) {
            (Some(place), _) => format!("{} ({place})", self.name),
            (None, KnobKind::Environment) => format!("{} (environment)", self.name),
            (None, _) => format!("{} (the task's)", self.name),
        }
    }
}

/// Names that describe the machine, and are not the program's to choose.
const MACHINE_CONSTANTS: [&str; 3] = ["VLEN", "SCRATCH_SIZE", "N_CORES"];
/// A larger number is an address, a mask or a hash's constant.
const LARGEST_PLAUSIBLE: f64 = 65_536.0;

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

    /// The knobs that a person is likely to want to sweep: small numbers, switches and words that the program uses.
    pub fn plausible_knobs(&self, simulators: Simulators) -> Vec<Knob> {
        let mut knobs = self.knobs_where(simulators, |literal| !literal.is_unused);
        // A constant that is named for an area of the task's memory is that area's address.
        let layout = simulators
            .for_setup(&self.setup)
            .ok()
            .and_then(|(it, simulator)| simulator.machine().layout(&it));
        let areas = if let Some(Layout::Memory(areas)) = layout { areas } else { Vec::new() };
        let is_address = |knob: &Knob| areas.iter().any(|area| area.name.eq_ignore_ascii_case(&knob.name));
        knobs.retain(|knob| {
            knob.kind == KnobKind::Environment || (self.is_plausible(knob) && !is_address(knob))
        });
        knobs
    }

    fn is_plausible(&self, Knob { name, value, place, .. }: &Knob) -> bool {
        let is_small =
            value.replace('_', "").parse::<f64>().is_ok_and(|number| number.abs() <= LARGEST_PLAUSIBLE);
        let is_choice = is_small || ["True", "False"].contains(&&**value) || value.starts_with(['"', '\'']);
        // This is the text that follows each mention of the name.
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let mentions = self.files.iter().filter_map(File::text).flat_map(|text| {
            let sides = text.match_indices(name).map(|(at, _)| (&text[..at], &text[at + name.len()..]));
            sides
                .filter(|(before, after)| !before.ends_with(is_in_word) && !after.starts_with(is_in_word))
                .map(|(_, after)| after)
        });
        let is_assignment = |after: &&str| {
            let rest = after.trim_start_matches([' ', '+', '-', '*', '|', '^']);
            rest.starts_with('=') && !rest.starts_with("==")
        };
        let (assignments, uses): (Vec<_>, Vec<_>) = mentions.partition(is_assignment);
        // A name in small letters that is assigned again is a counter or a flag.
        let is_variable = name.contains(char::is_lowercase) && assignments.len() > 1;
        let is_own = place.as_ref().is_some_and(|place| !place.file.ends_with("problem.py"));
        is_own && is_choice && !is_variable && !MACHINE_CONSTANTS.contains(&&**name) && !uses.is_empty()
    }

    /// The line of `part`, if it is a slice of one of the files' own text.
    fn place_of(&self, part: &str) -> Option<Place> {
        self.files.iter().find_map(|file| {
            let offset = file.bytes().element_offset(part.as_bytes().first()?)?;
            Some(Place::line(
                &file.name,
                1 + file.bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count() as u32,
            ))
        })
    }

    /// How many of its files come before any task's, whose literals are no knobs of the program.
    fn own_file_count(&self) -> usize {
        self.files.len() - usize::from(self.task_file().is_some_and(|file| Some(file) == self.files.last()))
    }

    /// The kernel that runs, where the setup or the task names it.
    fn running_kernel(&self, simulators: Simulators) -> Option<String> {
        let task = simulators.task_of(&self.setup).ok()?;
        let chosen = Some(self.setup.text(&FUNCTION)).filter(|chosen| !chosen.is_empty());
        chosen.or_else(|| simulators.of(task).machine().usual_function(task, self.entry())).map(str::to_owned)
    }

    fn knobs_where(&self, simulators: Simulators, is_wanted: fn(&Literal) -> bool) -> Vec<Knob> {
        let knob = |kind, name: &str, value: &str| Knob {
            kind,
            name: name.to_owned(),
            value: value.to_owned(),
            place: self.place_of(value),
        };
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
        let Knob { kind, name, value, .. } = knob;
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
