//! The arithmetic, on one word and on eight. Natively the vector forms compile to SIMD instructions.

use std::hint::select_unpredictable;

#[cfg(not(target_feature = "simd128"))]
pub(super) use self::vectors::{multiply_add, select, shift, simple_vectors};
#[cfg(target_feature = "simd128")]
pub(super) use super::simd128::{multiply_add, select, shift, simple_vectors};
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

#[cfg(not(target_feature = "simd128"))]
mod vectors {
    use super::{Vector, zip};
    use crate::Op;

    #[inline(always)]
    pub fn shift(op: Op, a: Vector, by: Vector) -> Vector {
        if op == Op::VShl { zip(a, by, u32::unbounded_shl) } else { zip(a, by, u32::unbounded_shr) }
    }

    #[inline(always)]
    pub fn select(condition: Vector, a: Vector, b: Vector) -> Vector {
        let mask = zip(condition, condition, |lane, _| u32::from(lane != 0).wrapping_neg());
        zip(zip(a, mask, |a, mask| a & mask), zip(b, mask, |b, mask| b & !mask), |a, b| a | b)
    }

    #[inline(always)]
    pub fn multiply_add(a: Vector, b: Vector, c: Vector) -> Vector {
        zip(zip(a, b, u32::wrapping_mul), c, u32::wrapping_add)
    }

    /// The results of the operations from `Op::VAdd` to `Op::VEqual`.
    #[inline(always)]
    pub fn simple_vectors(a: Vector, b: Vector) -> [Vector; 8] {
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
}
