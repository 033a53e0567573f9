//! Adds arithmetic to the code, in its simplest form and as far out of loops as it can go.

use cyclelab_cuda_lang::{Binary, Scalar, Unary};
use cyclelab_source::OriginId;

use super::Compiler;
use crate::kernel::{Instruction, Op, Register, Registers, Uniform, integer_like};

/// A number: a register plus a constant, either of which may be missing. Keeping the constant apart lets the
/// accesses of an unrolled loop share one address register. A float never has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Value {
    pub register: Option<Register>,
    pub constant: u64,
}

impl Value {
    pub fn of(constant: u64) -> Self {
        Self { register: None, constant }
    }

    pub fn as_constant(self) -> Option<u64> {
        self.register.is_none().then_some(self.constant)
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { constant: self.constant.wrapping_add(bytes.into()), ..self }
    }
}

impl From<Register> for Value {
    fn from(register: Register) -> Self {
        Self { register: Some(register), constant: 0 }
    }
}

/// What is known of a register.
#[derive(Clone, Copy, Default)]
pub(super) struct Definition {
    /// The pure operation that gives it, with that operation's inputs.
    pub source: Option<(Op, Registers)>,
    pub uniform: Option<Uniform>,
    /// Whether it is a variable's own register, and so may be written more than once.
    pub is_home: bool,
    /// How many loops were open around its instruction.
    pub level: usize,
    /// How many of its lowest bits are sure to be 0.
    pub zeros: u32,
}

impl Compiler<'_> {
    pub(super) fn new_register(&mut self, is_wide: bool, definition: Definition) -> Register {
        self.definitions.push(definition);
        Register::new(self.definitions.len() - 1, is_wide)
    }

    pub(super) fn definition(&self, register: Register) -> &Definition {
        &self.definitions[register.number()]
    }

    pub(super) fn uniform(&mut self, uniform: Uniform, is_wide: bool) -> Register {
        if let Some(&known) = self.uniforms.get(&(uniform, is_wide)) {
            return known;
        }
        let zeros = if let Uniform::Constant(bits) = uniform { bits.trailing_zeros() } else { 0 };
        let register =
            self.new_register(is_wide, Definition { uniform: Some(uniform), zeros, ..Definition::default() });
        self.uniforms.insert((uniform, is_wide), register);
        register
    }

    pub(super) fn constant_of(&self, register: Register) -> Option<u64> {
        if let Some(Uniform::Constant(bits)) = self.definition(register).uniform { Some(bits) } else { None }
    }

    /// A register that holds the whole of a value.
    pub(super) fn in_register(&mut self, value: Value, scalar: Scalar, origin: OriginId) -> Register {
        if let Value { register: Some(register), constant: 0 } = value {
            return register;
        }
        let constant = self.uniform(Uniform::Constant(value.constant), scalar.is_wide());
        value.register.map_or(constant, |register| self.sum(integer_like(scalar), register, constant, origin))
    }

    /// The register that an address is counted from, which holds 0 if the address is a constant.
    pub(super) fn base_register(&mut self, address: Value) -> Register {
        address.register.unwrap_or_else(|| self.uniform(Uniform::Constant(0), true))
    }

    /// Adds an instruction where the code has got to, with new outputs of these widths.
    pub(super) fn emit(
        &mut self,
        op: Op,
        inputs: &[Register],
        outputs: &[bool],
        origin: OriginId,
    ) -> Registers {
        let level = self.level();
        let definition = Definition { level, ..Definition::default() };
        let outputs = Vec::from_iter(outputs.iter().map(|&is_wide| self.new_register(is_wide, definition)));
        self.levels[level].code.push(Instruction::new(op, inputs, &outputs, origin));
        outputs[..].into()
    }

    /// The result of a pure operation. It is computed only if it has not been, outside any loop that leaves its
    /// inputs alone.
    pub(super) fn compute(&mut self, op: Op, inputs: &[Register], origin: OriginId) -> Register {
        let key = (op, inputs.into(), 1, 0);
        if let Some(known) = self.available.get(&key) {
            return known[0];
        }
        let level = inputs.iter().map(|&input| self.definition(input).level).max().unwrap_or(0);
        let zeros = self.zeros(op, inputs).min(64);
        let definition =
            Definition { source: Some((op, inputs.into())), level, zeros, ..Definition::default() };
        let output = self.new_register(op.has_wide_result(), definition);
        self.levels[level].code.push(Instruction::new(op, inputs, &[output], origin));
        self.available.insert(key, [output][..].into());
        self.made.push(key);
        output
    }

    fn zeros(&self, op: Op, inputs: &[Register]) -> u32 {
        let of = |at: usize| self.definition(inputs[at]).zeros;
        match op {
            Op::Binary(_, scalar) | Op::MultiplyAdd(scalar) | Op::Convert(scalar, _) if scalar.is_float() => {
                0
            }
            Op::Binary(Binary::Add | Binary::Sub | Binary::Or | Binary::Xor, _) => of(0).min(of(1)),
            Op::Binary(Binary::Mul, _) => of(0) + of(1),
            Op::Binary(Binary::And, _) => of(0).max(of(1)),
            Op::Binary(Binary::Shl, _) => {
                of(0) + self.constant_of(inputs[1]).map_or(0, |shift| shift.min(64) as u32)
            }
            Op::MultiplyAdd(_) => (of(0) + of(1)).min(of(2)),
            Op::Index(scale) => of(0).min(of(1) + scale.trailing_zeros()),
            Op::Convert(_, to) if !to.is_float() && to != Scalar::Bool => of(0),
            _ => 0,
        }
    }

    /// The two factors of a register that is a product in this type.
    fn factors(&self, register: Register, scalar: Scalar) -> Option<Registers> {
        let (op, inputs) = self.definition(register).source?;
        (op == Op::Binary(Binary::Mul, scalar)).then_some(inputs)
    }

    /// The sum of two registers, as one multiply-add if either is a product.
    fn sum(&mut self, scalar: Scalar, left: Register, right: Register, origin: OriginId) -> Register {
        // An integer product that lies outside this loop is left there. Floats always fuse, as that changes values.
        let level = self.definition(left).level.max(self.definition(right).level);
        let product = |of: Register, plus| {
            let factors = self.factors(of, scalar)?;
            (scalar.is_float() || self.definition(of).level == level)
                .then_some([factors[0], factors[1], plus])
        };
        match product(right, left).or(product(left, right)) {
            Some(inputs) => self.compute(Op::MultiplyAdd(scalar), &inputs, origin),
            None => {
                self.compute(Op::Binary(Binary::Add, scalar), &[left.min(right), left.max(right)], origin)
            }
        }
    }

    pub(super) fn unary(&mut self, op: Unary, scalar: Scalar, operand: Value, origin: OriginId) -> Value {
        if let Some(bits) = operand.as_constant() {
            return Value::of(op.apply(scalar, bits));
        }
        let input = self.in_register(operand, scalar, origin);
        self.compute(Op::Unary(op, scalar), &[input], origin).into()
    }

    pub(super) fn binary(
        &mut self,
        op: Binary,
        scalar: Scalar,
        left: Value,
        right: Value,
        origin: OriginId,
    ) -> Value {
        if let Some((left, right)) = left.as_constant().zip(right.as_constant()) {
            return Value::of(op.apply(scalar, left, right));
        } else if let Some(value) = self.linear(op, scalar, left, right, origin) {
            return value;
        }
        let [left, right] = [left, right].map(|value| self.in_register(value, scalar, origin));
        let is_product = |register| self.factors(register, scalar).is_some();
        match op {
            Binary::Add => self.sum(scalar, left, right, origin),
            Binary::Sub if scalar.is_float() && (is_product(left) || is_product(right)) => {
                let negated = self.negated(scalar, right, origin);
                self.sum(scalar, left, negated, origin)
            }
            _ => self.compute(Op::Binary(op, scalar), &[left, right], origin),
        }
        .into()
    }

    /// The negative of a float. That of a product is a product too, so that it can still be fused.
    fn negated(&mut self, scalar: Scalar, register: Register, origin: OriginId) -> Register {
        let negate = Op::Unary(Unary::Negate, scalar);
        let Some(factors) = self.factors(register, scalar) else {
            return self.compute(negate, &[register], origin);
        };
        let first = self.compute(negate, &[factors[0]], origin);
        self.compute(Op::Binary(Binary::Mul, scalar), &[first, factors[1]], origin)
    }

    /// Integer arithmetic that can keep a value's constant apart from its register.
    fn linear(
        &mut self,
        op: Binary,
        scalar: Scalar,
        left: Value,
        right: Value,
        origin: OriginId,
    ) -> Option<Value> {
        (!scalar.is_float() && scalar.size() >= 4).then_some(())?;
        // These wrap alike whether they are signed or not, and one name lets them share their results.
        let integer = integer_like(scalar);
        let constant = op.apply(integer, left.constant, right.constant);
        let instruction = Op::Binary(op, integer);
        let register = match (op, left.register, right.register) {
            (Binary::Add | Binary::Sub, only, None) | (Binary::Add, None, only) => only,
            (Binary::Add, Some(a), Some(b)) => Some(self.sum(integer, a, b, origin)),
            (Binary::Sub, Some(a), Some(b)) => (a != b).then(|| self.compute(instruction, &[a, b], origin)),
            (Binary::Mul, Some(_), Some(_)) => {
                let [a, b] = [left, right].map(|value| self.in_register(value, scalar, origin));
                return Some(self.compute(instruction, &[a.min(b), a.max(b)], origin).into());
            }
            (Binary::Mul, None, _) => return self.linear(op, scalar, right, left, origin),
            (Binary::Shl, _, None) if right.constant < 31 => {
                return self.linear(Binary::Mul, scalar, left, Value::of(1 << right.constant), origin);
            }
            (Binary::Mul, _, None) if right.constant <= 1 => left.register.filter(|_| right.constant == 1),
            (Binary::Mul, Some(a), None) => {
                let factor = self.uniform(Uniform::Constant(right.constant), scalar.is_wide());
                Some(self.compute(instruction, &[a, factor], origin))
            }
            (Binary::Div, _, None) if right.constant == 1 => return Some(left),
            _ => return None,
        };
        Some(Value { register, constant })
    }

    pub(super) fn convert(&mut self, from: Scalar, to: Scalar, operand: Value, origin: OriginId) -> Value {
        if let Some(bits) = operand.as_constant() {
            return Value::of(from.convert(to, bits));
        }
        let input = self.in_register(operand, from, origin);
        self.compute(Op::Convert(from, to), &[input], origin).into()
    }

    /// A pointer plus an index times `scale`. An index of 32 bits is taken as signed, which is right for any that
    /// stays within an allocation.
    pub(super) fn index(
        &mut self,
        base: Value,
        scalar: Scalar,
        index: Value,
        scale: i64,
        origin: OriginId,
    ) -> Value {
        let steps = integer_like(scalar).to_integer(index.constant);
        let register = index.register.map(|index| {
            let base = self.base_register(base);
            self.compute(Op::Index(scale), &[base, index], origin)
        });
        Value {
            register: register.or(base.register),
            constant: base.constant.wrapping_add_signed(steps.wrapping_mul(scale)),
        }
    }
}
