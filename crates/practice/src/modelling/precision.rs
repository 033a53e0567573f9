//! What narrower types buy, and what they do not.

use cyclelab_roofline::{DType, Roof, Scenario, Serving, Symbols, Term, Unit};

use super::batching::decode_step;
use super::{count, draw, is_clear, peaks, serve, setting, which_bound, with_time_slips};
use crate::dice::Dice;
use crate::{Drill, Step};

fn narrowed(dtype: DType) -> Term {
    Term::given("w₂", "size of a quantised value", dtype.bytes(), Unit::Bytes)
}

pub(crate) fn quantised_weights(dice: &mut Dice) -> Option<Drill> {
    let (scenario, dtype) = (Scenario { batch: 1, ..draw(dice) }, dice.pick(&[DType::Int8, DType::Int4]));
    let (symbols, before) = serve(&scenario)?;
    let after = Serving::new(&Symbols { weight_size: narrowed(dtype), ..symbols.clone() });
    let time =
        (&after.weight_bytes / &symbols.bandwidth).named("t", "time to read the weights", Unit::Seconds);
    let steps = vec![
        Step::number("How much memory do the weights take now?", &after.weight_bytes).slip(before.weight_bytes.value, "That is their size in bf16."),
        Step::number("How long does a decode step for one short sequence take?", &time),
        Step::choice("What happens to the time to prefill a long prompt?", &["It falls as much as the decode step does", "It hardly changes"], 1)
            .lesson("Prefill is compute-bound, and the arithmetic is still in bf16. Only narrower activations raise the peak."),
    ];
    let story = format!(
        "{} Its weights are then quantised to {}, and widened again on the chip for each matmul.",
        setting(&scenario),
        dtype.name()
    );
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn downcast_matmul(dice: &mut Dice) -> Option<Drill> {
    let scenario = Scenario { activations: DType::Fp32, ..draw(dice) };
    let peaks @ [wide, narrow] = &peaks(&scenario);
    let bandwidth = Symbols::new(&scenario).bandwidth;
    let rows = count("M", "rows", dice.pick(&[4, 64, 96, 2048]));
    let side = count("D", "side of the weights", dice.pick(&[4096, 8192, 16_384]));
    let cost = |peak: &Term, size: Term| {
        let roof = Roof { peak: peak.clone(), bandwidth: bandwidth.clone() };
        Some(roof.matmul([&rows, &side, &side], [&size, &size])).filter(is_clear)
    };
    let (before, after) = (cost(wide, 4.0.into())?, cost(narrow, 2.0.into())?);
    let gain =
        (before.time.renamed("t_32") / after.time.renamed("t_16")).named("gain", "speed-up", Unit::Ratio);
    let steps = vec![
        with_time_slips(Step::number("What is its least time in fp32?", &before.time), &before, peaks),
        which_bound("In fp32, is it memory-bound or compute-bound?", &before),
        which_bound("And in bf16?", &after),
        Step::number("How many times faster is bf16?", &gain)
            .slip(2.0, "The bytes halve, but the peak moves too.")
            .slip(
                narrow.value / wide.value,
                "That is the ratio of the peaks, which holds only if it is compute-bound in both.",
            )
            .lesson("A bound belongs to a type: downcasting moves both the roof and the bytes."),
    ];
    let story = format!(
        "`[M, D] @ [D, D]` runs in fp32 on the {}. You could run all of it in bf16.",
        scenario.chip.name
    );
    Some(Drill::new(story, &[wide, narrow], steps))
}

pub(crate) fn what_to_quantise(dice: &mut Dice) -> Option<Drill> {
    let scenario = Scenario { context: dice.pick(&[1024, 4096, 16_384, 32_768]), ..draw(dice) };
    let (symbols, before) = serve(&scenario)?;
    let options = [
        Symbols { weight_size: narrowed(DType::Int8), ..symbols.clone() },
        Symbols { kv_size: narrowed(DType::Int8), ..symbols.clone() },
    ]
    .map(|it| Serving::new(&it));
    let share = before.kv_bytes.value / before.weight_bytes.value;
    (!(0.6..1.7).contains(&share) && symbols.batch.value < options[0].critical_batch.value).then_some(())?;
    let better = usize::from(share > 1.0);
    let [weights, cache] = [&before.weight_bytes, &before.kv_bytes].map(Term::text);
    let steps = vec![
        decode_step("How long does a decode step take now?", &symbols, &before),
        Step::choice("Which is worth more in int8?", &["The weights", "The KV cache"], better)
            .lesson(format!("A step reads {weights} of weights, and {cache} of cache.")),
        Step::number("How long is a step with that one in int8?", &options[better].decode_step)
            .slip(options[1 - better].decode_step.value, "That quantises the other one."),
    ];
    let story =
        setting(&scenario) + " Every sequence is at full length, and you have time to quantise one thing.";
    Some(Drill::new(story, &[], steps))
}
