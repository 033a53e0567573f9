//! Templates: their parameters, their arguments, and deducing those from a call.

use std::rc::Rc;

use super::functions::Declared;
use super::names::{Entity, ScopeId};
use super::structs::StructTemplate;
use super::types::{Kind, Type};
use super::{Angle, Operand, Parser};
use crate::{Error, Fallible, Scalar, Site};

pub(super) struct TemplateParameter {
    pub name: Rc<str>,
    /// The type of a parameter that is a number. One that is a type has none.
    pub scalar: Option<Scalar>,
    /// The token at which its default starts, if it has one.
    default: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum TemplateArgument {
    Type(Type),
    Number(i64),
}

impl TemplateArgument {
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Type(Type { kind: Kind::Parameter(_), .. }))
    }
}

impl Parser {
    /// Reads a template's head and notes where the rest is, to be read for each instance.
    pub(super) fn template(&mut self, owner: Option<usize>) -> Fallible {
        self.expect("template")?;
        if !self.accept("<") {
            // It asks for an instance, which is made anyway when it is used.
            return self.skip_declaration();
        } else if self.is(">") {
            return Err(Error::new(
                "specialisation",
                "specialisations of templates are not supported",
                self.site(),
            )
            .hint("Use `if constexpr`, or an overload."));
        }
        let parameters: Rc<[_]> = self.list_until(">", Self::template_parameter)?.into();
        let (start, scope, site) = (self.at, self.scope, self.site());
        let name = self.declared_name().ok_or_else(|| self.unexpected("a function or a struct"))?;
        self.skip_until(&["(", ";", "{", "="])?;
        let is_function = self.is("(") && !self.tokens[start].is("struct");
        self.at = start;
        if self.is("struct") {
            self.struct_templates.push(StructTemplate {
                name: name.clone(),
                parameters,
                scope,
                start: start + 1,
            });
            self.scopes[scope].names.insert(name, Entity::StructTemplate(self.struct_templates.len() - 1));
            return self.skip_declaration();
        } else if !is_function {
            return Err(Error::unsupported(
                if self.is("class") { "classes" } else { "templates of aliases and variables" },
                site,
            ));
        }
        self.skip_until(&["{", ";"])?;
        let is_defined = self.is("{") || site.is_in_runtime();
        self.skip_declaration()?;
        if is_defined {
            let declared = Declared {
                name,
                scope,
                owner,
                start,
                body: None,
                template: Some(parameters),
                instances: Vec::new(),
            };
            self.add_overload(declared, site)?;
        }
        Ok(())
    }

    fn template_parameter(&mut self) -> Fallible<TemplateParameter> {
        let is_type = self.accept("typename") || self.accept("class");
        if self.is("...") || self.is("template") {
            return Err(Error::unsupported("variadic templates, and templates of templates,", self.site()));
        }
        let (name, scalar) = match is_type {
            true => (self.name().unwrap_or_default(), None),
            false => {
                let base = self.specifiers(None)?.ty;
                let declarator = self.declarator(base)?;
                (declarator.name, Some(declarator.ty.arithmetic().unwrap_or(Scalar::I64)))
            }
        };
        let default = self.accept("=").then_some(self.at);
        self.skip_until(&[">", ","])?;
        Ok(TemplateParameter { name, scalar, default })
    }

    /// Reads arguments in angle brackets.
    pub(super) fn template_arguments(&mut self) -> Fallible<Vec<TemplateArgument>> {
        self.expect("<")?;
        self.nested(|this| this.list_until(">", Self::template_argument))
    }

    fn template_argument(&mut self) -> Fallible<TemplateArgument> {
        if self.is_at_type() && !self.ahead(1).is("(") {
            return self.type_name().map(TemplateArgument::Type);
        }
        self.constant_integer("a template's argument").map(TemplateArgument::Number)
    }

    /// Makes a scope in which each parameter is its argument, or else its default. It gives those too.
    pub(super) fn bind(
        &mut self,
        parameters: &[TemplateParameter],
        outer: ScopeId,
        given: Vec<Option<TemplateArgument>>,
        site: Site,
    ) -> Fallible<(ScopeId, Vec<TemplateArgument>)> {
        if given.len() > parameters.len() {
            return Err(Error::new(
                "template",
                format!("this template takes {} arguments, not {}", parameters.len(), given.len()),
                site,
            ));
        }
        let (scope, mut arguments) = (self.new_scope(outer), Vec::new());
        for (TemplateParameter { name, scalar, default }, given) in
            parameters.iter().zip(given.into_iter().chain(std::iter::repeat(None)))
        {
            let argument = match (given, default) {
                (Some(argument), _) => argument,
                (None, Some(at)) => self.elsewhere(*at, scope, |this| {
                    this.with_angle(Angle::EndsTemplate, Self::template_argument)
                })?,
                (None, None) => {
                    return Err(Error::new(
                        "template",
                        format!("the template's `{name}` is not given, and does not follow from the call"),
                        site,
                    ));
                }
            };
            let entity = match (&argument, scalar) {
                (TemplateArgument::Type(ty), None) => Entity::Type(ty.clone()),
                (TemplateArgument::Number(value), Some(scalar)) => Entity::Value(Operand::constant(
                    *scalar,
                    Scalar::I64.convert(*scalar, *value as u64),
                    site,
                )),
                _ => {
                    return Err(Error::new(
                        "template",
                        format!(
                            "the template's `{name}` must be a {}",
                            if scalar.is_some() { "number" } else { "type" }
                        ),
                        site,
                    ));
                }
            };
            self.scopes[scope].names.insert(name.clone(), entity);
            arguments.push(argument);
        }
        Ok((scope, arguments))
    }

    /// Settles the template's parameters that `wanted` mentions, from the type that is `given` for it.
    pub(super) fn deduce(&self, wanted: &Type, given: &Type, found: &mut [Option<TemplateArgument>]) {
        match (&wanted.kind, &given.kind) {
            (Kind::Parameter(index), _) => {
                let ty = Type {
                    is_const: given.is_const && !wanted.is_const,
                    is_volatile: given.is_volatile && !wanted.is_volatile,
                    ..given.unqualified()
                };
                found.get_mut(*index).map(|found| found.get_or_insert(TemplateArgument::Type(ty)));
            }
            (Kind::Pointer(wanted), Kind::Pointer(given))
            | (Kind::Array(wanted, _), Kind::Array(given, _)) => self.deduce(wanted, given, found),
            (Kind::Struct(wanted), Kind::Struct(given)) => {
                let arguments =
                    |index: &usize| self.structs[*index].instance_of.iter().flat_map(|instance| &instance.1);
                for pair in arguments(wanted).zip(arguments(given)) {
                    if let (TemplateArgument::Type(wanted), TemplateArgument::Type(given)) = pair {
                        self.deduce(wanted, given, found);
                    }
                }
            }
            _ => {}
        }
    }

    /// The name of an instance, such as `reduce<float, 256>`.
    pub(super) fn instance_name(&self, name: &str, arguments: &[TemplateArgument]) -> String {
        let spelt = arguments.iter().map(|argument| match argument {
            TemplateArgument::Type(ty) => self.spell(ty),
            TemplateArgument::Number(value) => value.to_string(),
        });
        format!("{name}<{}>", Vec::from_iter(spelt).join(", "))
    }
}
