//! Works out the condition of an `#if`.

use super::macros::Macros;
use crate::token::{Kind, Token, integer, unescape};
use crate::{Binary, Fallible, Scalar, Site};

/// How deeply the brackets of a condition may nest.
const DEEPEST: u32 = 64;

/// Whether a condition holds. Each `__has_include` in it has been settled already.
pub(super) fn holds(line: &[Token], site: Site, macros: &mut Macros, files: &[String]) -> Fallible<bool> {
    let (mut resolved, mut rest) = (Vec::new(), line);
    while let [first, after @ ..] = rest {
        let (name, after_name) = match after {
            [open, name, _, after @ ..] if first.is("defined") && open.is("(") => (name, after),
            [name, after @ ..] if first.is("defined") => (name, after),
            _ => {
                resolved.push(first.clone());
                rest = after;
                continue;
            }
        };
        resolved.push(Token::new(Kind::Number, if macros.has(&name.text) { "1" } else { "0" }, site));
        rest = after_name;
    }
    let expanded = macros.expand(resolved, files, 0)?;
    let mut rest = &expanded[..];
    let value = expression(&mut rest, 0, 0).filter(|_| rest.is_empty());
    value.map(|value| value != 0).ok_or_else(|| error!(site, "syntax", "this condition cannot be read"))
}

fn expression(rest: &mut &[Token], weakest: u8, depth: u32) -> Option<u64> {
    let first = rest.split_off_first().filter(|_| depth < DEEPEST)?;
    let mut operand = || expression(rest, u8::MAX, depth + 1);
    let mut value = match &*first.text {
        "!" => u64::from(operand()? == 0),
        "+" => operand()?,
        _ if first.kind == Kind::Character => unescape(&first.text).first().copied()?.into(),
        "-" => operand()?.wrapping_neg(),
        "~" => !operand()?,
        "(" => expression(rest, 0, depth + 1)
            .filter(|_| rest.split_off_first().is_some_and(|close| close.is(")")))?,
        // A name that is no macro counts as 0.
        name if first.kind == Kind::Name => u64::from(name == "true"),
        number => integer(number)?.0,
    };
    loop {
        let (text, length) = match rest {
            [first, second, ..] if first.is(">") && second.is(">") => (">>", 2),
            [first, ..] => (&*first.text, 1),
            [] => return Some(value),
        };
        if text == "?" && weakest == 0 {
            *rest = &rest[1..];
            let then = expression(rest, 0, depth + 1)
                .filter(|_| rest.split_off_first().is_some_and(|colon| colon.is(":")))?;
            return expression(rest, 0, depth + 1).map(|otherwise| if value != 0 { then } else { otherwise });
        }
        let Some(precedence) = Binary::precedence(text).filter(|&precedence| precedence > weakest) else {
            return Some(value);
        };
        *rest = &rest[length..];
        let right = expression(rest, precedence, depth + 1)?;
        value = match text {
            "&&" => u64::from(value != 0 && right != 0),
            "||" => u64::from(value != 0 || right != 0),
            _ => Binary::written_as(text)?.apply(Scalar::I64, value, right),
        };
    }
}
