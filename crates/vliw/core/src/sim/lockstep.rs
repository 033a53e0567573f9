//! Runs one program on eight inputs at once, with each input as one lane of every word.
//!
//! Finding which operation comes next is most of a run's cost, and here it is paid once for all eight. It is only a
//! short cut for runs that go well: on a fault, or a branch that the inputs take differently, it gives up.

use std::array::from_fn;

use super::Executable;
use super::execute::Instruction;
use super::lanes::{self, Vector};
use crate::{Config, Op, VLEN};

/// How many words past the end of scratch a bundle's staged operands can take.
const SPARE_WORDS: usize = 4 * VLEN * (Config::LARGEST.slots[0] as usize * Config::LARGEST.slots.len());

/// The state of [`Self::INPUTS`] runs of one program. It can be used again for more.
pub struct Lockstep {
    executable: Executable,
    /// Scratch, after a few words that are skipped so that no vector lies across two of the host's cache lines.
    words: Vec<u32>,
    memory: Vec<Vector>,
}

impl Lockstep {
    /// How many inputs run together.
    pub const INPUTS: usize = VLEN;

    /// Makes room for runs of `executable`.
    pub fn new(executable: &Executable) -> Self {
        let words = vec![0; VLEN * (executable.config().scratch_words as usize + SPARE_WORDS + 1)];
        Self { executable: executable.clone(), words, memory: Vec::new() }
    }

    /// The word at `address` of each input's memory.
    pub fn word(&self, address: u32) -> [u32; Self::INPUTS] {
        self.memory[address as usize]
    }

    /// Runs the program from its start on each of `memories`, which are of one length, and gives the cycles that they
    /// all took. It gives `None` unless all finish within `until` cycles, by the same path, on one core, and with
    /// nothing written to the trace buffer.
    pub fn run(&mut self, memories: [&[u32]; Self::INPUTS], until: u64) -> Option<u64> {
        let (executable, words) = (&self.executable, memories[0].len());
        if executable.config().cores > 1 || memories.iter().any(|memory| memory.len() != words) {
            return None;
        }
        let skipped = self.words.as_ptr().align_offset(size_of::<Vector>()).min(VLEN);
        let (scratch, _) = self.words[skipped..].as_chunks_mut();
        scratch[..executable.config().scratch_words as usize].fill([0; VLEN]);
        self.memory.clear();
        let memories = memories.map(|memory| &memory[..words]);
        self.memory.extend((0..words).map(|address| from_fn(|input| memories[input][address])));

        let (entries, count) = (executable.entries(), i64::from(executable.program().bundle_count()));
        let (mut next, mut cycles) = (0, 0);
        while next < count {
            let first = entries[usize::try_from(next).ok()?];
            let end = entries[first.stretch_end as usize];
            cycles += u64::from(end.cycles_before - first.cycles_before);
            if first.needs_precheck || cycles > until {
                return None;
            }
            let code =
                &executable.instructions()[first.first_instruction as usize..end.first_instruction as usize];
            next = execute(code, scratch, &mut self.memory, first.stretch_end.into())?;
        }
        Some(cycles)
    }
}

/// Runs a stretch that is followed by the bundle `next`, and gives the bundle to go on from.
#[multiversion::multiversion(targets(
    "x86_64+avx+avx2+bmi1+bmi2+avx512f+avx512vl",
    "x86_64+avx+avx2+bmi1+bmi2"
))]
fn execute(
    code: &[Instruction],
    scratch: &mut [Vector],
    memory: &mut [Vector],
    mut next: i64,
) -> Option<i64> {
    let mut is_halted = false;
    for instruction in code {
        // Some processors expect a jump table to go the same way as last time, but learn the pattern of plain
        // branches. So the operation is found by halving the range that it lies in.
        macro_rules! bisect {
            ($first:expr;) => {
                step::<{ $first }>(instruction, scratch, memory, &mut next, &mut is_halted)?
            };
            ($first:expr; $half:literal $($rest:literal)*) => {
                if (instruction.op as usize) < $first + $half {
                    bisect!($first; $($rest)*)
                } else {
                    bisect!($first + $half; $($rest)*)
                }
            };
        }
        const { assert!(Op::ALL.len() <= 64) };
        bisect!(0; 32 16 8 4 2 1);
    }
    Some(if is_halted { i64::MAX } else { next })
}

/// Carries out an instruction whose operation is number `OP`.
#[inline(always)]
fn step<const OP: usize>(
    instruction: &Instruction,
    scratch: &mut [Vector],
    memory: &mut [Vector],
    next: &mut i64,
    is_halted: &mut bool,
) -> Option<()> {
    let [dest, a, b, c] = instruction.operands.map(usize::from);
    let number = instruction.number();
    macro_rules! vector {
        ($start:expr) => {
            *scratch.get_mut($start..)?.first_chunk_mut::<VLEN>()?
        };
    }
    // Each of these applies one function to a word, or to the words of a vector.
    macro_rules! on_word {
        ($function:expr) => {
            scratch[dest] = $function(scratch[a], scratch[b])
        };
    }
    macro_rules! on_vector {
            ($function:expr $(, $third:ident)?) => {{
                let mut result = [[0; VLEN]; VLEN];
                let (x, y) = (scratch.get(a..)?.first_chunk::<VLEN>()?, scratch.get(b..)?.first_chunk::<VLEN>()?);
                $(let $third = scratch.get($third..)?.first_chunk::<VLEN>()?;)?
                for word in 0..VLEN {
                    result[word] = $function(x[word], y[word] $(, $third[word])?);
                }
                vector!(dest) = result;
            }};
        }
    macro_rules! simple {
        ($vector:ident) => {
            |x, y| lanes::simple_vectors(x, y)[Op::$vector as usize - Op::VAdd as usize]
        };
    }
    match *Op::ALL.get(OP)? {
        Op::Add => on_word!(simple!(VAdd)),
        Op::Sub => on_word!(simple!(VSub)),
        Op::Mul => on_word!(simple!(VMul)),
        Op::Xor => on_word!(simple!(VXor)),
        Op::And => on_word!(simple!(VAnd)),
        Op::Or => on_word!(simple!(VOr)),
        Op::Less => on_word!(simple!(VLess)),
        Op::Equal => on_word!(simple!(VEqual)),
        Op::Shl => on_word!(|x, y| lanes::shift(Op::VShl, x, y)),
        Op::Shr => on_word!(|x, y| lanes::shift(Op::VShr, x, y)),
        Op::VAdd => on_vector!(simple!(VAdd)),
        Op::VSub => on_vector!(simple!(VSub)),
        Op::VMul => on_vector!(simple!(VMul)),
        Op::VXor => on_vector!(simple!(VXor)),
        Op::VAnd => on_vector!(simple!(VAnd)),
        Op::VOr => on_vector!(simple!(VOr)),
        Op::VLess => on_vector!(simple!(VLess)),
        Op::VEqual => on_vector!(simple!(VEqual)),
        Op::VShl => on_vector!(|x, y| lanes::shift(Op::VShl, x, y)),
        Op::VShr => on_vector!(|x, y| lanes::shift(Op::VShr, x, y)),
        Op::MultiplyAdd => on_vector!(lanes::multiply_add, c),
        Op::VSelect => on_vector!(lanes::select, c),
        Op::Select => scratch[dest] = lanes::select(scratch[a], scratch[b], scratch[c]),
        op @ (Op::Div | Op::CeilDiv | Op::Rem) => scratch[dest] = divide(op, scratch[a], scratch[b])?,
        op @ (Op::VDiv | Op::VCeilDiv | Op::VRem) => {
            let (x, y) = (vector!(a), vector!(b));
            for word in 0..VLEN {
                scratch[dest + word] = divide(op, x[word], y[word])?;
            }
        }
        Op::Broadcast => vector!(dest) = [scratch[a]; VLEN],
        Op::Const => scratch[dest] = [number as u32; VLEN],
        Op::AddImm => scratch[dest] = lanes::zip(scratch[a], [number as u32; VLEN], u32::wrapping_add),
        Op::CoreId => scratch[dest] = [0; VLEN],
        Op::Load | Op::LoadOffset => scratch[dest] = gather(memory, scratch[a], 0)?,
        Op::VLoad => {
            let addresses = scratch[a];
            for word in 0..VLEN {
                scratch[dest + word] = gather(memory, addresses, word)?;
            }
        }
        op @ (Op::Store | Op::VStore) => {
            for word in 0..if op == Op::Store { 1 } else { VLEN } {
                for (input, address) in scratch[dest].into_iter().enumerate() {
                    memory.get_mut((address as usize).checked_add(word)?)?[input] = scratch[a + word][input];
                }
            }
        }
        Op::Jump => *next = number.into(),
        Op::JumpIndirect => *next = shared(scratch[dest])?.into(),
        Op::CondJump if shared(scratch[dest].map(|word| word != 0))? => *next = number.into(),
        Op::CondJumpRel if shared(scratch[dest].map(|word| word != 0))? => *next += i64::from(number),
        Op::Halt => *is_halted = true,
        Op::TraceWrite => return None,
        Op::CondJump
        | Op::CondJumpRel
        | Op::Pause
        | Op::Comment
        | Op::Compare
        | Op::VCompare
        | Op::Assume => {}
    }
    Some(())
}

/// The value that every input has, if they all have the same.
#[inline(always)]
fn shared<T: Copy + PartialEq>(values: [T; VLEN]) -> Option<T> {
    (values == [values[0]; VLEN]).then_some(values[0])
}

#[inline(always)]
fn gather(memory: &[Vector], addresses: Vector, offset: usize) -> Option<Vector> {
    let mut words = [0; VLEN];
    for input in 0..VLEN {
        words[input] = memory.get((addresses[input] as usize).checked_add(offset)?)?[input];
    }
    Some(words)
}

#[inline(always)]
fn divide(op: Op, x: Vector, y: Vector) -> Option<Vector> {
    Some(match op {
        _ if y.contains(&0) => return None,
        // Kernels mostly take a remainder to find the low bits.
        Op::Rem | Op::VRem if y == [y[0]; VLEN] && y[0].is_power_of_two() => {
            lanes::zip(x, y, |x, y| x & (y - 1))
        }
        Op::Rem | Op::VRem => lanes::zip(x, y, |x, y| x % y),
        Op::Div | Op::VDiv => lanes::zip(x, y, |x, y| x / y),
        _ => lanes::zip(x, y, u32::div_ceil),
    })
}
