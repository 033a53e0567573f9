//! Compiles expressions, with every call inlined.

use cyclelab_cuda_lang::{Access, Builtin, Error, Expr, Fallible, FunctionId, Layout, Node, Scalar, Site};
use cyclelab_source::OriginId;

use super::values::Value;
use super::{Compiler, Frame};
use crate::kernel::{Op, Uniform};

fn plain(scalar: Scalar) -> Access {
    Access { scalar, is_volatile: false }
}

/// Whether an address is that of a thread's own variable, which is always safe to read.
fn is_variable(address: &Expr) -> bool {
    match &address.node {
        Node::Index(.., operands) => operands[1].as_constant().is_some() && is_variable(&operands[0]),
        node => matches!(node, Node::Slot(_)),
    }
}

impl Compiler<'_> {
    pub(super) fn inline(&mut self, id: FunctionId, arguments: Vec<Value>, site: Site) -> Fallible<Value> {
        let function = &self.program.functions[id];
        if self.frames.iter().any(|frame| frame.function == id) {
            return Err(Error::unsupported("recursive calls in device code", self.blamed(site)));
        }
        let (first_object, call) = (self.objects.len(), self.origin(site));
        if function.site.is_in_runtime() && function.parameters.iter().any(|it| it.struct_size.is_some()) {
            self.pair_calls.insert(call);
        }
        for (index, slot) in (0..).zip(&function.slots) {
            self.new_object(Some((id, index)), slot.size);
        }
        self.effort += function.slots.len() as u64;
        for (at, (parameter, argument)) in function.parameters.iter().zip(arguments).enumerate() {
            self.store(plain(parameter.scalar), self.address_of(first_object + at), argument, call);
        }
        self.frames.push(Frame { function: id, first_object, outer_labels: self.labels.len(), call });
        self.statements(function.body.as_deref().unwrap_or_default())?;
        self.frames.pop();
        let result = function.result.map(|(slot, scalar)| {
            self.load(plain(scalar), self.address_of(first_object + slot as usize), call)
        });
        Ok(result.unwrap_or_default())
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Fallible<Value> {
        match expr.node {
            Node::Constant(bits) => Ok(Value::of(bits)),
            Node::Slot(slot) => Ok(self.address_of(self.object_in(slot))),
            _ => self.nested(expr.site, |this| this.operation(expr)),
        }
    }

    fn pair(&mut self, operands: &[Expr; 2]) -> Fallible<[Value; 2]> {
        Ok([self.evaluate(&operands[0])?, self.evaluate(&operands[1])?])
    }

    fn operation(&mut self, expr: &Expr) -> Fallible<Value> {
        let origin = self.origin(expr.site);
        Ok(match &expr.node {
            Node::Constant(_) | Node::Slot(_) => self.evaluate(expr)?,
            Node::Load(access, address) => {
                self.evaluate(address).map(|address| self.load(*access, address, origin))?
            }
            Node::Store(access, operands) => {
                let (value, address) = (self.evaluate(&operands[1])?, self.evaluate(&operands[0])?);
                self.store(*access, address, value, origin);
                value
            }
            Node::Index(scalar, scale, operands) => {
                self.pair(operands).map(|[base, index]| self.index(base, *scalar, index, *scale, origin))?
            }
            Node::Unary(op, scalar, operand) => {
                self.evaluate(operand).map(|operand| self.unary(*op, *scalar, operand, origin))?
            }
            Node::Binary(op, scalar, operands) => {
                self.pair(operands).map(|[left, right]| self.binary(*op, *scalar, left, right, origin))?
            }
            Node::Convert(from, to, operand) => {
                self.evaluate(operand).map(|operand| self.convert(*from, *to, operand, origin))?
            }
            Node::Choose(scalar, operands) => self.choose(*scalar, operands, origin)?,
            Node::Sequence(steps) => {
                steps.iter().try_fold(Value::default(), |_, step| self.evaluate(step))?
            }
            Node::Call(function, arguments) => {
                let arguments =
                    arguments.iter().map(|argument| self.evaluate(argument)).collect::<Fallible<_>>()?;
                self.inline(*function, arguments, expr.site)?
            }
            Node::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, expr.site)?,
            Node::Copy(layout, operands) => self
                .pair(operands)
                .and_then(|[to, from]| self.copy_or_clear(layout, to, Some(from), expr.site))?,
            Node::Zero(layout, to) => {
                self.evaluate(to).and_then(|to| self.copy_or_clear(layout, to, None, expr.site))?
            }
            Node::Launch(_) => {
                return Err(Error::unsupported("launches from device code", self.blamed(expr.site)));
            }
        })
    }

    /// Copies a whole struct or array, or with no `from` fills it with zeros.
    fn copy_or_clear(
        &mut self,
        layout: &Layout,
        to: Value,
        from: Option<Value>,
        site: Site,
    ) -> Fallible<Value> {
        let Some(numbers) = &layout.numbers else {
            let message = "a thread may copy or clear at most 1,024 numbers at once";
            return Err(Error::new(Error::LIMIT, message, self.blamed(site)).hint("Use a loop."));
        };
        let origin = self.origin(site);
        self.effort += numbers.len() as u64;
        self.copy(layout, numbers, to, from, origin);
        Ok(Value::default())
    }

    /// `?:`, which needs no branch if both of its values are safe to work out.
    fn choose(
        &mut self,
        scalar: Scalar,
        [condition, then, otherwise]: &[Expr; 3],
        origin: OriginId,
    ) -> Fallible<Value> {
        let holds = self.evaluate(condition)?;
        if let Some(bits) = holds.as_constant() {
            return self.evaluate(if bits != 0 { then } else { otherwise });
        } else if then.is_pure(is_variable) && otherwise.is_pure(is_variable) {
            let values = [self.evaluate(then)?, self.evaluate(otherwise)?];
            let [then, otherwise] = values.map(|value| self.in_register(value, scalar, origin));
            let holds = self.in_register(holds, Scalar::Bool, origin);
            return Ok(self.compute(Op::Select(scalar), &[holds, then, otherwise], origin).into());
        }
        let result = self.new_object(None, scalar.size());
        let result = self.address_of(result);
        let arm = |this: &mut Self, holds| {
            this.evaluate(if holds { then } else { otherwise })
                .map(|value| this.store(plain(scalar), result, value, origin))
        };
        self.branch(holds, condition.site, arm, true)?;
        Ok(self.load(plain(scalar), result, origin))
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[(Scalar, Expr)], site: Site) -> Fallible<Value> {
        let values =
            arguments.iter().map(|(_, argument)| self.evaluate(argument)).collect::<Fallible<Vec<_>>>()?;
        let origin = self.origin(site);
        let typed = values.iter().zip(arguments);
        let mut inputs =
            Vec::from_iter(typed.map(|(&value, (scalar, _))| self.in_register(value, *scalar, origin)));
        let second = arguments.get(1).map_or(Scalar::I32, |argument| argument.0);
        let (op, output) = match builtin {
            Builtin::Coordinate(number @ ..6) => {
                return Ok(self.compute(Op::Coordinate(number), &[], origin).into());
            }
            Builtin::Coordinate(number) => {
                return Ok(self.uniform(Uniform::Dimension(number - 6), false).into());
            }
            Builtin::Fma => {
                return Ok(self.compute(Op::MultiplyAdd(second), &inputs, origin).into());
            }
            Builtin::Barrier => (Op::Barrier, (!inputs.is_empty()).then_some(false)),
            Builtin::WarpBarrier => (Op::WarpBarrier, None),
            Builtin::Fence => (Op::Fence, None),
            Builtin::Shuffle(shuffle) => (Op::Shuffle(shuffle), Some(second.is_wide())),
            Builtin::Vote(vote) => (Op::Vote(vote), Some(false)),
            Builtin::Atomic(atomic) => {
                let access;
                (access, inputs[0]) = self.in_memory(plain(second), values[0]);
                (Op::Atomic(atomic, access), Some(second.is_wide()))
            }
            Builtin::Print => {
                for (input, (scalar, _)) in inputs.drain(..).zip(arguments) {
                    self.emit(Op::PrintArgument(*scalar), &[input], &[], origin);
                }
                (Op::Print, None)
            }
            Builtin::Fail => (Op::Fail, None),
            Builtin::Host(_) => {
                let message = "only host code can allocate, copy or fill memory";
                return Err(Error::new("wrong-side", message, self.blamed(site)));
            }
        };
        self.memory_version += u32::from(op.ends_stretch());
        let outputs = self.emit(op, &inputs, output.as_slice(), origin);
        Ok(outputs.first().map_or(Value::default(), |&output| output.into()))
    }
}
