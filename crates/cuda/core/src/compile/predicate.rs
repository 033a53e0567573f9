//! Finds the loads that predication lets overlap.
//!
//! A compiler turns a short `if` around a load into a flag on that load, and then starts several such loads before
//! it waits for any. Here the branches stay, and the loads of one batch are timed as if they had started together.

use rustc_hash::FxHashSet;

use super::provenance::Provenances;
use crate::kernel::{Instruction, Op, Provenance};

/// The most words that one batch loads, and the most instructions that it may be spread over.
const MAX_WORDS: u32 = 16;
const MAX_LENGTH: usize = 256;

pub(super) fn batch_loads(code: &mut [Instruction], provenances: &Provenances) {
    // The first load of the batch that is open, and its words so far.
    let mut open: Option<(usize, u32)> = None;
    // The registers that follow from what has been loaded since then.
    let mut loaded = FxHashSet::default();
    for at in 0..code.len() {
        let instruction = code[at];
        let needs_a_load = instruction.inputs.iter().any(|input| loaded.contains(input));
        match instruction.op {
            Op::Load(access) if !access.is_volatile && provenances.of(&instruction) != Provenance::SHARED => {
                let words = instruction.bytes().div_ceil(4);
                let is_in_the_way = |it: &Instruction| {
                    matches!(it.op, Op::Store(_)) && provenances.may_overlap(&instruction, it)
                };
                let joined = open.filter(|&(first, so_far)| {
                    !needs_a_load
                        && so_far + words <= MAX_WORDS
                        && at - first < MAX_LENGTH
                        && !code[first..at].iter().any(is_in_the_way)
                });
                if joined.is_none() {
                    loaded.clear();
                }
                let (first, so_far) = joined.unwrap_or((at, 0));
                open = Some((first, so_far + words));
                code[at].batch = Some(first as u32);
            }
            Op::Leave { .. } if !needs_a_load => {}
            Op::End(_) => {}
            op if op.ends_stretch() => open = None,
            _ => {}
        }
        if needs_a_load || matches!(instruction.op, Op::Load(_)) {
            loaded.extend(instruction.outputs.iter().copied());
        }
    }
}
