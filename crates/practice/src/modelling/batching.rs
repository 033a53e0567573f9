//! Prefill, decode, and the best batch.

use cyclelab_roofline::{Scenario, Serving, Symbols, Unit};

use super::{count, draw, peaks, serve, setting, wrong_peak};
use crate::dice::Dice;
use crate::{Drill, Step};

pub(super) fn decode_step(question: &str, symbols: &Symbols, serving: &Serving) -> Step {
    let (step, roof) = (&serving.decode_step, symbols.roof());
    let reading_cache = serving.kv_bytes.value / roof.bandwidth.value;
    let arithmetic = 2.0 * symbols.batch.value * symbols.active_parameters.value / roof.peak.value;
    Step::number(question, step)
        .slip(step.value - reading_cache, "That leaves out reading the KV cache.")
        .slip(arithmetic, "That is only the arithmetic. A step must also read the weights and the cache.")
}

fn throughput(serving: &Serving) -> Step {
    Step::number("How many tokens a second is that, over the whole batch?", &serving.throughput)
        .slip(1.0 / serving.step.value, "That is one sequence's. Each step gives a token for every sequence.")
}

pub(crate) fn one_sequence(dice: &mut Dice) -> Option<Drill> {
    let scenario = Scenario { batch: 1, context: 1024, ..draw(dice) };
    let (symbols, serving) = serve(&scenario)?;
    let cost = symbols.roof().cost(2.0 * &symbols.parameters, serving.weight_bytes);
    let rate = (1.0 / &cost.time).named("rate", "throughput", Unit::TokensPerSecond);
    let steps = vec![
        Step::number("How long does the arithmetic for one token take, at the peak?", &cost.math_time)
            .slip(cost.math_time.value / 2.0, "A factor of 2: each weight is a multiply and an add."),
        Step::number("How long does it take to read the weights?", &cost.memory_time)
            .slip(cost.memory_time.value / 2.0, "A factor of 2: each weight is 2 bytes."),
        Step::number("So how many tokens a second can one sequence get?", &rate)
            .slip(
                1.0 / cost.math_time.value,
                "That is the arithmetic's limit. The weights arrive far more slowly.",
            )
            .lesson("The chip's arithmetic is all but idle, which is why serving batches."),
    ];
    let story = setting(&scenario) + " It decodes one short sequence, whose cache can be left out.";
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn prefill_time(dice: &mut Dice) -> Option<Drill> {
    let scenario = Scenario { batch: 1, context: dice.pick(&[1000, 2000, 4000]), ..draw(dice) };
    let ((symbols, serving), peaks) = (serve(&scenario)?, peaks(&scenario));
    let flops = (2.0 * &symbols.parameters * &symbols.context).named("FLOPs", "arithmetic", Unit::Flops);
    let share = count("u", "percentage of the peak that is reached", dice.pick(&[40, 45, 50]));
    let time = (&flops / (&peaks[0] * &share / 100.0)).named("t", "prefill", Unit::Seconds);
    let steps = vec![
        Step::estimate("About how many FLOPs does the prefill take?", &flops).slip(3.0 * flops.value, "6 FLOPs a weight is for training. A forward pass takes 2."),
        Step::choice("Is it memory-bound or compute-bound?", &["Memory-bound", "Compute-bound"], 1)
            .lesson(format!("Each weight is read once and used for every token, and the critical batch is only {} tokens.", serving.critical_batch.text())),
        Step::estimate("How long is it until the first token?", &time)
            .slip(time.value * peaks[0].value / peaks[1].value, wrong_peak(&peaks))
            .slip(flops.value / peaks[0].value, "That is at the full peak, which no real pass reaches."),
    ];
    (serving.critical_batch.value * 1.5 < symbols.context.value).then_some(())?;
    let story = setting(&scenario) + " One prompt arrives. Leave out attention.";
    Some(Drill::new(story, &[&peaks[0], &peaks[1], &symbols.bandwidth], steps))
}

pub(crate) fn time_by_batch(dice: &mut Dice) -> Option<Drill> {
    let scenario = draw(dice);
    let (symbols, serving) = serve(&scenario)?;
    let (doubled, larger) = serve(&Scenario { batch: 2 * scenario.batch, ..scenario.clone() })?;
    let doubled =
        Symbols { batch: (2.0 * &symbols.batch).named("B₂", "doubled batch", Unit::Count), ..doubled };
    let gain = larger.throughput.value / serving.throughput.value;
    let steps = vec![
        Step::number("How many bytes of KV cache does a decode step read?", &serving.kv_bytes),
        decode_step("How long does the step take?", &symbols, &serving),
        throughput(&serving),
        Step::number("How long is a step at twice the batch?", &Serving::new(&doubled).decode_step)
            .slip(2.0 * serving.decode_step.value, "Only the cache's share doubles. The weights are still read once.")
            .lesson(format!("Throughput goes up {}: the weights are shared by the batch, but each sequence's cache is its own.", Unit::Ratio.text(gain))),
    ];
    Some(Drill::new(setting(&scenario) + " Every sequence is at full length.", &[&symbols.heads], steps))
}

pub(crate) fn best_batch(dice: &mut Dice) -> Option<Drill> {
    let latency_limit = dice.pick(&[0.01, 0.015, 0.02, 0.03, 0.05, 0.1]);
    let scenario =
        Scenario { batch: 1, context: dice.pick(&[512, 1024, 4096, 8192]), latency_limit, ..draw(dice) };
    let (symbols, serving) = serve(&scenario)?;
    let limits = [&serving.largest_batch, &serving.batch_within_limit, &serving.saturating_batch]
        .map(|batch| batch.value);
    let least = limits.iter().position(|&batch| batch == serving.best_batch.value)?;
    // Rounding must not change which of the three it is, nor be most of the room under the limit.
    let is_clear = limits.iter().filter(|&&batch| batch < 1.3 * limits[least]).count() == 1;
    (is_clear && limits[least] >= 12.0 && 1.6 * serving.step.value < latency_limit).then_some(())?;
    let at_best = Serving::new(&Symbols { batch: serving.best_batch.clone(), ..symbols.clone() });
    let cache_each = symbols.context.value * serving.kv_bytes_per_token.value;
    let by_cache_alone = latency_limit * symbols.bandwidth.value / cache_each;
    let steps = vec![
        Step::number("What is the largest batch that fits in memory?", &serving.largest_batch),
        Step::number("At what batch do the weights' matmuls turn compute-bound?", &serving.critical_batch),
        Step::number(
            "Leaving memory aside, what is the largest batch whose step is within the limit?",
            &serving.batch_within_limit,
        )
        .slip(by_cache_alone, "That leaves out the weights' share of the step."),
        Step::choice("So what sets the best batch?", &["Memory", "The latency limit", "The ridge"], least)
            .lesson("The best batch is the least of the three. The ridge's is often out of reach."),
        Step::estimate("How many tokens a second does it give?", &at_best.throughput),
    ];
    let story =
        setting(&scenario) + " You want the most tokens a second, with every sequence at full length.";
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn expert_batch(dice: &mut Dice) -> Option<Drill> {
    let usual = dice.version.scenario("Mixtral 8x7B", dice.pick(&["H100", "H200", "A100 80", "MI300X"]));
    let scenario = Scenario {
        chips: dice.pick(&[2, 4]),
        batch: dice.pick(&[32, 64, 128]),
        context: dice.pick(&[1024, 2048, 4096]),
        ..usual
    };
    let (symbols, _) = serve(&scenario)?;
    let Symbols { parameters, layers, width, mlp_width, experts, active_experts, .. } = &symbols;
    let active = parameters - 3.0 * layers * width * mlp_width * (experts - active_experts);
    let active = active.named("P_active", "parameters that each token uses", Unit::Count);
    let symbols = Symbols { active_parameters: active.clone(), ..symbols.clone() };
    let serving = Serving::new(&symbols);
    let steps = vec![
        Step::number("How many parameters does each token use?", &active).slip(
            parameters.value / 4.0,
            "Only the experts are shared out. Every token uses the attention and the embeddings.",
        ),
        Step::number("At what batch do the experts' matmuls turn compute-bound?", &serving.critical_batch)
            .slip(
                serving.critical_batch.value / 4.0,
                "That is a dense model's. Each expert sees only k of every E tokens.",
            ),
        decode_step("How long does a decode step take?", &symbols, &serving).slip(
            (serving.kv_bytes.value + 2.0 * active.value) / symbols.roof().bandwidth.value,
            "A batch this large uses every expert, so all the weights are read.",
        ),
    ];
    Some(Drill::new(setting(&scenario) + " Its experts are gated MLPs. Leave out communication.", &[], steps))
}
