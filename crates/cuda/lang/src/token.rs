//! Splits source text into tokens.

use std::rc::Rc;

use crate::{Error, Fallible, Site};

/// Longer ones come first. `>` always stands alone, since it may close a template: the parser joins `>>`
/// itself.
const PUNCTUATION: [&str; 23] = [
    "<<<", "<<=", "...", "->", "++", "--", "<<", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "::", "##",
];
/// The most bytes in a name or a number.
const LONGEST_WORD: usize = 512;
/// The words that C++ allows in place of operators.
const OPERATOR_WORDS: [(&str, &str); 5] =
    [("and", "&&"), ("or", "||"), ("not", "!"), ("xor", "^"), ("not_eq", "!=")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Number,
    Character,
    String,
    Punctuation,
    /// A quote that is never closed, which is an error only if the preprocessor keeps its line.
    Unclosed,
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub site: Site,
    pub starts_line: bool,
    pub follows_space: bool,
    /// Whether it names a macro but came out of that macro, and so is not expanded again.
    pub is_final: bool,
}

impl Token {
    pub fn new(kind: Kind, text: impl Into<Rc<str>>, site: Site) -> Self {
        Self { kind, text: text.into(), site, starts_line: false, follows_space: true, is_final: false }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

/// The tokens of a file, which may number at most `limit`. One more is given to show that there are too many.
pub(crate) fn tokenize(text: &str, file: u16, limit: usize) -> Fallible<Vec<Token>> {
    let (mut tokens, mut rest) = (Vec::<Token>::new(), text.strip_prefix('\u{FEFF}').unwrap_or(text));
    let (mut line, mut column, mut starts_line, mut follows_space) = (1, 0, true, true);
    while let Some(first) = rest.chars().next().filter(|_| tokens.len() <= limit) {
        let mut site = Site { file, line, column: column.min(usize::from(u16::MAX)) as u16, length: 1 };
        let (kind, length) =
            piece_at(rest, first).ok_or_else(|| error!(site, "syntax", "this comment is never closed"))?;
        starts_line |= first == '\n';
        let written = &rest[..length];
        if let Some(kind) = kind {
            if length > LONGEST_WORD && matches!(kind, Kind::Name | Kind::Number | Kind::Character) {
                bail!(site, Error::LIMIT, "this word has too many letters: the limit is {LONGEST_WORD}");
            }
            site.length = written.chars().count().min(usize::from(u16::MAX)) as u16;
            let word = OPERATOR_WORDS.iter().find(|(word, _)| *word == written);
            let token = word.map_or_else(
                || Token::new(kind, written, site),
                |(_, sign)| Token::new(Kind::Punctuation, *sign, site),
            );
            match tokens.last_mut() {
                // Some editors space a launch out as `<< <`.
                Some(last) if written == "<" && last.is("<<") => last.text = "<<<".into(),
                _ => tokens.push(Token { starts_line, follows_space, ..token }),
            }
            starts_line = false;
        }
        follows_space = kind.is_none();
        for letter in written.chars() {
            (line, column) = if letter == '\n' { (line + 1, 0) } else { (line, column + 1) };
        }
        rest = &rest[length..];
    }
    Ok(tokens)
}

/// A name, a number, a quoted text or one character of punctuation.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// How it is written.
    pub text: &'a str,
    /// The offset of its first byte in the source.
    pub start: usize,
    /// Whether it is the first of its line. A backslash at the end of a line joins the next to it.
    pub starts_line: bool,
}

impl Word<'_> {
    /// The offset of the byte after its last.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it is a name or a keyword.
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
    }
}

/// The words of `source` as it is written, without its comments. It need not build.
pub fn words(source: &str) -> Vec<Word<'_>> {
    let (mut words, mut starts_line) = (Vec::new(), true);
    let mut rest = source.strip_prefix('\u{FEFF}').unwrap_or(source);
    while let Some(first) = rest.chars().next()
        && let Some((kind, mut length)) = piece_at(rest, first)
    {
        if kind == Some(Kind::Punctuation) {
            length = first.len_utf8();
        }
        if kind.is_some() {
            let start = source.len() - rest.len();
            words.push(Word { text: &rest[..length], start, starts_line: std::mem::take(&mut starts_line) });
        }
        starts_line |= first == '\n';
        rest = &rest[length..];
    }
    words
}

/// The kind and the length of the token that `rest` starts with, whose first letter is `first`. Space and comments
/// have no kind. It is `None` at a comment that is never closed.
#[inline]
fn piece_at(rest: &str, first: char) -> Option<(Option<Kind>, usize)> {
    Some(match first {
        '\\' if let Some(length) = continuation(rest) => (None, length),
        '/' if rest.starts_with("//") => (None, line_comment(rest)),
        '/' if rest.starts_with("/*") => (None, rest[2..].find("*/")? + 4),
        _ if first.is_whitespace() => (None, first.len_utf8()),
        _ => {
            let (kind, length) = token_at(rest, first);
            (Some(kind), length)
        }
    })
}

/// The length of a backslash that joins two lines, with the line's end.
fn continuation(rest: &str) -> Option<usize> {
    let after = rest[1..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    Some(rest.len() - after.len())
}

/// The length of a `//` comment, which a backslash carries on to the next line.
fn line_comment(rest: &str) -> usize {
    let is_last = |&end: &usize| !rest[..end].trim_end_matches([' ', '\t', '\r']).ends_with('\\');
    rest.match_indices('\n').map(|(end, _)| end).find(is_last).unwrap_or(rest.len())
}

fn token_at(rest: &str, first: char) -> (Kind, usize) {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    if first.is_ascii_digit() || first == '.' && rest[1..].starts_with(|next: char| next.is_ascii_digit()) {
        let mut previous = first;
        let ends = |letter: char| {
            let is_exponent_sign =
                "+-".contains(letter) && if rest.starts_with("0x") { "pP" } else { "eE" }.contains(previous);
            previous = letter;
            !(is_in_name(letter) || ".'".contains(letter) || is_exponent_sign)
        };
        return (Kind::Number, rest.find(ends).unwrap_or(rest.len()));
    }
    match first {
        '"' | '\'' => {
            let mut is_escaped = false;
            let ends = |letter: char| {
                let ends = !is_escaped && (letter == first || letter == '\n');
                is_escaped = if is_escaped { letter == '\r' } else { letter == '\\' };
                ends
            };
            match rest[1..].find(ends).filter(|&end| rest[1 + end..].starts_with(first)) {
                Some(end) => (if first == '"' { Kind::String } else { Kind::Character }, end + 2),
                None => (Kind::Unclosed, rest.find('\n').unwrap_or(rest.len())),
            }
        }
        _ if is_in_name(first) => (Kind::Name, rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len())),
        '(' | ')' | ',' | ';' | '{' | '}' | '[' | ']' => (Kind::Punctuation, 1),
        _ => (
            Kind::Punctuation,
            PUNCTUATION.iter().find(|it| rest.starts_with(**it)).map_or(first.len_utf8(), |it| it.len()),
        ),
    }
}

/// The bytes that a string or a character stands for, given with its quotes.
pub(crate) fn unescape(quoted: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), &quoted.as_bytes()[1..quoted.len() - 1]);
    while let [first, after @ ..] = rest {
        rest = after;
        let [b'\\', escaped] = [*first, after.first().copied().unwrap_or(0)] else {
            bytes.push(*first);
            continue;
        };
        let (radix, skipped) = if escaped == b'x' { (16, 1) } else { (8, 0) };
        let digits = after
            .iter()
            .skip(skipped)
            .take(3 - skipped)
            .map_while(|&digit| char::from(digit).to_digit(radix));
        let (count, value) = digits.fold((0, 0), |(count, value), digit| (count + 1, value * radix + digit));
        rest = after.get((skipped + count).max(1)..).unwrap_or_default();
        bytes.extend(match escaped {
            _ if count > 0 => Some(value as u8),
            b'n' => Some(b'\n'),
            b't' => Some(b'\t'),
            b'r' => Some(b'\r'),
            b'a' => Some(7),
            b'b' => Some(8),
            b'v' => Some(11),
            b'f' => Some(12),
            b'e' => Some(27),
            b'\r' => {
                rest = rest.strip_prefix(b"\n").unwrap_or(rest);
                None
            }
            b'\n' => None,
            other => Some(other),
        });
    }
    bytes
}

/// The value of an integer literal and its suffix in lower case, or `None` if it is not one.
pub(crate) fn integer(text: &str) -> Option<(u64, String)> {
    let text = text.replace('\'', "").to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let (radix, start) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, 2),
        [b'0', b'b', ..] => (2, 2),
        [b'0', _, ..] => (8, 1),
        _ => (10, 0),
    };
    Some((u64::from_str_radix(&digits[start..], radix).ok()?, text[digits.len()..].to_owned()))
}
