//! Builds a program for a problem, and checks that its `solve` can be called.

use cyclelab_cuda_lang::{Parameter, Program, Scalar, Sources};
use cyclelab_machine::{Problem, Source};
use cyclelab_source::words::count;
use cyclelab_source::{Diagnostic, Language, Place};

use crate::call::{Call, Element};
use crate::own_task;
use crate::settings::chip;
use crate::workload::Workload;

/// The call of `solve` that is timed for `problem`. There is none if the program runs from `main`.
pub(crate) fn timed_call(problem: &Problem) -> Option<Call> {
    match problem.own_task() {
        Some(own) => Some(own_task::call(own, |name| problem.value(name))),
        None => Workload::of(problem).map(Workload::call),
    }
}

/// A program that is ready to run.
pub(crate) struct Built {
    pub program: Program,
    pub warnings: Vec<Diagnostic>,
}

impl Built {
    pub fn new(problem: &Problem, source: Source) -> Result<Self, Vec<Diagnostic>> {
        let file = source.file;
        if file.text().is_none() || matches!(file.language(), Language::Python | Language::Literal) {
            let message = format!("{} is not CUDA, which {} takes", file.name, problem.task.id);
            let hint = "If it is for another machine, choose one of that machine's tasks.";
            return Err(vec![Diagnostic::error("language", message).hint(hint)]);
        }
        let call = timed_call(problem);
        let entry_point = if call.is_some() { "solve" } else { "main" };
        let explain = |error: Diagnostic| match &call {
            _ if error.code != "no-entry" || error.hint.is_some() => error,
            Some(call) => error.hint(format!(
                "Define `{}`. To run a program from its `main`, use the task `cuda-custom`.",
                call.signature()
            )),
            None => error.hint("Add one that launches a kernel, or choose the task that the file solves."),
        };
        let (program, warnings) = cyclelab_cuda_lang::build(sources(problem, source), entry_point)
            .map_err(|errors| Vec::from_iter(errors.into_iter().map(explain)))?;
        let built = Self { program, warnings };
        if let Some(call) = call
            && let Some(message) = misfit(&built.program.functions[built.program.entry].parameters, &call)
        {
            let error = Diagnostic::error("wrong-signature", message).at(built.entry_place());
            return Err(vec![error.hint(format!("Declare it as `{}`.", call.signature()))]);
        }
        Ok(built)
    }

    /// Where the function at which the program starts is named.
    pub fn entry_place(&self) -> Option<Place> {
        self.program.functions[self.program.entry].site.place(&self.program.files)
    }
}

fn sources<'a>(problem: &Problem, source: Source<'a>) -> Sources<'a> {
    Sources { entry: source.file, headers: source.others, architecture: chip(problem).architecture }
}

/// Says how `parameters` differ from those that `call` needs, if they do.
fn misfit(parameters: &[Parameter], call: &Call) -> Option<String> {
    let wanted = call.declarations();
    if parameters.len() != wanted.len() {
        let own = count(parameters.len(), "parameter");
        return Some(format!("`solve` has {own}, but the task gives it {}", wanted.len()));
    }
    let fits = |position: usize, parameter: &Parameter| match call.arrays().nth(position) {
        // A pointer to `void` or to `float4` has no type of number to compare.
        Some(array) => {
            parameter.is_pointer && parameter.pointee.is_none_or(|it| it == array.element.scalar())
        }
        None => {
            let is_number = !parameter.is_pointer && parameter.struct_size.is_none();
            let is_whole = matches!(parameter.scalar, Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64);
            match call.numbers[position - call.arrays().count()].element {
                Element::Float => is_number && parameter.scalar == Scalar::F32,
                Element::Int | Element::Unsigned => is_number && is_whole,
            }
        }
    };
    let position = (0..wanted.len()).find(|&position| !fits(position, &parameters[position]))?;
    Some(format!("parameter {} of `solve` must be `{}`", position + 1, wanted[position]))
}
