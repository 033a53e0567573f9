//! Drills that give a model and a chip, and ask for time and memory in steps. Their solutions are the
//! calculator's own terms.

pub(crate) mod batching;
pub(crate) mod compiling;
pub(crate) mod layers;
pub(crate) mod memory;
pub(crate) mod parallelism;
pub(crate) mod precision;
pub(crate) mod roofline;

use cyclelab_roofline::{Cost, DType, Scenario, Serving, Symbols, Term, Unit};

use crate::Step;
use crate::dice::Dice;

const DENSE_MODELS: [&str; 8] = [
    "Llama 2 7B",
    "Llama 2 13B",
    "Llama 3 8B",
    "Llama 3 70B",
    "Mistral 7B",
    "Qwen2.5 7B",
    "Qwen2.5 32B",
    "Qwen3 8B",
];
/// Each has peaks for fp32 and bf16.
const CHIPS: [&str; 7] = ["A100 40", "A100 80", "H100", "H200", "L4", "MI300X", "Trainium2"];

/// A dense model in bf16 on one chip, which it may not fit.
fn draw(dice: &mut Dice) -> Scenario {
    let usual = dice.version.scenario(dice.pick(&DENSE_MODELS), dice.pick(&CHIPS));
    Scenario { batch: dice.pick(&[8, 16, 32, 64]), context: dice.pick(&[1024, 2048, 4096, 8192]), ..usual }
}

/// With the parameters counted already. `None` if the batch does not fit, or the context is too long.
fn serve(scenario: &Scenario) -> Option<(Symbols, Serving)> {
    let symbols = symbols(scenario);
    let serving = Serving::new(&symbols);
    (serving.largest_batch.value >= scenario.batch.into() && !scenario.is_past_positions())
        .then_some((symbols, serving))
}

fn symbols(scenario: &Scenario) -> Symbols {
    let symbols = Symbols::new(scenario);
    Symbols {
        parameters: symbols.parameters.taken_as_given(),
        active_parameters: symbols.active_parameters.taken_as_given(),
        counts_activations: false,
        ..symbols
    }
}

fn setting(Scenario { model, chip, chips, weights, .. }: &Scenario) -> String {
    let chips =
        if *chips == 1 { format!("one {}", chip.name) } else { format!("{chips} of the {}", chip.name) };
    format!("{} is served in {} on {chips}.", model.name, weights.name())
}

pub(crate) fn count(symbol: &'static str, name: &'static str, value: u32) -> Term {
    Term::given(symbol, name, value.into(), Unit::Count)
}

/// The chip's peak for its scenario's type, under that type's name, and then the other one, to choose between.
pub(crate) fn peaks(scenario: &Scenario) -> [Term; 2] {
    let peak = |dtype| {
        let (symbol, name) =
            if dtype == DType::Fp32 { ("C_32", "fp32 peak") } else { ("C_16", "16-bit peak") };
        Term::given(symbol, name, scenario.chip.peaks[&dtype], Unit::FlopsPerSecond)
    };
    let other = if scenario.activations == DType::Fp32 { DType::Bf16 } else { DType::Fp32 };
    [scenario.activations, other].map(peak)
}

pub(crate) fn wrong_peak([own, other]: &[Term; 2]) -> String {
    format!("The wrong peak: that uses the {}, and this runs at the {}.", other.name(), own.name())
}

/// Whether two quantities are far enough apart for rounding not to change which is the greater.
fn are_apart(first: &Term, second: &Term) -> bool {
    !(0.7..1.4).contains(&(first.value / second.value))
}

/// Whether a kernel is far enough from the ridge for rounding not to change its bound.
pub(crate) fn is_clear(cost: &Cost) -> bool {
    are_apart(&cost.math_time, &cost.memory_time)
}

fn which_bound(question: &str, cost: &Cost) -> Step {
    let [math, memory] = [&cost.math_time, &cost.memory_time].map(Term::text);
    let lesson = format!("The arithmetic takes {math}, and the memory traffic {memory}.");
    Step::choice(question, &["Memory-bound", "Compute-bound"], cost.is_compute_bound().into()).lesson(lesson)
}

/// The least time of a kernel that runs at the first of `peaks`, with the usual ways to get it wrong.
pub(crate) fn with_time_slips(step: Step, cost: &Cost, peaks: &[Term; 2]) -> Step {
    let (math, memory) = (cost.math_time.value, cost.memory_time.value);
    step.slip(memory.max(cost.flops.value / peaks[1].value), wrong_peak(peaks))
        .slip(math.min(memory), "That is the smaller of the two times. The slower resource sets the bound.")
        .slip(
            memory.max(math / 2.0),
            "A factor of 2: a multiply-add is 2 FLOPs, and a datasheet's sparse peak does not apply.",
        )
}
