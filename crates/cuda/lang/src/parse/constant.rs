//! Builds expressions, and works out at once those that are constant.

use super::Parser;
use super::operand::Operand;
use crate::{
    Access, Address, Binary, Builtin, Environment, Expr, Fallible, FunctionId, Interpreter, Node, Scalar,
    Site, Stack, Unary,
};

/// The most calls and turns of loops that one call of a `constexpr` function may take.
const MAX_STEPS: u64 = 100_000;

impl Expr {
    pub(super) fn constant(bits: u64, site: Site) -> Self {
        Self { node: Node::Constant(bits), site }
    }

    /// The `int` 0, once `steps` have been taken for their effects.
    pub(super) fn effects(steps: Vec<Self>, site: Site) -> Self {
        Operand::int(0, site).after(steps).expr
    }

    pub(super) fn unary(op: Unary, scalar: Scalar, operand: Self, site: Site) -> Self {
        match operand.as_constant() {
            Some(bits) => Self::constant(op.apply(scalar, bits), site),
            None => Self { node: Node::Unary(op, scalar, operand.into()), site },
        }
    }

    pub(super) fn binary(op: Binary, scalar: Scalar, left: Self, right: Self, site: Site) -> Self {
        let is_integer_division = !scalar.is_float() && matches!(op, Binary::Div | Binary::Rem);
        match left.as_constant().zip(right.as_constant()) {
            Some((left, right)) if right != 0 || !is_integer_division => {
                Self::constant(op.apply(scalar, left, right), site)
            }
            _ => Self { node: Node::Binary(op, scalar, [left, right].into()), site },
        }
    }

    pub(super) fn convert(self, from: Scalar, to: Scalar) -> Self {
        match self.as_constant() {
            _ if from.converts_freely_to(to) => self,
            Some(bits) => Self::constant(from.convert(to, bits), self.site),
            None => Self { site: self.site, node: Node::Convert(from, to, self.into()) },
        }
    }

    pub(super) fn choose(scalar: Scalar, [condition, then, otherwise]: [Self; 3], site: Site) -> Self {
        match condition.as_constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Self { node: Node::Choose(scalar, [condition, then, otherwise].into()), site },
        }
    }

    /// What `apply` makes of this, or if `splits` and it is a `?:`, of each of its sides. The result has this
    /// type.
    pub(super) fn on_each_side(self, splits: bool, scalar: Scalar, apply: &impl Fn(Self) -> Self) -> Self {
        match self.node {
            Node::Choose(_, operands) if splits => {
                let [condition, then, otherwise] = *operands;
                let [then, otherwise] =
                    [then, otherwise].map(|side| side.on_each_side(splits, scalar, apply));
                Self::choose(scalar, [condition, then, otherwise], self.site)
            }
            _ => apply(self),
        }
    }

    /// This pointer plus `index` times `scale` bytes.
    pub(super) fn index(self, scalar: Scalar, index: Self, scale: i64, site: Site) -> Self {
        match (self.as_constant(), index.as_constant()) {
            (_, Some(0)) => Self { site, ..self },
            (Some(base), Some(index)) => {
                Self::constant(base.wrapping_add_signed(scalar.to_integer(index).wrapping_mul(scale)), site)
            }
            _ => Self { node: Node::Index(scalar, scale, [self, index].into()), site },
        }
    }

    /// This pointer plus some bytes.
    pub(super) fn plus(self, bytes: u32, site: Site) -> Self {
        self.index(Scalar::I64, Self::constant(bytes.into(), site), 1, site)
    }

    pub(super) fn load(self, access: Access) -> Self {
        Self { site: self.site, node: Node::Load(access, self.into()) }
    }

    pub(super) fn store(self, access: Access, value: Self) -> Self {
        Self { site: self.site, node: Node::Store(access, [self, value].into()) }
    }
}

impl Parser {
    /// Reads an expression that must be a constant integer. `what` says what it is for.
    pub(super) fn constant_integer(&mut self, what: &str) -> Fallible<i64> {
        let site = self.site();
        let value = self.conditional()?.loaded();
        let known = value.ty.arithmetic().filter(|scalar| !scalar.is_float()).zip(value.expr.as_constant());
        known
            .map(|(scalar, bits)| scalar.to_integer(bits))
            .ok_or_else(|| error!(site, "not-constant", "{what} must be a constant integer"))
    }

    /// The value of a call of a `constexpr` function, if that can be known by now.
    pub(super) fn constant_call(
        &mut self,
        function: FunctionId,
        arguments: &[Expr],
        site: Site,
    ) -> Fallible<Option<u64>> {
        let Some(arguments) = arguments.iter().map(Expr::as_constant).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        self.read_function(function, site)?;
        // Any mistake in these is reported when they are taken from the list of all that is pending.
        while let Some((pending, site)) = self.pending_constexpr.pop() {
            self.attempt(|this| this.read_function(pending, site).map(Some))?;
        }
        let mut nothing = Nothing;
        let mut interpreter = Interpreter::new(&self.program, &mut nothing, MAX_STEPS);
        let value = interpreter.call(function, &arguments).ok();
        let effort = interpreter.effort();
        self.spend(effort as usize / 4).map(|()| value)
    }
}

/// What lies outside a constant expression.
struct Nothing;

fn not_constant<T>(site: Site) -> Fallible<T> {
    Err(error!(site, "not-constant", "this is not a constant"))
}

impl Environment for Nothing {
    fn read(&mut self, _: Address, _: &mut [u8], site: Site) -> Fallible {
        not_constant(site)
    }

    fn write(&mut self, _: Address, _: &[u8], site: Site) -> Fallible {
        not_constant(site)
    }

    fn call(&mut self, _: Builtin, _: &[(Scalar, u64)], _: &mut Stack, site: Site) -> Fallible<u64> {
        not_constant(site)
    }

    fn launch(&mut self, _: FunctionId, _: [u64; 3], _: &[u64], _: &mut Stack, site: Site) -> Fallible {
        not_constant(site)
    }
}
