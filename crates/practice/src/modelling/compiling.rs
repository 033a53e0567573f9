//! What compiling saves, and when that repays it.

use cyclelab_roofline::{Scenario, Symbols, Term, Unit, break_even, launch_cost};

use super::{are_apart, count, draw, serve, setting};
use crate::dice::Dice;
use crate::{Drill, Step};

fn compile_time(dice: &mut Dice) -> Term {
    Term::given("t_compile", "time to compile", dice.pick(&[10.0, 20.0, 45.0, 90.0, 180.0]), Unit::Seconds)
}

fn calls_step(question: &str, compile_time: &Term, eager: &Term, compiled: &Term) -> Option<Step> {
    let only_the_saving = "Only the time that each call saves repays the compile.";
    let step = Step::number(question, &break_even(compile_time, eager, compiled)?);
    Some(
        step.slip(compile_time.value / compiled.value, only_the_saving)
            .slip(compile_time.value / eager.value, only_the_saving),
    )
}

pub(crate) fn break_even_calls(dice: &mut Dice) -> Option<Drill> {
    let scenario = draw(dice);
    let Symbols { activation_size, bandwidth, .. } = &Symbols::new(&scenario);
    let values = &count("x", "values", dice.pick(&[50, 100, 200, 400]) * 1_000_000);
    let kernels = &count("m", "operations", dice.pick(&[3, 4, 5, 8]));
    let eager = 2.0 * kernels * activation_size * values / bandwidth;
    let eager = eager.named("t_eager", "one eager call", Unit::Seconds);
    let fused =
        (2.0 * activation_size * values / bandwidth).named("t_fused", "one fused call", Unit::Seconds);
    let compiling = compile_time(dice);
    let steps = vec![
        Step::number("How long does one eager call take?", &eager)
            .slip(eager.value / 2.0, "A factor of 2: each kernel reads the tensor, and writes it."),
        Step::number("And one call, once they are fused into one kernel?", &fused),
        calls_step("After how many calls has compiling paid for itself?", &compiling, &eager, &fused)?,
    ];
    let story = format!("A chain of unary operations runs over a bf16 tensor on the {}.", scenario.chip.name);
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn launch_bound(dice: &mut Dice) -> Option<Drill> {
    let scenario = Scenario { batch: 1, ..draw(dice) };
    let (symbols, serving) = serve(&scenario)?;
    let launching =
        (&symbols.layers * count("m", "kernels in a layer", dice.pick(&[30, 45, 60, 90])) * launch_cost())
            .named("t_host", "time to launch a step", Unit::Seconds);
    let device =
        (&serving.weight_bytes / &symbols.bandwidth).named("t_device", "time on the chip", Unit::Seconds);
    are_apart(&launching, &device).then_some(())?;
    let eager = launching.max(&device).named("t_eager", "eager step", Unit::Seconds);
    let mut steps = vec![
        Step::number("How long does the host take to launch one step's kernels?", &launching),
        Step::number("How long does an eager step take?", &eager).slip(
            launching.value + device.value,
            "Launches queue up while the chip works, so the two overlap.",
        ),
        Step::choice(
            "Would capturing the step as one launch speed it up?",
            &["Yes", "Hardly at all"],
            (launching.value < device.value).into(),
        )
        .lesson(format!("The chip needs {} whatever the host does.", device.text())),
    ];
    let question = "After how many steps has compiling paid for itself?";
    steps.extend(calls_step(question, &compile_time(dice), &eager, &device));
    let story = setting(&scenario)
        + " It decodes one short sequence eagerly, and reading the weights is all of the chip's work.";
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn recompiling(dice: &mut Dice) -> Option<Drill> {
    let eager = Term::given("t_eager", "one eager call", dice.pick(&[0.02, 0.04, 0.08]), Unit::Seconds);
    let share = dice.pick(&[0.4, 0.5, 0.6]);
    let compiled = Term::given("t_compiled", "one compiled call", eager.value * share, Unit::Seconds);
    let each = compile_time(dice);
    let shapes = count("S", "different lengths", dice.pick(&[60, 200, 500]));
    let buckets = count("b", "buckets", dice.pick(&[4, 8]));
    let calls = count("c", "calls in the job", dice.pick(&[5000, 50_000, 500_000, 20_000_000]));
    let padded = (1.25 * &compiled).named("t_padded", "one padded call", Unit::Seconds);
    let [all, few] = [&shapes, &buckets]
        .map(|count| (count * &each).named("t_total", "time spent compiling", Unit::Seconds));
    let totals = [
        calls.value * eager.value,
        all.value + calls.value * compiled.value,
        few.value + calls.value * padded.value,
    ];
    let best = (0..totals.len())
        .find(|&best| totals.iter().filter(|&&total| total < 1.12 * totals[best]).count() == 1)?;
    let [eagerly, exactly, bucketed] = totals.map(|total| Unit::Seconds.text(total));
    let compiling_once = each.value / (eager.value - compiled.value);
    let question = "Compiling for every length, after how many calls do you break even?";
    let steps = vec![
        calls_step(question, &all, &eager, &compiled)?
            .slip(compiling_once, "That compiles once. Each new shape compiles again."),
        calls_step("And with the inputs padded to buckets?", &few, &eager, &padded)?,
        Step::choice(
            "Which finishes this job first?",
            &["Staying eager", "Compiling for every length", "Padding to buckets"],
            best,
        )
        .lesson(format!("In that order they take {eagerly}, {exactly} and {bucketed}.")),
    ];
    let story = "A model is called on inputs of many lengths, and each new shape is compiled afresh. Padding them to a few buckets makes a call a quarter slower.";
    Some(Drill::new(story, &[&calls], steps))
}
