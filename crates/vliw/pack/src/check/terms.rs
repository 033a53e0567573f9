//! Symbolic values. Equal terms have one id, and each has the span of numbers that it can be.

use rustc_hash::FxHashMap;

use super::span::{Span, UNKNOWN};

/// The number of a symbolic value. The first ids stand for the words of scratch as a block begins.
pub type Id = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    Number(u32),
    /// A binary operation, known by its symbol, which is the same on the scalar and the vector engine.
    Binary(&'static str, Id, Id),
    /// A copy is a term of its own, so that a word never seems to hold what it began with after it is written.
    Copy(Id),
    Select(Id, Id, Id),
    /// A loaded word: the state of memory, the address, and the word's offset from that address.
    Load(Id, Id, u32),
    /// A state of memory after a store: the earlier state, the address (`None` for 0), the offset from that
    /// address, and the value.
    Store(Id, Option<Id>, u32, Id),
    /// The states of two parts of memory, together.
    Both(Id, Id),
    /// Memory as the block begins.
    Memory,
    /// The core's number, or a word that does not exist.
    Other(i64),
}

pub struct Terms {
    ids: FxHashMap<Term, Id>,
    all: Vec<(Option<Term>, Span)>,
    /// How many times an assumption, or what follows from one, has said something new.
    pub narrowings: u32,
}

impl Terms {
    pub fn new(scratch: &[Span]) -> Self {
        let all = scratch.iter().map(|&span| (None, span)).collect();
        Self { ids: FxHashMap::default(), all, narrowings: 0 }
    }

    pub fn span(&self, id: Id) -> Span {
        self.all[id as usize].1
    }

    pub fn assume(&mut self, id: Id, low: u32, high: u32) {
        self.narrow(id, self.span(id).clamped(low, high));
    }

    fn narrow(&mut self, id: Id, span: Span) {
        self.narrowings += u32::from(span != self.span(id));
        self.all[id as usize].1 = span;
    }

    /// Whether a term is a number, or a word as the block begins.
    fn is_literal(&self, id: Id) -> bool {
        matches!(self.all[id as usize].0, None | Some(Term::Number(_)))
    }

    pub fn id(&mut self, term: Term) -> Id {
        self.id_within(term, UNKNOWN)
    }

    /// The id of `term`, whose value is known to be in `span`, as that of a load may be.
    pub fn id_within(&mut self, term: Term, span: Span) -> Id {
        let term = match term {
            Term::Binary("|", left, right) if left == right => return self.id(Term::Copy(left)),
            Term::Copy(id) if matches!(self.all[id as usize].0, Some(Term::Copy(_))) => return id,
            // The packer may make a constant in any of these ways.
            Term::Binary("+" | "-", left, right) if self.is_literal(left) && self.is_literal(right) => {
                self.derive(term).number().map_or(term, Term::Number)
            }
            _ => term,
        };
        let id = *self.ids.entry(term).or_insert(self.all.len() as Id);
        if id as usize == self.all.len() {
            self.all.push((Some(term), span.narrower(self.derive(term))));
        } else if self.narrowings > 0 {
            self.narrow(id, self.span(id).narrower(span).narrower(self.derive(term)));
        }
        id
    }

    /// The span of `value` in those runs in which `condition` is true, or is false.
    fn given(&self, value: Id, condition: Id, is_true: bool) -> Span {
        let Some(Term::Binary("<", small, large)) = self.all[condition as usize].0 else {
            return self.span(value);
        };
        let ([a, b], [c, d]) = (self.span(small).ends(), self.span(large).ends());
        let (low, high) = match (is_true, value == small, value == large) {
            (true, true, _) => (0, d.max(1) - 1),
            (true, _, true) => (a.saturating_add(1), u32::MAX),
            (false, true, _) => (c, u32::MAX),
            (false, _, true) => (0, b),
            _ => (0, u32::MAX),
        };
        self.span(value).clamped(low, high)
    }

    fn derive(&self, term: Term) -> Span {
        match term {
            Term::Number(number) => Span::between(number, number),
            Term::Copy(id) => self.span(id),
            Term::Select(condition, then, otherwise) => {
                let (then, otherwise) =
                    (self.given(then, condition, true), self.given(otherwise, condition, false));
                match self.span(condition).ends() {
                    [(1..), _] => then,
                    [_, 0] => otherwise,
                    _ => then.union(otherwise),
                }
            }
            // Where a factor is a comparison that fails, the product is 0 whatever the other is.
            Term::Binary("*", left, right) => {
                Span::of_binary("*", self.given(left, right, true), self.given(right, left, true))
            }
            Term::Binary(symbol, left, right) => Span::of_binary(symbol, self.span(left), self.span(right)),
            _ => UNKNOWN,
        }
    }
}
