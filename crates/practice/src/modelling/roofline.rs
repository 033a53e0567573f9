//! Single kernels under the roofline.

use cyclelab_roofline::{DType, Scenario, Symbols, Term, Unit};

use super::{are_apart, count, draw, is_clear, peaks, which_bound, with_time_slips, wrong_peak};
use crate::dice::Dice;
use crate::{Drill, Step};

const NO_TWO: &str = "A factor of 2: each multiply-add is 2 FLOPs.";

/// A chip that computes in fp32 or in bf16, whose peak says which.
fn in_either_type(dice: &mut Dice) -> (Scenario, Symbols) {
    let dtype = dice.pick(&[DType::Fp32, DType::Bf16, DType::Bf16]);
    let scenario = Scenario { activations: dtype, weights: dtype, ..draw(dice) };
    let [peak, _] = peaks(&scenario);
    let symbols = Symbols { peak, ..Symbols::new(&scenario) };
    (scenario, symbols)
}

pub(crate) fn ridge_point(dice: &mut Dice) -> Option<Drill> {
    let (scenario, symbols) = in_either_type(dice);
    let (peaks, roof) = (peaks(&scenario), symbols.roof());
    let intensity = dice.pick(&[0.25, 2.0, 8.0, 32.0, 64.0, 512.0, 2048.0]);
    let intensity = Term::given("I", "the kernel's intensity", intensity, Unit::FlopsPerByte);
    let is_compute_bound = intensity.value > roof.ridge().value;
    are_apart(&intensity, &roof.ridge()).then_some(())?;
    let rate =
        (&intensity * &roof.bandwidth).min(&roof.peak).named("rate", "best rate", Unit::FlopsPerSecond);
    let steps = vec![
        Step::number("What is the chip's ridge point in that type, in FLOPs a byte?", &roof.ridge())
            .slip(peaks[1].value / roof.bandwidth.value, wrong_peak(&peaks))
            .slip(1.0 / roof.ridge().value, "Upside down: the ridge is the peak over the bandwidth."),
        Step::choice("Which bounds the kernel?", &["Memory", "Compute"], is_compute_bound.into())
            .lesson("Work is compute-bound when its intensity is past the ridge."),
        Step::number("How many FLOPs a second can it reach, at best?", &rate)
            .slip(roof.peak.value, "That is the peak, which the memory cannot feed at this intensity."),
    ];
    let story =
        format!("A kernel computes in {} on the {}.", scenario.activations.name(), scenario.chip.name);
    Some(Drill::new(story, &[&peaks[0], &peaks[1]], steps))
}

pub(crate) fn matmul_time(dice: &mut Dice) -> Option<Drill> {
    let (scenario, symbols) = in_either_type(dice);
    let (peaks, size) = (peaks(&scenario), &symbols.activation_size);
    let rows = count("M", "rows", dice.pick(&[1, 8, 32, 64, 1024, 4096, 16_384]));
    let inner = count("D", "inner size", dice.pick(&[2048, 4096, 8192]));
    let columns = count("F", "columns", dice.pick(&[4096, 8192, 14_336]));
    let cost = Some(symbols.roof().matmul([&rows, &inner, &columns], [size, size])).filter(is_clear)?;
    let steps = vec![
        Step::number("How many FLOPs is it?", &cost.flops).slip(cost.flops.value / 2.0, NO_TWO),
        Step::number("How many bytes must move, at least?", &cost.bytes)
            .slip(cost.bytes.value / size.value, "That counts values, not bytes."),
        which_bound("Is it memory-bound or compute-bound?", &cost),
        with_time_slips(Step::number("What is the least time that it can take?", &cost.time), &cost, &peaks),
    ];
    let story =
        format!("`[M, D] @ [D, F]` runs in {} on the {}.", scenario.activations.name(), scenario.chip.name);
    Some(Drill::new(story, &[&peaks[0], &peaks[1]], steps))
}

pub(crate) fn convolution_time(dice: &mut Dice) -> Option<Drill> {
    let (scenario, symbols) = in_either_type(dice);
    let peaks = peaks(&scenario);
    let size = &symbols.activation_size;
    let (side, channels) = dice.pick(&[(112, 64), (56, 128), (28, 256), (14, 512)]);
    let batch = &symbols.batch;
    let side = &count("S", "side of an image", side);
    let channels = &count("Ch", "channels, in and out", channels);
    let is_depthwise = dice.chance(4);
    let weights = if is_depthwise { 9.0 * channels } else { 9.0 * channels * channels };
    let weights = weights.named("P", "weights", Unit::Count);
    let flops = 2.0 * batch * side * side * &weights;
    let bytes = size * (2.0 * batch * side * side * channels + &weights);
    let cost = Some(symbols.roof().cost(flops, bytes)).filter(is_clear)?;
    let other_kind = cost.flops.value * channels.value.powi(if is_depthwise { 1 } else { -1 });
    let steps = vec![
        Step::number("How many FLOPs is it?", &cost.flops)
            .slip(cost.flops.value / 2.0, NO_TWO)
            .slip(cost.flops.value / 9.0, "That leaves out the filter's 9 taps.")
            .slip(other_kind, "A dense filter sees every input channel, and a depthwise one sees one."),
        Step::number("What is its arithmetic intensity, in FLOPs a byte?", &cost.intensity),
        which_bound("Is it memory-bound or compute-bound?", &cost),
        with_time_slips(Step::number("What is the least time that it can take?", &cost.time), &cost, &peaks),
    ];
    let kind = if is_depthwise { "depthwise" } else { "dense" };
    let story = format!(
        "A {kind} 3 by 3 convolution, padded to keep the image's size, runs in {} on the {}.",
        scenario.activations.name(),
        scenario.chip.name
    );
    Some(Drill::new(story, &[&peaks[0], &peaks[1]], steps))
}

pub(crate) fn attention_share(dice: &mut Dice) -> Option<Drill> {
    let scenario = Scenario { context: dice.pick(&[2048, 8192, 65_536, 131_072]), ..draw(dice) };
    (!scenario.is_past_positions()).then_some(())?;
    let symbols = Symbols::new(&scenario);
    let Symbols { context, heads, head_size, activation_size, .. } = &symbols;
    let [attention, mlp] = symbols.layer_matrices();
    let weights = (attention + mlp).named("P_layer", "weights of a layer", Unit::Count);
    let crossing = &weights / (2.0 * heads * head_size);
    let crossing = crossing.named("T_equal", "length at which they are equal", Unit::Count);
    are_apart(context, &crossing).then_some(())?;
    let flops =
        (4.0 * context * context * heads * head_size).named("FLOPs", "attention in one layer", Unit::Flops);
    let scores =
        (activation_size * heads * context * context).named("scores", "one layer's scores", Unit::Bytes);
    let steps = vec![
        Step::number("How many FLOPs does one layer's attention take, unmasked and without its projections?", &flops)
            .slip(flops.value / 2.0, "A factor of 2: there are two matmuls, Q by K and the probabilities by V, of 2 FLOPs a multiply-add."),
        Step::number("At what length does that equal the FLOPs of the layer's weight matmuls?", &crossing).lesson("Each token costs 2 FLOPs for each weight, and 4TNH for attention."),
        Step::choice("So at this length, which takes more arithmetic?", &["The weights", "Attention"], (context.value > crossing.value).into()),
        Step::number("How large would one layer's scores be, if they were stored?", &scores)
            .slip(scores.value / heads.value, "That is one head's.")
            .lesson("Stored scores matter long before attention's FLOPs do, which is why attention is fused."),
    ];
    let story = format!("{}, whose MLP is gated, prefills one sequence in bf16.", scenario.model.name);
    Some(Drill::new(story, &[], steps))
}
