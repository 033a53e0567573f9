//! One short primer for each topic, round a figure that a slider moves.

use cyclelab_plot::{Mark, Plot, Scale, spaced};
use cyclelab_roofline::Unit::{Bytes, BytesPerSecond, Count, Ratio, Seconds};
use cyclelab_roofline::plots::{Sweep, counts, counts_from_zero, roofline, times};
use cyclelab_roofline::{DType, Scenario, Serving, Symbols, Term, break_even, launch_cost};

use crate::Topic;

/// A topic's short introduction, with a figure that a slider changes.
pub struct Primer {
    /// The three things to know. Text in backquotes is code.
    pub points: [&'static str; 3],
    /// What the figure shows.
    pub caption: &'static str,
    /// The slider's label.
    pub slider: &'static str,
    /// The slider's least value, its first, and its greatest.
    pub range: [u32; 3],
    /// Gives the plot for a value of the slider, and the figures to read beside it.
    pub figure: fn(u32) -> (Plot, Vec<Term>),
}

impl Topic {
    /// The topic's primer.
    pub fn primer(self) -> &'static Primer {
        &PRIMERS[self as usize]
    }
}

static PRIMERS: [Primer; 8] = [
    Primer {
        points: [
            "A kernel takes at least `max(FLOPs / peak, bytes / bandwidth)`. With no overlap, it takes their sum.",
            "Its intensity is `FLOPs / bytes`. The chip's ridge is `peak / bandwidth`. Below the ridge it is memory-bound.",
            "`[M, D] @ [D, F]` is `2MDF` FLOPs. While `M` is small, its intensity in bf16 is about `M`.",
        ],
        caption: "`[M, 8192] @ [8192, 8192]` in bf16, on an H100.",
        slider: "Rows, M",
        range: [1, 64, 8192],
        figure: matmul,
    },
    Primer {
        points: [
            "First find the bound: each input read once, the result written once, and the arithmetic at the peak. Within twice that, nothing is wrong.",
            "Far off it, look for unfused kernels, copies to the host, a loop in Python, or a huge intermediate.",
            "At the bound, memory-bound work needs narrower types. Compute-bound work needs a smaller batch, pruning, distillation, or a type with a higher peak.",
        ],
        caption: "Five unary operations on an fp32 tensor, on an A100 with PCIe 4.",
        slider: "Values",
        range: [1000, 100_000_000, 1_000_000_000],
        figure: slow_code,
    },
    Primer {
        points: [
            "The weights are a fixed cost: parameters times bytes for each.",
            "Each token of each sequence caches a key and a value in every layer: `2 × L × K × H × bytes`, where `K` counts key-value heads.",
            "What the weights leave, over one sequence's cache, is the largest batch.",
        ],
        caption: "Llama 3.1 8B in bf16, on an H100.",
        slider: "Tokens in each sequence",
        range: [128, 4096, 131_072],
        figure: |context| {
            let scenario = Scenario { context, ..Scenario::default() };
            let Serving { kv_bytes_per_token, kv_bytes, largest_batch, .. } = Serving::of(&scenario);
            (Sweep::new(&scenario).memory(), vec![kv_bytes_per_token, kv_bytes, largest_batch])
        },
    },
    Primer {
        points: [
            "A dense model's decode step reads every weight once, whatever the batch. So a larger batch is nearly free, until the matmuls turn compute-bound.",
            "Each sequence also reads its own cache, which no batch shares. Long contexts flatten the curve early.",
            "The best batch is the least of three: what fits, what meets the latency limit, and what fills the compute.",
        ],
        caption: "Llama 3.1 8B in bf16, on an H100, with 20 ms allowed for a step.",
        slider: "Tokens in each sequence",
        range: [128, 2048, 32_768],
        figure: |context| {
            let scenario = Scenario { context, latency_limit: 0.02, ..Scenario::default() };
            let Serving { largest_batch, batch_within_limit, saturating_batch, best_batch, .. } =
                Serving::of(&scenario);
            let batches = vec![largest_batch, batch_within_limit, saturating_batch, best_batch];
            (Sweep::new(&scenario).throughput(), batches)
        },
    },
    Primer {
        points: [
            "Narrower weights cut the bytes. That helps only while a step is memory-bound, and it lowers the critical batch.",
            "Narrower activations raise the peak as well, if the chip multiplies in that type. So even a compute-bound fp32 kernel gains from bf16.",
            "With enough tokens in the batch, the cache outweighs the weights. Quantise what the step reads most of.",
        ],
        caption: "Llama 3 8B on an H100, computing in bf16, with 256 tokens in each sequence.",
        slider: "Batch",
        range: [1, 8, 1024],
        figure: quantising,
    },
    Primer {
        points: [
            "Split a block's first matmul by columns, and its second by rows. Nothing passes between the two, and one all-reduce follows.",
            "A layer has two blocks. Round a ring, each all-reduce takes `2(n − 1)/n × bytes / link`, and `2(n − 1)` hops.",
            "Memory and time divide by the chips, but the all-reduces grow with them.",
        ],
        caption: "A decode step of Llama 3 8B in bf16, on H100s, with 1,024 tokens in each sequence.",
        slider: "Batch",
        range: [1, 16, 256],
        figure: splitting,
    },
    Primer {
        points: [
            "Compiling fuses small kernels, which saves their launches and their trips through memory.",
            "It pays after `compile time / (eager − compiled)` calls, and never if it saves nothing.",
            "Each new shape compiles again, so pad inputs to a few sizes.",
        ],
        caption: "A call that takes 2.5 ms eagerly, and 0.5 ms compiled.",
        slider: "Seconds to compile",
        range: [1, 20, 300],
        figure: compiling,
    },
    Primer {
        points: [
            "Find the busiest engine: its work is the bound, and all else should hide behind it.",
            "Make each operation wide, so that its fixed cost is shared. Keep what is used again on the chip.",
            "Overlap the turns of a loop: load one while the one before computes, and the one before that is stored.",
        ],
        caption: "A loop whose load, compute and store take a cycle each, on engines of their own.",
        slider: "Turns",
        range: [1, 8, 512],
        figure: pipelining,
    },
];

fn series(label: &str, [least, most]: [f64; 2], y: impl Fn(f64) -> f64) -> Mark {
    Mark::Series { label: label.to_owned(), points: spaced(least, most, 40).map(|x| (x, y(x))).collect() }
}

fn here(x: f64) -> Mark {
    Mark::Rule { x, label: String::new(), title: Count.text(x), is_strong: true }
}

fn matmul(rows: u32) -> (Plot, Vec<Term>) {
    let symbols = Symbols::new(&Scenario::default());
    let (roof, size, side) =
        (symbols.roof(), &symbols.activation_size, Term::given("D", "side of the weights", 8192.0, Count));
    let at =
        |rows: u32| roof.matmul([&Term::given("M", "rows", rows.into(), Count), &side, &side], [size, size]);
    let (cost, ends) = (at(rows), [at(1), at(8192)]);
    // The axes are those of the slider's whole range, so that only the dot moves.
    let whole = roofline(&roof, &ends.each_ref().map(|cost| (String::new(), "", cost)));
    let mut marks =
        Vec::from_iter(whole.marks.iter().filter(|mark| !matches!(mark, Mark::Dot { .. })).cloned());
    marks.extend(roofline(&roof, &[(String::new(), "The matmul", &cost)]).marks.pop());
    (Plot { marks, ..whole }, vec![cost.intensity, cost.math_time, cost.memory_time, cost.time])
}

fn slow_code(values: u32) -> (Plot, Vec<Term>) {
    let Symbols { bandwidth, .. } = Symbols::new(&Scenario::of("GPT-2", "A100 40"));
    let at = |values: f64| {
        let size = Term::given("a", "size of a value", 4.0, Bytes);
        let moved = 2.0 * size * Term::given("x", "values", values, Count);
        let moved = moved.named("bytes", "one read and one write", Bytes);
        let fused = (&moved / &bandwidth).max(launch_cost()).named("t_fused", "fused", Seconds);
        let copied = &fused + moved / Term::given("PCIe", "link to the host, each way", 31e9, BytesPerSecond);
        [
            fused.clone(),
            (5.0 * fused).named("t_eager", "unfused", Seconds),
            copied.named("t_copied", "fused, from and to the host", Seconds),
        ]
    };
    let figures = at(values.into());
    let line = |index: usize| series(figures[index].name(), [1e3, 1e9], |values| at(values)[index].value);
    let marks = (0..figures.len()).map(line).chain([here(values.into())]).collect();
    (Plot::fitted("Modelled time, against values", marks, counts, times), figures.into())
}

fn quantising(batch: u32) -> (Plot, Vec<Term>) {
    let scenario = |weights, batch| Scenario { weights, batch, context: 256, ..Scenario::default() };
    let types = [
        (DType::Bf16, "step with bf16 weights"),
        (DType::Int8, "step with int8 weights"),
        (DType::Int4, "step with int4 weights"),
    ];
    let line = |(dtype, _): (DType, _)| {
        let symbols = Symbols::bare(&scenario(dtype, 1));
        series(dtype.name(), [1.0, 1024.0], |batch| {
            Serving::new(&Symbols { batch: batch.into(), ..symbols.clone() }).step.value
        })
    };
    let steps =
        types.map(|(dtype, name)| Serving::of(&scenario(dtype, batch)).step.named("t", name, Seconds));
    let marks = types.map(line).into_iter().chain([here(batch.into())]).collect();
    (Plot::fitted("Modelled step, against batch", marks, counts, times), steps.into())
}

fn splitting(batch: u32) -> (Plot, Vec<Term>) {
    let on = |chips| Serving::of(&Scenario { chips, batch, context: 1024, ..Scenario::default() });
    let all = [1, 2, 4, 8].map(|chips| (f64::from(chips), on(chips)));
    let line = |label: &str, figure: fn(&Serving) -> f64| Mark::Series {
        label: label.to_owned(),
        points: all.iter().map(|(chips, it)| (*chips, figure(it))).collect(),
    };
    let marks =
        vec![line("with all-reduces", |it| it.step.value), line("without", |it| it.decode_step.value)];
    let ((_, alone), (_, eight)) = (&all[0], &all[3]);
    let gain = (alone.step.renamed("t_one") / &eight.step).named("gain", "speed-up on 8 chips", Ratio);
    let plot = Plot::fitted("Modelled step, against chips", marks, counts, |values| {
        Scale::from_zero(values, |it| Seconds.text(it))
    });
    (plot, eight.all_reduces.iter().cloned().chain([gain]).collect())
}

fn compiling(seconds: u32) -> (Plot, Vec<Term>) {
    let eager = Term::given("t_eager", "one eager call", 2.5e-3, Seconds);
    let compiled = Term::given("t_compiled", "one compiled call", 0.5e-3, Seconds);
    let compile_time = Term::given("t_compile", "time to compile", seconds.into(), Seconds);
    let calls = Vec::from_iter(break_even(&compile_time, &eager, &compiled));
    let lines = [
        series("eager", [100.0, 1e6], |calls| calls * eager.value),
        series("compiled", [100.0, 1e6], |calls| f64::from(seconds) + calls * compiled.value),
    ];
    let marks = lines.into_iter().chain(calls.iter().map(|calls| here(calls.value))).collect();
    (Plot::fitted("Total time, against calls", marks, counts, times), calls)
}

fn pipelining(turns: u32) -> (Plot, Vec<Term>) {
    let given = Term::given("n", "turns", turns.into(), Count);
    let plain = (3.0 * &given).named("plain", "cycles, one turn at a time", Count);
    let overlapped = (&given + 2.0).named("overlapped", "cycles, pipelined", Count);
    let gain = (&plain / &overlapped).named("gain", "speed-up", Ratio);
    let marks = vec![
        series("one turn at a time", [1.0, 512.0], |_| 3.0),
        series("pipelined", [1.0, 512.0], |turns| (turns + 2.0) / turns),
        here(turns.into()),
    ];
    let plot = Plot::fitted("Cycles for each turn, against turns", marks, counts, counts_from_zero);
    (plot, vec![plain, overlapped, gain])
}
