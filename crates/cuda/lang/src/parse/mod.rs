//! Parses and checks tokens in one pass. Each module adds the methods of [`Parser`] for one part of C++.

mod allocations;
mod bindings;
mod bodies;
mod calls;
mod constant;
mod conversions;
mod copies;
mod cursor;
mod declarations;
mod deduction;
mod expressions;
mod function_pointers;
mod functions;
mod initialisers;
mod known_parts;
mod lambdas;
mod limits;
mod literals;
mod loops;
mod names;
mod operand;
mod operators;
mod packs;
mod signatures;
mod specifiers;
mod statements;
mod struct_templates;
mod structs;
mod template_parameters;
mod templates;
mod types;
mod unsupported;
mod variables;
mod varying_arrays;

use std::collections::BTreeMap;
use std::rc::Rc;

use cyclelab_source::{Diagnostic, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use self::bodies::Body;
use self::function_pointers::Dispatcher;
use self::known_parts::Part;
use self::names::{Entity, Scope};
use self::signatures::{Declared, Signature};
use self::struct_templates::Template;
use self::structs::Struct;
use self::types::{Prototype, Type};
use crate::preprocess::Preprocessed;
use crate::token::{Kind, Token};
use crate::{Error, Fallible, Function, FunctionId, Program, Scalar, Site, Statement};

/// An index into the parser's scopes.
type ScopeId = usize;

/// The most errors, and the most warnings, that one build gives.
const MAX_REPORTED: usize = 12;
/// The scope of the runtime's header.
const RUNTIME_SCOPE: ScopeId = 0;

#[derive(Default)]
struct Parser {
    tokens: Vec<Token>,
    /// The index of the next token.
    at: usize,
    /// The work done so far, counted in tokens.
    steps: u64,
    depth: u32,
    /// What a `>` means where the parser is.
    angle: Angle,
    scopes: Vec<Scope>,
    scope: ScopeId,
    /// The scope of the program's own file, which lies inside that of the runtime's header.
    global_scope: ScopeId,
    structs: Vec<Struct>,
    /// The templates of structs, aliases and variables.
    templates: Vec<Template>,
    /// The name of every template, in whichever scope, by which a `<` is told from a comparison unread.
    template_names: FxHashSet<Rc<str>>,
    prototypes: Vec<Rc<Prototype>>,
    declared: Vec<Declared>,
    /// The signature of each of the program's functions.
    signatures: Vec<Signature>,
    /// The functions that have been used and not yet read, each with that use.
    pending: Vec<(FunctionId, Site)>,
    /// Those of them that are `constexpr`, which must be read before a constant is worked out.
    pending_constexpr: Vec<(FunctionId, Site)>,
    /// The functions whose addresses have been taken, with their types.
    pointed_to: BTreeMap<FunctionId, Type>,
    dispatchers: Vec<Dispatcher>,
    /// The numbers in `const` structs and arrays that were given constants.
    known_parts: FxHashMap<Part, (Scalar, u64)>,
    /// The function that is being read. Between functions it is the initialiser of a global.
    body: Box<Body>,
    /// How many bodies have been started.
    body_count: u32,
    /// The calls that give globals and static variables their first values, in order.
    initialisers: Vec<Statement>,
    /// How many names have been compared with one that is not known, to guess what was meant.
    names_compared: usize,
    /// The headers that were not found, and that the runtime may not stand for.
    unread_headers: Vec<String>,
    errors: Vec<Error>,
    warnings: Vec<Error>,
    program: Program,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Angle {
    #[default]
    Compares,
    EndsTemplate,
    /// Three of them end a launch's configuration.
    EndsLaunch,
}

pub(crate) fn parse(
    source: Preprocessed,
    files: Vec<String>,
    entry_point: &str,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let Preprocessed { tokens, warnings, unread_headers } = source;
    let program = Program { files, ..Program::default() };
    let mut parser = Parser { tokens, warnings, unread_headers, program, ..Parser::default() };
    parser.scopes.push(Scope::default());
    if let Err(error) = parser.program(entry_point) {
        parser.errors.push(*error);
    }
    // What was left out with a warning has become an error if it is used.
    parser.warnings.retain(|warning| {
        parser.errors.iter().take(MAX_REPORTED).all(|error| error.sites[0] != warning.sites[0])
    });
    let errors = reported(parser.errors, Severity::Error, &parser.program.files);
    let warnings = reported(parser.warnings, Severity::Warning, &parser.program.files);
    if errors.is_empty() { Ok((parser.program, warnings)) } else { Err([errors, warnings].concat()) }
}

/// The first few problems in the order of the source, with each place once, however many instances it has.
fn reported(mut problems: Vec<Error>, severity: Severity, files: &[String]) -> Vec<Diagnostic> {
    let own_site = |problem: &Error| problem.sites.iter().copied().find(|site| !site.is_in_runtime());
    problems.sort_by_key(own_site);
    problems.dedup_by_key(|problem| own_site(problem));
    problems
        .iter()
        .take(MAX_REPORTED)
        .map(|problem| Diagnostic { severity, ..problem.diagnostic(files) })
        .collect()
}

impl Parser {
    /// Reads the whole program, and notes the first mistake in each of its functions.
    fn program(&mut self, entry_point: &str) -> Fallible {
        self.declare_coordinates();
        while self.peek().site.is_in_runtime() {
            self.outer_declaration()?;
        }
        self.global_scope = self.new_scope(RUNTIME_SCOPE);
        self.scopes[self.global_scope].used.push(RUNTIME_SCOPE);
        self.scope = self.global_scope;
        while self.peek().kind != Kind::End {
            self.outer_declaration()?;
        }

        self.program.entry = self.entry(entry_point)?;
        self.need(self.program.entry, self.program.functions[self.program.entry].site);
        self.errors = self.read_pending();
        if self.errors.is_empty() {
            self.write_dispatchers()?;
            let statements = std::mem::take(&mut self.initialisers);
            self.program.initialiser = self.add_initialiser(statements, Body::default())?;
            self.read_unused();
        }
        Ok(())
    }

    fn entry(&self, name: &str) -> Fallible<FunctionId> {
        let entry = match self.scopes[self.global_scope].names.get(name) {
            Some(Entity::Functions(overloads)) => self.declared[overloads[0]].plain_instance(),
            Some(Entity::Broken(error)) => return Err(error.clone()),
            _ => None,
        };
        let entry =
            entry.ok_or_else(|| error!(Site::FIRST_LINE, "no-entry", "the file has no function `{name}`"))?;
        if !self.signatures[entry].sides.on_host || self.signatures[entry].is_kernel {
            let site = self.program.functions[entry].site;
            let error = error!(site, "no-entry", "`{name}` runs on the GPU, but must be a host function");
            return Err(error.hint("Give the kernel another name, and launch it from there."));
        }
        Ok(entry)
    }

    /// Reads the functions that nothing uses. What they need that is not supported does no harm, and nor does
    /// a mistake in a header, which may be meant for other programs too.
    fn read_unused(&mut self) {
        let own = self.declared.iter().filter(|it| it.body.is_some() && !it.site.is_in_runtime());
        let used_globals = self.program.globals.len();
        for function in Vec::from_iter(own.filter_map(Declared::plain_instance)) {
            let Function { site, ref name, .. } = self.program.functions[function];
            let unused = format!("Nothing uses `{name}`, so it is left out.");
            self.need(function, site);
            for error in self.read_pending() {
                if error.code == Error::UNSUPPORTED || site.file > Site::FIRST_LINE.file {
                    self.warnings.push(Error { hint: Some(unused.clone()), ..error });
                } else {
                    self.errors.push(error);
                }
            }
        }
        self.program.globals.truncate(used_globals);
    }

    /// Reads from another token in another scope, and then comes back.
    fn elsewhere<T>(
        &mut self,
        at: usize,
        scope: ScopeId,
        step: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        let before = (self.at, self.scope, self.angle);
        (self.at, self.scope, self.angle) = (at, scope, Angle::Compares);
        let result = self.nested(step);
        (self.at, self.scope, self.angle) = before;
        result
    }

    fn with_angle<T>(&mut self, angle: Angle, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let before = std::mem::replace(&mut self.angle, angle);
        let result = step(self);
        self.angle = before;
        result
    }
}
