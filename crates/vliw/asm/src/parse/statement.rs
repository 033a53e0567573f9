//! Lines, blocks and statements.

use cyclelab_source::Diagnostic;
use cyclelab_source::literal::Reader;
use cyclelab_source::words::{closest, excerpt};
use cyclelab_vliw::{Engine, Op, limits};

use super::{Parser, Result};
use crate::KEYWORDS;
use crate::ast::{Block, Declaration, Macro, Operation, Statement, StatementKind};
use crate::memory::{Memory, rest_of_line};
use crate::report::Reported;
use crate::span::Span;
use crate::token::Token;

impl Parser<'_> {
    /// Parses lines up to the end of the text, or to the `}` of the block being read.
    pub(super) fn lines(&mut self, memory: Option<&Memory>) -> Block {
        let mut block = Block::default();
        loop {
            self.skip_newlines();
            let is_given_up = self.tree.report.is_full() || self.statements > limits::SLOTS;
            if self.token == Token::End || (self.block_depth > 0 && self.is("}")) || is_given_up {
                return block;
            }
            let start = self.span;
            if let Some(line) =
                memory.and_then(|memory| memory.lines.get(rest_of_line(self.tree.text, start.start)))
            {
                let span = Span { end: start.start + line.text.len() as u32, ..start };
                block.lines.push([Statement { kind: StatementKind::Remembered(line.clone()), span }].into());
                self.statements += line.slots.len();
                self.seek(span.end as usize);
            } else if self.line(&mut block).is_err() {
                self.expression_depth = 0;
                self.recover(start);
            }
        }
    }

    fn line(&mut self, block: &mut Block) -> Result<()> {
        let mut statements = Vec::new();
        loop {
            let start = self.span;
            if self.token == Token::Name && self.is_followed_by(':') {
                let label = self.name()?;
                self.advance();
                block.labels.push(label);
                statements.push(Statement { kind: StatementKind::Label(label), span: label.span });
                continue;
            }
            if self.is("macro") {
                self.macro_definition()?;
            } else if !self.at_statement_end() || (self.block_depth == 0 && self.is("}")) {
                statements.push(Statement { kind: self.statement()?, span: self.since(start) });
                self.statements += 1;
                if self.statements > limits::SLOTS {
                    let error = Diagnostic::error("limit", limits::too_many_slots_message());
                    return Err(self.error(start, error));
                }
            }
            if !self.at_statement_end() {
                let hint = "Put `,` between operands and `;` between slots.";
                return Err(self.expected("the end of the statement", Some(hint)));
            }
            if !self.eat(";") {
                block.lines.push(statements.into());
                return Ok(());
            }
        }
    }

    fn block(&mut self) -> Result<Block> {
        let open = self.span;
        self.check_depth(self.block_depth + 1)?;
        self.expect("{")?;
        self.block_depth += 1;
        let block = self.lines(None);
        self.block_depth -= 1;
        if !self.eat("}") {
            self.syntax_error(open, "this `{` is never closed", "Add a `}`.");
        }
        Ok(block)
    }

    fn statement(&mut self) -> Result<StatementKind> {
        let engine = Engine::ALL.into_iter().find(|engine| self.is(engine.name()));
        if let Some(engine) = engine.filter(|_| !self.is_followed_by('(')) {
            self.advance();
            return self.slot(engine);
        }
        // A macro may be called `temp` or `assume`.
        let is_call = (self.is("temp") || self.is("assume")) && self.is_followed_by('(');
        let Some((keyword, _)) = KEYWORDS.into_iter().find(|(keyword, _)| self.is(keyword) && !is_call)
        else {
            if self.token == Token::Name && self.is_followed_by('(') {
                let name = self.name()?;
                self.advance();
                return Ok(StatementKind::Call(name, self.bracketed(")", Self::expression)?.into()));
            }
            return Err(self.unknown_statement());
        };
        let start = self.span;
        self.advance();
        Ok(match keyword {
            "const" => StatementKind::Const(self.comma_list(|parser| {
                let name = parser.name()?;
                if !parser.eat("=") {
                    let hint = "To put a number in scratch, write `load const`.";
                    return Err(parser.expected("`=`", Some(hint)));
                }
                Ok((name, parser.expression()?))
            })?),
            "scratch" | "temp" => StatementKind::Scratch {
                declarations: self.comma_list(Self::declaration)?,
                is_temporary: keyword == "temp",
            },
            "assume" => {
                let words = self.expression()?;
                self.expect("in")?;
                let low = self.expression()?;
                self.expect("..")?;
                StatementKind::Assume([words, low, self.expression()?].into())
            }
            "for" | "each" => {
                let each = Box::new(self.iteration()?);
                let mentions_before = self.tree.symbols.mentions(each.name.symbol);
                let body = self.block()?.into();
                let uses_variable = self.tree.symbols.mentions(each.name.symbol) > mentions_before;
                StatementKind::Loop { each, body, is_side_by_side: keyword == "each", uses_variable }
            }
            "if" => self.conditions()?,
            "together" => StatementKind::Together(self.block()?.into()),
            "pack" => {
                let chooses_engines = self.eat("engines");
                let body = (!self.at_statement_end()).then(|| self.block().map(Box::new)).transpose()?;
                StatementKind::Pack { body, chooses_engines }
            }
            "region" => StatementKind::Region(self.expression()?.into(), self.block()?.into()),
            "assert" if self.at_statement_end() => return Err(self.expected("a condition", None)),
            "assert" => StatementKind::Assert(self.comma_list(Self::expression)?.into()),
            "idle" | "free" => StatementKind::Empty {
                is_costed: keyword == "idle",
                count: if self.at_statement_end() { None } else { Some(self.expression()?.into()) },
            },
            "raw" => self.raw()?,
            _ => {
                let hint = "Write `} else {` on one line.";
                return Err(self.syntax_error(start, "this `else` follows no `if`", hint));
            }
        })
    }

    fn slot(&mut self, engine: Engine) -> Result<StatementKind> {
        let text = self.text();
        let known = Op::find(engine, text).or_else(|| Op::find(engine, &text.to_ascii_lowercase()));
        let operation = match known {
            Some(op) => {
                self.advance();
                Operation::Known(op)
            }
            None if self.token == Token::Name => Operation::Named(engine, self.name()?),
            None => {
                let hint = engine.suggestion(text);
                return Err(self.expected(&format!("an operation of {engine}"), Some(&hint)));
            }
        };
        Ok(StatementKind::Slot(operation, self.comma_list(Self::expression)?.into()))
    }

    fn declaration(&mut self) -> Result<Declaration> {
        let name = self.name()?;
        let mut dimensions = Vec::new();
        while self.eat("[") {
            self.check_depth(dimensions.len() as u32 + 1)?;
            dimensions.push(self.expression()?);
            self.expect("]")?;
        }
        Ok(Declaration { name, dimensions, address: self.eat("@").then(|| self.expression()).transpose()? })
    }

    fn conditions(&mut self) -> Result<StatementKind> {
        let mut branches = vec![(Some(self.expression()?), self.block()?)];
        while branches.last().is_some_and(|(condition, _)| condition.is_some()) && self.eat("else") {
            branches.push((self.eat("if").then(|| self.expression()).transpose()?, self.block()?));
        }
        Ok(StatementKind::If(branches))
    }

    fn macro_definition(&mut self) -> Result<()> {
        if self.block_depth > 0 {
            let hint = "Move it to the top level, or close the block above.";
            return Err(self.syntax_error(self.span, "a macro cannot be defined inside a block", hint));
        }
        self.advance();
        let name = self.name()?;
        self.expect("(")?;
        let definition = Macro { parameters: self.bracketed(")", Self::name)?, body: self.block()? };
        if self.tree.macros.insert(name.symbol, definition).is_some() {
            let message = format!("there is already a macro `{}`", self.tree.symbols.name(name.symbol));
            self.error(name.span, Diagnostic::error("duplicate-name", message).hint("Rename one of them."));
        }
        Ok(())
    }

    fn raw(&mut self) -> Result<StatementKind> {
        let start = self.span;
        let mut reader = Reader::new(rest_of_line(self.tree.text, start.start));
        if let Err(error) = reader.skip() {
            let hint = "`raw` takes one bundle as JSON, on one line.";
            return Err(self.syntax_error(start, &error.message, hint));
        }
        self.seek(start.start as usize + reader.consumed());
        Ok(StatementKind::Raw(self.since(start)))
    }

    /// Parses comma-separated items up to the end of the statement. A trailing comma is fine.
    fn comma_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        // Most slots have three operands, and then their list need not be moved to fit.
        let mut items = Vec::with_capacity(3);
        while !self.at_statement_end() {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        Ok(items)
    }

    fn unknown_statement(&mut self) -> Reported {
        let word = self.text();
        let starters = Engine::ALL.map(Engine::name).into_iter().chain(KEYWORDS.map(|(keyword, _)| keyword));
        let hint = if let Some(op) = Op::ALL.iter().find(|op| op.name() == word) {
            format!("Name its engine first: `{}`.", op.signature())
        } else if let Some(meant) = closest(word, starters) {
            format!("Did you mean `{meant}`?")
        } else {
            "A slot starts with its engine: alu, valu, load, store, flow or debug.".to_owned()
        };
        let message = format!("`{}` is not an engine, a keyword or a macro call", excerpt(word));
        self.syntax_error(self.span, &message, &hint)
    }
}
