//! Other people's programs, from a folder that the person running the benchmark supplies.

use std::path::Path;

use anyhow::Result;
use cyclelab_bench::{program, tree_walk, verdict};
use cyclelab_machine::{Problem, Source, Stopwatch};
use cyclelab_source::File;
use cyclelab_vliw::Program;
use cyclelab_vliw_machine::{ENTRY, build};

/// The correct ones among them.
pub fn programs(folder: Option<&Path>) -> Result<Vec<Program>> {
    let Some(folder) = folder else { return Ok(Vec::new()) };
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let (problem, mut programs) = (tree_walk(), Vec::new());
    for path in paths {
        match build_one(&path, &problem)? {
            Some(program) if verdict(&problem, program.clone()).is_correct() => {
                programs.push(program);
            }
            _ => eprintln!("{} is not a correct program, so it is left out", path.display()),
        }
    }
    Ok(programs)
}

fn build_one(path: &Path, problem: &Problem) -> Result<Option<Program>> {
    if path.is_file() {
        return Ok(program(problem, &File::program(path.to_string_lossy(), std::fs::read(path)?)));
    }
    let files = [File::program(ENTRY, std::fs::read(path.join(ENTRY))?)];
    let output = crate::python::run(problem, &files, Some(path))?;
    let source = Source { python: Some(&output), ..(&files[0]).into() };
    Ok(build(problem, source, &mut Stopwatch::default()).ok().map(|built| built.program))
}
