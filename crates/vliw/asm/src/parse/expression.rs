//! Expressions, with Python's operator precedence.

use cyclelab_source::literal::{Reader, Scalar};
use cyclelab_source::words::excerpt;

use super::{Parser, Result};
use crate::ast::{Binary, Expr, ExprKind, Iteration, Unary};
use crate::token::Token;

/// The binary operator that `mark` spells, with how tightly it binds: higher is tighter.
fn binary(mark: &str) -> Option<(Binary, u8)> {
    Some(match mark {
        "||" => (Binary::Either, 1),
        "&&" => (Binary::Both, 2),
        "==" => (Binary::Equal, COMPARISON_POWER),
        "!=" => (Binary::NotEqual, COMPARISON_POWER),
        "<" => (Binary::Less, COMPARISON_POWER),
        "<=" => (Binary::AtMost, COMPARISON_POWER),
        ">" => (Binary::Greater, COMPARISON_POWER),
        ">=" => (Binary::AtLeast, COMPARISON_POWER),
        "|" => (Binary::Or, 4),
        "^" => (Binary::Xor, 5),
        "&" => (Binary::And, 6),
        "<<" => (Binary::Shl, 7),
        ">>" => (Binary::Shr, 7),
        "+" => (Binary::Add, 8),
        "-" => (Binary::Sub, 8),
        "*" => (Binary::Mul, 9),
        "/" | "//" => (Binary::Div, 9),
        "%" => (Binary::Rem, 9),
        "[" => (Binary::Index, INDEX_POWER),
        _ => return None,
    })
}

const COMPARISON_POWER: u8 = 3;
const INDEX_POWER: u8 = 10;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        // Most operands are one name or number, and a long program is little else.
        let is_alone = matches!(self.lexer.remainder().as_bytes(), [b',' | b'\n', ..] | [b' ', b';', ..]);
        if is_alone && matches!(self.token, Token::Name | Token::Number) {
            return self.atom();
        }
        self.nested(|parser| {
            let start = parser.span;
            let condition = parser.chain(0)?;
            if !parser.eat("?") {
                return Ok(condition);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            let kind = ExprKind::Conditional([condition, then, parser.expression()?].into());
            Ok(Expr { kind, span: parser.since(start) })
        })
    }

    pub(super) fn iteration(&mut self) -> Result<Iteration> {
        let name = self.name()?;
        self.expect("in")?;
        let values = self.expression()?;
        let end = self.eat("..").then(|| self.expression()).transpose()?;
        let stride = (end.is_some() && self.eat("by")).then(|| self.expression()).transpose()?;
        Ok(Iteration { name, values, end, stride })
    }

    /// Parses comma-separated items up to `close`, over any number of lines. The opening bracket is already
    /// taken.
    pub(super) fn bracketed<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.skip_newlines();
        while !self.eat(close) {
            items.push(item(self)?);
            self.after_item(close)?;
        }
        Ok(items)
    }

    fn after_item(&mut self, close: &str) -> Result<()> {
        if self.eat(",") || self.lexer.source()[self.span.start as usize..].trim_start().starts_with(close) {
            self.skip_newlines();
            return Ok(());
        }
        Err(self.expected(&format!("`,` or `{close}`"), None))
    }

    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        self.check_depth(self.expression_depth)?;
        self.expression_depth += 1;
        let expr = inner(self)?;
        self.expression_depth -= 1;
        Ok(expr)
    }

    fn chain(&mut self, least_power: u8) -> Result<Expr> {
        let start = self.span;
        let first = self.atom()?;
        let (mut rest, mut has_compared) = (Vec::new(), false);
        while let Some((op, power)) = binary(self.text()).filter(|&(_, power)| power >= least_power) {
            if power == COMPARISON_POWER && std::mem::replace(&mut has_compared, true) {
                let hint = "Write `a < b && b < c`.";
                return Err(self.syntax_error(self.span, "comparisons cannot be chained", hint));
            }
            self.advance();
            if op == Binary::Index {
                rest.push((op, self.expression()?));
                self.expect("]")?;
            } else {
                rest.push((op, self.chain(power + 1)?));
            }
        }
        if rest.is_empty() {
            return Ok(first);
        }
        rest.shrink_to_fit();
        Ok(Expr { kind: ExprKind::Chain((first, rest).into()), span: self.since(start) })
    }

    fn atom(&mut self) -> Result<Expr> {
        let (start, text) = (self.span, self.text());
        let kind = match (self.token, text) {
            (Token::Name, _) => {
                let symbol = self.name()?.symbol;
                if self.eat("(") {
                    ExprKind::Call(symbol, self.bracketed(")", Self::expression)?.into())
                } else {
                    ExprKind::Name(symbol)
                }
            }
            (Token::Number | Token::Text, _) => self.literal()?,
            (Token::Mark, "-") => self.unary(Unary::Negate)?,
            (Token::Mark, "~") => self.unary(Unary::Invert)?,
            (Token::Mark, "!") => self.unary(Unary::Not)?,
            (Token::Mark, "(") => self.list(")")?,
            (Token::Mark, "[") => self.list("]")?,
            _ => return Err(self.expected("a value", None)),
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn unary(&mut self, op: Unary) -> Result<ExprKind> {
        self.advance();
        Ok(ExprKind::Unary(op, self.nested(|parser| parser.chain(INDEX_POWER))?.into()))
    }

    fn literal(&mut self) -> Result<ExprKind> {
        // A long program is mostly small decimal numbers, which the general reader is slow for.
        let text = self.text();
        let scalar = match text.parse::<u32>() {
            Ok(number) if !text.starts_with('0') => Ok(Scalar::Integer(number.into())),
            _ => Reader::new(text).scalar(),
        };
        let kind = match scalar {
            Ok(Scalar::Integer(value)) if value < 1 << 62 => ExprKind::Number(value),
            Ok(Scalar::Text(text)) => ExprKind::Text(text.into()),
            _ => {
                let message = format!("`{}` is not a whole number below 2^62", excerpt(text));
                let hint = "Write numbers as 255, 0xFF, 0b1111_1111 or 0o377.";
                return Err(self.syntax_error(self.span, &message, hint));
            }
        };
        self.advance();
        Ok(kind)
    }

    /// Parses a list, a tuple, a comprehension, or one expression in round brackets.
    fn list(&mut self, close: &str) -> Result<ExprKind> {
        self.advance();
        self.skip_newlines();
        if self.eat(close) {
            return Ok(ExprKind::List([].into()));
        }
        let first = self.expression()?;
        if close == ")" && self.eat(close) {
            return Ok(first.kind);
        }
        if self.eat("for") {
            let iteration = self.iteration()?;
            self.skip_newlines();
            self.expect(close)?;
            return Ok(ExprKind::Comprehension((first, iteration).into()));
        }
        self.after_item(close)?;
        Ok(ExprKind::List(std::iter::once(first).chain(self.bracketed(close, Self::expression)?).collect()))
    }
}
