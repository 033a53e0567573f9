//! Reads structs and unions, and lays their fields out.

use std::rc::Rc;

use super::names::{Entity, ScopeId};
use super::specifiers::Declarator;
use super::templates::{TemplateArgument, TemplateParameter};
use super::types::{Kind, MAX_SIZE, Type};
use super::{Operand, Parser};
use crate::{Error, Fallible, Site, token};

pub(super) struct Struct {
    pub name: Rc<str>,
    pub scope: ScopeId,
    pub fields: Vec<Field>,
    pub size: u32,
    pub alignment: u32,
    pub is_union: bool,
    pub is_complete: bool,
    /// Its constructors, as indices into the parser's declared functions.
    pub constructors: Vec<usize>,
    /// The template that it is an instance of, and that instance's arguments.
    pub instance_of: Option<(usize, Vec<TemplateArgument>)>,
}

#[derive(Clone)]
pub(super) struct Field {
    pub name: Rc<str>,
    pub ty: Type,
    pub offset: u32,
    /// The token at which its default value starts, if it has one.
    pub default: Option<usize>,
}

pub(super) struct StructTemplate {
    pub name: Rc<str>,
    pub parameters: Rc<[TemplateParameter]>,
    pub scope: ScopeId,
    /// The token after the word `struct`.
    pub start: usize,
}

impl Parser {
    fn new_struct(&mut self, name: Rc<str>, is_union: bool) -> usize {
        let scope = self.new_scope(self.scope);
        let (fields, constructors) = (Vec::new(), Vec::new());
        self.structs.push(Struct {
            name,
            scope,
            fields,
            size: 0,
            alignment: 1,
            is_union,
            is_complete: false,
            constructors,
            instance_of: None,
        });
        self.structs.len() - 1
    }

    /// Reads what follows the word `struct`: a name, a definition, or both.
    pub(super) fn struct_type(&mut self, is_union: bool) -> Fallible<Type> {
        let alignment =
            if self.accept("__align__") || self.accept("alignas") { self.alignment()? } else { 1 };
        let site = self.site();
        let name: Rc<str> = if self.peek().kind == token::Kind::Name { self.name()? } else { "".into() };
        let known = if self.is("{") {
            self.scopes[self.scope].names.get(&name).cloned()
        } else {
            self.look_up(&name)
        };
        let index = match known {
            Some(Entity::Type(Type { kind: Kind::Struct(index), .. }))
                if !(self.is("{") && self.structs[index].is_complete) =>
            {
                index
            }
            _ => {
                let index = self.new_struct(name.clone(), is_union);
                if !name.is_empty() {
                    self.declare(name, Entity::Type(Kind::Struct(index).into()), site)?;
                }
                index
            }
        };
        if self.is(":") {
            return Err(Error::unsupported("classes that inherit", self.site()));
        } else if self.accept("{") {
            self.structs[index].alignment = alignment;
            self.members(index)?;
        }
        Ok(Kind::Struct(index).into())
    }

    fn members(&mut self, index: usize) -> Fallible {
        let outer = std::mem::replace(&mut self.scope, self.structs[index].scope);
        while !self.accept("}") {
            if self.is("~") {
                return Err(Error::unsupported("classes with destructors", self.site()));
            } else if self.accept("public") {
                self.expect(":")?;
            } else if !self.accept(";") {
                self.declaration(Some(index))?;
            }
        }
        self.scope = outer;
        let finished = &mut self.structs[index];
        finished.size = finished.size.max(1).next_multiple_of(finished.alignment);
        finished.is_complete = true;
        Ok(())
    }

    pub(super) fn field(
        &mut self,
        owner: usize,
        Declarator { name, ty, site }: Declarator,
        alignment: u32,
    ) -> Fallible {
        if self.is(":") {
            return Err(Error::unsupported("bit fields", site));
        }
        let default = (self.is("=") || self.is("{")).then_some(self.at);
        self.skip_until(&[";", ","]).or_else(|error| if default.is_some() { Err(error) } else { Ok(()) })?;
        let (size, own_alignment) = self.measure(&ty, site)?;
        let (grown, alignment) = (&mut self.structs[owner], alignment.max(own_alignment));
        let offset = if grown.is_union { 0 } else { grown.size.next_multiple_of(alignment) };
        grown.size = grown.size.max(offset + size);
        grown.alignment = grown.alignment.max(alignment);
        if grown.size > MAX_SIZE {
            return Err(Error::new("limit", "this struct is over 256 MB", site));
        }
        grown.fields.push(Field { name: name.clone(), ty, offset, default });
        let entity = Entity::Field(grown.fields.len() - 1);
        self.declare(name, entity, site)
    }

    /// The field of this index in an object of the struct `owner`.
    pub(super) fn field_of(&self, object: Operand, owner: usize, field: usize, site: Site) -> Operand {
        let Field { ty, offset, .. } = &self.structs[owner].fields[field];
        Operand::at(object.expr.plus(*offset, site), ty.qualified_like(&object.ty)).followed()
    }

    /// Reads a struct template's arguments, and gives that instance.
    pub(super) fn struct_instance(&mut self, template: usize, site: Site) -> Fallible<Type> {
        let StructTemplate { ref name, ref parameters, scope, start } = self.struct_templates[template];
        let (name, parameters) = (name.clone(), parameters.clone());
        let given = self.template_arguments()?.into_iter().map(Some).collect();
        let (scope, arguments) = self.bind(&parameters, scope, given, site)?;
        let key = Some((template, arguments.clone()));
        if let Some(known) = self.structs.iter().position(|it| it.instance_of == key) {
            return Ok(Kind::Struct(known).into());
        }
        self.elsewhere(start, scope, |this| {
            let index = this.new_struct(name.clone(), false);
            this.structs[index].instance_of = key;
            this.declare(name, Entity::Type(Kind::Struct(index).into()), site)?;
            // While a function's arguments are being deduced, only the instance's name is needed.
            if arguments.iter().any(TemplateArgument::is_unknown) {
                Ok(Kind::Struct(index).into())
            } else {
                this.struct_type(false)
            }
        })
    }
}
