//! The arithmetic, on one word and on eight. The vector forms compile to SIMD instructions.

use std::hint::select_unpredictable;

use crate::{Op, VLEN};

pub(super) type Vector = [u32; VLEN];

#[inline(always)]
pub(super) fn zip(a: Vector, b: Vector, op: impl Fn(u32, u32) -> u32) -> Vector {
    let mut result = [0; VLEN];
    for lane in 0..VLEN {
        result[lane] = op(a[lane], b[lane]);
    }
    result
}

#[inline(always)]
pub(super) fn shift(a: Vector, by: Vector, op: impl Fn(u32, u32) -> u32) -> Vector {
    // Wasm can only shift all lanes by one amount, which is also what kernels nearly always ask for.
    if cfg!(target_arch = "wasm32")
        && by[0] < 32
        && by.iter().fold(0, |bits, &lane| bits | (lane ^ by[0])) == 0
    {
        return zip(a, [by[0] & 31; VLEN], op);
    }
    zip(a, by, op)
}

#[inline(always)]
pub(super) fn select(condition: Vector, a: Vector, b: Vector) -> Vector {
    let mask = zip(condition, [0; VLEN], |lane, zero| u32::from(lane != zero).wrapping_neg());
    zip(zip(a, mask, |a, mask| a & mask), zip(b, mask, |b, mask| b & !mask), |a, b| a | b)
}

/// An operation from `Op::Add` to `Op::Shr`, with no branch.
#[inline(always)]
pub(super) fn simple_word(op: Op, a: u32, b: u32) -> u32 {
    let pick = |first: Op, then: u32, otherwise: u32| select_unpredictable(op == first, then, otherwise);
    let shifted = |wide: u64| wide as u32;
    if op <= Op::Or {
        // `a | b` and `a ^ b` are `a + b` less once and twice `a & b`.
        const WEIGHTS: [[i32; 4]; 6] =
            [[1, 1, 0, 0], [1, -1, 0, 0], [0, 0, 1, 0], [1, 1, 0, -2], [0, 0, 0, 1], [1, 1, 0, -1]];
        let terms = [a, b, a.wrapping_mul(b), a & b].into_iter().zip(WEIGHTS[op as usize]);
        return terms.fold(0, |sum: u32, (term, weight)| sum.wrapping_add(term.wrapping_mul(weight as u32)));
    }
    let (wide, by) = (u64::from(a), b.min(32));
    select_unpredictable(
        op <= Op::Equal,
        pick(Op::Less, (a < b).into(), (a == b).into()),
        pick(Op::Shl, shifted(wide << by), shifted(wide >> by)),
    )
}

/// The results of the operations from `Op::VAdd` to `Op::VEqual`.
#[inline(always)]
pub(super) fn simple_vectors(a: Vector, b: Vector) -> [Vector; 8] {
    [
        zip(a, b, u32::wrapping_add),
        zip(a, b, u32::wrapping_sub),
        zip(a, b, u32::wrapping_mul),
        zip(a, b, |a, b| a ^ b),
        zip(a, b, |a, b| a & b),
        zip(a, b, |a, b| a | b),
        zip(a, b, |a, b| (a < b).into()),
        zip(a, b, |a, b| (a == b).into()),
    ]
}
