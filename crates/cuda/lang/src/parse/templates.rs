//! Declares templates, and gives their parameters their arguments.

use std::rc::Rc;

use cyclelab_source::words::{count, excerpt};

use super::functions::{Declared, FunctionTemplate, Signature};
use super::limits::too_many;
use super::names::{Entity, ScopeId};
use super::types::{Kind, Type};
use super::{Angle, Operand, Parser};
use crate::{Error, Expr, Fallible, Scalar, Site, token};

/// The most parameters that a template may have.
pub(super) const MAX_PARAMETERS: usize = 64;

pub(super) struct TemplateParameter {
    /// Its name, which may be empty.
    pub name: Rc<str>,
    /// The token at which the declaration of a parameter that is a number starts. One that is a type has none.
    pub number: Option<usize>,
    /// The token at which its default starts, if it has one.
    default: Option<usize>,
}

impl TemplateParameter {
    /// The parameter that stands for the `auto` of a lambda's parameter at this position.
    pub fn for_auto(position: usize) -> Self {
        Self { name: Self::name_of_auto(position).into(), number: None, default: None }
    }

    pub fn name_of_auto(position: usize) -> String {
        format!("auto {position}")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum TemplateArgument {
    Type(Type),
    Number(i64),
    /// The template's parameter of this index, a number, while its argument is being deduced.
    Unknown(usize),
}

impl Parser {
    /// Reads a template's head and notes where the rest is, to be read for each instance.
    pub(super) fn template(&mut self, owner: Option<usize>) -> Fallible {
        self.expect("template")?;
        if !self.accept("<") {
            // It asks for an instance, which is made anyway when it is used.
            return self.skip_declaration();
        }
        let parameters: Rc<[_]> = self.list_until(">", Self::template_parameter)?.into();
        let (start, scope, site) = (self.at, self.scope, self.site());
        if parameters.len() > MAX_PARAMETERS {
            return Err(too_many("parameters of this template", MAX_PARAMETERS, site));
        } else if ["class", "concept", "requires", "friend"].contains(&&*self.peek().text) {
            self.advance();
            return Err(self.unknown(start, None));
        }
        let (name, end) = self.declared_name()?.ok_or_else(|| self.unexpected("a function or a struct"))?;
        if (start..end)
            .any(|at| self.tokens[at].is("::") && self.tokens[at + 1].text == name && at + 2 == end)
        {
            return Err(Error::unsupported(
                "members that are defined outside their struct or namespace",
                site,
            ));
        }
        self.template_names.insert(name.clone());
        if self.is("struct") || self.is("union") || !self.tokens[end].is("(") {
            return self.declare_template(name, parameters, end);
        } else if parameters.is_empty() {
            return self.specialise_function(&name, owner, end);
        }
        self.at = end;
        self.skip_until(&["{", ";"])?;
        let is_defined = self.is("{") || site.is_in_runtime();
        self.skip_declaration()?;
        if !is_defined {
            // Bodies are read last, so the definition is in time wherever it stands.
            return Ok(());
        }
        let template = Some(FunctionTemplate { parameters, bracket: end });
        self.add_overload(Declared {
            name,
            site,
            scope,
            owner,
            start,
            body: None,
            template,
            instances: Vec::new(),
        })
    }

    /// Reads a function that follows `template <>`, and puts it in the place of the instance that it is for.
    fn specialise_function(&mut self, name: &str, owner: Option<usize>, bracket: usize) -> Fallible {
        let start = self.at;
        let (signature, site) = self.signature(owner)?;
        self.skip_declaration()?;
        let after_name = (start..bracket).rfind(|&at| self.tokens[at].is(name)).map_or(bracket, |at| at + 1);
        let explicit = if after_name < bracket {
            self.elsewhere(after_name, self.scope, Self::template_arguments)?
        } else {
            Vec::new()
        };
        let given = Vec::from_iter(
            signature
                .parameters
                .iter()
                .map(|it| Operand::at(Expr::constant(0, site), it.ty.referred().clone())),
        );
        let overloads =
            if let Some(Entity::Functions(overloads)) = self.look_up(name) { overloads } else { Vec::new() };
        for index in overloads {
            let Some(id) = self.attempt(|this| this.instance(index, &explicit, &given, site).map(Some))?
            else {
                continue;
            };
            let general = &self.signatures[id];
            if self.declared[index].template.is_none() || !general.has_parameters_of(&signature) {
                continue;
            } else if general.is_read
                || general.result.unqualified() != signature.result.unqualified()
                    && general.result.kind != Kind::Auto
            {
                break;
            } else if signature.body.is_some() {
                let (defaults, generality) = (general.defaults.clone(), general.generality);
                self.signatures[id] = Signature { defaults, generality, ..signature };
                self.program.functions[id].site = site;
            }
            return Ok(());
        }
        let error = Error::new(
            "template",
            format!("no template `{name}` has an unused instance with this signature"),
            site,
        );
        Err(error.hint("Define the general template first, with a body."))
    }

    fn template_parameter(&mut self) -> Fallible<TemplateParameter> {
        let (start, site) = (self.at, self.site());
        self.skip_item(&[">", ",", "="])?;
        let written = &self.tokens[start..self.at];
        if written.iter().any(|token| token.is("...")) || self.tokens[start].is("template") {
            return Err(Error::unsupported("variadic templates, and templates of templates,", site));
        }
        let is_type = matches!(written, [word] | [word, _] if word.is("typename") || word.is("class"));
        let name = match written {
            [] => return Err(self.unexpected("a template's parameter")),
            [_, .., last] if last.kind == token::Kind::Name => last.text.clone(),
            _ => "".into(),
        };
        let default = self.accept("=").then_some(self.at);
        self.skip_item(&[">", ","])?;
        Ok(TemplateParameter { name, number: (!is_type).then_some(start), default })
    }

    /// Reads arguments in angle brackets.
    pub(super) fn template_arguments(&mut self) -> Fallible<Vec<TemplateArgument>> {
        self.expect("<")?;
        self.nested(|this| this.list_until(">", Self::template_argument))
    }

    fn template_argument(&mut self) -> Fallible<TemplateArgument> {
        let is_at_end = |this: &Self, distance| this.ahead(distance).is(">") || this.ahead(distance).is(",");
        if is_at_end(self, 1)
            && let Some(Entity::Unknown(index)) = self.look_up(&self.peek().text)
        {
            self.advance();
            return Ok(TemplateArgument::Unknown(index));
        }
        // In `int(x)` the type starts a number.
        let is_cast = (self.ahead(1).is("(") && !self.ahead(2).is("*") || self.ahead(1).is("{"))
            && !self.is("decltype");
        if !is_cast && self.is_at_type()? {
            return self.type_name().map(TemplateArgument::Type);
        }
        let (site, value) = (self.site(), self.conditional()?.loaded());
        match value.expr.as_constant().filter(|_| value.ty.is_integer() || value.ty.prototype().is_some()) {
            Some(bits) => Ok(TemplateArgument::Number(value.ty.scalar().to_integer(bits))),
            None => Err(Error::new(
                "not-constant",
                "a template's argument must be a type or a constant integer",
                site,
            )),
        }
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
            let message =
                format!("this template takes {}, not {}", count(parameters.len(), "argument"), given.len());
            return Err(Error::new("template", message, site));
        }
        self.spend(parameters.len())?;
        let (scope, mut arguments) = (self.new_scope(outer), Vec::new());
        let is_trial = given.iter().flatten().any(|argument| self.is_unknown_argument(argument));
        for (parameter, given) in parameters.iter().zip(given.into_iter().chain(std::iter::repeat(None))) {
            let mut name = parameter.name.clone();
            let argument = match (given, parameter.default) {
                (Some(argument), _) => argument,
                (None, Some(at)) => self
                    .elsewhere(at, scope, |this| {
                        this.with_angle(Angle::EndsTemplate, Self::template_argument)
                    })
                    .map_err(|error| error.and(site))?,
                (None, None) => {
                    return Err(Error::new(
                        "template",
                        format!("the template's `{name}` is not given, and does not follow from the call"),
                        site,
                    ));
                }
            };
            let entity = match (&argument, parameter.number) {
                (TemplateArgument::Type(ty), None) => Entity::Type(ty.clone()),
                (TemplateArgument::Unknown(index), Some(_)) => Entity::Unknown(*index),
                (TemplateArgument::Number(value), Some(at)) => {
                    let declarator = self.elsewhere(at, scope, Self::typed_name)?;
                    let is_settled = declarator.ty.is_integer() || declarator.ty.pointee().is_some();
                    if !is_settled && !is_trial && declarator.ty.kind != Kind::Auto {
                        return Err(Error::unsupported(
                            "parameters of templates that are neither types nor integers",
                            declarator.site,
                        ));
                    }
                    let ty = if is_settled { declarator.ty.unqualified() } else { Scalar::I32.into() };
                    name = declarator.name;
                    Entity::Value(Operand::value(
                        Expr::constant(Scalar::I64.convert(ty.scalar(), *value as u64), site),
                        ty,
                    ))
                }
                (_, number) => {
                    let wanted = if number.is_some() { "number" } else { "type" };
                    return Err(Error::new(
                        "template",
                        format!("the template's `{name}` must be a {wanted}"),
                        site,
                    ));
                }
            };
            self.scopes[scope].names.insert(name, entity);
            arguments.push(argument);
        }
        Ok((scope, arguments))
    }

    /// The name of an instance, such as `reduce<float, 256>`.
    pub(super) fn instance_name(&self, name: &str, arguments: &[TemplateArgument]) -> String {
        let spelt = arguments.iter().map(|argument| match argument {
            TemplateArgument::Type(ty) => self.spell(ty),
            TemplateArgument::Number(value) => value.to_string(),
            TemplateArgument::Unknown(_) => "auto".to_owned(),
        });
        format!("{name}<{}>", excerpt(&Vec::from_iter(spelt).join(", ")))
    }
}
