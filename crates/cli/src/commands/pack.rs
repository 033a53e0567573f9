//! `cyclelab pack`: reschedules a program into fewer bundles.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cyclelab_catalog::SIMULATORS;
use cyclelab_formats::schedule_name;
use cyclelab_machine::{PackRequest, Packed, ToolError};
use cyclelab_source::Diagnostic;
use cyclelab_source::words::{count, grouped};
use serde_json::json;

use crate::input::Input;
use crate::python::PythonOptions;
use crate::{Status, host, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Write the packed program here, as .vliw, .json, or .py for a perf_takehome.py [default: keep the source, and save its schedule beside it]
    #[arg(long)]
    out: Option<PathBuf>,
    /// Let the packer choose between valu and alu, and among the ways to make a constant
    #[arg(long)]
    engines: bool,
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
    let task = loaded.problem.task;
    let machine = task.machine;
    // The simulator would refuse too, but only once the program had been built and --out had been checked.
    ensure!(machine.has_packer, "{} runs on the {}, which has no bundles to pack", task.id, machine.name);
    let language = args.out.as_deref().map(|out| loaded.language_of(out)).transpose()?;
    let beside = loaded.home.as_ref().map(|home| home.join(schedule_name(&loaded.project.entry().name)));
    let out = args.out.clone().or(beside);
    let out = out.context("a link or a zip has no folder to keep a schedule in; give --out")?;
    args.input.keep_source_from(&out)?;
    let job = host::prepare(&loaded, &args.python)?;
    let (prepared, simulator) = job.problem(SIMULATORS)?;
    let request = PackRequest { steps: args.steps, chooses_engines: args.engines, language };
    let packed = match simulator.pack(&prepared, job.source(), request) {
        Err(ToolError::NotBuilt(diagnostics)) => {
            loaded.tell(&diagnostics);
            if args.json {
                output::print_json(&json!({ "error": "the program does not build" }));
            }
            return Ok(Status::Bad);
        }
        packed => packed?,
    };
    loaded.tell(&packed.warnings);
    if let Some(cause) = &packed.refusal {
        output::tell(&format!("The program is left as it is: {cause}."));
    }
    if language.is_some() {
        output::write(Some(&out), &packed.text)?;
    } else if let Some(schedule) = &packed.schedule {
        output::write(Some(&out), schedule)?;
        output::tell(&format!(
            "The schedule is in {}, and is used whenever it fits the source.",
            out.display()
        ));
    }
    let Packed { before, after, obstacles, .. } = &packed;
    if args.json {
        let obstacle = |it: &Diagnostic| json!({ "code": it.code, "message": it.message, "file": it.place().map(|it| &it.file), "line": it.place().map(|it| it.line) });
        let obstacles = Vec::from_iter(obstacles.iter().map(obstacle));
        output::print_json(
            &json!({ "cycles_before": before.cycles, "cycles": after.cycles, "correct": after.is_correct(), "obstacles": obstacles }),
        );
        return Ok(Status::Good);
    }
    let cycles = before.cycles.zip(after.cycles);
    let change = cycles.map(|(from, to)| format!(", from {} to {}", grouped(from), count(to, "cycle")));
    output::print(&format!("{}{}", after.outcome.title(), change.unwrap_or_default()));
    packed.limit().inspect(|limit| output::tell(limit));
    if !before.is_correct() {
        output::tell("The kernel fails as it is written too. Packing never changes what it computes.");
        loaded.tell(&before.diagnostics);
    }
    loaded.tell(obstacles);
    Ok(Status::Good)
}
