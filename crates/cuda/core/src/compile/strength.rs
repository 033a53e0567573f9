//! Finds the arithmetic that strength reduction does away with.
//!
//! In a loop, a compiler does not work out `&b[k * n + column]` afresh. It keeps a pointer, and adds to that in each
//! turn. The instructions that lead up to such an address are still run here, for their values, but cost nothing.

use cyclelab_cuda_lang::Binary;
use rustc_hash::FxHashSet;

use super::values::Definition;
use crate::kernel::{Instruction, Op, Register};

pub(super) fn mark_reduced(code: &mut [Instruction], definitions: &[Definition]) {
    // The registers that change with a loop's variables by sums, and by products with what the loop leaves alone.
    let mut linear = FxHashSet::default();
    for Instruction { op, inputs, outputs, .. } in code.iter() {
        let Some(&output) = outputs.first() else { continue };
        let level = definitions[output.number()].level;
        let is_fixed = |input: &Register| definitions[input.number()].level < level;
        let has_linear_inputs = inputs.iter().all(|it| is_fixed(it) || linear.contains(it));
        let is_linear = match *op {
            Op::Get => true,
            Op::Binary(_, scalar) | Op::MultiplyAdd(scalar) | Op::Convert(scalar, _) if scalar.is_float() => {
                false
            }
            Op::Binary(Binary::Add | Binary::Sub, _) | Op::Convert(..) => has_linear_inputs,
            Op::Binary(Binary::Mul, _) | Op::MultiplyAdd(_) => {
                inputs[..2].iter().any(is_fixed) && has_linear_inputs
            }
            _ => false,
        };
        if is_linear && level > 0 {
            linear.insert(output);
        }
    }
    // Whatever is needed for more than an address still has to be computed.
    let mut needed = FxHashSet::default();
    for instruction in code.iter_mut().rev() {
        let output = instruction.outputs.first();
        instruction.is_reduced = output.is_some_and(|it| linear.contains(it) && !needed.contains(it));
        if !instruction.is_reduced && !matches!(instruction.op, Op::Index(_)) {
            needed.extend(instruction.inputs.iter().copied());
        }
    }
}
