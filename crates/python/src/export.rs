//! Writes any program as a `perf_takehome.py` that runs in the original repository.

use cyclelab_tasks::Problem;
use cyclelab_vliw::{Program, json};

use crate::request::builder_arguments;

/// The program goes in as JSON, which Python reads far faster than a literal of that size.
pub fn export(program: &Program, problem: &Problem) -> String {
    // An apostrophe can only be inside a JSON string, where this spelling cannot end the Python one.
    let program = json::write(program).replace('\'', "\\u0027");
    let arguments = builder_arguments(problem).map(|size| size.to_string()).join(", ");
    include_str!("../templates/perf_takehome.py.in")
        .replace("@ARGUMENTS@", &arguments)
        .replace("@PROGRAM@", &program)
}
