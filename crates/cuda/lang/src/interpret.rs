//! Runs functions one step at a time: a program's host code, and `constexpr` functions while it is built.

use cyclelab_source::words::grouped;

use crate::{
    Address, Binary, Builtin, Error, Expr, Fallible, Function, FunctionId, Label, Launch, Loop, Node,
    Program, Scalar, Site, Statement,
};

/// The size of the host's stack, as on Linux.
const STACK_BYTES: usize = 8 << 20;
/// How deeply calls and the expressions around them may nest, which keeps within the simulator's own stack.
const DEEPEST: u32 = 1500;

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
    environment: &'a mut E,
    stack: Stack,
    /// The most turns of loops and calls that it may take.
    limit: u64,
    steps: u64,
    depth: u32,
    /// The last call in the person's own code.
    caller: Site,
}

/// The function that is running, and where its slots start on the stack.
#[derive(Clone, Copy)]
struct Frame<'a> {
    function: &'a Function,
    start: usize,
}

impl Frame<'_> {
    #[inline]
    fn place_of(self, slot: u32) -> usize {
        self.start + self.function.slots[slot as usize].offset as usize
    }
}

impl<'a, E: Environment> Interpreter<'a, E> {
    /// Makes one that stops with an error after `limit` calls and turns of loops.
    pub fn new(program: &'a Program, environment: &'a mut E, limit: u64) -> Self {
        Self { program, environment, stack: Stack::new(), limit, steps: 0, depth: 0, caller: Site::default() }
    }

    /// Calls a function, and gives its result.
    pub fn call(&mut self, function: FunctionId, arguments: &[u64]) -> Fallible<u64> {
        let function = &self.program.functions[function];
        let site = self.caller.or(function.site);
        let body = function
            .body
            .as_ref()
            .ok_or_else(|| Error::new("undefined", format!("`{}` has no body", function.name), site))?;
        let frame = Frame { function, start: self.stack.len() };
        // Eight more bytes let any number be read as a whole word.
        let end = frame.start + (function.frame_size as usize + 8).next_multiple_of(16);
        if end > STACK_BYTES {
            let error = Error::new(
                "stack-overflow",
                format!("the variables of `{}` do not fit the host's stack of 8 MB", function.name),
                site,
            );
            return Err(error.hint("Get a large array from `malloc`."));
        }
        self.count_step(site)?;
        self.stack.resize(end, 0);
        for (slot, (parameter, &bits)) in (0..).zip(function.parameters.iter().zip(arguments)) {
            self.write_slot(frame.place_of(slot), parameter.scalar, bits);
        }
        self.run(body, frame)?;
        let result = function.result.map_or(0, |(slot, scalar)| self.read_slot(frame.place_of(slot), scalar));
        self.stack.truncate(frame.start);
        Ok(result)
    }

    #[inline]
    fn count_step(&mut self, site: Site) -> Fallible {
        self.steps += 1;
        if self.steps <= self.limit { Ok(()) } else { Err(self.too_long(site)) }
    }

    #[cold]
    fn too_long(&self, site: Site) -> Box<Error> {
        let message = format!("the host code is still running after {} turns of loops", grouped(self.limit));
        Error::new("cycle-limit", message, site.or(self.caller))
            .hint("If it does end, make it smaller: check a large result at a few places only.")
    }

    fn nested<T>(&mut self, site: Site, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth > DEEPEST {
            return Err(Error::new(
                "stack-overflow",
                "these calls are nested too deeply",
                site.or(self.caller),
            ));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Gives the label that was left, if the statements did not run to their end.
    fn run(&mut self, statements: &[Statement], frame: Frame) -> Fallible<Option<Label>> {
        for statement in statements {
            let left = match statement {
                Statement::Evaluate(expr) => self.value(expr, frame).map(|_| None)?,
                Statement::If(condition, then, otherwise) => {
                    let branch = if self.value(condition, frame)? != 0 { then } else { otherwise };
                    self.nested(condition.site, |this| this.run(branch, frame))?
                }
                Statement::Labelled(label, body) => {
                    self.nested(Site::default(), |this| this.run(body, frame))?.filter(|left| left != label)
                }
                Statement::Leave(label, _) => Some(*label),
                Statement::Loop(repeated) => self.repeat(repeated, frame)?,
            };
            if left.is_some() {
                return Ok(left);
            }
        }
        Ok(None)
    }

    fn repeat(
        &mut self,
        Loop { condition, body, step, tests_first, .. }: &Loop,
        frame: Frame,
    ) -> Fallible<Option<Label>> {
        let mut goes_on = !tests_first || self.value(condition, frame)? != 0;
        while goes_on {
            self.count_step(condition.site)?;
            if let Some(left) = self.run(body, frame)? {
                return Ok(Some(left));
            }
            step.as_ref().map(|step| self.value(step, frame)).transpose()?;
            goes_on = self.value(condition, frame)? != 0;
        }
        Ok(None)
    }

    #[inline]
    fn read_slot(&self, place: usize, scalar: Scalar) -> u64 {
        scalar.held(self.stack[place..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word)))
    }

    #[inline]
    fn write_slot(&mut self, place: usize, scalar: Scalar, bits: u64) {
        match scalar.size() as usize {
            4 => self.stack[place..place + 4].copy_from_slice(&(bits as u32).to_le_bytes()),
            size => self.stack[place..place + size].copy_from_slice(&bits.to_le_bytes()[..size]),
        }
    }

    /// Most operands are constants or variables, which need no call.
    #[inline(always)]
    fn value(&mut self, expr: &Expr, frame: Frame) -> Fallible<u64> {
        match &expr.node {
            Node::Constant(bits) => Ok(*bits),
            Node::Load(access, address) if let Node::Slot(slot) = address.node => {
                Ok(self.read_slot(frame.place_of(slot), access.scalar))
            }
            _ => self.nested(expr.site, |this| this.compute(expr, frame)),
        }
    }

    fn compute(&mut self, expr: &Expr, frame: Frame) -> Fallible<u64> {
        Ok(match &expr.node {
            Node::Constant(bits) => *bits,
            Node::Slot(slot) => Address::start_of(Address::STACK) + frame.place_of(*slot) as u64,
            Node::Load(access, address) => {
                let (address, mut bytes) = (self.value(address, frame)?, [0; 8]);
                self.read(address, &mut bytes[..access.scalar.size() as usize], expr.site)?;
                access.scalar.held(u64::from_le_bytes(bytes))
            }
            Node::Store(access, operands) => {
                let bits = self.value(&operands[1], frame)?;
                if let Node::Slot(slot) = operands[0].node {
                    self.write_slot(frame.place_of(slot), access.scalar, bits);
                } else {
                    let address = self.value(&operands[0], frame)?;
                    self.write(address, &bits.to_le_bytes()[..access.scalar.size() as usize], expr.site)?;
                }
                bits
            }
            Node::Index(scalar, scale, operands) => {
                let (base, index) = (self.value(&operands[0], frame)?, self.value(&operands[1], frame)?);
                base.wrapping_add_signed(scalar.to_integer(index).wrapping_mul(*scale))
            }
            Node::Unary(op, scalar, operand) => op.apply(*scalar, self.value(operand, frame)?),
            Node::Binary(op, scalar, operands) => {
                let (left, right) = (self.value(&operands[0], frame)?, self.value(&operands[1], frame)?);
                if right == 0 && matches!(op, Binary::Div | Binary::Rem) && !scalar.is_float() {
                    return Err(Error::new(
                        "division-by-zero",
                        "the host divides an integer by zero",
                        expr.site.or(self.caller),
                    ));
                }
                if *scalar == Scalar::I32 {
                    op.apply(Scalar::I32, left, right)
                } else {
                    op.apply(*scalar, left, right)
                }
            }
            Node::Convert(from, to, operand) => from.convert(*to, self.value(operand, frame)?),
            Node::Choose(_, operands) => {
                let chosen = if self.value(&operands[0], frame)? != 0 { 1 } else { 2 };
                self.value(&operands[chosen], frame)?
            }
            Node::Sequence(steps) => steps.iter().try_fold(0, |_, step| self.value(step, frame))?,
            Node::Call(..) | Node::Builtin(..) | Node::Copy(..) | Node::Zero(..) | Node::Launch(_) => {
                self.perform(expr, frame)?
            }
        })
    }

    /// Works out the expressions that do more than one machine instruction would.
    #[inline(never)]
    fn perform(&mut self, expr: &Expr, frame: Frame) -> Fallible<u64> {
        let site = expr.site.or(self.caller);
        match &expr.node {
            Node::Call(function, arguments) => {
                let arguments = self.values(arguments, frame)?;
                self.caller = site;
                return self.call(*function, &arguments);
            }
            Node::Builtin(builtin, arguments) => {
                let typed =
                    arguments.iter().map(|(scalar, argument)| Ok((*scalar, self.value(argument, frame)?)));
                let arguments = typed.collect::<Fallible<Vec<_>>>()?;
                return self.environment.call(*builtin, &arguments, &mut self.stack, site);
            }
            Node::Copy(layout, operands) => {
                let (to, from) = (self.value(&operands[0], frame)?, self.value(&operands[1], frame)?);
                let mut bytes = vec![0; layout.size as usize];
                self.steps += u64::from(layout.size / 64);
                self.read(from, &mut bytes, site)?;
                self.write(to, &bytes, site)?;
            }
            Node::Zero(layout, address) => {
                let address = self.value(address, frame)?;
                self.steps += u64::from(layout.size / 64);
                self.write(address, &vec![0; layout.size as usize], site)?;
            }
            Node::Launch(launch) => {
                let Launch { kernel, configuration, arguments } = &**launch;
                let (given, arguments) = (self.values(configuration, frame)?, self.values(arguments, frame)?);
                self.environment.launch(
                    *kernel,
                    [given[0], given[1], given[2]],
                    &arguments,
                    &mut self.stack,
                    site,
                )?;
            }
            _ => return self.compute(expr, frame),
        }
        Ok(0)
    }

    fn values(&mut self, exprs: &[Expr], frame: Frame) -> Fallible<Vec<u64>> {
        exprs.iter().map(|expr| self.value(expr, frame)).collect()
    }

    /// The bytes of the stack at an address, or `None` if the address is not one of the stack's.
    #[inline]
    fn on_stack(&mut self, address: Address, length: usize) -> Option<&mut [u8]> {
        let start = usize::try_from(address.offset).ok().filter(|_| address.allocation == Address::STACK)?;
        self.stack.get_mut(start..start + length)
    }

    #[inline]
    fn read(&mut self, pointer: u64, bytes: &mut [u8], site: Site) -> Fallible {
        match self.on_stack(Address::of(pointer), bytes.len()) {
            Some(stored) => bytes.copy_from_slice(stored),
            None => self.environment.read(Address::of(pointer), bytes, site.or(self.caller))?,
        }
        Ok(())
    }

    #[inline]
    fn write(&mut self, pointer: u64, bytes: &[u8], site: Site) -> Fallible {
        match self.on_stack(Address::of(pointer), bytes.len()) {
            Some(stored) => stored.copy_from_slice(bytes),
            None => self.environment.write(Address::of(pointer), bytes, site.or(self.caller))?,
        }
        Ok(())
    }
}
