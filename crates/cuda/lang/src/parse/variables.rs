//! Reads the definitions of variables, and gives each its place.

use std::rc::Rc;

use super::Parser;
use super::initialisers::Initialiser;
use super::names::Entity;
use super::operand::Operand;
use super::specifiers::Specifiers;
use super::types::{Declarator, Kind, Type};
use crate::{Address, Error, Expr, Fallible, Global, Node, Scalar, Site, Space, Statement};

impl Parser {
    /// Reads the rest of a variable's definition. If it is local, the steps that initialise it are added.
    pub(super) fn variable(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let alignment = specifiers.alignment.max(self.attributes()?);
        let is_const = specifiers.has("constexpr") || declarator.ty.is_const;
        let space = match () {
            () if specifiers.has("__shared__") => Space::Shared,
            () if specifiers.has("__constant__") => Space::Constant,
            () if specifiers.has("__managed__") => Space::Managed,
            () if specifiers.has("__device__") => Space::Device,
            () if is_const || declarator.ty.innermost().is_const => Space::Literal,
            // A kernel's static variable lies in global memory.
            () if self.is_on_device_only() => Space::Device,
            () => Space::Host,
        };
        declarator.ty = declarator.ty.qualified_like(&Type { is_const, ..Type::default() });
        let is_bare = self.is(",") || self.is(";");
        let is_dynamic = matches!(declarator.ty.kind, Kind::Array(_, 0)) && is_bare;
        let misplaced =
            |message: &str, hint: &str| Err(Error::new("type", message, declarator.site).hint(hint));
        match space {
            Space::Shared if !is_bare => {
                return misplaced(
                    "a `__shared__` variable cannot have an initialiser",
                    "Let a thread write it, and then call `__syncthreads()`.",
                );
            }
            Space::Shared if self.is_on_host_only() => {
                return misplaced(
                    "a host function cannot have a `__shared__` variable",
                    "Mark the function `__global__` or `__device__`.",
                );
            }
            Space::Shared if is_dynamic != specifiers.has("extern") => {
                return misplaced(
                    "a `__shared__` array either has a length, or is `extern` and has none",
                    "For a size that the launch gives, write `extern __shared__ float name[];`.",
                );
            }
            Space::Shared => {}
            _ if specifiers.has("extern") && is_bare => return Ok(()),
            _ if is_dynamic => {
                return misplaced("this array needs a length", "Put a constant in its brackets.");
            }
            Space::Constant | Space::Managed if self.body.is_function && !specifiers.has("static") => {
                return misplaced(
                    "this kind of variable cannot be declared inside a function",
                    "Move it above the function.",
                );
            }
            _ if self.body.is_function && !specifiers.has("static") => {
                return self.define_variable(declarator, None, steps);
            }
            _ => {}
        }
        // Its first value is worked out before the program starts, by a function of its own.
        let mut own_steps = Vec::new();
        let (defined, body) = self.in_new_body(None, declarator.site, |this| {
            this.define_variable(declarator, Some((space, alignment)), &mut own_steps)
        });
        defined?;
        if space != Space::Shared && !own_steps.is_empty() {
            let function =
                self.add_initialiser(own_steps.into_iter().map(Statement::Evaluate).collect(), *body)?;
            let call = Expr { node: Node::Call(function, Vec::new()), site: Site::default() };
            self.initialisers.push(Statement::Evaluate(call));
        }
        Ok(())
    }

    /// Reads a variable's initialiser, and declares it. With a space and an alignment it is a global.
    fn define_variable(
        &mut self,
        Declarator { name, mut ty, site }: Declarator,
        global: Option<(Space, u32)>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let mut inner = &ty;
        while let Kind::Pointer(next) | Kind::Reference(next) = &inner.kind {
            inner = next;
        }
        // A variable whose type is settled is known to its own initialiser, as in `p = malloc(sizeof *p)`.
        let is_settled = !matches!(inner.kind, Kind::Auto | Kind::Array(_, 0)) && !ty.is_reference();
        let mut initialiser = None;
        if !is_settled {
            initialiser = self.optional_initialiser()?;
            ty = self.completed(ty, initialiser.as_ref(), site)?;
        }
        let (address, body) = match global {
            Some((space, alignment)) => (self.add_global(name.clone(), space, &ty, alignment, site)?, None),
            None => (self.add_slot(name.clone(), &ty, site)?, Some(self.body.number)),
        };
        let entity = |variable| match body {
            Some(body) => Entity::Local(body, variable),
            None => Entity::Value(variable),
        };
        self.declare(name.clone(), entity(Operand::at(address.clone(), ty.clone())), site)?;
        if is_settled {
            initialiser = self.optional_initialiser()?;
        }
        let variable = self.initialised(address, ty, initialiser, steps)?;
        self.scopes[self.scope].names.insert(name, entity(variable));
        Ok(())
    }

    /// Declares a variable in a new slot, and adds the steps that initialise it.
    pub(super) fn define_local(
        &mut self,
        Declarator { name, ty, site }: Declarator,
        initialiser: Option<Initialiser>,
        steps: &mut Vec<Expr>,
    ) -> Fallible {
        let ty = self.completed(ty, initialiser.as_ref(), site)?;
        let address = self.add_slot(name.clone(), &ty, site)?;
        let variable = self.initialised(address, ty, initialiser, steps)?;
        self.declare(name, Entity::Local(self.body.number, variable), site)
    }

    /// Adds the steps that initialise the variable at an address, and gives that variable.
    pub(super) fn initialised(
        &mut self,
        address: Expr,
        ty: Type,
        initialiser: Option<Initialiser>,
        steps: &mut Vec<Expr>,
    ) -> Fallible<Operand> {
        let first_step = steps.len();
        self.initialise(&address, &ty, initialiser, steps)?;
        let is_fixed = ty.is_const && !ty.is_volatile && !ty.is_aggregate() && !ty.is_reference();
        if ty.innermost().is_const && !ty.innermost().is_volatile && ty.is_aggregate() {
            self.note_known_parts(&address, &steps[first_step..]);
        }
        let known = match &steps[first_step..] {
            [Expr { node: Node::Store(_, operands), .. }] if is_fixed => operands[1].as_constant(),
            _ => None,
        };
        Ok(Operand { known, ..Operand::at(address, ty) })
    }

    /// The type of a variable once its initialiser has settled `auto`, or an array's length.
    pub(super) fn completed(
        &mut self,
        ty: Type,
        initialiser: Option<&Initialiser>,
        site: Site,
    ) -> Fallible<Type> {
        let only = initialiser.and_then(Initialiser::only_value);
        let completed = match (&ty.kind, initialiser, only) {
            (Kind::Array(element, 0), _, Some(value))
                if let (Kind::Scalar(_), Kind::Array(_, length)) = (&element.kind, &value.ty.kind) =>
            {
                Kind::Array(element.clone(), *length).into()
            }
            (Kind::Array(element, 0), Some(Initialiser::List(items)), _) if !items.is_empty() => {
                // The elements may go without braces of their own.
                let is_flat =
                    matches!(&items[0], Initialiser::Value(first) if self.is_filled_by_parts(element, first));
                let parts = if is_flat {
                    self.layout(element, site)?.numbers.as_ref().map_or(usize::MAX, Vec::len)
                } else {
                    1
                };
                Kind::Array(element.clone(), items.len().div_ceil(parts.max(1)) as u32).into()
            }
            (Kind::Array(_, 0), Some(_), _) => {
                bail!(site, "type", "this array needs a length, or values in braces");
            }
            (Kind::Auto, _, Some(value)) => value.ty.decayed().qualified_like(&ty),
            (Kind::Pointer(inner), _, Some(value))
                if inner.kind == Kind::Auto
                    && let Some(pointee) = value.ty.decayed().pointee() =>
            {
                Type { kind: Kind::Pointer(pointee.qualified_like(inner).into()), ..ty }
            }
            (Kind::Reference(inner), _, Some(value)) if inner.kind == Kind::Auto => {
                Type { kind: Kind::Reference(value.ty.qualified_like(inner).into()), ..ty }
            }
            (Kind::Reference(_), None, _) => bail!(site, "type", "a reference needs an initialiser"),
            _ => ty,
        };
        self.check_depth(&completed, site).map(|()| completed)
    }

    /// Adds a variable with a fixed address, and gives that address.
    fn add_global(
        &mut self,
        name: Rc<str>,
        space: Space,
        ty: &Type,
        alignment: u32,
        site: Site,
    ) -> Fallible<Expr> {
        let (size, own_alignment) = self.measure(ty, site)?;
        let alignment = alignment.max(own_alignment);
        self.program.globals.push(Global { name, site, space, size, alignment, bytes: Vec::new() });
        Ok(Expr { node: Node::Constant(Address::of_global(self.program.globals.len() - 1)), site })
    }

    pub(super) fn string(&mut self, mut bytes: Vec<u8>, site: Site) -> Fallible<Operand> {
        bytes.push(0);
        self.spend(bytes.len() / 16)?;
        let ty = Kind::Array(Type { is_const: true, ..Scalar::I8.into() }.into(), bytes.len() as u32).into();
        let address = self.add_global("".into(), Space::Literal, &ty, 1, site)?;
        if let Some(global) = self.program.globals.last_mut() {
            global.bytes = bytes;
        }
        Ok(Operand::at(address, ty))
    }
}
