//! The things in a project that can be set by name, for `--set` and for sweeps.

use cyclelab_source::{File, Language};
use serde::{Deserialize, Serialize};

use crate::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KnobKind {
    /// A size of the task.
    Parameter,
    /// A constant of bundle text.
    Constant,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Knob {
    pub kind: KnobKind,
    pub name: String,
    pub value: String,
}

impl Project {
    pub fn knobs(&self) -> Vec<Knob> {
        let knob =
            |kind, name: &str, value: &str| Knob { kind, name: name.to_owned(), value: value.to_owned() };
        let mut knobs = Vec::new();
        if let (Language::BundleText, Some(text)) = (self.language(), self.entry().text()) {
            knobs.extend(
                cyclelab_vliw_asm::constants(text)
                    .into_iter()
                    .map(|(name, value)| knob(KnobKind::Constant, name, value)),
            );
        }
        for parameter in cyclelab_tasks::find(&self.setup.task).map_or(&[][..], |task| task.parameters) {
            let value = self
                .setup
                .parameters
                .get(parameter.name)
                .cloned()
                .unwrap_or_else(|| parameter.default.to_string());
            knobs.push(knob(KnobKind::Parameter, parameter.name, &value));
        }
        knobs
    }

    /// The knob that `name` stands for: one spelled exactly so, else a parameter in any letter case.
    pub fn find_knob(&self, name: &str) -> Option<Knob> {
        let knobs = self.knobs();
        let is_parameter =
            |knob: &&Knob| knob.kind == KnobKind::Parameter && knob.name.eq_ignore_ascii_case(name);
        knobs.iter().find(|knob| knob.name == name).or_else(|| knobs.iter().find(is_parameter)).cloned()
    }

    /// Gives a knob of this project the value that it carries.
    pub fn set(&mut self, knob: &Knob) {
        let Knob { kind, name, value } = knob;
        match kind {
            KnobKind::Parameter => _ = self.setup.parameters.insert(name.clone(), value.clone()),
            KnobKind::Constant => {
                if let Some(text) =
                    self.entry().text().and_then(|text| cyclelab_vliw_asm::set_constant(text, name, value))
                {
                    self.files[0] = File::from_text(&self.entry().name, text);
                }
            }
        }
    }
}
