//! One operation with its operands, and the words that it touches.

use std::ops::Range;

use crate::{Engine, Op, Role, VLEN};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub op: Op,
    /// In the order of the operation's [`crate::Spec`]; the rest are 0.
    pub args: [i32; 4],
}

/// A run of scratch addresses, as written: they may be negative or out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// Which operand names them.
    pub operand: usize,
    pub start: i64,
    pub words: u8,
}

impl Access {
    pub fn addresses(self) -> Range<i64> {
        self.start..self.start + i64::from(self.words)
    }

    /// The address that lane `lane` of the operation uses. A scalar operand serves every lane.
    pub fn lane(self, lane: usize) -> i64 {
        self.start + lane.min(usize::from(self.words) - 1) as i64
    }
}

/// How a load or a store reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    /// The scratch address that holds the memory address.
    pub pointer: i64,
    pub words: u8,
    pub is_store: bool,
}

impl Slot {
    /// Narrows operands of any size to ones with the same effect.
    pub fn new(op: Op, operands: &[i64]) -> Self {
        let saturate = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        if let (Op::LoadOffset, &[dest, addr, offset]) = (op, operands)
            && operands.iter().any(|&operand| i32::try_from(operand).is_err())
        {
            return Self {
                op,
                args: [dest.saturating_add(offset), addr.saturating_add(offset), 0, 0].map(saturate),
            };
        }
        let mut args = [0; 4];
        for ((arg, &value), operand) in args.iter_mut().zip(operands).zip(op.spec().operands) {
            *arg = if operand.role == Role::Word { value as i32 } else { saturate(value) };
        }
        Self { op, args }
    }

    pub fn engine(&self) -> Engine {
        self.op.engine()
    }

    /// Operand `index` as people write it: a constant is unsigned, and everything else signed.
    pub fn operand(&self, index: usize) -> i64 {
        if (self.op, index) == (Op::Const, 1) {
            i64::from(self.args[1] as u32)
        } else {
            self.args[index].into()
        }
    }

    /// The scratch that operand `index` names, if it names any.
    #[inline]
    pub fn access(&self, index: usize) -> Option<Access> {
        let (Role::Read(words) | Role::Write(words)) = self.op.spec().operands.get(index)?.role else {
            return None;
        };
        let offset = if self.op == Op::LoadOffset { self.args[2] } else { 0 };
        Some(Access { operand: index, start: i64::from(self.args[index]) + i64::from(offset), words })
    }

    /// Every scratch operand, read or written.
    pub fn accesses(&self) -> impl Iterator<Item = Access> + use<> {
        self.write().into_iter().chain(self.reads())
    }

    /// The scratch that it may read. A select reads only one of its last two.
    #[inline]
    pub fn reads(&self) -> impl Iterator<Item = Access> + use<> {
        let slot = *self;
        let operands = self.op.spec().operands.iter().enumerate();
        operands
            .filter(|(_, operand)| matches!(operand.role, Role::Read(_)))
            .filter_map(move |(index, _)| slot.access(index))
    }

    #[inline]
    pub fn write(&self) -> Option<Access> {
        matches!(self.op.spec().operands.first()?.role, Role::Write(_)).then(|| self.access(0))?
    }

    #[inline]
    pub fn memory(&self) -> Option<MemoryAccess> {
        let (operand, words) = match self.op {
            Op::Load | Op::LoadOffset => (1, 1),
            Op::VLoad => (1, VLEN as u8),
            Op::Store => (0, 1),
            Op::VStore => (0, VLEN as u8),
            _ => return None,
        };
        Some(MemoryAccess { pointer: self.access(operand)?.start, words, is_store: operand == 0 })
    }

    /// How many values it works on at once: 1 or [`VLEN`].
    pub fn lanes(&self) -> usize {
        self.accesses().map(|access| usize::from(access.words)).max().unwrap_or(1)
    }
}
