//! What the NeuronCore has: its language, settings and tools.

use cyclelab_machine::{Form, MachineInfo};
use cyclelab_neuron::FORMAT_KEY;
use cyclelab_source::Language;

use crate::settings::{SETTINGS, is_relevant};

pub(crate) static INFO: MachineInfo = MachineInfo {
    statement_page: "tile-tasks",
    profiler: "Neuron Explorer",
    forms: &[Form {
        language: Language::Literal,
        title: "a tile program",
        file_name: Some("tile-program.json"),
        sources: &[Language::Python],
    }],
    json_keys: &[FORMAT_KEY],
    settings: SETTINGS,
    is_relevant,
    is_modelled: true,
    is_slow_to_check: true,
    has_python_names: true,
    ..MachineInfo::new("tile", "NeuronCore", &[Language::Python])
};
