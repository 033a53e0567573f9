//! Joins loads of neighbouring words of shared memory into one, where they are sure to be aligned.

use rustc_hash::FxHashMap;

use super::Compiler;
use super::provenance::Provenances;
use crate::kernel::{Access, Instruction, Op, Provenance};

pub(super) fn join_shared_loads(compiler: &Compiler, code: &mut Vec<Instruction>, provenances: &Provenances) {
    let ends_run = |it: &Instruction| {
        it.op.ends_stretch() || matches!(it.op, Op::Store(_)) && provenances.of(it).meets(Provenance::SHARED)
    };
    let mut joined = Vec::with_capacity(code.len());
    for run in code.split_inclusive(ends_run) {
        let word_load = |it: &Instruction| match it.op {
            Op::Load(access) if it.bytes() == 4 && it.width() == 1 && !access.is_volatile => {
                compiler.shared_at(access.offset).map(|_| access)
            }
            _ => None,
        };
        let loads: FxHashMap<_, _> = run
            .iter()
            .filter_map(|it| word_load(it).map(|access| ((it.inputs[0], access), it.outputs[0])))
            .collect();
        let mut waiting = loads.clone();
        for instruction in run {
            // A word that is loaded twice, around a store to other memory, is joined only once.
            let is_listed =
                |&access: &Access| loads[&(instruction.inputs[0], access)] == instruction.outputs[0];
            let Some(access) = word_load(instruction).filter(is_listed) else {
                joined.push(*instruction);
                continue;
            };
            let base = instruction.inputs[0];
            // The loads that a wider one would take the place of, if each is still to be done.
            let parts = |words: u64| {
                let first = access.offset / (4 * words) * (4 * words);
                let parts = Vec::from_iter(
                    (0..words).map(|word| (base, Access { offset: first + 4 * word, ..access })),
                );
                let is_aligned = compiler.definition(base).zeros >= (4 * words).ilog2();
                (is_aligned && parts.iter().all(|part| waiting.contains_key(part))).then_some(parts)
            };
            let alone = || waiting.contains_key(&(base, access)).then(|| vec![(base, access)]);
            if let Some(parts) = parts(4).or_else(|| parts(2)).or_else(alone) {
                let outputs = Vec::from_iter(parts.iter().filter_map(|part| waiting.remove(part)));
                joined.push(Instruction::new(Op::Load(parts[0].1), &[base], &outputs, instruction.origin));
            }
        }
    }
    *code = joined;
}
