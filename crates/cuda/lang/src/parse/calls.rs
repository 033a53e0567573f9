//! Chooses among a function's overloads, and makes calls and launches.

use cyclelab_source::words::count;

use super::initialisers::Initialiser;
use super::operand::Operand;
use super::signatures::{Callee, Signature};
use super::types::{Kind, Type};
use super::{Angle, Parser};
use crate::{Binary, Builtin, Error, Expr, Fallible, FunctionId, Launch, Node, Scalar, Site, Unary};

impl Parser {
    /// Reads what follows the name of a function: a call, a launch, or nothing.
    pub(super) fn use_function(&mut self, mut callee: Callee) -> Fallible<Operand> {
        if self.is("<") && callee.overloads.iter().any(|&index| self.declared[index].template.is_some()) {
            callee.explicit = self.template_arguments()?;
        }
        if self.is("<<<") {
            let configuration = self.launch_configuration()?;
            let arguments = self.arguments()?;
            let kernel = self.choose(&callee, &arguments)?;
            return self.launch(kernel, configuration, arguments, callee.site);
        } else if self.is("(") {
            let arguments = self.arguments()?;
            return self.call_one_of(callee, arguments);
        }
        let fitting = |&index: &usize| self.declared[index].template.is_some() != callee.explicit.is_empty();
        let index = callee.overloads.iter().copied().find(fitting).unwrap_or(callee.overloads[0]);
        let function = self.instance(index, &callee.explicit, &[], callee.site)?;
        self.pointer_to(function, callee.site)
    }

    pub(super) fn arguments(&mut self) -> Fallible<Vec<Operand>> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        let with_dots = |this: &mut Self| this.argument().and_then(|it| this.expect("...").map(|()| it));
        let mut read = |this: &mut Self| {
            match this.expansion(with_dots)? {
                Some(expanded) => arguments.extend(expanded),
                None => arguments.push(this.argument()?),
            }
            Ok(())
        };
        self.nested(|this| this.list_until(")", &mut read))?;
        Ok(arguments)
    }

    fn argument(&mut self) -> Fallible<Operand> {
        if !self.is("{") {
            return self.assignment();
        }
        let ty = Kind::Braces { at: self.at, scope: self.scope }.into();
        let braces = Operand::value(Expr::constant(0, self.site()), ty);
        self.skip_group().map(|()| braces)
    }

    pub(super) fn call_one_of(&mut self, callee: Callee, arguments: Vec<Operand>) -> Fallible<Operand> {
        let function = self.choose(&callee, &arguments)?;
        self.call(function, callee.object, arguments, callee.site)
    }

    /// Calls one of the runtime's functions, whatever the program has made of its name.
    pub(super) fn call_runtime(
        &mut self,
        name: &str,
        arguments: Vec<Operand>,
        site: Site,
    ) -> Fallible<Operand> {
        self.call_one_of(Callee::plain(self.runtime_functions(name), None, site), arguments)
    }

    /// Calls a method that takes no arguments.
    pub(super) fn call_method(&mut self, object: Operand, name: &str, site: Site) -> Fallible<Operand> {
        let Some(overloads) = self.methods(&object.ty, name) else {
            bail!(site, "type", "`{}` has no method `{name}`", self.spell(&object.ty));
        };
        self.call_one_of(Callee::plain(overloads, Some(object), site), Vec::new())
    }

    /// The overload that a call means.
    pub(super) fn choose(&mut self, callee: &Callee, arguments: &[Operand]) -> Fallible<FunctionId> {
        // With one overload, converting its arguments says best what is wrong.
        if let [only] = callee.overloads[..] {
            return self.instance(only, &callee.explicit, arguments, callee.site);
        }
        self.best_overload(callee, arguments)?.ok_or_else(|| {
            let name = &self.declared[callee.overloads[0]].name;
            let types = Vec::from_iter(arguments.iter().map(|argument| self.spell(&argument.ty.decayed())));
            error!(callee.site, "no-overload", "no `{name}` takes ({})", types.join(", "))
        })
    }

    /// The overload for this side that needs the least conversion of `arguments`. Of equals, it is the least
    /// general.
    pub(super) fn best_overload(
        &mut self,
        callee: &Callee,
        arguments: &[Operand],
    ) -> Fallible<Option<FunctionId>> {
        let is_object_const =
            callee.object.as_ref().or(self.body.object.as_ref()).is_some_and(|object| object.ty.is_const);
        let mut best = None;
        for &index in &callee.overloads {
            self.spend(1 + arguments.len() / 4)?;
            let is_template = self.declared[index].template.is_some();
            if !is_template && !callee.explicit.is_empty() {
                continue;
            }
            let instance =
                |this: &mut Self| this.instance(index, &callee.explicit, arguments, callee.site).map(Some);
            let Some(function) = self.attempt(instance)? else { continue };
            let Signature { parameters, defaults, is_variadic, is_const, generality, .. } =
                &self.signatures[function];
            let has_enough = defaults.iter().skip(arguments.len()).all(Option::is_some);
            if !has_enough || arguments.len() > parameters.len() && !is_variadic {
                continue;
            }
            let costs = arguments.iter().zip(parameters).map(|(it, to)| self.conversion_cost(it, &to.ty));
            let Some(cost) = costs.sum::<Option<u32>>() else { continue };
            let is_for_other_side = !self.shares_side(function);
            let differs_in_const = *is_const != is_object_const;
            let rank = (is_for_other_side, *is_variadic, cost, differs_in_const, is_template, *generality);
            if best.is_none_or(|(least, _)| rank < least) {
                best = Some((rank, function));
            }
        }
        Ok(best.map(|(_, function)| function))
    }

    /// Converts a call's arguments to its parameters' types, with defaults for those that are left out.
    fn passed(
        &mut self,
        function: FunctionId,
        mut arguments: Vec<Operand>,
        site: Site,
    ) -> Fallible<Vec<(Scalar, Expr)>> {
        let Signature { parameters, defaults, is_variadic, scope, .. } = self.signatures[function].clone();
        let given = arguments.len();
        for default in defaults.iter().skip(given).map_while(|default| *default) {
            let value = self.elsewhere(default, scope, Self::argument)?;
            arguments.push(Operand { expr: Expr { site: value.expr.site.or(site), ..value.expr }, ..value });
        }
        if arguments.len() < parameters.len() || arguments.len() > parameters.len() && !is_variadic {
            let (name, wanted) =
                (&self.program.functions[function].name, count(parameters.len(), "argument"));
            bail!(site, "no-overload", "`{name}` takes {wanted}, not {given}");
        }
        let pass = |(at, argument): (usize, Operand)| {
            let ty =
                parameters.get(at).map_or_else(|| argument.ty.decayed(), |parameter| parameter.ty.clone());
            if at >= parameters.len() && ty.arithmetic().is_none() && ty.pointee().is_none() {
                let site = argument.expr.site;
                let spelt = self.spell(&ty);
                bail!(site, "type", "only numbers and pointers can be passed here, and this is a `{spelt}`");
            }
            let is_only_read = argument.is_choice && ty.referred().is_const && !argument.ty.is_aggregate();
            Ok((ty.scalar(), self.converted(if is_only_read { argument.loaded() } else { argument }, &ty)?))
        };
        arguments.into_iter().enumerate().map(pass).collect()
    }

    /// Whether a function can run on a side that the one which is being read does.
    fn shares_side(&self, function: FunctionId) -> bool {
        let callee = &self.signatures[function];
        callee.is_kernel || self.sides().is_none_or(|caller| caller.overlaps(callee.sides))
    }

    /// Refuses a call from the host to the GPU's side, or the other way.
    fn check_side(&self, function: FunctionId, site: Site) -> Fallible {
        let (callee, name) = (&self.signatures[function], &self.program.functions[function].name);
        let is_runtime = self.program.functions[function].site.is_in_runtime();
        if self.is_on_device_only() && is_runtime && ["malloc", "calloc", "free", "clock"].contains(&&**name)
        {
            return Err(Error::unsupported(&format!("calls of `{name}` in device code"), site));
        }
        let (message, hint) = match self.sides().filter(|_| !site.is_in_runtime()) {
            _ if callee.is_kernel => (
                format!("`{name}` is a kernel, and cannot be called"),
                "Launch it with `<<<blocks, threads>>>`.",
            ),
            Some(caller) if !caller.on_host && !callee.sides.on_device => (
                format!("`{name}` is a host function, which device code cannot call"),
                "Mark it `__device__`.",
            ),
            Some(caller) if !caller.on_device && !callee.sides.on_host => (
                format!("`{name}` is a `__device__` function, which host code cannot call"),
                "Mark it `__host__ __device__`.",
            ),
            _ => return Ok(()),
        };
        Err(Error::new("wrong-side", message, site).hint_if(!is_runtime, hint))
    }

    pub(super) fn call(
        &mut self,
        function: FunctionId,
        object: Option<Operand>,
        arguments: Vec<Operand>,
        site: Site,
    ) -> Fallible<Operand> {
        self.check_side(function, site)?;
        let typed = self.passed(function, arguments, site)?;
        if let Some(name) = self.signatures[function].builtin.clone() {
            let Signature { parameters, result, .. } = &self.signatures[function];
            let is_refused =
                |ty: &&Type| ty.is_aggregate() || ty.pointee().is_some() && Builtin::named(&name).is_none();
            if let Some(ty) = parameters.iter().map(|parameter| &parameter.ty).find(is_refused) {
                let name = &self.program.functions[function].name;
                bail!(site, "no-overload", "`{name}` takes numbers, not a `{}`", self.spell(ty));
            }
            return builtin(&name, typed, result.clone(), site);
        } else if self.signatures[function].result.kind == Kind::Auto {
            self.read_function(function, site)?;
        }
        self.need(function, site);
        let Signature { ref result, object: owner, is_constexpr, is_const, .. } = self.signatures[function];
        let result = result.clone();
        if result.kind == Kind::Auto {
            bail!(site, "type", "this function calls itself before a `return` has settled its `auto`");
        }
        let mut passed = Vec::from_iter(typed.into_iter().map(|(_, expr)| expr));
        if let Some(owner) = owner {
            let object =
                object.or(self.body.object.clone()).filter(|object| object.ty.kind == Kind::Struct(owner));
            let object =
                object.ok_or_else(|| error!(site, "type", "this method needs an object to be called on"))?;
            if object.ty.is_const && !is_const {
                let name = &self.program.functions[function].name;
                bail!(site, "type", "`{name}` is not a `const` method, but its object is `const`");
            }
            passed.insert(0, object.expr);
        }
        if self.signatures[function].returns_struct() {
            let room = self.add_slot("".into(), &result, site)?;
            passed.insert(0, room.clone());
            let call = Expr { node: Node::Call(function, passed), site };
            return Ok(Operand::value(Expr { node: Node::Sequence(vec![call, room]), site }, result));
        }
        let is_foldable = is_constexpr && result.arithmetic().is_some();
        let known = is_foldable.then(|| self.constant_call(function, &passed, site)).transpose()?.flatten();
        let call = Expr { node: known.map_or(Node::Call(function, passed), Node::Constant), site };
        Ok(if result.is_reference() {
            Operand::at(call, result.referred().clone())
        } else {
            Operand::value(call, result)
        })
    }

    /// Reads what stands in `<<<` and `>>>`, and gives the grid, the block and the bytes of shared memory.
    pub(super) fn launch_configuration(&mut self) -> Fallible<[Operand; 3]> {
        let site = self.advance().site;
        let mut rest = self.tokens[self.at..].windows(3).take_while(|next| !next[0].is(";"));
        if !rest.any(|next| next.iter().all(|token| token.is(">"))) {
            bail!(site, "syntax", "this `<<<` has no `>>>`");
        }
        let mut given = Vec::new();
        while given.is_empty() || self.accept(",") {
            given.push(self.nested(|this| this.with_angle(Angle::EndsLaunch, Self::argument))?);
        }
        if !(0..3).all(|_| self.accept(">")) {
            return Err(self.unexpected("`>>>`"));
        } else if !(2..=4).contains(&given.len()) {
            bail!(site, "syntax", "a launch takes a grid and a block, and perhaps shared bytes and a stream");
        } else if self.is_on_device_only() {
            return Err(Error::unsupported("launches from device code", site));
        }
        let (mut given, dim3) = (given.into_iter(), self.runtime_type("dim3"));
        let mut next = |ty: &Type| {
            let value = self.converted(given.next().unwrap_or(Operand::size_t(0, site)), ty);
            value.map(|value| Operand::value(value, ty.clone()))
        };
        Ok([next(&dim3)?, next(&dim3)?, next(&Scalar::U64.into())?])
    }

    pub(super) fn launch(
        &mut self,
        kernel: FunctionId,
        configuration: [Operand; 3],
        arguments: Vec<Operand>,
        site: Site,
    ) -> Fallible<Operand> {
        if !self.signatures[kernel].is_kernel {
            let name = &self.program.functions[kernel].name;
            bail!(site, "wrong-side", "`{name}` is not `__global__`, and cannot be launched");
        }
        self.need(kernel, site);
        let configuration = configuration.map(|operand| operand.expr);
        let arguments = self.passed(kernel, arguments, site)?.into_iter().map(|(_, expr)| expr).collect();
        let node = Node::Launch(Box::new(Launch { kernel, configuration, arguments }));
        Ok(Operand::value(Expr { node, site }, Type::default()))
    }

    /// Makes a temporary of a type, as `float4{1, 2, 3, 4}` and `dim3(8, 8)` do.
    pub(super) fn temporary(&mut self, ty: &Type, initialiser: Initialiser, site: Site) -> Fallible<Operand> {
        let (room, mut steps) = (self.add_slot("".into(), ty, site)?, Vec::new());
        self.initialise(&room, ty, Some(initialiser), &mut steps)?;
        steps.push(room);
        let made = Operand::value(Expr { node: Node::Sequence(steps), site }, ty.clone());
        Ok(Operand { has_address: !ty.is_aggregate(), ..made })
    }
}

/// The call of a function that the simulator supplies.
fn builtin(name: &str, arguments: Vec<(Scalar, Expr)>, mut result: Type, site: Site) -> Fallible<Operand> {
    let expr = match (&arguments[..], Unary::named(name), Binary::written_as(name)) {
        ([(scalar, only)], Some(op), _) => {
            Expr::unary(op, scalar.promoted(), only.clone(), site).convert(scalar.promoted(), result.scalar())
        }
        ([(left_type, left), (right_type, right)], _, Some(op)) => {
            let scalar = left_type.common(*right_type);
            result = scalar.into();
            let left = left.clone().convert(*left_type, scalar);
            let right = right.clone().convert(*right_type, scalar);
            Expr::binary(op, scalar, left, right, site)
        }
        // It reads the same bits as another type.
        ([(_, only)], ..) if name == "bits" => only.clone(),
        _ => {
            let builtin = Builtin::named(name)
                .ok_or_else(|| error!(site, "unknown-name", "the simulator has no `{name}`"))?;
            Expr { node: Node::Builtin(builtin, arguments), site }
        }
    };
    Ok(Operand::value(expr, result))
}
