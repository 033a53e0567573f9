//! Calls the packer for a task: while a program is built, and for a search that a person asks for.

use cyclelab_machine::{PackRequest, Problem};
use cyclelab_source::words::{count, grouped};
use cyclelab_source::{Diagnostic, File};
use cyclelab_vliw::{Executable, Program};
use cyclelab_vliw_analysis::visits;
use cyclelab_vliw_pack::{DEFAULT_STEPS, Obstacle, Options, Packed, Plan, Refusal};

use crate::built::BuildResult;
use crate::{Built, Instance, config, instance};

/// An obstacle is told if it costs at least this share of a run, as one in so many.
const NOTEWORTHY: u64 = 50;
const MAX_NOTES: usize = 3;

/// Packs a whole program, and searches for a better schedule. The error says why it has to stay as it is.
pub fn pack(problem: &Problem, program: &Program, request: PackRequest) -> Result<Packed, Refusal> {
    let memory = known_memory(problem);
    let options = Options {
        steps: request.steps.unwrap_or(DEFAULT_STEPS),
        seed: problem.input_seed(0),
        chooses_engines: request.chooses_engines,
        ..Options::new(config(problem), &memory)
    };
    cyclelab_vliw_pack::pack(program, options)
}

/// Packs a program by its saved `schedule`, if that fits it, and otherwise packs its marked bundles.
pub(crate) fn as_built(problem: &Problem, mut built: Built, schedule: Option<&File>) -> BuildResult {
    if schedule.is_none() && built.program.to_pack.is_empty() && built.program.names.temporaries.is_empty() {
        return Ok(built);
    }
    let memory = known_memory(problem);
    let options = Options::new(config(problem), &memory);
    if let Some(file) = schedule {
        let plan = file.text().and_then(|text| Plan::from_text(text));
        let cause = match plan.map(|plan| cyclelab_vliw_pack::follow(&built.program, &plan, options)) {
            Some(Ok(program)) => return Ok(Built { program, ..built }),
            Some(Err(_)) => "is for other operations, or another machine",
            None => "is damaged, or from a newer cyclelab",
        };
        let warning =
            Diagnostic::warning("stale-schedule", format!("{} {cause}, so it is not used", file.name));
        built.warnings.push(warning.hint("Pack again to search for a new one."));
    }
    let (mut built, obstacles) = pack_marked(built, options)?;
    built.warnings.extend(explain(problem, &built.program, obstacles));
    Ok(built)
}

/// Packs the marked bundles. If the packer refuses, they stay as they are written, with a warning. A program with
/// temporaries cannot run like that, so for it the refusal is an error.
pub(crate) fn pack_marked(
    mut built: Built,
    options: Options,
) -> Result<(Built, Vec<Obstacle>), Vec<Diagnostic>> {
    let program = &built.program;
    let has_temporaries = !program.names.temporaries.is_empty();
    if program.to_pack.is_empty() && !has_temporaries {
        return Ok((built, Vec::new()));
    }
    let mut refusal =
        match cyclelab_vliw_pack::pack(program, Options { regions: Some(&program.to_pack), ..options }) {
            Ok(Packed { program, obstacles, .. }) => return Ok((Built { program, ..built }, obstacles)),
            Err(refusal) => *refusal,
        };
    if let Some(first) = program.to_pack.first().filter(|_| refusal.places.is_empty()) {
        refusal.places = program.bundle_places(first.bundles.start);
    }
    if has_temporaries {
        return Err(vec![refusal]);
    }
    let warning =
        Diagnostic::warning("not-packed", format!("this is left as it is written: {}", refusal.message));
    built.warnings.push(warning.at(refusal.places));
    Ok((built, Vec::new()))
}

/// Notes on the obstacles that cost a packed program most, each with the cycles at stake over a whole run.
pub(crate) fn explain(problem: &Problem, program: &Program, obstacles: Vec<Obstacle>) -> Vec<Diagnostic> {
    if obstacles.is_empty() {
        return Vec::new();
    }
    let executable = Executable::new(program.clone(), config(problem));
    let (visits, cycles) = visits(&executable, &instance(problem, 0).memory, problem.setup.cycle_limit);
    let turns = |obstacle: &Obstacle| visits.get(obstacle.bundle as usize).copied().unwrap_or(0);
    let mut priced = Vec::from_iter(
        obstacles.into_iter().map(|it| (u64::from(it.cycles) * turns(&it), turns(&it), it.note)),
    );
    priced.retain(|&(stake, ..)| stake * NOTEWORTHY > cycles);
    priced.sort_by_key(|&(stake, ..)| std::cmp::Reverse(stake));
    let note = |(stake, turns, note): (u64, u64, Diagnostic)| {
        let over = if turns > 1 { format!(", over {} turns", grouped(turns)) } else { String::new() };
        let message = format!("{}. That costs about {}{over}", note.message, count(stake, "cycle"));
        Diagnostic { message, ..note }
    };
    priced.into_iter().take(MAX_NOTES).map(note).collect()
}

/// The initial memory, with `Some` for the words that are the same in every input: the header, and any indices.
fn known_memory(problem: &Problem) -> Vec<Option<u32>> {
    let Instance { memory, fixed_words, indices, .. } = instance(problem, 0);
    let is_known = |address| {
        address < fixed_words || indices.as_ref().is_some_and(|it| it.addresses().contains(&address))
    };
    (0..).zip(memory).map(|(address, word)| is_known(address).then_some(word)).collect()
}
