//! The parameters of templates, and the arguments that they stand for.

use std::rc::Rc;

use super::types::Type;

/// The most parameters that a template may have.
pub(super) const MAX_PARAMETERS: usize = 64;

/// The length of an array that depends on what is being deduced, but does not tell it, as `N + 1` does not.
pub(super) const UNDEDUCED_LENGTH: u32 = u32::MAX - MAX_PARAMETERS as u32;

/// The length of an array that stands for the template's parameter of this index. No real array is so long.
pub(super) fn unknown_length(index: usize) -> u32 {
    u32::MAX - index as u32
}

pub(super) struct TemplateParameter {
    /// Its name, which may be empty.
    pub name: Rc<str>,
    pub takes: Takes,
    /// The token at which its default starts, if it has one.
    pub default: Option<usize>,
}

/// What a template's parameter stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    Type,
    /// Any number of types.
    Pack,
    Template,
    /// A number, whose declaration starts at this token.
    Number(usize),
}

impl TemplateParameter {
    /// The parameter that stands for the `auto` of a lambda's parameter at this position.
    pub fn for_auto(position: usize) -> Self {
        Self { name: Self::name_of_auto(position).into(), takes: Takes::Type, default: None }
    }

    pub fn name_of_auto(position: usize) -> String {
        format!("auto {position}")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum TemplateArgument {
    Type(Type),
    Number(i64),
    Pack(Vec<Type>),
    /// An index into the parser's templates.
    Template(usize),
    /// The template's parameter of this index, a number, while its argument is being deduced.
    Unknown(usize),
}
