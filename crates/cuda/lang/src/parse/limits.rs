//! The limits that keep any program, however it is written, quick to build and within a small stack.

use super::Parser;
use super::types::{Kind, Type};
use crate::{Error, Expr, Fallible, Site, Statement};

/// How deeply brackets, statements and instances of templates may nest.
const DEEPEST: u32 = 100;
/// The most tokens that parsing may go through, counting a template's once for each instance.
const MAX_STEPS: u64 = 2_000_000;
/// The most levels in the tree of one expression, or in that of one function's statements.
const TALLEST: u32 = 300;
/// The most pointers, arrays and structs that may lie one inside another in a type.
const DEEPEST_TYPE: usize = 32;
/// The most functions, and the most structs, counting each instance of a template and the runtime's own.
pub(super) const MAX_DEFINED: usize = 5000;

/// Refuses a program that has `number` of something, named in the plural, if that is over `limit`.
pub(super) fn check_limit(number: usize, limit: usize, things: &str, site: Site) -> Fallible {
    if number > limit { Err(Error::too_many(things, limit, site)) } else { Ok(()) }
}

impl Parser {
    /// Takes a step that may lead back to itself.
    pub(super) fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.descend()?;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn descend(&mut self) -> Fallible {
        self.spend(1)?;
        if self.depth >= DEEPEST {
            let things = "brackets, statements and templates inside one another";
            return Err(Error::too_many(things, DEEPEST, self.site()));
        }
        self.depth += 1;
        Ok(())
    }

    /// Counts work that takes about as long as reading so many tokens.
    pub(super) fn spend(&mut self, steps: usize) -> Fallible {
        self.steps += steps as u64;
        if self.steps > MAX_STEPS {
            let things = "tokens to read, with each instance of a template";
            return Err(Error::too_many(things, MAX_STEPS, self.site()));
        }
        Ok(())
    }

    pub(super) fn check_height(&mut self, expr: &Expr) -> Fallible {
        fn is_taller(expr: &Expr, height: u32, seen: &mut usize) -> bool {
            *seen += 1;
            height == 0 || expr.any_operand(|operand| is_taller(operand, height - 1, seen))
        }
        let mut seen = 0;
        if is_taller(expr, TALLEST, &mut seen) {
            return Err(Error::too_many("operations in a row in this expression", TALLEST, expr.site));
        }
        self.spend(seen / 16)
    }

    /// Each `case` and each label nests all that comes before it, which makes a tall tree of a flat text.
    pub(super) fn check_labels(&mut self, statements: &[Statement]) -> Fallible {
        fn is_taller(statements: &[Statement], height: u32, seen: &mut usize) -> bool {
            *seen += statements.len();
            let mut is_tall = |inner: &[Statement]| height == 0 || is_taller(inner, height - 1, seen);
            statements.iter().any(|statement| match statement {
                Statement::If(_, then, otherwise) => is_tall(then) || is_tall(otherwise),
                Statement::Labelled(_, body) => is_tall(body),
                Statement::Loop(repeated) => is_tall(&repeated.body),
                Statement::Evaluate(_) | Statement::Leave(..) => false,
            })
        }
        let mut seen = 0;
        if is_taller(statements, TALLEST, &mut seen) {
            return Err(Error::too_many("cases and labels here", TALLEST, self.site()));
        }
        self.spend(seen / 16)
    }

    /// How many pointers, arrays and structs lie one inside another in a type.
    pub(super) fn depth_of(&self, ty: &Type) -> u32 {
        match &ty.kind {
            Kind::Pointer(inner) | Kind::Reference(inner) | Kind::Array(inner, _) => 1 + self.depth_of(inner),
            Kind::Struct(index) => self.structs[*index].depth,
            Kind::Function(prototype) => prototype.depth,
            Kind::Void | Kind::Auto | Kind::Scalar(_) | Kind::Parameter(_) | Kind::Braces { .. } => 0,
        }
    }

    pub(super) fn check_depth(&self, ty: &Type, site: Site) -> Fallible {
        let things = "pointers, arrays and structs inside one another in this type";
        check_limit(self.depth_of(ty) as usize, DEEPEST_TYPE, things, site)
    }
}
