//! Reads the operands of expressions: literals, names, casts, and what follows or precedes them.

use super::calls::Callee;
use super::initialisers::Initialiser;
use super::names::Entity;
use super::types::{Kind, Type};
use super::{Angle, Operand, Parser};
use crate::token::{self, integer, unescape};
use crate::{Builtin, Error, Expr, Fallible, HostCall, Node, Scalar, Site};

const CASTS: [&str; 3] = ["static_cast", "reinterpret_cast", "const_cast"];
/// The most members, indices and calls that may follow one operand.
const LONGEST_CHAIN: usize = 32;

impl Parser {
    /// Reads an operand, with the operators that stand before and after it.
    pub(super) fn unary(&mut self) -> Fallible<Operand> {
        self.nested(|this| {
            let (site, word) = (this.site(), this.peek().text.clone());
            match &*word {
                "-" | "+" | "!" | "~" | "*" | "&" | "++" | "--" => {
                    this.advance();
                    let operand = this.unary()?;
                    this.prefix(&word, operand, site)
                }
                "sizeof" | "alignof" => {
                    this.advance();
                    let ty =
                        this.bracketed_type().map_or_else(|| this.unary().map(|operand| operand.ty), Ok)?;
                    let (size, alignment) = this.measure(ty.referred(), site)?;
                    Ok(Operand::constant(
                        Scalar::U64,
                        if *word == *"sizeof" { size } else { alignment }.into(),
                        site,
                    ))
                }
                "new" => this.allocation(),
                "delete" => this.deletion(),
                _ => match this.bracketed_type() {
                    Some(ty) if this.is("{") => {
                        this.initialiser().and_then(|list| this.temporary(&ty, list, site))
                    }
                    Some(ty) => this.unary().and_then(|operand| this.cast(operand, ty, site)),
                    None => this.primary().and_then(|operand| this.postfix(operand)),
                },
            }
        })
    }

    /// Reads a type in round brackets, if that is what comes next.
    fn bracketed_type(&mut self) -> Option<Type> {
        let start = self.at;
        let found = (self.accept("(") && self.is_at_type())
            .then(|| self.with_angle(Angle::Compares, Self::type_name).ok())
            .flatten();
        let found = found.filter(|_| self.accept(")"));
        if found.is_none() {
            self.at = start;
        }
        found
    }

    fn primary(&mut self) -> Fallible<Operand> {
        let (site, word) = (self.site(), self.peek().text.clone());
        let operand = match (self.peek().kind, &*word) {
            (token::Kind::Number, _) => number(&word, site)?,
            (token::Kind::Character, _) => Operand::constant(
                Scalar::I8,
                Scalar::I8.held(unescape(&word).first().map_or(0, |&byte| byte.into())),
                site,
            ),
            (token::Kind::String, _) => {
                let mut bytes = Vec::new();
                while self.peek().kind == token::Kind::String {
                    bytes.extend(unescape(&self.advance().text));
                }
                return self.string(bytes, site);
            }
            (_, "true" | "false") => Operand::constant(Scalar::Bool, (*word == *"true").into(), site),
            (_, "nullptr") => Operand::value(Expr::constant(0, site), Type::default().pointer()),
            (_, "__func__" | "__FUNCTION__") if self.body.is_function => {
                self.string(self.program.functions[self.body.id].name.clone().into(), site)?
            }
            (_, "this") if let Some(object) = self.body.object.clone() => {
                Operand::value(object.expr, object.ty.pointer())
            }
            (_, "(") => return self.bracketed(Self::expression),
            (_, "[") => return Err(Error::unsupported("lambdas", site)),
            (_, cast) if CASTS.contains(&cast) => {
                self.advance();
                self.expect("<")?;
                let ty = self.with_angle(Angle::EndsTemplate, Self::type_name)?;
                self.expect(">")?;
                return self.bracketed(Self::expression).and_then(|operand| self.cast(operand, ty, site));
            }
            _ if self.is_at_type() => return self.constructed(),
            (token::Kind::Name, _) | (_, "::") => return self.named(),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(operand)
    }

    /// Reads a type that is used like a function, as in `float(n)` or `dim3(8, 8)`.
    fn constructed(&mut self) -> Fallible<Operand> {
        let (site, ty) = (self.site(), self.specifiers(None)?.ty);
        if !self.is("(") && !self.is("{") {
            return Err(Error::new(
                "syntax",
                format!("expected an expression, but found the type `{}`", self.spell(&ty)),
                site,
            ));
        }
        match self.optional_initialiser()? {
            Some(Initialiser::Arguments(mut only)) if only.len() == 1 => self.cast(only.remove(0), ty, site),
            Some(Initialiser::Arguments(none)) if none.is_empty() && !ty.is_aggregate() => {
                Ok(Operand::value(Expr::constant(0, site), ty))
            }
            initialiser => {
                self.temporary(&ty, initialiser.unwrap_or(Initialiser::Arguments(Vec::new())), site)
            }
        }
    }

    fn named(&mut self) -> Fallible<Operand> {
        let site = self.site();
        match self.qualified_name()? {
            (Entity::Value(Operand { expr: Expr { node: Node::Slot(_), .. }, known, ty, .. }), name)
                if !self.body.is_function =>
            {
                // This is the initialiser of a static variable, which runs before any function does.
                let constant = known.map(|bits| Operand::value(Expr::constant(bits, site), ty));
                constant.ok_or_else(|| {
                    Error::new(
                        Error::UNSUPPORTED,
                        format!("a static variable cannot start from `{name}`, which is not a constant"),
                        site,
                    )
                })
            }
            (Entity::Value(value), _) => {
                Ok(Operand { expr: Expr { site, ..value.expr }, ..value }.followed())
            }
            (Entity::Functions(overloads), _) => self.use_function(Callee::plain(overloads, None, site)),
            (Entity::Field(_), name) if let Some(object) = self.body.object.clone() => {
                self.member_of(object, &name, site)
            }
            (Entity::Coordinates(first), name) => self.coordinate(first, &name, site),
            (_, name) => Err(Error::new("type", format!("`{name}` is not a value"), site)),
        }
    }

    fn coordinate(&mut self, first: u8, name: &str, site: Site) -> Fallible<Operand> {
        if !self.body.is_function || !self.signatures[self.body.id].runs_on_device {
            return Err(Error::new("wrong-side", format!("`{name}` exists only in device code"), site)
                .hint("Mark the function `__global__` or `__device__`."));
        }
        let along = |axis: u8| {
            Operand::value(
                Expr { node: Node::Builtin(Builtin::Coordinate(first + axis), Vec::new()), site },
                Scalar::U32.into(),
            )
        };
        if !self.accept(".") {
            return self.temporary(
                &self.runtime_type("dim3"),
                Initialiser::Arguments((0..3).map(along).collect()),
                site,
            );
        }
        let axis = (0..).zip(["x", "y", "z"]).find(|(_, axis)| self.accept(axis));
        axis.map(|(axis, _)| along(axis)).ok_or_else(|| self.unexpected("`x`, `y` or `z`"))
    }

    fn member_of(&mut self, object: Operand, name: &str, site: Site) -> Fallible<Operand> {
        let Kind::Struct(index) = object.ty.kind else {
            let error = Error::new(
                "type",
                format!("`{}` is not a struct, and has no `{name}`", self.spell(&object.ty)),
                site,
            );
            return Err(if object.ty.pointee().is_some() {
                error.hint("Use `->` on a pointer.")
            } else {
                error
            });
        };
        match self.member(self.structs[index].scope, name).cloned() {
            Some(Entity::Field(field)) => Ok(self.field_of(object, index, field, site)),
            Some(Entity::Functions(overloads)) => {
                self.use_function(Callee::plain(overloads, Some(object), site))
            }
            Some(Entity::Value(value)) => Ok(value),
            _ => Err(Error::new(
                "unknown-name",
                format!("`{}` has no member `{name}`", self.structs[index].name),
                site,
            )),
        }
    }

    fn postfix(&mut self, mut operand: Operand) -> Fallible<Operand> {
        for _ in 0..LONGEST_CHAIN {
            let (site, word) = (self.site(), self.peek().text.clone());
            operand = match (&*word, operand.ty.kind.clone()) {
                ("(", Kind::Function(function)) => {
                    self.arguments().and_then(|arguments| self.call(function, None, arguments, site))?
                }
                ("<<<", Kind::Function(kernel)) => {
                    let (configuration, arguments) = (self.launch_configuration()?, self.arguments()?);
                    self.launch(kernel, configuration, arguments, site)?
                }
                ("(", Kind::Struct(_)) => self.member_of(operand, "operator()", site)?,
                ("[", _) => {
                    self.advance();
                    let index = self.with_angle(Angle::Compares, Self::expression)?;
                    self.expect("]")?;
                    self.subscript(operand, index, site)?
                }
                ("." | "->", _) => {
                    self.advance();
                    let object = if *word == *"->" { self.prefix("*", operand, site)? } else { operand };
                    self.accept("template");
                    let (site, name) = (self.site(), self.name()?);
                    self.member_of(object, &name, site)?
                }
                ("++" | "--", _) => {
                    self.advance();
                    self.step_after(&word[..1], operand, site)?
                }
                _ => return Ok(operand),
            };
        }
        Err(self.error("limit", "this expression is too long"))
    }

    /// Reads `new T` or `new T[n]`.
    fn allocation(&mut self) -> Fallible<Operand> {
        let site = self.advance().site;
        let base = self.specifiers(None)?.ty;
        let ty = self.pointers(base)?;
        let mut bytes = Operand::constant(Scalar::U64, self.measure(&ty, site)?.0.into(), site);
        if self.accept("[") {
            let count = self.with_angle(Angle::Compares, Self::expression)?;
            self.expect("]")?;
            bytes = self.binary("*", bytes, count, site)?;
        }
        // The host's memory starts as zeros, which is what empty brackets ask for.
        if !matches!(self.optional_initialiser()?, None | Some(Initialiser::Arguments(_) | Initialiser::List(_)) if self.is_after_no_values())
        {
            return Err(Error::unsupported("values after `new`", site));
        }
        let arguments = vec![
            (Scalar::U64, self.converted(bytes, &Scalar::U64.into())?),
            (Scalar::I32, Expr::constant(0, site)),
        ];
        Ok(Operand::value(
            Expr { node: Node::Builtin(Builtin::Host(HostCall::Allocate), arguments), site },
            ty.pointer(),
        ))
    }

    /// Whether the last tokens are empty brackets, or no brackets.
    fn is_after_no_values(&self) -> bool {
        let [before, last] = [2, 1].map(|back| &*self.tokens[self.at - back].text);
        matches!((before, last), ("(", ")") | ("{", "}")) || !matches!(last, ")" | "}")
    }

    fn deletion(&mut self) -> Fallible<Operand> {
        let site = self.advance().site;
        if self.accept("[") {
            self.expect("]")?;
        }
        let pointer = self.unary()?;
        let any_pointer = Type { is_const: true, ..Type::default() }.pointer();
        let arguments = vec![
            (Scalar::U64, self.converted(pointer, &any_pointer)?),
            (Scalar::I32, Expr::constant(0, site)),
        ];
        Ok(Operand::value(
            Expr { node: Node::Builtin(Builtin::Host(HostCall::Release), arguments), site },
            Type::default(),
        ))
    }
}

fn number(text: &str, site: Site) -> Fallible<Operand> {
    if let Some((value, suffix)) = integer(text) {
        let is_decimal = !text.starts_with('0');
        let allows = |scalar: &Scalar| {
            let fits = value
                .checked_ilog2()
                .is_none_or(|bit| bit + u32::from(scalar.is_signed()) < 8 * scalar.size());
            let has_sign =
                if suffix.contains('u') { !scalar.is_signed() } else { scalar.is_signed() || !is_decimal };
            fits && has_sign && (scalar.is_wide() || !suffix.contains('l'))
        };
        let scalar = [Scalar::I32, Scalar::U32, Scalar::I64].into_iter().find(allows).unwrap_or(Scalar::U64);
        return Ok(Operand::constant(scalar, value, site));
    }
    let digits = text.replace('\'', "");
    let bits = match digits.strip_suffix(['f', 'F']) {
        Some(single) => single.parse::<f32>().ok().map(|value| (Scalar::F32, value.to_bits().into())),
        None => digits
            .trim_end_matches(['l', 'L'])
            .parse::<f64>()
            .ok()
            .map(|value| (Scalar::F64, value.to_bits())),
    };
    let (scalar, bits) = bits
        .filter(|_| digits.contains(['.', 'e', 'E']))
        .ok_or_else(|| Error::new("syntax", format!("`{text}` is not a number"), site))?;
    Ok(Operand::constant(scalar, bits, site))
}
