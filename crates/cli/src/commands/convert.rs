use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use cyclelab_source::Language;
use cyclelab_vliw::{Program, json};

use crate::builder::Builder;
use crate::input::{Input, Loaded};
use crate::{Status, output, report};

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
    let extension = args.out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if problem.task.is_tile() {
        ensure!(
            extension == "json" && project.language() == Language::Python,
            "a tile kernel converts only from .py to .json"
        );
        return convert_kernel(args, &loaded);
    }
    let write: &dyn Fn(&Program) -> String = match extension.as_str() {
        "vliw" => &|program| cyclelab_vliw_asm::print(program, &problem.machine),
        "json" if args.names => &json::write,
        "json" => &json::write_bundles,
        "py" => &|program| cyclelab_python::export(program, problem),
        _ => bail!("--out must end in .vliw, .json or .py"),
    };
    let built = args.builder.build(&loaded)?.built;
    if !built.diagnostics.is_empty() {
        output::tell(&report::diagnostics(project, &built.diagnostics));
    }
    let Some(program) = built.program else { return Ok(Status::Bad) };
    output::write(Some(&args.out), &write(&program))?;
    Ok(Status::Good)
}

/// Writes the program for the shape that is timed.
fn convert_kernel(args: &Args, loaded: &Loaded) -> Result<Status> {
    let recorded = args.builder.record(loaded)?;
    if let Err(verdict) = loaded.problem.time(recorded.built) {
        output::tell(&report::diagnostics(&loaded.project, &verdict.diagnostics));
        return Ok(Status::Bad);
    }
    let programs = recorded.python.unwrap_or_default().program;
    output::write(Some(&args.out), programs.lines().next().unwrap_or_default()).map(|()| Status::Good)
}
