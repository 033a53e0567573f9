//! Reads declarations, and those of namespaces and aliases to their end.

use std::rc::Rc;

use super::limits::check_limit;
use super::names::Entity;
use super::specifiers::ATTRIBUTES;
use super::{Parser, RUNTIME_SCOPE, ScopeId};
use crate::token::{self, unescape};
use crate::{Error, Expr, Fallible};

/// The most namespaces that may be named in a row, or be used by one scope.
const MAX_NAMESPACES: usize = 16;

impl Parser {
    /// Reads a declaration that lies outside any function.
    pub(super) fn outer_declaration(&mut self) -> Fallible {
        if self.accept(";") {
            return Ok(());
        } else if self.is("namespace") || self.is("inline") && self.ahead(1).is("namespace") {
            return self.nested(Self::namespace);
        } else if self.is("extern") && self.ahead(2).is("{") {
            self.at += 2;
            return self.nested(Self::declarations_in_braces);
        }
        let (start, scope) = (self.at, self.scope);
        match self.declaration(None) {
            Err(error) if error.code == Error::UNSUPPORTED && !self.tokens[start].site.is_in_runtime() => {
                (self.at, self.scope) = (start, scope);
                self.leave_out(error)
            }
            read => read.map(drop),
        }
    }

    /// Passes over a declaration that needs what is not supported, with a warning. Its name gives the error
    /// wherever it is used.
    fn leave_out(&mut self, error: Box<Error>) -> Fallible {
        let is_directive = self.is("using") && self.ahead(1).is("namespace");
        // To leave out a specialisation would change what its template does.
        let is_specialisation = self.is("template") && self.ahead(2).is(">");
        let name = self.declared_name()?.map(|(name, _)| name);
        let Some(name) = name.filter(|_| !is_specialisation && !self.is("typedef")) else {
            return Err(error);
        };
        let is_free = match self.scopes[self.scope].names.get(&name) {
            Some(Entity::Type(ty)) => ty.as_struct().is_some_and(|index| !self.structs[index].is_complete),
            Some(Entity::Template(_)) => return Err(error),
            known => known.is_none(),
        };
        let left_out =
            if is_directive { "This line is left out.".to_owned() } else { format!("`{name}` is left out.") };
        self.warnings.push(*error.clone().hint(left_out));
        if is_free && !is_directive {
            self.scopes[self.scope].names.insert(name, Entity::Broken(error));
        }
        self.skip_declaration()
    }

    /// The name that the next declaration declares, as far as its tokens alone tell, and the token that ends
    /// it.
    pub(super) fn declared_name(&mut self) -> Fallible<Option<(Rc<str>, usize)>> {
        let find = |this: &mut Self| {
            let mut name = None;
            while !["(", "=", ";", "{", "[", ":", ""].contains(&&*this.peek().text) {
                match this.advance() {
                    token if token.is("operator") => name = Some(this.operator_name()?),
                    token if ATTRIBUTES.contains(&&*token.text) || token.is("decltype") => {
                        this.skip_group()?;
                    }
                    token if token.is("<") => this.skip_item(&[">"])?,
                    token if token.kind == token::Kind::Name => name = Some(token.text),
                    _ => {}
                }
                while this.is("[") && this.ahead(1).is("[") {
                    this.skip_group()?;
                }
            }
            Ok(name.map(|name| (name, this.at)))
        };
        let start = self.at;
        let found = self.attempt(find);
        self.at = start;
        found
    }

    fn declarations_in_braces(&mut self) -> Fallible {
        self.expect("{")?;
        while !self.accept("}") {
            self.outer_declaration()?;
        }
        Ok(())
    }

    pub(super) fn namespace(&mut self) -> Fallible {
        let is_inline = self.accept("inline");
        self.expect("namespace")?;
        let (outer, start) = (self.scope, self.at);
        while !self.is("{") {
            let (site, name) = (self.site(), self.name()?);
            if self.accept("=") {
                // An alias of what is not supported matters only if it is used.
                let entity = self.qualified_name().map_or_else(Entity::Broken, |found| found.0);
                self.skip_declaration()?;
                self.scopes[outer].names.insert(name, entity);
                return Ok(());
            } else if self.at - start > 2 * MAX_NAMESPACES {
                return Err(Error::too_many("namespaces in a row", MAX_NAMESPACES, site));
            }
            self.scope = match self.member(self.scope, &name) {
                Some(&Entity::Namespace(scope)) => scope,
                _ => {
                    let scope = self.new_scope(self.scope);
                    // The runtime's `std` also has all of C's library.
                    if site.is_in_runtime() && *name == *"std" {
                        self.scopes[scope].used.push(RUNTIME_SCOPE);
                    }
                    self.declare(name, Entity::Namespace(scope), site)?;
                    scope
                }
            };
            self.accept("::");
        }
        self.declarations_in_braces()?;
        let inner = std::mem::replace(&mut self.scope, outer);
        if is_inline { self.use_namespace(inner) } else { Ok(()) }
    }

    fn use_namespace(&mut self, namespace: ScopeId) -> Fallible {
        let used = &mut self.scopes[self.scope].used;
        used.extend((!used.contains(&namespace)).then_some(namespace));
        check_limit(used.len(), MAX_NAMESPACES, "namespaces in use here", self.site())
    }

    fn using(&mut self) -> Fallible {
        let site = self.site();
        if self.ahead(1).is("=") {
            let name = self.name()?;
            self.advance();
            let ty = self.type_name()?;
            let ty = if self.is("(") { self.prototype(ty)? } else { ty };
            self.declare(name, Entity::Type(ty), site)?;
            return self.expect(";");
        }
        let is_directive = self.accept("namespace");
        loop {
            match self.qualified_name()? {
                (Entity::Namespace(used), _) if is_directive => self.use_namespace(used)?,
                (_, name) if is_directive => bail!(site, "type", "`{name}` is not a namespace"),
                (Entity::Field(_), name) => bail!(site, "type", "`{name}` is a field, and needs an object"),
                (entity, name) => _ = self.scopes[self.scope].names.entry(name).or_insert(entity),
            }
            if !self.accept(",") {
                return self.expect(";");
            }
        }
    }

    fn static_assertion(&mut self) -> Fallible {
        let site = self.site();
        self.expect("(")?;
        let holds = self.constant_integer("the condition of a `static_assert`")? != 0;
        let mut reason = Vec::new();
        self.accept(",");
        while self.peek().kind == token::Kind::String {
            reason.extend(unescape(&self.advance().text));
        }
        if !holds {
            let colon = if reason.is_empty() { "" } else { ": " };
            let reason = String::from_utf8_lossy(&reason);
            bail!(site, "static-assert", "this `static_assert` fails{colon}{reason}");
        }
        self.expect(")").and_then(|()| self.expect(";"))
    }

    /// Reads any declaration, and gives the steps that initialise its local variables. `owner` is the struct
    /// that it is a member of.
    pub(super) fn declaration(&mut self, owner: Option<usize>) -> Fallible<Vec<Expr>> {
        let mut steps = Vec::new();
        if self.accept("using") {
            return self.using().map(|()| steps);
        } else if self.accept("static_assert") {
            return self.static_assertion().map(|()| steps);
        } else if self.is("template") && !self.body.is_function {
            return self.template(owner).map(|()| steps);
        }
        if let Some(bindings) = self.bindings()? {
            let initialiser = self.optional_initialiser()?;
            self.define_bindings(bindings, initialiser, &mut steps)?;
            return self.expect(";").map(|()| steps);
        }
        let (start, first_struct) = (self.at, self.structs.len());
        let constructed = owner.map(|owner| self.structs[owner].name.clone());
        let specifiers = self.specifiers(constructed.as_deref())?;
        if self.is(";") {
            if let Some(inner) = specifiers.ty.as_struct()
                && inner >= first_struct
                && self.structs[inner].name.is_empty()
            {
                let feature = "unions and structs with no name and no variable";
                self.unnamed_member(owner.ok_or_else(|| self.unsupported(feature))?, inner)?;
            }
            return self.expect(";").map(|()| steps);
        }
        loop {
            let declarator_start = self.at;
            match self.declarator(specifiers.ty.clone()) {
                Err(error) if error.code == "not-constant" && self.may_vary(&specifiers) => {
                    self.at = declarator_start;
                    // If it is no such array either, its length is the first thing that is wrong.
                    self.varying_array(&specifiers, &mut steps)
                        .map_err(|second| if second.code == "syntax" { error } else { second })?;
                }
                Err(error) => return Err(error),
                Ok(declarator) if declarator.name.is_empty() => return Err(self.unexpected("a name")),
                Ok(declarator) if specifiers.has("typedef") => {
                    let ty = if self.is("(") { self.prototype(declarator.ty)? } else { declarator.ty };
                    self.declare(declarator.name, Entity::Type(ty), declarator.site)?;
                }
                Ok(declarator) if self.is("(") && (owner.is_some() || self.is_at_parameters()?) => {
                    return self.function(start, &declarator, owner).map(|()| steps);
                }
                Ok(declarator) => match owner.filter(|_| !specifiers.has("static")) {
                    Some(owner) => self.field(owner, declarator, specifiers.alignment)?,
                    None => self.variable(&specifiers, declarator, &mut steps)?,
                },
            }
            if !self.accept(",") {
                return self.expect(";").map(|()| steps);
            }
        }
    }

    /// Whether the `(` that is next starts a function's parameters, as against a variable's initialiser.
    fn is_at_parameters(&mut self) -> Fallible<bool> {
        let first = self.ahead(1);
        if self.body.is_function || first.is(")") || first.is("...") || first.is("[") && self.ahead(2).is("[")
        {
            return Ok(!self.body.is_function);
        }
        let is_value = ["sizeof", "true", "false", "nullptr", "new", "static_cast"].contains(&&*first.text);
        // A name that is not known is most likely a type's.
        let is_unknown = first.kind == token::Kind::Name
            && !is_value
            && matches!(self.look_up(&first.text), None | Some(Entity::Broken(_)));
        let is_at_parameter = |this: &mut Self| {
            let is_type = this.is_at_type()? && this.specifiers(None).is_ok();
            Ok(is_type && !this.is("{") && (!this.is("(") || this.ahead(1).is("*") || this.ahead(1).is("&")))
        };
        Ok(is_unknown || self.elsewhere(self.at + 1, self.scope, is_at_parameter)?)
    }
}
