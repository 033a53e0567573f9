//! Checks a program's `assume` slots as it runs. The packer has relied on them.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;
use cyclelab_vliw::{Executable, Fault, Observer, Op, Processor, Program, Step, Stop};

/// Whether a program has any `assume` slot.
pub fn has_assumptions(program: &Program) -> bool {
    program.slots().iter().any(|slot| slot.op == Op::Assume)
}

/// Like [`Processor::run`], but it also gives an error for the first assumption that is false.
pub fn run_assuming(
    processor: &mut Processor,
    executable: &Executable,
    until: u64,
) -> (Result<Stop, Fault>, Option<Diagnostic>) {
    if !has_assumptions(executable.program()) {
        return (processor.run(until), None);
    }
    let mut checker = Checker { executable, error: None };
    (processor.run_observed(until, &mut checker), checker.error)
}

struct Checker<'a> {
    executable: &'a Executable,
    error: Option<Diagnostic>,
}

impl Observer for Checker<'_> {
    fn is_watching(&self) -> bool {
        self.error.is_none()
    }

    fn before(&mut self, step: Step) {
        let program = self.executable.program();
        let mut assumptions = program.slot_ids(step.bundle).filter(|&id| program.slot(id).op == Op::Assume);
        self.error = assumptions.find_map(|id| {
            let [word, low, end] = [0, 1, 2].map(|operand| program.slot(id).operand(operand));
            let found = self.executable.config().word(word).map(|word| step.core.scratch()[word as usize]);
            if found.is_some_and(|value| (low..end).contains(&value.into())) {
                return None;
            }
            let name = program.names.describe(program.as_written(id).operand(0));
            let (found, cycle) = (found.map_or("outside scratch".to_owned(), grouped), grouped(step.cycle));
            let message = format!(
                "a false assumption in cycle {cycle}: {name} is {found}, which is not in {low}..{end}"
            );
            let error = Diagnostic::error("false-assumption", message)
                .hint("The packer relied on it. Widen the range, which leaves out its end.");
            Some(error.at(program.places(id)).in_bundle(step.bundle).in_cycle(step.cycle))
        });
    }
}
