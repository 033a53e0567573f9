//! Other people's programs, from a folder that the person running the benchmark supplies.

use std::path::Path;

use anyhow::Result;
use cyclelab_bench::tree_walk;
use cyclelab_source::File;
use cyclelab_tasks::build;
use cyclelab_vliw::Program;

/// The correct ones among them.
pub fn programs(folder: Option<&Path>) -> Result<Vec<Program>> {
    let Some(folder) = folder else { return Ok(Vec::new()) };
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let (problem, mut programs) = (tree_walk(), Vec::new());
    for path in paths.iter().filter(|path| path.is_file()) {
        let file = File::program(path.to_string_lossy(), std::fs::read(path)?);
        match build(&file, &problem.machine, &problem.constants()).program {
            Some(program) if problem.check(program.clone(), Vec::new()).verdict.is_correct() => {
                programs.push(program)
            }
            _ => eprintln!("{} is not a correct program, so it is left out", path.display()),
        }
    }
    Ok(programs)
}
