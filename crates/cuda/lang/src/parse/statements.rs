//! Reads statements. Every jump becomes the leaving of a labelled list.

use super::Parser;
use super::initialisers::Initialiser;
use super::limits::check_limit;
use super::names::Entity;
use super::types::Kind;
use crate::preprocess::UNROLL;
use crate::{Binary, Error, Expr, Fallible, Label, Statement, token};

/// The most labels and cases that one block may have, since each nests all that comes before it.
const MAX_LABELS: usize = 128;

impl Parser {
    pub(super) fn new_label(&mut self) -> Label {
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
            let (site, name) = (self.site(), self.name()?);
            self.advance();
            if let Some(&(label, ..)) = self.body.gotos.get(&name).filter(|(_, first, _)| *first > start) {
                self.body.gotos.remove(&name);
                statements = vec![Statement::Labelled(label, statements)];
                labels += 1;
                check_limit(labels, MAX_LABELS, "labels in this block", site)?;
            }
        }
        if labels > 0 {
            self.check_labels(&statements)?;
        }
        Ok(statements)
    }

    /// Reads one statement, in a scope of its own.
    pub(super) fn inner_statement(&mut self) -> Fallible<Vec<Statement>> {
        self.in_new_scope(|this| {
            if this.is("{") {
                return this.block();
            }
            let mut statements = Vec::new();
            this.statement(&mut statements).map(|()| statements)
        })
    }

    pub(super) fn statement(&mut self, out: &mut Vec<Statement>) -> Fallible {
        while self.is("[") && self.ahead(1).is("[") {
            self.skip_group()?;
        }
        self.nested(|this| match &*this.peek().text.clone() {
            "{" => this.in_new_scope(Self::block).map(|statements| out.extend(statements)),
            "if" => this.in_new_scope(|this| this.branch(out)),
            UNROLL if !this.is_unrolling_a_loop()? => this.stray_unroll(out),
            "for" | "while" | "do" | UNROLL => this.in_new_scope(|this| this.repetition(out)),
            "switch" => this.in_new_scope(|this| this.switch(out)),
            "else" | "" => Err(this.unexpected("a statement")),
            "case" | "default" => {
                bail!(this.site(), "syntax", "a `case` must stand directly in the braces of its `switch`")
            }
            "return" | "break" | "continue" | "goto" => this.jump(out),
            _ => this.simple_statement(out),
        })
    }

    /// Reads a declaration, an expression or nothing, with its semicolon.
    pub(super) fn simple_statement(&mut self, out: &mut Vec<Statement>) -> Fallible {
        if self.is("namespace") && self.ahead(2).is("=") {
            return self.namespace();
        } else if self.is("using") || self.is("static_assert") || self.is_at_declaration()? {
            out.extend(self.declaration(None)?.into_iter().map(Statement::Evaluate));
            return Ok(());
        } else if !self.is(";") {
            out.push(Statement::Evaluate(self.expression()?.expr));
        }
        self.expect(";")
    }

    /// Whether a type starts at the next token, and is not that of a temporary as in `Timer{}.run()`.
    fn is_at_declaration(&mut self) -> Fallible<bool> {
        let is_temporary = |this: &mut Self| {
            this.qualified_name()?;
            Ok(this.is("{") || this.is("(") && !this.ahead(1).is("*") && !this.ahead(1).is("&"))
        };
        let first = self.look_up(&self.peek().text);
        let is_named = self.is("::")
            || matches!(first, Some(Entity::Namespace(_) | Entity::Type(_) | Entity::Template(_)));
        Ok(self.is_at_type()? && !(is_named && self.elsewhere(self.at, self.scope, is_temporary)?))
    }

    /// Reads a jump, with its semicolon.
    fn jump(&mut self, out: &mut Vec<Statement>) -> Fallible {
        let word = self.advance();
        let label = match &*word.text {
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
        };
        let label =
            label.ok_or_else(|| error!(word.site, "syntax", "this `{}` is not in a loop", word.text))?;
        out.push(Statement::Leave(label, word.site));
        self.expect(";")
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
        let ty = self.completed(declared, value.as_ref(), site)?;
        match (&ty.kind, value) {
            (Kind::Void | Kind::Auto, None) => {}
            (Kind::Void, Some(Initialiser::Value(value))) if value.ty.kind == Kind::Void => {
                steps.push(value.expr);
            }
            (Kind::Void, Some(_)) => bail!(site, "type", "this function returns `void`, and so no value"),
            (_, None) => bail!(site, "type", "this function must return a `{}`", self.spell(&ty)),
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

    pub(super) fn bracketed_condition(&mut self) -> Fallible<Expr> {
        let condition = self.bracketed(Self::expression)?;
        self.condition(condition)
    }

    fn branch(&mut self, out: &mut Vec<Statement>) -> Fallible {
        let site = self.advance().site;
        let is_constexpr = self.accept("constexpr");
        let condition = Expr { site, ..self.bracketed(|this| this.condition_of_if(out))? };
        let known = condition.as_constant().filter(|_| is_constexpr).map(|bits| bits != 0);
        if is_constexpr && known.is_none() {
            bail!(site, "not-constant", "the condition of `if constexpr` must be a constant");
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

    /// Reads what stands in the brackets of an `if`, which may declare a variable.
    fn condition_of_if(&mut self, out: &mut Vec<Statement>) -> Fallible<Expr> {
        let start = self.at;
        self.skip_until(&[")", ";"])?;
        let has_statement = self.is(";");
        self.at = start;
        if has_statement {
            self.simple_statement(out)?;
        }
        let declares = |this: &mut Self| {
            let declarator = this.is_at_type()?.then(|| this.typed_name()).transpose()?;
            Ok(declarator.filter(|declarator| !declarator.name.is_empty() && this.is("=")))
        };
        let value = match self.attempt(declares)? {
            Some(declarator) => {
                let (name, initialiser, mut steps) = (self.at - 1, self.optional_initialiser()?, Vec::new());
                self.define_local(declarator, initialiser, &mut steps)?;
                out.extend(steps.into_iter().map(Statement::Evaluate));
                self.elsewhere(name, self.scope, Self::named)?
            }
            None => self.expression()?,
        };
        self.condition(value)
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
            "do" => {
                this.advance();
                this.skip_statement()?;
                this.skip_until(&[";"]).and_then(|()| this.expect(";"))
            }
            _ => this.skip_until(&[";"]).and_then(|()| this.expect(";")),
        })
    }

    /// Each case labels all that comes before it, so that leaving that is jumping to the case.
    fn switch(&mut self, out: &mut Vec<Statement>) -> Fallible {
        let site = self.advance().site;
        let value = self.bracketed(Self::expression)?;
        if !value.ty.is_integer() {
            bail!(site, "type", "a `switch` needs an integer, not a `{}`", self.spell(&value.ty));
        }
        let (scalar, mut steps) = (value.ty.scalar().promoted(), Vec::new());
        let kept = self.kept(value, &mut steps)?.expr;
        let mut dispatch = Vec::from_iter(steps.into_iter().map(Statement::Evaluate));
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
                return Err(Error::too_many("cases in this `switch`", MAX_LABELS, self.site()));
            }
            let label = self.new_label();
            if self.accept("default") {
                fallback = label;
            } else {
                self.expect("case")?;
                let case = Expr::constant(scalar.held(self.constant_integer("a `case`")? as u64), site);
                let matches = Expr::binary(Binary::Eq, scalar, kept.clone(), case, site);
                dispatch.push(Statement::If(matches, vec![Statement::Leave(label, site)], Vec::new()));
            }
            self.expect(":")?;
            arms.push((label, Vec::new()));
        }
        self.body.break_label = outer;
        dispatch.push(Statement::Leave(fallback, site));
        let nested = arms.into_iter().fold(dispatch, |before, (label, arm)| {
            [Statement::Labelled(label, before)].into_iter().chain(arm).collect()
        });
        self.check_labels(&nested)?;
        out.push(Statement::Labelled(leave, nested));
        Ok(())
    }
}
