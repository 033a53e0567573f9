//! Converts a value from one type to another, as a cast does or as C++ does by itself.

use super::initialisers::Initialiser;
use super::names::Entity;
use super::types::{Kind, Type};
use super::{Operand, Parser};
use crate::{Error, Expr, Fallible, Scalar, Site};

impl Operand {
    /// The object at an address.
    pub(super) fn at(address: Expr, ty: Type) -> Self {
        Self { ty, expr: address, has_address: true, known: None }
    }

    pub(super) fn value(expr: Expr, ty: Type) -> Self {
        Self { ty, expr, has_address: false, known: None }
    }

    pub(super) fn constant(scalar: Scalar, bits: u64, site: Site) -> Self {
        Self::value(Expr::constant(bits, site), scalar.into())
    }

    /// What it refers to if it is a reference, and otherwise itself.
    pub(super) fn followed(self) -> Self {
        match &self.ty.kind {
            Kind::Reference(referred) => Self::at(self.expr.load(self.ty.access()), (**referred).clone()),
            _ => self,
        }
    }

    /// Its value. That of an array is a pointer, and a struct stays where it is.
    pub(super) fn loaded(self) -> Self {
        let expr = match self.known {
            Some(bits) => Expr::constant(bits, self.expr.site),
            None if self.has_address && !self.ty.is_aggregate() => self.expr.load(self.ty.access()),
            None => self.expr,
        };
        Self::value(expr, self.ty.decayed())
    }

    fn is_null(&self) -> bool {
        let is_integer = self.ty.arithmetic().is_some_and(|scalar| !scalar.is_float());
        !self.has_address && self.expr.as_constant() == Some(0) && (is_integer || self.ty.pointee().is_some())
    }
}

/// Whether two types are the same but for `const` and `volatile`, at any depth.
fn are_alike(a: &Type, b: &Type) -> bool {
    match (&a.kind, &b.kind) {
        (Kind::Pointer(a), Kind::Pointer(b)) => are_alike(a, b),
        (Kind::Array(a, a_length), Kind::Array(b, b_length)) => a_length == b_length && are_alike(a, b),
        (a, b) => a == b,
    }
}

impl Parser {
    /// One of the types that the runtime's header defines.
    pub(super) fn runtime_type(&self, name: &str) -> Type {
        if let Some(Entity::Type(ty)) = self.member(0, name) { ty.clone() } else { Type::default() }
    }

    /// How far an operand is from a type, from 0 if it has it. It is `None` if it does not convert by itself.
    pub(super) fn conversion_cost(&self, operand: &Operand, to: &Type) -> Option<u32> {
        if let Kind::Reference(referred) = &to.kind {
            return match are_alike(&operand.ty, referred) {
                true if referred.is_const => Some(u32::from(!operand.ty.is_const)),
                true => (operand.has_address && !operand.ty.is_const).then_some(0),
                false => self.conversion_cost(operand, referred).filter(|_| referred.is_const),
            };
        }
        let from = operand.ty.decayed();
        Some(match (&from.kind, &to.kind) {
            (a, b) if a == b => 0,
            (Kind::Scalar(a), Kind::Scalar(b))
                if a.promoted() == *b || a.is_float() && b.is_float() && b.size() == 2 * a.size() =>
            {
                2
            }
            (Kind::Scalar(a), Kind::Scalar(b)) => {
                if a.is_float() == b.is_float() {
                    4
                } else {
                    5
                }
            }
            (_, Kind::Pointer(_)) if operand.is_null() => 4,
            // Strings and `const` pointers to `void` are let through, as compilers do with a warning.
            (Kind::Pointer(a), Kind::Pointer(b))
                if a.is_const && !b.is_const && a.kind != Kind::Scalar(Scalar::I8) =>
            {
                return None;
            }
            (Kind::Pointer(a), Kind::Pointer(b)) if are_alike(a, b) => 1,
            (Kind::Pointer(_) | Kind::Function(_), Kind::Pointer(b)) if b.kind == Kind::Void => 3,
            (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => 6,
            (Kind::Scalar(_), Kind::Struct(_)) if to.kind == self.runtime_type("dim3").kind => 8,
            _ => return None,
        })
    }

    /// Converts as C++ does by itself. A reference or a struct is given as an address.
    pub(super) fn converted(&mut self, operand: Operand, to: &Type) -> Fallible<Expr> {
        let site = operand.expr.site;
        if self.conversion_cost(&operand, to).is_none() {
            let (from, wanted) = (self.spell(&operand.ty.decayed()), self.spell(to));
            let error = Error::new("type", format!("`{from}` cannot be converted to `{wanted}`"), site);
            return Err(if operand.ty.decayed().pointee().and(to.pointee()).is_some() {
                error.hint(format!("If that is meant, cast it: `({wanted})`."))
            } else {
                error
            });
        }
        let target = to.referred();
        if are_alike(&operand.ty, target)
            && (target.is_aggregate() || to.is_reference() && operand.has_address)
        {
            return Ok(operand.expr);
        } else if target.is_aggregate() {
            return Ok(self.temporary(target, Initialiser::Arguments(vec![operand]), site)?.expr);
        } else if to.is_reference() {
            return Ok(self.temporary(target, Initialiser::Value(operand), site)?.expr);
        }
        let value = operand.loaded();
        Ok(value.expr.convert(value.ty.scalar(), to.scalar()))
    }

    pub(super) fn condition(&mut self, operand: Operand) -> Fallible<Expr> {
        self.converted(operand, &Scalar::Bool.into())
    }

    /// Converts as any of the casts does.
    pub(super) fn cast(&mut self, operand: Operand, to: Type, site: Site) -> Fallible<Operand> {
        let is_number = |ty: &Type| matches!(ty.kind, Kind::Scalar(_) | Kind::Pointer(_) | Kind::Function(_));
        match &to.kind {
            Kind::Reference(referred) if operand.has_address || operand.ty.is_aggregate() => {
                Ok(Operand::at(operand.expr, (**referred).clone()))
            }
            Kind::Void => Ok(Operand::value(operand.expr, to)),
            _ if is_number(&to) && is_number(&operand.ty.decayed()) => {
                let value = operand.loaded();
                Ok(Operand::value(value.expr.convert(value.ty.scalar(), to.scalar()), to.unqualified()))
            }
            Kind::Struct(_) => self.temporary(&to, Initialiser::Arguments(vec![operand]), site),
            _ => Err(Error::new(
                "type",
                format!("`{}` cannot be cast to `{}`", self.spell(&operand.ty), self.spell(&to)),
                site,
            )),
        }
    }
}
