//! Hands out the symbols of a formula, so that no symbol stands for two things.

use crate::{Term, Unit};

/// The named terms that have been made so far. A second, different term with the same symbol is numbered.
pub(crate) struct Letters {
    /// Whether terms are made as bare numbers, which keep no working.
    is_bare: bool,
    /// Each term as it was asked for, and as it was handed out.
    known: Vec<(Term, Term)>,
}

impl Letters {
    pub fn new(is_bare: bool) -> Self {
        Self { is_bare, known: Vec::new() }
    }

    /// Makes a given.
    pub fn given(&mut self, symbol: &'static str, name: &'static str, value: f64, unit: Unit) -> Term {
        if self.is_bare { value.into() } else { self.distinct(Term::given(symbol, name, value, unit)) }
    }

    /// Makes a given that is a whole number.
    pub fn count(&mut self, symbol: &'static str, name: &'static str, value: u32) -> Term {
        self.given(symbol, name, value.into(), Unit::Count)
    }

    /// Like [`Self::count`], but 1 is bare, so that formulas leave it out.
    pub fn unless_one(&mut self, symbol: &'static str, name: &'static str, value: u32) -> Term {
        if value == 1 { 1.0.into() } else { self.count(symbol, name, value) }
    }

    /// Gives a named term back, with a number after its symbol if another term has that symbol already.
    pub fn distinct(&mut self, term: Term) -> Term {
        if term.symbol().is_empty() {
            return term;
        }
        if let Some((_, handed_out)) = self.known.iter().find(|(asked, _)| *asked == term) {
            return handed_out.clone();
        }
        let namesakes = self.known.iter().filter(|(asked, _)| asked.symbol() == term.symbol()).count();
        let handed_out = if namesakes == 0 { term.clone() } else { term.numbered(namesakes + 1) };
        self.known.push((term, handed_out.clone()));
        handed_out
    }

    /// The first term that was given this symbol, or a bare 1 if none was.
    pub fn first(&self, symbol: &str) -> Term {
        let found = self.known.iter().find(|(asked, _)| asked.symbol() == symbol);
        found.map_or(1.0.into(), |(_, term)| term.clone())
    }
}
