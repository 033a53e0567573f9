//! Reads the bodies of functions, each when it is first used.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Parser;
use super::initialisers::Initialiser;
use super::names::Entity;
use super::operand::Operand;
use super::signatures::{Sides, Signature};
use super::types::{Declarator, Kind, MAX_SIZE, Type};
use crate::{Error, Expr, Fallible, FunctionId, Label, Node, Parameter, Site, Slot, Statement};

/// What is known of the function that is being read.
#[derive(Default)]
pub(super) struct Body {
    /// It is false for the initialiser of a global, and wherever else no function is being read.
    pub is_function: bool,
    pub id: FunctionId,
    /// A number that no other body has, by which its variables are told from those of a function around it.
    pub number: u32,
    /// The place in the program's own code that made it needed.
    pub used_at: Site,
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
    /// Takes a step in the body of another function, or of none, and gives that body too.
    pub(super) fn in_new_body<T>(
        &mut self,
        function: Option<FunctionId>,
        used_at: Site,
        step: impl FnOnce(&mut Self) -> T,
    ) -> (T, Box<Body>) {
        self.body_count += 1;
        let fresh = Body {
            is_function: function.is_some(),
            id: function.unwrap_or_default(),
            number: self.body_count,
            used_at: used_at.or(self.body.used_at),
            ..Body::default()
        };
        let outer = std::mem::replace(&mut self.body, fresh.into());
        (step(self), std::mem::replace(&mut self.body, outer))
    }

    /// Where the function that is being read may run, if one is being read.
    pub(super) fn sides(&self) -> Option<Sides> {
        self.body.is_function.then(|| self.signatures[self.body.id].sides)
    }

    pub(super) fn is_on_device_only(&self) -> bool {
        self.sides().is_some_and(|sides| !sides.on_host)
    }

    pub(super) fn is_on_host_only(&self) -> bool {
        self.sides().is_some_and(|sides| !sides.on_device)
    }

    /// Adds a variable or a temporary to the function that is being read, and gives its address.
    pub(super) fn add_slot(&mut self, name: Rc<str>, ty: &Type, site: Site) -> Fallible<Expr> {
        let (size, alignment) = self.measure(ty, site)?;
        let offset = self.body.frame_size.next_multiple_of(alignment);
        if offset + size > MAX_SIZE {
            bail!(site, Error::LIMIT, "this function's variables take over 256 MB");
        }
        self.body.frame_size = offset + size.max(8);
        self.body.slots.push(Slot { name, site, offset, size });
        Ok(Expr { node: Node::Slot(self.body.slots.len() as u32 - 1), site })
    }

    /// Notes that a function is used at `site`, so that its body will be read.
    pub(super) fn need(&mut self, function: FunctionId, site: Site) {
        let (signature, used) = (&self.signatures[function], (function, site.or(self.body.used_at)));
        if !signature.is_read || signature.failure.is_some() {
            self.pending.push(used);
            self.pending_constexpr.extend(signature.is_constexpr.then_some(used));
        }
    }

    /// Reads the bodies of the functions that have been used, and gives the first mistake in each.
    pub(super) fn read_pending(&mut self) -> Vec<Error> {
        let mut errors = Vec::new();
        while let Some((function, site)) = self.pending.pop() {
            if let Err(error) = self.read_function(function, site) {
                if error.code == Error::LIMIT {
                    self.pending.clear();
                }
                errors.push(*error);
            }
        }
        errors
    }

    /// Reads a function's body, unless that has been done. `used_at` is a call of it.
    pub(super) fn read_function(&mut self, id: FunctionId, used_at: Site) -> Fallible {
        let used_at = used_at.or(self.body.used_at);
        let Some(start) = self.signatures[id].body else {
            bail!(used_at, "undefined", "`{}` is declared, but has no body", self.program.functions[id].name);
        };
        if !std::mem::replace(&mut self.signatures[id].is_read, true) {
            let is_deduced = self.signatures[id].result.kind == Kind::Auto;
            let mut read = self.read_body(id, start, used_at);
            // A struct is returned through a hidden parameter, which the first reading could not know of.
            if read.is_ok() && is_deduced && self.signatures[id].returns_struct() {
                read = self.read_body(id, start, used_at);
            }
            let is_instance = self.program.functions[id].name.ends_with('>');
            let blamed = |error: Box<Error>| {
                if is_instance || error.sites[0].is_in_runtime() { error.and(used_at) } else { error }
            };
            self.signatures[id].failure = read.err().map(blamed);
        }
        self.signatures[id].failure.clone().map_or(Ok(()), Err)
    }

    fn read_body(&mut self, id: FunctionId, start: usize, used_at: Site) -> Fallible {
        let scope = self.signatures[id].scope;
        let (statements, body) = self.in_new_body(Some(id), used_at, |this| {
            this.elsewhere(start, scope, |this| this.in_new_scope(Self::function_body))
        });
        let has_return = body.result.is_some();
        self.set_body(id, statements?, *body);
        let function = &self.program.functions[id];
        let needs_return = self.signatures[id].result.kind != Kind::Void && id != self.program.entry;
        if needs_return && !has_return && !function.site.is_in_runtime() {
            let message = format!("`{}` should return a value, but has no `return`", function.name);
            self.warnings.push(*Error::new("no-return", message, function.site));
        }
        Ok(())
    }

    /// Gives a function its statements, with the slots of the body that they were read in.
    pub(super) fn set_body(&mut self, id: FunctionId, statements: Vec<Statement>, body: Body) {
        let (function, signature) = (&mut self.program.functions[id], &self.signatures[id]);
        function.body = Some(statements);
        function.slots = body.slots;
        function.frame_size = body.frame_size;
        function.launch_bounds = signature.launch_bounds;
        function.result = match body.result {
            Some(Expr { node: Node::Slot(slot), .. }) => Some((slot, signature.result.scalar())),
            _ => None,
        };
    }

    /// Adds a function with no name, which gives globals their first values.
    pub(super) fn add_initialiser(&mut self, statements: Vec<Statement>, body: Body) -> Fallible<FunctionId> {
        let id = self.add_function(String::new(), Site::default(), Signature::default())?;
        self.set_body(id, statements, body);
        Ok(id)
    }

    fn function_body(&mut self) -> Fallible<Vec<Statement>> {
        let (signature, site) = (self.signatures[self.body.id].clone(), self.site());
        let mut steps = self.receive_arguments(&signature, site)?;
        if let Some(object) = self.body.object.clone().filter(|_| signature.is_constructor) {
            self.member_initialisers(&object, &mut steps)?;
        }
        let mut statements = Vec::from_iter(steps.into_iter().map(Statement::Evaluate));
        // A constructor that is `= default` has only a semicolon.
        if !self.is(";") {
            statements.append(&mut self.block()?);
        }
        if let Some((name, (_, _, site))) = self.body.gotos.iter().min_by_key(|(_, goto)| goto.1) {
            let message = format!("there is no label `{name}` further on, in this block or one around it");
            return Err(
                Error::new(Error::UNSUPPORTED, message, *site).hint("A `goto` may only jump forwards.")
            );
        }
        let result = &mut self.signatures[self.body.id].result;
        if result.kind == Kind::Auto {
            *result = Type::default();
        }
        Ok(vec![Statement::Labelled(0, statements)])
    }

    /// Gives each parameter its slot, the hidden ones first.
    pub(super) fn add_parameters(
        &mut self,
        signature: &Signature,
        site: Site,
    ) -> Fallible<Vec<(Operand, Declarator)>> {
        let object = signature.object.map(|owner| Type {
            is_const: signature.is_const && self.structs[owner].lambda.is_none(),
            ..Kind::Struct(owner).into()
        });
        let hidden = [signature.returns_struct().then(|| signature.result.unqualified()), object];
        let by_address = |ty: Type| Declarator::unnamed(ty.reference(), site);
        let (mut arrived, mut parameters) = (Vec::new(), Vec::new());
        for declarator in
            hidden.into_iter().flatten().map(by_address).chain(signature.parameters.iter().cloned())
        {
            let Declarator { name, ty, site } = &declarator;
            let struct_size = if ty.is_aggregate() { Some(self.measure(ty, *site)?.0) } else { None };
            let passed = if ty.is_aggregate() { ty.clone().reference() } else { ty.clone() };
            parameters.push(Parameter {
                name: name.to_string(),
                scalar: ty.scalar(),
                is_pointer: ty.pointee().is_some(),
                pointee: ty.pointee().and_then(Type::arithmetic),
                is_restricted: ty.is_restricted,
                struct_size,
            });
            arrived.push((Operand::at(self.add_slot(name.clone(), &passed, *site)?, passed), declarator));
        }
        self.program.functions[self.body.id].parameters = parameters;
        Ok(arrived)
    }

    /// Declares the parameters, and gives the steps that copy the structs among them.
    fn receive_arguments(&mut self, signature: &Signature, site: Site) -> Fallible<Vec<Expr>> {
        let (mut arrived, mut steps) = (self.add_parameters(signature, site)?.into_iter(), Vec::new());
        if let [(count, _), (words, _)] = arrived.as_slice()
            && self.program.functions[self.body.id].name == "main"
        {
            // A program is run with no arguments but its own name.
            let given = self.call_runtime("__arguments", Vec::new(), site)?;
            let count = Operand::at(count.expr.clone(), count.ty.unqualified());
            steps.push(self.assign(count, Operand::int(1, site), site)?.expr);
            steps.push(words.expr.clone().store(words.ty.access(), given.expr));
        }
        let mut hidden =
            |is_there: bool| arrived.by_ref().take(is_there.into()).next().map(|(place, _)| place.followed());
        self.body.result = hidden(signature.returns_struct()).map(|result| result.expr);
        self.body.object = hidden(signature.object.is_some());
        for (place, declarator) in arrived.filter(|(_, declarator)| !declarator.name.is_empty()) {
            if declarator.ty.is_aggregate() {
                // A launch copies the bytes of its arguments, whatever constructors they have.
                let given = Operand { has_address: !signature.is_kernel, ..place.followed() };
                self.define_local(declarator, Some(Initialiser::Value(given)), &mut steps)?;
            } else {
                self.declare(declarator.name, Entity::Local(self.body.number, place), declarator.site)?;
            }
        }
        if let Some((name, length)) = signature.pack.clone() {
            self.declare_pack(self.scope, name, length);
        }
        Ok(steps)
    }

    /// Reads the list that follows a constructor's parameters. A field that it leaves out gets its default.
    fn member_initialisers(&mut self, object: &Operand, steps: &mut Vec<Expr>) -> Fallible {
        let Kind::Struct(owner) = object.ty.kind else { return Ok(()) };
        let mut given = FxHashMap::default();
        while self.accept(":") || self.accept(",") {
            let (site, name) = (self.site(), self.name()?);
            if name == self.structs[owner].name {
                let arguments = self.optional_initialiser()?;
                return self.initialise(&Expr { site, ..object.expr.clone() }, &object.ty, arguments, steps);
            } else if self.structs[owner].fields.iter().all(|field| field.name != name) {
                bail!(site, "unknown-name", "the struct has no field `{name}`");
            }
            given.insert(name, self.optional_initialiser()?);
        }
        for field in self.structs[owner].fields.clone() {
            let initialiser = given.remove(&field.name).flatten();
            self.initialise_field(&object.expr, owner, &field, initialiser, steps)?;
        }
        Ok(())
    }
}
