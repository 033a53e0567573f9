//! Copies structs and arrays: by their bytes, or by the functions that they have for it.

use super::Parser;
use super::operand::Operand;
use super::signatures::Callee;
use super::types::{Kind, Type};
use crate::{Expr, Fallible, FunctionId, Node, Scalar, Site};

/// Whether the object that is copied to has a value already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Copying {
    Initialises,
    Assigns,
}

impl Parser {
    /// Whether a type, or a part of it, has a function of its own for being copied or assigned.
    pub(super) fn has_own_copy(&self, ty: &Type) -> bool {
        self.struct_of(ty.innermost()).is_some_and(|defined| defined.has_own_copy)
    }

    pub(super) fn copy_constructor(&self, index: usize) -> Option<FunctionId> {
        self.taking_itself(index, &self.structs[index].constructors)
    }

    pub(super) fn copy_assignment(&self, index: usize) -> Option<FunctionId> {
        self.taking_itself(index, &self.methods(&Kind::Struct(index).into(), "operator=")?)
    }

    fn taking_itself(&self, index: usize, overloads: &[usize]) -> Option<FunctionId> {
        overloads.iter().filter_map(|&overload| self.declared[overload].plain_instance()).find(|&id| {
            let [only] = &self.signatures[id].parameters[..] else { return false };
            only.ty.referred().kind == Kind::Struct(index) && !only.ty.takes_temporaries
        })
    }

    /// The call of the `operator=` that a struct has for a value, if it has one.
    pub(super) fn overloaded_assignment(
        &mut self,
        target: &Operand,
        value: &Operand,
        site: Site,
    ) -> Fallible<Option<FunctionId>> {
        let Some(overloads) = self.methods(&target.ty, "operator=") else { return Ok(None) };
        if value.ty.kind == target.ty.kind {
            return Ok(target.ty.as_struct().and_then(|index| self.copy_assignment(index)));
        }
        self.best_overload(&Callee::plain(overloads, None, site), std::slice::from_ref(value))
    }

    /// Adds the steps that copy a struct or an array to an address that can be worked out twice.
    pub(super) fn copy(
        &mut self,
        to: Expr,
        from: Operand,
        copying: Copying,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let (site, ty) = (to.site, from.ty.unqualified());
        // A temporary hands over its bytes, since nothing sees it again.
        if !self.has_own_copy(&ty) || !from.has_address && copying == Copying::Initialises {
            let layout = self.layout(&ty, site)?;
            let copy_from = |source: Expr| {
                let copy = Expr { node: Node::Copy(layout.clone(), [to.clone(), source].into()), site };
                if from.is_choice { Expr::effects(vec![copy], site) } else { copy }
            };
            steps.push(from.expr.on_each_side(from.is_choice, Scalar::I32, &copy_from));
            return Ok(());
        }
        let own = ty.as_struct().and_then(|index| match copying {
            Copying::Initialises => self.copy_constructor(index),
            Copying::Assigns => self.copy_assignment(index),
        });
        if let Some(function) = own {
            steps.push(self.call(function, Some(Operand::at(to, ty)), vec![from], site)?.expr);
            return Ok(());
        }
        let from = self.held_still(Operand { has_address: true, ..from }, steps)?.expr;
        let mut copy_part = |this: &mut Self, part: &Type, offset: u32| {
            let (to, from) = (to.clone().plus(offset, site), from.clone().plus(offset, site));
            if part.is_aggregate() {
                return this.nested(|this| this.copy(to, Operand::at(from, part.clone()), copying, steps));
            }
            steps.push(to.store(part.access(), from.load(part.access())));
            this.spend(4)
        };
        match &ty.kind {
            Kind::Array(element, length) => {
                let size = self.measure(element, site)?.0;
                (0..*length).try_for_each(|at| copy_part(self, element, at * size))
            }
            _ => {
                let fields = self.struct_of(&ty).map(|defined| defined.fields.clone()).unwrap_or_default();
                fields.iter().try_for_each(|field| copy_part(self, &field.ty, field.offset))
            }
        }
    }
}
