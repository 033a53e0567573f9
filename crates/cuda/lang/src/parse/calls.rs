//! Chooses among a function's overloads, and makes calls and launches.

use cyclelab_source::words::count;

use super::functions::{Declared, Signature};
use super::initialisers::Initialiser;
use super::templates::TemplateArgument;
use super::types::{Kind, Type};
use super::{Angle, Operand, Parser};
use crate::{
    Binary, Builtin, Error, Expr, Fallible, Function, FunctionId, Launch, Node, Scalar, Site, Unary,
};

/// The functions that a name may mean, with any template arguments that were written after it.
pub(super) struct Callee {
    /// Indices into the parser's declared functions.
    pub overloads: Vec<usize>,
    pub explicit: Vec<TemplateArgument>,
    /// The object that a method is called on.
    pub object: Option<Operand>,
    pub site: Site,
}

impl Callee {
    pub fn plain(overloads: Vec<usize>, object: Option<Operand>, site: Site) -> Self {
        Self { overloads, explicit: Vec::new(), object, site }
    }
}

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
        let function = self.instance(callee.overloads[0], &callee.explicit, &[], callee.site)?;
        Ok(Operand::value(
            Expr { node: Node::Constant(function as u64), site: callee.site },
            Kind::Function(function).into(),
        ))
    }

    pub(super) fn arguments(&mut self) -> Fallible<Vec<Operand>> {
        self.expect("(")?;
        self.list_until(")", Self::assignment)
    }

    pub(super) fn call_one_of(&mut self, callee: Callee, arguments: Vec<Operand>) -> Fallible<Operand> {
        let function = self.choose(&callee, &arguments)?;
        self.call(function, callee.object, arguments, callee.site)
    }

    /// The overload that needs the least conversion of `arguments`. Of equals, a plain function comes first.
    pub(super) fn choose(&mut self, callee: &Callee, arguments: &[Operand]) -> Fallible<FunctionId> {
        let mut best = None;
        for &index in &callee.overloads {
            let function = match self.instance(index, &callee.explicit, arguments, callee.site) {
                // With one overload, converting its arguments says best what is wrong.
                only if callee.overloads.len() == 1 => return only,
                Ok(function) => function,
                Err(_) => continue,
            };
            let Signature { parameters, defaults, is_variadic, .. } = &self.signatures[function];
            let has_enough = defaults.iter().skip(arguments.len()).all(Option::is_some);
            let costs = parameters
                .iter()
                .zip(arguments)
                .map(|(parameter, argument)| self.conversion_cost(argument, &parameter.ty));
            let cost = costs
                .sum::<Option<u32>>()
                .filter(|_| has_enough && (*is_variadic || arguments.len() <= parameters.len()));
            let rank = cost.map(|cost| (cost, self.declared[index].template.is_some()));
            best =
                [best, rank.map(|rank| (rank, function))].into_iter().flatten().min_by_key(|(rank, _)| *rank);
        }
        best.map(|(_, function)| function).ok_or_else(|| {
            let types = Vec::from_iter(arguments.iter().map(|argument| self.spell(&argument.ty.decayed())))
                .join(", ");
            Error::new(
                "no-overload",
                format!("no `{}` takes ({types})", self.declared[callee.overloads[0]].name),
                callee.site,
            )
        })
    }

    /// A plain function, or the instance of a template that a call with these arguments means.
    fn instance(
        &mut self,
        index: usize,
        explicit: &[TemplateArgument],
        arguments: &[Operand],
        site: Site,
    ) -> Fallible<FunctionId> {
        let Declared { ref name, scope, owner, start, ref template, .. } = self.declared[index];
        let (name, Some(parameters)) = (name.clone(), template.clone()) else {
            return Ok(self.declared[index].instances[0].1);
        };
        let mut given = Vec::from_iter(explicit.iter().cloned().map(Some));
        given.resize(given.len().max(parameters.len()), None);
        if parameters
            .iter()
            .zip(&given)
            .any(|(parameter, given)| given.is_none() && parameter.scalar.is_none())
        {
            // The signature is read with a stand-in for each type that is not known yet.
            let stand_in = |at: usize| match parameters[at].scalar {
                None => TemplateArgument::Type(Kind::Parameter(at).into()),
                Some(_) => TemplateArgument::Number(1),
            };
            let trial = given
                .iter()
                .enumerate()
                .map(|(at, given)| given.clone().or_else(|| Some(stand_in(at))))
                .collect();
            let (trial_scope, _) = self.bind(&parameters, scope, trial, site)?;
            let (pattern, _) = self.elsewhere(start, trial_scope, |this| this.signature(owner))?;
            for (parameter, argument) in pattern.parameters.iter().zip(arguments) {
                let ty =
                    if parameter.ty.is_reference() { argument.ty.clone() } else { argument.ty.decayed() };
                self.deduce(parameter.ty.referred(), &ty, &mut given);
            }
        }
        let (scope, bound) = self.bind(&parameters, scope, given, site)?;
        if let Some((_, known)) = self.declared[index].instances.iter().find(|(known, _)| *known == bound) {
            return Ok(*known);
        }
        let (signature, own_site) =
            self.elsewhere(start, scope, |this| this.signature(owner)).map_err(|error| error.and(site))?;
        let function = self.add_function(
            Function { name: self.instance_name(&name, &bound), site: own_site, ..Function::default() },
            signature,
        );
        self.declared[index].instances.push((bound, function));
        Ok(function)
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
            arguments.push(self.elsewhere(default, scope, Self::assignment)?);
        }
        if arguments.len() < parameters.len() || arguments.len() > parameters.len() && !is_variadic {
            let (name, wanted) =
                (&self.program.functions[function].name, count(parameters.len(), "argument"));
            return Err(Error::new("no-overload", format!("`{name}` takes {wanted}, not {given}"), site));
        }
        let pass = |(at, argument): (usize, Operand)| {
            let ty =
                parameters.get(at).map_or_else(|| argument.ty.decayed(), |parameter| parameter.ty.clone());
            Ok((ty.scalar(), self.converted(argument, &ty)?))
        };
        arguments.into_iter().enumerate().map(pass).collect()
    }

    /// Refuses a call from the host to the GPU's side, or the other way.
    fn check_side(&self, function: FunctionId, site: Site) -> Fallible {
        let (callee, name) = (&self.signatures[function], &self.program.functions[function].name);
        let caller =
            self.signatures.get(self.body.id).filter(|_| self.body.is_function && !site.is_in_runtime());
        let (message, hint) = match caller {
            _ if callee.is_kernel => (
                format!("`{name}` is a kernel, and cannot be called"),
                "Launch it with `<<<blocks, threads>>>`.",
            ),
            Some(caller) if !caller.runs_on_host && !callee.runs_on_device => (
                format!("`{name}` is a host function, which device code cannot call"),
                "If it is yours, mark it `__device__`.",
            ),
            Some(caller) if !caller.runs_on_device && !callee.runs_on_host => (
                format!("`{name}` is a `__device__` function, which host code cannot call"),
                "If it is yours, mark it `__host__ __device__`.",
            ),
            _ => return Ok(()),
        };
        Err(Error::new("wrong-side", message, site).hint(hint))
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
            return builtin(&name, typed, self.signatures[function].result.clone(), site);
        } else if self.signatures[function].result.kind == Kind::Auto {
            self.read_function(function, site)?;
        }
        self.pending.push((function, site));
        let Signature { result, object: owner, is_constexpr, .. } = self.signatures[function].clone();
        let mut passed = Vec::from_iter(typed.into_iter().map(|(_, expr)| expr));
        if let Some(owner) = owner {
            let object =
                object.or(self.body.object.clone()).filter(|object| object.ty.kind == Kind::Struct(owner));
            passed.insert(
                0,
                object
                    .ok_or_else(|| Error::new("type", "this method needs an object to be called on", site))?
                    .expr,
            );
        }
        if self.signatures[function].returns_struct() {
            let room = self.add_slot("".into(), &result, site)?;
            passed.insert(0, room.clone());
            let call = Expr { node: Node::Call(function, passed), site };
            return Ok(Operand::value(Expr { node: Node::Sequence(vec![call, room]), site }, result));
        }
        let known = (is_constexpr && result.arithmetic().is_some())
            .then(|| self.constant_call(function, &passed))
            .transpose()?
            .flatten();
        let call = Expr { node: known.map_or(Node::Call(function, passed), Node::Constant), site };
        Ok(if result.is_reference() {
            Operand::at(call, result.referred().clone())
        } else {
            Operand::value(call, result)
        })
    }

    pub(super) fn launch_configuration(&mut self) -> Fallible<[Expr; 3]> {
        let site = self.advance().site;
        let mut given = Vec::new();
        while given.is_empty() || self.accept(",") {
            given.push(self.with_angle(Angle::EndsLaunch, Self::assignment)?);
        }
        (0..3).try_for_each(|_| self.expect(">"))?;
        if !(2..=4).contains(&given.len()) {
            return Err(Error::new(
                "syntax",
                "a launch takes a grid and a block, and perhaps shared bytes and a stream",
                site,
            ));
        }
        let (mut given, dim3) = (given.into_iter(), self.runtime_type("dim3"));
        let mut next =
            |ty: &Type| self.converted(given.next().unwrap_or(Operand::constant(Scalar::U64, 0, site)), ty);
        Ok([next(&dim3)?, next(&dim3)?, next(&Scalar::U64.into())?])
    }

    pub(super) fn launch(
        &mut self,
        kernel: FunctionId,
        configuration: [Expr; 3],
        arguments: Vec<Operand>,
        site: Site,
    ) -> Fallible<Operand> {
        if !self.signatures[kernel].is_kernel {
            return Err(Error::new(
                "wrong-side",
                format!(
                    "`{}` is not `__global__`, and cannot be launched",
                    self.program.functions[kernel].name
                ),
                site,
            ));
        } else if self.body.is_function && !self.signatures[self.body.id].runs_on_host {
            return Err(Error::unsupported("launches from device code", site));
        }
        self.pending.push((kernel, site));
        let arguments = self.passed(kernel, arguments, site)?.into_iter().map(|(_, expr)| expr).collect();
        Ok(Operand::value(
            Expr { node: Node::Launch(Box::new(Launch { kernel, configuration, arguments })), site },
            Type::default(),
        ))
    }

    /// Makes a temporary of a type, as `float4{1, 2, 3, 4}` and `dim3(8, 8)` do.
    pub(super) fn temporary(&mut self, ty: &Type, initialiser: Initialiser, site: Site) -> Fallible<Operand> {
        let (room, mut steps) = (self.add_slot("".into(), ty, site)?, Vec::new());
        self.initialise(&room, ty, Some(initialiser), &mut steps)?;
        steps.push(room);
        Ok(Operand {
            has_address: !ty.is_aggregate(),
            ..Operand::value(Expr { node: Node::Sequence(steps), site }, ty.clone())
        })
    }
}

/// The call of a function that the simulator supplies.
fn builtin(name: &str, arguments: Vec<(Scalar, Expr)>, mut result: Type, site: Site) -> Fallible<Operand> {
    let expr = match (&arguments[..], Unary::named(name), Binary::written_as(name)) {
        ([(scalar, only)], Some(op), _) => {
            Expr::unary(op, *scalar, only.clone(), site).convert(*scalar, result.scalar())
        }
        ([(left_type, left), (right_type, right)], _, Some(op)) => {
            let scalar = left_type.common(*right_type);
            result = scalar.into();
            Expr::binary(
                op,
                scalar,
                left.clone().convert(*left_type, scalar),
                right.clone().convert(*right_type, scalar),
                site,
            )
        }
        // It reads the same bits as another type.
        ([(_, only)], ..) if name == "bits" => only.clone(),
        _ => {
            let builtin = Builtin::named(name)
                .ok_or_else(|| Error::new("unknown-name", format!("the simulator has no `{name}`"), site))?;
            if result.is_aggregate() {
                return Err(Error::unsupported("shuffles of structs", site));
            }
            Expr { node: Node::Builtin(builtin, arguments), site }
        }
    };
    Ok(Operand::value(expr, result))
}
