//! The drills on real kernels of the library. Their observed time comes from running them on the tile machine.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::Setup;
use cyclelab_roofline::Unit::{Bytes, BytesPerSecond, FlopsPerSecond, Seconds};
use cyclelab_roofline::{Roof, Term};

use super::{Cause, diagnosis};
use crate::dice::Dice;
use crate::modelling::count;
use crate::{Drill, Kernel, Step};

const CAUSES: [Cause; 4] = [Cause::Copies, Cause::Loop, Cause::Materialised, Cause::Reloads];

/// A kernel's name, its fault, and where its time goes. A test runs each, to hold these to the machine.
type Variant = (&'static str, Option<Cause>, &'static str);

fn drill(
    task: &str,
    (kernel, cause, why): Variant,
    parameters: &[(&str, String)],
    story: &str,
    [flops, bytes]: [Term; 2],
) -> Option<Drill> {
    let parameters = parameters.iter().map(|(name, value)| ((*name).to_owned(), value.clone())).collect();
    let setup = Setup { parameters, ..Setup::new(task) };
    let problem = CATALOG.problem(&setup).ok()?;
    let file = problem.task.kernel(kernel).ok()?.file();

    let rates = problem.rates?;
    let peak = 1e9 * rates.flops_per_nanosecond;
    let bandwidth = 1e9 * rates.bytes_per_nanosecond;
    let roof = Roof {
        peak: Term::given("C", "Tensor engine's 16-bit peak", peak, FlopsPerSecond),
        bandwidth: Term::given("W", "bandwidth of its DMA engines", bandwidth, BytesPerSecond),
    };
    let bound = roof.cost(flops, bytes);
    // With no matmul, the Tensor engine has no part in it.
    let busy = if bound.flops.value > 0.0 { &bound.time } else { &bound.memory_time };
    let launch = rates.launch_nanoseconds / 1e9;
    let fixed = Term::given("t_fixed", "cost of starting and ending a kernel", launch, Seconds);
    let time = (fixed + busy).named("t_best", "best time", Seconds);
    let mut steps = vec![
        Step::estimate("How long should this take, at best?", &time)
            .slip(bound.time.value, "That leaves out starting and ending the kernel."),
    ];
    steps.extend(diagnosis(&CAUSES, cause, &bound, why.to_owned()));

    // What comes before the imports says what the kernel is an example of.
    let is_preamble = |part: &str| ["\"\"\"", "import ", "from "].iter().any(|start| part.starts_with(start));
    let code = file.text()?.split("\n\n").filter(|part| !is_preamble(part));
    let code = Vec::from_iter(code.map(|part| part.trim_matches('\n'))).join("\n\n");
    let story = format!("{story} It runs on one modelled Trainium NeuronCore.");
    let drill = Drill::new(story, &[&roof.peak, &roof.bandwidth], steps);
    Some(Drill { code: Some(code), kernel: Some(Kernel { setup, file }), ..drill })
}

pub(crate) fn vector_add(dice: &mut Dice) -> Option<Drill> {
    let variant = dice.pick(&[
        (
            "tiled",
            Some(Cause::Loop),
            "Each transfer moves only 128 values, and costs as much to trigger as a large one.",
        ),
        ("streamed", None, "Each transfer is long, so the DMA engines are kept busy."),
    ]);
    let length = count("n", "values in each vector", dice.pick(&[128_000, 256_000, 384_000, 512_000]));
    let story = "This kernel adds two fp32 vectors of `n` values, which lie in HBM.";
    let bytes = 3.0 * Term::given("a", "size of a value", 4.0, Bytes) * &length;
    drill("vector-add", variant, &[("n", length.value.to_string())], story, [0.0.into(), bytes])
}

pub(crate) fn matmul(dice: &mut Dice) -> Option<Drill> {
    let variant = dice.pick(&[
        (
            "one-tile",
            Some(Cause::Reloads),
            "Every matmul loads both of its tiles afresh, so the Tensor engine waits for DMA.",
        ),
        (
            "blocked",
            None,
            "Each block is loaded once and used many times, so the Tensor engine is kept busy.",
        ),
    ]);
    let [m, k, n] = &[("m", "rows of the result"), ("k", "inner size"), ("n", "columns of the result")]
        .map(|(symbol, name)| count(symbol, name, dice.pick(&[2048, 4096])));
    let mut parameters = Vec::from([m, k, n].map(|side| (side.symbol(), side.value.to_string())));
    parameters.push(("dtype", "bf16".to_owned()));
    let story = "This kernel multiplies `[m, k]` by `[k, n]`, all in bf16.";
    drill("matmul", variant, &parameters, story, [2.0 * m * k * n, 2.0 * (m * k + k * n + m * n)])
}
