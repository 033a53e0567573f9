//! Runs a program's host code, and `constexpr` functions while it is built.
//!
//! Each function is translated into flat code when it is first called. Calls go on a list and not on the
//! simulator's own stack, so a program may recurse as deeply in a browser as anywhere.

mod code;
mod survey;
mod translate;

use std::rc::Rc;

use cyclelab_source::words::grouped;
use rustc_hash::FxHashMap;

use self::code::{Code, Op, Register, Three};
use crate::{Address, Binary, Builtin, Error, Fallible, FunctionId, Program, Scalar, Site};

/// The size of the host's stack, as on Linux. Its registers may take as much again.
const STACK_BYTES: usize = 8 << 20;
/// How many instructions, or words of memory, count as one step. Any call or turn of a loop is at least one.
const STEP: usize = 32;

/// The memory of the functions that are running.
pub type Stack = Vec<u8>;

/// All that lies outside the interpreter: other memory, the simulator's functions, and the GPU.
///
/// Each method is told the line of the person's own code that led to it.
pub trait Environment {
    /// Reads memory that is not the stack.
    fn read(&mut self, address: Address, bytes: &mut [u8], site: Site) -> Fallible;

    /// Writes memory that is not the stack.
    fn write(&mut self, address: Address, bytes: &[u8], site: Site) -> Fallible;

    /// Calls one of the simulator's functions.
    fn call(
        &mut self,
        builtin: Builtin,
        arguments: &[(Scalar, u64)],
        stack: &mut Stack,
        site: Site,
    ) -> Fallible<u64>;

    /// Runs a kernel. `configuration` is that of [`Launch::configuration`].
    fn launch(
        &mut self,
        kernel: FunctionId,
        configuration: [u64; 3],
        arguments: &[u64],
        stack: &mut Stack,
        site: Site,
    ) -> Fallible;
}

/// Runs the functions of one program.
pub struct Interpreter<'a, E> {
    program: &'a Program,
    translated: FxHashMap<FunctionId, Rc<Code>>,
    /// The number of expressions that have been translated.
    translation_effort: usize,
    /// The registers of every function that is running.
    registers: Vec<u64>,
    machine: Machine<'a, E>,
}

/// All that instructions act on, but for registers.
struct Machine<'a, E> {
    environment: &'a mut E,
    stack: Stack,
    /// The most steps that may be taken.
    limit: u64,
    steps: u64,
}

/// A function that is running.
struct Activation {
    code: Rc<Code>,
    /// The index of its next instruction.
    next: usize,
    /// Where its registers start, and where its frame starts on the stack.
    first_register: usize,
    frame: usize,
    /// The last call in the person's own code that led to it.
    caller: Site,
    /// The caller's register that its result goes to.
    result: Register,
}

/// Why a function has stopped running for now.
enum Pause {
    Calls { function: FunctionId, first: Register, count: u32, to: Register },
    Returns(u64),
}

impl<'a, E: Environment> Interpreter<'a, E> {
    /// Makes one that stops with an error after `limit` calls and turns of loops. A long one counts as several.
    pub fn new(program: &'a Program, environment: &'a mut E, limit: u64) -> Self {
        let machine = Machine { environment, stack: Stack::new(), limit, steps: 0 };
        Self {
            program,
            translated: FxHashMap::default(),
            translation_effort: 0,
            registers: Vec::new(),
            machine,
        }
    }

    /// The work that it has done, in steps.
    pub(crate) fn effort(&self) -> u64 {
        self.machine.steps + self.translation_effort as u64
    }

    /// Calls a function, and gives its result. Arguments that are left out are 0.
    pub fn call(&mut self, function: FunctionId, arguments: &[u64]) -> Fallible<u64> {
        self.machine.stack.clear();
        let count = arguments.len().min(self.program.functions[function].parameters.len());
        self.registers = arguments[..count].to_vec();
        let mut running = self.enter(function, 0..count, count, Site::default())?;
        let mut callers = Vec::new();
        loop {
            match self.machine.run(&mut running, &mut self.registers)? {
                Pause::Calls { function, first, count, to } => {
                    let first = running.first_register + first as usize;
                    let free = running.first_register + running.code.register_count;
                    let callee = self.enter(function, first..first + count as usize, free, running.site())?;
                    callers.push(std::mem::replace(&mut running, Activation { result: to, ..callee }));
                }
                Pause::Returns(bits) => {
                    self.machine.stack.truncate(running.frame);
                    let Some(caller) = callers.pop() else { return Ok(bits) };
                    self.registers[caller.first_register + running.result as usize] = bits;
                    running = caller;
                }
            }
        }
    }

    /// Starts a function, whose arguments are in the registers `arguments`.
    #[inline]
    fn enter(
        &mut self,
        id: FunctionId,
        arguments: std::ops::Range<usize>,
        first_register: usize,
        caller: Site,
    ) -> Fallible<Activation> {
        let code = match self.translated.get(&id) {
            Some(code) => code.clone(),
            None => self.translate(id, caller)?,
        };
        let (frame, end) = (self.machine.stack.len(), first_register + code.register_count);
        if frame + code.frame_size > STACK_BYTES || end > STACK_BYTES / 8 {
            return Err(self.overflow(id, code.frame_size, caller));
        }
        self.machine.count(code.ops.len().max(code.first_values.len()) + code.frame_size / 64, || caller)?;
        self.machine.stack.resize(frame + code.frame_size, 0);
        self.registers.resize(end.max(self.registers.len()), 0);
        self.registers[first_register..][..code.first_values.len()].copy_from_slice(&code.first_values);
        self.registers.copy_within(arguments, first_register);
        Ok(Activation { code, next: 0, first_register, frame, caller, result: 0 })
    }

    #[cold]
    fn translate(&mut self, id: FunctionId, caller: Site) -> Fallible<Rc<Code>> {
        let function = &self.program.functions[id];
        if function.body.is_none() {
            return Err(Error::new(
                "undefined",
                format!("`{}` has no body", function.name),
                caller.or(function.site),
            ));
        }
        let (code, effort) = translate::translate(self.program, id);
        self.translation_effort += effort;
        Ok(self.translated.entry(id).or_insert(code.into()).clone())
    }

    #[cold]
    fn overflow(&self, id: FunctionId, frame_size: usize, caller: Site) -> Box<Error> {
        let function = &self.program.functions[id];
        if frame_size < STACK_BYTES / 16 {
            let message =
                format!("the calls that lead to `{}` have filled the host's stack of 8 MB", function.name);
            return Error::new("stack-overflow", message, caller.or(function.site))
                .hint("Does a recursion never end?");
        }
        let largest =
            function.slots.iter().max_by_key(|slot| slot.size).map_or(function.site, |slot| slot.site);
        let message = format!("the variables of `{}` do not fit the host's stack of 8 MB", function.name);
        Error::new("stack-overflow", message, largest.or(caller)).hint("Get a large array from `malloc`.")
    }
}

impl Activation {
    /// The place in the person's own code of the instruction that it has just run.
    fn site(&self) -> Site {
        self.code.sites[self.next - 1].or(self.caller)
    }
}

impl<E: Environment> Machine<'_, E> {
    /// Counts a call or a turn that runs so many instructions.
    #[inline(always)]
    fn count(&mut self, instructions: usize, site: impl FnOnce() -> Site) -> Fallible {
        self.steps += 1 + (instructions / STEP) as u64;
        if self.steps <= self.limit { Ok(()) } else { Err(self.too_long(site())) }
    }

    #[cold]
    fn too_long(&self, site: Site) -> Box<Error> {
        let message = format!("the host code is still running after {} turns of loops", grouped(self.limit));
        Error::new("cycle-limit", message, site)
            .hint("If it does end, make it smaller: check a large result at a few places only.")
    }

    /// Runs a function until it makes a call or returns.
    fn run(&mut self, running: &mut Activation, registers: &mut [u64]) -> Fallible<Pause> {
        let (code, caller, mut next) = (&*running.code, running.caller, running.next);
        let registers = &mut registers[running.first_register..];
        loop {
            let at = next;
            next += 1;
            let site = || code.sites[at].or(caller);
            let get = |register: Register| registers[register as usize];
            let apply =
                |op: Binary, scalar, Three { to, left, right }| (to, op.apply(scalar, get(left), get(right)));
            let (to, bits) = match code.ops[at] {
                Op::Move { to, from } => (to, get(from)),
                Op::Address { to, offset } => {
                    (to, Address::start_of(Address::STACK) + running.frame as u64 + u64::from(offset))
                }
                Op::AddInt(three) => three.on_ints(registers, u32::wrapping_add),
                Op::SubInt(three) => three.on_ints(registers, u32::wrapping_sub),
                Op::MulInt(three) => three.on_ints(registers, u32::wrapping_mul),
                Op::AddLong(Three { to, left, right }) => (to, get(left).wrapping_add(get(right))),
                Op::AddFloat(three) => three.on_floats(registers, |left, right| left + right),
                Op::SubFloat(three) => three.on_floats(registers, |left, right| left - right),
                Op::MulFloat(three) => three.on_floats(registers, |left, right| left * right),
                Op::Binary(Binary::Div | Binary::Rem, scalar, three)
                    if !scalar.is_float() && get(three.right) == 0 =>
                {
                    return Err(Error::new(
                        "division-by-zero",
                        "the host divides an integer by zero",
                        site(),
                    ));
                }
                Op::Binary(op, scalar, three) => apply(op, scalar, three),
                Op::Unary { op, scalar, to, from } => (to, op.apply(scalar, get(from))),
                Op::Convert { source, target, to, from } => (to, source.convert(target, get(from))),
                Op::Index(scalar, scale, Three { to, left, right }) => (
                    to,
                    get(left).wrapping_add_signed(scalar.to_integer(get(right)).wrapping_mul(scale.into())),
                ),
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
                        next = target as usize;
                        self.count(at - next, site)?;
                    }
                    continue;
                }
                Op::RepeatIfLess { left, right, target } => {
                    if (get(left) as i32) < get(right) as i32 {
                        next = target as usize;
                        self.count(at - next, site)?;
                    }
                    continue;
                }
                Op::Builtin { index, first, to } => {
                    (to, self.builtin(&code.builtins[index as usize], &registers[first as usize..], site())?)
                }
                Op::Launch { kernel, first, count } => {
                    let arguments = &registers[first as usize + 3..(first + count) as usize];
                    let configuration = [get(first), get(first + 1), get(first + 2)];
                    self.environment.launch(
                        kernel as FunctionId,
                        configuration,
                        arguments,
                        &mut self.stack,
                        site(),
                    )?;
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
