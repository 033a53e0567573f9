//! Declares functions, and reads their bodies when they are first used.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::initialisers::Initialiser;
use super::names::{Entity, ScopeId};
use super::specifiers::Declarator;
use super::templates::{TemplateArgument, TemplateParameter};
use super::types::{Kind, MAX_SIZE, Type};
use super::{Operand, Parser};
use crate::{Error, Expr, Fallible, Function, FunctionId, Label, Node, Parameter, Site, Slot, Statement};

/// A function or a template of one, as it was declared.
pub(super) struct Declared {
    pub name: Rc<str>,
    pub scope: ScopeId,
    /// The struct that it is a member of.
    pub owner: Option<usize>,
    /// The token at which its declaration starts.
    pub start: usize,
    /// The token at which the body of a plain function starts.
    pub body: Option<usize>,
    pub template: Option<Rc<[TemplateParameter]>>,
    /// Each instance with its arguments. A plain function has one, with none.
    pub instances: Vec<(Vec<TemplateArgument>, FunctionId)>,
}

impl Declared {
    pub fn plain_instance(&self) -> Option<FunctionId> {
        self.instances.first().filter(|_| self.template.is_none()).map(|instance| instance.1)
    }
}

/// What a caller must know of a function.
#[derive(Clone, Default)]
pub(super) struct Signature {
    pub result: Type,
    pub parameters: Vec<Declarator>,
    /// For each parameter, the token at which its default starts.
    pub defaults: Vec<Option<usize>>,
    pub is_variadic: bool,
    /// The struct whose address it takes first, if it is a method or a constructor.
    pub object: Option<usize>,
    pub is_kernel: bool,
    pub runs_on_host: bool,
    pub runs_on_device: bool,
    pub is_constexpr: bool,
    /// The name of what the simulator supplies in place of a body.
    pub builtin: Option<Rc<str>>,
    /// The scope that its tokens are read in, and the token at which its body starts.
    pub scope: ScopeId,
    pub body: Option<usize>,
    /// Whether its body has been read, or is being read.
    pub is_read: bool,
    pub launch_bounds: Option<(u32, u32)>,
}

impl Signature {
    /// Whether its caller gives it the address at which to leave its result.
    pub fn returns_struct(&self) -> bool {
        matches!(self.result.kind, Kind::Struct(_))
    }
}

/// What is known of the function that is being read.
#[derive(Default)]
pub(super) struct Body {
    /// It is false for the initialiser of a global.
    pub is_function: bool,
    pub id: FunctionId,
    pub slots: Vec<Slot>,
    pub frame_size: u32,
    /// The address at which a `return` leaves its value, once there has been one.
    pub result: Option<Expr>,
    /// `*this`.
    pub object: Option<Operand>,
    pub last_label: Label,
    pub break_label: Option<Label>,
    pub continue_label: Option<Label>,
    /// The labels that a `goto` is waiting for, each with the token and the site of the first `goto`.
    pub gotos: FxHashMap<Rc<str>, (Label, usize, Site)>,
}

impl Parser {
    pub(super) fn add_function(&mut self, function: Function, signature: Signature) -> FunctionId {
        self.program.functions.push(function);
        self.signatures.push(signature);
        self.signatures.len() - 1
    }

    /// Adds a variable or a temporary to the function that is being read, and gives its address.
    pub(super) fn add_slot(&mut self, name: Rc<str>, ty: &Type, site: Site) -> Fallible<Expr> {
        let (size, alignment) = self.measure(ty, site)?;
        let offset = self.body.frame_size.next_multiple_of(alignment);
        if offset + size > MAX_SIZE {
            return Err(Error::new("limit", "this function's variables take over 256 MB", site));
        }
        self.body.frame_size = offset + size.max(8);
        self.body.slots.push(Slot { name, site, offset, size });
        Ok(Expr { node: Node::Slot(self.body.slots.len() as u32 - 1), site })
    }

    /// Reads a function's declaration from its start up to its body.
    pub(super) fn signature(&mut self, owner: Option<usize>) -> Fallible<(Signature, Site)> {
        let constructed = owner.map(|owner| self.structs[owner].name.clone());
        let specifiers = self.specifiers(constructed.as_deref())?;
        let Declarator { ty: result, site, .. } = self.declarator(specifiers.ty.clone())?;
        let (is_kernel, is_constexpr) = (specifiers.has("__global__"), specifiers.has("constexpr"));
        let is_device = is_kernel || specifiers.has("__device__");
        let mut signature = Signature {
            result,
            object: owner.filter(|_| !specifiers.has("static")),
            is_kernel,
            runs_on_host: !is_device || specifiers.has("__host__"),
            // The runtime's functions are for both sides unless they say otherwise.
            runs_on_device: is_device || is_constexpr || site.is_in_runtime() && !specifiers.has("__host__"),
            is_constexpr,
            scope: self.scope,
            launch_bounds: specifiers.launch_bounds,
            ..Signature::default()
        };
        self.expect("(")?;
        if self.ahead(1).is(")") {
            self.accept("void");
        }
        self.list_until(")", |this| this.parameter(&mut signature))?;
        while self.accept("const") || self.accept("noexcept") {}
        if self.accept("->") {
            signature.result = self.type_name()?;
        }
        if is_kernel && signature.result.kind != Kind::Void {
            return Err(Error::new("type", "a `__global__` function must return `void`", site));
        } else if self.is("{") || self.is(":") {
            signature.body = Some(self.at);
        } else if self.accept("=") {
            signature.builtin = Some(self.name()?).filter(|_| site.is_in_runtime());
        }
        Ok((signature, site))
    }

    fn parameter(&mut self, signature: &mut Signature) -> Fallible {
        if self.accept("...") {
            signature.is_variadic = true;
            return Ok(());
        }
        let base = self.specifiers(None)?.ty;
        let mut parameter = self.declarator(base)?;
        if let Kind::Array(..) = parameter.ty.kind {
            parameter.ty = parameter.ty.decayed();
        }
        signature.parameters.push(parameter);
        signature.defaults.push(self.accept("=").then_some(self.at));
        if signature.defaults.last() != Some(&None) {
            self.skip_until(&[")", ","])?;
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
        if self.body.is_function {
            return Err(Error::unsupported(
                "methods of structs that are declared inside a function",
                declarator.site,
            ));
        }
        self.at = start;
        let (mut signature, site) = self.signature(owner)?;
        let (name, body) = (declarator.name.clone(), signature.body);
        if body.is_none() {
            self.expect(";")?;
        }
        // A constructor's list may have braces of its own before those of its body.
        while body.is_some() {
            self.skip_until(&["{"])?;
            self.skip_group()?;
            if !self.is(",") && !self.is("{") {
                break;
            }
        }

        let types =
            |signature: &Signature| Vec::from_iter(signature.parameters.iter().map(|it| it.ty.unqualified()));
        let overloads = if let Some(Entity::Functions(overloads)) = self.scopes[self.scope].names.get(&name) {
            &overloads[..]
        } else {
            &[]
        };
        let instance = |&index: &usize| Some((index, self.declared[index].plain_instance()?));
        let earlier = overloads
            .iter()
            .filter_map(instance)
            .find(|(_, id)| types(&self.signatures[*id]) == types(&signature));
        match earlier {
            None => {
                let id = self.add_function(
                    Function { name: name.to_string(), site, ..Function::default() },
                    signature,
                );
                let instances = vec![(Vec::new(), id)];
                self.add_overload(
                    Declared { name, scope: self.scope, owner, start, body, template: None, instances },
                    site,
                )
            }
            // Two methods may differ only in `const`, and two functions only in `long` and `long long`.
            Some((index, id)) if body.is_some() && self.declared[index].body.is_some() && owner.is_none() => {
                Err(Error::new("redefined", format!("`{name}` is defined twice"), site)
                    .and(self.program.functions[id].site))
            }
            Some((index, id)) if body.is_some() && self.declared[index].body.is_none() => {
                signature.defaults.clone_from(&self.signatures[id].defaults);
                (self.declared[index].body, self.signatures[id], self.program.functions[id].site) =
                    (body, signature, site);
                Ok(())
            }
            Some(_) => Ok(()),
        }
    }

    pub(super) fn add_overload(&mut self, declared: Declared, site: Site) -> Fallible {
        let (name, index) = (declared.name.clone(), self.declared.len());
        let constructed = declared.owner.filter(|&owner| self.structs[owner].name == name);
        self.declared.push(declared);
        match (constructed, self.scopes[self.scope].names.get_mut(&name)) {
            (Some(owner), _) => self.structs[owner].constructors.push(index),
            (None, Some(Entity::Functions(overloads))) => overloads.push(index),
            (None, _) => self.declare(name, Entity::Functions(vec![index]), site)?,
        }
        Ok(())
    }

    /// Reads the bodies of the functions that have been used, and gives the first mistake in each.
    pub(super) fn read_pending(&mut self) -> Vec<Error> {
        let mut errors = Vec::new();
        while let Some((function, site)) = self.pending.pop() {
            errors.extend(self.read_function(function, site).err().map(|error| *error));
        }
        errors
    }

    /// Reads a function's body, unless that has been done. `used_at` is a call of it.
    pub(super) fn read_function(&mut self, id: FunctionId, used_at: Site) -> Fallible {
        let signature = &mut self.signatures[id];
        if std::mem::replace(&mut signature.is_read, true) {
            return Ok(());
        }
        let (scope, start, name) = (signature.scope, signature.body, &self.program.functions[id].name);
        let start = start.ok_or_else(|| {
            Error::new("undefined", format!("`{name}` is declared, but has no body"), used_at)
        })?;
        let is_instance = name.ends_with('>');
        let outer = std::mem::replace(&mut self.body, Body { is_function: true, id, ..Body::default() });
        let statements = self.elsewhere(start, scope, |this| this.in_new_scope(Self::function_body));
        let Body { slots, frame_size, result, .. } = std::mem::replace(&mut self.body, outer);
        let (function, signature) = (&mut self.program.functions[id], &self.signatures[id]);
        function.body = Some(statements.map_err(|error| {
            if is_instance || error.sites[0].is_in_runtime() { error.and(used_at) } else { error }
        })?);
        (function.slots, function.frame_size, function.launch_bounds) =
            (slots, frame_size, signature.launch_bounds);
        if let Some(Expr { node: Node::Slot(slot), .. }) = result {
            function.result = Some((slot, signature.result.scalar()));
        }
        Ok(())
    }

    fn function_body(&mut self) -> Fallible<Vec<Statement>> {
        let (signature, site) = (self.signatures[self.body.id].clone(), self.site());
        let mut steps = self.receive_arguments(&signature, site)?;
        if let Some(owner) = signature
            .object
            .filter(|&owner| *self.structs[owner].name == self.program.functions[self.body.id].name)
        {
            self.member_initialisers(owner, &mut steps)?;
        }
        let mut statements = Vec::from_iter(steps.into_iter().map(Statement::Evaluate));
        statements.append(&mut self.block()?);
        if let Some((name, (_, _, site))) = self.body.gotos.iter().min_by_key(|(_, goto)| goto.1) {
            let error = Error::new(
                Error::UNSUPPORTED,
                format!("there is no label `{name}` further on, in this block or one around it"),
                *site,
            );
            return Err(error.hint("A `goto` may only jump forwards."));
        }
        let result = &mut self.signatures[self.body.id].result;
        if result.kind == Kind::Auto {
            *result = Type::default();
        }
        Ok(vec![Statement::Labelled(0, statements)])
    }

    /// Gives each parameter its slot, and gives the steps that copy the structs among them.
    fn receive_arguments(&mut self, signature: &Signature, site: Site) -> Fallible<Vec<Expr>> {
        let by_address =
            |ty: Type| Declarator { name: "".into(), ty: Kind::Reference(ty.into()).into(), site };
        let hidden = [
            signature.returns_struct().then(|| signature.result.unqualified()),
            signature.object.map(|owner| Kind::Struct(owner).into()),
        ];
        let (mut arrived, mut parameters) = (Vec::new(), Vec::new());
        for declarator in
            hidden.into_iter().flatten().map(by_address).chain(signature.parameters.iter().cloned())
        {
            let Declarator { name, ty, site } = &declarator;
            let struct_size =
                ty.is_aggregate().then(|| self.measure(ty, *site)).transpose()?.map(|(size, _)| size);
            let passed =
                if ty.is_aggregate() { Kind::Reference(ty.clone().into()).into() } else { ty.clone() };
            arrived.push((
                Operand::at(self.add_slot(name.clone(), &passed, *site)?, passed),
                declarator.clone(),
            ));
            let (is_pointer, pointee) = (ty.pointee().is_some(), ty.pointee().and_then(Type::arithmetic));
            parameters.push(Parameter {
                name: name.to_string(),
                scalar: ty.scalar(),
                is_pointer,
                pointee,
                is_restricted: ty.is_restricted,
                struct_size,
            });
        }
        self.program.functions[self.body.id].parameters = parameters;

        let (mut arrived, mut steps) = (arrived.into_iter(), Vec::new());
        let mut hidden =
            |is_there: bool| arrived.by_ref().take(is_there.into()).next().map(|(place, _)| place.followed());
        self.body.result = hidden(signature.returns_struct()).map(|result| result.expr);
        self.body.object = hidden(signature.object.is_some());
        for (mut place, Declarator { name, ty, site }) in
            arrived.filter(|(_, declarator)| !declarator.name.is_empty())
        {
            if ty.is_aggregate() {
                let copy = self.add_slot(name.clone(), &ty, site)?;
                self.initialise(&copy, &ty, Some(Initialiser::Value(place.followed())), &mut steps)?;
                place = Operand::at(copy, ty);
            }
            self.declare(name, Entity::Value(place), site)?;
        }
        Ok(steps)
    }

    /// Reads the list that follows a constructor's parameters. A field that it leaves out gets its default.
    fn member_initialisers(&mut self, owner: usize, steps: &mut Vec<Expr>) -> Fallible {
        let mut given = FxHashMap::default();
        while self.accept(":") || self.accept(",") {
            let (site, name) = (self.site(), self.name()?);
            if self.structs[owner].fields.iter().all(|field| field.name != name) {
                return Err(Error::new("unknown-name", format!("the struct has no field `{name}`"), site));
            }
            given.insert(name, self.optional_initialiser()?);
        }
        let object =
            self.body.object.clone().ok_or_else(|| self.error("type", "a constructor cannot be `static`"))?;
        for field in self.structs[owner].fields.clone() {
            let initialiser = given.remove(&field.name).flatten();
            self.initialise_field(&object.expr, owner, &field, initialiser, steps)?;
        }
        Ok(())
    }
}
