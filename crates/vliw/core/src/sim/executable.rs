//! A program decoded for one machine.

use std::sync::Arc;

use super::execute::Instruction;
use super::lower::Lowering;
use crate::{BundleKind, Config, Program};

/// What the simulator knows of one bundle before it runs.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub first_instruction: u32,
    /// How many of the bundles before this one cost a cycle.
    pub cycles_before: u32,
    /// One past the last bundle that is sure to run after this one with no branch or check between.
    pub stretch_end: u32,
    /// Whether the bundle may fault in a way that its instructions do not notice.
    pub needs_precheck: bool,
}

struct Decoded {
    program: Program,
    config: Config,
    instructions: Vec<Instruction>,
    /// One entry for each bundle, and one more for the end of the program.
    entries: Vec<Entry>,
}

/// A program decoded for one machine, ready for a [`Processor`](crate::Processor) to run. It is cheap to clone.
#[derive(Clone)]
pub struct Executable(Arc<Decoded>);

impl Executable {
    /// Decodes `program` for `config`, whose dimensions are first clamped to what can be simulated. It never
    /// fails: a bad bundle faults only when it is reached.
    pub fn new(program: Program, config: Config) -> Self {
        let config = config.clamped();
        let count = program.bundle_count();
        let mut instructions = Vec::with_capacity(program.slots().len());
        let mut entries = Vec::<Entry>::with_capacity(count as usize + 1);
        let mut lowering = Lowering::new(config);
        let mut cycles_before = 0;
        for bundle in 0..=count {
            let first_instruction = instructions.len() as u32;
            let mut entry = Entry { first_instruction, cycles_before, stretch_end: 0, needs_precheck: true };
            if bundle < count {
                cycles_before += u32::from(program.kind(bundle) != BundleKind::Free);
                if !always_faults(&program, &config, bundle) {
                    entry.needs_precheck = !lowering.lower(&program, bundle, &mut instructions);
                }
            }
            entries.push(entry);
        }
        for bundle in (0..count).rev() {
            let next = entries[bundle as usize + 1];
            let ends_here =
                next.needs_precheck || program.bundle(bundle).iter().any(|slot| slot.op.is_branch());
            entries[bundle as usize].stretch_end = if ends_here { bundle + 1 } else { next.stretch_end };
        }
        Self(Arc::new(Decoded { program, config, instructions, entries }))
    }

    /// The program that was decoded.
    pub fn program(&self) -> &Program {
        &self.0.program
    }

    /// The machine that it was decoded for, after clamping.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.0.entries
    }

    /// How many bundles in a row, from `bundle` on, cost no cycle and cannot fault.
    pub(super) fn free_run(&self, bundle: u32) -> u32 {
        let first = self.0.entries[bundle as usize];
        let later = &self.0.entries[bundle as usize + 1..=first.stretch_end as usize];
        let length = later.partition_point(|entry| entry.cycles_before == first.cycles_before);
        if first.needs_precheck { 0 } else { length as u32 }
    }

    pub(super) fn instructions(&self) -> &[Instruction] {
        &self.0.instructions
    }
}

/// Whether the bundle is malformed or overfull, and so faults whatever the state.
fn always_faults(program: &Program, config: &Config, bundle: u32) -> bool {
    program.malformed(bundle).is_some()
        || program.engine_lists(bundle).any(|list| list.len() > config.slot_limit(list[0].engine()) as usize)
}
