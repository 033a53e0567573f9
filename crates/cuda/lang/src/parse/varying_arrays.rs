//! Reads a host function's arrays whose length is known only as it runs, such as `float sums[n]`.

use std::rc::Rc;

use super::Parser;
use super::names::Entity;
use super::operand::Operand;
use super::specifiers::Specifiers;
use super::types::Kind;
use crate::{Expr, Fallible, Node};

impl Parser {
    /// Whether what is being declared may be such an array.
    pub(super) fn may_vary(&self, specifiers: &Specifiers) -> bool {
        let is_automatic =
            !["static", "extern", "typedef", "__shared__"].iter().any(|word| specifiers.has(word));
        is_automatic && self.is_on_host_only()
    }

    /// Reads such an array's declarator, and adds the steps that allocate it. It lies on the heap, as an array with
    /// no length at the address that a slot holds.
    pub(super) fn varying_array(&mut self, specifiers: &Specifiers, steps: &mut Vec<Expr>) -> Fallible {
        let element = self.pointers(specifiers.ty.clone())?;
        let (site, name) = (self.site(), self.name()?);
        self.expect("[")?;
        let count = self.count_of_elements(steps)?;
        let element = self.array_bounds(element)?;
        if element.kind == Kind::Auto || matches!(element.kind, Kind::Array(_, 0)) {
            bail!(site, "type", "the size of this array's elements is not known");
        } else if !self.is(";") && !self.is(",") {
            let error =
                error!(self.site(), "type", "an array whose length varies cannot have an initialiser");
            return Err(error.hint("Fill it with `memset` or a loop, or make its length `constexpr`."));
        }
        let element_size = Operand::size_t(self.measure(&element, site)?.0.into(), site);
        let size =
            self.binary("*", count.clone(), element_size, site).and_then(|size| self.kept(size, steps))?;
        let room = self.call_runtime("malloc", vec![size.clone()], site)?;
        let address = self.kept(room, steps)?.expr;
        if self.has_defaults(&element) {
            steps.push(self.construct_each(address.clone(), &element, count, site)?);
        }
        if let Some(size_name) = name_of_size(&address) {
            self.declare(size_name, Entity::Local(self.body.number, size), site)?;
        }
        let array = Operand::at(address, Kind::Array(element.into(), 0).into());
        self.declare(name, Entity::Local(self.body.number, array), site)
    }

    /// What `sizeof` gives for an operand, if it is such an array.
    pub(super) fn varying_size(&self, array: &Operand) -> Option<Operand> {
        let size_name = name_of_size(&array.expr).filter(|_| matches!(array.ty.kind, Kind::Array(_, 0)))?;
        match self.look_up(&size_name)? {
            Entity::Local(body, size) if body == self.body.number => Some(size),
            _ => None,
        }
    }
}

/// The name that the size of the array at this address is declared by. No program can write it.
fn name_of_size(address: &Expr) -> Option<Rc<str>> {
    match &address.node {
        Node::Load(_, holder) if let Node::Slot(slot) = holder.node => Some(format!("size of {slot}").into()),
        _ => None,
    }
}
