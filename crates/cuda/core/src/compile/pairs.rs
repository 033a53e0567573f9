//! Joins the two operations that the runtime's header does on a `half2` or a `__nv_bfloat162`, since one
//! instruction does both.

use cyclelab_cuda_lang::{Binary, Scalar};
use cyclelab_source::OriginId;
use rustc_hash::FxHashSet;

use crate::kernel::{Instruction, Op};

/// Marks the second of each pair. `calls` has the origins of the calls that may work on pairs.
pub(super) fn mark_second_halves(code: &mut [Instruction], calls: &FxHashSet<OriginId>) {
    let mut first = None;
    for instruction in code.iter_mut().filter(|it| has_packed_form(it.op) && calls.contains(&it.origin)) {
        let own = Some((instruction.op, instruction.origin));
        instruction.is_second_half = first == own;
        first = if instruction.is_second_half { None } else { own };
    }
}

fn has_packed_form(op: Op) -> bool {
    use Binary::{Add, Max, Min, Mul, Sub};
    let (Op::Binary(Add | Sub | Mul | Min | Max, scalar) | Op::MultiplyAdd(scalar)) = op else {
        return false;
    };
    matches!(scalar, Scalar::BF16 | Scalar::F16)
}
