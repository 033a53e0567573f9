//! A checked expression with its type, and the ways to get one from another.

use super::types::{Field, Kind, Type};
use crate::{Expr, Node, Scalar, Site};

/// A checked expression.
#[derive(Clone)]
pub(super) struct Operand {
    pub ty: Type,
    /// Its value, or if it has an address or is a struct, that address.
    pub expr: Expr,
    /// Whether it can be assigned to, or have its address taken.
    pub has_address: bool,
    /// The value of a `const` variable that was given a constant.
    pub known: Option<u64>,
    /// Whether it is a `?:` between two objects. Its value is then read on each side, since a choice between
    /// their addresses would keep a thread's variables out of registers.
    pub is_choice: bool,
}

impl Operand {
    /// The object at an address.
    pub fn at(address: Expr, ty: Type) -> Self {
        Self { ty, expr: address, has_address: true, known: None, is_choice: false }
    }

    pub fn value(expr: Expr, ty: Type) -> Self {
        Self { ty, expr, has_address: false, known: None, is_choice: false }
    }

    pub fn constant(scalar: Scalar, bits: u64, site: Site) -> Self {
        Self::value(Expr::constant(bits, site), scalar.into())
    }

    /// A constant of type `int`.
    pub fn int(bits: u64, site: Site) -> Self {
        Self::constant(Scalar::I32, bits, site)
    }

    /// A constant of type `size_t`.
    pub fn size_t(bits: u64, site: Site) -> Self {
        Self::constant(Scalar::U64, bits, site)
    }

    /// A variable as its name gives it at `site`.
    pub fn named_at(self, site: Site) -> Self {
        Self { expr: Expr { site, ..self.expr }, ..self }.followed()
    }

    /// What it refers to if it is a reference, and otherwise itself.
    pub fn followed(self) -> Self {
        match &self.ty.kind {
            Kind::Reference(referred) => Self::at(self.expr.load(self.ty.access()), (**referred).clone()),
            _ => self,
        }
    }

    /// Its value. That of an array is a pointer, and a struct stays where it is.
    pub fn loaded(self) -> Self {
        let expr = match self.known {
            Some(bits) => Expr::constant(bits, self.expr.site),
            None if self.has_address && !self.ty.is_aggregate() => {
                let access = self.ty.access();
                self.expr.on_each_side(self.is_choice, access.scalar, &|address| address.load(access))
            }
            None => self.expr,
        };
        Self::value(expr, self.ty.decayed())
    }

    /// Whether it is 0 or `nullptr`, which any pointer can be.
    pub fn is_null(&self) -> bool {
        let is_untyped =
            self.ty.is_integer() || self.ty.pointee().is_some_and(|pointee| pointee.kind == Kind::Void);
        !self.has_address && self.expr.as_constant() == Some(0) && is_untyped
    }

    /// One of this struct's fields.
    pub fn field(self, Field { ty, offset, .. }: &Field, site: Site) -> Self {
        Self::at(self.expr.plus(*offset, site), ty.qualified_like(&self.ty)).followed()
    }

    /// The same, once `steps` have been taken.
    pub fn after(self, mut steps: Vec<Expr>) -> Self {
        if steps.is_empty() {
            return self;
        }
        let site = self.expr.site;
        steps.push(self.expr);
        Self { expr: Expr { node: Node::Sequence(steps), site }, known: None, ..self }
    }
}
