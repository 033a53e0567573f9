//! Reads types: the words that a declaration starts with, and the stars and brackets around its name.

use std::rc::Rc;

use cyclelab_source::words::excerpt;

use super::names::Entity;
use super::operand::Operand;
use super::signatures::Signature;
use super::template_parameters::{UNDEDUCED_LENGTH, unknown_length};
use super::types::{Declarator, Kind, MAX_SIZE, Type};
use super::{Angle, Parser};
use crate::token::{self, Token};
use crate::{Error, Fallible, Scalar};

const TYPE_WORDS: [&str; 13] = [
    "void",
    "auto",
    "bool",
    "char",
    "short",
    "int",
    "long",
    "signed",
    "unsigned",
    "float",
    "double",
    "__half",
    "__nv_bfloat16",
];
/// The words that may start a declaration, and say something of it that matters here.
const SPECIFIERS: [&str; 23] = [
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
    "explicit",
    "__declspec",
];
/// The words that say nothing that matters here, since every function of a kernel is inlined.
const IGNORED: [&str; 11] = [
    "inline",
    "__inline__",
    "__inline",
    "__forceinline__",
    "__forceinline",
    "__noinline__",
    "register",
    "mutable",
    "thread_local",
    "__grid_constant__",
    "__restrict__",
];
/// The words that take something in brackets, and are no function's name.
pub(super) const ATTRIBUTES: [&str; 5] =
    ["__launch_bounds__", "__align__", "alignas", "__attribute__", "__declspec"];

/// The feature that `void Tile::load() {…}` needs, which is not supported.
pub(super) const OUTSIDE_MEMBERS: &str = "members that are defined outside their struct or namespace";
const VARYING_LENGTH_HINT: &str = "Make it `constexpr`. Only the first length of a host function's own array may \
    vary. For any other, use `malloc` on the host, or `extern __shared__` in a kernel.";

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

impl Parser {
    /// Whether a type starts at the next token.
    pub(super) fn is_at_type(&mut self) -> Fallible<bool> {
        let word = &*self.peek().text;
        if self.peek().kind != token::Kind::Name && word != "::" {
            return Ok(false);
        } else if [&TYPE_WORDS[..], &SPECIFIERS, &IGNORED].iter().any(|words| words.contains(&word)) {
            return Ok(true);
        }
        let leads_to_type = |entity| {
            matches!(entity, Entity::Namespace(_) | Entity::Type(_) | Entity::Enum(..) | Entity::Template(_))
        };
        if word != "::" && !self.look_up(word).is_some_and(leads_to_type) {
            return Ok(false);
        }
        let (entity, _) = self.elsewhere(self.at, self.scope, Self::qualified_name)?;
        Ok(matches!(entity, Entity::Type(_) | Entity::Template(_)))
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
            } else if *word == *"operator" && !has_type && constructed.is_some() {
                return Ok(found);
            } else if !has_type
                && self.ahead(1).is("::")
                && (self.ahead(2).is("~") || self.ahead(2).is(&word) && self.ahead(3).is("("))
            {
                return Err(self.unsupported("members that are defined outside their struct"));
            } else if TYPE_WORDS.contains(&&*word) && named.is_none() {
                words.push(self.advance().text);
            } else if SPECIFIERS.contains(&&*word) {
                self.advance();
                found.words.extend((!found.has(&word)).then(|| word.clone()));
                named = self.specifier_arguments(&word, &mut found)?.or(named);
            } else if !has_type && constructed == Some(&word) && self.ahead(1).is("(") {
                return Ok(found);
            } else if !has_type && (self.peek().kind == token::Kind::Name || self.is("::")) {
                let site = self.site();
                match self.qualified_name()? {
                    (Entity::Type(ty), _) => named = Some(ty),
                    (Entity::Template(_), name) => {
                        bail!(site, "template", "`{name}` is a template, and needs its arguments in `<>`");
                    }
                    (_, name) => bail!(site, "type", "`{name}` is not a type"),
                }
            } else if has_type {
                break;
            } else {
                return Err(self.unexpected("a type"));
            }
        }
        let qualifiers =
            Type { is_const: found.has("const"), is_volatile: found.has("volatile"), ..Type::default() };
        if !are_compatible(&words) {
            bail!(self.site(), "type", "`{}` is not a type", excerpt(&words.join(" ")));
        }
        found.ty = named.unwrap_or_else(|| built_in_type(&words)).qualified_like(&qualifiers);
        Ok(found)
    }

    /// Reads what follows one of [`SPECIFIERS`], and gives the type if that is one.
    fn specifier_arguments(&mut self, word: &str, found: &mut Specifiers) -> Fallible<Option<Type>> {
        match word {
            "struct" | "union" => return self.nested(|this| this.struct_type(word == "union")).map(Some),
            "enum" => return self.nested(Self::enum_type).map(Some),
            "decltype" => return Ok(Some(self.bracketed(Self::expression)?.ty)),
            "extern" if self.peek().kind == token::Kind::String => _ = self.advance(),
            "__align__" | "alignas" | "__attribute__" | "__declspec" => {
                found.alignment = found.alignment.max(self.attribute(word)?);
            }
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

    /// Reads any attributes, and gives the alignment that they ask for, or else 1.
    pub(super) fn attributes(&mut self) -> Fallible<u32> {
        let mut alignment = 1;
        while ATTRIBUTES[1..].contains(&&*self.peek().text) {
            let word = self.advance().text;
            alignment = alignment.max(self.attribute(&word)?);
        }
        Ok(alignment)
    }

    /// Reads the brackets after an attribute's word, and gives the alignment that it asks for, or else 1.
    fn attribute(&mut self, word: &str) -> Fallible<u32> {
        if word == "__align__" || word == "alignas" {
            return self.alignment();
        }
        let start = self.at;
        self.skip_group()?;
        let find = |words: &[&str]| (start..self.at).find(|&at| words.contains(&&*self.tokens[at].text));
        if let Some(at) = find(&["packed", "__packed__", "vector_size"]) {
            return Err(Error::unsupported("attributes that change a layout", self.tokens[at].site));
        }
        find(&["aligned", "__aligned__", "align"])
            .map_or(Ok(1), |at| self.elsewhere(at + 1, self.scope, Self::alignment))
    }

    fn alignment(&mut self) -> Fallible<u32> {
        let site = self.site();
        let alignment = match self.bracketed_type()? {
            Some(ty) => self.measure(&ty, site)?.1,
            None => self.bracketed(|this| this.size("an alignment"))?,
        };
        if alignment.is_power_of_two() && alignment <= 1 << 16 {
            return Ok(alignment);
        }
        Err(error!(site, "type", "an alignment must be a power of two, up to 65,536"))
    }

    /// Reads a type in round brackets, if that is what comes next.
    pub(super) fn bracketed_type(&mut self) -> Fallible<Option<Type>> {
        self.attempt(|this| {
            if !this.accept("(") || !this.is_at_type()? {
                return Ok(None);
            }
            let ty = this.with_angle(Angle::Compares, Self::type_name)?;
            Ok(this.accept(")").then_some(ty))
        })
    }

    /// Reads a constant that is a size. `what` says which.
    pub(super) fn size(&mut self, what: &str) -> Fallible<u32> {
        let site = self.site();
        let size = u32::try_from(self.constant_integer(what)?).ok().filter(|&size| size <= MAX_SIZE);
        size.ok_or_else(|| error!(site, "type", "{what} is negative or too large"))
    }

    /// Reads a type with no name, as in a cast.
    pub(super) fn type_name(&mut self) -> Fallible<Type> {
        let Declarator { name, ty, site } = self.nested(Self::typed_name)?;
        if name.is_empty() {
            Ok(ty)
        } else {
            Err(error!(site, "syntax", "expected the end of a type, but found `{name}`"))
        }
    }

    /// Reads a type, and the name that it has if there is one.
    pub(super) fn typed_name(&mut self) -> Fallible<Declarator> {
        let base = self.specifiers(None)?.ty;
        self.declarator(base)
    }

    /// Reads the stars and ampersands that follow a type.
    pub(super) fn pointers(&mut self, mut ty: Type) -> Fallible<Type> {
        loop {
            match &*self.peek().text {
                "*" if ty.is_reference() => {
                    bail!(self.site(), "type", "there can be no pointer to a reference");
                }
                "*" => ty = ty.pointer(),
                "&" | "&&" if ty.kind == Kind::Void => {
                    bail!(self.site(), "type", "there can be no reference to `void`");
                }
                sign @ ("&" | "&&") => {
                    ty = Type { takes_temporaries: sign == "&&", ..ty.referred().clone().reference() }
                }
                "const" => ty.is_const = true,
                "volatile" => ty.is_volatile = true,
                "__restrict__" | "__restrict" => ty.is_restricted = true,
                _ => return Ok(ty),
            }
            self.check_depth(&ty, self.site())?;
            self.advance();
        }
    }

    pub(super) fn declarator(&mut self, base: Type) -> Fallible<Declarator> {
        let ty = self.pointers(base)?;
        // In `float (*rows)[8]`, what follows the brackets applies first.
        if self.is("(") && (self.ahead(1).is("*") || self.ahead(1).is("&")) {
            let inner = self.at + 1;
            self.skip_group()?;
            let ty = if self.is("(") { self.prototype(ty)? } else { self.array_bounds(ty)? };
            return self.elsewhere(inner, self.scope, |this| {
                this.declarator(ty).and_then(|found| this.expect(")").map(|()| found))
            });
        }
        let site = self.site();
        if self.is("operator")
            && self.ahead(1).kind == token::Kind::Name
            && !["new", "delete"].contains(&&*self.ahead(1).text)
        {
            self.advance();
            let ty = self.nested(|this| this.specifiers(None)).and_then(|base| self.pointers(base.ty))?;
            return Ok(Declarator { name: format!("operator {}", self.spell(&ty)).into(), ty, site });
        }
        let name = match self.peek().kind {
            token::Kind::Name if self.is("operator") => self.name().and_then(|_| self.operator_name())?,
            token::Kind::Name if is_keyword(&self.peek().text) => return Err(self.unexpected("a name")),
            token::Kind::Name => self.name()?,
            _ => "".into(),
        };
        if self.is("::") {
            return Err(Error::unsupported(OUTSIDE_MEMBERS, site));
        }
        Ok(Declarator { name, ty: self.array_bounds(ty)?, site })
    }

    /// Reads the parameters of a function's type.
    pub(super) fn prototype(&mut self, result: Type) -> Fallible<Type> {
        let (site, mut signature) = (self.site(), Signature { result, ..Signature::default() });
        self.nested(|this| this.parameters(&mut signature))?;
        let ty = self.type_of(&signature)?;
        self.check_depth(&ty, site).map(|()| ty)
    }

    /// The name of an overloaded operator, such as `operator+`, once the word `operator` has been read.
    pub(super) fn operator_name(&mut self) -> Fallible<Rc<str>> {
        if self.peek().kind != token::Kind::Punctuation {
            return Err(
                self.unsupported("templates of conversion operators, and overloads of `new` and `delete`,")
            );
        }
        let mut name = format!("operator{}", self.advance().text);
        if !self.is("(") {
            name.push_str(&self.advance().text);
        }
        Ok(name.into())
    }

    pub(super) fn array_bounds(&mut self, element: Type) -> Fallible<Type> {
        let site = self.site();
        if !self.is("[") {
            return Ok(element);
        } else if element.is_reference() || element.kind == Kind::Void {
            bail!(self.site(), "type", "there can be no array of `{}`", self.spell(&element));
        }
        let length = self.array_length()?;
        let element = self.nested(|this| this.array_bounds(element))?;
        if let Kind::Array(_, 0) = element.kind {
            bail!(site, "type", "only an array's first length may be left out");
        }
        let ty = Kind::Array(element.into(), length).into();
        self.check_depth(&ty, site).map(|()| ty)
    }

    /// Reads a length in square brackets. If they are empty, it is 0.
    fn array_length(&mut self) -> Fallible<u32> {
        let start = self.at + 1;
        self.skip_group()?;
        let inside = &self.tokens[start..self.at - 1];
        let unknown = |token: &Token| {
            if let Some(Entity::Unknown(index)) = self.look_up(&token.text) { Some(index) } else { None }
        };
        match (inside, inside.iter().find_map(unknown)) {
            ([], _) => Ok(0),
            ([_], Some(index)) => Ok(unknown_length(index)),
            (_, Some(_)) => Ok(UNDEDUCED_LENGTH),
            (_, None) => self.elsewhere(start, self.scope, |this| {
                let site = this.site();
                let length = this.size("an array's length").map_err(|error| match error.code {
                    "not-constant" => error.hint(VARYING_LENGTH_HINT),
                    _ => error,
                })?;
                this.expect("]")?;
                if length > 0 {
                    Ok(length)
                } else {
                    Err(error!(site, "type", "an array's length cannot be 0"))
                }
            }),
        }
    }

    fn enum_type(&mut self) -> Fallible<Type> {
        let is_scoped = self.accept("class") || self.accept("struct");
        let (site, mut ty) = (self.site(), Type::from(Scalar::I32));
        let name = (self.peek().kind == token::Kind::Name).then(|| self.advance().text);
        if self.accept(":") {
            ty = self.specifiers(None)?.ty;
            if !ty.is_integer() {
                bail!(site, "type", "the values of an `enum` must be integers");
            }
        }
        if !self.accept("{") {
            let Some(Entity::Enum(known, _)) = name.and_then(|name| self.look_up(&name)) else {
                return Ok(ty);
            };
            return Ok(known);
        }
        let (outer, mut next) = (self.scope, 0);
        let own = self.in_new_scope(|this| {
            this.list_until("}", |this| {
                let (site, name) = (this.site(), this.name()?);
                let value = if this.accept("=") { this.constant_integer("an enumerator")? } else { next };
                next = value.wrapping_add(1);
                // One that does not fit an `int` is held in a type that it does fit.
                let fits = |scalar: &Scalar| scalar.to_integer(scalar.held(value as u64)) == value;
                let scalar = [ty.scalar(), Scalar::U32].into_iter().find(fits).unwrap_or(Scalar::I64);
                let enumerator = Operand::constant(scalar, scalar.held(value as u64), site);
                this.declare(name, Entity::Value(enumerator), site)
            })?;
            Ok(this.scope)
        })?;
        if !is_scoped {
            let names = self.scopes[own].names.clone();
            if let Some(name) = names.keys().filter(|name| self.scopes[outer].names.contains_key(*name)).min()
            {
                bail!(site, "redefined", "`{}` is declared twice here", excerpt(name));
            }
            self.scopes[outer].names.extend(names);
        }
        name.map(|name| self.declare(name, Entity::Enum(ty.clone(), own), site)).transpose()?;
        Ok(ty)
    }
}

/// Whether a word is one of C++'s own, which can name nothing.
pub(super) fn is_keyword(word: &str) -> bool {
    const OTHERS: [&str; 16] = [
        "if", "else", "for", "while", "do", "switch", "case", "default", "return", "break", "continue",
        "goto", "new", "delete", "sizeof", "template",
    ];
    [&TYPE_WORDS[..], &SPECIFIERS, &OTHERS].iter().any(|words| words.contains(&word))
}

/// Whether the words of a built-in type go together, as `unsigned long` does and `int float` does not.
fn are_compatible(words: &[Rc<str>]) -> bool {
    let is_of_integer =
        |word: &Rc<str>| ["char", "short", "int", "long", "signed", "unsigned"].contains(&&**word);
    let count = |among: &[&str]| words.iter().filter(|word| among.contains(&&***word)).count();
    let is_long_double = words.len() == 2 && count(&["long"]) == 1 && count(&["double"]) == 1;
    words.len() <= 1 || is_long_double || words.iter().all(is_of_integer) && count(&["char", "int"]) <= 1
}

fn built_in_type(words: &[Rc<str>]) -> Type {
    let has = |word: &str| words.iter().any(|own| **own == *word);
    let [signed, unsigned] = match () {
        () if has("void") => return Kind::Void.into(),
        () if has("auto") => return Kind::Auto.into(),
        () if has("bool") => [Scalar::Bool; 2],
        () if has("__nv_bfloat16") => [Scalar::BF16; 2],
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
