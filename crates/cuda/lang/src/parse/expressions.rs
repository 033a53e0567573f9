//! Reads the operands of expressions: names, casts, and what follows or precedes them.

use super::initialisers::Initialiser;
use super::names::Entity;
use super::operand::Operand;
use super::signatures::Callee;
use super::specifiers::is_keyword;
use super::types::{Kind, Type};
use super::{Angle, Parser};
use crate::token;
use crate::{Builtin, Error, Expr, Fallible, Node, Scalar, Site};

pub(super) const CASTS: [&str; 3] = ["static_cast", "reinterpret_cast", "const_cast"];
/// The most members, indices and calls that may follow one operand.
const LONGEST_CHAIN: usize = 32;

impl Parser {
    /// Reads an operand, with the operators that stand before and after it.
    pub(super) fn unary(&mut self) -> Fallible<Operand> {
        self.nested(|this| match &*this.peek().text {
            "-" | "+" | "!" | "~" | "*" | "&" | "++" | "--" => this.prefixed(),
            "sizeof" | "alignof" | "__alignof__" => this.measurement(),
            "new" => this.nested(Self::allocation),
            "delete" => this.deletion(),
            "throw" => this.throw(),
            "(" => this.cast_or_group(),
            _ => this.primary().and_then(|operand| this.postfix(operand)),
        })
    }

    fn prefixed(&mut self) -> Fallible<Operand> {
        let sign = self.advance();
        let operand = self.unary()?;
        self.prefix(&sign.text, operand, sign.site)
    }

    fn measurement(&mut self) -> Fallible<Operand> {
        let word = self.advance();
        if self.is("...") {
            return self.pack_length().map(|length| Operand::size_t(length as u64, word.site));
        }
        let ty = match self.bracketed_type()? {
            Some(ty) => ty,
            None => {
                let operand = self.unary()?;
                if let Some(size) = self.varying_size(&operand).filter(|_| word.is("sizeof")) {
                    return Ok(size);
                }
                operand.ty
            }
        };
        if let Kind::Array(_, 0) = ty.kind {
            bail!(word.site, "type", "the length of this array is not known here");
        }
        let (size, alignment) = self.measure(ty.referred(), word.site)?;
        Ok(Operand::size_t(if word.is("sizeof") { size } else { alignment }.into(), word.site))
    }

    /// Reads a `throw`. There is no `catch`, so it ends the program.
    fn throw(&mut self) -> Fallible<Operand> {
        let site = self.advance().site;
        let thrown = self.assignment()?;
        self.call_runtime("__throw", vec![thrown], site)
    }

    fn cast_or_group(&mut self) -> Fallible<Operand> {
        let site = self.site();
        let operand = match self.bracketed_type()? {
            Some(ty) if self.is("{") => {
                self.initialiser().and_then(|list| self.temporary(&ty, list, site))?
            }
            Some(ty) => return self.unary().and_then(|operand| self.cast(operand, ty, site)),
            None if self.ahead(1).is("{") => {
                return Err(Error::unsupported("statements inside an expression", site));
            }
            None => self.bracketed(Self::expression)?,
        };
        self.postfix(operand)
    }

    fn primary(&mut self) -> Fallible<Operand> {
        let (site, word) = (self.site(), self.peek().text.clone());
        let operand = match (self.peek().kind, &*word) {
            (token::Kind::Number | token::Kind::Character | token::Kind::String, _) => return self.literal(),
            (_, "true" | "false") => Operand::constant(Scalar::Bool, (*word == *"true").into(), site),
            (_, "nullptr") => Operand::value(Expr::constant(0, site), Type::default().pointer()),
            (_, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") if self.body.is_function => {
                self.string(self.program.functions[self.body.id].name.clone().into(), site)?
            }
            (_, "this") => self.this()?,
            (_, "[") => return self.lambda(),
            (_, cast) if CASTS.contains(&cast) => return self.named_cast(),
            _ if self.is_at_type()? => return self.constructed(),
            (token::Kind::Name, _) | (_, "::") if !is_keyword(&word) => return self.named(),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(operand)
    }

    fn this(&self) -> Fallible<Operand> {
        let object = self
            .body
            .object
            .clone()
            .ok_or_else(|| error!(self.site(), "type", "`this` exists only in a method"))?;
        if self.is_closure(&object.ty) {
            return Err(self.unsupported("lambdas that name `this`"));
        }
        Ok(Operand::value(Expr { site: self.site(), ..object.expr }, object.ty.pointer()))
    }

    fn named_cast(&mut self) -> Fallible<Operand> {
        let site = self.advance().site;
        self.expect("<")?;
        let ty = self.with_angle(Angle::EndsTemplate, Self::type_name)?;
        self.expect(">")?;
        self.bracketed(Self::expression).and_then(|operand| self.cast(operand, ty, site))
    }

    /// Reads a type that is used like a function, as in `float(n)` or `dim3(8, 8)`.
    fn constructed(&mut self) -> Fallible<Operand> {
        let (site, ty) = (self.site(), self.specifiers(None)?.ty);
        if !self.is("(") && !self.is("{") {
            bail!(site, "syntax", "expected an expression, but found the type `{}`", self.spell(&ty));
        }
        let values = match self.optional_initialiser()? {
            Some(Initialiser::Arguments(values)) if values.len() == 1 || !ty.is_aggregate() => {
                values.into_iter().map(Initialiser::Value).collect()
            }
            Some(Initialiser::List(values)) if !ty.is_aggregate() => Vec::from(values),
            initialiser => {
                return self.temporary(&ty, initialiser.unwrap_or(Initialiser::Arguments(Vec::new())), site);
            }
        };
        let mut values = values.into_iter();
        match (values.next(), values.next()) {
            (None, _) => self.cast(Operand::int(0, site), ty, site),
            (Some(Initialiser::Value(only)), None) => self.cast(only, ty, site),
            _ => Err(error!(site, "type", "there are too many values for `{}`", self.spell(&ty))),
        }
    }

    pub(super) fn named(&mut self) -> Fallible<Operand> {
        let site = self.site();
        match self.qualified_name()? {
            (Entity::Local(body, variable), name) if body != self.body.number => {
                let constant =
                    variable.known.map(|bits| Operand::value(Expr::constant(bits, site), variable.ty));
                constant.ok_or_else(|| self.out_of_reach(&name, site))
            }
            (Entity::Value(variable) | Entity::Local(_, variable), _) => Ok(variable.named_at(site)),
            (Entity::Functions(overloads), _) => self.use_function(Callee::plain(overloads, None, site)),
            (Entity::Field(field), name) => {
                let object = self.object_with(&field.name).ok_or_else(|| self.out_of_reach(&name, site))?;
                Ok(object.field(&field, site))
            }
            (Entity::Coordinates(first), name) => self.coordinate(first, &name, site),
            (_, name) => Err(error!(site, "type", "`{name}` is not a value")),
        }
    }

    /// `*this`, if it has a field of this name.
    pub(super) fn object_with(&self, name: &str) -> Option<Operand> {
        let object = self.body.object.as_ref()?;
        let member = self.member(self.struct_of(&object.ty)?.scope, name)?;
        matches!(member, Entity::Field(_)).then(|| object.clone())
    }

    /// The error for a variable of another function, or a field of another object.
    fn out_of_reach(&self, name: &str, site: Site) -> Box<Error> {
        if self.body.object.as_ref().is_some_and(|object| self.is_closure(&object.ty)) {
            return error!(site, "type", "this lambda does not capture `{name}`")
                .hint("Start it with `[&]` or `[=]`.");
        }
        let error = error!(site, "type", "`{name}` is not a constant, and cannot be reached from here");
        error.hint_if(!self.body.is_function, "A static variable gets its value before the program starts.")
    }

    fn coordinate(&mut self, first: u8, name: &str, site: Site) -> Fallible<Operand> {
        if !self.body.is_function || self.is_on_host_only() {
            return Err(error!(site, "wrong-side", "`{name}` exists only in device code")
                .hint("Mark the function `__global__` or `__device__`."));
        }
        let along = |axis: u8| {
            let node = Node::Builtin(Builtin::Coordinate(first + axis), Vec::new());
            Operand::value(Expr { node, site }, Scalar::U32.into())
        };
        if !self.accept(".") {
            let ty = self.runtime_type(if name.ends_with("Idx") { "uint3" } else { "dim3" });
            return self.temporary(&ty, Initialiser::Arguments((0..3).map(along).collect()), site);
        }
        let axis = (0..).zip(["x", "y", "z"]).find(|(_, axis)| self.accept(axis));
        axis.map(|(axis, _)| along(axis)).ok_or_else(|| self.unexpected("`x`, `y` or `z`"))
    }

    pub(super) fn member_of(&mut self, object: Operand, name: &str, site: Site) -> Fallible<Operand> {
        let Kind::Struct(index) = object.ty.kind else {
            let error =
                error!(site, "type", "`{}` is not a struct, and has no `{name}`", self.spell(&object.ty));
            return Err(error.hint_if(object.ty.pointee().is_some(), "Use `->` on a pointer."));
        };
        match self.member(self.structs[index].scope, name).cloned() {
            Some(Entity::Field(field)) => Ok(self.with_known_part(object.field(&field, site))),
            Some(Entity::Functions(overloads)) => {
                self.use_function(Callee::plain(overloads, Some(object), site))
            }
            Some(Entity::Value(value)) => Ok(value.named_at(site)),
            _ => Err(self.unknown_member(index, name, site)),
        }
    }

    fn postfix(&mut self, mut operand: Operand) -> Fallible<Operand> {
        for _ in 0..LONGEST_CHAIN {
            let (site, word) = (self.site(), self.peek().text.clone());
            operand = match &*word {
                "(" | "<<<" if let Some(prototype) = operand.ty.decayed().prototype() => {
                    self.use_pointer(operand, prototype.clone())?
                }
                "(" if operand.ty.as_struct().is_some() => {
                    let site = operand.expr.site;
                    self.member_of(operand, "operator()", site)?
                }
                "(" | "<<<" => {
                    bail!(self.site(), "type", "this is a `{}`, and no function", self.spell(&operand.ty));
                }
                "[" => self.indexed(operand)?,
                "." | "->" => self.selected(operand)?,
                "++" | "--" => {
                    self.advance();
                    self.step_after(&word[..1], operand, site)?
                }
                _ => return Ok(operand),
            };
        }
        Err(Error::too_many("members, indices and calls in a row", LONGEST_CHAIN, self.site()))
    }

    fn indexed(&mut self, base: Operand) -> Fallible<Operand> {
        let site = self.advance().site;
        let index = self.nested(|this| this.with_angle(Angle::Compares, Self::expression))?;
        self.expect("]")?;
        self.subscript(base, index, site)
    }

    fn selected(&mut self, operand: Operand) -> Fallible<Operand> {
        let sign = self.advance();
        let object = if sign.is("->") { self.prefix("*", operand, sign.site)? } else { operand };
        self.accept("template");
        let (site, name) = (self.site(), self.name()?);
        self.member_of(object, &name, site)
    }
}
