//! Evaluates one slot, and checks it against the instruction set and the size of scratch.

use cyclelab_source::Diagnostic;
use cyclelab_source::literal::quote;
use cyclelab_source::words::{count, excerpt, grouped};
use cyclelab_vliw::{Op, Role, Slot};

use super::value::Value;
use super::{Expander, Result};
use crate::ast::{Expr, Operation};
use crate::span::Span;

fn how_to_write(op: Op) -> String {
    format!("It is written `{}`.", op.signature())
}

impl Expander<'_> {
    pub(super) fn slot(&mut self, operation: &Operation, operands: &[Expr], span: Span) -> Result<Slot> {
        let op = self.operation(operation)?;
        let wanted = op.spec().operands;
        if operands.len() != wanted.len() {
            return Err(self.error(span, || {
                let wanted = count(wanted.len(), "operand");
                let message = format!("`{}` takes {wanted}, not {}", op.name(), operands.len());
                Diagnostic::error("operand-count", message).hint(how_to_write(op))
            }));
        }
        let (mut values, mut outcome) = ([0; 4], Ok(()));
        for ((value, expr), operand) in values.iter_mut().zip(operands).zip(wanted) {
            outcome = self.operand(op, operand.role, expr).map(|operand| *value = operand).and(outcome);
        }
        outcome?;

        let slot = Slot::new(op, &values[..wanted.len()]);
        self.check_addresses(&slot, operands)?;
        self.note_slips(&slot, operands);
        Ok(slot)
    }

    /// Fails unless each operand lies in scratch, or inside `pack`, in one temporary.
    pub(super) fn check_addresses(&mut self, slot: &Slot, operands: &[Expr]) -> Result<()> {
        let config = self.config;
        for access in slot.accesses() {
            let ends = [access.start, access.addresses().end - 1];
            let Some(outside) = ends.into_iter().find(|&at| config.word(at).is_none()) else { continue };
            let (span, names) = (operands[access.operand].span, &self.program.names);
            if !names.is_temporary(access.start) {
                return Err(self.error(span, || {
                    let size = grouped(config.scratch_words);
                    let message = format!("this reaches scratch word {outside}; scratch has {size} words");
                    let hint =
                        "Operands are scratch addresses. Put a number in scratch with `load const` first.";
                    Diagnostic::error("address-out-of-range", message).hint(hint)
                }));
            }
            let Some(name) = names.find(access.start).filter(|name| ends[1] < name.end().into()) else {
                let hint = "Declare a vector with its length, as in `temp v[8]`.";
                return self.fail(span, "temporary", "this reaches past the end of a temporary", hint);
            };
            if self.open_pack.is_none() {
                let message = format!("`{}` is a temporary, which only the packer can place", name.name);
                let hint = "Put `pack` above this, or declare it with `scratch`.";
                return self.fail(span, "temporary", message, hint);
            }
        }
        Ok(())
    }

    /// Evaluates `expr` to text: a string as it is, and any other value as JSON.
    pub(super) fn text(&mut self, expr: &Expr) -> Result<String> {
        match self.evaluate(expr)? {
            Value::Text(text) => self.spend(text.len() as u64, expr.span).map(|()| text.to_string()),
            other => self.json(&other, expr.span),
        }
    }

    fn operation(&mut self, operation: &Operation) -> Result<Op> {
        let (engine, name) = match *operation {
            Operation::Known(op) => return Ok(op),
            Operation::Named(engine, name) => (engine, name),
        };
        let text = match self.scopes.get(name.symbol) {
            Some(Value::Text(text)) => text,
            _ => self.tree.symbols.name(name.symbol),
        };
        Op::find(engine, text).ok_or_else(|| {
            self.report.add(name.span, &self.calls, || {
                let message = format!("{engine} has no operation `{}`", excerpt(text));
                Diagnostic::error("unknown-operation", message).hint(engine.suggestion(text))
            })
        })
    }

    fn operand(&mut self, op: Op, role: Role, expr: &Expr) -> Result<i64> {
        if op == Op::Comment {
            return self.text(expr).map(|text| self.program.add_note(text));
        }
        let value = self.evaluate(expr)?;
        match (role, &value) {
            (Role::Note, _) => return self.json(&value, expr.span).map(|key| self.program.add_note(key)),
            (Role::Distance, Value::Label(_)) => {
                return Ok(self.as_number(&value, expr.span)? - i64::from(self.bundles.cursor) - 1);
            }
            (Role::Word | Role::Offset | Role::Target | Role::Distance, Value::Scratch { .. }) => {
                self.error(expr.span, || {
                    let name = op.name();
                    let message =
                        format!("`{name}` takes a number here, so this is the word's address, not its value");
                    Diagnostic::warning("address-as-number", message).hint(how_to_write(op))
                });
            }
            _ => {}
        }
        self.as_number(&value, expr.span)
    }

    fn json(&mut self, value: &Value, span: Span) -> Result<String> {
        let json = match value {
            Value::Text(text) => quote(text),
            Value::List { items, .. } => {
                let items = items.iter().map(|item| self.json(item, span)).collect::<Result<Vec<_>>>()?;
                format!("[{}]", items.join(","))
            }
            _ => self.as_number(value, span)?.to_string(),
        };
        self.spend(json.len() as u64, span).map(|()| json)
    }
}
