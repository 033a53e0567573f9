//! The types of C++, and their sizes.

use std::rc::Rc;

use cyclelab_source::words::excerpt;

use super::{Parser, ScopeId};
use crate::{Access, Error, Fallible, Layout, Scalar, Site};

/// The largest size of a type, in bytes.
pub(super) const MAX_SIZE: u32 = 1 << 28;
/// The most numbers that a [`Layout`] lists.
const MAX_LISTED: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Type {
    pub kind: Kind,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restricted: bool,
    /// Whether it is a reference that was written `&&`, which a temporary may be given for.
    pub takes_temporaries: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Void,
    /// `auto`, until an initialiser settles it.
    Auto,
    Scalar(Scalar),
    Pointer(Rc<Type>),
    Reference(Rc<Type>),
    /// Its length is 0 until an initialiser or a launch gives it.
    Array(Rc<Type>, u32),
    /// An index into the parser's structs.
    Struct(usize),
    /// A function, which is only ever held by a pointer. The bits of that are the function's index.
    Function(Rc<Prototype>),
    /// An argument in braces, which is read from this token once its parameter's type is known.
    Braces {
        at: usize,
        scope: ScopeId,
    },
    /// The template's parameter of this index, while its argument is being deduced.
    Parameter(usize),
}

/// The type of a function.
#[derive(Debug)]
pub(super) struct Prototype {
    /// Equal prototypes have one number, so that comparing two is quick however large they are.
    pub number: usize,
    pub result: Type,
    pub parameters: Vec<Type>,
    /// How many types lie one inside another in it.
    pub depth: u32,
    /// Whether it mentions a template's parameter that is being deduced.
    pub is_unknown: bool,
    /// How C++ writes it.
    pub spelling: String,
}

impl PartialEq for Prototype {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

/// A name with its type. The name is empty where none is given, as in a cast.
#[derive(Clone)]
pub(super) struct Declarator {
    pub name: Rc<str>,
    pub ty: Type,
    pub site: Site,
}

impl Declarator {
    pub fn unnamed(ty: Type, site: Site) -> Self {
        Self { name: "".into(), ty, site }
    }
}

/// One field of a struct or a union.
#[derive(Clone)]
pub(super) struct Field {
    pub name: Rc<str>,
    pub ty: Type,
    pub offset: u32,
    /// The token at which its default value starts, if it has one.
    pub default: Option<usize>,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl Type {
    pub fn pointer(self) -> Self {
        Kind::Pointer(self.into()).into()
    }

    pub fn reference(self) -> Self {
        Kind::Reference(self.into()).into()
    }

    /// The type of the function that it points to, if it does.
    pub fn prototype(&self) -> Option<&Rc<Prototype>> {
        if let Kind::Function(prototype) = &self.pointee()?.kind { Some(prototype) } else { None }
    }

    pub fn as_struct(&self) -> Option<usize> {
        if let Kind::Struct(index) = self.kind { Some(index) } else { None }
    }

    /// What an array of any rank is made of. Any other type is made of itself.
    pub fn innermost(&self) -> &Self {
        if let Kind::Array(element, _) = &self.kind { element.innermost() } else { self }
    }

    pub fn is_integer(&self) -> bool {
        self.arithmetic().is_some_and(|scalar| !scalar.is_float())
    }

    pub fn unqualified(&self) -> Self {
        self.kind.clone().into()
    }

    /// This type with `other`'s qualifiers too, as a member has those of its struct.
    pub fn qualified_like(&self, other: &Self) -> Self {
        let kind = match &self.kind {
            Kind::Array(element, length) => Kind::Array(element.qualified_like(other).into(), *length),
            kind => kind.clone(),
        };
        Self {
            kind,
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
            ..*self
        }
    }

    /// The type of its value: an array's is a pointer, and none is qualified.
    pub fn decayed(&self) -> Self {
        match &self.kind {
            Kind::Array(element, _) => Kind::Pointer(element.clone()).into(),
            Kind::Function(_) => self.unqualified().pointer(),
            _ => self.unqualified(),
        }
    }

    /// What it refers to if it is a reference, and otherwise itself.
    pub fn referred(&self) -> &Self {
        if let Kind::Reference(referred) = &self.kind { referred } else { self }
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let Kind::Pointer(pointee) = &self.kind { Some(pointee) } else { None }
    }

    pub fn arithmetic(&self) -> Option<Scalar> {
        if let Kind::Scalar(scalar) = self.kind { Some(scalar) } else { None }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Struct(_) | Kind::Array(..))
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.kind, Kind::Reference(_))
    }

    /// The type in which it is held or passed. For all but numbers that is an address.
    pub fn scalar(&self) -> Scalar {
        self.arithmetic().unwrap_or(Scalar::U64)
    }

    pub fn access(&self) -> Access {
        Access { scalar: self.scalar(), is_volatile: self.is_volatile }
    }
}

impl Parser {
    /// A type's size and alignment, in bytes.
    pub(super) fn measure(&self, ty: &Type, site: Site) -> Fallible<(u32, u32)> {
        Ok(match &ty.kind {
            Kind::Scalar(scalar) => (scalar.size(), scalar.size()),
            Kind::Pointer(_) | Kind::Reference(_) => (8, 8),
            Kind::Array(element, length) => {
                let (size, alignment) = self.measure(element, site)?;
                let size = size.checked_mul(*length).filter(|&size| size <= MAX_SIZE);
                (size.ok_or_else(|| error!(site, Error::LIMIT, "this array is over 256 MB"))?, alignment)
            }
            Kind::Struct(index) if self.structs[*index].is_complete => {
                (self.structs[*index].size, self.structs[*index].alignment)
            }
            _ => bail!(site, "type", "the size of `{}` is not known here", self.spell(ty)),
        })
    }

    pub(super) fn layout(&mut self, ty: &Type, site: Site) -> Fallible<Rc<Layout>> {
        let ((size, alignment), mut numbers) = (self.measure(ty, site)?, Vec::new());
        let is_listed = self.list_numbers(ty, 0, &mut numbers).is_some();
        self.spend(numbers.len() / 4)?;
        Ok(Rc::new(Layout { size, alignment, numbers: is_listed.then_some(numbers) }))
    }

    fn list_numbers(&self, ty: &Type, offset: u32, numbers: &mut Vec<(u32, Scalar)>) -> Option<()> {
        match &ty.kind {
            Kind::Array(element, length) => {
                let (size, _) = self.measure(element, Site::default()).ok()?;
                if !(1..=MAX_LISTED).contains(&(*length as usize)) {
                    return None;
                }
                (0..*length).try_for_each(|at| self.list_numbers(element, offset + at * size, numbers))?;
            }
            Kind::Struct(index) if !self.structs[*index].fields.is_empty() => {
                let defined = &self.structs[*index];
                // One member that fills a union stands for all of them.
                let fills = |field: &&Field| {
                    self.measure(&field.ty, Site::default()).is_ok_and(|it| it.0 == defined.size)
                };
                let whole =
                    defined.fields.iter().find(fills).map_or(&defined.fields[..], std::slice::from_ref);
                let mut fields = whole.iter();
                fields.try_for_each(|field| self.list_numbers(&field.ty, offset + field.offset, numbers))?;
            }
            Kind::Struct(_) => numbers.push((offset, Scalar::U8)),
            _ => numbers.push((offset, ty.scalar())),
        }
        (numbers.len() <= MAX_LISTED).then_some(())
    }

    /// The type of the functions that have this result and these parameters.
    pub(super) fn function_type(&mut self, result: Type, parameters: Vec<Type>) -> Fallible<Type> {
        self.spend(self.prototypes.len() / 4)?;
        let known = self.prototypes.iter().position(|it| it.result == result && it.parameters == parameters);
        let number = known.unwrap_or(self.prototypes.len());
        if known.is_none() {
            let parts = || parameters.iter().chain([&result]);
            let depth = 1 + parts().map(|part| self.depth_of(part)).max().unwrap_or(0);
            let is_unknown = parts().any(|part| self.is_unknown(part));
            let listed = Vec::from_iter(parameters.iter().map(|it| self.spell(it))).join(", ");
            let spelling = excerpt(&format!("{}({listed})", self.spell(&result)));
            self.prototypes
                .push(Prototype { number, result, parameters, depth, is_unknown, spelling }.into());
        }
        Ok(Kind::Function(self.prototypes[number].clone()).into())
    }

    /// A type as C++ writes it.
    pub(super) fn spell(&self, ty: &Type) -> String {
        let name = match &ty.kind {
            Kind::Void => "void".to_owned(),
            Kind::Auto | Kind::Parameter(_) => "auto".to_owned(),
            Kind::Scalar(scalar) => scalar.name().to_owned(),
            Kind::Pointer(pointee) => {
                return format!("{}*{}", self.spell(pointee), if ty.is_const { " const" } else { "" });
            }
            Kind::Reference(referred) => return format!("{}&", self.spell(referred)),
            Kind::Array(element, length) => return format!("{}[{length}]", self.spell(element)),
            Kind::Struct(index) => self.structs[*index].full_name.clone(),
            Kind::Function(prototype) => prototype.spelling.clone(),
            Kind::Braces { .. } => "{…}".to_owned(),
        };
        if ty.is_const { format!("const {name}") } else { name }
    }
}
