//! Runs the `compare` and `vcompare` debug slots, which scoring ignores.

use cyclelab_source::Diagnostic;
use cyclelab_source::literal::{Reader, Shape};
use cyclelab_source::words::{excerpt, grouped};
use cyclelab_vliw::{Observer, Op, Slot, Step};

use crate::reference::Reference;
use crate::replay::Run;

/// The most bundles and slots that are watched. Free bundles cost no cycles, so a loop can run any number of
/// them.
const MAX_WATCHED: usize = 10_000_000;

/// Reruns the program to check its `compare` and `vcompare` slots against `reference`. Gives at most two
/// warnings: for the first comparison that fails, and for the first key that the reference lacks.
///
/// Only the start of a very long run is checked.
pub fn check_compares(run: &Run, reference: &Reference) -> Vec<Diagnostic> {
    if !run.program().slots().iter().any(is_compare) {
        return Vec::new();
    }
    let mut checker = Checker { run, reference, watched: 0, mismatch: None, unknown_key: None };
    _ = run.machine().run_observed(run.cycle_limit.min(cyclelab_trace::MAX_SPANS as u64), &mut checker);
    checker.mismatch.into_iter().chain(checker.unknown_key).collect()
}

fn is_compare(slot: &Slot) -> bool {
    matches!(slot.op, Op::Compare | Op::VCompare)
}

struct Checker<'a> {
    run: &'a Run,
    reference: &'a Reference,
    watched: usize,
    mismatch: Option<Diagnostic>,
    unknown_key: Option<Diagnostic>,
}

impl Observer for Checker<'_> {
    fn is_watching(&self) -> bool {
        self.mismatch.is_none() && self.watched < MAX_WATCHED
    }

    fn before(&mut self, step: Step) {
        let program = self.run.program();
        self.watched += 1 + program.bundle(step.bundle).iter().filter(|slot| is_compare(slot)).count();
        for id in program.slot_ids(step.bundle).filter(|&id| is_compare(program.slot(id))) {
            let slot = program.slot(id);
            let mut reader = Reader::new(program.note(slot.args[1]));
            let mut address = i64::from(slot.args[0]);
            let mut check_next = |reader: &mut Reader| {
                self.check(&step, id, address, reader);
                address += 1;
                Ok(())
            };
            _ = if slot.op == Op::VCompare && reader.shape() == Shape::List {
                reader.list(check_next)
            } else {
                check_next(&mut reader)
            };
        }
    }
}

impl Checker<'_> {
    fn check(&mut self, step: &Step, slot: u32, address: i64, reader: &mut Reader) {
        let program = self.run.program();
        let mut start = reader.clone();
        let mut key = || excerpt(&start.json().unwrap_or_default());
        let placed = |warning: Diagnostic| {
            warning.at(program.places(slot)).in_bundle(step.bundle).in_cycle(step.cycle)
        };
        let Some(expected) = self.reference.read_key(reader) else {
            self.unknown_key.get_or_insert_with(|| {
                let item = self.reference.item;
                let hint =
                    format!("A key is (round, {item}, name); the task's reference page lists the names.");
                let message = format!("the reference has no value for {}", key());
                placed(Diagnostic::warning("unknown-debug-key", message).hint(hint))
            });
            return;
        };
        let found = self.run.config().word(address).map(|word| step.core.scratch()[word as usize]);
        if found != Some(expected) && self.mismatch.is_none() {
            let found = found.map_or("outside scratch".to_owned(), |value| value.to_string());
            let (word, cycle) = (program.names.describe(address), grouped(step.cycle));
            let message = format!(
                "compare failed in cycle {cycle}: {word} is {found}, but the reference has {expected} for {}",
                key()
            );
            let hint = "A compare sees scratch as it was before its own bundle.";
            self.mismatch = Some(placed(Diagnostic::warning("compare-failed", message).hint(hint)));
        }
    }
}
