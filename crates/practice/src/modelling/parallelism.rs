//! Splitting layers over chips.

use cyclelab_roofline::{Scenario, Symbols, Unit};

use super::batching::decode_step;
use super::{count, draw, serve, setting};
use crate::dice::Dice;
use crate::{Drill, Step};

const NOTHING_OR_SUM: [&str; 3] = [
    "Nothing",
    "An all-reduce, which adds up the chips' parts",
    "An all-gather, which joins the chips' parts",
];

pub(crate) fn column_and_row(dice: &mut Dice) -> Option<Drill> {
    let scenario = Scenario { chips: dice.pick(&[2, 4, 8]), ..draw(dice) };
    let Symbols { width, mlp_width, chips, activation_size, link, .. } = &Symbols::new(&scenario);
    let tokens = &count("M", "tokens", dice.pick(&[2048, 4096, 8192]));
    let held = 2.0 * activation_size * width * mlp_width / chips;
    let held = held.named("held", "weights on each chip", Unit::Bytes);
    let size = (activation_size * tokens * width).named("X", "size of the all-reduce", Unit::Bytes);
    let time = 2.0 * (chips - 1.0) / chips * &size / link.as_ref()?;
    let time = time.named("t_ring", "the all-reduce, round a ring", Unit::Seconds);
    let steps = vec![
        Step::number("How many bytes of weights does each chip hold?", &held)
            .slip(held.value * chips.value, "That is all of them. Each chip holds its share."),
        Step::choice("What must pass between the chips after the first matmul?", &NOTHING_OR_SUM, 0).lesson(
            "Each chip has whole columns of the hidden values, which are just what its rows of `W2` need.",
        ),
        Step::choice("And after the second?", &NOTHING_OR_SUM, 1)
            .lesson("Each chip has a partial sum of the whole output."),
        Step::number("How long does that take round a ring? Leave out the latency of hops.", &time)
            .slip(time.value / 2.0, "A factor of 2: a ring scatters the sums, and then gathers them.")
            .slip(
                time.value * mlp_width.value / width.value,
                "It is the output that is reduced, of width D, not the hidden values.",
            ),
    ];
    let story = format!(
        "`gelu(x @ W1) @ W2` takes `[M, D]` through a width of `F`, in bf16, on {} of the {}. `W1` is split by columns, and `W2` by rows.",
        scenario.chips, scenario.chip.name
    );
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn tensor_parallel(dice: &mut Dice) -> Option<Drill> {
    let scenario = Scenario { chips: dice.pick(&[2, 4, 8]), ..draw(dice) };
    let (symbols, serving) = serve(&scenario).filter(|(it, _)| it.chips.value <= it.kv_heads.value)?;
    let held = (&serving.weight_bytes + &serving.kv_bytes) / &symbols.chips;
    let held = held.named("used", "memory used on each chip", Unit::Bytes);
    let all_reduces = serving.all_reduces.as_ref()?;
    let reduces = (2.0 * &symbols.layers).named("count", "all-reduces in a step", Unit::Count);
    let hops = reduces.value * 2.0 * (symbols.chips.value - 1.0) * symbols.hop.value;
    let steps = vec![
        Step::number("How much memory do the weights and the cache take on each chip?", &held)
            .slip(held.value * symbols.chips.value, "That is over all the chips."),
        decode_step("How long is a decode step, before any communication?", &symbols, &serving),
        Step::number("How many all-reduces does a step have?", &reduces)
            .slip(symbols.layers.value, "Each layer has two: after attention, and after the MLP."),
        Step::estimate("How long do they all take, round a ring?", all_reduces)
            .slip(
                all_reduces.value - hops,
                "That leaves out the hops. With messages this small, they are much of the cost.",
            )
            .lesson(format!(
                "With them the step is {}. More chips shorten the rest, and lengthen this.",
                serving.step.text()
            )),
    ];
    let story =
        setting(&scenario) + " Each block is split by columns, then rows. Every sequence is at full length.";
    Some(Drill::new(story, &[], steps))
}
