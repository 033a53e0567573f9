//! Scopes, and what a name in one stands for.

use std::rc::Rc;

use cyclelab_source::words::excerpt;
use rustc_hash::FxHashMap;

use super::operand::Operand;
use super::signatures::Declared;
use super::types::{Field, Kind, Type};
use super::{Parser, RUNTIME_SCOPE, ScopeId};
use crate::{Error, Fallible, Site};

#[derive(Default)]
pub(super) struct Scope {
    pub parent: Option<ScopeId>,
    pub names: FxHashMap<Rc<str>, Entity>,
    /// The namespaces that `using namespace` has brought in.
    pub used: Vec<ScopeId>,
    pub has_pack: bool,
}

#[derive(Clone)]
pub(super) enum Entity {
    Namespace(ScopeId),
    Type(Type),
    /// An enumeration: the type of its values, and the scope of their names.
    Enum(Type, ScopeId),
    /// A variable with a fixed address, or a constant such as a template's argument.
    Value(Operand),
    /// A variable in the slots of the body that has this number.
    Local(u32, Operand),
    /// The template's parameter of this index, a number, while its argument is being deduced.
    Unknown(usize),
    /// A pack of so many types or parameters, each of which is declared beside it.
    Pack(usize),
    /// The overloads of a function, as indices into the parser's declared functions.
    Functions(Vec<usize>),
    /// An index into the parser's templates of structs, aliases and variables.
    Template(usize),
    /// A field of the struct whose scope this is.
    Field(Rc<Field>),
    /// `threadIdx` or one of its kin, by the number of its `x`.
    Coordinates(u8),
    /// Something whose declaration is not supported. That matters only if it is used.
    Broken(Box<Error>),
}

impl Parser {
    pub(super) fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), ..Scope::default() });
        self.scopes.len() - 1
    }

    pub(super) fn in_new_scope<T>(&mut self, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let outer = self.scope;
        self.scope = self.new_scope(outer);
        let result = step(self);
        self.scope = outer;
        result
    }

    pub(super) fn declare_coordinates(&mut self) {
        for (first, name) in (0..).step_by(3).zip(["threadIdx", "blockIdx", "blockDim", "gridDim"]) {
            self.scopes[RUNTIME_SCOPE].names.insert(name.into(), Entity::Coordinates(first));
        }
    }

    pub(super) fn declare(&mut self, name: Rc<str>, entity: Entity, site: Site) -> Fallible {
        match (self.scopes[self.scope].names.insert(name.clone(), entity.clone()), entity) {
            (None, _) => Ok(()),
            (Some(Entity::Type(old)), Entity::Type(new)) if old == new => Ok(()),
            // This is C's `typedef enum Name {…} Name`.
            (Some(Entity::Enum(old, scope)), Entity::Type(new)) if old == new => {
                self.scopes[self.scope].names.insert(name, Entity::Enum(old, scope));
                Ok(())
            }
            _ => Err(error!(site, "redefined", "`{}` is declared twice here", excerpt(&name))),
        }
    }

    /// What a name is in one scope, or in the namespaces that it uses.
    pub(super) fn member(&self, scope: ScopeId, name: &str) -> Option<&Entity> {
        let scope = &self.scopes[scope];
        scope
            .names
            .get(name)
            .or_else(|| scope.used.iter().rev().find_map(|&used| self.scopes[used].names.get(name)))
    }

    /// A scope, and each one around it.
    pub(super) fn outwards(&self, innermost: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(innermost), |&scope| self.scopes[scope].parent)
    }

    /// The scope that the parser is in, and each one around it.
    pub(super) fn enclosing(&self) -> impl Iterator<Item = ScopeId> {
        self.outwards(self.scope)
    }

    /// Each meaning of a name where the parser is, the nearest first.
    fn meanings(&self, name: &str) -> impl Iterator<Item = &Entity> {
        let own = self.enclosing().filter(|&scope| scope != RUNTIME_SCOPE);
        let used = || self.enclosing().flat_map(|scope| self.scopes[scope].used.iter().rev().copied());
        // The runtime's own names come before those of its namespaces, as CUDA's `min` does before
        // `std::min`.
        let libraries = used().filter(|&scope| scope != RUNTIME_SCOPE && scope < self.global_scope);
        let others =
            used().filter(|&scope| scope > self.global_scope).chain([RUNTIME_SCOPE]).chain(libraries);
        own.chain(others).filter_map(move |scope| self.scopes[scope].names.get(name))
    }

    /// What a name is where the parser is. A program's own functions join the runtime's of the same name.
    pub(super) fn look_up(&self, name: &str) -> Option<Entity> {
        let mut meanings = self.meanings(name);
        let mut found = meanings.next()?.clone();
        if let Entity::Functions(overloads) = &mut found
            && let Declared { owner: None, scope, .. } = self.declared[overloads[0]]
        {
            // A function in a namespace hides the program's own further out, but none hides the runtime's.
            let is_outermost = scope == self.global_scope || !self.enclosing().any(|around| around == scope);
            for meaning in meanings {
                let Entity::Functions(more) = meaning else { continue };
                let first = &self.declared[more[0]];
                if first.owner.is_none()
                    && more[0] != overloads[0]
                    && (is_outermost || first.site.is_in_runtime())
                {
                    overloads.extend(more);
                }
            }
        }
        Some(found)
    }

    /// Reads a name such as `x`, `std::max` or `Tile<4>::SIZE`, and gives what it is, with its last part.
    pub(super) fn qualified_name(&mut self) -> Fallible<(Entity, Rc<str>)> {
        let mut within = self.accept("::").then_some(self.global_scope);
        let start = self.at;
        loop {
            self.accept("template");
            let (site, name) = (self.site(), self.name()?);
            let found =
                within.map_or_else(|| self.look_up(&name), |scope| self.member(scope, &name).cloned());
            let Some(found) = found else { return Err(self.unknown(start, within)) };
            let entity = match found {
                Entity::Broken(error) => return Err(error.and(site)),
                Entity::Pack(_) => {
                    let feature = "fold expressions, and packs anywhere but in arguments and parameters,";
                    return Err(Error::unsupported(feature, site));
                }
                Entity::Template(template) if self.is("<") => self.template_instance(template, site)?,
                // Inside an instance, the template's name is that instance unless it has arguments.
                Entity::Type(Type { kind: Kind::Struct(index), .. })
                    if self.is("<")
                        && self.structs[index].name == name
                        && let Some((template, _)) = self.structs[index].instance_of =>
                {
                    self.template_instance(template, site)?
                }
                entity => entity,
            };
            within = match (&entity, self.is("::")) {
                (Entity::Namespace(scope) | Entity::Enum(_, scope), true) => Some(*scope),
                (Entity::Type(Type { kind: Kind::Struct(index), .. }), true) => {
                    Some(self.structs[*index].scope)
                }
                (Entity::Type(ty), true) => bail!(site, "type", "`{}` has no members", self.spell(ty)),
                (Entity::Enum(ty, _), false) => return Ok((Entity::Type(ty.clone()), name)),
                _ => return Ok((entity, name)),
            };
            self.advance();
        }
    }

    /// The overloads of one of the runtime's own functions.
    pub(super) fn runtime_functions(&self, name: &str) -> Vec<usize> {
        match self.member(RUNTIME_SCOPE, name) {
            Some(Entity::Functions(overloads)) => overloads.clone(),
            _ => unreachable!("the runtime's header declares `{name}`"),
        }
    }

    /// One of the types that the runtime's header defines.
    pub(super) fn runtime_type(&self, name: &str) -> Type {
        match self.member(RUNTIME_SCOPE, name) {
            Some(Entity::Type(ty)) => ty.clone(),
            _ => Type::default(),
        }
    }
}
