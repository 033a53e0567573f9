//! What the runtime's header cannot write in C++: the GPU's own instructions, and the calls that reach
//! outside.

use crate::Binary;

/// A function that the simulator supplies. The header declares one as `float f(float) = name;`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// One of the twelve numbers of `threadIdx`, `blockIdx`, `blockDim` and `gridDim`, in that order.
    Coordinate(u8),
    /// `a * b + c`, rounded once.
    Fma,
    /// `__syncthreads`. It gives the number of the block's threads whose argument is not 0.
    Barrier,
    /// `__syncwarp`.
    WarpBarrier,
    /// `__threadfence` and its kin.
    Fence,
    /// One of the `__shfl_sync` family. It takes the mask, the value, the lane or distance, and the width.
    Shuffle(Shuffle),
    /// A question to the lanes of a warp. It takes the mask and the predicate.
    Vote(Vote),
    /// An atomic operation. It takes the address and one or two operands, and gives the old value.
    Atomic(Atomic),
    /// `printf`, on either side.
    Print,
    /// A failed `assert`. It takes the condition's text.
    Fail,
    /// A call that only host code can make.
    Host(HostCall),
}

/// Which lane a shuffle reads from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    /// The lane that is named.
    Index,
    /// The lane that is so many below.
    Up,
    /// The lane that is so many above.
    Down,
    /// The lane whose number differs in these bits.
    Xor,
}

/// What a vote gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vote {
    /// A bit for each lane whose predicate holds.
    Ballot,
    /// Whether every lane's does.
    All,
    /// A bit for each lane that is running.
    Active,
}

/// What an atomic operation stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    /// This operation on the old value and the operand.
    Combine(Binary),
    /// The operand.
    Exchange,
    /// The second operand, if the old value is the first.
    CompareAndSwap,
    /// The old value plus one, or 0 once it has reached the operand.
    Increment,
}

/// The calls that the header builds CUDA's runtime API and C's library on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HostCall {
    /// Takes a size and the kind of memory, and gives an address.
    Allocate,
    /// Takes an address, and the kind of memory that it must be.
    Release,
    /// Takes the destination, the source, a size and a `cudaMemcpyKind`, or -1 for `memcpy`.
    Copy,
    /// Takes an address, a byte, a size, and whether it is `cudaMemset`.
    Fill,
    /// `snprintf`. It takes a buffer, its size, and then what `printf` takes.
    Format,
    /// Takes a kernel, the threads of a block and its bytes of dynamic shared memory, and gives how many such blocks
    /// a multiprocessor can hold.
    Occupancy,
    /// Gives the bytes of the GPU's memory that are allocated.
    UsedMemory,
    /// Gives the modelled time so far, in seconds.
    Clock,
    /// Takes a kernel, and how many bytes of dynamic shared memory it may have.
    AllowSharedMemory,
    /// Takes the number of one of the chip's properties, and gives its value.
    Property,
    /// Takes the program's exit status.
    Exit,
}

impl Builtin {
    /// The function that the runtime's header calls by this name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "fma" => Self::Fma,
            "barrier" => Self::Barrier,
            "warp_barrier" => Self::WarpBarrier,
            "fence" => Self::Fence,
            "shuffle" => Self::Shuffle(Shuffle::Index),
            "shuffle_up" => Self::Shuffle(Shuffle::Up),
            "shuffle_down" => Self::Shuffle(Shuffle::Down),
            "shuffle_xor" => Self::Shuffle(Shuffle::Xor),
            "ballot" => Self::Vote(Vote::Ballot),
            "all" => Self::Vote(Vote::All),
            "active" => Self::Vote(Vote::Active),
            "atomic_add" => Self::Atomic(Atomic::Combine(Binary::Add)),
            "atomic_sub" => Self::Atomic(Atomic::Combine(Binary::Sub)),
            "atomic_min" => Self::Atomic(Atomic::Combine(Binary::Min)),
            "atomic_max" => Self::Atomic(Atomic::Combine(Binary::Max)),
            "atomic_and" => Self::Atomic(Atomic::Combine(Binary::And)),
            "atomic_or" => Self::Atomic(Atomic::Combine(Binary::Or)),
            "atomic_xor" => Self::Atomic(Atomic::Combine(Binary::Xor)),
            "atomic_exchange" => Self::Atomic(Atomic::Exchange),
            "atomic_swap" => Self::Atomic(Atomic::CompareAndSwap),
            "atomic_increment" => Self::Atomic(Atomic::Increment),
            "print" => Self::Print,
            "fail" => Self::Fail,
            "allocate" => Self::Host(HostCall::Allocate),
            "release" => Self::Host(HostCall::Release),
            "copy" => Self::Host(HostCall::Copy),
            "fill" => Self::Host(HostCall::Fill),
            "format" => Self::Host(HostCall::Format),
            "occupancy" => Self::Host(HostCall::Occupancy),
            "used_memory" => Self::Host(HostCall::UsedMemory),
            "clock" => Self::Host(HostCall::Clock),
            "allow_shared_memory" => Self::Host(HostCall::AllowSharedMemory),
            "property" => Self::Host(HostCall::Property),
            "exit" => Self::Host(HostCall::Exit),
            _ => return None,
        })
    }
}
