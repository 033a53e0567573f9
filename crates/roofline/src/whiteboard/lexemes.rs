//! Cuts what was typed into numbers, words and signs.

use super::numbers::{number, number_length};
use super::symbols::Symbols;
use super::tokens::Function;
use super::words;

#[derive(Debug, PartialEq)]
pub(super) enum Lexeme {
    Number(f64),
    /// A word, which is attached if no space comes before it.
    Word {
        text: String,
        is_attached: bool,
    },
    Sign(char),
}

const SUPERSCRIPTS: [char; 11] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹', '⁻'];
/// Phrases in lower case, and the one word that each is read as.
const PHRASES: [(&str, &str); 6] = [
    ("all-reduce", "allreduce"),
    ("all reduce", "allreduce"),
    ("speed-up", "speedup"),
    ("speed up", "speedup"),
    ("key-value head", "head"),
    ("kv head", "head"),
];
/// Words that say nothing of the value.
const FILLERS: &str =
    "about active approx approximately around decode each faster query roughly speedup total";

impl Lexeme {
    pub fn word(&self) -> Option<&str> {
        if let Self::Word { text, .. } = self { Some(text) } else { None }
    }

    /// How many of its base unit this is, and of what, if it is a word that can be a unit.
    pub fn unit(&self) -> Option<(f64, words::Kind)> {
        words::unit(&self.word()?.to_lowercase())
    }
}

pub(super) fn lexemes(typed: &str, symbols: &Symbols) -> Result<Vec<Lexeme>, String> {
    let typed = spelled_out(typed);
    let mut rest = typed.trim().trim_end_matches(['.', '?']);
    let mut lexemes = Vec::new();
    let mut is_attached = false;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '0'..='9' | '.' => {
                length = number_length(rest);
                lexemes.push(Lexeme::Number(number(&rest[..length])?));
            }
            _ if is_letter(first) => {
                let word = first_word(rest, symbols);
                length = word.len();
                if means_per(word, &rest[length..]) && !lexemes.is_empty() {
                    lexemes.push(Lexeme::Sign('/'));
                } else if !is_filler(word) {
                    lexemes.push(Lexeme::Word { text: word.to_owned(), is_attached });
                }
            }
            _ if first.is_whitespace() => {}
            _ => lexemes.push(Lexeme::Sign(match first {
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
        is_attached = !first.is_whitespace();
        rest = &rest[length..];
    }
    Ok(lexemes)
}

fn spelled_out(typed: &str) -> String {
    let (mut text, mut is_raised) = (String::new(), false);
    for character in typed.chars() {
        let raised = SUPERSCRIPTS.iter().position(|&it| it == character);
        text.extend((raised.is_some() && !is_raised).then_some('^'));
        text.push(raised.map_or(character, |index| char::from_digit(index as u32, 10).unwrap_or('-')));
        is_raised = raised.is_some();
    }
    for (phrase, word) in PHRASES {
        while let Some(start) = text.to_ascii_lowercase().find(phrase) {
            text.replace_range(start..start + phrase.len(), word);
        }
    }
    text.replace("**", "^").replace("Bps", "B/s")
}

fn is_letter(character: char) -> bool {
    character.is_alphabetic() || character == '%'
}

fn is_filler(word: &str) -> bool {
    FILLERS.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
}

fn leading(text: &str, is_part: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !is_part(c)).unwrap_or(text.len())]
}

/// The word that `text` starts with. Only a symbol or a chip has digits in its name. Where nothing else fits,
/// an `x` stands apart, as in `2Bx8`.
fn first_word<'a>(text: &'a str, symbols: &Symbols) -> &'a str {
    let name = leading(text, |c| c.is_alphanumeric() || c == '_');
    if !name.is_empty() && (symbols.find(name).is_some() || words::is_chip(&name.to_lowercase())) {
        return name;
    }
    let letters = leading(text, is_letter);
    let is_known =
        |word: &str| words::unit(&word.to_lowercase()).is_some() || symbols.factors(word).is_some();
    let is_call = Function::find(letters).is_some() && text[letters.len()..].trim_start().starts_with('(');
    match letters.find(['x', 'X']) {
        _ if is_call || is_filler(letters) || words::unit(&letters.to_lowercase()).is_some() => letters,
        Some(0) => &letters[..1],
        Some(times) if is_known(&letters[..times]) => &letters[..times],
        _ => letters,
    }
}

/// Whether a word divides by what follows it, as in `ms per token` and `FLOPs a byte`.
fn means_per(word: &str, after: &str) -> bool {
    let next = leading(after.trim_start(), is_letter).to_lowercase();
    let is_one_unit = next.len() > 2 && !next.ends_with('s') && words::unit(&next).is_some();
    match word.to_lowercase().as_str() {
        "per" => true,
        "a" | "an" | "each" | "every" => is_one_unit,
        _ => false,
    }
}
