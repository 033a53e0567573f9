//! What is known of a function apart from its body: how it was declared, and what a caller must know.

use std::rc::Rc;

use super::ScopeId;
use super::operand::Operand;
use super::template_parameters::{TemplateArgument, TemplateParameter};
use super::types::{Declarator, Kind, Type};
use crate::{Error, FunctionId, Site};

/// A function or a template of one, as it was declared.
#[derive(Default)]
pub(super) struct Declared {
    pub name: Rc<str>,
    pub site: Site,
    pub scope: ScopeId,
    /// The struct that it is a member of.
    pub owner: Option<usize>,
    /// The token at which its declaration starts.
    pub start: usize,
    /// The token at which the body of a plain function starts.
    pub body: Option<usize>,
    pub template: Option<FunctionTemplate>,
    /// Each instance with its arguments. A plain function has one, with none.
    pub instances: Vec<(Vec<TemplateArgument>, FunctionId)>,
}

impl Declared {
    pub fn plain_instance(&self) -> Option<FunctionId> {
        self.instances.first().filter(|_| self.template.is_none()).map(|instance| instance.1)
    }
}

/// What is kept of a function's template until it is called.
#[derive(Clone)]
pub(super) struct FunctionTemplate {
    pub parameters: Rc<[TemplateParameter]>,
    /// The token that opens the function's own parameters.
    pub bracket: usize,
}

/// What a caller must know of a function.
#[derive(Clone, Default)]
pub(super) struct Signature {
    pub result: Type,
    pub parameters: Vec<Declarator>,
    /// For each parameter, the token at which its default starts.
    pub defaults: Vec<Option<usize>>,
    /// Whether it ends with C's `...`.
    pub is_variadic: bool,
    /// The name and the length of the pack that its last parameters make up.
    pub pack: Option<(Rc<str>, usize)>,
    /// The struct whose address it takes first, if it is a method or a constructor.
    pub object: Option<usize>,
    pub is_constructor: bool,
    pub is_explicit: bool,
    /// Whether it is a `const` method.
    pub is_const: bool,
    /// How many parameters of its template take any type at all. Of two that fit a call, the lesser is meant.
    pub generality: usize,
    pub is_kernel: bool,
    pub sides: Sides,
    pub is_constexpr: bool,
    /// The name of what the simulator supplies in place of a body.
    pub builtin: Option<Rc<str>>,
    /// The scope that its tokens are read in, and the token at which its body starts.
    pub scope: ScopeId,
    pub body: Option<usize>,
    /// Whether its body has been read, or is being read.
    pub is_read: bool,
    /// The mistake that reading its body found.
    pub failure: Option<Box<Error>>,
    pub launch_bounds: Option<(u32, u32)>,
}

impl Signature {
    /// Whether its caller gives it the address at which to leave its result.
    pub fn returns_struct(&self) -> bool {
        matches!(self.result.kind, Kind::Struct(_))
    }

    pub fn parameter_types(&self) -> Vec<Type> {
        self.parameters.iter().map(|parameter| parameter.ty.unqualified()).collect()
    }

    /// Whether the two cannot be overloads of one another.
    pub fn has_parameters_of(&self, other: &Self) -> bool {
        let are_same = |(own, other): (&Declarator, &Declarator)| {
            own.ty.kind == other.ty.kind && own.ty.takes_temporaries == other.ty.takes_temporaries
        };
        self.is_const == other.is_const
            && self.parameters.len() == other.parameters.len()
            && self.parameters.iter().zip(&other.parameters).all(are_same)
    }
}

/// Where a function may run.
#[derive(Clone, Copy, Default)]
pub(super) struct Sides {
    pub on_host: bool,
    pub on_device: bool,
}

impl Sides {
    pub const HOST: Self = Self { on_host: true, on_device: false };
    pub const BOTH: Self = Self { on_host: true, on_device: true };

    /// Whether there is a side that both have.
    pub fn overlaps(self, other: Self) -> bool {
        self.on_host && other.on_host || self.on_device && other.on_device
    }
}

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
