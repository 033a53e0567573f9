//! `cyclelab pack`: reschedules a program into fewer bundles.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cyclelab_catalog::SIMULATORS;
use cyclelab_machine::{Packed, ToolError};
use cyclelab_source::words::{count, grouped};
use serde_json::json;

use crate::input::Input;
use crate::python::PythonOptions;
use crate::{Status, host, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Where to write. Its extension picks the form: .vliw, .json, or .py for a perf_takehome.py
    #[arg(long)]
    out: PathBuf,
    /// How long to search, in operations placed. With 0, it only schedules [default: 40000000]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    python: PythonOptions,
}

pub fn run(args: &Args) -> Result<Status> {
    let loaded = args.input.load(&args.python)?;
    let problem = &loaded.problem;
    let machine = problem.task.machine.info();
    ensure!(
        machine.has_packer,
        "{} runs on the {}, which has no bundles to pack",
        problem.task.id,
        machine.name
    );
    let language = loaded.language_of(&args.out)?;
    args.input.keep_source_from(&args.out)?;
    let job = host::prepare(&loaded, &args.python)?;
    let (prepared, simulator) = job.problem(SIMULATORS)?;
    let packed = simulator.pack(&prepared, job.source(), args.steps, language, false);
    let Packed { program, refusal, before, after } = match packed {
        Err(ToolError::NotBuilt(diagnostics)) => {
            loaded.tell(&diagnostics);
            args.json.then(|| output::print_json(&json!({ "error": "the program does not build" })));
            return Ok(Status::Bad);
        }
        packed => packed?,
    };
    loaded.tell(&program.warnings);
    if let Some(cause) = refusal {
        output::tell(&format!("The program is left as it is: {cause}."));
    }
    output::write(Some(&args.out), program.text)?;
    match (args.json, before.cycles.zip(after.cycles)) {
        (true, _) => output::print_json(
            &json!({ "cycles_before": before.cycles, "cycles": after.cycles, "correct": after.is_correct() }),
        ),
        (_, Some((from, to))) => output::print(&format!(
            "{}, from {} to {}",
            after.outcome.title(),
            grouped(from),
            count(to, "cycle")
        )),
        (_, None) => output::print(after.outcome.title()),
    }
    Ok(Status::Good)
}
