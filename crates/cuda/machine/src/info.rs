//! What the GPU has: its language, settings and tools.

use cyclelab_machine::{Form, MachineInfo};
use cyclelab_source::Language;

use crate::settings::LAUNCH;

pub(crate) static INFO: MachineInfo = MachineInfo {
    statement_page: "cuda-tasks",
    profiler: "Nsight Compute",
    forms: &[Form {
        language: Language::Cuda,
        title: "one file, with its headers",
        file_name: None,
        sources: &[Language::Cuda],
    }],
    settings: &[LAUNCH],
    is_modelled: true,
    is_slow_to_check: true,
    ..MachineInfo::new("cuda", "CUDA GPU", &[Language::Cuda])
};
