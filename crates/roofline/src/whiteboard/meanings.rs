//! What each word can mean, in the light of its neighbours and of the quantity that is asked for.

use cyclelab_source::words::excerpt;

use super::lexemes::Lexeme;
use super::symbols::Symbols;
use super::tokens::{self, Function, Token};
use super::words::Kind;
use crate::Unit;

/// Once there are this many readings, each further word has only its likeliest meaning.
const MAX_READINGS: usize = 128;
/// The sizes of a value, in bytes, from int4 to fp32.
const VALUE_SIZES: [f64; 4] = [0.5, 1.0, 2.0, 4.0];
/// The numbers that stand before a symbol in the usual formulas.
const COEFFICIENTS: [f64; 4] = [2.0, 3.0, 4.0, 6.0];

const BILLION: Token = Token::Unit(1e9, Kind::Plain);
const BYTE: Token = Token::Unit(1.0, Kind::Data);
const BIT: Token = Token::Unit(0.125, Kind::Data);
const TERA: Token = Token::Unit(1e12, Kind::Plain);
const COUNTED: Token = Token::Unit(1.0, Kind::Plain);

/// The tokens that a lexeme stands for, in one of its meanings.
type Meaning = Vec<Token>;

pub(super) struct Context<'a> {
    pub lexemes: &'a [Lexeme],
    pub symbols: &'a Symbols,
    pub wanted: Unit,
}

fn in_order<T>(first: T, second: T, is_first_likelier: bool) -> Vec<T> {
    if is_first_likelier { vec![first, second] } else { vec![second, first] }
}

impl Context<'_> {
    /// Each way to read the lexemes. There is always one, and the first is the likeliest.
    pub fn readings(&self) -> Result<Vec<Vec<Token>>, String> {
        let mut readings = vec![Vec::new()];
        for (at, lexeme) in self.lexemes.iter().enumerate() {
            let mut meanings = match lexeme {
                Lexeme::Number(value) => vec![vec![Token::Number(*value)]],
                Lexeme::Sign(sign) => vec![vec![Token::Sign(*sign)]],
                Lexeme::Word { text, is_attached } => self.meanings(at, text, *is_attached, &readings[0])?,
            };
            if readings.len() >= MAX_READINGS {
                meanings.truncate(1);
            }
            let continued = |reading: &Vec<Token>, meaning: &Meaning| {
                let mut reading = reading.clone();
                meaning.iter().for_each(|&token| tokens::push(&mut reading, token));
                reading
            };
            readings = (meanings.iter())
                .flat_map(|meaning| readings.iter().map(move |reading| continued(reading, meaning)))
                .collect();
        }
        Ok(readings)
    }

    /// The meanings of the word at `at`, the likeliest first. `before` is the likeliest reading so far.
    fn meanings(
        &self,
        at: usize,
        word: &str,
        is_attached: bool,
        before: &[Token],
    ) -> Result<Vec<Meaning>, String> {
        let next = self.lexemes.get(at + 1);
        if let Some(function) = Function::find(word).filter(|_| next == Some(&Lexeme::Sign('('))) {
            return Ok(vec![vec![Token::Function(function)]]);
        }
        let as_symbols = self.symbols.factors(word).map(|values| {
            let symbol = |(index, value)| Token::Symbol { value, is_attached: is_attached || index > 0 };
            Vec::from_iter(values.into_iter().enumerate().map(symbol))
        });
        let follows_operand = before.last().is_some_and(Token::ends_operand);
        if word.eq_ignore_ascii_case("x") || word.eq_ignore_ascii_case("times") {
            let times = vec![Token::Sign('*')];
            let is_between = follows_operand
                && matches!(next, Some(Lexeme::Number(_) | Lexeme::Word { .. } | Lexeme::Sign('(')));
            return Ok(match as_symbols {
                Some(symbols) => in_order(times, symbols, is_between),
                None => vec![times],
            });
        }

        let units = match before.last() {
            // Nothing is reckoned by the bare kilo or mega.
            Some(Token::Sign('/')) => {
                let unit =
                    self.lexemes[at].unit().filter(|&(scale, kind)| kind != Kind::Plain || scale == 1.0);
                let token = word.eq_ignore_ascii_case("t").then_some(COUNTED).filter(|_| self.is_lone());
                Vec::from_iter(unit.map(|(scale, kind)| Token::Unit(scale, kind)).or(token))
            }
            _ if follows_operand || self.symbols.is_empty() => self.units(at, word),
            _ => Vec::new(),
        };
        let mut meanings = Vec::from_iter(units.into_iter().map(|unit| vec![unit]));
        if let Some(symbols) = as_symbols {
            let place = if self.is_likelier_a_symbol(at, word, before) { 0 } else { meanings.len() };
            meanings.insert(place, symbols);
        }
        if meanings.is_empty() {
            let nor_symbol = if self.symbols.is_empty() { "" } else { ", nor a symbol that is given" };
            return Err(format!("`{}` is not a unit that is known here{nor_symbol}", excerpt(word)));
        }
        Ok(meanings)
    }

    /// The units that the word at `at` can be after an operand, the likeliest first.
    fn units(&self, at: usize, word: &str) -> Vec<Token> {
        let is_a_lone_time = self.wanted == Unit::Seconds && self.is_lone();
        let time = |seconds| Token::Unit(seconds, Kind::Time);
        match word.to_lowercase().as_str() {
            "b" => {
                let mut units = in_order(BILLION, BYTE, self.is_billion(at));
                units.extend((word == "b").then_some(BIT));
                units
            }
            "t" => in_order(COUNTED, TERA, self.is_tokens(word)),
            "m" if is_a_lone_time => vec![time(60.0), time(1e-3)],
            "u" | "µ" | "μ" if is_a_lone_time => vec![time(1e-6)],
            "n" if is_a_lone_time => vec![time(1e-9)],
            _ => Vec::from_iter(self.lexemes[at].unit().map(|(scale, kind)| Token::Unit(scale, kind))),
        }
    }

    /// Whether the whole is one number, with nothing after it that cannot be part of its unit.
    fn is_lone(&self) -> bool {
        let is_of_unit = |lexeme: &Lexeme| *lexeme == Lexeme::Sign('/') || lexeme.unit().is_some();
        match self.lexemes {
            [Lexeme::Number(_), Lexeme::Word { .. }] => true,
            [Lexeme::Number(_), rest @ ..] => rest.iter().all(is_of_unit),
            _ => false,
        }
    }

    /// Whether a `t` is likelier to be tokens, as in `129 t/s`, than tera, as in `3.35T / 16G`.
    fn is_tokens(&self, word: &str) -> bool {
        match self.wanted {
            Unit::TokensPerSecond => word == "t" || self.is_lone(),
            Unit::Count => word == "t" && self.is_lone(),
            _ => false,
        }
    }

    /// Whether the `B` at `at` is likelier to be billions, as in `70B`, than bytes, as in `131072B` and
    /// `2B * 4096`.
    fn is_billion(&self, at: usize) -> bool {
        let has_no_bytes = match self.wanted {
            Unit::Flops => true,
            Unit::Count => !self.lexemes.contains(&Lexeme::Sign('/')),
            _ => false,
        };
        let [.., Lexeme::Number(number)] = self.lexemes[..at] else { return has_no_bytes };
        match &self.lexemes[at + 1..] {
            _ if has_no_bytes => true,
            [next, ..] if next.unit().is_some() => true,
            [Lexeme::Sign('/'), next, ..] if next.unit().is_some() => self.wanted == Unit::Count,
            [] if at == 1 => self.wanted != Unit::Bytes,
            _ if VALUE_SIZES.contains(&number) => self.has_another_size(at),
            _ => number < 1000.0,
        }
    }

    /// Whether the product that holds the `B` at `at` gets its bytes from another factor: `4B * 2 bytes`,
    /// `4B * 2B`.
    fn has_another_size(&self, at: usize) -> bool {
        let is_in_product =
            |&other: &usize| !matches!(self.lexemes[other], Lexeme::Sign(sign) if sign != '*');
        let is_size = |other: usize| match self.lexemes[other].word() {
            Some("B" | "b") => {
                other > at
                    && matches!(self.lexemes[other - 1], Lexeme::Number(size) if VALUE_SIZES.contains(&size))
            }
            _ => matches!(self.lexemes[other].unit(), Some((_, Kind::Data))),
        };
        let earlier = (0..at).rev().take_while(is_in_product);
        let later = (at + 1..self.lexemes.len()).take_while(is_in_product);
        earlier.chain(later).any(is_size)
    }

    /// Whether a word that can be a unit or a symbol is likelier the symbol: `2P/C` and `2 L K H` have
    /// symbols, but `8K` and `295 F/B` do not.
    fn is_likelier_a_symbol(&self, at: usize, word: &str, before: &[Token]) -> bool {
        let is_exact = self.symbols.exact(word).is_some();
        let is_letter = is_exact && word.chars().count() == 1;
        let is_last = at + 1 == self.lexemes.len();
        match before {
            [.., Token::Unit(_, Kind::Work), Token::Sign('/')] => is_exact && !matches!(word, "B" | "bytes"),
            [.., Token::Sign('/')] => is_exact,
            [.., Token::Number(number)] => {
                let is_rare_unit = matches!(word, "F" | "H" | "P" | "S");
                is_letter && word != "B" && !self.is_lone() && (is_rare_unit || COEFFICIENTS.contains(number))
            }
            [.., Token::Sign(')')] => is_letter && !(is_last && word == "B" && self.wanted == Unit::Bytes),
            [.., Token::Symbol { .. }] => word.chars().count() == 1,
            _ => false,
        }
    }
}
