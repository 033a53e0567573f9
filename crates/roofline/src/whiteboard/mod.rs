//! Reads a quantity as it is written on a whiteboard: `2*70e9/3.35e12`, `42 ms`, `1,5 GB`, `2LKHq`.
//!
//! The text is cut into lexemes, each word is given its meanings, and each way to read the whole is worked
//! out.

mod lexemes;
mod meanings;
mod numbers;
mod symbols;
mod tokens;
mod words;

use std::iter::Peekable;
use std::slice::Iter;

use self::lexemes::lexemes;
use self::meanings::Context;
use self::symbols::Symbols;
use self::tokens::{Function, Token};
use self::words::Kind;
use crate::{Term, Unit};

const LONGEST: usize = 400;
const DEEPEST: u32 = 64;

type Rest<'a> = Peekable<Iter<'a, Token>>;

/// Reads a typed quantity, such as `42 ms` or `2*70e9/3.35e12`, as a value in bytes, seconds or the like.
/// `wanted` settles what is ambiguous, and catches a size given for a time. An error is a message for the
/// person.
pub fn read_quantity(typed: &str, wanted: Unit) -> Result<f64, String> {
    readings(typed, wanted, &[]).map(|values| values[0])
}

/// Each value that a typed quantity can mean, the likeliest first: `2B` is two bytes, two billion, or twice a
/// batch `B`. There is at least one, and each is in the base unit.
///
/// The symbols of `givens` stand for their values. It is an error if the likeliest reading makes no sense.
pub fn readings(typed: &str, wanted: Unit, givens: &[Term]) -> Result<Vec<f64>, String> {
    if typed.chars().count() > LONGEST {
        return Err(format!("that is over {LONGEST} characters long"));
    }
    // Of `2 * 8 = 16 GB`, the end is the answer.
    let last = typed
        .rsplit(['=', '≈', '~'])
        .find(|part| !part.trim().is_empty())
        .ok_or("type a number, or a sum such as `2*70e9/3.35e12`")?;
    let symbols = Symbols::new(givens, last);
    let lexemes = lexemes(last, &symbols)?;
    let mut values = Vec::new();
    for tokens in (Context { lexemes: &lexemes, symbols: &symbols, wanted }).readings()? {
        match evaluate(tokens, wanted) {
            Ok(value) => values.push(value),
            Err(cause) if values.is_empty() => return Err(cause),
            Err(_) => {}
        }
    }
    Ok(values)
}

fn evaluate(mut tokens: Vec<Token>, wanted: Unit) -> Result<f64, String> {
    // As in a speed-up of `3.5x`, or `128 times`.
    tokens.pop_if(|last| *last == Token::Sign('*') && matches!(wanted, Unit::Ratio | Unit::Count));
    let kinds =
        Vec::from_iter(tokens.iter().filter_map(|token| token.kind().filter(|&kind| kind != Kind::Plain)));
    let has_symbols = tokens.iter().any(|token| matches!(token, Token::Symbol { .. }));
    let mut scale = 1.0;
    match (&kinds[..], &tokens[..]) {
        ([kind], [Token::Number(_), units @ ..])
            if !kind.suits(wanted) && units.iter().all(|unit| unit.kind().is_some()) =>
        {
            return Err(format!("that is {}, where {} is wanted", kind.noun(), wanted.noun()));
        }
        // The only unit, at the end, is that of the whole: `1/8 ms`.
        ([kind], [.., Token::Unit(last, own)]) if kind == own && kind.suits(wanted) => {
            if !is_sum(&tokens) {
                scale = *last;
                tokens.pop();
            } else if *last != 1.0 && !has_symbols {
                return Err(
                    "give each term its unit, or put the whole sum in brackets before the unit".to_owned()
                );
            }
        }
        _ => {}
    }
    let mut rest = tokens.iter().peekable();
    let value = scale * sum(&mut rest, 0)?;
    match rest.next() {
        Some(Token::Sign(sign)) => Err(format!("`{sign}` is out of place")),
        Some(_) => Err("two numbers stand side by side; put an operator between them".to_owned()),
        None if value.is_finite() => Ok(value),
        None => Err("that divides by zero, or is too large".to_owned()),
    }
}

/// Whether it adds or subtracts outside all brackets.
fn is_sum(tokens: &[Token]) -> bool {
    let mut depth = 0;
    tokens.windows(2).any(|pair| {
        depth += i32::from(pair[0] == Token::Sign('(')) - i32::from(pair[0] == Token::Sign(')'));
        depth == 0 && pair[0].ends_operand() && matches!(pair[1], Token::Sign('+' | '-'))
    })
}

fn call(function: Function, rest: &mut Rest, depth: u32) -> Result<f64, String> {
    let mut values = Vec::new();
    while sign(rest, if values.is_empty() { "(" } else { "," }).is_some() {
        values.push(sum(rest, depth + 1)?);
    }
    sign(rest, ")").ok_or("a `(` is not closed")?;
    match (function, &values[..]) {
        (Function::Floor, [value]) => Ok(value.floor()),
        (Function::Ceil, [value]) => Ok(value.ceil()),
        (Function::Floor | Function::Ceil, _) => Err("`floor` and `ceil` take one value".to_owned()),
        (Function::Max, &[first, _, ..]) => Ok(values.into_iter().fold(first, f64::max)),
        (Function::Min, &[first, _, ..]) => Ok(values.into_iter().fold(first, f64::min)),
        _ => Err("`max` and `min` take two values or more, with a space after the comma".to_owned()),
    }
}

fn sign(rest: &mut Rest, signs: &str) -> Option<char> {
    let found = rest.next_if(|token| matches!(token, Token::Sign(sign) if signs.contains(*sign)))?;
    if let Token::Sign(sign) = found { Some(*sign) } else { None }
}

fn sum(rest: &mut Rest, depth: u32) -> Result<f64, String> {
    let mut value = product(rest, depth)?;
    while let Some(sign) = sign(rest, "+-") {
        value += product(rest, depth)? * if sign == '-' { -1.0 } else { 1.0 };
    }
    Ok(value)
}

fn product(rest: &mut Rest, depth: u32) -> Result<f64, String> {
    let mut value = factor(rest, depth)?;
    loop {
        match sign(rest, "*/") {
            Some('/') => value /= factor(rest, depth)?,
            None if !matches!(rest.peek(), Some(Token::Sign('(') | Token::Symbol { .. })) => {
                return Ok(value);
            }
            _ => value *= factor(rest, depth)?,
        }
    }
}

/// Evaluates a power, with the units that follow it: in `2^30 bytes`, they are not the exponent's. Symbols
/// that are written against it belong to it too, so `P/2NH` divides by all three.
fn factor(rest: &mut Rest, depth: u32) -> Result<f64, String> {
    let mut value = power(rest, depth)?;
    loop {
        match rest.peek() {
            Some(Token::Unit(scale, _)) => {
                value *= scale;
                rest.next();
            }
            Some(Token::Symbol { is_attached: true, .. }) => value *= power(rest, depth)?,
            _ => return Ok(value),
        }
    }
}

fn power(rest: &mut Rest, depth: u32) -> Result<f64, String> {
    if depth > DEEPEST {
        return Err(format!("that is nested more than {DEEPEST} deep"));
    }
    let base = match rest.next() {
        Some(Token::Number(value) | Token::Symbol { value, .. }) => *value,
        Some(Token::Function(function)) => call(*function, rest, depth)?,
        Some(Token::Sign('-')) => return Ok(-power(rest, depth + 1)?),
        Some(Token::Sign('(')) => {
            let value = sum(rest, depth + 1)?;
            sign(rest, ")").ok_or("a `(` is not closed")?;
            value
        }
        Some(Token::Sign(sign)) => return Err(format!("a number is missing before `{sign}`")),
        Some(Token::Unit(..)) => return Err("a number is missing before the unit".to_owned()),
        None => return Err("a number is missing at the end".to_owned()),
    };
    Ok(if sign(rest, "^").is_some() { base.powf(power(rest, depth + 1)?) } else { base })
}
