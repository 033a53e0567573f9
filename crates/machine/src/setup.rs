//! How a program is to be run, as a person chose it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Control, OwnTask, Setting, Value};

/// The cycles after which a run is stopped, unless the person sets another limit.
pub const DEFAULT_CYCLE_LIMIT: u64 = 50_000_000;

/// A task and the settings to run it with, as a person chose them.
/// [`Catalog::problem`](crate::Catalog::problem) checks them.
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
}
