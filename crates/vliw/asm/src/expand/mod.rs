//! From a syntax tree to a program: evaluates constants, unrolls loops and expands macros.
//!
//! Every statement puts bundles at a cursor and moves it on. Statements that run side by side each
//! start from the same cursor, so their first bundles merge, and their second, and so on.

mod bundles;
mod empty_calls;
mod evaluate;
mod pack;
mod remember;
mod scope;
mod scratch;
mod slips;
mod slot;
mod statement;
mod turns;
mod value;

use std::fmt::Display;
use std::rc::Rc;

use cyclelab_source::words::grouped;
use cyclelab_source::{Diagnostic, LineIndex, Origin, OriginId, SourceMap};
use cyclelab_vliw::{Config, PackRegion, Program};
use rustc_hash::FxHashMap;

use self::bundles::Bundles;
use self::empty_calls::EmptyCalls;
use self::remember::Remembering;
use self::scope::Scopes;
use self::scratch::Allocator;
use self::value::Value;
use crate::MAX_STEPS;
use crate::ast::{Symbol, Tree};
use crate::memory::Line;
use crate::report::{Report, Reported};
use crate::span::Span;

/// The most origins that remember their macro call and region. Past it, a slot knows only its own line, so
/// that macros which call one another millions of times cannot fill the memory.
const MAX_NESTED_ORIGINS: usize = 1_000_000;

type Result<T> = std::result::Result<T, Reported>;

pub(crate) struct Expanded {
    pub program: Program,
    pub report: Report,
    /// The slips that may explain a wrong result.
    pub slips: Report,
    /// The lines to remember. It is `None` if one that was remembered no longer holds, so that all of this is void.
    pub lines: Option<Vec<Rc<Line>>>,
}

pub(crate) fn expand(
    file: &str,
    tree: &Tree,
    config: &Config,
    predefined: &[(Symbol, i64)],
    remembers: bool,
) -> Expanded {
    let pass = |earlier_labels, frees_macros| {
        let mut expander = Expander::new(file, tree, config, earlier_labels);
        expander.scratch.frees_macros = frees_macros;
        expander.remembering.is_wanted = remembers;
        expander.remembering.depend_on(config.scratch_words);
        for &(symbol, value) in predefined {
            expander.remembering.depend_on((tree.symbols.name(symbol), value));
            expander.scopes.define(symbol, Value::Number(value));
        }
        expander.top_level();
        expander
    };
    let mut expander = pass(Vec::new(), false);
    // While a macro's scratch fits, it keeps its words, since a program may rely on where they are and on their zeros.
    let frees_macros = expander.scratch.needs_macros_freed();
    if frees_macros {
        drop(expander);
        expander = pass(Vec::new(), true);
    }
    // A label that is used before it is reached takes its value from a first pass.
    if let Some(first_use) = expander.first_forward_label.filter(|_| !expander.is_over_limit) {
        let first_labels = std::mem::take(&mut expander.labels);
        drop(expander);
        expander = pass(first_labels, frees_macros);
        if expander.labels != expander.earlier_labels && !expander.is_given_up() {
            let message = "the number of bundles depends on a label that comes later";
            let hint = "Keep later labels out of conditions and loop bounds.";
            expander.error(first_use, || Diagnostic::error("label", message).hint(hint));
        }
    }
    let temporaries = std::mem::take(&mut expander.program.names.temporaries);
    expander.program.names = expander.scratch.names.into_iter().collect();
    expander.program.names.aliases = expander.scratch.aliases;
    expander.program.names.temporaries = temporaries;
    let slips = slips::report(expander.noted, tree, &expander.program);
    let lines = (!expander.remembering.is_stale).then_some(expander.remembering.lines);
    Expanded { program: expander.program, report: expander.report, slips, lines }
}

struct Expander<'a> {
    tree: &'a Tree<'a>,
    config: &'a Config,
    lines: LineIndex<'a>,
    program: Program,
    report: Report,
    noted: Vec<slips::Noted>,
    bundles: Bundles,
    scratch: Allocator,
    scopes: Scopes,
    /// The bundle of each label once it is reached, in the order that their blocks were entered.
    labels: Vec<Option<u32>>,
    earlier_labels: Vec<Option<u32>>,
    first_forward_label: Option<Span>,
    /// The macro calls being expanded, outermost first.
    calls: Vec<Span>,
    caller: OriginId,
    region: Option<u16>,
    /// The `pack` that is open, of which only the start is known.
    open_pack: Option<PackRegion>,
    origins: FxHashMap<(u32, OriginId, Option<u16>), OriginId>,
    /// How many origins are inside a macro call or a region.
    nested_origins: usize,
    /// How many statements have run that add to the program by themselves.
    adding_statements: u64,
    /// How many statements and names so far have depended on their position in the program.
    uses_of_position: u64,
    empty_calls: EmptyCalls,
    remembering: Remembering,
    steps: u64,
    is_over_limit: bool,
}

impl<'a> Expander<'a> {
    fn new(file: &str, tree: &'a Tree, config: &'a Config, earlier_labels: Vec<Option<u32>>) -> Self {
        let mut program = Program::default();
        program.source_map = SourceMap::for_file(file);
        Self {
            tree,
            config,
            lines: LineIndex::new(tree.text),
            program,
            report: Report::default(),
            noted: Vec::new(),
            bundles: Bundles::default(),
            scratch: Allocator::default(),
            scopes: Scopes::new(tree.symbols.names.len()),
            labels: Vec::new(),
            earlier_labels,
            first_forward_label: None,
            calls: Vec::new(),
            caller: OriginId::UNKNOWN,
            region: None,
            open_pack: None,
            origins: FxHashMap::default(),
            nested_origins: 0,
            adding_statements: 0,
            uses_of_position: 0,
            empty_calls: EmptyCalls::default(),
            remembering: Remembering::default(),
            steps: 0,
            is_over_limit: false,
        }
    }

    fn error(&mut self, span: Span, diagnostic: impl FnOnce() -> Diagnostic) -> Reported {
        self.remembering.slots = None;
        self.report.add(span, &self.calls, diagnostic)
    }

    /// Reports an error with a hint, and gives up the statement.
    fn fail<T>(&mut self, span: Span, code: &str, message: impl Display, hint: &str) -> Result<T> {
        Err(self.error(span, || Diagnostic::error(code, message.to_string()).hint(hint)))
    }

    /// Reports a limit, and ends the expansion.
    fn refuse<T>(&mut self, span: Span, message: String) -> Result<T> {
        if !std::mem::replace(&mut self.is_over_limit, true) {
            // The span is made a little different, so that an earlier warning there does not hide this.
            self.error(Span { end: span.start, ..span }, || Diagnostic::error("limit", message));
        }
        Err(Reported)
    }

    fn is_given_up(&self) -> bool {
        self.is_over_limit || self.report.is_full() || self.remembering.is_stale
    }

    fn spend(&mut self, steps: u64, span: Span) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > MAX_STEPS {
            let message =
                format!("expanding this takes more than {} steps, which is the limit", grouped(MAX_STEPS));
            return self.refuse(span, message);
        }
        Ok(())
    }

    /// The origin of whatever is at `span`, under the current macro call and region.
    fn origin(&mut self, span: Span) -> OriginId {
        let has_room = self.nested_origins < MAX_NESTED_ORIGINS;
        let (caller, region) = if has_room { (self.caller, self.region) } else { (OriginId::UNKNOWN, None) };
        let mut add = || {
            self.nested_origins += usize::from(caller != OriginId::UNKNOWN || region.is_some());
            let (line, columns) = self.lines.line_and_columns(span.range());
            self.program.source_map.add(Origin { file: 0, line, columns, caller, region })
        };
        // A statement at the top level runs once, so its origin is never looked up again.
        if self.scopes.is_top_level() {
            return add();
        }
        *self.origins.entry((span.start, caller, region)).or_insert_with(add)
    }
}
