//! Gives each value a register that no other needs at the time, and each jump its target.

use rustc_hash::FxHashMap;

use super::values::Definition;
use crate::kernel::{Instruction, Op, Register, Uniform};

/// The registers that a thread has beyond its live values, for the stack pointer and the compiler's own use.
pub(super) const RESERVED: u32 = 6;

pub(super) struct Allocated {
    pub uniforms: Vec<(Register, Uniform)>,
    /// The number of narrow registers, and of wide ones.
    pub counts: [usize; 2],
    /// The new number of each label.
    pub labels: FxHashMap<u32, u32>,
}

pub(super) fn allocate(code: &mut [Instruction], definitions: &[Definition]) -> Allocated {
    let labels = link(code);
    let mut freed_at = vec![Vec::new(); code.len()];
    for (register, last) in last_uses(code, definitions) {
        freed_at[last].push(register);
    }
    let mut allocated = Allocated { uniforms: Vec::new(), counts: [0; 2], labels };
    let (mut given, mut free) = (FxHashMap::default(), [Vec::new(), Vec::new()]);
    for (instruction, freed) in code.iter_mut().zip(&mut freed_at) {
        for register in instruction.inputs.iter_mut().chain(instruction.outputs.iter_mut()) {
            let (kind, definition) = (usize::from(register.is_wide()), &definitions[register.number()]);
            *register = *given.entry(*register).or_insert_with(|| {
                let reused =
                    (definition.uniform.is_none() && !definition.is_home).then(|| free[kind].pop()).flatten();
                let new = reused.unwrap_or_else(|| Register::new(allocated.counts[kind], kind == 1));
                allocated.counts[kind] += usize::from(reused.is_none());
                allocated.uniforms.extend(definition.uniform.map(|uniform| (new, uniform)));
                new
            });
        }
        freed.sort_unstable();
        freed.iter().for_each(|register| free[usize::from(register.is_wide())].push(given[register]));
    }
    allocated
}

/// The last instruction that needs each register. One that a loop reads, and does not write, is needed to its end.
fn last_uses(code: &[Instruction], definitions: &[Definition]) -> FxHashMap<Register, usize> {
    let repeats = code.iter().enumerate().filter(|(_, it)| matches!(it.op, Op::Repeat(_)));
    let ends: FxHashMap<_, _> = repeats.map(|(at, it)| (it.target as usize, at)).collect();
    let (mut firsts, mut lasts, mut open) =
        (FxHashMap::default(), FxHashMap::default(), Vec::<(usize, usize)>::new());
    for (at, instruction) in code.iter().enumerate() {
        open.retain(|&(_, end)| end >= at);
        open.extend(ends.get(&at).map(|&end| (at, end)));
        for &register in instruction.inputs.iter().chain(instruction.outputs.iter()) {
            let Definition { uniform: None, is_home: false, .. } = definitions[register.number()] else {
                continue;
            };
            let first = *firsts.entry(register).or_insert(at);
            let last = open.iter().find(|(start, _)| *start > first).map_or(at, |&(_, end)| end);
            lasts.entry(register).and_modify(|known: &mut usize| *known = last.max(*known)).or_insert(last);
        }
    }
    lasts
}

/// Numbers the labels from 0, and fills in each instruction's target.
fn link(code: &mut [Instruction]) -> FxHashMap<u32, u32> {
    let (mut labels, mut starts) = (FxHashMap::default(), FxHashMap::default());
    let mut next_end = code.len() as u32;
    for (at, instruction) in code.iter_mut().enumerate().rev() {
        instruction.target = next_end;
        match instruction.op {
            Op::End(_) => next_end = at as u32,
            Op::Start(label) => _ = starts.insert(label, at as u32),
            _ => {}
        }
    }
    for instruction in code {
        match &mut instruction.op {
            Op::Repeat(label) => instruction.target = starts[label],
            Op::Leave { label, .. } | Op::End(label) => {
                let fresh = labels.len() as u32;
                *label = *labels.entry(*label).or_insert(fresh);
            }
            _ => {}
        }
    }
    labels
}
