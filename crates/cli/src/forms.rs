//! The forms in which a VLIW program can be written to a file.

use std::path::Path;

use anyhow::{Result, bail};
use cyclelab_tasks::Problem;
use cyclelab_vliw::{Program, json};

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// By the extension of `out`. It is chosen first, so that a bad name is refused before any work.
pub fn writer(out: &Path, has_names: bool) -> Result<fn(&Program, &Problem) -> String> {
    Ok(match extension(out).as_str() {
        "vliw" => |program, problem| cyclelab_vliw_asm::print(program, &problem.machine),
        "json" if has_names => |program, _| json::write(program),
        "json" => |program, _| json::write_bundles(program),
        "py" => cyclelab_python::export,
        _ => bail!("--out must end in .vliw, .json or .py"),
    })
}
