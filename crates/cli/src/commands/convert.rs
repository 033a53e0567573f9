//! `cyclelab convert`: writes a program in another form.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cyclelab_source::Language;

use crate::builder::Builder;
use crate::input::{Input, Loaded};
use crate::{Status, forms, output, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Where to write. Its extension picks the form: .vliw, .json, or .py for a perf_takehome.py
    #[arg(long)]
    out: PathBuf,
    /// In JSON, wrap the list of bundles in an object that has the scratch names too
    #[arg(long)]
    names: bool,
    #[command(flatten)]
    builder: Builder,
}

pub fn run(args: &Args) -> Result<Status> {
    let loaded = args.input.load()?;
    let Loaded { project, problem, .. } = &loaded;
    args.input.keep_source_from(&args.out)?;
    if problem.task.is_tile() {
        ensure!(
            forms::extension(&args.out) == "json" && project.language() == Language::Python,
            "a tile kernel converts only from .py to .json"
        );
        return convert_kernel(args, &loaded);
    }
    let write = forms::writer(&args.out, args.names)?;
    let Some(program) = args.builder.program(&loaded)? else { return Ok(Status::Bad) };
    output::write(Some(&args.out), write(&program, problem))?;
    Ok(Status::Good)
}

fn convert_kernel(args: &Args, loaded: &Loaded) -> Result<Status> {
    match args.builder.tile_program(loaded)? {
        Ok(program) => output::write(Some(&args.out), &program).map(|()| Status::Good),
        Err(diagnostics) => {
            output::tell(&report::diagnostics(&loaded.project, &diagnostics));
            Ok(Status::Bad)
        }
    }
}
