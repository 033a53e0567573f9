//! Reads operators, and checks their operands.

use super::calls::Callee;
use super::initialisers::Initialiser;
use super::names::Entity;
use super::types::{Kind, Type};
use super::{Angle, Operand, Parser};
use crate::{Binary, Error, Expr, Fallible, Node, Scalar, Site, Unary};

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];
/// The most operators that may stand side by side, as in `a + b + c`.
const LONGEST_CHAIN: usize = 256;

impl Parser {
    pub(super) fn expression(&mut self) -> Fallible<Operand> {
        let (mut last, mut steps) = (self.assignment()?, Vec::new());
        while self.accept(",") {
            steps.push(std::mem::replace(&mut last, self.assignment()?).expr);
        }
        Ok(last.after(steps))
    }

    /// The operator that comes next, and how many tokens it has. It is empty if a `>` ends something there.
    fn next_operator(&self) -> (String, usize) {
        let is_joined = |distance, text| self.ahead(distance).is(text) && !self.ahead(distance).follows_space;
        match self.angle {
            _ if !self.is(">") => (self.peek().text.to_string(), 1),
            Angle::EndsTemplate => (String::new(), 0),
            Angle::EndsLaunch if self.ahead(1).is(">") && self.ahead(2).is(">") => (String::new(), 0),
            _ if is_joined(1, ">") => (">>".to_owned(), 2),
            _ if is_joined(1, ">=") => (">>=".to_owned(), 2),
            _ => (">".to_owned(), 1),
        }
    }

    pub(super) fn assignment(&mut self) -> Fallible<Operand> {
        let target = self.conditional()?;
        let (site, (sign, length)) = (self.site(), self.next_operator());
        if !ASSIGNMENTS.contains(&&*sign) {
            return Ok(target);
        }
        self.at += length;
        let value = match self.nested(Self::initialiser)? {
            Initialiser::Value(value) => value,
            list => self.temporary(&target.ty.unqualified(), list, site)?,
        };
        match &sign[..sign.len() - 1] {
            "" => self.assign(target, value, site),
            _ if let Kind::Struct(_) = target.ty.kind => self.overloaded(&sign, vec![target, value], site),
            operator => self.update(operator, target, value, site),
        }
    }

    pub(super) fn conditional(&mut self) -> Fallible<Operand> {
        let condition = self.operators_above(0)?;
        let site = self.site();
        if !self.accept("?") {
            return Ok(condition);
        }
        let condition = self.condition(condition)?;
        let then = self.nested(|this| this.with_angle(Angle::Compares, Self::expression))?;
        self.expect(":")?;
        let otherwise = self.nested(Self::assignment)?;
        let ty = match (then.ty.decayed(), otherwise.ty.decayed()) {
            (a, b) if a.kind == Kind::Void || b.kind == Kind::Void => {
                return Ok(Operand::value(
                    Expr::choose(Scalar::I32, [condition, then.discarded(), otherwise.discarded()], site),
                    Type::default(),
                ));
            }
            (a, b)
                if a != b
                    && let Some((a, b)) = a.arithmetic().zip(b.arithmetic()) =>
            {
                a.common(b).into()
            }
            (a, b) => {
                if self.conversion_cost(&otherwise, &a).is_some() && a.arithmetic().is_none() {
                    a
                } else {
                    b
                }
            }
        };
        let choices = [condition, self.converted(then, &ty)?, self.converted(otherwise, &ty)?];
        Ok(Operand::value(Expr::choose(ty.scalar(), choices, site), ty))
    }

    /// Reads operands with the operators between them that bind more tightly than `weakest`.
    fn operators_above(&mut self, weakest: u8) -> Fallible<Operand> {
        let mut left = self.unary()?;
        for _ in 0..LONGEST_CHAIN {
            let (site, (sign, length)) = (self.site(), self.next_operator());
            let Some(precedence) = Binary::precedence(&sign).filter(|&precedence| precedence > weakest)
            else {
                return Ok(left);
            };
            self.at += length;
            let right = self.operators_above(precedence)?;
            left = self.binary(&sign, left, right, site)?;
        }
        Err(self.error("limit", "this expression is too long"))
    }

    fn unsuited(&self, sign: &str, operands: &[&Type], site: Site) -> Box<Error> {
        let types = Vec::from_iter(operands.iter().map(|ty| format!("`{}`", self.spell(ty))));
        Error::new("type", format!("there is no `{sign}` for {}", types.join(" and ")), site)
    }

    /// Calls the function that a struct has for an operator: its method, or one that stands alone.
    fn overloaded(&mut self, sign: &str, mut operands: Vec<Operand>, site: Site) -> Fallible<Operand> {
        let name = format!("operator{sign}");
        if let Kind::Struct(index) = operands[0].ty.kind
            && let Some(Entity::Functions(methods)) = self.member(self.structs[index].scope, &name).cloned()
        {
            let object = operands.remove(0);
            return self.call_one_of(Callee::plain(methods, Some(object), site), operands);
        }
        let unsuited = self.unsuited(sign, &Vec::from_iter(operands.iter().map(|operand| &operand.ty)), site);
        let Some(Entity::Functions(overloads)) = self.look_up(&name) else { return Err(unsuited) };
        let function = self.choose(&Callee::plain(overloads, None, site), &operands).map_err(|_| unsuited)?;
        self.call(function, None, operands, site)
    }

    pub(super) fn binary(
        &mut self,
        sign: &str,
        left: Operand,
        right: Operand,
        site: Site,
    ) -> Fallible<Operand> {
        if [&left, &right].iter().any(|operand| matches!(operand.ty.kind, Kind::Struct(_))) {
            return self.overloaded(sign, vec![left, right], site);
        }
        let Some(op) = Binary::written_as(sign) else {
            let (left, right, decided) =
                (self.condition(left)?, self.condition(right)?, Expr::constant((sign == "||").into(), site));
            let choices = if sign == "||" { [left, decided, right] } else { [left, right, decided] };
            return Ok(Operand::value(Expr::choose(Scalar::Bool, choices, site), Scalar::Bool.into()));
        };
        let (left, right) = (left.loaded(), right.loaded());
        let is_integer = |operand: &Operand| operand.ty.arithmetic().is_some_and(|scalar| !scalar.is_float());
        let are_integers = is_integer(&left) && is_integer(&right);
        let scalar = match (op, &left.ty.kind, &right.ty.kind) {
            (Binary::Add | Binary::Sub, Kind::Pointer(_), _) if is_integer(&right) => {
                return self.advanced(left, right, op == Binary::Sub, site);
            }
            (Binary::Add, _, Kind::Pointer(_)) if is_integer(&left) => {
                return self.advanced(right, left, false, site);
            }
            (Binary::Sub, Kind::Pointer(pointee), Kind::Pointer(_)) => {
                let size = Expr::constant(self.measure(pointee, site)?.0.into(), site);
                let bytes = Expr::binary(op, Scalar::I64, left.expr, right.expr, site);
                return Ok(Operand::value(
                    Expr::binary(Binary::Div, Scalar::I64, bytes, size, site),
                    Scalar::I64.into(),
                ));
            }
            (_, Kind::Pointer(_), Kind::Pointer(_) | Kind::Scalar(_))
            | (_, Kind::Scalar(_), Kind::Pointer(_))
                if op.is_comparison() =>
            {
                Scalar::U64
            }
            (Binary::Shl | Binary::Shr, Kind::Scalar(shifted), _) if are_integers => shifted.promoted(),
            (Binary::Shl | Binary::Shr | Binary::And | Binary::Or | Binary::Xor | Binary::Rem, ..)
                if !are_integers =>
            {
                return Err(self.unsuited(sign, &[&left.ty, &right.ty], site));
            }
            (_, Kind::Scalar(a), Kind::Scalar(b)) => a.common(*b),
            _ => return Err(self.unsuited(sign, &[&left.ty, &right.ty], site)),
        };
        let [left, right] = [left, right].map(|operand| operand.expr.convert(operand.ty.scalar(), scalar));
        Ok(Operand::value(
            Expr::binary(op, scalar, left, right, site),
            if op.is_comparison() { Scalar::Bool } else { scalar }.into(),
        ))
    }

    /// A pointer that is so many elements further on, or further back.
    fn advanced(&self, pointer: Operand, count: Operand, goes_back: bool, site: Site) -> Fallible<Operand> {
        let size = i64::from(self.measure(pointer.ty.pointee().unwrap_or(&pointer.ty), site)?.0);
        Ok(Operand::value(
            pointer.expr.index(
                count.ty.scalar().promoted(),
                count.expr,
                if goes_back { -size } else { size },
                site,
            ),
            pointer.ty,
        ))
    }

    pub(super) fn subscript(&mut self, base: Operand, index: Operand, site: Site) -> Fallible<Operand> {
        if let Kind::Struct(_) = base.ty.kind {
            return self.overloaded("[]", vec![base, index], site);
        } else if base.ty.decayed().pointee().is_none() || index.ty.arithmetic().is_none_or(Scalar::is_float)
        {
            return Err(self.unsuited("[]", &[&base.ty, &index.ty], site));
        }
        // An access is shown at the name of its array.
        let site = base.expr.site;
        let address = self.binary("+", base, index, site)?;
        self.prefix("*", address, site)
    }

    pub(super) fn prefix(&mut self, sign: &str, operand: Operand, site: Site) -> Fallible<Operand> {
        let value = match (sign, &operand.ty.kind) {
            ("&", Kind::Function(_)) => return Ok(operand),
            ("&", _) if operand.has_address => return Ok(Operand::value(operand.expr, operand.ty.pointer())),
            ("&", _) => return Err(Error::new("type", "this has no address", site)),
            (_, Kind::Struct(_)) => return self.overloaded(sign, vec![operand], site),
            ("++" | "--", _) => {
                return self.update(&sign[..1], operand, Operand::constant(Scalar::I32, 1, site), site);
            }
            ("!", _) => {
                let holds = self.condition(operand)?;
                return Ok(Operand::value(
                    Expr::binary(Binary::Eq, Scalar::I32, holds, Expr::constant(0, site), site),
                    Scalar::Bool.into(),
                ));
            }
            _ => operand.loaded(),
        };
        let (op, scalar) = match (sign, &value.ty.kind) {
            ("*", Kind::Pointer(pointee)) if pointee.kind != Kind::Void => {
                return Ok(Operand::at(Expr { site, ..value.expr }, (**pointee).clone()));
            }
            ("+", Kind::Scalar(scalar)) => return Ok(Operand::value(value.expr, scalar.promoted().into())),
            ("-", Kind::Scalar(scalar)) => (Unary::Negate, scalar.promoted()),
            ("~", Kind::Scalar(scalar)) if !scalar.is_float() => (Unary::Not, scalar.promoted()),
            _ => return Err(self.unsuited(sign, &[&value.ty], site)),
        };
        Ok(Operand::value(Expr::unary(op, scalar, value.expr, site), scalar.into()))
    }

    fn assign(&mut self, target: Operand, value: Operand, site: Site) -> Fallible<Operand> {
        if !target.has_address || matches!(target.ty.kind, Kind::Array(..)) {
            return Err(Error::new("type", "this cannot be assigned to", site));
        } else if target.ty.is_const {
            return Err(Error::new("type", "this is `const`, and cannot be changed", site));
        }
        let (value, ty) = (self.converted(value, &target.ty)?, target.ty.unqualified());
        if !ty.is_aggregate() {
            return Ok(Operand::value(target.expr.store(target.ty.access(), value), ty));
        }
        let (target, mut steps) = self.held_still(target)?;
        steps.push(Expr {
            node: Node::Copy(self.layout(&ty, site)?, [target.expr.clone(), value].into()),
            site: target.expr.site,
        });
        Ok(target.after(steps))
    }

    /// The same object by an address that can be worked out twice, with the steps that must come first.
    fn held_still(&mut self, object: Operand) -> Fallible<(Operand, Vec<Expr>)> {
        if !object.has_address || object.expr.is_pure(|_| true) {
            return Ok((object, Vec::new()));
        }
        let pointer = object.ty.clone().pointer();
        let kept = self.add_slot("".into(), &pointer, object.expr.site)?;
        Ok((
            Operand::at(kept.clone().load(pointer.access()), object.ty),
            vec![kept.store(pointer.access(), object.expr)],
        ))
    }

    /// `target += value`, and the like.
    fn update(&mut self, sign: &str, target: Operand, value: Operand, site: Site) -> Fallible<Operand> {
        let (target, steps) = self.held_still(target)?;
        let new = self.binary(sign, target.clone(), value, site)?;
        Ok(self.assign(target, new, site)?.after(steps))
    }

    /// `target++` or `target--`, which give the old value.
    pub(super) fn step_after(&mut self, sign: &str, target: Operand, site: Site) -> Fallible<Operand> {
        let (ty, one) = (target.ty.unqualified(), Operand::constant(Scalar::I32, 1, site));
        if ty.arithmetic().is_some_and(|scalar| !scalar.is_float() && scalar.size() >= 4)
            || ty.pointee().is_some()
        {
            let new = self.update(sign, target, one.clone(), site)?;
            return self.binary(if sign == "+" { "-" } else { "+" }, new, one, site);
        }
        let (target, mut steps) = self.held_still(target)?;
        let old = self.add_slot("".into(), &ty, site)?;
        steps.push(old.clone().store(ty.access(), target.clone().loaded().expr));
        steps.push(self.update(sign, target, one, site)?.expr);
        Ok(Operand::at(old, ty).loaded().after(steps))
    }
}

impl Operand {
    /// The same, once `steps` have been taken.
    fn after(self, mut steps: Vec<Expr>) -> Self {
        if steps.is_empty() {
            return self;
        }
        let site = self.expr.site;
        steps.push(self.expr);
        Self { expr: Expr { node: Node::Sequence(steps), site }, known: None, ..self }
    }

    /// Its effects, with the value 0.
    fn discarded(self) -> Expr {
        Self::constant(Scalar::I32, 0, self.expr.site).after(vec![self.expr]).expr
    }
}
