//! The VLIW tasks: their library kernels' scores, and the finding of faults in them.

mod advice;
mod mistakes;
mod scoring;

use cyclelab_machine::{Catalog, Inputs, Problem, Setup, Stopwatch};
use cyclelab_source::{Diagnostic, File};
use cyclelab_vliw_machine::{Built, Checked, Vliw};

const VLIW: Catalog = Catalog(&[&Vliw]);

/// A task with its usual parameters.
fn problem(task: &str) -> Problem {
    VLIW.problem(&Setup::new(task)).unwrap()
}

fn with_sizes(task: &str, sizes: &[(&str, u32)]) -> Setup {
    let parameters = sizes.iter().map(|&(name, size)| (name.to_owned(), size.to_string())).collect();
    Setup { parameters, ..Setup::new(task) }
}

fn build(problem: &Problem, file: &File) -> Result<Built, Vec<Diagnostic>> {
    cyclelab_vliw_machine::build(problem, file.into(), &mut Stopwatch::default())
}

fn build_and_check(problem: &Problem, file: &File) -> Result<Checked, Vec<Diagnostic>> {
    let built = build(problem, file)?;
    Ok(cyclelab_vliw_machine::check(problem, built, Inputs::Usual, &mut Stopwatch::default()))
}
