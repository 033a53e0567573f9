//! Gives variables their first values.

use std::collections::VecDeque;

use super::Parser;
use super::copies::Copying;
use super::operand::Operand;
use super::signatures::Callee;
use super::structs::Struct;
use super::template_parameters::TemplateArgument;
use super::types::{Field, Kind, Type};
use crate::{Error, Expr, Fallible, Node, Site};

/// The most elements of an array that each get steps of their own for their defaults. More get a loop.
const MAX_SPELT_OUT: u32 = 16;

pub(super) enum Initialiser {
    /// What follows `=`.
    Value(Operand),
    /// What stands in braces.
    List(VecDeque<Initialiser>),
    /// What stands in round brackets.
    Arguments(Vec<Operand>),
}

impl Initialiser {
    /// The one value that it has, in whichever brackets.
    pub fn only_value(&self) -> Option<&Operand> {
        match self {
            Self::Value(value) => Some(value),
            Self::List(items) if let (1, Some(Self::Value(value))) = (items.len(), items.front()) => {
                Some(value)
            }
            Self::Arguments(arguments) if let [value] = &arguments[..] => Some(value),
            Self::List(_) | Self::Arguments(_) => None,
        }
    }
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
            return Err(self.unsupported("initialisers that name their fields"));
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
        let (mut items, is_list) = match initialiser {
            None => return self.initialise_by_default(address, ty, steps),
            Some(Initialiser::Value(value)) => return self.initialise_from(address, ty, value, steps),
            Some(Initialiser::List(items)) => (items, true),
            Some(Initialiser::Arguments(arguments)) => {
                (arguments.into_iter().map(Initialiser::Value).collect(), false)
            }
        };
        let is_copy = |only: &Operand| only.ty.kind == ty.kind || is_text_for(ty, only);
        let is_copy = matches!(items.front(), Some(Initialiser::Value(only)) if is_copy(only));
        let has_listed_items = is_list && !items.is_empty();
        match &ty.kind {
            _ if items.len() == 1 && (is_copy || !ty.is_aggregate()) => {
                return self.initialise(address, ty, items.pop_front(), steps);
            }
            Kind::Struct(index) if has_listed_items && let Some(element) = self.listed_type(ty) => {
                let length = Operand::size_t(items.len() as u64, site);
                let array = Kind::Array(element.into(), items.len() as u32).into();
                let array = self.nested(|this| this.temporary(&array, Initialiser::List(items), site))?;
                return self.construct(address, *index, vec![array, length], steps);
            }
            Kind::Struct(index) if has_listed_items && let Some(list) = self.list_parameter(*index) => {
                let list = self.nested(|this| this.temporary(&list, Initialiser::List(items), site))?;
                return self.construct(address, *index, vec![list], steps);
            }
            Kind::Struct(index) if !self.structs[*index].constructors.is_empty() => {
                // Empty brackets give zeros to what a constructor that is `= default` leaves as it is.
                if items.is_empty() && self.has_defaulted_constructor(*index) {
                    steps.push(self.zeroing(address, ty)?);
                }
                let value = |item| if let Initialiser::Value(value) = item { Some(value) } else { None };
                let Some(arguments) = items.into_iter().map(value).collect() else {
                    return Err(Error::unsupported("lists in the list of a constructor's arguments", site));
                };
                return self.construct(address, *index, arguments, steps);
            }
            Kind::Struct(_) | Kind::Array(..) => {
                if !self.is_filled_by(ty, items.len()) {
                    steps.push(self.zeroing(address, ty)?);
                }
                self.nested(|this| this.fill(address, ty, &mut items, steps))?;
            }
            Kind::Reference(_) => bail!(site, "type", "a reference needs one initialiser"),
            _ => steps.push(address.clone().store(ty.access(), Expr::constant(0, site))),
        }
        if items.is_empty() {
            Ok(())
        } else {
            Err(error!(site, "type", "there are too many values for `{}`", self.spell(ty)))
        }
    }

    /// The step that fills the struct or the array at `address` with zeros.
    fn zeroing(&mut self, address: &Expr, ty: &Type) -> Fallible<Expr> {
        let layout = self.layout(ty, address.site)?;
        Ok(Expr { node: Node::Zero(layout, address.clone().into()), site: address.site })
    }

    /// Whether so many values leave nothing of a struct unwritten.
    fn is_filled_by(&self, ty: &Type, values: usize) -> bool {
        self.struct_of(ty).is_some_and(|defined| {
            !defined.is_union
                && values > 0
                && defined.fields.len() == values
                && defined.fields.iter().all(|field| !field.ty.is_aggregate())
        })
    }

    /// The type of its elements, if a struct is a `std::initializer_list`.
    fn listed_type(&self, ty: &Type) -> Option<Type> {
        let Struct { name, constructors, instance_of, .. } = self.struct_of(ty)?;
        let is_list = **name == *"initializer_list" && !constructors.is_empty();
        match instance_of.as_ref()?.1.first()? {
            TemplateArgument::Type(element) if is_list => Some(element.clone()),
            _ => None,
        }
    }

    /// The `std::initializer_list` that one of a struct's constructors takes, if one does.
    fn list_parameter(&self, index: usize) -> Option<Type> {
        let constructors =
            self.structs[index].constructors.iter().filter_map(|&it| self.declared[it].plain_instance());
        let mut firsts = constructors
            .filter_map(|id| Some(self.signatures[id].parameters.first()?.ty.referred().unqualified()));
        firsts.find(|ty| self.listed_type(ty).is_some())
    }

    fn initialise_from(
        &mut self,
        address: &Expr,
        ty: &Type,
        value: Operand,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        match (&ty.kind, &value.ty.kind) {
            (Kind::Array(_, room), Kind::Array(_, length))
                if length <= room
                    && (is_text_for(ty, &value) || ty.unqualified() == value.ty.unqualified()) =>
            {
                if length < room {
                    steps.push(self.zeroing(address, ty)?);
                }
                self.copy(address.clone(), value, Copying::Initialises, steps)
            }
            (Kind::Struct(_), _) => {
                let value = self.as_struct(value, ty)?;
                self.copy(address.clone(), value, Copying::Initialises, steps)
            }
            _ => self.converted(value, ty).map(|value| steps.push(address.clone().store(ty.access(), value))),
        }
    }

    /// An operand as a struct of this type: itself, or a temporary that it has been converted to.
    pub(super) fn as_struct(&mut self, value: Operand, ty: &Type) -> Fallible<Operand> {
        if value.ty.kind == ty.kind {
            Ok(value)
        } else {
            Ok(Operand::value(self.converted(value, ty)?, ty.unqualified()))
        }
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
    pub(super) fn has_defaults(&self, ty: &Type) -> bool {
        self.struct_of(ty.innermost()).is_some_and(|defined| defined.has_defaults)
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
                // A default may mention the fields before it.
                let outer = self.body.object.replace(Operand::at(object.clone(), Kind::Struct(owner).into()));
                let read = self.elsewhere(default, self.structs[owner].scope, Self::optional_initialiser);
                self.body.object = outer;
                read?
            }
            (given, _) => given,
        };
        if initialiser.is_none() && field.ty.is_reference() {
            bail!(object.site, "type", "the reference `{}` needs an initialiser", field.name);
        }
        self.spend(1)?;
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
                for at in 0..*length {
                    let element_address = address.clone().plus(at * size, site);
                    if items.is_empty() && !has_defaults {
                        break;
                    } else if items.is_empty() && length - at > MAX_SPELT_OUT {
                        let count = Operand::size_t((length - at).into(), site);
                        steps.push(self.construct_each(element_address, element, count, site)?);
                        break;
                    }
                    self.fill_part(&element_address, element, items, steps)?;
                }
            }
            Kind::Struct(index) => {
                let count = if self.structs[*index].is_union { 1 } else { usize::MAX };
                for field in self.structs[*index].fields.clone().iter().take(count) {
                    if items.is_empty() {
                        self.initialise_field(address, *index, field, None, steps)?;
                    } else {
                        self.fill_part(&address.clone().plus(field.offset, site), &field.ty, items, steps)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The loop that gives each of `count` objects, from `first` on, its defaults.
    pub(super) fn construct_each(
        &mut self,
        first: Expr,
        element: &Type,
        count: Operand,
        site: Site,
    ) -> Fallible<Expr> {
        let first = Operand::value(first, element.unqualified().pointer());
        Ok(self.call_runtime("__construct_each", vec![first, count], site)?.expr)
    }

    /// Whether `first` is only the first of the values for a part of this type, which has no braces of its
    /// own.
    pub(super) fn is_filled_by_parts(&self, ty: &Type, first: &Operand) -> bool {
        match ty.kind {
            Kind::Array(..) => !is_text_for(ty, first) && ty.unqualified() != first.ty.unqualified(),
            Kind::Struct(index) => {
                self.structs[index].constructors.is_empty() && self.conversion_cost(first, ty).is_none()
            }
            _ => false,
        }
    }

    fn fill_part(
        &mut self,
        address: &Expr,
        ty: &Type,
        items: &mut VecDeque<Initialiser>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        match items.front() {
            Some(Initialiser::Value(first)) if self.is_filled_by_parts(ty, first) => {
                self.nested(|this| this.fill(address, ty, items, steps))
            }
            _ => self.initialise(address, ty, items.pop_front(), steps),
        }
    }
}

/// Whether `value` is a string, and `ty` an array of letters.
fn is_text_for(ty: &Type, value: &Operand) -> bool {
    let is_letter = |ty: &Type| ty.arithmetic().is_some_and(|scalar| scalar.size() == 1);
    let holds_letters = |ty: &Type| matches!(&ty.kind, Kind::Array(element, _) if is_letter(element));
    holds_letters(ty) && holds_letters(&value.ty)
}
