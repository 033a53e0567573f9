//! Two slips of beginners that assemble, since any address is a valid operand. Experts write the same things on
//! purpose, so these are shown only for a program that turns out to be wrong.

use cyclelab_source::Diagnostic;
use cyclelab_vliw::{Program, Slot};

use super::Expander;
use super::value::Value;
use crate::ast::{Expr, ExprKind, Symbol, Tree};
use crate::report::Report;
use crate::span::Span;

/// The most operands that are noted for a closer look.
const MAX_NOTED: usize = 256;

/// An operand that may be a slip. Whether it is one depends on the rest of the program.
pub(super) struct Noted {
    span: Span,
    address: u32,
    slip: Slip,
}

enum Slip {
    /// A number stands where a scratch word is read.
    Number,
    /// A vector operation is given this name, of one word.
    ShortName(Symbol),
}

impl Expander<'_> {
    /// Notes the operands of `slot` that may be slips. A program with no names has only numbers to use.
    pub(super) fn note_slips(&mut self, slot: &Slot, operands: &[Expr]) {
        if self.scratch.names.is_empty()
            || (self.noted.len() >= MAX_NOTED && self.remembering.slots.is_none())
        {
            return;
        }
        for access in slot.accesses() {
            let Expr { kind, span } = &operands[access.operand];
            let is_read = || slot.reads().any(|read| read.operand == access.operand);
            let slip = match *kind {
                _ if is_literal(kind) && is_read() => Slip::Number,
                ExprKind::Name(symbol) => {
                    let name = self.tree.symbols.name(symbol);
                    match self.scopes.get(symbol) {
                        // Constants are written in capitals, while other names for numbers are often addresses.
                        Some(Value::Number(_)) if !name.contains(char::is_lowercase) && is_read() => {
                            Slip::Number
                        }
                        Some(Value::Scratch { dimensions, .. })
                            if dimensions.is_empty() && access.words > 1 =>
                        {
                            Slip::ShortName(symbol)
                        }
                        _ => continue,
                    }
                }
                _ => continue,
            };
            self.remembering.slots = None;
            if self.noted.len() < MAX_NOTED && self.noted.iter().all(|noted| noted.span != *span) {
                self.noted.push(Noted { span: *span, address: access.start as u32, slip });
            }
        }
    }
}

/// Whether an expression is made of numbers alone, such as `-1` or `4 * 2`.
fn is_literal(kind: &ExprKind) -> bool {
    match kind {
        ExprKind::Number(_) => true,
        ExprKind::Unary(_, operand) => is_literal(&operand.kind),
        ExprKind::Chain(chain) => {
            is_literal(&chain.0.kind) && chain.1.iter().all(|(_, operand)| is_literal(&operand.kind))
        }
        _ => false,
    }
}

/// Reports the noted operands that the whole program gives no reason for.
pub(super) fn report(noted: Vec<Noted>, tree: &Tree, program: &Program) -> Report {
    let mut report = Report::default();
    for Noted { span, address, slip } in noted {
        let named = program.names.find(address.into());
        let is_written = || {
            program.slots().iter().filter_map(Slot::write).any(|it| it.addresses().contains(&address.into()))
        };
        let warning = match slip {
            Slip::Number if named.is_some() || !is_written() => {
                let word = match named {
                    Some(_) => program.names.describe(address.into()),
                    None => "never written".to_owned(),
                };
                let message = format!("this is not a number, but scratch word {address}, which is {word}");
                let hint = "Operands are scratch words. Declare one, as in `scratch number`, set it with `load const`, and use its name here.";
                Diagnostic::warning("number-as-operand", message).hint(hint)
            }
            Slip::ShortName(symbol) if named.is_some_and(|named| named.words == 1) => {
                let name = tree.symbols.name(symbol);
                let message =
                    format!("`{name}` is one word, but a vector operation uses it and the 7 words after it");
                Diagnostic::warning("short-vector", message)
                    .hint(format!("Declare it as a vector: `scratch {name}[8]`."))
            }
            _ => continue,
        };
        report.add(span, &[], || warning);
    }
    report
}
