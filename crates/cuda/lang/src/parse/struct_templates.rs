//! Makes the instances of the templates that are no functions: structs, aliases and constants.

use std::rc::Rc;

use super::names::Entity;
use super::operand::Operand;
use super::template_parameters::{TemplateArgument, TemplateParameter};
use super::types::{Declarator, Kind};
use super::{Parser, ScopeId};
use crate::{Error, Fallible, Site};

/// A template of a struct, an alias or a constant.
pub(super) struct Template {
    pub name: Rc<str>,
    scope: ScopeId,
    general: Definition,
    specialisations: Vec<Definition>,
    /// What each list of arguments has given so far.
    instances: Vec<(Vec<TemplateArgument>, Fallible<Entity>)>,
}

/// Where the tokens of a template, or of one of its specialisations, lie.
#[derive(Clone)]
struct Definition {
    parameters: Rc<[TemplateParameter]>,
    /// The token after the template's head.
    start: usize,
    /// The token after its name, which opens the arguments of a specialisation.
    after_name: usize,
    /// The token that opens its members, or its `=`.
    body: usize,
}

impl Parser {
    /// Notes a template or a specialisation whose head has been read, and passes over it.
    pub(super) fn declare_template(
        &mut self,
        name: Rc<str>,
        parameters: Rc<[TemplateParameter]>,
        body: usize,
    ) -> Fallible {
        let (start, site) = (self.at, self.site());
        let after_name = (start..body).find(|&at| self.tokens[at].text == name).map_or(body, |at| at + 1);
        let definition = Definition { parameters, start, after_name, body };
        let known = self.scopes[self.scope].names.get(&name);
        match (known, self.tokens[after_name].is("<")) {
            (Some(&Entity::Template(index)), true) => self.templates[index].specialisations.push(definition),
            (Some(Entity::Broken(error)), true) => return Err(error.clone()),
            (_, true) => bail!(site, "template", "`{name}` is not a template that is declared here"),
            (Some(Entity::Template(_)), false) if self.tokens[body].is(";") => {}
            (Some(&Entity::Template(index)), false)
                if self.tokens[self.templates[index].general.body].is(";") =>
            {
                self.templates[index].general = definition;
                self.templates[index].instances.clear();
            }
            (_, false) => {
                self.declare(name.clone(), Entity::Template(self.templates.len()), site)?;
                self.templates.push(Template {
                    name,
                    scope: self.scope,
                    general: definition,
                    specialisations: Vec::new(),
                    instances: Vec::new(),
                });
            }
        }
        self.skip_until(&[";"])?;
        self.expect(";")
    }

    /// Reads a template's arguments, and gives that instance.
    pub(super) fn template_instance(&mut self, template: usize, site: Site) -> Fallible<Entity> {
        let given = self.template_arguments()?;
        let (general, outer) = (self.templates[template].general.clone(), self.templates[template].scope);
        let (scope, arguments) =
            self.bind(&general.parameters, outer, given.into_iter().map(Some).collect(), site)?;
        self.spend(self.templates[template].instances.len() / 4)?;
        if let Some((_, known)) =
            self.templates[template].instances.iter().find(|(known, _)| *known == arguments)
        {
            return known.clone();
        }
        let (definition, scope) =
            self.specialisation(template, &arguments, site)?.unwrap_or((general, scope));
        let place = self.templates[template].instances.len();
        let (made, _) = self.in_new_body(None, site, |this| {
            this.elsewhere(definition.start, scope, |this| match &*this.peek().text.clone() {
                word @ ("struct" | "union") => {
                    this.struct_instance(template, &arguments, &definition, word == "union")
                }
                "using" => this.elsewhere(definition.body + 1, scope, Self::type_name).map(Entity::Type),
                _ => this.constant_instance(&definition),
            })
        });
        let made = made.map_err(|error| {
            if error.sites.len() > 1 && !error.sites[1].is_in_runtime() { error } else { error.and(site) }
        });
        // A struct has been noted already, so that its members could name it.
        match self.templates[template].instances.get_mut(place).filter(|(noted, _)| *noted == arguments) {
            Some((_, noted)) => noted.clone_from(&made),
            None => self.templates[template].instances.push((arguments, made.clone())),
        }
        made
    }

    /// The specialisation that fits the arguments, with the scope of its own parameters. Of several, it is
    /// the one that leaves the fewest open.
    fn specialisation(
        &mut self,
        template: usize,
        arguments: &[TemplateArgument],
        site: Site,
    ) -> Fallible<Option<(Definition, ScopeId)>> {
        let Template { scope: outer, ref general, ref specialisations, .. } = self.templates[template];
        let (general, mut candidates) = (general.parameters.clone(), specialisations.clone());
        self.spend(candidates.len())?;
        candidates.sort_by_key(|candidate| candidate.parameters.len());
        candidates.retain(|_| !arguments.iter().any(|argument| self.is_unknown_argument(argument)));
        for candidate in candidates {
            let fits = |this: &mut Self| {
                let mut found = vec![None; candidate.parameters.len()];
                let trial = this.trial_scope(&candidate.parameters, outer, &found, site)?;
                let patterns = this.elsewhere(candidate.after_name, trial, Self::template_arguments)?;
                this.deduce_arguments(&patterns, arguments, &mut found);
                let (scope, _) = this.bind(&candidate.parameters, outer, found, site)?;
                let written = this.elsewhere(candidate.after_name, scope, Self::template_arguments)?;
                let (_, meant) = this.bind(&general, outer, written.into_iter().map(Some).collect(), site)?;
                Ok((meant == arguments).then_some(scope))
            };
            if let Some(scope) = self.attempt(fits)? {
                return Ok(Some((candidate, scope)));
            }
        }
        Ok(None)
    }

    fn struct_instance(
        &mut self,
        template: usize,
        arguments: &[TemplateArgument],
        definition: &Definition,
        is_union: bool,
    ) -> Fallible<Entity> {
        let (name, site) = (self.templates[template].name.clone(), self.advance().site);
        let index = self.new_struct(name.clone(), is_union)?;
        let is_unknown = arguments.iter().any(|argument| self.is_unknown_argument(argument));
        self.structs[index].full_name = self.instance_name(&name, arguments);
        self.structs[index].instance_of = Some((template, arguments.to_vec()));
        self.structs[index].is_unknown = is_unknown;
        let entity = Entity::Type(Kind::Struct(index).into());
        self.templates[template].instances.push((arguments.to_vec(), Ok(entity.clone())));
        self.declare(name, entity.clone(), site)?;
        if !is_unknown && !self.tokens[definition.body].is(";") {
            let alignment = self.attributes()?;
            self.at = definition.body;
            self.members(index, alignment)?;
        }
        Ok(entity)
    }

    fn constant_instance(&mut self, definition: &Definition) -> Fallible<Entity> {
        let declarator = self.typed_name()?;
        self.at = definition.body;
        let (site, mut steps) = (declarator.site, Vec::new());
        let initialiser = self.optional_initialiser()?;
        let (name, mut ty) = (declarator.name.clone(), declarator.ty.clone());
        ty.is_const |= (definition.start..definition.body).any(|at| self.tokens[at].is("constexpr"));
        self.define_local(Declarator { ty, ..declarator }, initialiser, &mut steps)?;
        match self.look_up(&name) {
            Some(Entity::Local(_, constant @ Operand { known: Some(_), .. })) => {
                Ok(Entity::Value(constant.loaded()))
            }
            _ => Err(Error::unsupported("templates of variables that are not constant numbers", site)),
        }
    }
}
