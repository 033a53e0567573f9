//! `cyclelab run`: builds, checks and explains a program.

use std::path::PathBuf;

use anyhow::Result;
use cyclelab_catalog::CATALOG;
use cyclelab_run::report::Report;
use cyclelab_trace::{Unfolded, chrome};

use crate::host::Terminal;
use crate::input::Input;
use crate::python::PythonOptions;
use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// How much of each idea to give away
    #[arg(long, default_value = "where", value_parser = ["where", "what", "how"])]
    advice: String,
    /// Write the trace in Chrome's format, which Perfetto opens
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    python: PythonOptions,
}

pub fn run(args: &Args) -> Result<Status> {
    args.trace.iter().try_for_each(|trace| args.input.keep_source_from(trace))?;
    let loaded = args.input.load(&args.python)?;
    let mut host = Terminal::new(&loaded, &args.python);
    host.is_for_a_person = !args.json;
    host.wants_trace = args.trace.is_some();
    let verdict =
        pollster::block_on(cyclelab_run::run(&mut host, CATALOG, loaded.project.clone(), loaded.goal))?;

    let (report, recorded) =
        Report::new(&loaded.problem, verdict, host.steps.take_last(), host.times(), host.wants_trace);
    if let Some((path, recorded)) = args.trace.as_ref().zip(recorded) {
        output::write(Some(path), chrome::export(&*recorded))?;
    }
    if args.json {
        output::print_json(&report.to_json());
    } else {
        let unfolded = match args.advice.as_str() {
            "where" => Unfolded::Where,
            "what" => Unfolded::What,
            _ => Unfolded::How,
        };
        for section in report.sections(&loaded.project, unfolded) {
            output::print(&format!("\n{section}"));
        }
    }
    Ok(Status::of(!report.verdict.outcome.is_failure()))
}
