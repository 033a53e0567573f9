//! Runs the instructions of one function.

use std::rc::Rc;

use cyclelab_source::words::grouped;

use super::code::{Code, Op, Register, Three};
use super::{Environment, Stack};
use crate::{Address, Binary, Builtin, Error, Fallible, FunctionId, Scalar, Site, Unary};

/// How many instructions, or words of memory, count as one step. Any call or turn of a loop is at least one.
const STEP: usize = 32;

/// All that instructions act on, but for registers.
pub(super) struct Machine<'a, E> {
    pub environment: &'a mut E,
    pub stack: Stack,
    /// The most steps that may be taken.
    pub limit: u64,
    pub steps: u64,
}

/// A function that is running.
pub(super) struct Activation {
    pub code: Rc<Code>,
    /// The index of its next instruction.
    pub next: usize,
    /// Where its registers start, and where its frame starts on the stack.
    pub first_register: usize,
    pub frame: usize,
    /// The last call in the person's own code that led to it.
    pub caller: Site,
    /// The caller's register that its result goes to.
    pub result: Register,
}

/// Why a function has stopped running for now.
pub(super) enum Pause {
    Calls { function: FunctionId, first: Register, count: u32, to: Register },
    Returns(u64),
}

impl Activation {
    /// The place in the person's own code of the instruction that it has just run.
    pub fn site(&self) -> Site {
        self.site_before(self.next)
    }

    #[inline]
    fn site_before(&self, next: usize) -> Site {
        self.code.sites[next - 1].or(self.caller)
    }
}

impl<E: Environment> Machine<'_, E> {
    /// Counts a call or a turn that runs so many instructions.
    #[inline(always)]
    pub fn count(&mut self, instructions: usize, site: impl FnOnce() -> Site) -> Fallible {
        self.steps += 1 + (instructions / STEP) as u64;
        if self.steps <= self.limit { Ok(()) } else { Err(self.too_long(site())) }
    }

    #[cold]
    fn too_long(&self, site: Site) -> Box<Error> {
        let message = format!("the host code is still running after {} turns of loops", grouped(self.limit));
        Error::new(Error::TOO_LONG, message, site)
            .hint("If it does end, make it smaller: check a large result at a few places only.")
    }

    /// Runs a function until it makes a call or returns.
    #[inline(never)]
    pub fn run(&mut self, running: &mut Activation, registers: &mut [u64]) -> Fallible<Pause> {
        let (ops, mut next) = (&running.code.ops[..], running.next);
        let registers = &mut registers[running.first_register..];
        loop {
            let op = &ops[next];
            next += 1;
            let site = || running.site_before(next);
            let get = |register: Register| registers[register as usize];
            let (to, bits) = match *op {
                Op::Move { to, from } => (to, get(from)),
                Op::Address { to, offset } => {
                    (to, Address::start_of(Address::STACK) + running.frame as u64 + u64::from(offset))
                }
                Op::AddInt(three) => three.on_ints(registers, u32::wrapping_add),
                Op::SubInt(three) => three.on_ints(registers, u32::wrapping_sub),
                Op::MulInt(three) => three.on_ints(registers, u32::wrapping_mul),
                Op::And(Three { to, left, right }) => (to, get(left) & get(right)),
                Op::AddLong(Three { to, left, right }) => (to, get(left).wrapping_add(get(right))),
                Op::AddFloat(three) => three.on_floats(registers, |left, right| left + right),
                Op::SubFloat(three) => three.on_floats(registers, |left, right| left - right),
                Op::MulFloat(three) => three.on_floats(registers, |left, right| left * right),
                Op::Binary(op, scalar, Three { to, left, right }) => {
                    match binary(op, scalar, get(left), get(right)) {
                        Some(bits) => (to, bits),
                        None => bail!(site(), "division-by-zero", "the host divides an integer by zero"),
                    }
                }
                Op::Unary { op, scalar, to, from } => (to, unary(op, scalar, get(from))),
                Op::Convert { source, target, to, from } => (to, convert(source, target, get(from))),
                Op::IndexByInt(scale, Three { to, left, right }) => {
                    (to, get(left).wrapping_add_signed(i64::from(get(right) as i32) * i64::from(scale)))
                }
                Op::Index(scale, Three { to, left, right }) => {
                    (to, get(left).wrapping_add(get(right).wrapping_mul(scale as u64)))
                }
                Op::LoadWord { to, address } => {
                    let mut bytes = [0; 4];
                    self.read(get(address), &mut bytes, site)?;
                    (to, u32::from_le_bytes(bytes).into())
                }
                Op::Load { scalar, to, address } => (to, self.load(scalar, get(address), site())?),
                Op::StoreWord { address, from } => {
                    self.write(get(address), &(get(from) as u32).to_le_bytes(), site)?;
                    continue;
                }
                Op::Store { scalar, address, from } => {
                    self.store(scalar, get(address), get(from), site())?;
                    continue;
                }
                Op::Copy { to, from, size } => {
                    self.copy(get(to), Some(get(from)), size as usize, site())?;
                    continue;
                }
                Op::Zero { to, size } => {
                    self.copy(get(to), None, size as usize, site())?;
                    continue;
                }
                Op::Jump { target } => {
                    next = target as usize;
                    continue;
                }
                Op::JumpUnless { condition, target } => {
                    if get(condition) == 0 {
                        next = target as usize;
                    }
                    continue;
                }
                Op::Repeat { condition, target } => {
                    if get(condition) != 0 {
                        self.count(next - target as usize, site)?;
                        next = target as usize;
                    }
                    continue;
                }
                Op::RepeatIfLess { left, right, target } => {
                    if (get(left) as i32) < get(right) as i32 {
                        self.count(next - target as usize, site)?;
                        next = target as usize;
                    }
                    continue;
                }
                Op::Builtin { index, first, to } => {
                    let builtin = &running.code.builtins[index as usize];
                    (to, self.builtin(builtin, &registers[first as usize..], site())?)
                }
                Op::Launch { kernel, first, count } => {
                    let arguments = &registers[first as usize + 3..(first + count) as usize];
                    let configuration = [get(first), get(first + 1), get(first + 2)];
                    let kernel = kernel as FunctionId;
                    self.environment.launch(kernel, configuration, arguments, &mut self.stack, site())?;
                    continue;
                }
                Op::Call { function, first, count, to } => {
                    running.next = next;
                    return Ok(Pause::Calls { function: function as FunctionId, first, count, to });
                }
                Op::Return { from } => return Ok(Pause::Returns(get(from))),
            };
            registers[to as usize] = bits;
        }
    }

    #[inline(never)]
    fn builtin(
        &mut self,
        (builtin, types): &(Builtin, Vec<Scalar>),
        values: &[u64],
        site: Site,
    ) -> Fallible<u64> {
        let arguments = Vec::from_iter(types.iter().copied().zip(values.iter().copied()));
        self.environment.call(*builtin, &arguments, &mut self.stack, site)
    }

    /// Copies bytes from one address to another, or with no source fills them with zeros.
    #[inline(never)]
    fn copy(&mut self, to: u64, from: Option<u64>, size: usize, site: Site) -> Fallible {
        self.count(size / 8, || site)?;
        let mut chunk = [0; 128];
        for start in (0..size).step_by(chunk.len()) {
            let bytes = &mut chunk[..(size - start).min(128)];
            from.map(|from| self.read(from.wrapping_add(start as u64), bytes, || site)).transpose()?;
            self.write(to.wrapping_add(start as u64), bytes, || site)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn load(&mut self, scalar: Scalar, pointer: u64, site: Site) -> Fallible<u64> {
        let mut bytes = [0; 8];
        match scalar.size() as usize {
            8 => self.read(pointer, &mut bytes, || site)?,
            size => self.read(pointer, &mut bytes[..size], || site)?,
        }
        Ok(scalar.held(u64::from_le_bytes(bytes)))
    }

    #[inline(never)]
    fn store(&mut self, scalar: Scalar, pointer: u64, bits: u64, site: Site) -> Fallible {
        match scalar.size() as usize {
            8 => self.write(pointer, &bits.to_le_bytes(), || site),
            size => self.write(pointer, &bits.to_le_bytes()[..size], || site),
        }
    }

    /// The bytes of the stack at an address, or `None` if the address is not one of the stack's.
    #[inline(always)]
    fn on_stack(&mut self, address: Address, length: usize) -> Option<&mut [u8]> {
        let start = usize::try_from(address.offset).ok().filter(|_| address.allocation == Address::STACK)?;
        self.stack.get_mut(start..start + length)
    }

    #[inline(always)]
    fn read(&mut self, pointer: u64, bytes: &mut [u8], site: impl FnOnce() -> Site) -> Fallible {
        match self.on_stack(Address::of(pointer), bytes.len()) {
            Some(stored) => bytes.copy_from_slice(stored),
            None => self.environment.read(Address::of(pointer), bytes, site())?,
        }
        Ok(())
    }

    #[inline(always)]
    fn write(&mut self, pointer: u64, bytes: &[u8], site: impl FnOnce() -> Site) -> Fallible {
        match self.on_stack(Address::of(pointer), bytes.len()) {
            Some(stored) => stored.copy_from_slice(bytes),
            None => self.environment.write(Address::of(pointer), bytes, site())?,
        }
        Ok(())
    }
}

impl Three {
    /// The register to write, and the result of an operation on two numbers of 32 bits.
    #[inline(always)]
    fn on_ints(self, registers: &[u64], op: impl FnOnce(u32, u32) -> u32) -> (Register, u64) {
        (self.to, op(registers[self.left as usize] as u32, registers[self.right as usize] as u32).into())
    }

    #[inline(always)]
    fn on_floats(self, registers: &[u64], op: impl FnOnce(f32, f32) -> f32) -> (Register, u64) {
        self.on_ints(registers, |left, right| op(f32::from_bits(left), f32::from_bits(right)).to_bits())
    }
}

/// An operation's value, which is `None` for an integer divided by zero. It stands apart from the loop that
/// runs instructions, as `unary` and `convert` do, so that the loop's variables stay in the processor's
/// registers.
#[inline(never)]
fn binary(op: Binary, scalar: Scalar, left: u64, right: u64) -> Option<u64> {
    match scalar {
        Scalar::F32 => Some(op.apply(Scalar::F32, left, right)),
        Scalar::BF16 | Scalar::F16 | Scalar::F64 => Some(op.apply(scalar, left, right)),
        _ if right == 0 && matches!(op, Binary::Div | Binary::Rem) => None,
        Scalar::I32 => Some(op.apply(Scalar::I32, left, right)),
        _ => Some(op.apply(scalar, left, right)),
    }
}

#[inline(never)]
fn unary(op: Unary, scalar: Scalar, bits: u64) -> u64 {
    op.apply(scalar, bits)
}

#[inline(never)]
fn convert(source: Scalar, target: Scalar, bits: u64) -> u64 {
    source.convert(target, bits)
}
