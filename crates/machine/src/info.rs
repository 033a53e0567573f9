//! What a machine has, as plain data. Each of its tasks refers to this.

use cyclelab_source::Language;

use crate::{Form, Section, Setting, Setup};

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
    /// Whether the parameter or setting with this name has any effect, given the rest of a setup. The page
    /// offers only those that do.
    pub is_relevant: fn(&Setup, &str) -> bool,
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
            is_relevant: |_, _| true,
            entry_name: None,
            is_modelled: false,
            is_slow_to_check: false,
            has_loops: false,
            has_packer: false,
            has_python_names: false,
            finds_lines_separately: false,
        }
    }

    /// The settings that change the machine's dimensions.
    pub fn hardware(&self) -> impl Iterator<Item = &'static Setting> + use<> {
        self.settings.iter().filter(|setting| setting.section == Section::Hardware)
    }

    /// The form that is written in `language`, if the machine has one.
    pub fn form(&self, language: Language) -> Option<&'static Form> {
        self.forms.iter().find(|form| form.language == language)
    }
}
