//! The inner loop: runs a slice of lowered instructions.

use std::hint::select_unpredictable;

use super::lanes::{self, Vector};
use crate::{Op, VLEN, limits};

/// Large enough for any 16-bit address, so that no access to it needs a bounds check.
pub(super) type Scratch = [u32; (1 << 16) + VLEN];

/// One step of lowered code: an operation whose scratch operands are known to be in range.
#[derive(Clone, Copy)]
pub(super) struct Instruction {
    pub op: Op,
    /// The place, among its bundle's costed slots, of the slot that it came from.
    pub position: u8,
    /// The scratch addresses, in the slot's order. An immediate number takes the last two places.
    pub operands: [u16; 4],
}

const _: () = assert!(size_of::<Instruction>() == 10);

impl Instruction {
    pub fn copy(to: u16, from: u16, words: u8) -> Self {
        Self { op: if words == 1 { Op::Or } else { Op::VOr }, position: 0, operands: [to, from, from, 0] }
    }

    pub fn set_number(&mut self, number: i32) {
        (self.operands[2], self.operands[3]) = (number as u16, (number >> 16) as u16);
    }

    #[inline(always)]
    pub fn number(&self) -> i32 {
        i32::from(self.operands[2]) | i32::from(self.operands[3]) << 16
    }
}

/// What instructions change on a core besides its scratch.
#[derive(Clone, Default)]
pub(super) struct Control {
    pub id: u32,
    /// The next bundle. It is advanced before a stretch runs, so a branch can simply replace it.
    pub pc: i64,
    pub is_halted: bool,
    pub trace_buffer: Vec<u32>,
}

/// Runs `code`, or gives the index of the instruction that faulted. That one has changed nothing.
#[multiversion::multiversion(targets("x86_64+avx+avx2+bmi1+bmi2"))]
pub(super) fn execute(
    code: &[Instruction],
    scratch: &mut Scratch,
    memory: &mut [u32],
    control: &mut Control,
) -> Result<(), usize> {
    let mut rest = code.iter();
    for instruction in rest.by_ref() {
        if step(instruction, scratch, memory, control).is_none() {
            return Err(code.len() - rest.len() - 1);
        }
    }
    Ok(())
}

#[inline(always)]
fn step(
    instruction: &Instruction,
    scratch: &mut Scratch,
    memory: &mut [u32],
    control: &mut Control,
) -> Option<()> {
    let at = |operand: usize| usize::from(instruction.operands[operand]);
    macro_rules! word {
        ($operand:literal) => {
            scratch[at($operand)]
        };
    }
    macro_rules! vector {
        ($operand:literal) => {
            *scratch[at($operand)..].first_chunk_mut::<VLEN>()?
        };
    }
    let op = instruction.op;

    // Which operation comes next is hard to predict, and a jump table is predicted worst of all: some
    // processors only expect it to go the same way as last time. So the common operations are told
    // apart by a few comparisons, and then by computing several results and picking one.
    if op <= Op::Shr {
        word!(0) = lanes::simple_word(op, word!(1), word!(2));
        return Some(());
    }
    // Eight results of a vector's width cost more than a branch, so the commonest vector operations have their own.
    if op == Op::VXor {
        vector!(0) = lanes::zip(vector!(1), vector!(2), |a, b| a ^ b);
        return Some(());
    }
    if (Op::Broadcast..=Op::MultiplyAdd).contains(&op) {
        vector!(0) = if op == Op::MultiplyAdd {
            lanes::multiply_add(vector!(1), vector!(2), vector!(3))
        } else {
            [word!(1); VLEN]
        };
        return Some(());
    }
    if (Op::VAdd..=Op::VShr).contains(&op) {
        if op == Op::VShr {
            vector!(0) = lanes::shift(Op::VShr, vector!(1), vector!(2));
        } else if op == Op::VShl {
            vector!(0) = lanes::shift(Op::VShl, vector!(1), vector!(2));
        } else {
            vector!(0) = lanes::simple_vectors(vector!(1), vector!(2))[op as usize - Op::VAdd as usize];
        }
        return Some(());
    }

    if (Op::Const..=Op::AddImm).contains(&op) {
        if op <= Op::VLoad {
            if op == Op::VLoad {
                vector!(0) = *memory.get(word!(1) as usize..)?.first_chunk()?;
            } else {
                let number = instruction.number() as u32;
                word!(0) =
                    *select_unpredictable(op == Op::Const, Some(&number), memory.get(word!(1) as usize))?;
            }
        } else if op == Op::Store {
            *memory.get_mut(word!(0) as usize)? = word!(1);
        } else if op == Op::VStore {
            *memory.get_mut(word!(0) as usize..)?.first_chunk_mut()? = vector!(1);
        } else if op == Op::VSelect {
            vector!(0) = lanes::select(vector!(1), vector!(2), vector!(3));
        } else {
            let selected = select_unpredictable(word!(1) != 0, word!(2), word!(3));
            word!(0) = select_unpredictable(
                op == Op::Select,
                selected,
                word!(1).wrapping_add_signed(instruction.number()),
            );
        }
        return Some(());
    }

    let non_zero = |divisors: Vector| (!divisors.contains(&0)).then_some(divisors);
    match op {
        Op::Div => word!(0) = word!(1).checked_div(word!(2))?,
        Op::Rem => word!(0) = word!(1).checked_rem(word!(2))?,
        Op::CeilDiv => word!(0) = word!(1).div_ceil(Some(word!(2)).filter(|&divisor| divisor != 0)?),
        Op::VDiv => vector!(0) = lanes::zip(vector!(1), non_zero(vector!(2))?, |a, b| a / b),
        Op::VRem => vector!(0) = lanes::zip(vector!(1), non_zero(vector!(2))?, |a, b| a % b),
        Op::VCeilDiv => vector!(0) = lanes::zip(vector!(1), non_zero(vector!(2))?, u32::div_ceil),
        Op::Jump => control.pc = instruction.number().into(),
        Op::JumpIndirect => control.pc = word!(0).into(),
        Op::CondJump if word!(0) != 0 => control.pc = instruction.number().into(),
        Op::CondJumpRel if word!(0) != 0 => control.pc += i64::from(instruction.number()),
        Op::Halt => control.is_halted = true,
        Op::TraceWrite => append(&mut control.trace_buffer, word!(0)),
        Op::CoreId => word!(0) = control.id,
        Op::CondJump
        | Op::CondJumpRel
        | Op::Pause
        | Op::Comment
        | Op::Compare
        | Op::VCompare
        | Op::Assume => {}
        // These were carried out above. They are listed so that a new operation cannot do nothing by default.
        Op::Add
        | Op::Sub
        | Op::Mul
        | Op::Xor
        | Op::And
        | Op::Or
        | Op::Less
        | Op::Equal
        | Op::Shl
        | Op::Shr => {}
        Op::VAdd | Op::VSub | Op::VMul | Op::VXor | Op::VAnd | Op::VOr | Op::VLess | Op::VEqual => {}
        Op::Const | Op::Load | Op::LoadOffset | Op::VLoad | Op::Store | Op::VStore => {}
        Op::Select | Op::VSelect | Op::AddImm | Op::Broadcast | Op::MultiplyAdd | Op::VShl | Op::VShr => {}
    }
    Some(())
}

#[cold]
#[inline(never)]
fn append(trace_buffer: &mut Vec<u32>, word: u32) {
    if trace_buffer.len() < limits::TRACE_BUFFER_WORDS {
        trace_buffer.push(word);
    }
}
