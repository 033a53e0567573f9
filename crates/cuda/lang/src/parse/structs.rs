//! Reads structs and unions, and lays their fields out.

use std::rc::Rc;

use super::limits::{MAX_DEFINED, check_limit};
use super::names::Entity;
use super::signatures::Sides;
use super::template_parameters::TemplateArgument;
use super::types::{Declarator, Field, Kind, MAX_SIZE, Type};
use super::{Parser, ScopeId};
use crate::{Error, Fallible, FunctionId, Site, token};

/// The most fields that a struct may have.
const MAX_FIELDS: usize = 512;

#[derive(Default)]
pub(super) struct Struct {
    pub name: Rc<str>,
    /// Its name with a template's arguments, for messages.
    pub full_name: String,
    pub scope: ScopeId,
    pub fields: Vec<Field>,
    pub size: u32,
    pub alignment: u32,
    /// How many types lie one inside another in it.
    pub depth: u32,
    pub is_union: bool,
    pub is_complete: bool,
    /// Its constructors, as indices into the parser's declared functions.
    pub constructors: Vec<usize>,
    /// Its conversion operators, such as `operator float`.
    pub conversions: Vec<FunctionId>,
    /// Whether it gets values with no initialiser, from a constructor or its fields' defaults.
    pub has_defaults: bool,
    /// Whether it, or a part of it, has a function of its own for being copied or assigned.
    pub has_own_copy: bool,
    /// The template that it is an instance of, and that instance's arguments.
    pub instance_of: Option<(usize, Vec<TemplateArgument>)>,
    /// Whether one of those arguments is still being deduced. Then it has only a name.
    pub is_unknown: bool,
    /// Where its function runs, if it is the closure of a lambda.
    pub lambda: Option<Sides>,
}

impl Parser {
    /// Adds a struct with no members, whose scope lies in the present one.
    pub(super) fn new_struct(&mut self, name: Rc<str>, is_union: bool) -> Fallible<usize> {
        check_limit(self.structs.len() + 1, MAX_DEFINED, "structs and instances of templates", self.site())?;
        let (scope, full_name) =
            (self.new_scope(self.scope), if name.is_empty() { "struct" } else { &name }.to_owned());
        self.structs.push(Struct { name, full_name, scope, alignment: 1, is_union, ..Struct::default() });
        Ok(self.structs.len() - 1)
    }

    /// The struct that a type is, if it is one.
    pub(super) fn struct_of(&self, ty: &Type) -> Option<&Struct> {
        Some(&self.structs[ty.as_struct()?])
    }

    /// Whether a type is the struct that a lambda has become.
    pub(super) fn is_closure(&self, ty: &Type) -> bool {
        self.struct_of(ty).is_some_and(|defined| defined.lambda.is_some())
    }

    /// The overloads of a method, if a type is a struct that has it.
    pub(super) fn methods(&self, ty: &Type, name: &str) -> Option<Vec<usize>> {
        match self.member(self.struct_of(ty)?.scope, name)? {
            Entity::Functions(overloads) => Some(overloads.clone()),
            _ => None,
        }
    }

    /// Reads what follows the word `struct`: a name, a definition, or both.
    pub(super) fn struct_type(&mut self, is_union: bool) -> Fallible<Type> {
        let (alignment, site) = (self.attributes()?, self.site());
        let name: Rc<str> = if self.peek().kind == token::Kind::Name { self.name()? } else { "".into() };
        self.accept("final");
        let is_defined = self.is("{") || self.is(":");
        let known =
            if is_defined { self.scopes[self.scope].names.get(&name).cloned() } else { self.look_up(&name) };
        let index = match known {
            Some(Entity::Type(Type { kind: Kind::Struct(index), .. }))
                if !(is_defined && self.structs[index].depth > 0) =>
            {
                index
            }
            Some(Entity::Broken(error)) => return Err(error.and(site)),
            _ if name.is_empty() && !is_defined => return Err(self.unexpected("a name")),
            _ => {
                let index = self.new_struct(name.clone(), is_union)?;
                if !name.is_empty() {
                    self.declare(name, Entity::Type(Kind::Struct(index).into()), site)?;
                }
                index
            }
        };
        if is_defined {
            self.members(index, alignment)?;
        }
        Ok(Kind::Struct(index).into())
    }

    /// Reads a struct's members in their braces, and completes it.
    pub(super) fn members(&mut self, index: usize, alignment: u32) -> Fallible {
        if self.is(":") {
            return Err(self.unsupported("classes, and structs that inherit,"));
        }
        self.expect("{")?;
        self.structs[index].depth = 1;
        let outer = std::mem::replace(&mut self.scope, self.structs[index].scope);
        let (read, _) = self.in_new_body(None, self.site(), |this| {
            while !this.accept("}") {
                let mut head =
                    (0..3).map(|distance| this.ahead(distance)).take_while(|it| !it.is("(") && !it.is("="));
                let is_destructor = head.any(|token| token.is("~"));
                if this.accept("public") || this.accept("private") {
                    this.expect(":")?;
                } else if is_destructor {
                    return Err(this.unsupported("classes, and structs with destructors,"));
                } else if !this.accept(";") {
                    this.declaration(Some(index))?;
                }
            }
            Ok(())
        });
        self.scope = outer;
        read?;
        let alignment = alignment.max(self.attributes()?);
        self.complete(index, alignment);
        Ok(())
    }

    pub(super) fn complete(&mut self, index: usize, alignment: u32) {
        let has_own_copy = self.copy_constructor(index).is_some() || self.copy_assignment(index).is_some();
        let has_constructor =
            !self.structs[index].constructors.is_empty() && !self.has_defaulted_constructor(index);
        let finished = &mut self.structs[index];
        finished.alignment = finished.alignment.max(alignment);
        finished.size = finished.size.max(1).next_multiple_of(finished.alignment);
        finished.has_defaults |= has_constructor;
        finished.has_own_copy |= has_own_copy;
        finished.is_complete = true;
    }

    /// Whether a struct has a constructor that is `= default`, which gives no values of its own.
    pub(super) fn has_defaulted_constructor(&self, index: usize) -> bool {
        let is_defaulted = |&constructor: &usize| {
            self.declared[constructor].body.is_some_and(|body| self.tokens[body].is(";"))
        };
        self.structs[index].constructors.iter().any(is_defaulted)
    }

    /// Reads the rest of a field's declaration.
    pub(super) fn field(&mut self, owner: usize, declarator: Declarator, alignment: u32) -> Fallible {
        if self.is(":") {
            return Err(Error::unsupported("bit fields", declarator.site));
        } else if let Kind::Array(_, 0) = declarator.ty.kind {
            bail!(declarator.site, "type", "this array needs a length");
        }
        let alignment = alignment.max(self.attributes()?);
        let default = (self.is("=") || self.is("{")).then_some(self.at);
        if default.is_some() {
            self.skip_item(&[";", ","])?;
        }
        self.add_field(owner, declarator, alignment, default)
    }

    /// Lays a field out, and declares it in its struct's scope.
    pub(super) fn add_field(
        &mut self,
        owner: usize,
        Declarator { name, ty, site }: Declarator,
        alignment: u32,
        default: Option<usize>,
    ) -> Fallible {
        let (size, own_alignment) = self.measure(&ty, site)?;
        // A pointer leads to no deeper walk of a struct's parts, and may point to the struct itself.
        let depth = if ty.innermost().as_struct().is_some() { self.depth_of(&ty) } else { 1 };
        let (has_defaults, has_own_copy) =
            (default.is_some() || self.has_defaults(&ty), self.has_own_copy(&ty));
        let (grown, alignment) = (&mut self.structs[owner], alignment.max(own_alignment));
        let offset = if grown.is_union { 0 } else { grown.size.next_multiple_of(alignment) };
        grown.size = grown.size.max(offset + size);
        grown.alignment = grown.alignment.max(alignment);
        grown.depth = grown.depth.max(depth + 1);
        grown.has_defaults |= has_defaults;
        grown.has_own_copy |= has_own_copy;
        if grown.size > MAX_SIZE {
            bail!(site, Error::LIMIT, "this struct is over 256 MB");
        } else if grown.fields.len() == MAX_FIELDS {
            return Err(Error::too_many("fields", MAX_FIELDS, site));
        }
        let field = Field { name, ty, offset, default };
        grown.fields.push(field.clone());
        self.check_depth(&Kind::Struct(owner).into(), site)?;
        if field.name.is_empty() { Ok(()) } else { self.declare_field(owner, field, site) }
    }

    fn declare_field(&mut self, owner: usize, field: Field, site: Site) -> Fallible {
        let outer = std::mem::replace(&mut self.scope, self.structs[owner].scope);
        let declared = self.declare(field.name.clone(), Entity::Field(field.into()), site);
        self.scope = outer;
        declared
    }

    /// Adds a union or a struct that has no name, whose fields count as its owner's.
    pub(super) fn unnamed_member(&mut self, owner: usize, inner: usize) -> Fallible {
        let site = self.site();
        self.add_field(owner, Declarator::unnamed(Kind::Struct(inner).into(), site), 1, None)?;
        let offset = self.structs[owner].fields.last().map_or(0, |field| field.offset);
        for entity in Vec::from_iter(self.scopes[self.structs[inner].scope].names.values().cloned()) {
            if let Entity::Field(field) = entity {
                self.declare_field(owner, Field { offset: offset + field.offset, ..(*field).clone() }, site)?;
            }
        }
        Ok(())
    }
}
