//! `cyclelab exec`: runs a program on a given memory, with no task.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cyclelab_catalog::SIMULATORS;
use cyclelab_machine::{Execution, ToolError};
use cyclelab_run::report;
use cyclelab_source::Diagnostic;
use cyclelab_source::literal::Reader;
use cyclelab_source::words::{count, grouped};
use serde_json::{Map, json};

use crate::files::read_text;
use crate::input::Input;
use crate::python::PythonOptions;
use crate::{Status, host, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The memory: a JSON list of 32-bit words
    #[arg(long, value_name = "MEM.json")]
    mem: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    python: PythonOptions,
}

pub fn run(args: &Args) -> Result<Status> {
    let loaded = args.input.load(&args.python)?;
    let memory = read_memory(&args.mem)?;
    let fail = |fault: &str, diagnostics: &[Diagnostic]| {
        let first = &diagnostics[0];
        let json = json!({ "fault": fault, "bundle": first.bundle, "message": first.to_string() });
        output::answer(args.json, &json, || report::diagnostics(&loaded.project, diagnostics));
        Ok(Status::Bad)
    };
    let job = host::prepare(&loaded, &args.python)?;
    let (prepared, simulator) = job.problem(SIMULATORS)?;
    let Execution { cycles, memory, registers, traced } =
        match simulator.execute(&prepared, job.source(), memory) {
            Err(ToolError::NotBuilt(diagnostics)) => return fail("does not build", &diagnostics),
            Err(ToolError::Fault { name, error }) => return fail(name, &[*error]),
            execution => execution?,
        };
    if args.json {
        let scratch =
            Map::from_iter(registers.iter().map(|word| (word.address.to_string(), json!(word.value))));
        output::print_json(
            &json!({ "cycles": cycles, "mem": memory, "scratch": scratch, "trace_buf": traced }),
        );
    } else {
        let scratch =
            Vec::from_iter(registers.iter().map(|word| format!("{}: {}", word.name, word.value))).join(", ");
        let cycles = count(cycles, "cycle");
        output::print(&format!("{cycles}\nmem {memory:?}\nscratch {{{scratch}}}\ntrace_buf {traced:?}"));
    }
    Ok(Status::Good)
}

fn read_memory(path: &Path) -> Result<Vec<u32>> {
    let file = read_text(path)?;
    let text = file.text().map_or("", |text| text);
    let (mut reader, mut words) = (Reader::new(text), Vec::new());
    let read = reader.list(|reader| {
        let mut start = reader.clone();
        let word = reader.scalar_or_skip()?.and_then(|word| u32::try_from(word.integer()?).ok());
        let not_a_word = || {
            start.error(format!("word {} is not a whole number from 0 to {}", words.len(), grouped(u32::MAX)))
        };
        word.ok_or_else(not_a_word).map(|word| words.push(word))
    });
    read.and_then(|()| reader.finish()).map_err(|error| error.diagnostic(&file.name, text))?;
    Ok(words)
}
