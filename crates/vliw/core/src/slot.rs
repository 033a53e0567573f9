//! One operation with its operands, and the words that it touches.

use std::ops::Range;

use crate::{Engine, Op, Role, VLEN};

/// One operation with its operands, which fills one slot of a bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// The operation, which also decides the engine.
    pub op: Op,
    /// The operands, in the order of the operation's [`crate::Spec`]. Unused places are 0.
    pub args: [i32; 4],
}

/// A run of scratch addresses, as written: they may be negative or out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The index of the operand that names them.
    pub operand: usize,
    /// The first address. For `load_offset`, the offset is already added.
    pub start: i64,
    /// How many words there are: 1 or [`VLEN`].
    pub words: u8,
}

impl Access {
    /// Every address of the run, in order.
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
    /// How many consecutive words of memory it moves: 1 or [`VLEN`].
    pub words: u8,
    /// Whether it writes memory, rather than reads it.
    pub is_store: bool,
}

impl Slot {
    /// Makes a slot, narrowing operands of any size to 32-bit ones with the same effect.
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

    /// The engine that runs the slot.
    pub fn engine(&self) -> Engine {
        self.op.engine()
    }

    /// Operand `index` as people write it: a constant is unsigned, and everything else signed.
    pub fn operand(&self, index: usize) -> i64 {
        if matches!((self.op, index), (Op::Const, 1) | (Op::Assume, 1 | 2)) {
            i64::from(self.args[index] as u32)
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

    /// Every scratch operand: the one that is written, if any, and then those that are read.
    pub fn accesses(&self) -> impl Iterator<Item = Access> + use<> {
        self.write().into_iter().chain(self.reads())
    }

    /// The scratch that the slot may read, in operand order. A select reads only one of its last two.
    #[inline]
    pub fn reads(&self) -> impl Iterator<Item = Access> + use<> {
        let slot = *self;
        let operands = self.op.spec().operands.iter().enumerate();
        operands
            .filter(|(_, operand)| matches!(operand.role, Role::Read(_)))
            .filter_map(move |(index, _)| slot.access(index))
    }

    /// The scratch that the slot writes, or `None` if it writes none, as with a store or a jump.
    #[inline]
    pub fn write(&self) -> Option<Access> {
        matches!(self.op.spec().operands.first()?.role, Role::Write(_)).then(|| self.access(0))?
    }

    /// How the slot reaches memory, or `None` if it does not. A `const` does not, though it uses the load
    /// engine.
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

    /// How many values the slot works on at once: 1 or [`VLEN`].
    pub fn lanes(&self) -> usize {
        self.accesses().map(|access| usize::from(access.words)).max().unwrap_or(1)
    }
}
