//! Weights, the KV cache, and what fits.

use cyclelab_roofline::{DType, Scenario, Serving, Symbols, Term, Unit};

use super::{draw, serve, setting, symbols};
use crate::dice::Dice;
use crate::{Drill, Step};

/// A size of the cache, with the usual ways to get it wrong.
fn cache_step(question: &str, size: &Term, symbols: &Symbols) -> Step {
    let by_query_heads = size.value * symbols.heads.value / symbols.kv_heads.value;
    Step::number(question, size)
        .slip(by_query_heads, "That uses the query heads. Only the key-value heads are cached.")
        .slip(size.value / 2.0, "A factor of 2: there are keys and values, and each is 2 bytes.")
        .slip(size.value / symbols.layers.value, "That is one layer's.")
}

pub(crate) fn weight_memory(dice: &mut Dice) -> Option<Drill> {
    let scenario =
        Scenario { weights: dice.pick(&[DType::Fp32, DType::Bf16, DType::Int8, DType::Int4]), ..draw(dice) };
    let symbols = symbols(&scenario);
    let (weights, memory) = (Serving::new(&symbols).weight_bytes, &symbols.memory);
    let chips = (&weights / memory).ceil().named("n", "fewest chips", Unit::Count);
    // Rounding the size must not change the count.
    ([0.9, 1.1].map(|off| (off * weights.value / memory.value).ceil()) == [chips.value; 2]).then_some(())?;
    let steps = vec![
        Step::number("How much memory do the weights take?", &weights)
            .slip(symbols.parameters.value, "That is the number of weights, not their bytes."),
        Step::number("How many such chips does it take to hold them?", &chips)
            .lesson("That is before any KV cache, which often needs as much again."),
    ];
    let Scenario { model, chip, weights, .. } = &scenario;
    let story = format!("{} is to be loaded in {}, on the {}.", model.name, weights.name(), chip.name);
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn kv_cache(dice: &mut Dice) -> Option<Drill> {
    let scenario = Some(draw(dice)).filter(|scenario| !scenario.is_past_positions())?;
    let symbols = symbols(&scenario);
    let serving = Serving::new(&symbols);
    let steps = vec![
        cache_step("How large is the KV cache for one token?", &serving.kv_bytes_per_token, &symbols),
        cache_step("And for the whole batch, at full length?", &serving.kv_bytes, &symbols)
            .slip(serving.kv_bytes.value / symbols.batch.value, "That is one sequence's.")
            .slip(serving.kv_bytes.value / symbols.context.value, "That is one token of each sequence.")
            .lesson(format!("The weights take {}.", serving.weight_bytes.text())),
    ];
    Some(Drill::new(format!("{} keeps its KV cache in bf16.", scenario.model.name), &[&symbols.heads], steps))
}

pub(crate) fn parameter_count(dice: &mut Dice) -> Option<Drill> {
    let symbols = Symbols::new(&draw(dice));
    let Symbols { layers, width, heads, head_size, vocabulary, .. } = &symbols;
    let [attention, mlp] = symbols.layer_matrices();
    let total =
        (layers * (&attention + &mlp) + 2.0 * vocabulary * width).named("P", "parameters", Unit::Count);
    let steps = vec![
        Step::number("How many weights have one layer's Q, K, V and output projections?", &attention).slip(
            4.0 * width.value * heads.value * head_size.value,
            "That gives K and V as many heads as Q.",
        ),
        Step::number("And its MLP?", &mlp)
            .slip(mlp.value * 2.0 / 3.0, "A gated MLP has three matrices: gate, up and down."),
        Step::number("And the whole model?", &total).lesson("Norms and biases add less than a thousandth."),
    ];
    let story = "A Llama-like model has a gated MLP, and an output head that is not tied to its embedding.";
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn memory_by_batch(dice: &mut Dice) -> Option<Drill> {
    let scenario = draw(dice);
    let (symbols, serving) = serve(&scenario).filter(|(_, serving)| serving.largest_batch.value >= 12.0)?;
    let each = &symbols.context * &serving.kv_bytes_per_token;
    let each = each.named("KV_seq", "KV cache for one sequence", Unit::Bytes);
    let total = (&serving.weight_bytes + &symbols.batch * &each).named("used", "memory used", Unit::Bytes);
    let steps = vec![
        cache_step("How large is one full sequence's KV cache?", &each, &symbols),
        Step::number("How much memory do the weights and the batch's cache take?", &total).slip(serving.kv_bytes.value, "That leaves out the weights."),
        Step::number("What is the largest batch that fits?", &serving.largest_batch)
            .slip(symbols.memory.value / each.value, "That leaves no room for the weights.")
            .lesson("Memory is a line in the batch: the weights are its intercept, and a sequence's cache its slope."),
    ];
    Some(Drill::new(setting(&scenario) + " Leave out activations.", &[&symbols.heads], steps))
}
