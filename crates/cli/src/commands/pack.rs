//! `cyclelab pack`: reschedules a program into fewer bundles.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cyclelab_source::words::{count, grouped};
use cyclelab_tasks::PACKING_STEPS;
use serde_json::json;

use crate::builder::Builder;
use crate::input::Input;
use crate::{Status, forms, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Where to write. Its extension picks the form: .vliw, .json, or .py for a perf_takehome.py
    #[arg(long)]
    out: PathBuf,
    /// How long to search, in operations placed. With 0, it only schedules
    #[arg(long, value_name = "N", default_value_t = PACKING_STEPS)]
    steps: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    builder: Builder,
}

pub fn run(args: &Args) -> Result<Status> {
    let (loaded, write) = (args.input.load()?, forms::writer(&args.out, false)?);
    let problem = &loaded.problem;
    ensure!(
        !problem.task.is_tile(),
        "{} runs on the tile machine, which has no bundles to pack",
        problem.task.id
    );
    args.input.keep_source_from(&args.out)?;
    let Some(program) = args.builder.program(&loaded)? else {
        args.json.then(|| output::print_json(&json!({ "error": "the program does not build" })));
        return Ok(Status::Bad);
    };
    let packed = problem.pack(&program, args.steps).unwrap_or_else(|cause| {
        output::tell(&format!("The program is left as it is: {cause}."));
        program.clone()
    });
    output::write(Some(&args.out), write(&packed, problem))?;
    let [before, after] = [program, packed].map(|program| problem.check(program, Vec::new()).verdict);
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
