//! Reads lambdas. Each becomes a struct, whose fields are what it captures and whose `operator()` is its
//! body.

use std::rc::Rc;

use super::Parser;
use super::initialisers::Initialiser;
use super::names::Entity;
use super::operand::Operand;
use super::packs::element_name;
use super::signatures::{Declared, FunctionTemplate, Sides, Signature};
use super::template_parameters::{MAX_PARAMETERS, TemplateParameter};
use super::types::{Declarator, Kind};
use crate::{Error, Fallible, Site, token};

struct Capture {
    name: Rc<str>,
    value: Operand,
    is_reference: bool,
}

impl Parser {
    pub(super) fn lambda(&mut self) -> Fallible<Operand> {
        let site = self.advance().site;
        let (mut captures, by_default) = self.listed_captures()?;
        let start = self.at;
        self.skip_until(&["{"])?;
        self.skip_group()?;

        let closure = self.new_struct("lambda".into(), false)?;
        // Unless it says so itself, it may run wherever the function around it does.
        self.structs[closure].lambda = Some(self.sides().unwrap_or(Sides::BOTH));
        self.capture_mentioned(start, closure, by_default, &mut captures);
        for Capture { name, value, is_reference } in &captures {
            let ty = if *is_reference { value.ty.clone().reference() } else { value.ty.unqualified() };
            self.add_field(closure, Declarator { name: name.clone(), ty, site }, 1, None)?;
        }
        self.complete(closure, 1);
        self.elsewhere(start, self.structs[closure].scope, |this| this.declare_call_operator(closure, site))?;
        let values = captures.into_iter().map(|capture| Initialiser::Value(capture.value));
        self.temporary(&Kind::Struct(closure).into(), Initialiser::List(values.collect()), site)
    }

    /// Reads the square brackets. It gives what they name, and whether all else is captured by reference.
    fn listed_captures(&mut self) -> Fallible<(Vec<Capture>, Option<bool>)> {
        let (mut captures, mut by_default) = (Vec::new(), None);
        self.list_until("]", |this| {
            let is_reference = this.accept("&");
            if this.is("this") || this.is("*") {
                return Err(this
                    .unsupported("lambdas that name `this`")
                    .hint("With `[&]`, a lambda can use the fields."));
            } else if this.accept("=") || is_reference && this.peek().kind != token::Kind::Name {
                by_default = Some(is_reference);
            } else if this.ahead(1).is("=") {
                let name = this.name()?;
                this.advance();
                let value = this.assignment()?;
                let value =
                    if is_reference || value.ty.as_struct().is_some() { value } else { value.loaded() };
                captures.push(Capture { name, value, is_reference });
            } else {
                let (name, value) = (this.peek().text.clone(), this.named()?);
                // A constant stays one, and needs no room.
                captures.extend(value.known.is_none().then_some(Capture { name, value, is_reference }));
            }
            Ok(())
        })?;
        Ok((captures, by_default))
    }

    /// Captures the variables that the tokens from `start` on mention. The body is read later, when other
    /// variables may have been declared, so each other name is pinned to what it means now.
    fn capture_mentioned(
        &mut self,
        start: usize,
        closure: usize,
        by_default: Option<bool>,
        captures: &mut Vec<Capture>,
    ) {
        let scope = self.structs[closure].scope;
        for (name, site) in self.names_from(start) {
            if captures.iter().any(|capture| capture.name == name) {
                continue;
            }
            match (self.look_up(&name), by_default) {
                (Some(Entity::Local(body, variable)), Some(is_reference))
                    if body == self.body.number && variable.known.is_none() =>
                {
                    // An array with no length cannot be copied.
                    let is_reference = is_reference || matches!(variable.ty.kind, Kind::Array(_, 0));
                    captures.push(Capture { name, value: variable.named_at(site), is_reference });
                }
                (Some(Entity::Field(field)), Some(is_reference))
                    if let Some(object) = self.object_with(&name) =>
                {
                    // A method's fields are reached through `this`, and so are never copied.
                    let is_reference = is_reference || !self.is_closure(&object.ty);
                    captures.push(Capture { name, value: object.field(&field, site), is_reference });
                }
                (None | Some(Entity::Field(_) | Entity::Functions(_)), _) => {}
                (Some(entity), _) => _ = self.scopes[scope].names.insert(name, entity),
            }
            self.steps += captures.len() as u64 / 8;
        }
    }

    /// The names that the tokens from `start` on mention, with the elements of any pack among them.
    fn names_from(&self, start: usize) -> Vec<(Rc<str>, Site)> {
        let mut names = Vec::new();
        for [before, token] in self.tokens[start - 1..self.at].array_windows() {
            if token.kind == token::Kind::Name && ![".", "->", "::"].contains(&&*before.text) {
                names.push((token.text.clone(), token.site));
                if let Some(Entity::Pack(length)) = self.look_up(&token.text) {
                    names.extend((0..length).map(|index| (element_name(&token.text, index), token.site)));
                }
            }
        }
        names
    }

    /// Declares the function whose parameters come next. It is a template if any of them is `auto`.
    fn declare_call_operator(&mut self, closure: usize, site: Site) -> Fallible {
        let (name, start) = (Rc::from("operator()"), self.at);
        while self.accept("__device__") || self.accept("__host__") {}
        if self.is("<") {
            return Err(Error::unsupported("lambdas with a template's head", site));
        }
        let (bracket, mut parameters, mut position) = (self.at, Vec::new(), 0);
        let mut has_more = self.accept("(");
        while has_more && parameters.len() < MAX_PARAMETERS {
            if self.is("auto") || self.is("const") && self.ahead(1).is("auto") {
                parameters.push(TemplateParameter::for_auto(position));
            }
            self.skip_item(&[")", ","])?;
            has_more = self.accept(",");
            position += 1;
        }
        let mut declared =
            Declared { name, site, scope: self.scope, owner: Some(closure), start, ..Declared::default() };
        if parameters.is_empty() {
            self.at = start;
            let (signature, _) = self.lambda_signature(closure)?;
            declared.body = signature.body;
            let function = self.add_function("lambda".to_owned(), site, signature)?;
            declared.instances.push((Vec::new(), function));
        } else {
            declared.template = Some(FunctionTemplate { parameters: parameters.into(), bracket });
        }
        self.add_overload(declared)
    }

    /// Reads what lies between a lambda's square brackets and its body.
    pub(super) fn lambda_signature(&mut self, closure: usize) -> Fallible<(Signature, Site)> {
        let (site, start) = (self.site(), self.at);
        while self.accept("__device__") || self.accept("__host__") {}
        let says = |word: &str| self.tokens[start..self.at].iter().any(|token| token.is(word));
        let said = Sides { on_host: says("__host__"), on_device: says("__device__") };
        let sides = self.structs[closure].lambda.filter(|_| self.at == start).unwrap_or(said);
        let mut signature = Signature {
            result: Kind::Auto.into(),
            object: Some(closure),
            is_const: true,
            sides,
            scope: self.scope,
            ..Signature::default()
        };
        if self.is("(") {
            self.parameters(&mut signature)?;
        }
        self.after_parameters(&mut signature)?;
        if !self.is("{") {
            return Err(self.unexpected("`{`"));
        }
        Ok((Signature { body: Some(self.at), ..signature }, site))
    }
}
