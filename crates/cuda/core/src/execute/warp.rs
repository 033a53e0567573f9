//! One warp's registers and place in the code, and the arithmetic that it does on all of its lanes at once.

use std::array::from_fn;

use cyclelab_cuda_lang::{Binary, Scalar};

use crate::kernel::{Instruction, Op, Register};
use crate::launch::WARP_SIZE;

/// A set of lanes, with a bit for each.
pub(crate) type Mask = u32;

/// The lanes of a mask, from the lowest.
#[inline]
pub(crate) fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % WARP_SIZE);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A value for each lane. Unlike `array::from_fn`, this is sure to be inlined, and so can become SIMD code.
#[inline(always)]
pub(super) fn each_lane<T: Copy + Default>(value: impl Fn(usize) -> T) -> [T; WARP_SIZE] {
    let mut values = [T::default(); WARP_SIZE];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

#[inline(always)]
pub(super) fn mask_where(holds: impl Fn(usize) -> bool) -> Mask {
    let mut mask = 0;
    for lane in 0..WARP_SIZE {
        mask |= if holds(lane) { 1 << lane } else { 0 };
    }
    mask
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Status {
    Running,
    AtBarrier,
    #[default]
    Done,
}

#[derive(Default)]
pub(super) struct Warp {
    /// Its number within its block.
    pub number: usize,
    pub status: Status,
    /// The instruction that it runs next, or the barrier at which it waits.
    pub at: usize,
    /// The lanes that are threads of the block.
    pub threads: Mask,
    pub active: Mask,
    /// The lanes that have left the kernel by a `return`.
    pub returned: Mask,
    /// For each label, the lanes that wait at its end, and the instruction at which the last of them left.
    pub waiting: Vec<(Mask, usize)>,
    /// The last instruction at which any of its lanes left for a label.
    pub last_left: usize,
    /// The race checker's time when its lanes last waited for one another.
    pub synced_at: u32,
    /// `threadIdx.x`, `.y` and `.z` of each lane.
    pub coordinates: [[u32; WARP_SIZE]; 3],
    pub narrow: Vec<[u32; WARP_SIZE]>,
    pub wide: Vec<[u64; WARP_SIZE]>,
}

/// Runs a 32-bit operation on every lane if it is one of those listed. Naming each lets it become SIMD code.
macro_rules! common_operations {
    ($warp:ident, $instruction:ident, $op:ident, $scalar:ident; $($listed_scalar:ident: $($listed:ident)*;)*) => {
        match ($scalar, $op) {
            $($((Scalar::$listed_scalar, Binary::$listed) => {
                let (left, right) = ($warp.narrow($instruction.inputs[0]), $warp.narrow($instruction.inputs[1]));
                let apply = |lane: usize| Binary::$listed.apply(Scalar::$listed_scalar, left[lane].into(), right[lane].into());
                $warp.narrow[$instruction.outputs[0].number()] = each_lane(|lane| apply(lane) as u32);
                true
            })*)*
            _ => false,
        }
    };
}

impl Warp {
    /// The number within the block of a lane's thread.
    pub fn thread(&self, lane: usize) -> u32 {
        (self.number * WARP_SIZE + lane) as u32
    }

    /// The instruction at which a lane left for a label, if it waits at that label's end.
    pub fn left_at(&self, lane: usize) -> Option<usize> {
        self.waiting.iter().find(|(waiting, _)| waiting >> lane & 1 == 1).map(|&(_, at)| at)
    }

    #[inline]
    pub fn narrow(&self, register: Register) -> &[u32; WARP_SIZE] {
        &self.narrow[register.number()]
    }

    #[inline]
    fn three(&self, registers: &[Register]) -> [&[u32; WARP_SIZE]; 3] {
        [self.narrow(registers[0]), self.narrow(registers[1]), self.narrow(registers[2])]
    }

    #[inline]
    pub fn get(&self, register: Register, lane: usize) -> u64 {
        if register.is_wide() {
            self.wide[register.number()][lane]
        } else {
            self.narrow(register)[lane].into()
        }
    }

    #[inline]
    pub fn set(&mut self, register: Register, lane: usize, bits: u64) {
        if register.is_wide() {
            self.wide[register.number()][lane] = bits;
        } else {
            self.narrow[register.number()][lane] = bits as u32;
        }
    }

    pub fn fill(&mut self, register: Register, bits: u64) {
        if register.is_wide() {
            self.wide[register.number()] = [bits; _];
        } else {
            self.narrow[register.number()] = [bits as u32; _];
        }
    }

    /// The active lanes in which a register is not 0.
    #[inline]
    pub fn lanes_where(&self, register: Register) -> Mask {
        let values = self.narrow(register);
        self.active & mask_where(|lane| values[lane] != 0)
    }

    /// Runs an instruction that needs only registers. It says whether that had to be done a lane at a time.
    #[inline]
    pub fn compute(&mut self, instruction: &Instruction) -> bool {
        let Instruction { op, inputs, outputs, .. } = instruction;
        let output = outputs[0];
        match *op {
            Op::Get | Op::Set
                if inputs[0].is_wide() == output.is_wide()
                    && (*op == Op::Get || self.active == self.threads) =>
            {
                if output.is_wide() {
                    self.wide[output.number()] = self.wide[inputs[0].number()];
                } else {
                    self.narrow[output.number()] = *self.narrow(inputs[0]);
                }
            }
            Op::MultiplyAdd(Scalar::F32) => {
                self.narrow[output.number()] = fused(self.three(inputs));
            }
            Op::MultiplyAdd(Scalar::I32) => {
                let [a, b, c] = self.three(inputs);
                self.narrow[output.number()] =
                    each_lane(|lane| a[lane].wrapping_mul(b[lane]).wrapping_add(c[lane]));
            }
            Op::Index(scale) if !inputs[1].is_wide() => {
                let (base, index) = (&self.wide[inputs[0].number()], self.narrow(inputs[1]));
                self.wide[output.number()] = each_lane(|lane| {
                    base[lane].wrapping_add_signed(i64::from(index[lane] as i32).wrapping_mul(scale))
                });
            }
            Op::Select(_) if !output.is_wide() => {
                let [holds, then, otherwise] = self.three(inputs);
                self.narrow[output.number()] =
                    each_lane(|lane| if holds[lane] != 0 { then[lane] } else { otherwise[lane] });
            }
            Op::Binary(op, scalar) if self.compute_common(instruction, op, scalar) => {}
            _ => {
                self.compute_each_lane(instruction);
                return true;
            }
        }
        false
    }

    fn compute_common(&mut self, instruction: &Instruction, op: Binary, scalar: Scalar) -> bool {
        common_operations!(self, instruction, op, scalar;
            I32: Add Sub Mul And Or Xor Shl Shr Eq Ne Lt Le Gt Ge Min Max;
            U32: And Or Xor Shr Eq Ne Lt Le Gt Ge;
            F32: Add Sub Mul Div Lt Gt;
        )
    }

    fn compute_each_lane(&mut self, Instruction { op, inputs, outputs, .. }: &Instruction) {
        // A hoisted result is used by the lanes that are active where it is computed, and by no others.
        for lane in lanes_of(self.active) {
            let input = |at: usize| self.get(inputs[at], lane);
            let bits = match *op {
                Op::Unary(op, scalar) => op.apply(scalar, input(0)),
                Op::Binary(op, scalar) => op.apply(scalar, input(0), input(1)),
                Op::MultiplyAdd(scalar) if scalar.is_float() => {
                    let [a, b, c] = from_fn(|at| scalar.to_float(input(at)));
                    scalar.of_float(a.mul_add(b, c))
                }
                Op::MultiplyAdd(scalar) => {
                    scalar.held(input(0).wrapping_mul(input(1)).wrapping_add(input(2)))
                }
                Op::Convert(from, to) => from.convert(to, input(0)),
                Op::Select(_) => input(if input(0) != 0 { 1 } else { 2 }),
                Op::Index(scale) => input(0).wrapping_add(input(1).wrapping_mul(scale as u64)),
                _ => input(0),
            };
            self.set(outputs[0], lane, bits);
        }
    }
}

/// `a * b + c` in float32, rounded once.
///
/// Wasm has no such instruction. The sum as a double rounds to the same float, unless it lies just halfway between
/// two floats or among the subnormal ones. Only then is the slow, exact function needed.
#[inline]
fn fused([a, b, c]: [&[u32; WARP_SIZE]; 3]) -> [u32; WARP_SIZE] {
    const HALFWAY: u32 = 1 << 28;
    let widened = |bits: u32| f64::from(f32::from_bits(bits));
    let sums: [f64; WARP_SIZE] = each_lane(|lane| widened(a[lane]) * widened(b[lane]) + widened(c[lane]));
    let mut results = each_lane(|lane| (sums[lane] as f32).to_bits());
    let is_doubtful = |sum: f64, result: u32| {
        (sum.to_bits() as u32 & (2 * HALFWAY - 1) == HALFWAY)
            | ((result << 1).wrapping_sub(1) < f32::MIN_POSITIVE.to_bits() << 1)
    };
    if (0..WARP_SIZE).fold(false, |any, lane| any | is_doubtful(sums[lane], results[lane])) {
        for lane in 0..WARP_SIZE {
            if is_doubtful(sums[lane], results[lane]) {
                results[lane] = f32::from_bits(a[lane])
                    .mul_add(f32::from_bits(b[lane]), f32::from_bits(c[lane]))
                    .to_bits();
            }
        }
    }
    results
}
