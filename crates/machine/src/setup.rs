//! How a program is to be run, as a person chose it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Control, OwnTask, Parameter, Section, Setting, Task, Value};

/// The cycles after which a run is stopped, unless the person sets another limit.
pub const DEFAULT_CYCLE_LIMIT: u64 = 50_000_000;

/// A task and the settings to run it with, as a person chose them. [`Problem::new`](crate::Problem::new)
/// checks them.
///
/// Its own serialisation is for messages within the page. Drafts and links store it in the shape that
/// `cyclelab_formats` gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The task's id, in any letter case.
    pub task: String,
    /// The task's parameters that differ from their defaults, by name, with their values as typed.
    pub parameters: BTreeMap<String, String>,
    /// The machine's settings that differ from their defaults, by name.
    pub settings: BTreeMap<String, Value>,
    /// The cycles after which a run is stopped as unfinished.
    pub cycle_limit: u64,
    /// The seed that the random inputs are made from.
    pub seed: u64,
    /// The description of the task, if that is a person's own, or if the program says itself what is right.
    pub own_task: Option<Box<OwnTask>>,
}

impl Setup {
    /// The default settings for the task with this id. The id is not checked here.
    pub fn new(task: &str) -> Self {
        Self {
            task: task.to_owned(),
            parameters: BTreeMap::new(),
            settings: BTreeMap::new(),
            cycle_limit: DEFAULT_CYCLE_LIMIT,
            seed: 0,
            own_task: None,
        }
    }

    /// The same task, with everything else as its author left it.
    pub fn reset(&self, task: &Task) -> Self {
        let mut setup = Self { own_task: self.own_task.clone(), ..Self::new(&self.task) };
        for (name, typed) in self.own_task.iter().flat_map(|own| &own.settings) {
            _ = setup.set_hardware(task, name, typed);
        }
        setup
    }

    /// Changes the parameter or the machine's dimension called `name`. It gives `None` if there is no such thing,
    /// or if a dimension is not given a whole number.
    pub fn set_hardware(&mut self, task: &Task, name: &str, typed: &str) -> Option<()> {
        if let Some(parameter) = task.parameters.iter().find(|it| it.name == name) {
            self.set_parameter(task, parameter, typed.to_owned());
        } else {
            let mut settings = task.machine.info().settings.iter();
            let setting = settings.find(|it| it.name == name && it.section == Section::Hardware)?;
            self.set(setting, Value::Number(typed.parse().ok()?));
        }
        Some(())
    }

    /// Changes a setting. One that is put back to its default is forgotten, so that equal setups compare equal.
    pub fn set(&mut self, setting: &Setting, value: Value) {
        if value == setting.default_value() {
            self.settings.remove(setting.name);
        } else {
            self.settings.insert(setting.name.to_owned(), value);
        }
    }

    /// The value of a setting that takes a number.
    pub fn number(&self, setting: &Setting) -> u32 {
        match (self.settings.get(setting.name), &setting.control) {
            (Some(&Value::Number(number)), _) | (_, &Control::Number { default: number }) => number,
            _ => 0,
        }
    }

    /// The value of a setting that takes a choice or a function's name.
    pub fn text(&self, setting: &Setting) -> &str {
        match (self.settings.get(setting.name), &setting.control) {
            (Some(Value::Text(text)), _) => text.trim(),
            (_, Control::Choice { default, .. }) => default,
            _ => "",
        }
    }

    /// The value of a setting that takes a list.
    pub fn list(&self, setting: &Setting) -> &[String] {
        match self.settings.get(setting.name) {
            Some(Value::List(words)) => words,
            _ => &[],
        }
    }

    /// Changes one of `task`'s parameters to what a person typed, where nothing stands for the default. Any
    /// parameter that the change makes irrelevant goes back to its default.
    pub fn set_parameter(&mut self, task: &Task, parameter: &Parameter, typed: String) {
        if typed.is_empty() || typed == parameter.text(parameter.default) {
            self.parameters.remove(parameter.name);
        } else {
            self.parameters.insert(parameter.name.to_owned(), typed);
        }
        for other in task.parameters {
            if !task.machine.is_relevant(self, other.name) {
                self.parameters.remove(other.name);
            }
        }
    }
}
