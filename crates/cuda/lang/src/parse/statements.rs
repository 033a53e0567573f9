//! Reads statements. Every jump becomes the leaving of a labelled list.

use super::initialisers::Initialiser;
use super::names::Entity;
use super::specifiers::Declarator;
use super::types::Kind;
use super::{Operand, Parser};
use crate::preprocess::UNROLL;
use crate::{Binary, Error, Expr, Fallible, Label, Loop, Scalar, Statement, token};

/// The most labels and cases that one block may have, since each nests all that comes before it.
const MAX_LABELS: usize = 128;

impl Parser {
    fn new_label(&mut self) -> Label {
        self.body.last_label += 1;
        self.body.last_label
    }

    /// Reads statements in braces.
    pub(super) fn block(&mut self) -> Fallible<Vec<Statement>> {
        let (start, mut statements, mut labels) = (self.at, Vec::new(), 0);
        self.expect("{")?;
        while !self.accept("}") {
            if self.peek().kind != token::Kind::Name || !self.ahead(1).is(":") || self.is("default") {
                self.statement(&mut statements)?;
                continue;
            }
            let name = self.name()?;
            self.advance();
            if let Some(&(label, ..)) =
                self.body.gotos.get(&name).filter(|(_, first, _)| *first > start && labels < MAX_LABELS)
            {
                self.body.gotos.remove(&name);
                statements = vec![Statement::Labelled(label, statements)];
                labels += 1;
            }
        }
        Ok(statements)
    }

    /// Reads one statement, in a scope of its own.
    fn inner_statement(&mut self) -> Fallible<Vec<Statement>> {
        let mut statements = Vec::new();
        self.in_new_scope(|this| this.statement(&mut statements))?;
        Ok(statements)
    }

    fn statement(&mut self, out: &mut Vec<Statement>) -> Fallible {
        self.nested(|this| {
            let (site, word) = (this.site(), this.peek().text.clone());
            let label = match &*word {
                "{" => return this.in_new_scope(Self::block).map(|statements| out.extend(statements)),
                "if" => return this.in_new_scope(|this| this.branch(out)),
                "for" | "while" | "do" | UNROLL => return this.in_new_scope(|this| this.repetition(out)),
                "switch" => return this.in_new_scope(|this| this.switch(out)),
                "else" | "case" | "default" => return Err(this.unexpected("a statement")),
                "return" | "break" | "continue" | "goto" => this.jump(out)?,
                _ => return this.simple_statement(out),
            };
            out.push(Statement::Leave(
                label.ok_or_else(|| Error::new("syntax", format!("this `{word}` is not in a loop"), site))?,
                site,
            ));
            this.expect(";")
        })
    }

    /// Reads a declaration, an expression or nothing, with its semicolon.
    fn simple_statement(&mut self, out: &mut Vec<Statement>) -> Fallible {
        if self.is("[") && self.ahead(1).is("[") {
            self.skip_group()?;
        }
        if self.is("using") || self.is("static_assert") || self.is_at_type() {
            out.extend(self.declaration(None)?.into_iter().map(Statement::Evaluate));
            return Ok(());
        } else if !self.is(";") {
            out.push(Statement::Evaluate(self.expression()?.expr));
        }
        self.expect(";")
    }

    /// Reads a jump up to its semicolon, and gives the label that it leaves.
    fn jump(&mut self, out: &mut Vec<Statement>) -> Fallible<Option<Label>> {
        let word = self.advance();
        Ok(match &*word.text {
            "break" => self.body.break_label,
            "continue" => self.body.continue_label,
            "goto" => {
                let (name, fresh) = (self.name()?, (self.new_label(), self.at, word.site));
                Some(self.body.gotos.entry(name).or_insert(fresh).0)
            }
            _ => {
                out.extend(self.returned_value()?.into_iter().map(Statement::Evaluate));
                Some(0)
            }
        })
    }

    /// Reads what follows `return`, and gives the steps that leave it where the caller finds it.
    fn returned_value(&mut self) -> Fallible<Vec<Expr>> {
        let (site, mut steps) = (self.site(), Vec::new());
        let value = match &*self.peek().text {
            ";" => None,
            "{" => Some(self.initialiser()?),
            _ => Some(Initialiser::Value(self.expression()?)),
        };
        let declared = self.signatures[self.body.id].result.clone();
        let ty = self.completed(declared.clone(), value.as_ref(), site)?;
        match (&ty.kind, value) {
            (Kind::Void | Kind::Auto, None) => {}
            (Kind::Void, Some(Initialiser::Value(value))) if value.ty.kind == Kind::Void => {
                steps.push(value.expr);
            }
            (Kind::Void, Some(_)) => {
                return Err(Error::new("type", "this function returns `void`, and so no value", site));
            }
            (_, None) => {
                return Err(Error::new(
                    "type",
                    format!("this function must return a `{}`", self.spell(&ty)),
                    site,
                ));
            }
            (Kind::Struct(_), _) if declared != ty => {
                return Err(Error::unsupported("functions that return a struct as `auto`", site));
            }
            (_, value) => {
                let place =
                    self.body.result.clone().map_or_else(|| self.add_slot("".into(), &ty, site), Ok)?;
                self.initialise(&Expr { site, ..place.clone() }, &ty, value, &mut steps)?;
                self.body.result = Some(place);
            }
        }
        self.signatures[self.body.id].result = ty;
        Ok(steps)
    }

    fn bracketed_condition(&mut self) -> Fallible<Expr> {
        let condition = self.bracketed(Self::expression)?;
        self.condition(condition)
    }

    fn branch(&mut self, out: &mut Vec<Statement>) -> Fallible {
        let site = self.advance().site;
        let is_constexpr = self.accept("constexpr");
        let condition = Expr { site, ..self.bracketed_condition()? };
        let known = condition.as_constant().filter(|_| is_constexpr).map(|bits| bits != 0);
        if is_constexpr && known.is_none() {
            return Err(Error::new(
                "not-constant",
                "the condition of `if constexpr` must be a constant",
                site,
            ));
        }
        let arm = |this: &mut Self, is_for: bool| match known {
            Some(holds) if holds != is_for => this.skip_statement().map(|()| Vec::new()),
            _ => this.inner_statement(),
        };
        let then = arm(self, true)?;
        let otherwise = if self.accept("else") { arm(self, false)? } else { Vec::new() };
        out.push(Statement::If(condition, then, otherwise));
        Ok(())
    }

    /// Passes over the arm of an `if constexpr` that is not taken, which need not make sense.
    fn skip_statement(&mut self) -> Fallible {
        self.nested(|this| match &*this.peek().text.clone() {
            "{" => this.skip_group(),
            word @ ("if" | "for" | "while" | "switch" | UNROLL) => {
                this.skip_until(&["("])?;
                this.skip_group()?;
                this.skip_statement()?;
                if word == "if" && this.accept("else") { this.skip_statement() } else { Ok(()) }
            }
            _ => this.skip_until(&[";"]).and_then(|()| this.expect(";")),
        })
    }

    fn repetition(&mut self, out: &mut Vec<Statement>) -> Fallible {
        let mut unroll = None;
        if self.accept(UNROLL) {
            unroll = Some(self.bracketed(|this| {
                if this.is(")") { Ok(u32::MAX) } else { this.size("the count of `#pragma unroll`") }
            })?);
            if !["for", "while", "do"].contains(&&*self.peek().text) {
                return self.statement(out);
            }
        }
        let word = self.advance();
        let always = Expr::constant(1, word.site);
        let mut made =
            Loop { condition: always, body: Vec::new(), step: None, tests_first: !word.is("do"), unroll };
        let mut first_steps = Vec::new();
        match &*word.text {
            "while" => made.condition = self.bracketed_condition()?,
            "for" if self.is_at_range() => first_steps = self.range(&mut made, out)?,
            "for" => self.for_clauses(&mut made, out)?,
            _ => {}
        }
        let (leave, next) = (self.new_label(), self.new_label());
        let outer = (self.body.break_label.replace(leave), self.body.continue_label.replace(next));
        made.body = first_steps.into_iter().map(Statement::Evaluate).collect();
        made.body.push(Statement::Labelled(next, self.inner_statement()?));
        (self.body.break_label, self.body.continue_label) = outer;
        if word.is("do") {
            self.expect("while")?;
            made.condition = self.bracketed_condition()?;
            self.expect(";")?;
        }
        out.push(Statement::Labelled(leave, vec![Statement::Loop(made.into())]));
        Ok(())
    }

    fn for_clauses(&mut self, made: &mut Loop, out: &mut Vec<Statement>) -> Fallible {
        self.expect("(")?;
        self.simple_statement(out)?;
        if !self.is(";") {
            let condition = self.expression()?;
            made.condition = self.condition(condition)?;
        }
        self.expect(";")?;
        made.step = (!self.is(")")).then(|| self.expression()).transpose()?.map(|step| step.expr);
        self.expect(")")
    }

    fn is_at_range(&mut self) -> bool {
        let finds_colon = |this: &mut Self| this.skip_until(&[";", ":", "=", ")"]).map(|()| this.is(":"));
        self.elsewhere(self.at + 1, self.scope, finds_colon).unwrap_or(false)
    }

    /// Reads `(T item : array)` as a loop over an index, and gives the steps that start each turn.
    fn range(&mut self, made: &mut Loop, out: &mut Vec<Statement>) -> Fallible<Vec<Expr>> {
        self.expect("(")?;
        let base = self.specifiers(None)?.ty;
        let Declarator { name, ty, site } = self.declarator(base)?;
        self.expect(":")?;
        let items = self.expression()?;
        self.expect(")")?;
        let Kind::Array(_, length) = items.ty.kind else {
            return Err(Error::unsupported("ranges that are not arrays", site));
        };
        let index = Operand::at(self.add_slot("".into(), &Scalar::I32.into(), site)?, Scalar::I32.into());
        out.push(Statement::Evaluate(index.expr.clone().store(index.ty.access(), Expr::constant(0, site))));
        made.condition =
            self.binary("<", index.clone(), Operand::constant(Scalar::I32, length.into(), site), site)?.expr;
        made.step = Some(self.prefix("++", index.clone(), site)?.expr);
        let (item, mut steps) = (Initialiser::Value(self.subscript(items, index, site)?), Vec::new());
        let ty = self.completed(ty, Some(&item), site)?;
        let address = self.add_slot(name.clone(), &ty, site)?;
        self.initialise(&address, &ty, Some(item), &mut steps)?;
        self.declare(name, Entity::Value(Operand::at(address, ty)), site).map(|()| steps)
    }

    /// Each case labels all that comes before it, so that leaving that is jumping to the case.
    fn switch(&mut self, out: &mut Vec<Statement>) -> Fallible {
        let site = self.advance().site;
        let value = self.bracketed(Self::expression)?;
        let ty = Scalar::I64.into();
        let kept = self.add_slot("".into(), &ty, site)?;
        let mut dispatch =
            vec![Statement::Evaluate(kept.clone().store(ty.access(), self.converted(value, &ty)?))];
        let leave = self.new_label();
        let (outer, mut fallback) = (self.body.break_label.replace(leave), leave);
        let mut arms = Vec::<(Label, Vec<Statement>)>::new();
        self.expect("{")?;
        while !self.accept("}") {
            if let Some((_, statements)) = arms.last_mut().filter(|_| !self.is("case") && !self.is("default"))
            {
                self.statement(statements)?;
                continue;
            } else if arms.len() == MAX_LABELS {
                return Err(self.error("limit", format!("a `switch` may have {MAX_LABELS} cases")));
            }
            let label = self.new_label();
            if self.accept("default") {
                fallback = label;
            } else {
                self.expect("case")?;
                let case = Expr::constant(self.constant_integer("a `case`")? as u64, site);
                let matches =
                    Expr::binary(Binary::Eq, Scalar::I64, kept.clone().load(ty.access()), case, site);
                dispatch.push(Statement::If(matches, vec![Statement::Leave(label, site)], Vec::new()));
            }
            self.expect(":")?;
            arms.push((label, Vec::new()));
        }
        self.body.break_label = outer;
        dispatch.push(Statement::Leave(fallback, site));
        let nested = arms
            .into_iter()
            .fold(dispatch, |before, (label, arm)| [vec![Statement::Labelled(label, before)], arm].concat());
        out.push(Statement::Labelled(leave, nested));
        Ok(())
    }
}
