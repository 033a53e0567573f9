//! Cuts what was typed into numbers, units and signs.

use cyclelab_source::words::excerpt;

use super::words::{self, Kind};
use crate::Unit;

#[derive(Debug, PartialEq)]
pub(super) enum Token {
    Number(f64),
    /// With how many of the base unit it is.
    Unit(f64, Kind),
    Sign(char),
    /// Always followed by `(`.
    Function(Function),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Function {
    Max,
    Min,
    Floor,
    Ceil,
}

const SUPERSCRIPTS: [char; 11] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹', '⁻'];

impl Token {
    pub fn kind(&self) -> Option<Kind> {
        if let Self::Unit(_, kind) = self { Some(*kind) } else { None }
    }
}

pub(super) fn tokens(typed: &str, wanted: Unit) -> Result<Vec<Token>, String> {
    let typed = spelled_out(typed);
    let (mut rest, mut tokens) = (typed.trim().trim_end_matches(['.', '?']), Vec::new());
    while let Some(first) = rest.chars().next() {
        let is_letter = |c: char| c.is_alphabetic() || c == '%';
        let mut length = first.len_utf8();
        match first {
            '0'..='9' | '.' => {
                length = number_length(rest);
                tokens.push(Token::Number(number(&rest[..length])?));
            }
            _ if is_letter(first) => {
                length = rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
                push_word(&mut tokens, &rest[..length], rest[length..].trim_start(), wanted)?;
            }
            _ if first.is_whitespace() => {}
            _ => tokens.push(Token::Sign(match first {
                '×' | '·' | '⋅' => '*',
                '÷' => '/',
                '−' | '–' => '-',
                '[' => '(',
                ']' => ')',
                '+' | '-' | '*' | '/' | '^' | '(' | ')' | ',' => first,
                ';' => ',',
                _ => return Err(format!("`{first}` has no meaning here")),
            })),
        }
        rest = &rest[length..];
    }
    // As in a speed-up of `3.5x`.
    tokens.pop_if(|last| *last == Token::Sign('*') && wanted == Unit::Ratio);
    Ok(tokens)
}

fn spelled_out(typed: &str) -> String {
    let (mut text, mut is_raised) = (String::new(), false);
    for character in typed.chars() {
        let raised = SUPERSCRIPTS.iter().position(|&it| it == character);
        text.extend((raised.is_some() && !is_raised).then_some('^'));
        text.push(raised.map_or(character, |index| char::from_digit(index as u32, 10).unwrap_or('-')));
        is_raised = raised.is_some();
    }
    text.replace("**", "^").replace(" per ", "/").replace("Bps", "B/s")
}

/// `70B` is a model's size. But `131072B` is bytes, and so is the size of a value, in `8e9 * 2B`.
fn is_billion(before: &[Token], after: &str, wanted: Unit) -> bool {
    match before {
        [Token::Number(_)] if after.is_empty() => wanted != Unit::Bytes,
        [.., _, Token::Number(0.5 | 1.0 | 2.0 | 4.0)] => false,
        [.., Token::Number(value)] => *value < 1000.0,
        _ => false,
    }
}

fn push_word(tokens: &mut Vec<Token>, word: &str, after: &str, wanted: Unit) -> Result<(), String> {
    let lower = word.to_lowercase();
    let functions = [
        ("max", Function::Max),
        ("min", Function::Min),
        ("floor", Function::Floor),
        ("ceil", Function::Ceil),
    ];
    if let Some((_, function)) =
        functions.into_iter().find(|(name, _)| *name == lower && after.starts_with('('))
    {
        tokens.push(Token::Function(function));
        return Ok(());
    }
    let (scale, kind) = match lower.as_str() {
        "x" | "times" => {
            tokens.push(Token::Sign('*'));
            return Ok(());
        }
        "about" | "roughly" => return Ok(()),
        "b" if is_billion(tokens, after, wanted) => (1e9, Kind::Plain),
        _ => words::unit(&lower)
            .ok_or_else(|| format!("`{}` is not a unit that is known here", excerpt(word)))?,
    };
    // A unit straight after a slash is part of the one before: `TB/s`.
    match &mut tokens[..] {
        [.., Token::Unit(above, own), Token::Sign('/')] => {
            (*above, *own) = (*above / scale, own.per(kind));
            tokens.pop();
        }
        [.., last @ Token::Sign('/')] => *last = Token::Unit(1.0 / scale, Kind::Plain.per(kind)),
        _ => tokens.push(Token::Unit(scale, kind)),
    }
    Ok(())
}

/// Digits, with any separators between them, and an exponent.
fn number_length(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut length = 0;
    loop {
        length += digits(&text[length..]);
        let Some(next) = text[length..].chars().next() else { return length };
        let after = length + next.len_utf8();
        match (next, digits(&text[after..])) {
            ('.', _) | (',' | '_' | '\'' | '’', 1..) => length = after,
            (_, 3) if next.is_whitespace() => length = after,
            ('e' | 'E', _) => {
                let start = after + usize::from(text[after..].starts_with(['+', '-']));
                return if digits(&text[start..]) > 0 { start + digits(&text[start..]) } else { length };
            }
            _ => return length,
        }
    }
}

/// A comma is a decimal point, unless it plainly sets off thousands: `1,5` and `0,125`, but `1,500`.
fn number(written: &str) -> Result<f64, String> {
    let text = written.replace(|c: char| c.is_whitespace() || "_'’".contains(c), "");
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let are_thousands = |whole: &str, mark: char| {
        let mut groups = whole.split(mark);
        let is_first = |first: &str| (1..=3).contains(&first.len()) && !first.starts_with('0');
        whole.contains(mark) && groups.next().is_some_and(is_first) && groups.all(|group| group.len() == 3)
    };
    let before = |mark| mantissa.split(mark).next().unwrap_or_default();
    let plain = if are_thousands(before('.'), ',') {
        mantissa.replace(',', "")
    } else if are_thousands(before(','), '.') && mantissa.matches(['.', ',']).count() > 1 {
        mantissa.replace('.', "").replace(',', ".")
    } else {
        mantissa.replace(',', ".")
    };
    (plain + exponent).parse().map_err(|_| format!("`{}` is not a number", excerpt(written)))
}
