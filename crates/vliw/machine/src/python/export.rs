//! Writes any program as a `perf_takehome.py` that runs in the original repository.

use cyclelab_machine::Problem;
use cyclelab_vliw::{Program, json};

/// The text of a `perf_takehome.py` whose `KernelBuilder` gives `program`, for the sizes of a VLIW `problem`.
/// The program goes in as JSON, which Python reads far faster than a literal of that size.
pub(crate) fn export(program: &Program, problem: &Problem) -> String {
    // An apostrophe can only be inside a JSON string, where this spelling cannot end the Python one.
    let program = json::write(program).replace('\'', "\\u0027");
    let arguments = Vec::from_iter(crate::instance(problem, 0).arguments.iter().map(u32::to_string));
    // A walk has the original's four parameters, which its tests may pass by name. An own task has none.
    let parameters = match arguments.len() {
        0 => "",
        1 => "size",
        _ => "forest_height, n_nodes, batch_size, rounds",
    };
    include_str!("perf_takehome.py.in")
        .replace("@PARAMETERS@", parameters)
        .replace("@ARGUMENTS@", &arguments.join(", "))
        // An empty tuple has no comma.
        .replacen("(,)", "()", 2)
        .replace("@PROGRAM@", &program)
}
