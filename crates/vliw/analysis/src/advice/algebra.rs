//! Chains of arithmetic that fewer operations would do.
//!
//! Adding, subtracting, and multiplying or shifting left by a constant are exact in the integers modulo 2³². So a chain
//! of them is a sum of multiples of its inputs, and writing it as that sum is its own proof. A bit that is compared
//! with 0, or that selects between constants, is such a sum too. Each sum is also held to the value that the run had.

use cyclelab_source::words::count;
use cyclelab_trace::SpanId;
use cyclelab_vliw::{Engine, Op};
use rustc_hash::FxHashMap;

use super::flow::Input;
use super::{Evidence, Idea};

/// A sum of more inputs is left as it is.
const MAX_TERMS: usize = 3;

/// `constant`, plus a multiple of each of some values.
#[derive(Clone, Default)]
struct Sum {
    terms: Vec<(Input, u32)>,
    constant: u32,
    /// The operations that make it, and whose results nothing else reads.
    chain: Vec<SpanId>,
}

impl Sum {
    fn number(constant: u32) -> Self {
        Self { constant, ..Self::default() }
    }

    fn times(mut self, factor: u32) -> Self {
        self.terms.iter_mut().for_each(|(_, multiple)| *multiple = multiple.wrapping_mul(factor));
        Self { constant: self.constant.wrapping_mul(factor), ..self }
    }

    fn plus(mut self, other: Self) -> Self {
        for (input, multiple) in other.terms {
            match self.terms.iter_mut().find(|(own, _)| own.name == input.name) {
                Some((_, own)) => *own = own.wrapping_add(multiple),
                None => self.terms.push((input, multiple)),
            }
        }
        self.terms.retain(|&(_, multiple)| multiple != 0);
        self.chain.extend(other.chain);
        self.chain.sort_unstable();
        self.chain.dedup();
        Self { constant: self.constant.wrapping_add(other.constant), ..self }
    }

    fn value(&self) -> u32 {
        self.terms.iter().fold(self.constant, |sum, (input, multiple)| {
            sum.wrapping_add(input.value.wrapping_mul(*multiple))
        })
    }

    /// The fewest operations that compute it. Only `valu` has `multiply_add`.
    fn cost(&self, has_multiply_add: bool) -> usize {
        let is_plain = |&&(_, multiple): &&(Input, u32)| multiple == 1;
        let (terms, plain) = (self.terms.len(), self.terms.iter().filter(is_plain).count());
        let additions = (terms + usize::from(self.constant != 0)).saturating_sub(1);
        if has_multiply_add {
            terms - usize::from(self.constant == 0 && plain > 0)
        } else {
            // A subtraction negates a term for nothing, if there is a plain one to take it from.
            let is_free = |multiple: u32| multiple == 1 || multiple == u32::MAX && plain > 0;
            additions + self.terms.iter().filter(|&&(_, multiple)| !is_free(multiple)).count()
        }
    }

    fn formula(&self) -> String {
        let number = |value: u32| match value as i32 {
            small @ -65_536..=65_536 => small.to_string(),
            _ => format!("0x{value:08X}"),
        };
        let term = |(&(_, multiple), letter): (&(Input, u32), &str)| {
            if multiple == 1 { letter.to_owned() } else { format!("{letter} * {}", number(multiple)) }
        };
        let parts = self.terms.iter().zip(["a", "b", "c"]).map(term);
        let constant = (self.constant != 0 || self.terms.is_empty()).then(|| number(self.constant));
        Vec::from_iter(parts.chain(constant)).join(" + ").replace("+ -", "- ")
    }
}

struct Finder<'a> {
    evidence: &'a Evidence<'a>,
    /// The sum that each operation computes, until its one reader takes it into a longer one.
    sums: FxHashMap<SpanId, Sum>,
}

impl Finder<'_> {
    /// Whether an operand can only be 0 or 1.
    fn is_bit(&self, input: Input) -> bool {
        input.producer.is_some_and(|span| {
            let [a, b, _] = self.evidence.node(span).inputs;
            let is = |input: Input, number| input.is_constant && input.value == number;
            match self.evidence.slot(span).op.name() {
                "<" | "==" => true,
                "&" => is(a, 1) || is(b, 1),
                "%" => is(b, 2),
                ">>" => is(b, 31),
                _ => false,
            }
        })
    }

    /// The sum that an operation computes. With `joins`, it takes in the sums that only it reads.
    fn sum(&self, span: SpanId, joins: bool) -> Option<Sum> {
        let (slot, [a, b, c]) = (self.evidence.slot(span), self.evidence.node(span).inputs);
        let of = |input: Input| {
            let own = input.producer.filter(|&it| joins && self.evidence.node(it).readers == 1);
            match own.and_then(|producer| self.sums.get(&producer)) {
                _ if input.is_constant => Sum::number(input.value),
                Some(sum) => sum.clone(),
                None => Sum { terms: vec![(input, 1)], ..Sum::default() },
            }
        };
        let product = || match (a.is_constant, b.is_constant) {
            (_, true) => Some(of(a).times(b.value)),
            (true, _) => Some(of(b).times(a.value)),
            _ => None,
        };
        let sum = match slot.op.name() {
            "+" => of(a).plus(of(b)),
            "-" => of(a).plus(of(b).times(u32::MAX)),
            "*" => product()?,
            "multiply_add" => product()?.plus(of(c)),
            "<<" if b.is_constant => of(a).times(1_u32.unbounded_shl(b.value)),
            "==" if b.is_constant && b.value == 0 && self.is_bit(a) => {
                of(a).times(u32::MAX).plus(Sum::number(1))
            }
            "select" | "vselect" if b.is_constant && c.is_constant && self.is_bit(a) => {
                of(a).times(b.value.wrapping_sub(c.value)).plus(of(c))
            }
            _ => return None,
        };
        Some(sum.plus(Sum { chain: vec![span], ..Sum::default() })).filter(|sum| sum.terms.len() <= MAX_TERMS)
    }

    /// For two operations that fold into one though they are no sum: the first of them, and what they come to.
    fn pair(&self, span: SpanId) -> Option<(SpanId, &'static str)> {
        let (op, [a, b, _]) = (self.evidence.slot(span).op, self.evidence.node(span).inputs);
        [(a, b), (b, a)].into_iter().find_map(|(inner, other)| {
            let producer =
                inner.producer.filter(|&it| self.evidence.node(it).readers == 1 && !inner.is_constant)?;
            let (first, [x, y, _]) = (self.evidence.slot(producer).op, self.evidence.node(producer).inputs);
            // These operations are associative and commutative, so two constants can be combined beforehand.
            let is_bitwise = first == op && ["^", "&", "|"].contains(&op.name());
            match (first, op, x.is_constant || y.is_constant) {
                (Op::VMul, Op::VAdd, false) => Some((producer, "a * b + c")),
                (_, _, true) if is_bitwise && other.is_constant => Some((producer, "a op (k1 op k2)")),
                _ => None,
            }
        })
    }
}

pub(super) fn advise(evidence: &Evidence) -> Option<Idea> {
    let (mut finder, mut shortened) = (Finder { evidence, sums: FxHashMap::default() }, Vec::new());
    for (span, node) in (0..).zip(&evidence.nodes).filter(|(_, node)| node.varies) {
        if let Some((first, formula)) = finder.pair(span) {
            shortened.push((vec![first, span], 1, formula.to_owned()));
        } else if let Some(sum) = finder.sum(span, true).or_else(|| finder.sum(span, false)) {
            let joined =
                node.inputs.iter().filter_map(|input| input.producer).filter(|it| sum.chain.contains(it));
            joined.for_each(|producer| _ = finder.sums.remove(&producer));
            finder.sums.insert(span, sum);
        }
    }
    for (span, sum) in finder.sums {
        let cost = sum.cost(evidence.slot(span).lanes() > 1);
        if cost < sum.chain.len() && cost > 0 && sum.value() == evidence.node(span).value {
            let formula = sum.formula();
            shortened.push((sum.chain, cost, formula));
        }
    }

    let (mut spans, mut removed, mut saved_by_form) =
        (Vec::new(), Vec::new(), FxHashMap::<_, usize>::default());
    for (chain, cost, formula) in &shortened {
        spans.extend(chain);
        removed.extend(&chain[..chain.len() - cost]);
        *saved_by_form.entry((formula, chain.len(), cost)).or_default() += chain.len() - cost;
    }
    let mut forms =
        Vec::from_iter(saved_by_form.into_iter().map(|(form, saved)| (std::cmp::Reverse(saved), form)));
    forms.sort_unstable();
    let example = |(_, (formula, before, after)): &(_, (&String, usize, &usize))| {
        format!("{} come to `{formula}`, which takes {after}.", count(*before, "operation"))
    };
    let has_vectors = spans.iter().any(|&span| evidence.slot(span).engine() == Engine::Valu);
    let (chains, saved) = (count(shortened.len(), "chain"), count(removed.len(), "operation"));
    let how = Vec::from_iter(forms.iter().take(3).map(example)).join(" ")
        + if has_vectors { " One `multiply_add` does `a * m + c`." } else { "" };
    let what = format!("{chains} could be shorter, by {saved} in all");
    evidence.removal("algebra", what, &how, &spans, &removed)
}
