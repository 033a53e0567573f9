//! Parses and checks tokens in one pass. Each module adds the methods of [`Parser`] for one part of C++.

mod calls;
mod constant;
mod conversions;
mod cursor;
mod declarations;
mod expressions;
mod functions;
mod initialisers;
mod names;
mod operators;
mod specifiers;
mod statements;
mod structs;
mod templates;
mod types;

use cyclelab_source::{Diagnostic, Severity};

use self::functions::{Body, Declared, Signature};
use self::names::{Entity, Scope, ScopeId};
use self::structs::{Struct, StructTemplate};
use self::types::Type;
use crate::token::{Kind, Token};
use crate::{Error, Expr, Fallible, Function, FunctionId, Program, Site, Statement};

/// How deeply expressions, statements and instances of templates may nest.
const DEEPEST: u32 = 100;
/// The most tokens that parsing may go through, counting a template's once for each instance.
const MAX_STEPS: u64 = 8_000_000;
const MAX_ERRORS: usize = 12;

struct Parser {
    tokens: Vec<Token>,
    /// The index of the next token.
    at: usize,
    steps: u64,
    depth: u32,
    /// What a `>` means where the parser is.
    angle: Angle,
    scopes: Vec<Scope>,
    scope: ScopeId,
    /// The scope of the program's own file, which lies inside that of the runtime's header.
    global_scope: ScopeId,
    structs: Vec<Struct>,
    struct_templates: Vec<StructTemplate>,
    declared: Vec<Declared>,
    /// The signature of each of the program's functions.
    signatures: Vec<Signature>,
    /// The functions that have been used and not yet read, each with its first use.
    pending: Vec<(FunctionId, Site)>,
    /// The function that is being read. Between functions it is the initialiser of the globals.
    body: Body,
    /// The functions that give globals and static variables their first values, in order.
    initialisers: Vec<Statement>,
    program: Program,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Angle {
    Compares,
    EndsTemplate,
    /// Three of them end a launch's configuration.
    EndsLaunch,
}

/// A checked expression.
#[derive(Clone)]
struct Operand {
    ty: Type,
    /// Its value, or if it has an address or is a struct, that address.
    expr: Expr,
    /// Whether it can be assigned to, or have its address taken.
    has_address: bool,
    /// The value of a `const` variable that was given a constant.
    known: Option<u64>,
}

pub(crate) fn parse(
    tokens: Vec<Token>,
    files: Vec<String>,
    entry_point: &str,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let mut parser = Parser {
        tokens,
        at: 0,
        steps: 0,
        depth: 0,
        angle: Angle::Compares,
        scopes: vec![Scope::default()],
        scope: 0,
        global_scope: 0,
        structs: Vec::new(),
        struct_templates: Vec::new(),
        declared: Vec::new(),
        signatures: Vec::new(),
        pending: Vec::new(),
        body: Body::default(),
        initialisers: Vec::new(),
        program: Program { files, ..Program::default() },
    };
    let mut diagnostics = Vec::new();
    let problems = parser.program(entry_point).unwrap_or_else(|error| vec![(error, Severity::Error)]);
    for (error, severity) in problems {
        let diagnostic = Diagnostic { severity, ..error.diagnostic(&parser.program.files) };
        diagnostics.extend(Some(diagnostic).filter(|it| !diagnostics.contains(it)));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    diagnostics.truncate(MAX_ERRORS);
    if diagnostics.iter().any(Diagnostic::is_error) {
        Err(diagnostics)
    } else {
        Ok((parser.program, diagnostics))
    }
}

impl Parser {
    /// Reads the whole program, and gives the first mistake in each of its functions.
    fn program(&mut self, entry_point: &str) -> Fallible<Vec<(Box<Error>, Severity)>> {
        self.declare_coordinates();
        while self.peek().site.is_in_runtime() {
            self.outer_declaration()?;
        }
        self.global_scope = self.new_scope(0);
        self.scopes[self.global_scope].used.push(0);
        self.scope = self.global_scope;
        while self.peek().kind != Kind::End {
            self.outer_declaration()?;
        }

        let start = Site { file: 1, line: 1, ..Site::default() };
        let entry = match self.scopes[self.global_scope].names.get(entry_point) {
            Some(Entity::Functions(overloads)) => self.declared[overloads[0]].plain_instance(),
            Some(Entity::Broken(error)) => return Err(error.clone()),
            _ => None,
        };
        let entry = entry.ok_or_else(|| {
            Error::new("no-entry", format!("the file has no function `{entry_point}`"), start)
        })?;
        if self.signatures[entry].is_kernel {
            let error = Error::new(
                "no-entry",
                format!("`{entry_point}` is `__global__`, but must be a host function"),
                self.program.functions[entry].site,
            );
            return Err(error.hint("Give the kernel another name, and launch it from there."));
        }
        self.program.entry = entry;
        self.pending.push((entry, start));
        let mut problems =
            Vec::from_iter(self.read_pending().into_iter().map(|error| (error.into(), Severity::Error)));
        let body = Some(self.initialisers.clone());
        self.program.initialiser =
            self.add_function(Function { body, ..Function::default() }, Signature::default());
        if problems.is_empty() {
            problems = self.read_unused();
        }
        Ok(problems)
    }

    /// Reads the functions that nothing uses. What they need that is not supported does no harm, and nor does a
    /// mistake in a header, which may be meant for other programs too.
    fn read_unused(&mut self) -> Vec<(Box<Error>, Severity)> {
        let own = self.declared.iter().filter(|it| it.body.is_some()).filter_map(Declared::plain_instance);
        let mut problems = Vec::new();
        for function in Vec::from_iter(own) {
            let Function { site, ref name, .. } = self.program.functions[function];
            if site.is_in_runtime() {
                continue;
            }
            let unused = format!("Nothing uses `{name}`, so it is left out.");
            self.pending.push((function, site));
            for error in self.read_pending().into_iter().map(Box::new) {
                let is_harmless = error.code == Error::UNSUPPORTED || site.file > 1;
                problems.push(if is_harmless {
                    (error.hint(&unused), Severity::Warning)
                } else {
                    (error, Severity::Error)
                });
            }
        }
        problems
    }

    /// Takes a step that may lead back to itself.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth >= DEEPEST {
            return Err(self.error("limit", "this is nested too deeply"));
        } else if self.steps > MAX_STEPS {
            return Err(self.error("limit", "with the instances of its templates, the program is too large"));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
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
