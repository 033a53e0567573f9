//! The flat code that the interpreter runs: instructions on numbered registers.

use crate::{Binary, Builtin, Scalar, Site, Unary};

/// An index into the registers of the function that is running.
pub(super) type Register = u32;

/// A function, ready to run.
#[derive(Default)]
pub(super) struct Code {
    pub ops: Vec<Op>,
    /// Where each instruction is written.
    pub sites: Vec<Site>,
    /// What its registers hold when it starts: first a 0 for each of its variables, and then its constants.
    pub first_values: Vec<u64>,
    /// How many registers it has, with those for what expressions work out.
    pub register_count: usize,
    /// The bytes that it takes on the stack. It is 0 if no variable's address is needed.
    pub frame_size: usize,
    /// What each [`Op::Builtin`] calls, with the types of its arguments.
    pub builtins: Vec<(Builtin, Vec<Scalar>)>,
}

/// Where an operation leaves its result, and where its two operands are.
#[derive(Clone, Copy)]
pub(super) struct Three {
    pub to: Register,
    pub left: Register,
    pub right: Register,
}

/// One instruction. The commonest operations have one each, which spares a second choice by type.
#[derive(Clone, Copy)]
pub(super) enum Op {
    /// Copies one register to another.
    Move { to: Register, from: Register },
    /// Gives the address that lies so many bytes into the function's frame.
    Address { to: Register, offset: u32 },
    /// `+` on integers of 32 bits.
    AddInt(Three),
    /// `-` on integers of 32 bits.
    SubInt(Three),
    /// `*` on integers of 32 bits.
    MulInt(Three),
    /// `&` on integers of any size.
    And(Three),
    /// `+` on integers of 64 bits.
    AddLong(Three),
    /// `+` on `float`s.
    AddFloat(Three),
    /// `-` on `float`s.
    SubFloat(Three),
    /// `*` on `float`s.
    MulFloat(Three),
    /// Any other operation on two numbers of this type.
    Binary(Binary, Scalar, Three),
    /// An operation on one number.
    Unary { op: Unary, scalar: Scalar, to: Register, from: Register },
    /// Converts a number from the type `source` to the type `target`.
    Convert { source: Scalar, target: Scalar, to: Register, from: Register },
    /// Gives a pointer plus an `int` times this many bytes.
    IndexByInt(i32, Three),
    /// The same for an index that is unsigned, or has 64 bits.
    Index(i32, Three),
    /// Reads 4 bytes.
    LoadWord { to: Register, address: Register },
    /// Reads a number of any other size.
    Load { scalar: Scalar, to: Register, address: Register },
    /// Writes 4 bytes.
    StoreWord { address: Register, from: Register },
    /// Writes a number of any other size.
    Store { scalar: Scalar, address: Register, from: Register },
    /// Copies `size` bytes between the addresses that two registers hold.
    Copy { to: Register, from: Register, size: u32 },
    /// Fills `size` bytes with zeros, at the address that a register holds.
    Zero { to: Register, size: u32 },
    /// Goes forwards to the instruction that has this index.
    Jump { target: u32 },
    /// Goes forwards, unless the condition holds.
    JumpUnless { condition: Register, target: u32 },
    /// Goes back for another turn of a loop, if the condition holds.
    Repeat { condition: Register, target: u32 },
    /// Goes back for another turn of a loop, if one `int` is less than another.
    RepeatIfLess { left: Register, right: Register, target: u32 },
    /// Calls a function. The arguments of a call, a builtin or a launch lie side by side, from `first`.
    Call { function: u32, first: Register, count: u32, to: Register },
    /// Calls the one of [`Code::builtins`] that has this index.
    Builtin { index: u32, first: Register, to: Register },
    /// Launches a kernel. Its configuration comes before its arguments.
    Launch { kernel: u32, first: Register, count: u32 },
    /// Leaves the function, with the value of a register.
    Return { from: Register },
}

impl Op {
    pub fn binary(op: Binary, scalar: Scalar, three: Three) -> Self {
        match (op, scalar) {
            (Binary::Add, Scalar::I32 | Scalar::U32) => Self::AddInt(three),
            (Binary::Sub, Scalar::I32 | Scalar::U32) => Self::SubInt(three),
            (Binary::Mul, Scalar::I32 | Scalar::U32) => Self::MulInt(three),
            (Binary::And, _) => Self::And(three),
            (Binary::Add, Scalar::I64 | Scalar::U64) => Self::AddLong(three),
            (Binary::Add, Scalar::F32) => Self::AddFloat(three),
            (Binary::Sub, Scalar::F32) => Self::SubFloat(three),
            (Binary::Mul, Scalar::F32) => Self::MulFloat(three),
            _ => Self::Binary(op, scalar, three),
        }
    }

    pub fn load(scalar: Scalar, to: Register, address: Register) -> Self {
        if scalar.size() == 4 { Self::LoadWord { to, address } } else { Self::Load { scalar, to, address } }
    }

    pub fn store(scalar: Scalar, address: Register, from: Register) -> Self {
        if scalar.size() == 4 {
            Self::StoreWord { address, from }
        } else {
            Self::Store { scalar, address, from }
        }
    }
}
