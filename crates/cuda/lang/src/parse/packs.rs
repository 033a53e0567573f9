//! The packs of variadic function templates, as in `template <class... Types> void run(Types... values)`.

use std::rc::Rc;

use super::names::Entity;
use super::{Parser, ScopeId};
use crate::Fallible;

/// The name under which one element of a pack is declared. No program can write it.
pub(super) fn element_name(pack: &str, index: usize) -> Rc<str> {
    format!("{pack} {index}").into()
}

impl Parser {
    /// Declares a pack whose elements are declared already, each under its own name.
    pub(super) fn declare_pack(&mut self, scope: ScopeId, name: Rc<str>, length: usize) {
        self.scopes[scope].names.insert(name, Entity::Pack(length));
        self.scopes[scope].has_pack = true;
    }

    /// The token of the `...` in the argument or the parameter that comes next, if it has one.
    pub(super) fn dots_in_item(&mut self) -> Fallible<Option<usize>> {
        let start = self.at;
        let dots = self
            .attempt(|this| this.skip_item(&[")", ",", "..."]).map(|()| this.is("...").then_some(this.at)));
        self.at = start;
        Ok(dots?.filter(|&dots| dots > start && !self.tokens[dots - 1].is("sizeof")))
    }

    /// If the argument or the parameter that comes next expands packs, reads it once for each of their
    /// elements.
    pub(super) fn expansion<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<Option<Vec<T>>> {
        let has_pack = self.enclosing().any(|scope| self.scopes[scope].has_pack);
        let Some(dots) = has_pack.then(|| self.dots_in_item()).transpose()?.flatten() else {
            return Ok(None);
        };
        let pack = |at: usize| match self.look_up(&self.tokens[at].text)? {
            Entity::Pack(length) => Some((self.tokens[at].text.clone(), length)),
            _ => None,
        };
        let packs = Vec::from_iter((self.at..dots).filter_map(pack));
        let Some(&(_, length)) = packs.first() else {
            bail!(self.site(), "template", "there is no pack for this `...` to expand");
        };
        let mut items = Vec::new();
        for index in 0..length {
            let scope = self.new_scope(self.scope);
            for (name, _) in &packs {
                let element = self.look_up(&element_name(name, index));
                self.scopes[scope].names.extend(element.map(|element| (name.clone(), element)));
            }
            items.push(self.elsewhere(self.at, scope, &mut item)?);
        }
        self.at = dots + 1;
        Ok(Some(items))
    }

    /// Reads the `...(pack)` that follows `sizeof`, and gives the length of that pack.
    pub(super) fn pack_length(&mut self) -> Fallible<usize> {
        self.expect("...")?;
        self.bracketed(|this| match this.look_up(&this.peek().text) {
            Some(Entity::Pack(length)) => this.name().map(|_| length),
            _ => Err(this.unexpected("a pack")),
        })
    }
}
