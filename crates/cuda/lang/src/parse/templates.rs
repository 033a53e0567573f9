//! Declares templates, and gives their parameters their arguments.

use std::rc::Rc;

use cyclelab_source::words::{count, excerpt};

use super::limits::check_limit;
use super::names::Entity;
use super::operand::Operand;
use super::packs::element_name;
use super::signatures::{Declared, FunctionTemplate, Signature};
use super::specifiers::{OUTSIDE_MEMBERS, is_keyword};
use super::template_parameters::{MAX_PARAMETERS, Takes, TemplateArgument, TemplateParameter};
use super::types::{Declarator, Kind};
use super::{Angle, Parser, ScopeId};
use crate::token::{self, Token};
use crate::{Error, Expr, Fallible, Scalar, Site};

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
        check_limit(parameters.len(), MAX_PARAMETERS, "parameters of this template", site)?;
        if ["class", "concept", "requires", "friend"].contains(&&*self.peek().text) {
            self.advance();
            return Err(self.unknown(start, None));
        }
        let (name, end) = self.declared_name()?.ok_or_else(|| self.unexpected("a function or a struct"))?;
        if (start..end)
            .any(|at| self.tokens[at].is("::") && self.tokens[at + 1].text == name && at + 2 == end)
        {
            return Err(Error::unsupported(OUTSIDE_MEMBERS, site));
        }
        self.template_names.insert(name.clone());
        if self.is("struct") || self.is("union") || !self.tokens[end].is("(") {
            if parameters.iter().any(|parameter| parameter.takes == Takes::Pack) {
                return Err(Error::unsupported("variadic templates that are not functions", site));
            }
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
        self.add_overload(Declared { name, site, scope, owner, start, template, ..Declared::default() })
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
        let stand_in = |it: &Declarator| Operand::at(Expr::constant(0, site), it.ty.referred().clone());
        let given = Vec::from_iter(signature.parameters.iter().map(stand_in));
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
        let error =
            error!(site, "template", "no template `{name}` has an unused instance with this signature");
        Err(error.hint("Define the general template first, with a body."))
    }

    fn template_parameter(&mut self) -> Fallible<TemplateParameter> {
        let (start, site) = (self.at, self.site());
        self.skip_item(&[">", ",", "="])?;
        let written = &self.tokens[start..self.at];
        let names_type = |word: &Token| word.is("typename") || word.is("class");
        let takes = match written {
            [word, dots] | [word, dots, _] if names_type(word) && dots.is("...") => Takes::Pack,
            [word, ..] if word.is("template") => Takes::Template,
            _ if written.iter().any(|token| token.is("...")) => {
                return Err(Error::unsupported("packs of numbers", site));
            }
            [word] | [word, _] if names_type(word) => Takes::Type,
            _ => Takes::Number(start),
        };
        let name = match written {
            [] => return Err(self.unexpected("a template's parameter")),
            [_, .., last] if last.kind == token::Kind::Name => last.text.clone(),
            _ => "".into(),
        };
        self.template_names.extend((takes == Takes::Template).then(|| name.clone()));
        let default = self.accept("=").then_some(self.at);
        self.skip_item(&[">", ","])?;
        if takes == Takes::Pack && !self.is(">") {
            return Err(Error::unsupported("packs that are not the last parameter", site));
        }
        Ok(TemplateParameter { name, takes, default })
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
        let whole_type = |this: &mut Self| {
            if let Some(index) = this.attempt(Self::bare_template)? {
                return Ok(Some(TemplateArgument::Template(index)));
            }
            let ty = this.type_name()?;
            // In `int(x)` the type starts a number, but `int(float)` is the type of a function.
            let ty = if this.is("(") { this.prototype(ty)? } else { ty };
            Ok(is_at_end(this, 0).then_some(TemplateArgument::Type(ty)))
        };
        if self.is_at_type()?
            && let Some(argument) = self.attempt(whole_type)?
        {
            return Ok(argument);
        }
        let (site, value) = (self.site(), self.conditional()?.loaded());
        match value.expr.as_constant().filter(|_| value.ty.is_integer() || value.ty.prototype().is_some()) {
            Some(bits) => Ok(TemplateArgument::Number(value.ty.scalar().to_integer(bits))),
            None => bail!(site, "not-constant", "a template's argument must be a type or a constant integer"),
        }
    }

    /// Reads the name of a template that has no arguments after it.
    fn bare_template(&mut self) -> Fallible<Option<usize>> {
        let end =
            (self.at..).find(|&at| self.tokens[at].kind != token::Kind::Name && !self.tokens[at].is("::"));
        if end.is_none_or(|end| self.tokens[end].is("<")) || is_keyword(&self.peek().text) {
            return Ok(None);
        }
        Ok(if let (Entity::Template(index), _) = self.qualified_name()? { Some(index) } else { None })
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
                (None, _) if parameter.takes == Takes::Pack => TemplateArgument::Pack(Vec::new()),
                (None, Some(at)) => self
                    .elsewhere(at, scope, |this| {
                        this.with_angle(Angle::EndsTemplate, Self::template_argument)
                    })
                    .map_err(|error| error.and(site))?,
                (None, None) => {
                    let message =
                        format!("the template's `{name}` is not given, and does not follow from the call");
                    return Err(Error::new("template", message, site));
                }
            };
            let entity = match (&argument, parameter.takes) {
                (TemplateArgument::Type(ty), Takes::Type | Takes::Pack) => Entity::Type(ty.clone()),
                (TemplateArgument::Template(index), Takes::Template) => Entity::Template(*index),
                (TemplateArgument::Pack(types), Takes::Pack) => {
                    for (index, ty) in types.iter().enumerate() {
                        self.scopes[scope].names.insert(element_name(&name, index), Entity::Type(ty.clone()));
                    }
                    self.scopes[scope].has_pack = true;
                    Entity::Pack(types.len())
                }
                (TemplateArgument::Unknown(index), Takes::Number(_) | Takes::Template) => {
                    Entity::Unknown(*index)
                }
                (TemplateArgument::Number(value), Takes::Number(at)) => {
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
                    let bits = Scalar::I64.convert(ty.scalar(), *value as u64);
                    Entity::Value(Operand::value(Expr::constant(bits, site), ty))
                }
                (_, takes) => {
                    let wanted = match takes {
                        Takes::Number(_) => "number",
                        Takes::Template => "template",
                        Takes::Type | Takes::Pack => "type",
                    };
                    bail!(site, "template", "the template's `{name}` must be a {wanted}");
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
            TemplateArgument::Pack(types) => Vec::from_iter(types.iter().map(|ty| self.spell(ty))).join(", "),
            TemplateArgument::Template(index) => self.templates[*index].name.to_string(),
            TemplateArgument::Unknown(_) => "auto".to_owned(),
        });
        format!("{name}<{}>", excerpt(&Vec::from_iter(spelt).join(", ")))
    }
}
