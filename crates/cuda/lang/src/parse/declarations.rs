//! Reads declarations: of namespaces, aliases and variables.

use std::rc::Rc;

use super::functions::{Body, Signature};
use super::initialisers::Initialiser;
use super::names::Entity;
use super::specifiers::{Declarator, Specifiers};
use super::types::{Kind, Type};
use super::{Operand, Parser};
use crate::token::{self, unescape};
use crate::{Address, Error, Expr, Fallible, Function, Global, Node, Scalar, Site, Space, Statement};

impl Parser {
    /// Reads a declaration that lies outside any function. One that needs what is not supported is passed
    /// over, and its name gives that error wherever it is used.
    pub(super) fn outer_declaration(&mut self) -> Fallible {
        if self.accept(";") {
            return Ok(());
        } else if self.is("namespace") {
            return self.nested(Self::namespace);
        } else if self.is("extern") && self.ahead(2).is("{") {
            self.at += 2;
            return self.nested(Self::declarations_in_braces);
        }
        let (start, scope) = (self.at, self.scope);
        match self.declaration(None) {
            Err(error) if error.code == Error::UNSUPPORTED && !self.tokens[start].is("using") => {
                (self.at, self.scope) = (start, scope);
                let name = self.declared_name().ok_or_else(|| error.clone())?;
                self.scopes[scope].names.entry(name).or_insert(Entity::Broken(error));
                self.skip_declaration()
            }
            read => read.map(drop),
        }
    }

    /// The name that the next declaration declares, as far as its tokens alone tell.
    pub(super) fn declared_name(&mut self) -> Option<Rc<str>> {
        const TAKES_BRACKETS: [&str; 5] =
            ["__launch_bounds__", "__align__", "alignas", "__attribute__", "decltype"];
        let find = |this: &mut Self| {
            let mut name = None;
            while !["(", "=", ";", "{", "[", ":"].contains(&&*this.peek().text)
                && this.peek().kind != token::Kind::End
            {
                match this.advance() {
                    token if token.is("operator") => return this.operator_name().map(Some),
                    token if TAKES_BRACKETS.contains(&&*token.text) => this.skip_group()?,
                    token if token.is("<") => this.skip_until(&[">"])?,
                    token => name = Some(token.text).filter(|_| token.kind == token::Kind::Name).or(name),
                }
            }
            Ok(name)
        };
        self.elsewhere(self.at, self.scope, find).ok()?
    }

    fn declarations_in_braces(&mut self) -> Fallible {
        self.expect("{")?;
        while !self.accept("}") {
            self.outer_declaration()?;
        }
        Ok(())
    }

    fn namespace(&mut self) -> Fallible {
        self.expect("namespace")?;
        let outer = self.scope;
        while !self.is("{") {
            let (site, name) = (self.site(), self.name()?);
            if self.accept("=") {
                // An alias of what is not supported matters only if it is used.
                let entity = self.qualified_name().map_or_else(Entity::Broken, |found| found.0);
                self.skip_declaration()?;
                return self.declare(name, entity, site);
            }
            self.scope = match self.member(self.scope, &name) {
                Some(&Entity::Namespace(scope)) => scope,
                _ => {
                    let scope = self.new_scope(self.scope);
                    // The runtime's `std` also has all of C's library.
                    self.scopes[scope].used.extend(site.is_in_runtime().then_some(0));
                    self.declare(name, Entity::Namespace(scope), site)?;
                    scope
                }
            };
            self.accept("::");
        }
        let read = self.declarations_in_braces();
        self.scope = outer;
        read
    }

    fn using(&mut self) -> Fallible {
        let site = self.site();
        if self.ahead(1).is("=") {
            let name = self.name()?;
            self.advance();
            let ty = self.type_name()?;
            self.declare(name, Entity::Type(ty), site)?;
        } else {
            let is_directive = self.accept("namespace");
            match self.qualified_name()? {
                (Entity::Namespace(used), _) if is_directive => self.scopes[self.scope].used.push(used),
                (entity, name) => _ = self.scopes[self.scope].names.insert(name, entity),
            }
        }
        self.expect(";")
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
            let reason = if reason.is_empty() {
                String::new()
            } else {
                format!(": {}", String::from_utf8_lossy(&reason))
            };
            return Err(Error::new("static-assert", format!("this `static_assert` fails{reason}"), site));
        }
        self.expect(")").and_then(|()| self.expect(";"))
    }

    /// Reads any declaration, and gives the steps that initialise its local variables. `owner` is the struct that
    /// it is a member of.
    pub(super) fn declaration(&mut self, owner: Option<usize>) -> Fallible<Vec<Expr>> {
        let mut steps = Vec::new();
        if self.accept("using") {
            return self.using().map(|()| steps);
        } else if self.accept("static_assert") {
            return self.static_assertion().map(|()| steps);
        } else if self.is("template") && !self.body.is_function {
            return self.template(owner).map(|()| steps);
        }
        let start = self.at;
        let constructed = owner.map(|owner| self.structs[owner].name.clone());
        let specifiers = self.specifiers(constructed.as_deref())?;
        while !self.accept(";") {
            let declarator = self.declarator(specifiers.ty.clone())?;
            if declarator.name.is_empty() {
                return Err(self.unexpected("a name"));
            } else if self.is("(") && (owner.is_some() || self.is_at_parameters()) {
                return self.function(start, &declarator, owner).map(|()| steps);
            } else if specifiers.has("typedef") {
                self.declare(declarator.name, Entity::Type(declarator.ty), declarator.site)?;
            } else if let Some(owner) = owner.filter(|_| !specifiers.has("static")) {
                self.field(owner, declarator, specifiers.alignment)?;
            } else {
                self.variable(&specifiers, declarator, &mut steps)?;
            }
            if !self.accept(",") {
                return self.expect(";").map(|()| steps);
            }
        }
        Ok(steps)
    }

    /// Whether the `(` that is next starts a function's parameters, as against a variable's initialiser.
    fn is_at_parameters(&self) -> bool {
        let first = self.ahead(1);
        let is_value = matches!(self.look_up(&first.text), Some(Entity::Value(_) | Entity::Functions(_)))
            || first.is("sizeof");
        !self.body.is_function
            && (first.is(")") || first.is("...") || first.kind == token::Kind::Name && !is_value)
    }

    fn variable(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let is_const = specifiers.has("constexpr") || declarator.ty.is_const;
        let space = match () {
            () if specifiers.has("__shared__") => Space::Shared,
            () if specifiers.has("__constant__") => Space::Constant,
            () if specifiers.has("__managed__") => Space::Managed,
            () if specifiers.has("__device__") => Space::Device,
            () if is_const || matches!(&declarator.ty.kind, Kind::Array(element, _) if element.is_const) => {
                Space::Literal
            }
            () => Space::Host,
        };
        declarator.ty.is_const = is_const;
        if self.body.is_function && space != Space::Shared && !specifiers.has("static") {
            return self.define_variable(declarator, None, steps);
        }
        if space == Space::Shared && !self.is(",") && !self.is(";") {
            return Err(self
                .error("type", "a `__shared__` variable cannot have an initialiser")
                .hint("Let a thread write it, and then call `__syncthreads()`."));
        } else if specifiers.has("extern") && space != Space::Shared && self.is(";") {
            return Ok(());
        }
        // Its first value is worked out before the program starts, by a function of its own.
        let (outer, mut own_steps) = (std::mem::take(&mut self.body), Vec::new());
        let defined = self.define_variable(declarator, Some((space, specifiers.alignment)), &mut own_steps);
        let Body { slots, frame_size, .. } = std::mem::replace(&mut self.body, outer);
        if defined.is_ok() && space != Space::Shared && !own_steps.is_empty() {
            let body = Some(own_steps.into_iter().map(Statement::Evaluate).collect());
            let function = self.add_function(
                Function { slots, frame_size, body, ..Function::default() },
                Signature::default(),
            );
            self.initialisers.push(Statement::Evaluate(Expr {
                node: Node::Call(function, Vec::new()),
                site: Site::default(),
            }));
        }
        defined
    }

    /// Reads a variable's initialiser, and declares it. With a space and an alignment it is a global.
    fn define_variable(
        &mut self,
        Declarator { name, ty, site }: Declarator,
        global: Option<(Space, u32)>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let initialiser = self.optional_initialiser()?;
        let ty = self.completed(ty, initialiser.as_ref(), site)?;
        let address = match global {
            Some((space, alignment)) => self.add_global(name.clone(), space, &ty, alignment, site)?,
            None => self.add_slot(name.clone(), &ty, site)?,
        };
        let first_step = steps.len();
        self.initialise(&address, &ty, initialiser, steps)?;
        let known = match &steps[first_step..] {
            [Expr { node: Node::Store(_, operands), .. }] if ty.is_const && !ty.is_aggregate() => {
                operands[1].as_constant()
            }
            _ => None,
        };
        // What the host can change is not a constant to a kernel.
        let known = known.filter(|_| !ty.is_volatile);
        self.declare(name, Entity::Value(Operand { known, ..Operand::at(address, ty) }), site)
    }

    /// The type of a variable once its initialiser has settled `auto`, or an array's length.
    pub(super) fn completed(
        &mut self,
        ty: Type,
        initialiser: Option<&Initialiser>,
        site: Site,
    ) -> Fallible<Type> {
        Ok(match (&ty.kind, initialiser) {
            (Kind::Array(element, 0), Some(Initialiser::List(items))) => {
                Kind::Array(element.clone(), items.len() as u32).into()
            }
            (
                Kind::Array(element, 0),
                Some(Initialiser::Value(Operand { ty: Type { kind: Kind::Array(_, length), .. }, .. })),
            ) => Kind::Array(element.clone(), *length).into(),
            (Kind::Auto, Some(Initialiser::Value(value))) => value.ty.decayed().qualified_like(&ty),
            (Kind::Pointer(inner), Some(Initialiser::Value(value))) if inner.kind == Kind::Auto => {
                value.ty.decayed()
            }
            (Kind::Reference(inner), Some(Initialiser::Value(value))) if inner.kind == Kind::Auto => {
                Kind::Reference(value.ty.qualified_like(inner).into()).into()
            }
            (Kind::Reference(_), None) => {
                return Err(Error::new("type", "a reference needs an initialiser", site));
            }
            _ => ty,
        })
    }

    /// Adds a variable with a fixed address, and gives that address.
    fn add_global(
        &mut self,
        name: Rc<str>,
        space: Space,
        ty: &Type,
        alignment: u32,
        site: Site,
    ) -> Fallible<Expr> {
        let (size, own_alignment) = self.measure(ty, site)?;
        self.program.globals.push(Global {
            name,
            site,
            space,
            size,
            alignment: alignment.max(own_alignment),
            bytes: Vec::new(),
        });
        Ok(Expr { node: Node::Constant(Address::of_global(self.program.globals.len() - 1)), site })
    }

    pub(super) fn string(&mut self, mut bytes: Vec<u8>, site: Site) -> Fallible<Operand> {
        bytes.push(0);
        let ty = Kind::Array(Type { is_const: true, ..Scalar::I8.into() }.into(), bytes.len() as u32).into();
        let address = self.add_global("".into(), Space::Literal, &ty, 1, site)?;
        self.program.globals.last_mut().into_iter().for_each(|global| global.bytes.clone_from(&bytes));
        Ok(Operand::at(address, ty))
    }
}
