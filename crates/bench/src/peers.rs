//! Other people's programs, from a folder that the person running the benchmark supplies.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cyclelab_bench::tree_walk;
use cyclelab_python::local::Interpreter;
use cyclelab_python::{ENTRY, Request};
use cyclelab_source::File;
use cyclelab_tasks::{Built, Problem, build};
use cyclelab_vliw::Program;

/// The correct ones among them.
pub fn programs(folder: Option<&Path>) -> Result<Vec<Program>> {
    let Some(folder) = folder else { return Ok(Vec::new()) };
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let (problem, mut programs) = (tree_walk(), Vec::new());
    for path in paths {
        match build_one(&path, &problem)?.program {
            Some(program) if problem.check(program.clone(), Vec::new()).verdict.is_correct() => {
                programs.push(program);
            }
            _ => eprintln!("{} is not a correct program, so it is left out", path.display()),
        }
    }
    Ok(programs)
}

fn build_one(path: &Path, problem: &Problem) -> Result<Built> {
    if path.is_file() {
        return Ok(build(
            &File::program(path.to_string_lossy(), std::fs::read(path)?),
            &problem.machine,
            &problem.constants(),
        ));
    }
    let (files, env) = ([File::program(ENTRY, std::fs::read(path.join(ENTRY))?)], Default::default());
    let python = Interpreter { program: "python3", timeout: Duration::from_secs(900) };
    Ok(python.run(Request::new(problem, &files, &env, ""), &files, Some(path), |_| {})?.build(ENTRY, problem))
}
