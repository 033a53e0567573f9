use std::path::PathBuf;

use anyhow::{Result, bail};
use cyclelab_vliw::{Program, json};

use crate::input::Input;
use crate::{Status, builder, output, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Where to write. Its extension picks the form: .vliw or .json
    #[arg(long)]
    out: PathBuf,
    /// In JSON, wrap the list of bundles in an object that has the scratch names too
    #[arg(long)]
    names: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, problem) = args.input.load()?;
    let extension = args.out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let write: &dyn Fn(&Program) -> String = match extension.as_str() {
        "vliw" => &|program| cyclelab_vliw_asm::print(program, &problem.machine),
        "json" if args.names => &json::write,
        "json" => &json::write_bundles,
        _ => bail!("--out must end in .vliw or .json"),
    };
    let built = builder::build(&project, &problem)?.built;
    if !built.diagnostics.is_empty() {
        output::tell(&report::diagnostics(&project, &built.diagnostics));
    }
    let Some(program) = built.program else { return Ok(Status::Bad) };
    output::write(Some(&args.out), &write(&program))?;
    Ok(Status::Good)
}
