//! Python solutions: how `cyclelab_vliw_driver` is to call one, and what its report means.

mod export;
mod limits;
mod origins;
mod scratch;

use std::collections::BTreeMap;

use cyclelab_machine::Problem;
use cyclelab_python::{Driver, Failure, Output};
use cyclelab_source::words::grouped;
use cyclelab_source::{Diagnostic, SourceMap};
use cyclelab_vliw::limits::TEMPORARY_WORDS;
use cyclelab_vliw::{Config, FIRST_TEMPORARY, PackRegion, ScratchName, json};
pub(crate) use export::export;
pub(crate) use limits::MACHINE_LIMITS;
use serde::{Deserialize, Serialize};

use self::limits::Beliefs;
use self::origins::Origins;
use self::scratch::ScratchAsked;
use crate::constants::constants;
use crate::{Built, config, instance};

#[derive(Serialize)]
struct Arguments {
    /// What `build_kernel` is called with.
    sizes: Vec<u32>,
    /// The machine's limits by name, if they are not the default ones.
    machine: Option<BTreeMap<&'static str, u32>>,
    /// In a person's own task, the constants that the module `cyclelab` is to have.
    constants: BTreeMap<String, u32>,
}

/// What the driver adds to the runner's report.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    beliefs: Beliefs,
    scratch_asked: Option<ScratchAsked>,
    origins: Option<Origins>,
    /// The start and end of each run of bundles that came from `cyclelab.pack`, and whether it may choose engines.
    to_pack: Vec<(u32, u32, bool)>,
    /// The name and the length of each temporary, in order.
    temporaries: Vec<(String, u64)>,
}

pub(crate) fn driver(problem: &Problem) -> Driver {
    let changed = Some(config(problem)).filter(|&config| config != Config::DEFAULT);
    let machine = changed.map(|config| config.dimensions().into_iter().collect());
    let (sizes, constants) = match problem.own_task() {
        Some(_) => (Vec::new(), constants(problem).into_iter().collect()),
        None => (instance(problem, 0).arguments, BTreeMap::new()),
    };
    Driver::new("cyclelab_vliw_driver", &Arguments { sizes, machine, constants })
}

/// Reads the program that a solution built. `entry` is the name of the solution's file, for messages.
pub(crate) fn read_program(output: &Output, entry: &str, config: &Config) -> Result<Built, Box<Diagnostic>> {
    let details: Details = output.read_details();
    if let Some(failure) = output.read_report().error {
        let error = explain(&failure, entry);
        return Err(Box::new(match details.scratch_asked {
            Some(asked) => asked.explain(error, config.scratch_words),
            None => error,
        }));
    }
    let mut program = json::read("`instrs`", &output.program).map_err(|error| match error.code.as_str() {
        "syntax" => {
            let message = format!("`instrs` is not a usable list of bundles: {}", error.message);
            Diagnostic::error("python", message).into()
        }
        _ => error,
    })?;
    program.source_map = SourceMap::default();
    if let Some(origins) = details.origins {
        origins.apply(&mut program);
    }
    let regions =
        details.to_pack.into_iter().filter(|&(start, end, _)| start < end && end <= program.bundle_count());
    program.to_pack = regions
        .map(|(start, end, chooses_engines)| PackRegion { bundles: start..end, chooses_engines })
        .collect();
    let mut start = FIRST_TEMPORARY;
    for (name, words) in details.temporaries {
        if words > (FIRST_TEMPORARY + TEMPORARY_WORDS - start).into() {
            let message =
                format!("the temporaries have over {} words, which is the limit", grouped(TEMPORARY_WORDS));
            return Err(Diagnostic::error("limit", message).into());
        }
        program.names.temporaries.push(ScratchName { name, start, words: words as u32 });
        start += words as u32;
    }
    Ok(Built { warnings: details.beliefs.warnings(config), ..program.into() })
}

fn explain(failure: &Failure, entry: &str) -> Diagnostic {
    let Failure { kind, message, .. } = failure;
    let no_builder = |more: &str| {
        Diagnostic::error("no-kernel-builder", format!("{entry} has no class `KernelBuilder`{more}"))
    };
    match kind.as_str() {
        "NoBuilder" if message.is_empty() => no_builder(""),
        "NoBuilder" => no_builder(&format!("; perhaps it was renamed to `{message}`")),
        "AssertionError" if message.to_lowercase().contains("scratch") => {
            Diagnostic::error("out-of-scratch", format!("{kind}: {message}"))
                .hint("If scratch has run out, reuse temporaries, or keep less in it at once.")
                .at(failure.places())
        }
        _ => failure.diagnostic(),
    }
}
