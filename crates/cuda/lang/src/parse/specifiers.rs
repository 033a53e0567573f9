//! Reads types: the words that a declaration starts with, and the stars and brackets around its name.

use std::rc::Rc;

use super::Parser;
use super::names::Entity;
use super::types::{Kind, MAX_SIZE, Type};
use crate::{Error, Fallible, Scalar, Site, token};

const TYPE_WORDS: [&str; 12] = [
    "void", "auto", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "__half",
];
/// The words that may start a declaration, and say something of it that matters here.
const SPECIFIERS: [&str; 21] = [
    "const",
    "volatile",
    "constexpr",
    "static",
    "extern",
    "typedef",
    "struct",
    "union",
    "enum",
    "typename",
    "decltype",
    "__global__",
    "__device__",
    "__host__",
    "__shared__",
    "__constant__",
    "__managed__",
    "__launch_bounds__",
    "__align__",
    "alignas",
    "__attribute__",
];
/// The words that say nothing that matters here, since every function of a kernel is inlined.
const IGNORED: [&str; 8] = [
    "inline",
    "__inline__",
    "__inline",
    "__forceinline__",
    "__noinline__",
    "register",
    "explicit",
    "mutable",
];
/// The most stars and brackets that one declarator may have.
const MAX_PARTS: usize = 16;

/// What a declaration says before its first name.
#[derive(Clone, Default)]
pub(super) struct Specifiers {
    pub ty: Type,
    /// The words of [`SPECIFIERS`] that it has.
    words: Vec<Rc<str>>,
    pub alignment: u32,
    pub launch_bounds: Option<(u32, u32)>,
}

impl Specifiers {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| **own == *word)
    }
}

/// A name with its type. The name is empty where none is given, as in a cast.
#[derive(Clone)]
pub(super) struct Declarator {
    pub name: Rc<str>,
    pub ty: Type,
    pub site: Site,
}

impl Parser {
    /// Whether a type starts at the next token.
    pub(super) fn is_at_type(&mut self) -> bool {
        let word = &*self.peek().text;
        if [&TYPE_WORDS[..], &SPECIFIERS, &IGNORED].iter().any(|words| words.contains(&word)) {
            return true;
        } else if word != "::"
            && !matches!(
                self.look_up(word),
                Some(Entity::Namespace(_) | Entity::Type(_) | Entity::StructTemplate(_))
            )
        {
            return false;
        }
        matches!(self.elsewhere(self.at, self.scope, Self::qualified_name), Ok((Entity::Type(_), _)))
    }

    /// `constructed` is the name of the struct that is being defined, whose constructors have no type.
    pub(super) fn specifiers(&mut self, constructed: Option<&str>) -> Fallible<Specifiers> {
        let (mut found, mut words, mut named) = (Specifiers::default(), Vec::<Rc<str>>::new(), None);
        loop {
            let word = self.peek().text.clone();
            let has_type = named.is_some() || !words.is_empty();
            if self.is("[") && self.ahead(1).is("[") {
                self.skip_group()?;
            } else if IGNORED.contains(&&*word) {
                self.advance();
            } else if TYPE_WORDS.contains(&&*word) && named.is_none() {
                words.push(self.advance().text);
            } else if SPECIFIERS.contains(&&*word) {
                found.words.push(self.advance().text);
                named = self.specifier_arguments(&word, &mut found)?.or(named);
            } else if !has_type && constructed == Some(&word) && self.ahead(1).is("(") {
                return Ok(found);
            } else if !has_type && (self.peek().kind == token::Kind::Name || self.is("::")) {
                let site = self.site();
                match self.qualified_name()? {
                    (Entity::Type(ty), _) => named = Some(ty),
                    (_, name) => return Err(Error::new("type", format!("`{name}` is not a type"), site)),
                }
            } else if has_type {
                break;
            } else {
                return Err(self.unexpected("a type"));
            }
        }
        let qualifiers =
            Type { is_const: found.has("const"), is_volatile: found.has("volatile"), ..Type::default() };
        found.ty = named.unwrap_or_else(|| built_in_type(&words)).qualified_like(&qualifiers);
        Ok(found)
    }

    /// Reads what follows one of [`SPECIFIERS`], and gives the type if that is one.
    fn specifier_arguments(&mut self, word: &str, found: &mut Specifiers) -> Fallible<Option<Type>> {
        match word {
            "struct" | "union" => return self.nested(|this| this.struct_type(word == "union")).map(Some),
            "enum" => return self.enum_type().map(Some),
            "decltype" => return Ok(Some(self.bracketed(Self::expression)?.ty)),
            "extern" if self.peek().kind == token::Kind::String => _ = self.advance(),
            "__attribute__" => self.skip_group()?,
            "__align__" | "alignas" => found.alignment = self.alignment()?,
            "__launch_bounds__" => {
                self.expect("(")?;
                let bounds = self.list_until(")", |this| this.size("a launch bound"))?;
                found.launch_bounds =
                    bounds.first().map(|&threads| (threads, bounds.get(1).copied().unwrap_or(1)));
            }
            _ => {}
        }
        Ok(None)
    }

    pub(super) fn alignment(&mut self) -> Fallible<u32> {
        let alignment = self.bracketed(|this| this.size("an alignment"))?;
        if alignment.is_power_of_two() && alignment <= 4096 {
            Ok(alignment)
        } else {
            Err(self.error("type", "an alignment must be a power of two, up to 4,096"))
        }
    }

    /// Reads something in round brackets.
    pub(super) fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.expect("(")?;
        let value = self.with_angle(super::Angle::Compares, inside)?;
        self.expect(")").map(|()| value)
    }

    /// Reads a constant that is a size. `what` says which.
    pub(super) fn size(&mut self, what: &str) -> Fallible<u32> {
        let site = self.site();
        let size = u32::try_from(self.constant_integer(what)?).ok().filter(|&size| size <= MAX_SIZE);
        size.ok_or_else(|| Error::new("type", format!("{what} is negative or too large"), site))
    }

    /// Reads a type with no name, as in a cast.
    pub(super) fn type_name(&mut self) -> Fallible<Type> {
        let base = self.specifiers(None)?.ty;
        Ok(self.declarator(base)?.ty)
    }

    /// Reads the stars and ampersands that follow a type.
    pub(super) fn pointers(&mut self, mut ty: Type) -> Fallible<Type> {
        for _ in 0..MAX_PARTS {
            match &*self.peek().text {
                "*" => ty = ty.pointer(),
                "&" | "&&" => ty = Kind::Reference(ty.referred().clone().into()).into(),
                "const" => ty.is_const = true,
                "volatile" => ty.is_volatile = true,
                "__restrict__" | "__restrict" => ty.is_restricted = true,
                _ => return Ok(ty),
            }
            self.advance();
        }
        Err(self.error("limit", "this type has too many parts"))
    }

    pub(super) fn declarator(&mut self, base: Type) -> Fallible<Declarator> {
        let ty = self.pointers(base)?;
        // In `float (*rows)[8]`, what follows the brackets applies first.
        if self.is("(") && (self.ahead(1).is("*") || self.ahead(1).is("&")) {
            let inner = self.at + 1;
            self.skip_group()?;
            if self.is("(") {
                return Err(Error::unsupported("pointers to functions", self.site()));
            }
            let ty = self.array_bounds(ty)?;
            return self.elsewhere(inner, self.scope, |this| this.declarator(ty));
        }
        let site = self.site();
        let name = match self.peek().kind {
            token::Kind::Name if self.is("operator") => self.name().and_then(|_| self.operator_name())?,
            token::Kind::Name => self.name()?,
            _ => "".into(),
        };
        if self.is("::") {
            return Err(Error::unsupported(
                "members that are defined outside their struct or namespace",
                site,
            ));
        }
        Ok(Declarator { name, ty: self.array_bounds(ty)?, site })
    }

    /// The name of an overloaded operator, such as `operator+`, once the word `operator` has been read.
    pub(super) fn operator_name(&mut self) -> Fallible<Rc<str>> {
        if self.peek().kind != token::Kind::Punctuation {
            return Err(Error::unsupported("conversion operators", self.site()));
        }
        let mut name = format!("operator{}", self.advance().text);
        if !self.is("(") {
            name.push_str(&self.advance().text);
        }
        Ok(name.into())
    }

    fn array_bounds(&mut self, element: Type) -> Fallible<Type> {
        let mut lengths = Vec::new();
        while lengths.len() < MAX_PARTS && self.accept("[") {
            lengths.push(if self.is("]") {
                0
            } else {
                self.with_angle(super::Angle::Compares, |this| this.size("an array's length"))?
            });
            self.expect("]")?;
        }
        Ok(lengths
            .into_iter()
            .rev()
            .fold(element, |element, length| Kind::Array(element.into(), length).into()))
    }

    fn enum_type(&mut self) -> Fallible<Type> {
        _ = self.accept("class") || self.accept("struct");
        let (site, mut ty) = (self.site(), Type::from(Scalar::I32));
        let name = (self.peek().kind == token::Kind::Name).then(|| self.advance().text);
        if self.accept(":") {
            ty = self.specifiers(None)?.ty;
        }
        if self.accept("{") {
            name.map(|name| self.declare(name, Entity::Type(ty.clone()), site)).transpose()?;
            let mut next = 0;
            self.list_until("}", |this| {
                let (site, name) = (this.site(), this.name()?);
                let value = if this.accept("=") { this.constant_integer("an enumerator")? } else { next };
                next = value.wrapping_add(1);
                let constant = super::Operand::constant(ty.scalar(), ty.scalar().held(value as u64), site);
                this.declare(name, Entity::Value(constant), site)
            })?;
        }
        Ok(ty)
    }
}

fn built_in_type(words: &[Rc<str>]) -> Type {
    let has = |word: &str| words.iter().any(|own| **own == *word);
    let [signed, unsigned] = match () {
        () if has("void") => return Kind::Void.into(),
        () if has("auto") => return Kind::Auto.into(),
        () if has("bool") => [Scalar::Bool; 2],
        () if has("__half") => [Scalar::F16; 2],
        () if has("float") => [Scalar::F32; 2],
        () if has("double") => [Scalar::F64; 2],
        () if has("char") => [Scalar::I8, Scalar::U8],
        () if has("short") => [Scalar::I16, Scalar::U16],
        () if has("long") => [Scalar::I64, Scalar::U64],
        () => [Scalar::I32, Scalar::U32],
    };
    if has("unsigned") { unsigned } else { signed }.into()
}
