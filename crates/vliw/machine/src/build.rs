//! Builds a VLIW program from bundle text, JSON or what Python made, and packs it.

use cyclelab_machine::{Problem, Source, Stage, Stopwatch};
use cyclelab_source::{Diagnostic, File, Language};
use cyclelab_vliw::{Config, Program, json};
use cyclelab_vliw_pack::Options;

use crate::{Instance, config, instance, own_task, python};

/// A program that has been built.
pub struct Built {
    /// The program, with every macro expanded.
    pub program: Program,
    /// The warnings from building it.
    pub warnings: Vec<Diagnostic>,
    /// Warnings that are shown only if the program turns out wrong, which they may then explain.
    pub slips: Vec<Diagnostic>,
}

impl From<Program> for Built {
    fn from(program: Program) -> Self {
        Self { program, warnings: Vec::new(), slips: Vec::new() }
    }
}

/// Builds a program for `problem`, and packs the bundles that its author has marked. The error has the
/// diagnostics of a source that does not build.
pub fn build(problem: &Problem, source: Source, stopwatch: &mut Stopwatch) -> Result<Built, Vec<Diagnostic>> {
    let built = match source.python {
        Some(output) => stopwatch
            .time(Stage::Load, || python::read_program(output, &source.file.name, &config(problem)))
            .map_err(|error| vec![*error])?,
        None => build_unpacked(problem, source.file, stopwatch)?,
    };
    Ok(stopwatch.time(Stage::Build, || pack_marked(built, config(problem), || known_memory(problem))))
}

/// Builds bundle text or JSON for the default machine, with nothing known of its memory.
pub fn build_without_task(file: &File) -> Result<Built, Vec<Diagnostic>> {
    let built = read_file(file, || assemble_text(file, &Config::DEFAULT, &[]))?;
    Ok(pack_marked(built, Config::DEFAULT, Vec::new))
}

/// Builds bundle text or JSON, and leaves any `pack` blocks as they are written.
pub fn build_unpacked(
    problem: &Problem,
    file: &File,
    stopwatch: &mut Stopwatch,
) -> Result<Built, Vec<Diagnostic>> {
    let stage = if file.language() == Language::Literal { Stage::Load } else { Stage::Build };
    stopwatch.time(stage, || read_file(file, || assemble(problem, file)))
}

/// Builds bundle text, which starts with the problem's [`constants`].
pub(crate) fn assemble(problem: &Problem, file: &File) -> Result<Built, Vec<Diagnostic>> {
    let constants = constants(problem).into_iter().map(|(name, value)| (name, value.into()));
    assemble_text(file, &config(problem), &Vec::from_iter(constants))
}

/// A constant in capitals for each parameter, for `CORES`, and in a person's own task, for each array's address.
pub(crate) fn constants(problem: &Problem) -> Vec<(String, u32)> {
    let sizes = problem.parameters().map(|(parameter, size)| (parameter.name, size));
    let sizes =
        sizes.chain([("cores", config(problem).cores)]).map(|(name, size)| (name.to_uppercase(), size));
    sizes.chain(own_task::addresses(problem)).collect()
}

fn assemble_text(
    file: &File,
    config: &Config,
    constants: &[(String, i64)],
) -> Result<Built, Vec<Diagnostic>> {
    let assembled = cyclelab_vliw_asm::assemble(&file.name, text_of(file)?, config, constants);
    match assembled.program {
        Some(program) => Ok(Built { program, warnings: assembled.diagnostics, slips: assembled.slips }),
        None => Err(assembled.diagnostics),
    }
}

fn read_file(
    file: &File,
    assemble: impl FnOnce() -> Result<Built, Vec<Diagnostic>>,
) -> Result<Built, Vec<Diagnostic>> {
    let text = text_of(file)?;
    match file.language() {
        Language::BundleText => assemble(),
        Language::Literal => json::read(&file.name, text).map(Built::from).map_err(|error| vec![*error]),
        Language::Python => {
            let message = format!("{} is Python, which needs a task to be built for", file.name);
            Err(vec![Diagnostic::error("language", message)])
        }
    }
}

fn text_of(file: &File) -> Result<&str, Vec<Diagnostic>> {
    file.text().map(|text| &**text).ok_or_else(|| {
        let error = Diagnostic::error("not-text", format!("{} is not a text file", file.name));
        vec![error.hint("A program is bundle text, JSON or Python.")]
    })
}

/// Packs a whole program, with a search of `steps` placings of an operation. The error says why the program
/// has to stay as it is.
pub fn pack(problem: &Problem, program: &Program, steps: u64) -> Result<Program, String> {
    let options = Options {
        config: config(problem),
        memory: &known_memory(problem),
        regions: None,
        steps,
        seed: problem.input_seed(0),
    };
    cyclelab_vliw_pack::pack(program, options)
}

/// Packs the marked bundles. If the packer refuses, they stay as they are written, with a warning.
fn pack_marked(mut built: Built, config: Config, memory: impl FnOnce() -> Vec<Option<u32>>) -> Built {
    let program = &built.program;
    let Some(first) = program.to_pack.first() else { return built };
    let options = Options { config, memory: &memory(), regions: Some(&program.to_pack), steps: 0, seed: 0 };
    match cyclelab_vliw_pack::pack(program, options) {
        Ok(packed) => built.program = packed,
        Err(cause) => {
            let warning =
                Diagnostic::warning("not-packed", format!("this is left as it is written: {cause}"));
            built.warnings.push(warning.at(program.bundle_places(first.start)));
        }
    }
    built
}

/// The initial memory, with `Some` for the words that are the same in every input: the header, and any indices.
fn known_memory(problem: &Problem) -> Vec<Option<u32>> {
    let Instance { memory, fixed_words, indices, .. } = instance(problem, 0);
    let is_known = |address| {
        address < fixed_words || indices.as_ref().is_some_and(|it| it.addresses().contains(&address))
    };
    (0..).zip(memory).map(|(address, word)| is_known(address).then_some(word)).collect()
}
