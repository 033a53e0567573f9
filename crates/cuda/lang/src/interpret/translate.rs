//! Translates a function's tree into flat code. A variable whose address is never needed becomes a register.

use rustc_hash::FxHashMap;

use super::code::{Code, Op, Register, Three};
use super::survey::Survey;
use crate::{Binary, Expr, Function, FunctionId, Label, Loop, Node, Program, Scalar, Site, Statement};

struct Translator<'a> {
    program: &'a Program,
    /// The survey of each function whose calls are replaced by its body.
    inlined: &'a FxHashMap<FunctionId, Survey>,
    constants: FxHashMap<u64, Register>,
    /// The first register that holds nothing yet.
    free: Register,
    frame: Frame<'a>,
    code: Code,
}

/// The function whose statements are being translated: the one itself, or one that is inlined in it.
struct Frame<'a> {
    function: &'a Function,
    survey: &'a Survey,
    /// The register of its first slot. The others follow.
    first_slot: Register,
    /// The call that it is inlined at.
    call: Site,
    /// The labels that are open, each with the jumps that leave it.
    labels: Vec<(Label, Vec<usize>)>,
}

/// A function's code, and the number of expressions that it took to make it.
pub(super) fn translate(program: &Program, id: FunctionId) -> (Code, usize) {
    let function = &program.functions[id];
    let mut survey = Survey::of(function);
    let mut callees = std::mem::take(&mut survey.callees);
    callees.sort_unstable();
    callees.dedup();
    let has_body = |callee: &FunctionId| program.functions[*callee].body.is_some();
    let mut inlined = FxHashMap::from_iter(
        callees.into_iter().filter(has_body).map(|callee| (callee, Survey::of(&program.functions[callee]))),
    );
    let effort = survey.size + inlined.values().map(|callee| callee.size).sum::<usize>();
    inlined.retain(|_, callee| callee.can_be_inlined());

    let (mut first_values, mut constants) = (vec![0; function.slots.len()], FxHashMap::default());
    let inlined_constants = inlined.values().flat_map(|callee| &callee.constants);
    for &bits in [&0].into_iter().chain(&survey.constants).chain(inlined_constants) {
        constants.entry(bits).or_insert_with(|| {
            first_values.push(bits);
            first_values.len() as Register - 1
        });
    }
    let frame_size =
        if survey.needs_frame() { (function.frame_size as usize).next_multiple_of(16) } else { 0 };
    let (free, register_count) = (first_values.len() as Register, first_values.len());
    let code = Code { first_values, register_count, frame_size, ..Code::default() };
    let frame = Frame { function, survey: &survey, first_slot: 0, call: Site::default(), labels: Vec::new() };
    let mut translator = Translator { program, inlined: &inlined, constants, free, frame, code };
    let from = translator.body();
    translator.emit(Op::Return { from }, function.site);
    (translator.code, effort)
}

impl<'a> Translator<'a> {
    fn emit(&mut self, op: Op, site: Site) -> usize {
        self.code.ops.push(op);
        self.code.sites.push(site.or(self.frame.call));
        self.code.ops.len() - 1
    }

    /// Takes so many registers side by side, and gives the first.
    fn take(&mut self, count: usize) -> Register {
        let first = self.free;
        self.free += count as Register;
        self.code.register_count = self.code.register_count.max(self.free as usize);
        first
    }

    /// Makes a jump that was emitted earlier go to the next instruction.
    fn land(&mut self, jump: usize) {
        let here = self.code.ops.len() as u32;
        if let Op::Jump { target } | Op::JumpUnless { target, .. } = &mut self.code.ops[jump] {
            *target = here;
        }
    }

    /// Translates the body of the frame's function, and gives the register of its result.
    fn body(&mut self) -> Register {
        let Frame { function, survey, first_slot, .. } = self.frame;
        let address_of = |this: &mut Self, slot: u32| {
            this.value(&Expr { node: Node::Slot(slot), site: function.site }, None)
        };
        // Every argument arrives in a register.
        for (slot, parameter) in
            (0..).zip(&function.parameters).filter(|(slot, _)| survey.is_in_memory(*slot))
        {
            let address = address_of(self, slot);
            self.emit(Op::store(parameter.scalar, address, first_slot + slot), function.site);
        }
        self.statements(function.body.as_deref().unwrap_or_default());
        let Some((slot, scalar)) = function.result else { return self.constants[&0] };
        if survey.is_in_memory(slot) {
            let address = address_of(self, slot);
            self.emit(Op::load(scalar, first_slot + slot, address), function.site);
        }
        first_slot + slot
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            let free = self.free;
            match statement {
                Statement::Evaluate(expr) => self.effects(expr),
                Statement::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
                Statement::Labelled(label, body) => self.labelled(*label, body),
                Statement::Leave(label, site) => {
                    let jump = self.emit(Op::Jump { target: 0 }, *site);
                    let open = self.frame.labels.iter_mut().rfind(|(open, _)| open == label);
                    open.expect("the parser leaves only a label that is open").1.push(jump);
                }
                Statement::Loop(repeated) => self.repeat(repeated),
            }
            self.free = free;
        }
    }

    fn labelled(&mut self, label: Label, body: &[Statement]) {
        self.frame.labels.push((label, Vec::new()));
        // To leave at the very end takes no jump.
        match body {
            [before @ .., Statement::Leave(left, _)] if *left == label => self.statements(before),
            _ => self.statements(body),
        }
        for jump in self.frame.labels.pop().into_iter().flat_map(|(_, jumps)| jumps) {
            self.land(jump);
        }
    }

    /// Emits the jump that is taken if a condition does not hold.
    fn jump_unless(&mut self, condition: &Expr) -> usize {
        let holds = self.value(condition, None);
        self.emit(Op::JumpUnless { condition: holds, target: 0 }, condition.site)
    }

    fn branch(&mut self, condition: &Expr, then: &[Statement], otherwise: &[Statement]) {
        let to_otherwise = self.jump_unless(condition);
        self.statements(then);
        let to_end = (!otherwise.is_empty()).then(|| self.emit(Op::Jump { target: 0 }, condition.site));
        self.land(to_otherwise);
        self.statements(otherwise);
        to_end.into_iter().for_each(|jump| self.land(jump));
    }

    /// The test stands after the body, so that each turn takes one jump.
    fn repeat(&mut self, Loop { condition, body, step, tests_first, .. }: &Loop) {
        let to_test = tests_first.then(|| self.emit(Op::Jump { target: 0 }, condition.site));
        let target = self.code.ops.len() as u32;
        self.statements(body);
        step.iter().for_each(|step| self.effects(step));
        to_test.into_iter().for_each(|jump| self.land(jump));
        let op = match &condition.node {
            Node::Binary(Binary::Lt, Scalar::I32, operands) => {
                let [left, right] = self.pair(&operands[0], &operands[1]);
                Op::RepeatIfLess { left, right, target }
            }
            _ => Op::Repeat { condition: self.value(condition, None), target },
        };
        self.emit(op, condition.site);
    }

    /// Translates an expression whose value is not needed.
    fn effects(&mut self, expr: &Expr) {
        let free = self.free;
        match &expr.node {
            // This is `i++`, which takes the 1 off again to give the old value.
            Node::Binary(Binary::Add | Binary::Sub, _, operands) | Node::Index(.., operands)
                if operands[1].as_constant().is_some() =>
            {
                self.effects(&operands[0]);
            }
            Node::Sequence(steps) => steps.iter().for_each(|step| self.effects(step)),
            _ => _ = self.value(expr, None),
        }
        self.free = free;
    }

    /// The register of the variable at an address, if it is one.
    fn variable(&self, address: &Expr) -> Option<Register> {
        let Node::Slot(slot) = address.node else { return None };
        (!self.frame.survey.is_in_memory(slot)).then_some(self.frame.first_slot + slot)
    }

    /// Works out two operands in order. The first is set aside if the second may change its variable.
    fn pair(&mut self, first: &Expr, second: &Expr) -> [Register; 2] {
        let aside = (!second.is_pure(|_| true) && first.as_constant().is_none()).then(|| self.take(1));
        [self.value(first, aside), self.value(second, None)]
    }

    /// Works out expressions into registers that lie side by side, and gives the first.
    fn side_by_side<'e>(&mut self, count: usize, exprs: impl Iterator<Item = &'e Expr>) -> Register {
        let first = self.take(count);
        for (register, expr) in (first..).zip(exprs) {
            self.value(expr, Some(register));
        }
        first
    }

    /// Translates an expression, and gives the register of its value. That is `wanted`, if one is.
    fn value(&mut self, expr: &Expr, wanted: Option<Register>) -> Register {
        let from = match &expr.node {
            Node::Constant(bits) => self.constants[bits],
            Node::Load(_, address) if let Some(variable) = self.variable(address) => variable,
            Node::Store(_, operands) if let Some(variable) = self.variable(&operands[0]) => {
                self.value(&operands[1], Some(variable))
            }
            Node::Store(access, operands) => {
                let [from, address] = self.pair(&operands[1], &operands[0]);
                self.emit(Op::store(access.scalar, address, from), expr.site);
                from
            }
            Node::Sequence(steps) if let Some((last, before)) = steps.split_last() => {
                before.iter().for_each(|step| self.effects(step));
                self.value(last, wanted)
            }
            _ => {
                let to = wanted.unwrap_or_else(|| self.take(1));
                let free = self.free;
                self.compute(expr, to);
                self.free = free;
                to
            }
        };
        match wanted {
            Some(to) if to != from => _ = self.emit(Op::Move { to, from }, expr.site),
            _ => {}
        }
        wanted.unwrap_or(from)
    }

    /// Translates an expression that needs an instruction of its own. `to` is written last, so it may be an
    /// operand.
    fn compute(&mut self, expr: &Expr, to: Register) {
        let op = match &expr.node {
            Node::Slot(slot) => Op::Address { to, offset: self.frame.function.slots[*slot as usize].offset },
            Node::Load(access, address) => Op::load(access.scalar, to, self.value(address, None)),
            Node::Index(scalar, scale, operands) => {
                let [left, right] = self.pair(&operands[0], &operands[1]);
                // No type is over 256 MB.
                let index = if scalar.is_signed() && !scalar.is_wide() { Op::IndexByInt } else { Op::Index };
                index(*scale as i32, Three { to, left, right })
            }
            Node::Binary(op, scalar, operands) => {
                let [left, right] = self.pair(&operands[0], &operands[1]);
                Op::binary(*op, *scalar, Three { to, left, right })
            }
            Node::Unary(op, scalar, operand) => {
                Op::Unary { op: *op, scalar: *scalar, to, from: self.value(operand, None) }
            }
            Node::Convert(source, target, operand) => {
                Op::Convert { source: *source, target: *target, to, from: self.value(operand, None) }
            }
            Node::Choose(_, operands) => return self.choose(operands, to),
            Node::Call(function, arguments) if let Some(survey) = self.inlined.get(function) => Op::Move {
                to,
                from: self.inline(&self.program.functions[*function], survey, arguments, expr.site),
            },
            Node::Call(function, arguments) => {
                let first = self.side_by_side(arguments.len(), arguments.iter());
                Op::Call { function: *function as u32, first, count: arguments.len() as u32, to }
            }
            Node::Builtin(builtin, arguments) => {
                let first =
                    self.side_by_side(arguments.len(), arguments.iter().map(|(_, argument)| argument));
                self.code.builtins.push((*builtin, arguments.iter().map(|(scalar, _)| *scalar).collect()));
                Op::Builtin { index: self.code.builtins.len() as u32 - 1, first, to }
            }
            Node::Copy(layout, operands) => {
                let [to, from] = self.pair(&operands[0], &operands[1]);
                Op::Copy { to, from, size: layout.size }
            }
            Node::Zero(layout, address) => Op::Zero { to: self.value(address, None), size: layout.size },
            Node::Launch(launch) => {
                let count = launch.configuration.len() + launch.arguments.len();
                let first = self.side_by_side(count, launch.configuration.iter().chain(&launch.arguments));
                Op::Launch { kernel: launch.kernel as u32, first, count: count as u32 }
            }
            // Of these, only a sequence with no steps comes here.
            Node::Constant(_) | Node::Store(..) | Node::Sequence(_) => {
                Op::Move { to, from: self.constants[&0] }
            }
        };
        self.emit(op, expr.site);
    }

    fn choose(&mut self, [condition, then, otherwise]: &[Expr; 3], to: Register) {
        let to_otherwise = self.jump_unless(condition);
        self.value(then, Some(to));
        let to_end = self.emit(Op::Jump { target: 0 }, condition.site);
        self.land(to_otherwise);
        self.value(otherwise, Some(to));
        self.land(to_end);
    }

    /// Translates a call as the body of its function, and gives the register of its result.
    fn inline(
        &mut self,
        function: &'a Function,
        survey: &'a Survey,
        arguments: &[Expr],
        call: Site,
    ) -> Register {
        let first_slot = self.side_by_side(function.slots.len(), arguments.iter());
        let frame = Frame { function, survey, first_slot, call, labels: Vec::new() };
        let caller = std::mem::replace(&mut self.frame, frame);
        let result = self.body();
        self.frame = caller;
        result
    }
}
