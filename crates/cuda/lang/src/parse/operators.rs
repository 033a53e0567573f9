//! Reads operators, and checks their operands.

use std::rc::Rc;

use super::copies::Copying;
use super::initialisers::Initialiser;
use super::names::Entity;
use super::operand::Operand;
use super::signatures::Callee;
use super::types::{Kind, Type};
use super::{Angle, Parser};
use crate::{Binary, Error, Expr, Fallible, Scalar, Site, Unary, token};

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

    /// The operator that comes next, and how many tokens it has. There is none if a `>` ends something there.
    fn next_operator(&self) -> Option<(Rc<str>, usize)> {
        let is_joined = |distance, text| self.ahead(distance).is(text) && !self.ahead(distance).follows_space;
        Some(match self.angle {
            _ if self.peek().kind != token::Kind::Punctuation => return None,
            _ if !self.is(">") => (self.peek().text.clone(), 1),
            Angle::EndsTemplate => return None,
            Angle::EndsLaunch if self.ahead(1).is(">") && self.ahead(2).is(">") => return None,
            _ if is_joined(1, ">") => (">>".into(), 2),
            _ if is_joined(1, ">=") => (">>=".into(), 2),
            _ => (self.peek().text.clone(), 1),
        })
    }

    pub(super) fn assignment(&mut self) -> Fallible<Operand> {
        let target = self.conditional()?;
        match self.next_operator().filter(|(sign, _)| ASSIGNMENTS.contains(&&**sign)) {
            Some((sign, length)) => self.assigned(target, &sign, length),
            None => Ok(target),
        }
    }

    /// Reads the sign of an assignment, which has `length` tokens, and its value.
    fn assigned(&mut self, target: Operand, sign: &str, length: usize) -> Fallible<Operand> {
        let site = self.site();
        self.at += length;
        let value = match self.nested(Self::initialiser)? {
            Initialiser::Value(value) => value,
            list => self.temporary(&target.ty.unqualified(), list, site)?,
        };
        match &sign[..sign.len() - 1] {
            "" => self.assign(target, value, site),
            _ if let Kind::Struct(_) = target.ty.kind => self.overloaded(sign, vec![target, value], site),
            operator => self.update(operator, target, value, site),
        }
    }

    pub(super) fn conditional(&mut self) -> Fallible<Operand> {
        let condition = self.operators_above(0)?;
        if self.is("?") { self.nested(|this| this.choices(condition)) } else { Ok(condition) }
    }

    /// Reads the `?` and the `:` that follow a condition, with their values.
    fn choices(&mut self, condition: Operand) -> Fallible<Operand> {
        let site = self.advance().site;
        let condition = self.condition(condition)?;
        let then = self.with_angle(Angle::Compares, Self::expression)?;
        self.expect(":")?;
        let otherwise = self.assignment()?;
        self.chosen(condition, then, otherwise, site)
    }

    fn chosen(
        &mut self,
        condition: Expr,
        then: Operand,
        otherwise: Operand,
        site: Site,
    ) -> Fallible<Operand> {
        let is_object = |side: &Operand| {
            side.has_address && side.known.is_none() && !matches!(side.ty.kind, Kind::Array(..))
        };
        if is_object(&then) && is_object(&otherwise) && then.ty.kind == otherwise.ty.kind {
            let (is_choice, ty) = (condition.as_constant().is_none(), then.ty.qualified_like(&otherwise.ty));
            let address = Expr::choose(Scalar::U64, [condition, then.expr, otherwise.expr], site);
            let is_choice = is_choice || then.is_choice || otherwise.is_choice;
            return Ok(Operand { is_choice, ..Operand::at(address, ty) });
        }
        let (first, second) = (then.ty.decayed(), otherwise.ty.decayed());
        let ty = match first.arithmetic().zip(second.arithmetic()) {
            Some((a, b)) if a != b => a.common(b).into(),
            _ if first.kind == Kind::Void || second.kind == Kind::Void => {
                let discarded = |side: Operand| {
                    let site = side.expr.site;
                    Expr::effects(vec![side.expr], site)
                };
                let choices = [condition, discarded(then), discarded(otherwise)];
                return Ok(Operand::value(Expr::choose(Scalar::I32, choices, site), Type::default()));
            }
            _ if then.is_null() && !otherwise.is_null()
                || self.conversion_cost(&otherwise, &first).is_none() =>
            {
                second
            }
            _ => first,
        };
        if !ty.is_aggregate() {
            let choices = [condition, self.converted(then, &ty)?, self.converted(otherwise, &ty)?];
            return Ok(Operand::value(Expr::choose(ty.scalar(), choices, site), ty));
        }
        let room = self.add_slot("".into(), &ty, site)?;
        let mut copied = |value: Operand| {
            let mut steps = Vec::new();
            self.initialise(&room, &ty, Some(Initialiser::Value(value)), &mut steps)?;
            Fallible::Ok(Expr::effects(steps, site))
        };
        let choice = Expr::choose(Scalar::I32, [condition, copied(then)?, copied(otherwise)?], site);
        Ok(Operand::value(room, ty).after(vec![choice]))
    }

    /// Reads operands with the operators between them that bind more tightly than `weakest`.
    fn operators_above(&mut self, weakest: u8) -> Fallible<Operand> {
        let mut left = self.unary()?;
        for _ in 0..LONGEST_CHAIN {
            let next = self
                .next_operator()
                .and_then(|(sign, length)| Some((Binary::precedence(&sign)?, sign, length)));
            let Some((precedence, sign, length)) = next.filter(|(precedence, ..)| *precedence > weakest)
            else {
                return self.check_height(&left.expr).map(|()| left);
            };
            let site = self.site();
            self.at += length;
            let right = self.nested(|this| this.operators_above(precedence))?;
            left = self.binary(&sign, left, right, site)?;
        }
        Err(Error::too_many("operators in a row", LONGEST_CHAIN, self.site()))
    }

    fn unsuited(&self, sign: &str, operands: &[Operand], site: Site) -> Box<Error> {
        let types = Vec::from_iter(operands.iter().map(|operand| format!("`{}`", self.spell(&operand.ty))));
        error!(site, "type", "there is no `{sign}` for {}", types.join(" and "))
    }

    /// Calls the function that a struct has for an operator: its method, or one that stands alone.
    fn overloaded(&mut self, sign: &str, mut operands: Vec<Operand>, site: Site) -> Fallible<Operand> {
        let name = format!("operator{sign}");
        if let Some(methods) = self.methods(&operands[0].ty, &name) {
            let callee = Callee::plain(methods, Some(operands.remove(0)), site);
            match self.best_overload(&callee, &operands)? {
                Some(method) => return self.call(method, callee.object, operands, site),
                None => operands.splice(..0, callee.object),
            };
        }
        // An operator is also found beside the struct of each operand.
        let homes =
            operands.iter().filter_map(|operand| self.scopes[self.struct_of(&operand.ty)?.scope].parent);
        let found =
            self.look_up(&name).into_iter().chain(homes.filter_map(|home| self.member(home, &name).cloned()));
        let mut overloads = Vec::new();
        for entity in found {
            if let Entity::Functions(more) = entity {
                overloads.extend(more.into_iter().filter(|&index| self.declared[index].owner.is_none()));
            }
        }
        // The program's own come before the runtime's.
        overloads.sort_unstable_by_key(|&index| (self.declared[index].site.is_in_runtime(), index));
        overloads.dedup();
        match self.best_overload(&Callee::plain(overloads, None, site), &operands)? {
            Some(function) => self.call(function, None, operands, site),
            None => Err(self.unsuited(sign, &operands, site)),
        }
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
        let are_integers = left.ty.is_integer() && right.ty.is_integer();
        let needs_integers = ["<<", ">>", "&", "|", "^", "%"].contains(&sign);
        let scalar = match (op, &left.ty.kind, &right.ty.kind) {
            (Binary::Add | Binary::Sub, Kind::Pointer(_), _) if right.ty.is_integer() => {
                return self.advanced(left, right, op == Binary::Sub, site);
            }
            (Binary::Add, _, Kind::Pointer(_)) if left.ty.is_integer() => {
                return self.advanced(right, left, false, site);
            }
            (Binary::Sub, Kind::Pointer(pointee), Kind::Pointer(_)) => {
                let size = Expr::constant(self.measure(pointee, site)?.0.into(), site);
                let bytes = Expr::binary(op, Scalar::I64, left.expr, right.expr, site);
                let elements = Expr::binary(Binary::Div, Scalar::I64, bytes, size, site);
                return Ok(Operand::value(elements, Scalar::I64.into()));
            }
            (_, Kind::Pointer(_), Kind::Pointer(_)) if op.is_comparison() => Scalar::U64,
            (_, Kind::Pointer(_), _) | (_, _, Kind::Pointer(_))
                if op.is_comparison() && (left.is_null() || right.is_null()) =>
            {
                Scalar::U64
            }
            (Binary::Shl | Binary::Shr, Kind::Scalar(shifted), _) if are_integers => shifted.promoted(),
            (_, Kind::Scalar(a), Kind::Scalar(b)) if are_integers || !needs_integers => a.common(*b),
            _ => return Err(self.unsuited(sign, &[left, right], site)),
        };
        let [left, right] = [left, right].map(|operand| operand.expr.convert(operand.ty.scalar(), scalar));
        let result = if op.is_comparison() { Scalar::Bool } else { scalar };
        Ok(Operand::value(Expr::binary(op, scalar, left, right, site), result.into()))
    }

    /// A pointer that is so many elements further on, or further back.
    fn advanced(&self, pointer: Operand, count: Operand, goes_back: bool, site: Site) -> Fallible<Operand> {
        let size = i64::from(self.measure(pointer.ty.pointee().unwrap_or(&pointer.ty), site)?.0);
        let scale = if goes_back { -size } else { size };
        let address = pointer.expr.index(count.ty.scalar().promoted(), count.expr, scale, site);
        Ok(Operand::value(address, pointer.ty))
    }

    pub(super) fn subscript(&mut self, base: Operand, index: Operand, site: Site) -> Fallible<Operand> {
        if let Kind::Struct(_) = base.ty.kind {
            return self.overloaded("[]", vec![base, index], site);
        } else if base.ty.decayed().pointee().is_none() || index.ty.arithmetic().is_none_or(Scalar::is_float)
        {
            return Err(self.unsuited("[]", &[base, index], site));
        }
        // An access is shown at the name of its array.
        let site = base.expr.site;
        let address = self.binary("+", base, index, site)?;
        self.prefix("*", address, site).map(|element| self.with_known_part(element))
    }

    pub(super) fn prefix(&mut self, sign: &str, operand: Operand, site: Site) -> Fallible<Operand> {
        let value = match (sign, &operand.ty.kind) {
            ("*", _) if operand.ty.prototype().is_some() => return Ok(operand),
            ("&", _) if operand.ty.prototype().is_some() && !operand.has_address => return Ok(operand),
            ("&", _) if operand.has_address => {
                self.check_depth(&operand.ty, site)?;
                return Ok(Operand::value(operand.expr, operand.ty.pointer()));
            }
            ("&", _) => bail!(site, "type", "this has no address"),
            (_, Kind::Struct(index)) if sign != "!" || self.structs[*index].conversions.is_empty() => {
                return self.overloaded(sign, vec![operand], site);
            }
            ("++" | "--", _) => {
                return self.update(&sign[..1], operand, Operand::int(1, site), site);
            }
            ("!", _) => {
                let holds = self.condition(operand)?;
                let fails = Expr::binary(Binary::Eq, Scalar::I32, holds, Expr::constant(0, site), site);
                return Ok(Operand::value(fails, Scalar::Bool.into()));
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
            _ => return Err(self.unsuited(sign, &[value], site)),
        };
        Ok(Operand::value(Expr::unary(op, scalar, value.expr, site), scalar.into()))
    }

    pub(super) fn assign(&mut self, target: Operand, value: Operand, site: Site) -> Fallible<Operand> {
        if !target.has_address || matches!(target.ty.kind, Kind::Array(..)) {
            bail!(site, "type", "this cannot be assigned to");
        } else if target.ty.is_const {
            bail!(site, "type", "this is `const`, and cannot be changed");
        } else if !target.ty.is_aggregate() {
            let value = self.converted(value, &target.ty)?;
            return Ok(Operand::value(target.expr.store(target.ty.access(), value), target.ty.unqualified()));
        } else if let Some(method) = self.overloaded_assignment(&target, &value, site)? {
            return self.call(method, Some(target), vec![value], site);
        }
        let (value, mut steps) = (self.as_struct(value, &target.ty)?, Vec::new());
        let target = self.held_still(target, &mut steps)?;
        self.copy(target.expr.clone(), value, Copying::Assigns, &mut steps)?;
        Ok(target.after(steps))
    }

    /// The same object by an address that can be worked out twice, once the steps that are added have run.
    pub(super) fn held_still(&mut self, object: Operand, steps: &mut Vec<Expr>) -> Fallible<Operand> {
        if !object.has_address || object.expr.is_pure(|_| true) {
            return Ok(object);
        }
        let address = self.kept(Operand::value(object.expr, object.ty.clone().pointer()), steps)?;
        Ok(Operand::at(address.expr, object.ty))
    }

    /// The value that a number or a pointer has when the steps that are added run.
    pub(super) fn kept(&mut self, operand: Operand, steps: &mut Vec<Expr>) -> Fallible<Operand> {
        let value = operand.loaded();
        if value.expr.as_constant().is_some() || value.ty.kind == Kind::Void {
            return Ok(value);
        }
        let slot = self.add_slot("".into(), &value.ty, value.expr.site)?;
        steps.push(slot.clone().store(value.ty.access(), value.expr));
        Ok(Operand::at(slot, value.ty).loaded())
    }

    /// `target += value`, and the like.
    fn update(&mut self, sign: &str, target: Operand, value: Operand, site: Site) -> Fallible<Operand> {
        // The value is worked out before the target is read, which matters only if it has effects.
        let mut steps = Vec::new();
        let value = if value.expr.is_pure(|_| true) || value.ty.is_aggregate() {
            value
        } else {
            self.kept(value, &mut steps)?
        };
        let target = self.held_still(target, &mut steps)?;
        let new = self.binary(sign, target.clone(), value, site)?;
        Ok(self.assign(target, new, site)?.after(steps))
    }

    /// `target++` or `target--`, which give the old value.
    pub(super) fn step_after(&mut self, sign: &str, target: Operand, site: Site) -> Fallible<Operand> {
        let one = Operand::int(1, site);
        if let Kind::Struct(_) = target.ty.kind {
            return self.overloaded(&sign.repeat(2), vec![target, Operand::int(0, site)], site);
        } else if target.ty.is_integer() && target.ty.scalar().size() >= 4 || target.ty.pointee().is_some() {
            let new = self.update(sign, target, one.clone(), site)?;
            return self.binary(if sign == "+" { "-" } else { "+" }, new, one, site);
        }
        let mut steps = Vec::new();
        let target = self.held_still(target, &mut steps)?;
        let old = self.kept(target.clone(), &mut steps)?;
        steps.push(self.update(sign, target, one, site)?.expr);
        Ok(old.after(steps))
    }
}
