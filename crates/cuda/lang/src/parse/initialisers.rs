//! Gives variables their first values.

use std::collections::VecDeque;

use super::calls::Callee;
use super::structs::Field;
use super::types::{Kind, Type};
use super::{Operand, Parser};
use crate::{Error, Expr, Fallible, Node};

/// The longest array whose elements may each need steps of their own.
const MAX_CONSTRUCTED: u32 = 1024;

pub(super) enum Initialiser {
    /// What follows `=`.
    Value(Operand),
    /// What stands in braces.
    List(VecDeque<Initialiser>),
    /// What stands in round brackets.
    Arguments(Vec<Operand>),
}

impl Parser {
    /// Reads what may follow a variable's name: `= value`, `{…}` or `(…)`.
    pub(super) fn optional_initialiser(&mut self) -> Fallible<Option<Initialiser>> {
        if self.is("(") {
            return self.arguments().map(Initialiser::Arguments).map(Some);
        }
        (self.accept("=") || self.is("{")).then(|| self.initialiser()).transpose()
    }

    /// Reads an expression, or a list in braces.
    pub(super) fn initialiser(&mut self) -> Fallible<Initialiser> {
        if !self.accept("{") {
            return self.assignment().map(Initialiser::Value);
        } else if self.is(".") {
            return Err(Error::unsupported("initialisers that name their fields", self.site()));
        }
        self.nested(|this| this.list_until("}", Self::initialiser))
            .map(|items| Initialiser::List(items.into()))
    }

    /// Adds the steps that initialise the object of type `ty` at `address`.
    pub(super) fn initialise(
        &mut self,
        address: &Expr,
        ty: &Type,
        initialiser: Option<Initialiser>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let site = address.site;
        let mut items = match initialiser {
            None => return self.initialise_by_default(address, ty, steps),
            Some(Initialiser::Value(value)) => return self.initialise_from(address, ty, value, steps),
            Some(Initialiser::List(items)) => items,
            Some(Initialiser::Arguments(arguments)) => {
                arguments.into_iter().map(Initialiser::Value).collect()
            }
        };
        let is_copy = matches!(items.front(), Some(Initialiser::Value(only)) if items.len() == 1 && only.ty.kind == ty.kind);
        match &ty.kind {
            _ if items.len() == 1 && (is_copy || !ty.is_aggregate()) => {
                return self.initialise(address, ty, items.pop_front(), steps);
            }
            Kind::Struct(index) if !self.structs[*index].constructors.is_empty() => {
                let value = |item| if let Initialiser::Value(value) = item { Some(value) } else { None };
                let arguments = items.into_iter().map(value).collect::<Option<_>>();
                return self.construct(
                    address,
                    *index,
                    arguments
                        .ok_or_else(|| Error::unsupported("lists as a constructor's arguments", site))?,
                    steps,
                );
            }
            Kind::Struct(_) | Kind::Array(..) => {
                steps.push(Expr { node: Node::Zero(self.layout(ty, site)?, address.clone().into()), site });
                self.nested(|this| this.fill(address, ty, &mut items, steps))?;
            }
            _ => steps.push(address.clone().store(ty.access(), Expr::constant(0, site))),
        }
        if items.is_empty() {
            Ok(())
        } else {
            Err(Error::new("type", format!("there are too many values for `{}`", self.spell(ty)), site))
        }
    }

    fn initialise_from(
        &mut self,
        address: &Expr,
        ty: &Type,
        value: Operand,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let site = address.site;
        steps.push(match (&ty.kind, &value.ty.kind) {
            (Kind::Array(element, room), Kind::Array(letter, length))
                if element.kind == letter.kind && length <= room =>
            {
                Expr {
                    node: Node::Copy(self.layout(&value.ty, site)?, [address.clone(), value.expr].into()),
                    site,
                }
            }
            (Kind::Struct(_), _) => Expr {
                node: Node::Copy(
                    self.layout(ty, site)?,
                    [address.clone(), self.converted(value, ty)?].into(),
                ),
                site,
            },
            _ => address.clone().store(ty.access(), self.converted(value, ty)?),
        });
        Ok(())
    }

    fn construct(
        &mut self,
        address: &Expr,
        index: usize,
        arguments: Vec<Operand>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let object = Operand::at(address.clone(), Kind::Struct(index).into());
        let callee = Callee::plain(self.structs[index].constructors.clone(), Some(object), address.site);
        steps.push(self.call_one_of(callee, arguments)?.expr);
        Ok(())
    }

    /// Whether an object with no initialiser still gets values, from a constructor or its fields' defaults.
    fn has_defaults(&self, ty: &Type) -> bool {
        match &ty.kind {
            Kind::Array(element, _) => self.has_defaults(element),
            Kind::Struct(index) => {
                let defined = &self.structs[*index];
                !defined.constructors.is_empty()
                    || defined
                        .fields
                        .iter()
                        .any(|field| field.default.is_some() || self.has_defaults(&field.ty))
            }
            _ => false,
        }
    }

    fn initialise_by_default(&mut self, address: &Expr, ty: &Type, steps: &mut Vec<Expr>) -> Fallible {
        match ty.kind {
            Kind::Struct(index) if !self.structs[index].constructors.is_empty() => {
                self.construct(address, index, Vec::new(), steps)
            }
            _ if self.has_defaults(ty) => {
                self.nested(|this| this.fill(address, ty, &mut VecDeque::new(), steps))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn initialise_field(
        &mut self,
        object: &Expr,
        owner: usize,
        field: &Field,
        given: Option<Initialiser>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let initialiser = match (given, field.default) {
            (None, Some(default)) => {
                self.elsewhere(default, self.structs[owner].scope, Self::optional_initialiser)?
            }
            (given, _) => given,
        };
        self.initialise(&object.clone().plus(field.offset, object.site), &field.ty, initialiser, steps)
    }

    /// Initialises the parts of a struct or an array from the first of `items`. Those that are left get their
    /// defaults.
    fn fill(
        &mut self,
        address: &Expr,
        ty: &Type,
        items: &mut VecDeque<Initialiser>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let site = address.site;
        match &ty.kind {
            Kind::Array(element, length) => {
                let (size, has_defaults) = (self.measure(element, site)?.0, self.has_defaults(element));
                if has_defaults && *length > MAX_CONSTRUCTED {
                    return Err(Error::unsupported("long arrays of structs that have defaults", site));
                }
                for at in 0..*length {
                    if items.is_empty() && !has_defaults {
                        break;
                    }
                    self.fill_part(&address.clone().plus(at * size, site), element, items, steps)?;
                }
            }
            Kind::Struct(index) => {
                let count = if self.structs[*index].is_union { 1 } else { usize::MAX };
                for field in self.structs[*index].fields.clone().iter().take(count) {
                    match items.is_empty() {
                        true => self.initialise_field(address, *index, field, None, steps)?,
                        false => self.fill_part(
                            &address.clone().plus(field.offset, site),
                            &field.ty,
                            items,
                            steps,
                        )?,
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A part that is itself a struct or an array may go without braces of its own.
    fn fill_part(
        &mut self,
        address: &Expr,
        ty: &Type,
        items: &mut VecDeque<Initialiser>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        match items.front() {
            Some(Initialiser::Value(first)) if ty.is_aggregate() && !first.ty.is_aggregate() => {
                self.nested(|this| this.fill(address, ty, items, steps))
            }
            _ => self.initialise(address, ty, items.pop_front(), steps),
        }
    }
}
