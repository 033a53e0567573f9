//! Runs a program's host code, and `constexpr` functions while it is built.
//!
//! Each function is translated into flat code when it is first called. Calls go on a list and not on the
//! simulator's own stack, so a program may recurse as deeply in a browser as anywhere.

mod code;
mod machine;
mod survey;
mod translate;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::code::Code;
use self::machine::{Activation, Machine, Pause};
use crate::{Address, Builtin, Error, Fallible, FunctionId, Program, Scalar, Site};

/// The size of the host's stack, as on Linux. Its registers may take as much again.
const STACK_BYTES: usize = 8 << 20;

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

    /// Runs a kernel. `configuration` is that of a [`Launch`](crate::Launch).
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

impl<'a, E: Environment> Interpreter<'a, E> {
    /// Makes one that stops with an error after `limit` calls and turns of loops. A long one counts as
    /// several.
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
    #[inline(always)]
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
        self.machine.count(code.ops.len().max(code.first_values.len()) + code.frame_size / 8, || caller)?;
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
            bail!(caller.or(function.site), "undefined", "`{}` has no body", function.name);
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
