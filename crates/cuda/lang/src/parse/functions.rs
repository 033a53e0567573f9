//! Declares functions, and reads their signatures.

use super::Parser;
use super::limits::{MAX_DEFINED, check_limit};
use super::names::Entity;
use super::operand::Operand;
use super::packs::element_name;
use super::signatures::{Declared, Sides, Signature};
use super::template_parameters::TemplateParameter;
use super::types::{Declarator, Kind, Type};
use crate::{Error, Expr, Fallible, Function, FunctionId, Site};

/// The most functions that one name may have in one scope, and the most parameters that a function may have.
const MAX_LISTED: usize = 128;

impl Parser {
    /// Adds a function that has no body yet.
    pub(super) fn add_function(
        &mut self,
        name: String,
        site: Site,
        signature: Signature,
    ) -> Fallible<FunctionId> {
        check_limit(
            self.signatures.len() + 1,
            MAX_DEFINED,
            "functions and instances of templates",
            site.or(self.site()),
        )?;
        self.program.functions.push(Function {
            name,
            site,
            is_kernel: signature.is_kernel,
            ..Function::default()
        });
        self.signatures.push(signature);
        Ok(self.signatures.len() - 1)
    }

    pub(super) fn type_of(&mut self, signature: &Signature) -> Fallible<Type> {
        self.function_type(signature.result.unqualified(), signature.parameter_types())
    }

    /// Reads a function's declaration from its start up to its body.
    pub(super) fn signature(&mut self, owner: Option<usize>) -> Fallible<(Signature, Site)> {
        if let Some(closure) = owner.filter(|&owner| self.structs[owner].lambda.is_some()) {
            return self.lambda_signature(closure);
        }
        let constructed = owner.map(|owner| self.structs[owner].name.clone());
        let specifiers = self.specifiers(constructed.as_deref())?;
        let Declarator { name, ty: result, site } = self.declarator(specifiers.ty.clone())?;
        let (is_kernel, is_constexpr) = (specifiers.has("__global__"), specifiers.has("constexpr"));
        let is_device = is_kernel || specifiers.has("__device__");
        let sides = Sides {
            on_host: !is_device || specifiers.has("__host__") || is_constexpr,
            // The runtime's functions are for both sides unless they say otherwise.
            on_device: is_device || is_constexpr || site.is_in_runtime() && !specifiers.has("__host__"),
        };
        let mut signature = Signature {
            result,
            object: owner.filter(|_| !specifiers.has("static")),
            is_constructor: constructed == Some(name),
            is_explicit: specifiers.has("explicit"),
            is_kernel,
            sides,
            is_constexpr,
            scope: self.scope,
            launch_bounds: specifiers.launch_bounds,
            ..Signature::default()
        };
        // These are the arguments of a specialisation.
        if self.accept("<") {
            self.skip_item(&[">"])?;
            self.advance();
        }
        self.parameters(&mut signature)?;
        self.after_parameters(&mut signature)?;
        let returns_value = signature.result.kind != Kind::Void;
        let is_method = signature.object.is_some();
        if is_kernel && (returns_value || is_method) {
            bail!(site, "type", "a `__global__` function must return `void`, and cannot be a method");
        } else if matches!(signature.result.kind, Kind::Array(..) | Kind::Function(_)) {
            bail!(site, "type", "a function cannot return an array or a function");
        } else if signature.is_constructor && (!is_method || returns_value) {
            bail!(site, "type", "a constructor cannot be `static`, or return anything");
        } else if self.is("{") || self.is(":") {
            signature.body = Some(self.at);
        } else if self.accept("=") {
            let word = self.name()?;
            if site.is_in_runtime() && *word != *"default" {
                signature.builtin = Some(word);
            } else if *word == *"default" && signature.is_constructor && signature.parameters.is_empty() {
                signature.body = Some(self.at);
                signature.sides = Sides::BOTH;
            }
        }
        Ok((signature, site))
    }

    /// Reads parameters in round brackets.
    pub(super) fn parameters(&mut self, signature: &mut Signature) -> Fallible {
        self.expect("(")?;
        if self.ahead(1).is(")") {
            self.accept("void");
        }
        self.list_until(")", |this| {
            if this.accept("...") {
                signature.is_variadic = true;
                return Ok(());
            } else if signature.parameters.len() >= MAX_LISTED {
                return Err(Error::too_many("parameters", MAX_LISTED, this.site()));
            }
            if let Some(elements) = this.expansion(|this| this.parameter(0))? {
                return this.add_pack(elements, signature);
            }
            signature.parameters.push(this.parameter(signature.parameters.len())?);
            let default = this.accept("=").then_some(this.at);
            signature.defaults.push(default);
            if default.is_some() { this.skip_item(&[")", ","]) } else { Ok(()) }
        })?;
        Ok(())
    }

    /// Reads the name that follows `...`, and adds the parameters of that pack.
    fn add_pack(&mut self, elements: Vec<Declarator>, signature: &mut Signature) -> Fallible {
        let name = if self.is(")") { "".into() } else { self.name()? };
        if !self.is(")") {
            return Err(self.unsupported("packs that are not the last parameter"));
        } else if elements.len() > MAX_LISTED {
            return Err(Error::too_many("parameters", MAX_LISTED, self.site()));
        }
        signature.pack = Some((name.clone(), elements.len()));
        for (index, element) in elements.into_iter().enumerate() {
            signature.parameters.push(Declarator { name: element_name(&name, index), ..element });
        }
        signature.defaults.resize(signature.parameters.len(), None);
        Ok(())
    }

    /// Reads the parameter at this position, without its default.
    pub(super) fn parameter(&mut self, position: usize) -> Fallible<Declarator> {
        let (site, mut base) = (self.site(), self.specifiers(None)?.ty);
        if base.kind == Kind::Auto {
            let Some(Entity::Type(ty)) = self.look_up(&TemplateParameter::name_of_auto(position)) else {
                return Err(
                    Error::unsupported("`auto` parameters of functions", site).hint("Write a template.")
                );
            };
            base = ty.qualified_like(&base);
        }
        let mut parameter = self.declarator(base)?;
        if self.is("(") {
            parameter.ty = self.prototype(parameter.ty)?;
        }
        match parameter.ty.kind {
            Kind::Array(..) | Kind::Function(_) => parameter.ty = parameter.ty.decayed(),
            Kind::Void => bail!(site, "type", "a parameter cannot be `void`"),
            _ => {}
        }
        Ok(parameter)
    }

    /// Reads what may stand between a function's parameters and its body.
    pub(super) fn after_parameters(&mut self, signature: &mut Signature) -> Fallible {
        loop {
            match &*self.peek().text {
                "const" => signature.is_const = true,
                "noexcept" if self.ahead(1).is("(") => {
                    self.advance();
                    self.skip_group()?;
                    continue;
                }
                "noexcept" | "mutable" | "constexpr" | "volatile" => {}
                _ => break,
            }
            self.advance();
        }
        self.attributes()?;
        if self.accept("->") {
            // The type may mention the parameters, as `decltype(a + b)` does.
            let (result, _) = self.in_new_body(None, self.site(), |this| {
                this.in_new_scope(|this| {
                    for Declarator { name, ty, site } in &signature.parameters {
                        let unread = Operand::at(Expr::constant(0, *site), ty.clone());
                        this.scopes[this.scope].names.insert(name.clone(), Entity::Value(unread));
                    }
                    this.type_name()
                })
            });
            signature.result = result?;
        }
        Ok(())
    }

    /// Declares the plain function whose declaration starts at the token `start`, and passes over its body.
    pub(super) fn function(
        &mut self,
        start: usize,
        declarator: &Declarator,
        owner: Option<usize>,
    ) -> Fallible {
        self.at = start;
        let (mut signature, site) = self.signature(owner)?;
        let (name, body) = (declarator.name.clone(), signature.body);
        if body.is_some() {
            self.skip_declaration()?;
        } else {
            // What is `= default` needs no function, and what is `= delete` has none.
            let is_absent = self.tokens[self.at - 2].is("=") && !site.is_in_runtime();
            self.expect(";")?;
            if is_absent {
                return Ok(());
            }
        }

        let overloads = match (owner, self.scopes[self.scope].names.get(&name)) {
            (Some(owner), _) if signature.is_constructor => &self.structs[owner].constructors[..],
            (_, Some(Entity::Functions(overloads))) => &overloads[..],
            _ => &[],
        };
        let instance = |&index: &usize| Some((index, self.declared[index].plain_instance()?));
        let earlier = overloads.iter().filter_map(instance).find(|&(index, id)| {
            self.declared[index].scope == self.scope && self.signatures[id].has_parameters_of(&signature)
        });
        let Some((index, id)) = earlier else {
            let id = self.add_function(name.to_string(), site, signature)?;
            if let Some(owner) = owner.filter(|_| name.starts_with("operator ")) {
                self.structs[owner].conversions.push(id);
            }
            let declared =
                Declared { name, site, scope: self.scope, owner, start, body, ..Declared::default() };
            return self.add_overload(Declared { instances: vec![(Vec::new(), id)], ..declared });
        };
        let first_site = self.program.functions[id].site;
        if self.signatures[id].result.unqualified() != signature.result.unqualified()
            || self.signatures[id].is_kernel != signature.is_kernel
        {
            let message = format!("`{name}` is declared twice, with different results or sides");
            return Err(Error::new("redefined", message, site).and(first_site));
        } else if body.is_some() && self.declared[index].body.is_some() {
            return Err(error!(site, "redefined", "`{name}` is defined twice").and(first_site));
        } else if body.is_some() {
            signature.launch_bounds = signature.launch_bounds.or(self.signatures[id].launch_bounds);
            for (own, earlier) in signature.defaults.iter_mut().zip(&self.signatures[id].defaults) {
                *own = own.or(*earlier);
            }
            (self.declared[index].body, self.signatures[id], self.program.functions[id].site) =
                (body, signature, site);
        }
        Ok(())
    }

    pub(super) fn add_overload(&mut self, declared: Declared) -> Fallible {
        let (name, site, index) = (declared.name.clone(), declared.site, self.declared.len());
        let constructed = declared.owner.filter(|&owner| self.structs[owner].name == name);
        self.declared.push(declared);
        let overloads = match (constructed, self.scopes[self.scope].names.get_mut(&name)) {
            (Some(owner), _) => &mut self.structs[owner].constructors,
            (None, Some(Entity::Functions(overloads))) => overloads,
            // An overload that was left out does not stand in the way of this one.
            (None, Some(broken @ Entity::Broken(_))) => {
                *broken = Entity::Functions(vec![index]);
                return Ok(());
            }
            (None, _) => return self.declare(name, Entity::Functions(vec![index]), site),
        };
        overloads.push(index);
        check_limit(overloads.len(), MAX_LISTED, "overloads of this function", site)
    }
}
