//! A number that remembers how it was reached.

use std::borrow::Cow;
use std::iter::Sum;
use std::ops::{Add, Div, Mul, Sub};
use std::rc::Rc;

use crate::Unit;

/// A number that keeps the formula that it was computed by. Arithmetic on terms builds both at once.
///
/// A term made from an `f64` is bare: it has no name or formula. Arithmetic on bare terms stays bare, and
/// costs nothing more. Plots use that.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// The number, in the base unit: bytes, seconds and so on.
    pub value: f64,
    node: Option<Rc<Node>>,
}

#[derive(Debug, PartialEq)]
enum Node {
    Named { label: Label, definition: Option<Term> },
    Infix(Term, char, Term),
    Call(&'static str, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq)]
struct Label {
    symbol: Cow<'static, str>,
    name: &'static str,
    unit: Unit,
}

/// How a named term follows from others.
pub struct Working {
    /// The formula in symbols, such as `C / W`.
    pub formula: String,
    /// The formula again, with the values put in.
    pub values: String,
    /// The named terms in the formula, each once, in order of first use.
    pub parts: Vec<Term>,
}

impl From<f64> for Term {
    fn from(value: f64) -> Self {
        Self { value, node: None }
    }
}

impl From<&Term> for Term {
    fn from(term: &Term) -> Self {
        term.clone()
    }
}

/// The sum of no terms is a bare 0.
impl Sum for Term {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.reduce(|sum, term| sum + term).unwrap_or(0.0.into())
    }
}

impl Term {
    /// Makes an input to a calculation, which has no working. `symbol` stands for it in formulas, and `name`
    /// says what it is.
    pub fn given(symbol: &'static str, name: &'static str, value: f64, unit: Unit) -> Self {
        Self::labelled(value, Label { symbol: symbol.into(), name, unit }, None)
    }

    fn labelled(value: f64, label: Label, definition: Option<Self>) -> Self {
        Self { value, node: Some(Node::Named { label, definition }.into()) }
    }

    /// Names a result, so that later formulas show `symbol` in place of its own formula, which becomes its
    /// working. A bare term stays bare.
    pub fn named(self, symbol: &'static str, name: &'static str, unit: Unit) -> Self {
        let label = Label { symbol: symbol.into(), name, unit };
        if self.node.is_some() { Self::labelled(self.value, label, Some(self)) } else { self }
    }

    /// The same term with `name` as its symbol, to tell it apart from its namesakes in one formula. A term
    /// that has no working is unchanged.
    pub fn renamed(&self, name: &'static str) -> Self {
        match self.node.as_deref() {
            Some(Node::Named { label, definition: Some(definition) }) => {
                definition.clone().named(name, label.name, label.unit)
            }
            _ => self.clone(),
        }
    }

    /// The same symbol, name, value and unit as a given: a fact that needs no working.
    pub fn taken_as_given(&self) -> Self {
        let label = Label { symbol: self.symbol().to_owned().into(), name: self.name(), unit: self.unit() };
        Self::labelled(self.value, label, None)
    }

    /// The same term with `number` after its symbol, such as `K₂`. A term that is not named is unchanged.
    pub(crate) fn numbered(&self, number: usize) -> Self {
        const SUBSCRIPTS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
        let Some(Node::Named { label, definition }) = self.node.as_deref() else { return self.clone() };
        let digits =
            number.to_string().into_bytes().into_iter().map(|digit| SUBSCRIPTS[usize::from(digit - b'0')]);
        let label = Label { symbol: label.symbol.chars().chain(digits).collect(), ..*label };
        Self::labelled(self.value, label, definition.clone())
    }

    fn label(&self) -> Option<&Label> {
        if let Some(Node::Named { label, .. }) = self.node.as_deref() { Some(label) } else { None }
    }

    /// What stands for the term in formulas, such as `t_mem`. Empty if the term is not named.
    pub fn symbol(&self) -> &str {
        self.label().map_or("", |label| &label.symbol)
    }

    /// What the term is in words, such as `ridge point`. Empty if the term is not named.
    pub fn name(&self) -> &'static str {
        self.label().map_or("", |label| label.name)
    }

    /// What the term measures. It is [`Unit::Count`] if the term is not named.
    pub fn unit(&self) -> Unit {
        self.label().map_or(Unit::Count, |label| label.unit)
    }

    /// Writes the value with its unit, such as `41.79 ms`.
    pub fn text(&self) -> String {
        self.unit().text(self.value)
    }

    /// The greater of two terms, which a formula shows as `max(a, b)`.
    pub fn max(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self::call("max", self.value.max(other.value), [self.clone(), other])
    }

    /// The lesser of two terms, which a formula shows as `min(a, b)`.
    pub fn min(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self::call("min", self.value.min(other.value), [self.clone(), other])
    }

    /// The term rounded down, which a formula shows as `floor(a)`.
    pub fn floor(&self) -> Self {
        Self::call("floor", self.value.floor(), [self.clone()])
    }

    /// The term rounded up, which a formula shows as `ceil(a)`.
    pub fn ceil(&self) -> Self {
        Self::call("ceil", self.value.ceil(), [self.clone()])
    }

    /// The term to the power of `exponent`, which a formula shows as `a ^ b`.
    pub fn pow(&self, exponent: impl Into<Self>) -> Self {
        Self::infix(self.clone(), '^', exponent.into(), f64::powf)
    }

    fn call<const N: usize>(function: &'static str, value: f64, arguments: [Self; N]) -> Self {
        let is_bare = arguments.iter().all(|argument| argument.node.is_none());
        Self { value, node: (!is_bare).then(|| Node::Call(function, arguments.into()).into()) }
    }

    fn infix(left: Self, sign: char, right: Self, apply: fn(f64, f64) -> f64) -> Self {
        let (value, is_bare) = (apply(left.value, right.value), left.node.is_none() && right.node.is_none());
        let is_one = |term: &Self| term.node.is_none() && term.value == 1.0;
        match sign {
            '×' | '/' if is_one(&right) => left,
            '×' if is_one(&left) => right,
            _ => Self { value, node: (!is_bare).then(|| Node::Infix(left, sign, right).into()) },
        }
    }

    /// How the term follows from others. `None` for a given, or a term that is not named.
    pub fn working(&self) -> Option<Working> {
        let Node::Named { definition: Some(definition), .. } = self.node.as_deref()? else { return None };
        let mut parts = Vec::<Self>::new();
        let formula = definition.write(&mut |part| {
            parts.extend(parts.iter().all(|known| known.label() != part.label()).then(|| part.clone()));
            part.symbol().to_owned()
        });
        Some(Working { formula, values: definition.write(&mut Self::text), parts })
    }

    /// This and every named term that it rests on, each once, and each after its own parts.
    pub fn steps(&self) -> Vec<Self> {
        let mut steps = Vec::new();
        for step in self.working().into_iter().flat_map(|working| working.parts).flat_map(|part| part.steps())
        {
            if !steps.contains(&step) {
                steps.push(step);
            }
        }
        steps.push(self.clone());
        steps
    }

    fn write(&self, named: &mut dyn FnMut(&Self) -> String) -> String {
        match self.node.as_deref() {
            None => self.text(),
            Some(Node::Named { .. }) => named(self),
            Some(Node::Call(function, arguments)) => {
                let arguments = Vec::from_iter(arguments.iter().map(|it| it.write(named)));
                format!("{function}({})", arguments.join(", "))
            }
            Some(Node::Infix(left, sign, right)) => {
                let own = binding(*sign);
                let mut side = |term: &Self, least: u8| match term.node.as_deref() {
                    Some(Node::Infix(_, inner, _)) if binding(*inner) < least => {
                        format!("({})", term.write(named))
                    }
                    _ => term.write(named),
                };
                let left = side(left, own + u8::from(*sign == '^'));
                format!("{left} {sign} {}", side(right, own + u8::from(!matches!(sign, '+' | '×'))))
            }
        }
    }
}

fn binding(sign: char) -> u8 {
    match sign {
        '+' | '−' => 1,
        '^' => 3,
        _ => 2,
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $sign:literal;)*) => {$(
        operators!(@one $operator $method $sign, [R: Into<Term>] Term, R);
        operators!(@one $operator $method $sign, [R: Into<Term>] &Term, R);
        operators!(@one $operator $method $sign, [] f64, Term);
        operators!(@one $operator $method $sign, [] f64, &Term);
    )*};
    (@one $operator:ident $method:ident $sign:literal, [$($generic:tt)*] $left:ty, $right:ty) => {
        impl<$($generic)*> $operator<$right> for $left {
            type Output = Term;

            fn $method(self, right: $right) -> Term {
                Term::infix(self.into(), $sign, right.into(), <f64 as $operator>::$method)
            }
        }
    };
}

operators! { Add add '+'; Sub sub '−'; Mul mul '×'; Div div '/'; }
