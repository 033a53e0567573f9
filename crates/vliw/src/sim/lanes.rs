//! The arithmetic, on one word and on eight. The vector forms compile to SIMD instructions.

use crate::VLEN;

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
