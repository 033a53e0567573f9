//! The drills on PyTorch code. Each draws a script that may or may not have a fault; what the fault is,
//! if any, is found afterwards, from where the script's modelled time goes.

use cyclelab_roofline::Unit::{Bytes, BytesPerSecond, Count, Ratio, Seconds};
use cyclelab_roofline::{DType, Roof, Scenario, Symbols, Term, launch_cost};

use super::script::Op::{
    self, Differences, Elementwise, FusedAttention, Matmul, MatmulTransposed, OnHost, Softmax, Sum,
};
use super::script::Script;
use super::{Cause, diagnosis};
use crate::dice::Dice;
use crate::modelling::{count, is_clear, peaks, with_time_slips};
use crate::{Drill, Step};

/// Each with its PCIe link to the host, in GB/s.
const GPUS: [(&str, f64); 5] =
    [("A100 40", 31.0), ("A100 80", 31.0), ("H100", 63.0), ("H200", 63.0), ("L4", 31.0)];
const CAUSES: [Cause; 4] = [Cause::Unfused, Cause::Copies, Cause::Loop, Cause::Materialised];
/// A draw whose time over its bound lies between these is turned down, since it could be argued either way.
const DOUBTFUL: std::ops::Range<f64> = 1.6..3.5;

struct Setting {
    scenario: Scenario,
    roof: Roof,
    host_link: Term,
    efficiency: f64,
}

fn setting(dice: &mut Dice, script: &Script) -> Setting {
    // Only a matmul runs on the tensor cores.
    let dtype = if script.has_matmul() { script.dtype } else { DType::Fp32 };
    let (chip, host_link) = dice.pick(&GPUS);
    let scenario = Scenario { activations: dtype, ..dice.version.scenario("GPT-2", chip) };
    let [peak, _] = peaks(&scenario);
    Setting {
        roof: Roof { peak, bandwidth: Symbols::new(&scenario).bandwidth },
        host_link: Term::given("PCIe", "link to the host, each way", host_link * 1e9, BytesPerSecond),
        efficiency: dice.pick(&[0.7, 0.72, 0.76, 0.8]),
        scenario,
    }
}

fn drill(script: &Script, setting: &Setting) -> Option<Drill> {
    let Setting { scenario, roof, host_link, efficiency } = setting;
    let (bound, peaks) = (roof.cost(script.flops(), script.least_bytes()), peaks(scenario));
    let (timing, largest) = (script.time(roof, host_link.value, *efficiency), script.largest());
    let slowness = timing.seconds / bound.time.value;
    // In fp32 a compute-bound kernel gains from downcasting too, and the last step would have two answers.
    let has_one_saving = is_clear(&bound) && !(bound.is_compute_bound() && script.dtype == DType::Fp32);
    let fits = 3.0 * script.bytes_of(largest) < scenario.chip.memory;
    (!DOUBTFUL.contains(&slowness) && has_one_saving && fits).then_some(())?;

    let cause = Some(timing.main_loss).filter(|_| slowness > DOUBTFUL.start);
    // Copies that other work dwarfs are still worth mending, so nobody may be marked wrong for naming them.
    (cause.is_some() || timing.copied_bytes == 0.0).then_some(())?;
    let why = match cause {
        None => "No real kernel quite reaches its roofline.".to_owned(),
        Some(Cause::Copies) => format!(
            "{} cross PCIe, which takes {}.",
            Bytes.text(timing.copied_bytes),
            Seconds.text(timing.copied_bytes / host_link.value)
        ),
        Some(Cause::Loop) => format!(
            "It launches {} kernels, which takes {}.",
            Count.text(timing.launches),
            Seconds.text(timing.launches * launch_cost().value)
        ),
        Some(Cause::Materialised) => format!(
            "`{}` alone is {}, where the inputs and the result are {}.",
            largest.name,
            Bytes.text(script.bytes_of(largest)),
            bound.bytes.text()
        ),
        Some(_) => format!(
            "Its {} kernels move {}, where {} would do.",
            timing.launches,
            Bytes.text(timing.moved_bytes),
            bound.bytes.text()
        ),
    };
    let question = "How long should this computation take, at best, with its data on the GPU?";
    let estimate = Step::estimate(question, &bound.time).slip(
        timing.moved_bytes / roof.bandwidth.value,
        "That moves the intermediates too. At best, only the inputs and the result move.",
    );
    let mut steps = vec![with_time_slips(estimate, &bound, &peaks)];
    let slowness = Ratio.text((slowness * 10.0).round() / 10.0);
    steps.extend(diagnosis(&CAUSES, cause, &bound, format!("It takes {slowness} its bound. {why}")));
    let story = format!(
        "`f` runs in {} on the {}, warmed up, and timed to the end of its work.",
        script.dtype.name(),
        scenario.chip.name
    );
    Some(Drill {
        code: Some(script.code()),
        observed: Some(Term::given("t_observed", "observed time, modelled", timing.seconds, Seconds)),
        ..Drill::new(story, &[&peaks[0], &peaks[1], &roof.bandwidth, host_link, &launch_cost()], steps)
    })
}

fn any_type(dice: &mut Dice) -> Script {
    Script::new(dice.pick(&[DType::Fp32, DType::Bf16]))
}

fn finish(script: &Script, dice: &mut Dice) -> Option<Drill> {
    drill(script, &setting(dice, script))
}

pub(crate) fn activation_chain(dice: &mut Dice) -> Option<Drill> {
    const UNARY: [&str; 7] = [
        "torch.relu($0)",
        "$0 * 0.5",
        "$0 + 1.0",
        "torch.tanh($0)",
        "torch.sigmoid($0)",
        "$0.abs()",
        "torch.cos($0)",
    ];
    let mut script = Script { is_compiled: dice.chance(5), is_from_host: dice.chance(2), ..any_type(dice) };
    script.is_compiled |= script.is_from_host;
    let mut value = script.input("x", &[&count("N", "values", dice.pick(&[100, 250, 400]) * 1_000_000)]);
    let (first, length) = (dice.below(7) as usize, 4 + dice.below(3) as usize);
    for pattern in UNARY.into_iter().cycle().skip(first).take(length) {
        value = script.add("y", Elementwise(pattern), &[value]);
    }
    finish(&script, dice)
}

pub(crate) fn vector_add(dice: &mut Dice) -> Option<Drill> {
    let (mut script, fault) = (any_type(dice), dice.below(5));
    (script.is_from_host, script.is_by_row) = (fault < 2, fault == 2);
    let millions = if script.is_by_row { dice.pick(&[20, 40]) } else { dice.pick(&[32, 64, 200]) };
    let length = count("N", "values", millions * 1_000_000);
    let operands = ["x", "y"].map(|name| script.input(name, &[&length]));
    script.add("z", Elementwise("$0 + $1"), &operands);

    let setting = setting(dice, &script);
    let mut drill = drill(&script, &setting)?;
    let size = drill.facts.iter().find(|fact| fact.symbol() == "a")?;
    let copying = (2.0 * size * &length / &setting.host_link).named("t_copy", "copies", Seconds);
    let shortest = launch_cost() * &setting.roof.bandwidth / (3.0 * size);
    let shortest = shortest.named("N_min", "length at which they are equal", Count);
    drill.steps.extend([
        Step::number("How long does it take to copy one input from the host, and the result back?", &copying)
            .slip(copying.value / 2.0, "That is one way."),
        Step::number("Below what length does the launch cost more than the add?", &shortest)
            .slip(3.0 * shortest.value, "Each value moves three times: two reads and a write.")
            .lesson("So a GPU repays a single add only if the vectors are long, and are there already."),
    ]);
    Some(drill)
}

pub(crate) fn linear_layer(dice: &mut Dice) -> Option<Drill> {
    let mut script = Script { is_from_host: dice.chance(4), ..Script::new(DType::Bf16) };
    let rows = count("M", "rows", dice.pick(&[1, 16, 8192, 32_768]));
    let width = count("D", "width", dice.pick(&[1024, 2048, 8192, 16_384]));
    // Any less would sit in the GPU's cache, which is not modelled.
    (rows.value.max(width.value) >= 8192.0).then_some(())?;
    let operands = [script.input("x", &[&rows, &width]), script.input("w", &[&width, &width])];
    script.add("y", Matmul, &operands);
    finish(&script, dice)
}

pub(crate) fn clipped_features(dice: &mut Dice) -> Option<Drill> {
    let (mut script, fault) = (Script::new(DType::Fp32), dice.below(3));
    script.is_compiled = fault == 0;
    let (rows, width) =
        (count("M", "rows", dice.pick(&[100_000, 250_000])), count("D", "width", dice.pick(&[512, 1024])));
    let x = script.input("x", &[&rows, &width]);
    let mean = script.input("mean", &[&width]);
    let scale = script.input("scale", &[&width]);
    let centred = script.add("h", Elementwise("$0 - $1"), &[x, mean]);
    let scaled = script.add("h", Elementwise("$0 * $1"), &[centred, scale]);
    let clip: Op = if fault == 1 { OnHost("np.clip($0, -3, 3)") } else { Elementwise("$0.clamp(-3, 3)") };
    let clipped = script.add("h", clip, &[scaled]);
    script.add("y", Elementwise("torch.tanh($0)"), &[clipped]);
    finish(&script, dice)
}

pub(crate) fn row_norms(dice: &mut Dice) -> Option<Drill> {
    let (mut script, fault) = (any_type(dice), dice.below(3));
    (script.is_compiled, script.is_by_row) = (fault == 0, fault == 1);
    let rows = count("M", "rows", dice.pick(&[16_384, 65_536]));
    let width = count("D", "width", dice.pick(&[2048, 4096, 8192]));
    let (x, gain) = (script.input("x", &[&rows, &width]), script.input("gain", &[&width]));
    let squares = script.add("squares", Elementwise("$0 * $1"), &[x, x]);
    let total = script.add("total", Sum, &[squares]);
    let scale = script.add("scale", Elementwise("torch.rsqrt($0)"), &[total]);
    let unit = script.add("unit", Elementwise("$0 * $1"), &[x, scale]);
    script.add("y", Elementwise("$0 * $1"), &[unit, gain]);
    finish(&script, dice)
}

pub(crate) fn mlp_block(dice: &mut Dice) -> Option<Drill> {
    let mut script = Script { is_from_host: dice.chance(5), ..Script::new(DType::Bf16) };
    let (rows, width) = (dice.pick(&[4, 32, 16_384, 131_072]), dice.pick(&[256, 512, 4096, 8192]));
    (rows.max(8 * width) >= 32_768).then_some(())?;
    let (rows, hidden, width) =
        (count("M", "tokens", rows), count("H", "hidden width", 4 * width), count("D", "width", width));
    let x = script.input("x", &[&rows, &width]);
    let up = script.input("w1", &[&width, &hidden]);
    let down = script.input("w2", &[&hidden, &width]);
    let widened = script.add("h", Matmul, &[x, up]);
    let activated = script.add("h", Elementwise("F.gelu($0)"), &[widened]);
    script.add("y", Matmul, &[activated, down]);
    // Its hidden tensor is only a few times the input, so to blame that would be neither right nor wrong.
    finish(&script, dice).filter(|_| script.is_from_host || width.value >= 4096.0)
}

pub(crate) fn pairwise_distances(dice: &mut Dice) -> Option<Drill> {
    let mut script = Script { is_compiled: dice.chance(4), ..Script::new(DType::Fp32) };
    let points = count("N", "points", dice.pick(&[2_000_000, 4_000_000]));
    let centres = count("K", "centres", dice.pick(&[8, 12, 16]));
    let width = count("D", "dimensions", dice.pick(&[32, 64]));
    let operands = [script.input("points", &[&points, &width]), script.input("centres", &[&centres, &width])];
    let differences = script.add("gaps", Differences, &operands);
    let squares = script.add("squares", Elementwise("$0 * $1"), &[differences, differences]);
    script.add("distances", Sum, &[squares]);
    finish(&script, dice)
}

pub(crate) fn attention(dice: &mut Dice) -> Option<Drill> {
    let mut script = Script::new(DType::Bf16);
    let sizes = [
        count("B", "batch", dice.pick(&[1, 2, 4])),
        count("N", "heads", dice.pick(&[16, 32])),
        count("T", "tokens", dice.pick(&[4096, 8192, 16_384])),
        count("H", "head size", dice.pick(&[64, 128])),
    ];
    let [q, k, v] = ["q", "k", "v"].map(|name| script.input(name, &sizes.each_ref()));
    if dice.chance(2) {
        script.add("y", FusedAttention, &[q, k, v]);
    } else {
        let scores = script.add("scores", MatmulTransposed, &[q, k]);
        let scaled = script.add("scores", Elementwise("$0 / H**0.5"), &[scores]);
        let weights = script.add("weights", Softmax, &[scaled]);
        script.add("y", Matmul, &[weights, v]);
    }
    finish(&script, dice)
}
