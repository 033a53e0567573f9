//! The one call through which a Python script runs a kernel on its own arrays.
//!
//! A request is a line of JSON, a line with the program, then each input's cells. The reply is a line of
//! JSON, then each output's cells. A cell is one element in 4 little-endian bytes.

use cyclelab_source::Diagnostic;
use serde::Deserialize;
use serde_json::json;

use crate::{Program, Role, Schedule, Target, execute};

#[derive(Deserialize)]
struct Request {
    #[serde(flatten)]
    target: Target,
    wants_values: bool,
    /// Whether the program is only what has been recorded so far, and its result is a register that a loop needs.
    #[serde(default)]
    is_unfinished: bool,
    /// The seed of the inputs, if the request does not hold them.
    seed: Option<u64>,
}

/// Runs the kernel in `request`, and gives a reply with its modelled time and, if asked for, its outputs. On
/// any failure the reply is only a line of JSON, whose `error` is the diagnostic.
/// `random_inputs` makes the cells of a program's inputs from a seed.
pub fn answer(request: &[u8], random_inputs: RandomInputs) -> Vec<u8> {
    run(request, random_inputs)
        .unwrap_or_else(|error| format!("{}\n", json!({ "error": error })).into_bytes())
}

type RandomInputs = fn(&Program, u64) -> Vec<Vec<f32>>;

fn run(request: &[u8], random_inputs: RandomInputs) -> Result<Vec<u8>, Box<Diagnostic>> {
    let mut parts = request.splitn(3, |&byte| byte == b'\n');
    let [head, program, mut cells] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let Request { target, wants_values, is_unfinished, seed } = serde_json::from_slice(head)
        .map_err(|error| Diagnostic::error("malformed-program", error.to_string()))?;
    let read = if is_unfinished { Program::unfinished } else { Program::from_json };
    let program = read("the kernel", &String::from_utf8_lossy(program))?;
    let microseconds = Schedule::new(&program, target)?.nanoseconds / 1000.0;
    let inputs = program.inputs().map(|site| {
        let own = cells.split_off(..(4 * u64::from(site.elements)).min(cells.len() as u64) as usize);
        let mut floats = bytemuck::pod_collect_to_vec(own.unwrap_or_default());
        site.dtype.round_floats(&mut floats);
        floats
    });
    let inputs = || seed.map_or_else(|| inputs.collect(), |seed| random_inputs(&program, seed));
    let computed = wants_values.then(|| execute(&program, inputs(), &mut |_| {})).transpose()?;

    let outputs = program.outputs.iter().map(|output| {
        let site = program.site(output.tensor);
        json!({ "shape": output.shape(), "dtype": site.dtype, "argument": (site.role == Role::Input).then_some(output.tensor) })
    });
    let printed = computed.as_ref().map_or("", |computed| &computed.printed);
    let head = json!({ "error": null, "microseconds": microseconds, "printed": printed, "outputs": Vec::from_iter(outputs) });
    let mut reply = format!("{head}\n").into_bytes();
    for array in computed.iter().flat_map(|it| &it.outputs) {
        reply.extend(bytemuck::cast_slice(&array.cells));
    }
    Ok(reply)
}
