//! Evaluates expressions.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::{closest, count};

use super::value::{Value, arithmetic};
use super::{Expander, Result};
use crate::DEEPEST_NESTING;
use crate::ast::{Binary, Expr, ExprKind, Iteration, Symbol, Unary};
use crate::report::Reported;
use crate::span::Span;

/// What a list item costs in steps. It is high because items, unlike other steps, take memory.
const STEPS_PER_ITEM: u64 = 16;

impl Expander<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        self.spend(1, expr.span)?;
        Ok(match &expr.kind {
            ExprKind::Number(number) => Value::Number(*number),
            ExprKind::Text(text) => Value::Text(text.clone()),
            ExprKind::Name(symbol) => self.look_up(*symbol, expr.span)?,
            ExprKind::Unary(op, operand) => {
                let operand = self.number(operand)?;
                Value::Number(match op {
                    Unary::Negate => self.arithmetic(Binary::Sub, 0, operand, expr.span)?,
                    Unary::Invert => !operand,
                    Unary::Not => (operand == 0).into(),
                })
            }
            ExprKind::Chain(chain) => {
                let mut value = self.evaluate(&chain.0)?;
                for (op, right) in &chain.1 {
                    value = self.binary(*op, &value, right, expr.span)?;
                }
                value
            }
            ExprKind::Conditional(parts) => {
                let chosen = if self.number(&parts[0])? != 0 { 1 } else { 2 };
                self.evaluate(&parts[chosen])?
            }
            ExprKind::List(items) => {
                let items = items.iter().map(|item| self.evaluate(item)).collect::<Result<_>>()?;
                self.list(items, expr.span)?
            }
            ExprKind::Comprehension(parts) => {
                let mut items = Vec::new();
                self.iterate(&parts.1, STEPS_PER_ITEM, |expander| {
                    expander.evaluate(&parts.0).map(|item| items.push(item))
                })?;
                self.list(items, expr.span)?
            }
            ExprKind::Call(function, arguments) => {
                Value::Number(self.function(*function, arguments, expr.span)?)
            }
        })
    }

    pub(super) fn number(&mut self, expr: &Expr) -> Result<i64> {
        let value = self.evaluate(expr)?;
        self.as_number(&value, expr.span)
    }

    /// The number that `expr` gives, or `default` if it has been left out.
    pub(super) fn number_or(&mut self, expr: Option<&Expr>, default: i64) -> Result<i64> {
        expr.map_or(Ok(default), |expr| self.number(expr))
    }

    pub(super) fn as_number(&mut self, value: &Value, span: Span) -> Result<i64> {
        match *value {
            Value::Number(number) => Ok(number),
            Value::Scratch { address, .. } => Ok(address.into()),
            Value::Label(label) => {
                self.use_position();
                let reached = self.labels[label];
                if reached.is_none() {
                    self.first_forward_label.get_or_insert(span);
                }
                Ok(reached.or_else(|| *self.earlier_labels.get(label)?).unwrap_or(0).into())
            }
            _ => Err(self.wrong_kind("a number", value, span)),
        }
    }

    /// The length of a list or an array. `wanted` says what the error for any other value expects.
    fn length(&mut self, value: &Value, wanted: &str, span: Span) -> Result<usize> {
        value.length().ok_or_else(|| self.wrong_kind(wanted, value, span))
    }

    fn wrong_kind(&mut self, wanted: &str, found: &Value, span: Span) -> Reported {
        self.error(span, || Diagnostic::error("type", format!("expected {wanted}, found {}", found.kind())))
    }

    /// Calls `body` once for each value, in a scope where the loop's name has that value.
    pub(super) fn iterate(
        &mut self,
        iteration: &Iteration,
        steps_per_turn: u64,
        mut body: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let span = iteration.values.span;
        let values = self.evaluate(&iteration.values)?;
        let (turns, range) = match &iteration.end {
            None => (self.length(&values, "a range or a list", span)? as u64, None),
            Some(end) => {
                let (start, end) = (self.as_number(&values, span)?, self.number(end)?);
                let stride = self.number_or(iteration.stride.as_ref(), 1)?;
                if stride == 0 {
                    let error = || Diagnostic::error("range", "this range has a stride of 0");
                    return Err(self.error(span, error));
                }
                let distance = if (end > start) == (stride > 0) { end.abs_diff(start) } else { 0 };
                (distance.div_ceil(stride.unsigned_abs()), Some((start, stride)))
            }
        };
        // Paid in advance, so that an absurd range is refused at once.
        self.spend(turns.saturating_mul(steps_per_turn), span)?;
        for turn in 0..turns {
            let value = match range {
                Some((start, stride)) => Value::Number(start.wrapping_add(stride.wrapping_mul(turn as i64))),
                None => values.item(turn as usize).unwrap_or(Value::Broken),
            };
            self.scopes.enter();
            self.scopes.define(iteration.name.symbol, value);
            let result = body(self);
            self.scopes.leave();
            result?;
        }
        Ok(())
    }

    fn look_up(&mut self, symbol: Symbol, span: Span) -> Result<Value> {
        let symbols = &self.tree.symbols;
        match self.scopes.get(symbol) {
            Some(Value::Broken) => Err(Reported),
            Some(value) => Ok(value.clone()),
            None if symbols.name(symbol) == "here" => {
                self.use_position();
                Ok(Value::Number(self.bundles.cursor.into()))
            }
            None if self.tree.doubtful.contains(&symbol) => Err(Reported),
            None => Err(self.report.add(span, &self.calls, || {
                let name = symbols.name(symbol);
                let hint = match closest(name, self.scopes.visible().map(|symbol| symbols.name(symbol))) {
                    Some(meant) => format!("Did you mean `{meant}`?"),
                    None => format!("Declare it first: `scratch {name}` or `const {name} = …`."),
                };
                Diagnostic::error("unknown-name", format!("`{name}` is not defined")).hint(hint)
            })),
        }
    }

    fn binary(&mut self, op: Binary, left: &Value, right: &Expr, span: Span) -> Result<Value> {
        if op == Binary::Index {
            let length = self.length(left, "an array or a list", span)?;
            let index = self.number(right)?;
            let outside = || format!("index {index} is outside its {}", count(length, "item"));
            return (usize::try_from(index).ok().and_then(|index| left.item(index))).ok_or_else(|| {
                self.error(span, || Diagnostic::error("index", outside()).hint("Indices count from 0."))
            });
        }
        if let (Value::Text(left), Binary::Equal | Binary::NotEqual) = (left, op) {
            let is_equal = matches!(self.evaluate(right)?, Value::Text(right) if right == *left);
            return Ok(Value::Number((is_equal == (op == Binary::Equal)).into()));
        }
        let left = self.as_number(left, span)?;
        let is_decided = (op == Binary::Both && left == 0) || (op == Binary::Either && left != 0);
        let right = if is_decided { 0 } else { self.number(right)? };
        self.arithmetic(op, left, right, span).map(Value::Number)
    }

    fn arithmetic(&mut self, op: Binary, a: i64, b: i64, span: Span) -> Result<i64> {
        arithmetic(op, a, b).map_err(|cause| self.error(span, || Diagnostic::error("arithmetic", cause)))
    }

    fn list(&mut self, items: Vec<Value>, span: Span) -> Result<Value> {
        let depth = |item: &Value| if let Value::List { depth, .. } = item { *depth } else { 0 };
        let depth = 1 + items.iter().map(depth).max().unwrap_or(0);
        if depth > DEEPEST_NESTING {
            let message = format!("lists nest more than {DEEPEST_NESTING} deep, which is the limit");
            return self.refuse(span, message);
        }
        Ok(Value::List { items: items.into(), depth })
    }

    fn function(&mut self, function: Symbol, arguments: &[Expr], span: Span) -> Result<i64> {
        let name = self.tree.symbols.name(function).to_ascii_lowercase();
        match (name.as_str(), arguments) {
            ("min", [a, b]) => Ok(self.number(a)?.min(self.number(b)?)),
            ("max", [a, b]) => Ok(self.number(a)?.max(self.number(b)?)),
            ("cdiv", [a, b]) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                Ok(self.arithmetic(Binary::Div, a, b, span)? + i64::from(a % b != 0))
            }
            ("len", [list]) => {
                let value = self.evaluate(list)?;
                Ok(self.length(&value, "an array or a list", list.span)? as i64)
            }
            _ => Err(self.error(span, || {
                let message =
                    format!("there is no function `{name}` of {}", count(arguments.len(), "argument"));
                Diagnostic::error("unknown-name", message)
                    .hint("There are min(a, b), max(a, b), cdiv(a, b) and len(list).")
            })),
        }
    }
}
