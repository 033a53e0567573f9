//! Warns of a solution that was built for another machine than the one that scores it.

use std::collections::BTreeMap;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;
use cyclelab_vliw::{Config, VLEN};
use serde::Deserialize;

/// The code of the warning that a program was built for another machine. If such a program fails, the warning
/// is shown first, as the cause.
pub(crate) const MACHINE_LIMITS: &str = "machine-limits";

/// The slots of each engine, the words of scratch, the cores and the lanes, by name.
type Limits = BTreeMap<String, i64>;

/// What a solution took the machine to be.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Beliefs {
    /// The limits as they stood when the solution had finished.
    limits: Limits,
    /// Each file that defines the machine, with the limits that are written in it.
    written_limits: Vec<(String, Limits)>,
    /// The file of the solution's own `problem` module, if it brought one.
    problem_file: Option<String>,
}

impl Beliefs {
    /// A warning for each way in which the solution, or a file beside it, has changed the machine.
    pub fn warnings(&self, machine: &Config) -> Vec<Diagnostic> {
        let believed = differences(&self.limits, machine);
        let mut messages = Vec::new();
        let mut is_explained = believed.is_empty();
        for (file, limits) in &self.written_limits {
            let written = differences(limits, &Config::default());
            let is_reported_below = Some(file) == self.problem_file.as_ref() && !believed.is_empty();
            if !written.is_empty() && !is_reported_below {
                is_explained |= written == believed;
                messages.push(format!(
                    "{file} has been edited, and has other limits than the machine's: {written}"
                ));
            }
        }
        if !is_explained {
            let who = match &self.problem_file {
                Some(file) => {
                    format!("the solution builds with its own {file}, and other limits than the machine's")
                }
                None => "the solution changes the machine's limits".to_owned(),
            };
            messages.insert(0, format!("{who}: {believed}"));
        }
        let hint =
            "Programs are always scored on the real machine. To try another, use What if, or --machine.";
        messages.into_iter().map(|message| Diagnostic::warning(MACHINE_LIMITS, message).hint(hint)).collect()
    }
}

/// How `limits` differ from a machine's, such as `cores 8, not 1`. It is empty if they do not.
fn differences(limits: &Limits, machine: &Config) -> String {
    let differing =
        machine.dimensions().into_iter().chain([("lanes", VLEN as u32)]).filter_map(|(name, real)| {
            let own = *limits.get(name).filter(|&&own| own != i64::from(real))?;
            Some(format!("{name} {}, not {}", grouped(own.max(0)), grouped(real)))
        });
    Vec::from_iter(differing).join("; ")
}
