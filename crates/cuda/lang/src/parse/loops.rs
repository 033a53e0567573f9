//! Reads loops.

use super::Parser;
use super::initialisers::Initialiser;
use super::operand::Operand;
use super::types::Kind;
use crate::preprocess::UNROLL;
use crate::{Error, Expr, Fallible, Loop, Site, Statement};

impl Parser {
    /// Whether the `#pragma unroll` that is next stands before a loop.
    pub(super) fn is_unrolling_a_loop(&mut self) -> Fallible<bool> {
        self.elsewhere(self.at + 1, self.scope, |this| {
            this.skip_group().map(|()| this.is("for") || this.is("while") || this.is("do"))
        })
    }

    /// Passes over a `#pragma unroll` that stands before something else, with a warning, and reads that.
    pub(super) fn stray_unroll(&mut self, out: &mut Vec<Statement>) -> Fallible {
        let site = self.advance().site;
        let message = "this `#pragma unroll` stands before no loop, and does nothing";
        self.warnings.push(*Error::new("ignored", message, site));
        self.skip_group()?;
        if self.is("}") { Ok(()) } else { self.statement(out) }
    }

    pub(super) fn repetition(&mut self, out: &mut Vec<Statement>) -> Fallible {
        let count = |this: &mut Self| {
            if this.is(")") { Ok(u32::MAX) } else { this.size("the count of `#pragma unroll`") }
        };
        let unroll = self.accept(UNROLL).then(|| self.bracketed(count)).transpose()?;
        let word = self.advance();
        let condition = Expr::constant(1, word.site);
        let tests_first = !word.is("do");
        let mut made = Box::new(Loop { condition, body: Vec::new(), step: None, tests_first, unroll });
        match &*word.text {
            "while" => made.condition = self.bracketed_condition()?,
            "for" if self.is_at_range()? => self.range(&mut made, out)?,
            "for" => self.for_clauses(&mut made, out)?,
            _ => {}
        }
        let (leave, next) = (self.new_label(), self.new_label());
        let outer = (self.body.break_label.replace(leave), self.body.continue_label.replace(next));
        made.body.push(Statement::Labelled(next, self.inner_statement()?));
        (self.body.break_label, self.body.continue_label) = outer;
        if word.is("do") {
            self.expect("while")?;
            made.condition = self.bracketed_condition()?;
            self.expect(";")?;
        }
        out.push(Statement::Labelled(leave, vec![Statement::Loop(made)]));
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

    fn is_at_range(&mut self) -> Fallible<bool> {
        let finds_colon =
            |this: &mut Self| this.skip_until(&[";", ":", "=", "?", ")"]).map(|()| this.is(":"));
        self.elsewhere(self.at + 1, self.scope, finds_colon)
    }

    /// Reads `(T item : items)` as a loop over an index.
    fn range(&mut self, made: &mut Loop, out: &mut Vec<Statement>) -> Fallible {
        self.expect("(")?;
        let bindings = self.bindings()?;
        let declarator = bindings.is_none().then(|| self.typed_name()).transpose()?;
        let (site, mut before) =
            (declarator.as_ref().map_or(self.site(), |declarator| declarator.site), Vec::new());
        self.expect(":")?;
        let (first, count) = self.range_items(site, &mut before)?;
        self.expect(")")?;

        let index = Operand::at(self.add_slot("".into(), &count.ty, site)?, count.ty.clone());
        before.push(index.expr.clone().store(index.ty.access(), Expr::constant(0, site)));
        out.extend(before.into_iter().map(Statement::Evaluate));
        made.condition = self.binary("<", index.clone(), count, site)?.expr;
        made.step = Some(self.prefix("++", index.clone(), site)?.expr);
        let (item, mut steps) = (self.subscript(first, index, site)?, Vec::new());
        let item = Some(Initialiser::Value(item));
        if let Some(declarator) = declarator {
            self.define_local(declarator, item, &mut steps)?;
        } else if let Some(bindings) = bindings {
            self.define_bindings(bindings, item, &mut steps)?;
        }
        made.body.extend(steps.into_iter().map(Statement::Evaluate));
        Ok(())
    }

    /// Reads an array, a list in braces, or a struct whose `begin` and `end` give pointers. It gives a
    /// pointer to the first item, and their count.
    fn range_items(&mut self, site: Site, steps: &mut Vec<Expr>) -> Fallible<(Operand, Operand)> {
        let items = match self.initialiser()? {
            Initialiser::List(list)
                if let Some(first) =
                    list.front().and_then(Initialiser::only_value).map(|it| it.ty.decayed()) =>
            {
                let ty = Kind::Array(first.into(), list.len() as u32).into();
                self.temporary(&ty, Initialiser::List(list), site)?
            }
            Initialiser::Value(items) => items,
            Initialiser::List(_) | Initialiser::Arguments(_) => {
                bail!(site, "type", "the type of these items is not known");
            }
        };
        match items.ty.kind {
            Kind::Array(_, length @ 1..) => Ok((self.kept(items, steps)?, Operand::int(length.into(), site))),
            Kind::Struct(_) => {
                let items = self.held_still(Operand { has_address: true, ..items }, steps)?;
                let first = self.call_method(items.clone(), "begin", site)?;
                let first = self.kept(first, steps)?;
                let end = self.call_method(items, "end", site)?;
                if first.ty.pointee().is_none() {
                    return Err(Error::unsupported("ranges whose `begin` gives no pointer", site));
                }
                let count = self.binary("-", end, first.clone(), site)?;
                Ok((first, self.kept(count, steps)?))
            }
            _ => Err(error!(site, "type", "a `{}` is not a range", self.spell(&items.ty))),
        }
    }
}
