//! A compiled kernel: a flat list of instructions on registers, each of which a warp runs for 32 lanes at once.
//!
//! Control flow is structured. Lanes *leave* for a label and wait there, and join the others again at that
//! label's *end*. An `if`, a `break` and a `return` are all made of those two.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use cyclelab_cuda_lang::{Atomic, Binary, Scalar, Shuffle, Site, Unary, Vote};
use cyclelab_source::{OriginId, SourceMap};

/// The first of the allocations that stand for a thread's own arrays, when those cannot be kept in registers.
pub(crate) const FIRST_LOCAL: u32 = 1 << 30;

/// The signed integer type whose numbers take the same kind of register as those of `scalar`.
pub(crate) fn integer_like(scalar: Scalar) -> Scalar {
    if scalar.is_wide() { Scalar::I64 } else { Scalar::I32 }
}

/// A register of 32 bits, or a wide one of 64. The two kinds are numbered apart once they are allocated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Register(u32);

impl Register {
    pub fn new(number: usize, is_wide: bool) -> Self {
        Self((number as u32) << 1 | u32::from(is_wide))
    }

    #[inline]
    pub fn number(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn is_wide(self) -> bool {
        self.0 & 1 == 1
    }

    /// An index that no register of the other kind has.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// How many of the hardware's registers it takes.
    pub fn words(self) -> u32 {
        1 + (self.0 & 1)
    }
}

/// The registers that an instruction reads or writes. There are at most an address and four values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Registers {
    items: [Register; 5],
    count: u8,
}

impl From<&[Register]> for Registers {
    fn from(registers: &[Register]) -> Self {
        let mut made = Self { count: registers.len() as u8, ..Self::default() };
        made.copy_from_slice(registers);
        made
    }
}

impl Deref for Registers {
    type Target = [Register];

    #[inline]
    fn deref(&self) -> &[Register] {
        &self.items[..usize::from(self.count)]
    }
}

impl DerefMut for Registers {
    fn deref_mut(&mut self) -> &mut [Register] {
        &mut self.items[..usize::from(self.count)]
    }
}

/// How an instruction reaches memory. The address is its first input plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub scalar: Scalar,
    pub offset: u64,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Unary(Unary, Scalar),
    Binary(Binary, Scalar),
    MultiplyAdd(Scalar),
    Convert(Scalar, Scalar),
    /// Gives its second input where the first is not 0, and its third elsewhere. Both have this type.
    Select(Scalar),
    /// Gives a pointer plus a signed index times this many bytes.
    Index(i64),
    /// Gives one of the six numbers of `threadIdx` and `blockIdx`.
    Coordinate(u8),
    /// Reads a variable's own register. Like `Set`, it costs nothing: a compiler would rename, and not move.
    Get,
    /// Writes a variable's own register, in the active lanes alone. Any other output is written in all lanes.
    Set,
    Load(Access),
    Store(Access),
    Atomic(Atomic, Access),
    Shuffle(Shuffle),
    Vote(Vote),
    Barrier,
    WarpBarrier,
    Fence,
    /// Keeps its input as the next argument of a `Print`.
    PrintArgument(Scalar),
    Print,
    Fail,
    /// Marks the top of the loop that has this label.
    Start(u32),
    /// Goes back to the top of the loop that has this label.
    Repeat(u32),
    /// The lanes whose input is as `when` says leave for the label. With no `when`, all do.
    Leave {
        label: u32,
        when: Option<bool>,
    },
    /// The lanes that left for this label go on.
    End(u32),
}

impl Op {
    /// Whether its result follows from its inputs alone, so that it can be moved, shared or dropped.
    pub fn is_pure(self) -> bool {
        use Op::{Binary, Convert, Coordinate, Index, MultiplyAdd, Select, Unary};
        matches!(
            self,
            Unary(..) | Binary(..) | MultiplyAdd(_) | Convert(..) | Select(_) | Index(_) | Coordinate(_)
        )
    }

    /// Whether it is a pure operation whose result needs a wide register.
    pub fn has_wide_result(self) -> bool {
        match self {
            Self::Binary(op, scalar) => scalar.is_wide() && !op.is_comparison(),
            Self::Unary(_, to) | Self::MultiplyAdd(to) | Self::Convert(_, to) | Self::Select(to) => {
                to.is_wide()
            }
            op => matches!(op, Self::Index(_)),
        }
    }

    /// Whether it ends a stretch of instructions that run as one, and that the compiler may reorder.
    pub fn ends_stretch(self) -> bool {
        let is_control = matches!(self, Self::Start(_) | Self::Repeat(_) | Self::Leave { .. } | Self::End(_));
        is_control
            || matches!(self, Self::Barrier | Self::WarpBarrier | Self::Fence | Self::Atomic(..) | Self::Fail)
    }

    pub fn access(self) -> Option<Access> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub inputs: Registers,
    pub outputs: Registers,
    pub origin: OriginId,
    /// Where a warp goes on: for `Repeat`, at the loop's top, and for the rest, at the next `End` if no lane is left.
    pub target: u32,
    /// Whether strength reduction would do away with it, so that it costs nothing.
    pub is_reduced: bool,
    /// Whether it works on the second half of a `half2`, and so is done by the same instruction as the first.
    pub is_second_half: bool,
    /// For a load of global memory, the first of the loads that a compiler would start together with it.
    pub batch: Option<u32>,
}

impl Instruction {
    pub fn new(op: Op, inputs: &[Register], outputs: &[Register], origin: OriginId) -> Self {
        Self {
            op,
            inputs: inputs.into(),
            outputs: outputs.into(),
            origin,
            target: 0,
            is_reduced: false,
            is_second_half: false,
            batch: None,
        }
    }

    /// How many numbers each lane moves, if it is an access.
    pub fn width(&self) -> usize {
        if let Op::Store(_) = self.op { self.inputs.len() - 1 } else { self.outputs.len() }
    }

    /// How many bytes each lane moves. It is 0 unless it is an access.
    pub fn bytes(&self) -> u32 {
        self.op.access().map_or(0, |access| access.scalar.size() * self.width() as u32)
    }
}

/// A value that is the same for every thread of a launch. The hardware reads it from a bank of constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Uniform {
    Constant(u64),
    Argument(usize),
    /// One of the six numbers of `blockDim` and `gridDim`.
    Dimension(u8),
}

/// An array that each thread keeps in local memory, because it is indexed by a value that is not a constant.
#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub name: Rc<str>,
    pub site: Site,
    pub size: u32,
}

/// Where a pointer may have come from: a bit for each of a kernel's arguments, and two for its globals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Provenance(pub u64);

impl Provenance {
    pub const ANY: Self = Self(u64::MAX);
    pub const SHARED: Self = Self(1 << 63);
    /// Any global that is not shared, and any local array.
    pub const VARIABLES: Self = Self(1 << 62);

    pub fn of_argument(index: usize) -> Self {
        if index < 62 { Self(1 << index) } else { Self::ANY }
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Self> for Provenance {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::default(), Self::or)
    }
}

pub(crate) struct Kernel {
    pub name: String,
    pub site: Site,
    pub code: Vec<Instruction>,
    /// The registers that are filled in before it starts, and never change.
    pub uniforms: Vec<(Register, Uniform)>,
    /// How many narrow registers its instructions name, and how many wide ones.
    pub register_counts: [usize; 2],
    /// An estimate of the hardware's registers that each thread would need for nothing to be spilled.
    pub registers_needed: u32,
    pub launch_bounds: Option<(u32, u32)>,
    pub label_count: usize,
    /// The label that a `return` from the kernel itself leaves for, if any thread may take one.
    pub exit_label: Option<u32>,
    /// The `__shared__` variables that it uses, as indices into the program's globals.
    pub shared: Vec<usize>,
    pub locals: Vec<Local>,
    /// All that it may write to.
    pub written: Provenance,
    pub source_map: SourceMap,
    /// The site of each of the map's origins, by its index.
    pub sites: Vec<Site>,
}

impl Kernel {
    pub fn site_of(&self, instruction: usize) -> Site {
        self.sites[self.code[instruction].origin.index()].or(self.site)
    }
}
