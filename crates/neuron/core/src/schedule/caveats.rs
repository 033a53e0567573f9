//! Says where a kernel's modelled time leans on a part of the model that is known to be weak.

use cyclelab_source::Diagnostic;

use super::{Queue, Schedule, Step, Wait};
use crate::Program;
use crate::chip::MIN_CYCLES;

/// A part of the model counts if this share of the critical path lies in it.
const MIN_SHARE: f64 = 0.2;

type StepTest<'a> = &'a dyn Fn(&Step) -> bool;

impl Schedule {
    /// A note for each weak part of the model that much of the kernel's time comes from.
    pub(super) fn caveats(&self, program: &Program) -> Vec<Diagnostic> {
        let has_assumed_cost =
            |step: &Step| step.spill.is_none() && program.form(step.op).operation.row().has.assumed_cost;
        let is_gather = |step: &Step| step.spill.is_none() && program.form(step.op).index_count > 0;
        let is_short = |step: &Step| {
            matches!(step.cost.queue, Queue::Vector | Queue::Scalar)
                && matches!(step.wait, Wait::Queue(_))
                && self.busy_cycles(step) < f64::from(MIN_CYCLES - 1)
        };
        let parts: [(&str, StepTest); 4] = [
            ("very short instructions, which a chip may start faster or slower than the model", &is_short),
            ("spills, and the real compiler may choose other tiles to spill", &|step| step.spill.is_some()),
            ("instructions whose cost AWS has not published", &has_assumed_cost),
            ("indirect addresses, for which no time from a chip is known", &is_gather),
        ];
        let path = Vec::from_iter(self.critical_path().into_iter().map(|step| self.step(step)));
        let note = |cause: &str| {
            Diagnostic::note("weak-model", format!("trust the modelled time less than usual: {cause}"))
        };
        let mut notes = Vec::from_iter(parts.into_iter().filter_map(|(what, is_part)| {
            let own = || path.windows(2).filter(|pair| is_part(pair[1]));
            let share = own().map(|pair| pair[1].done - pair[0].done).sum::<f64>() / self.nanoseconds;
            let first = own().next().filter(|_| share > MIN_SHARE)?[1];
            Some(note(&format!("{:.0}% of it is {what}", 100.0 * share)).at(program.places(first.op)))
        }));
        let chip = self.target.chip;
        if !chip.is_calibrated {
            notes.push(note(&format!("no time from a real {} has been compared with it", chip.name)));
        } else if self.cores > 1 {
            notes.push(note("no time from two real cores has been compared with it"));
        }
        notes
    }
}
