//! `cyclelab convert`: writes a program in another form.

use std::path::PathBuf;

use anyhow::Result;
use cyclelab_catalog::SIMULATORS;
use cyclelab_machine::ToolError;

use crate::input::Input;
use crate::python::PythonOptions;
use crate::{Status, host, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Where to write. Its extension picks the form: .vliw, .json, .py for a perf_takehome.py, or .cu for CUDA with its headers in one file
    #[arg(long)]
    out: PathBuf,
    /// In JSON, wrap the list of bundles in an object that has the scratch names too
    #[arg(long)]
    names: bool,
    #[command(flatten)]
    python: PythonOptions,
}

pub fn run(args: &Args) -> Result<Status> {
    let loaded = args.input.load(&args.python)?;
    args.input.keep_source_from(&args.out)?;
    let language = loaded.language_of(&args.out)?;
    let job = host::prepare(&loaded, &args.python)?;
    let (problem, simulator) = job.problem(SIMULATORS)?;
    let written = match simulator.convert(&problem, job.source(), language, args.names) {
        Err(ToolError::NotBuilt(diagnostics)) => {
            loaded.tell(&diagnostics);
            return Ok(Status::Bad);
        }
        written => written?,
    };
    loaded.tell(&written.warnings);
    output::write(Some(&args.out), written.text)?;
    Ok(Status::Good)
}
