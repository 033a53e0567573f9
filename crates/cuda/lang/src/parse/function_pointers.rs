//! Pointers to functions. A call through one goes to a function that compares it with each that it may be.

use std::rc::Rc;

use cyclelab_source::words::count;

use super::Parser;
use super::operand::Operand;
use super::signatures::{Sides, Signature};
use super::types::{Declarator, Kind, Prototype, Type};
use crate::{
    Access, Binary, Builtin, Error, Expr, Fallible, FunctionId, Launch, Node, Scalar, Site, Statement,
};

/// The function that one call or launch through a pointer goes to. Its first argument is that pointer.
pub(super) struct Dispatcher {
    function: FunctionId,
    prototype: Rc<Prototype>,
    is_launch: bool,
    /// The function that makes the call, which tells on which side it is made.
    caller: Option<FunctionId>,
}

impl Parser {
    pub(super) fn pointer_to(&mut self, function: FunctionId, site: Site) -> Fallible<Operand> {
        if self.signatures[function].builtin.is_some() || self.signatures[function].object.is_some() {
            let name = &self.program.functions[function].name;
            let error = Error::unsupported("pointers to methods and to the GPU's own functions", site);
            return Err(error.hint(format!("To call `{name}`, put brackets after it.")));
        } else if self.signatures[function].result.kind == Kind::Auto {
            self.read_function(function, site)?;
        }
        self.need(function, site);
        let ty = self.type_of(&self.signatures[function].clone())?;
        self.pointed_to.insert(function, ty.clone());
        Ok(Operand::value(Expr::constant(function as u64, site), ty.pointer()))
    }

    /// Reads the call or the launch that follows a pointer to a function.
    pub(super) fn use_pointer(&mut self, pointer: Operand, prototype: Rc<Prototype>) -> Fallible<Operand> {
        let configuration = self.is("<<<").then(|| self.launch_configuration()).transpose()?;
        let (arguments, pointer) = (self.arguments()?, pointer.loaded());
        let site = pointer.expr.site;
        let is_exact = |function: &FunctionId| {
            self.pointed_to.get(function).is_some_and(|ty| Some(ty) == pointer.ty.pointee())
        };
        match (pointer.expr.as_constant().map(|bits| bits as FunctionId).filter(is_exact), configuration) {
            (Some(kernel), Some(configuration)) => self.launch(kernel, configuration, arguments, site),
            (Some(function), None) => self.call(function, None, arguments, site),
            (None, _) if arguments.len() != prototype.parameters.len() => {
                let wanted = count(prototype.parameters.len(), "argument");
                Err(error!(site, "no-overload", "this function takes {wanted}, not {}", arguments.len()))
            }
            (None, configuration) => {
                let is_launch = configuration.is_some();
                let leading =
                    Vec::from_iter([pointer].into_iter().chain(configuration.into_iter().flatten()));
                let function = self.add_dispatcher(&leading, prototype, is_launch)?;
                self.call(function, None, leading.into_iter().chain(arguments).collect(), site)
            }
        }
    }

    fn add_dispatcher(
        &mut self,
        leading: &[Operand],
        prototype: Rc<Prototype>,
        is_launch: bool,
    ) -> Fallible<FunctionId> {
        let types = leading.iter().map(|operand| &operand.ty).chain(&prototype.parameters);
        let parameters = Vec::from_iter(types.map(|ty| Declarator::unnamed(ty.clone(), Site::default())));
        let signature = Signature {
            result: prototype.result.clone(),
            defaults: vec![None; parameters.len()],
            parameters,
            sides: Sides::BOTH,
            is_read: true,
            ..Signature::default()
        };
        let function = self.add_function(prototype.spelling.clone(), Site::default(), signature)?;
        let caller = self.body.is_function.then_some(self.body.id);
        self.dispatchers.push(Dispatcher { function, prototype, is_launch, caller });
        Ok(function)
    }

    /// Gives each dispatcher its body, once every function whose address is taken is known.
    pub(super) fn write_dispatchers(&mut self) -> Fallible {
        for dispatcher in std::mem::take(&mut self.dispatchers) {
            let (statements, body) = self
                .in_new_body(Some(dispatcher.function), Site::default(), |this| this.dispatch(&dispatcher));
            self.set_body(dispatcher.function, vec![Statement::Labelled(0, statements?)], *body);
        }
        Ok(())
    }

    fn dispatch(&mut self, dispatcher: &Dispatcher) -> Fallible<Vec<Statement>> {
        let (signature, site) = (self.signatures[dispatcher.function].clone(), Site::default());
        let arrived = self.add_parameters(&signature, site)?.into_iter();
        let mut passed = Vec::from_iter(arrived.map(|(place, _)| place.expr.load(place.ty.access())));
        let pointer = passed.remove(signature.returns_struct().into());
        let gives_number = signature.result.kind != Kind::Void && !signature.returns_struct();
        self.body.result =
            gives_number.then(|| self.add_slot("".into(), &signature.result, site)).transpose()?;

        let mut statements = Vec::new();
        for target in self.targets(dispatcher)? {
            self.spend(passed.len() + 4)?;
            let node = match (passed.split_first_chunk().filter(|_| dispatcher.is_launch), &self.body.result)
            {
                (Some((configuration, arguments)), _) => Node::Launch(Box::new(Launch {
                    kernel: target,
                    configuration: configuration.clone(),
                    arguments: arguments.to_vec(),
                })),
                (None, Some(result)) => {
                    let access = Access { scalar: signature.result.scalar(), is_volatile: false };
                    result.clone().store(access, Expr { node: Node::Call(target, passed.clone()), site }).node
                }
                (None, None) => Node::Call(target, passed.clone()),
            };
            let address = Expr::constant(target as u64, site);
            let is_meant = Expr::binary(Binary::Eq, Scalar::U64, pointer.clone(), address, site);
            let then = vec![Statement::Evaluate(Expr { node, site }), Statement::Leave(0, site)];
            statements.push(Statement::If(is_meant, then, Vec::new()));
        }
        let wanted = if dispatcher.is_launch { "a kernel" } else { "a function that this side can call" };
        let text = self.string(format!("the pointer is to {wanted}").into(), site)?.expr;
        let node = Node::Builtin(Builtin::Fail, vec![(Scalar::U64, text)]);
        statements.push(Statement::Evaluate(Expr { node, site }));
        Ok(statements)
    }

    /// The functions that a dispatcher's pointer may be to.
    fn targets(&mut self, dispatcher: &Dispatcher) -> Fallible<Vec<FunctionId>> {
        self.spend(self.pointed_to.len() / 4)?;
        let wanted = Type::from(Kind::Function(dispatcher.prototype.clone()));
        let caller = dispatcher.caller.map_or(Sides::HOST, |caller| self.signatures[caller].sides);
        let fits = |&(&target, ty): &(&FunctionId, &Type)| {
            let Signature { is_kernel, sides, .. } = self.signatures[target];
            *ty == wanted && is_kernel == dispatcher.is_launch && (is_kernel || caller.overlaps(sides))
        };
        Ok(self.pointed_to.iter().filter(fits).map(|(&target, _)| target).collect())
    }
}
