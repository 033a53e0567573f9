//! What tokens cost, at a price for a chip that the person gives.

use crate::Unit::{Count, Dollars};
use crate::{Phase, Serving, Symbols, Term, read_quantity};

const SECONDS_IN_AN_HOUR: f64 = 3600.0;
const MILLION: f64 = 1e6;

/// The modelled cost of a million tokens in dollars, if the chips are never idle.
pub struct TokenCosts {
    /// The cost of a million tokens of prompts.
    pub input: Term,
    /// The cost of a million generated tokens, at the scenario's batch and context. `None` for an encoder.
    pub output: Option<Term>,
}

impl TokenCosts {
    /// `price` is one chip's for an hour, and `prefill` is the time of a pass over the whole batch.
    pub(crate) fn new(price: f64, symbols: &Symbols, serving: &Serving, prefill: &Term) -> Self {
        let price = Term::given("price", "price of a chip for an hour", price, Dollars);
        let cost = |seconds: &Term, phase| {
            &symbols.chips * &price / SECONDS_IN_AN_HOUR * seconds / symbols.tokens(phase) * MILLION
        };
        let reading = if symbols.is_decoder { prefill } else { &serving.step };
        Self {
            input: cost(reading, Phase::Prefill).named("cost_in", "a million input tokens", Dollars),
            output: symbols.is_decoder.then(|| {
                cost(&serving.step, Phase::Decode).named("cost_out", "a million output tokens", Dollars)
            }),
        }
    }
}

/// Reads the price of a chip for an hour, such as `2.5`, `$2.50/h` or `98.32 / 8`.
pub fn read_price(typed: &str) -> Result<f64, String> {
    let typed = typed.trim().replace('$', "");
    let amount = ["/hour", "/hr", "/h"].into_iter().find_map(|period| typed.strip_suffix(period));
    read_quantity(amount.unwrap_or(&typed), Count)
}
