//! Reads structured bindings, such as `auto [row, column] = place;`.

use std::rc::Rc;

use cyclelab_source::words::count;

use super::Parser;
use super::initialisers::Initialiser;
use super::names::Entity;
use super::types::Declarator;
use crate::{Error, Expr, Fallible};

/// A variable with no name of its own, and the names of its fields.
pub(super) struct Bindings {
    whole: Declarator,
    names: Vec<Rc<str>>,
}

impl Parser {
    /// Reads `auto [a, b]`, or a reference of that form, if that is what comes next.
    pub(super) fn bindings(&mut self) -> Fallible<Option<Bindings>> {
        let words = (0..4)
            .take_while(|&distance| ["const", "auto", "&", "&&"].contains(&&*self.ahead(distance).text))
            .count();
        if words == 0 || !self.ahead(words).is("[") {
            return Ok(None);
        } else if !self.body.is_function {
            return Err(self.unsupported("structured bindings outside a function"));
        }
        let ty = self.specifiers(None).and_then(|base| self.pointers(base.ty))?;
        let site = self.advance().site;
        let names = self.list_until("]", Self::name)?;
        Ok(Some(Bindings { whole: Declarator { name: names.join(", ").into(), ty, site }, names }))
    }

    /// Declares the names, and adds the steps that initialise their variable.
    pub(super) fn define_bindings(
        &mut self,
        Bindings { whole, names }: Bindings,
        initialiser: Option<Initialiser>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let site = whole.site;
        let ty = self.completed(whole.ty, initialiser.as_ref(), site)?;
        let address = self.add_slot(whole.name, &ty, site)?;
        let object = self.initialised(address, ty, initialiser, steps)?.followed();
        let Some(fields) = self.struct_of(&object.ty).map(|defined| defined.fields.clone()) else {
            return Err(Error::unsupported("structured bindings of anything but a struct", site));
        };
        if fields.len() != names.len() {
            let wanted = count(fields.len(), "field");
            bail!(site, "type", "`{}` has {wanted}, not {}", self.spell(&object.ty), names.len());
        }
        names.into_iter().zip(&fields).try_for_each(|(name, field)| {
            self.declare(name, Entity::Local(self.body.number, object.clone().field(field, site)), site)
        })
    }
}
