//! Builds a VLIW program from bundle text, JSON or what Python made.

use std::cell::RefCell;

use cyclelab_machine::{Problem, Source, Stage, Stopwatch};
use cyclelab_source::{Diagnostic, File, Language};
use cyclelab_vliw::{Config, json};
use cyclelab_vliw_asm::{Memory, assemble_again};
use cyclelab_vliw_pack::Options;

use crate::built::BuildResult;
use crate::constants::constants;
use crate::{Built, config, packing, python};

thread_local!(static LAST_LINES: RefCell<Memory> = RefCell::default());

/// Builds a program for `problem`, and packs it: by its saved schedule, or else where its author has marked it. The
/// error has the diagnostics of a source that does not build.
pub fn build(problem: &Problem, source: Source, stopwatch: &mut Stopwatch) -> BuildResult {
    let built = build_unpacked(problem, source, stopwatch)?;
    stopwatch.time(Stage::Build, || packing::as_built(problem, built, source.schedule))
}

/// Builds bundle text or JSON for the default machine, with nothing known of its memory.
pub fn build_without_task(file: &File) -> BuildResult {
    let built = read_file(file, || assemble_text(file, &Config::DEFAULT, &[]))?;
    packing::pack_marked(built, Options::new(Config::DEFAULT, &[])).map(|(built, _)| built)
}

/// Builds a program, and leaves any `pack` blocks as they are written.
pub fn build_unpacked(problem: &Problem, source: Source, stopwatch: &mut Stopwatch) -> BuildResult {
    let file = source.file;
    if let Some(output) = source.python {
        let read = || python::read_program(output, &file.name, &config(problem));
        return stopwatch.time(Stage::Load, read).map_err(|error| vec![*error]);
    }
    let stage = if file.language() == Language::Literal { Stage::Load } else { Stage::Build };
    stopwatch.time(stage, || read_file(file, || assemble(problem, file)))
}

/// Builds bundle text, which starts with the problem's [`constants`].
pub(crate) fn assemble(problem: &Problem, file: &File) -> BuildResult {
    let constants = constants(problem).into_iter().map(|(name, value)| (name, value.into()));
    assemble_text(file, &config(problem), &Vec::from_iter(constants))
}

fn assemble_text(file: &File, config: &Config, constants: &[(String, i64)]) -> BuildResult {
    let text = text_of(file)?;
    // Only a browser assembles one text after another with little changed.
    let assembled = if cfg!(target_family = "wasm") {
        LAST_LINES.with_borrow_mut(|memory| assemble_again(&file.name, text, config, constants, memory))
    } else {
        cyclelab_vliw_asm::assemble(&file.name, text, config, constants)
    };
    match assembled.program {
        Some(program) => Ok(Built { program, warnings: assembled.diagnostics, slips: assembled.slips }),
        None => Err(assembled.diagnostics),
    }
}

fn read_file(file: &File, assemble: impl FnOnce() -> BuildResult) -> BuildResult {
    let text = text_of(file)?;
    match file.language() {
        Language::BundleText => assemble(),
        Language::Literal => json::read(&file.name, text).map(Built::from).map_err(|error| vec![*error]),
        Language::Python => {
            let message = format!("{} is Python, which needs a task to be built for", file.name);
            Err(vec![Diagnostic::error("language", message)])
        }
        Language::Cuda => {
            let message = format!("{} is CUDA, which the VLIW core does not run", file.name);
            Err(vec![Diagnostic::error("language", message).hint("Choose one of the CUDA tasks.")])
        }
    }
}

fn text_of(file: &File) -> Result<&str, Vec<Diagnostic>> {
    file.text().map(|text| &**text).ok_or_else(|| {
        let error = Diagnostic::error("not-text", format!("{} is not a text file", file.name));
        vec![error.hint("A program is bundle text, JSON or Python.")]
    })
}
