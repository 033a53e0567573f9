//! Converts a value from one type to another, as a cast does or as C++ does by itself.

use super::Parser;
use super::initialisers::Initialiser;
use super::operand::Operand;
use super::signatures::{Declared, FunctionTemplate, Signature};
use super::types::{Declarator, Kind, Type};
use crate::{Error, Expr, Fallible, FunctionId, Scalar, Site};

/// What it costs to convert by a constructor: more than any conversion that C has.
const CONSTRUCTION_COST: u32 = 16;

/// Whether two types are the same but for `const` and `volatile`, at any depth.
fn are_alike(a: &Type, b: &Type) -> bool {
    match (&a.kind, &b.kind) {
        (Kind::Pointer(a), Kind::Pointer(b)) => are_alike(a, b),
        (Kind::Array(a, a_length), Kind::Array(b, b_length)) => a_length == b_length && are_alike(a, b),
        (a, b) => a == b,
    }
}

/// Whether a conversion is one of C's promotions, or doubles the size of a float.
fn is_promotion(from: Scalar, to: Scalar) -> bool {
    from.promoted() == to || from.is_float() && to.is_float() && to.size() == 2 * from.size()
}

impl Parser {
    /// How far an operand is from a type, from 0 if it has it. It is `None` if it does not convert by itself.
    pub(super) fn conversion_cost(&self, operand: &Operand, to: &Type) -> Option<u32> {
        if let Kind::Reference(referred) = &to.kind {
            let takes_any = referred.is_const || to.takes_temporaries;
            return match are_alike(&operand.ty, referred) {
                // Nothing is ever moved, so a function that copies is better than one that would.
                true if to.takes_temporaries => Some(2),
                true if referred.is_const => Some(u32::from(!operand.ty.is_const)),
                true => (operand.has_address && !operand.ty.is_const).then_some(0),
                false => self.conversion_cost(operand, referred).filter(|_| takes_any),
            };
        }
        let by_operator =
            || self.conversion_operator(operand, to, false).map(|(cost, _)| CONSTRUCTION_COST + cost);
        let by_constructor = || self.is_constructible(operand, to.as_struct()?).then_some(CONSTRUCTION_COST);
        self.plain_cost(operand, to).or_else(by_constructor).or_else(by_operator)
    }

    /// The conversion operator of a struct that comes nearest to a type, and how far its result is from that.
    fn conversion_operator(
        &self,
        operand: &Operand,
        to: &Type,
        may_be_explicit: bool,
    ) -> Option<(u32, FunctionId)> {
        let ranked = self.struct_of(&operand.ty)?.conversions.iter().filter_map(|&id| {
            let Signature { result, is_explicit, is_const, .. } = &self.signatures[id];
            let converted = Operand::at(Expr::constant(0, Site::default()), result.referred().clone());
            let is_usable = (may_be_explicit || !is_explicit) && (*is_const || !operand.ty.is_const);
            Some((self.plain_cost(&converted, to).filter(|_| is_usable)?, id))
        });
        ranked.min().filter(|_| operand.ty.kind != to.kind)
    }

    /// An operand once any conversion operator that leads towards a type has been called.
    fn through_operator(&mut self, operand: Operand, to: &Type, may_be_explicit: bool) -> Fallible<Operand> {
        let Some((_, operator)) = self.conversion_operator(&operand, to, may_be_explicit) else {
            return Ok(operand);
        };
        let site = operand.expr.site;
        self.call(operator, Some(operand), Vec::new(), site)
    }

    /// Whether a struct has a constructor that turns an operand into it by itself.
    fn is_constructible(&self, operand: &Operand, index: usize) -> bool {
        let template = |index: usize| self.structs[index].instance_of.as_ref().map(|(template, _)| *template);
        let is_kindred =
            template(index).is_some() && operand.ty.as_struct().and_then(template) == template(index);
        self.structs[index].constructors.iter().any(|&constructor| {
            let Some(id) = self.declared[constructor].plain_instance() else {
                // A template either takes any type at all, or is taken to convert between the struct's own
                // instances.
                return is_kindred || self.takes_any_type(constructor);
            };
            let Signature { parameters, defaults, is_explicit, .. } = &self.signatures[id];
            let fits = |first: &Declarator| self.plain_cost(operand, first.ty.referred()).is_some();
            !is_explicit && parameters.first().is_some_and(fits) && defaults[1..].iter().all(Option::is_some)
        })
    }

    /// Whether a function's template has the form `template <class T> f(T only)`.
    fn takes_any_type(&self, declared: usize) -> bool {
        let Declared { start, template: Some(FunctionTemplate { ref parameters, bracket }), .. } =
            self.declared[declared]
        else {
            return false;
        };
        let is_explicit = self.tokens[start..bracket].iter().any(|token| token.is("explicit"));
        let [ty, _, close, ..] = &self.tokens[bracket + 1..] else { return false };
        !is_explicit && ty.text == parameters[0].name && close.is(")")
    }

    /// As [`Self::conversion_cost`], for a type that is no reference, and with no constructor.
    fn plain_cost(&self, operand: &Operand, to: &Type) -> Option<u32> {
        let from = operand.ty.decayed();
        Some(match (&from.kind, &to.kind) {
            (Kind::Void, _) => return None,
            (a, b) if a == b => 0,
            (Kind::Braces { .. }, Kind::Struct(_) | Kind::Array(..)) => 6,
            (Kind::Braces { .. }, _) => 7,
            (Kind::Scalar(a), Kind::Scalar(b)) if is_promotion(*a, *b) => 2,
            (Kind::Scalar(a), Kind::Scalar(b)) if a.is_float() == b.is_float() => 4,
            (Kind::Scalar(_), Kind::Scalar(_)) => 5,
            (_, Kind::Pointer(_)) if operand.is_null() => 4,
            // Strings are let through, as compilers do with a warning.
            (Kind::Pointer(a), Kind::Pointer(b))
                if a.is_const && !b.is_const && a.kind != Kind::Scalar(Scalar::I8) =>
            {
                return None;
            }
            (Kind::Pointer(a), Kind::Pointer(b)) if are_alike(a, b) => 1,
            (Kind::Pointer(_), Kind::Pointer(b)) if b.kind == Kind::Void => 3,
            (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => 6,
            (Kind::Struct(_), _) if self.is_index_for_dim3(&from, to) => CONSTRUCTION_COST,
            (Kind::Scalar(_), Kind::Struct(_)) if to.kind == self.runtime_type("dim3").kind => {
                CONSTRUCTION_COST
            }
            _ => return None,
        })
    }

    /// Whether a `uint3`, such as `threadIdx`, is given for a `dim3`, which has the same bytes.
    fn is_index_for_dim3(&self, from: &Type, to: &Type) -> bool {
        from.kind == self.runtime_type("uint3").kind && to.kind == self.runtime_type("dim3").kind
    }

    /// Converts as C++ does by itself. A reference or a struct is given as an address.
    pub(super) fn converted(&mut self, operand: Operand, to: &Type) -> Fallible<Expr> {
        let site = operand.expr.site;
        if self.conversion_cost(&operand, to).is_none() {
            if to.prototype().is_some() && self.is_closure(&operand.ty) {
                return Err(Error::unsupported("lambdas as pointers to functions", site)
                    .hint("Use `auto`, a template or `std::function`."));
            }
            let (from, wanted) = (self.spell(&operand.ty.decayed()), self.spell(to));
            let error = error!(site, "type", "`{from}` cannot be converted to `{wanted}`");
            let are_pointers = operand.ty.decayed().pointee().is_some() && to.pointee().is_some();
            return Err(error.hint_if(are_pointers, format!("If that is meant, cast it: `({wanted})`.")));
        }
        let target = to.referred();
        let operand = self.through_operator(operand, target, false)?;
        let is_in_place = match target.is_aggregate() {
            true => are_alike(&operand.ty, target) || self.is_index_for_dim3(&operand.ty, target),
            false => are_alike(&operand.ty, target) && to.is_reference() && operand.has_address,
        };
        if let Kind::Braces { at, scope } = operand.ty.kind {
            let list = self.elsewhere(at, scope, Self::initialiser)?;
            let made = self.temporary(&target.unqualified(), list, site)?;
            return Ok(if to.is_reference() { made.expr } else { made.loaded().expr });
        } else if operand.is_choice && operand.ty.is_aggregate() && !to.is_reference() {
            return Ok(self.temporary(target, Initialiser::Value(operand), site)?.expr);
        } else if is_in_place {
            return Ok(operand.expr);
        } else if target.is_aggregate() {
            let arguments = Initialiser::Arguments(vec![operand]);
            return Ok(self.nested(|this| this.temporary(target, arguments, site))?.expr);
        } else if to.is_reference() {
            return Ok(self.temporary(target, Initialiser::Value(operand), site)?.expr);
        }
        let value = operand.loaded();
        Ok(value.expr.convert(value.ty.scalar(), to.scalar()))
    }

    pub(super) fn condition(&mut self, operand: Operand) -> Fallible<Expr> {
        let operand = self.through_operator(operand, &Scalar::Bool.into(), true)?;
        self.converted(operand, &Scalar::Bool.into())
    }

    /// Converts as any of the casts does.
    pub(super) fn cast(&mut self, operand: Operand, to: Type, site: Site) -> Fallible<Operand> {
        let operand = self.through_operator(operand, &to, true)?;
        let is_number = |ty: &Type| matches!(ty.kind, Kind::Scalar(_) | Kind::Pointer(_));
        let is_float = |ty: &Type| ty.arithmetic().is_some_and(Scalar::is_float);
        let from = operand.ty.decayed();
        let mixes = is_float(&from) && to.pointee().is_some() || is_float(&to) && from.pointee().is_some();
        match &to.kind {
            Kind::Reference(referred) if operand.has_address || operand.ty.is_aggregate() => {
                Ok(Operand::at(operand.expr, (**referred).clone()))
            }
            Kind::Reference(referred) if to.takes_temporaries || referred.is_const => {
                Ok(Operand::at(self.converted(operand, &to)?, (**referred).clone()))
            }
            Kind::Void => Ok(Operand::value(operand.expr, to)),
            _ if is_number(&to) && is_number(&from) && !mixes => {
                let value = operand.loaded();
                Ok(Operand::value(value.expr.convert(value.ty.scalar(), to.scalar()), to.unqualified()))
            }
            Kind::Struct(_) => self.temporary(&to, Initialiser::Arguments(vec![operand]), site),
            _ => bail!(site, "type", "`{}` cannot be cast to `{}`", self.spell(&operand.ty), self.spell(&to)),
        }
    }
}
