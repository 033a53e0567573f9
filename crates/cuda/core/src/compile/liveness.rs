//! Finds which values are still to be used, to drop the instructions that make no other, and to count registers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::values::Definition;
use crate::kernel::{Instruction, Op, Register};

/// Drops the instructions whose results nothing uses, and gives the most words of registers that are live at once.
pub(super) fn remove_dead_code(code: &mut Vec<Instruction>, definitions: &[Definition]) -> u32 {
    // An address in shared memory has 32 bits on the hardware, and is counted from no other pointer.
    let words = |register: Register| match definitions[register.number()].source {
        Some((Op::Index(_), inputs)) if definitions[inputs[0].number()].zeros == u64::BITS => 1,
        _ => register.words(),
    };
    let mut at_starts = FxHashMap::<u32, FxHashSet<Register>>::default();
    let mut is_needed = vec![false; code.len()];
    loop {
        let (mut live, mut at_ends) = (FxHashSet::<Register>::default(), FxHashMap::default());
        let (mut live_words, mut most_words, mut has_grown) = (0, 0, false);
        for (at, Instruction { op, inputs, outputs, .. }) in code.iter().enumerate().rev() {
            match *op {
                Op::End(label) => _ = at_ends.insert(label, live.clone()),
                Op::Leave { label, when: Some(_) } => live.extend(at_ends.get(&label).into_iter().flatten()),
                Op::Leave { label, when: None } => live = at_ends.get(&label).cloned().unwrap_or_default(),
                Op::Repeat(label) => live = at_starts.get(&label).cloned().unwrap_or_default(),
                Op::Start(label) => {
                    has_grown |=
                        at_starts.insert(label, live.clone()).is_none_or(|old| old.len() < live.len());
                }
                _ => {}
            }
            if op.ends_stretch() {
                live_words = live.iter().map(|&register| words(register)).sum();
            }
            let may_go = op.is_pure()
                || matches!(op, Op::Get | Op::Set)
                || matches!(op, Op::Load(access) if !access.is_volatile);
            is_needed[at] = !may_go || outputs.iter().any(|output| live.contains(output));
            if is_needed[at] {
                let ended = outputs.iter().filter(|output| live.remove(output));
                live_words -= ended.map(|&output| words(output)).sum::<u32>();
                let held = inputs.iter().filter(|input| definitions[input.number()].uniform.is_none());
                live_words +=
                    held.filter(|&&input| live.insert(input)).map(|&input| words(input)).sum::<u32>();
                most_words = most_words.max(live_words);
            }
        }
        if !has_grown {
            let mut is_needed = is_needed.into_iter();
            code.retain(|_| is_needed.next() == Some(true));
            return most_words;
        }
    }
}
