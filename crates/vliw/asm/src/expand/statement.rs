//! Runs blocks, loops, conditions and macro calls.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::{closest, count};

use super::value::Value;
use super::{Expander, Result};
use crate::DEEPEST_NESTING;
use crate::ast::{Block, Expr, Macro, Name, Statement, StatementKind};
use crate::report::Reported;
use crate::span::Span;

/// How deep scopes may nest in all. Blocks and macros each have a limit, but their product would still
/// overflow the stack.
const DEEPEST_SCOPE: usize = 6 * DEEPEST_NESTING as usize;

impl Expander<'_> {
    pub(super) fn top_level(&mut self) {
        self.block(&self.tree.body);
        self.flush();
        self.end_pack();
    }

    pub(super) fn define(&mut self, name: Name, value: Value) {
        if self.scopes.is_top_level() {
            self.remembering.depend_on((self.tree.symbols.name(name.symbol), &value));
        }
        if !self.scopes.define(name.symbol, value) {
            let message = format!("`{}` is already defined", self.tree.symbols.name(name.symbol));
            let error = || Diagnostic::error("duplicate-name", message).hint("Rename one of them.");
            self.error(name.span, error);
        }
    }

    /// Defines a constant or a scratch name. One at the top level means the same throughout, so the profiler
    /// can know it too.
    fn declare(&mut self, name: Name, value: Value) {
        if self.scopes.is_top_level() {
            self.scratch.alias(self.tree.symbols.name(name.symbol), &value);
        }
        self.define(name, value);
    }

    pub(super) fn block(&mut self, block: &Block) {
        self.scoped(block, |expander| {
            for line in &block.lines {
                if expander.scopes.is_top_level() {
                    expander.top_level_line(line);
                } else {
                    expander.line(line);
                }
                expander.flush();
            }
        });
    }

    /// Runs `body` in a scope that has the block's labels.
    fn scoped(&mut self, block: &Block, body: impl FnOnce(&mut Self)) {
        self.scopes.enter();
        for &label in &block.labels {
            self.define(label, Value::Label(self.labels.len()));
            self.labels.push(None);
        }
        body(self);
        self.scopes.leave();
    }

    pub(super) fn line(&mut self, line: &[Statement]) {
        // An error gives up its own statement only, so that the rest are checked too.
        match line {
            [statement] => _ = self.statement(statement),
            _ => self.each_side_by_side(line, |expander, statement| _ = expander.statement(statement)),
        }
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let span = statement.span;
        if self.is_given_up() {
            return Err(Reported);
        }
        if self.scopes.depth() > DEEPEST_SCOPE {
            return self.refuse(span, "macros and blocks together nest too deeply here".to_owned());
        }
        self.spend(1, span)?;
        self.adding_statements += u64::from(statement.kind.adds_to_program());
        match &statement.kind {
            StatementKind::Slot(operation, operands) => {
                let slot = self.slot(operation, operands, span);
                if let (Some(slots), Ok(slot)) = (&mut self.remembering.slots, slot) {
                    slots.push((slot, span));
                }
                self.place(slot.ok(), span)?;
            }
            StatementKind::Call(name, arguments) => self.call(*name, arguments, span)?,
            StatementKind::Label(name) => {
                self.use_position();
                if let Some(&Value::Label(label)) = self.scopes.get(name.symbol) {
                    self.labels[label] = Some(self.bundles.cursor);
                    self.divide_pack();
                }
            }
            StatementKind::Const(definitions) => {
                for (name, expr) in definitions {
                    let value = self.evaluate(expr).unwrap_or(Value::Broken);
                    self.declare(*name, value);
                }
            }
            StatementKind::Scratch { declarations, is_temporary } => {
                self.use_position();
                for declaration in declarations {
                    let value = self.allocate(declaration, *is_temporary).unwrap_or(Value::Broken);
                    self.declare(declaration.name, value);
                }
            }
            StatementKind::Loop { each, body, is_side_by_side, uses_variable } => {
                let mut first = None;
                let turn = |expander: &mut Self| {
                    if *is_side_by_side {
                        expander.strand(|expander| expander.block(body));
                    } else if *uses_variable {
                        expander.block(body);
                    } else {
                        expander.repeat(body, &mut first);
                    }
                    if expander.is_given_up() { Err(Reported) } else { Ok(()) }
                };
                if *is_side_by_side {
                    self.side_by_side(|expander| _ = expander.iterate(each, 1, turn));
                } else {
                    self.iterate(each, 1, turn)?;
                }
            }
            StatementKind::If(branches) => {
                for (condition, body) in branches {
                    if self.number_or(condition.as_ref(), 1)? != 0 {
                        self.block(body);
                        break;
                    }
                }
            }
            StatementKind::Together(body) => self.scoped(body, |expander| {
                expander.each_side_by_side(&body.lines, |expander, line| expander.line(line));
            }),
            StatementKind::Pack { body, chooses_engines } => {
                self.use_position();
                self.pack(body.as_deref(), *chooses_engines, span)?;
            }
            StatementKind::Assume(parts) => self.assume(parts, span)?,
            StatementKind::Region(label, body) => {
                let label = self.text(label)?;
                // Its name is looked for among all those before it.
                self.spend(self.program.source_map.regions.len() as u64 / 16, span)?;
                let outer = self.region.replace(self.program.source_map.region_id(&label));
                self.block(body);
                self.region = outer;
            }
            StatementKind::Assert(parts) => {
                if self.number(&parts[0])? == 0 {
                    let message = parts.get(1).map(|message| self.text(message)).transpose()?;
                    let message = message.unwrap_or_else(|| "this assertion fails".to_owned());
                    return Err(self.error(parts[0].span, || Diagnostic::error("assertion", message)));
                }
            }
            StatementKind::Empty { is_costed, count } => {
                let count = self.number_or(count.as_deref(), 1)?;
                self.place_empty(count.max(0) as u64, *is_costed, span)?;
            }
            StatementKind::Remembered(line) => self.place_remembered(line, span.start),
            StatementKind::Raw(json) => self.place_raw(*json)?,
        }
        Ok(())
    }

    fn call(&mut self, name: Name, arguments: &[Expr], span: Span) -> Result<()> {
        let tree = self.tree;
        let text = tree.symbols.name(name.symbol);
        let Some(definition) = tree.macros.get(&name.symbol) else {
            if tree.doubtful.contains(&name.symbol) {
                return Err(Reported);
            }
            return Err(self.error(name.span, || {
                let hint = match closest(text, tree.macros.keys().map(|&symbol| tree.symbols.name(symbol))) {
                    Some(meant) => format!("Did you mean `{meant}`?"),
                    None => format!("Define it with `macro {text}(…) {{ … }}`."),
                };
                Diagnostic::error("unknown-name", format!("there is no macro `{text}`")).hint(hint)
            }));
        };
        if arguments.len() != definition.parameters.len() {
            return Err(self.error(span, || {
                let names: Vec<_> =
                    definition.parameters.iter().map(|name| tree.symbols.name(name.symbol)).collect();
                let message =
                    format!("`{text}` takes {}, not {}", count(names.len(), "argument"), arguments.len());
                Diagnostic::error("argument-count", message)
                    .hint(format!("It is `{text}({})`.", names.join(", ")))
            }));
        }
        if self.calls.len() == DEEPEST_NESTING as usize {
            self.calls.clear();
            let message = format!("macro calls nest more than {DEEPEST_NESTING} deep, which is the limit");
            return self.refuse(span, message);
        }
        let arguments =
            arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<Vec<_>>>()?;

        self.expand_unless_empty(name.symbol, &arguments, span, |expander| {
            expander.macro_body(definition, &arguments, span);
        })
    }

    fn macro_body(&mut self, definition: &Macro, arguments: &[Value], span: Span) {
        let outer = (self.caller, self.scopes.macro_depth);
        self.caller = self.origin(span);
        self.calls.push(span);
        self.scopes.enter();
        self.scopes.macro_depth = self.scopes.depth();
        for (&parameter, argument) in definition.parameters.iter().zip(arguments) {
            self.define(parameter, argument.clone());
        }
        self.block(&definition.body);
        self.scopes.leave();
        self.calls.pop();
        (self.caller, self.scopes.macro_depth) = outer;
    }
}
