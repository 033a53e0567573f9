//! What the VLIW core has: its languages, settings and tools.

use cyclelab_machine::{Form, MachineInfo};
use cyclelab_source::Language::{self, BundleText, Literal, Python};

use crate::settings::SETTINGS;

/// The file name that a solution has in the original take-home's repository.
pub const ENTRY: &str = "perf_takehome.py";

const ANY_LANGUAGE: &[Language] = &[BundleText, Literal, Python];

pub(crate) static INFO: MachineInfo = MachineInfo {
    statement_page: "tasks",
    forms: &[
        Form { language: BundleText, title: "bundle text", file_name: None, sources: ANY_LANGUAGE },
        Form { language: Literal, title: "JSON", file_name: None, sources: ANY_LANGUAGE },
        Form { language: Python, title: ENTRY, file_name: Some(ENTRY), sources: ANY_LANGUAGE },
    ],
    json_keys: &["alu", "valu", "load", "instrs", "scratch_map"],
    settings: SETTINGS,
    entry_name: Some(ENTRY),
    has_loops: true,
    has_packer: true,
    finds_lines_separately: true,
    ..MachineInfo::new("vliw", "VLIW core", &[BundleText, Python])
};
