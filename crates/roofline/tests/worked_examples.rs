//! Figures that were worked out apart from this code: published totals, and examples done by hand.

use std::collections::BTreeSet;

use cyclelab_roofline::Unit::{Bytes, Count, Seconds};
use cyclelab_roofline::{
    Chip, DType, Model, Phase, Report, Scenario, Serving, Symbols, Table, Term, break_even,
};

/// To as many figures as `expected` has.
#[track_caller]
fn assert_reads(term: &Term, scale: f64, expected: &str) {
    let decimals = expected.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    assert_eq!(format!("{:.decimals$}", term.value / scale), expected, "{}", term.name());
}

#[test]
fn parameter_counts_are_the_published_ones() {
    let published = [
        ("GPT-2", 124_439_808u64),
        ("BERT-base", 109_482_240),
        ("Qwen2.5 7B", 7_615_616_512),
        ("Qwen2.5 32B", 32_763_876_352),
        ("Qwen3 8B", 8_190_735_360),
        ("Mixtral 8x7B", 46_702_792_704),
        ("Llama 3 8B", 8_030_261_248),
    ];
    for (model, parameters) in published {
        assert_eq!(Symbols::new(&Scenario::of(model, "H100")).parameters.value, parameters as f64, "{model}");
    }
    assert_eq!(Symbols::new(&Scenario::of("Mixtral 8x7B", "H100")).active_parameters.value, 12_879_925_248.0);
}

#[test]
fn fusing_five_operations() {
    let roof =
        Symbols::new(&Scenario { activations: DType::Fp32, ..Scenario::of("GPT-2", "A100 40") }).roof();
    let values = Term::given("x", "values", 1e8, Count);
    let [eager, fused] =
        [5.0, 1.0].map(|kernels| roof.cost(5.0 * &values, 2.0 * kernels * 4.0 * &values).time);
    assert_reads(&eager, 1e-3, "2.57");
    assert_reads(&fused, 1e-3, "0.514");
    let compile_time = Term::given("t", "time", 20.0, Seconds);
    assert_eq!(break_even(&compile_time, &eager, &fused).unwrap().value, 9719.0);
    assert_eq!(break_even(&compile_time, &fused, &fused), None);
}

#[test]
fn one_matmul_in_two_types() {
    for (dtype, expected) in [
        (DType::Fp32, ["273", "31.5", "14.0", "128", "185", "compute"]),
        (DType::Bf16, ["136", "63.0", "206", "28.4", "37.1", "memory"]),
    ] {
        let roof = Symbols::new(&Scenario { activations: dtype, ..Scenario::of("GPT-2", "H200") }).roof();
        let ([rows, side], size) =
            ([64.0, 8192.0].map(Term::from), Term::given("a", "size", dtype.bytes(), Bytes));
        let cost = roof.matmul([&rows, &side, &side], [&size, &size]);
        assert_reads(&cost.flops, 1e9, "8.59");
        let ridge = roof.ridge();
        let slowest = cost.upper_bound();
        let figures =
            [(&cost.bytes, 1e6), (&cost.intensity, 1.0), (&ridge, 1.0), (&cost.time, 1e-6), (&slowest, 1e-6)];
        for ((term, scale), expected) in figures.into_iter().zip(expected) {
            assert_reads(term, scale, expected);
        }
        assert_eq!(cost.bound(), expected[5]);
    }
}

#[test]
fn llama_3_on_one_a100() {
    // The example was worked with a round 80 GB.
    let mut scenario = Scenario::of("Llama 3 8B", "A100 80");
    scenario.chip.memory = 80e9;
    let serving = Serving::of(&scenario);
    assert_reads(&serving.weight_bytes, 1e9, "16.06");
    assert_reads(&serving.critical_batch, 1.0, "153.0");
    assert_eq!(
        [&serving.kv_bytes_per_token, &serving.largest_batch, &serving.best_batch].map(|it| it.value),
        [131_072.0, 119.0, 119.0]
    );
    for (batch, step, rate) in [(1, "8.14", "123"), (32, "16.30", "1963"), (119, "39.21", "3035")] {
        let serving = Serving::of(&Scenario { batch, ..scenario.clone() });
        assert_reads(&serving.decode_step, 1e-3, step);
        assert_reads(&serving.throughput, 1.0, rate);
    }
    let working = serving.kv_bytes_per_token.working().unwrap();
    assert_eq!([working.formula, working.values], ["2 × L × K × H × q", "2 × 32 × 8 × 128 × 2 bytes"]);
    let fitting = serving.largest_batch_by_cache.working().unwrap();
    assert_eq!(fitting.formula, "max(floor((R − weights) / (T × kv)), 0)");
}

#[test]
fn qwen_on_two_and_four_chips() {
    for (chips, [held, step, all_reduces]) in [(2, ["49.9", "24.49", "0.54"]), (4, ["25.0", "12.25", "1.19"])]
    {
        let scenario = Scenario { chips, batch: 64, context: 2048, ..Scenario::of("Qwen2.5 32B", "A100 80") };
        let serving = Serving::of(&scenario);
        assert_reads(&serving.weight_bytes, 1e9, "65.5");
        assert_reads(&serving.kv_bytes, 1e9, "34.4");
        assert_reads(&serving.bytes_on_a_chip, 1e9, held);
        assert_reads(&serving.decode_step, 1e-3, step);
        assert_reads(&serving.all_reduces.unwrap(), 1e-3, all_reduces);
    }
}

#[test]
fn attention_overtakes_the_weights_at_the_known_length() {
    for (model, context) in [("BERT-base", 4608), ("Llama 3 8B", 26_624)] {
        let operations =
            Symbols::new(&Scenario { context, ..Scenario::of(model, "H100") }).operations(Phase::Prefill);
        let flops = |is_wanted: fn(&str) -> bool| {
            operations.iter().filter(|it| is_wanted(it.0)).map(|it| it.1.flops.value).sum::<f64>()
        };
        assert_eq!(
            flops(|name| name == "Attention"),
            flops(|name| name.contains("projection") || name.starts_with("MLP"))
        );
    }
}

fn scenarios() -> impl Iterator<Item = Scenario> {
    let pairs = Model::names().flat_map(|model| Chip::names().map(move |chip| Scenario::of(model, chip)));
    (0..).zip(pairs).map(|(turn, usual): (usize, _)| Scenario {
        chips: [1, 2, 4, 8, 32][turn / 2 % 5],
        stages: if turn / 2 % 5 > 1 && turn % 3 == 0 { 2 } else { 1 },
        expert_groups: if turn / 2 % 5 > 0 && turn % 2 == 0 && usual.model.experts().is_some() {
            2
        } else {
            1
        },
        price: Some(2.0),
        batch: [1, 7, 64, 900, 20_000][turn % 5],
        context: [128, 2048, 32_768][turn / 4 % 3],
        weights: DType::ALL[turn / 3 % 7],
        stores_scores: turn % 7 == 0,
        latency_limit: [0.004, 0.03, 0.5][turn / 5 % 3],
        ..usual
    })
}

#[test]
fn the_batches_that_matter_hold_from_both_sides() {
    for scenario in scenarios() {
        let serving = Serving::of(&scenario);
        let at = |batch: f64| Serving::of(&Scenario { batch: batch as u32, ..scenario.clone() });
        let (within, best) = (serving.batch_within_limit.value, serving.best_batch.value);
        assert!(at(within + 1.0).step.value > scenario.latency_limit, "{scenario:?}");
        assert!(within == 0.0 || at(within).step.value <= scenario.latency_limit, "{scenario:?}");
        // Where the compute fills at a whole number, rounding error may put the best batch one past it.
        assert!(best <= within);
        assert!(best <= 2.0 || at(best - 2.0).throughput.value < at(best - 1.0).throughput.value);
        let held = |batch| at(batch).bytes_on_a_chip.value;
        let largest = serving.largest_batch.value;
        assert!(held(largest + 1.0) > scenario.chip.memory);
        assert!(largest == 0.0 || held(largest) <= scenario.chip.memory);
    }
}

#[test]
fn every_figure_is_finite_and_has_a_working_in_which_no_symbol_means_two_things() {
    for scenario in scenarios().step_by(7) {
        let report = Report::new(&scenario).unwrap();
        let operations =
            report.operations.iter().map(|(phase, operations)| Table::of_operations(*phase, operations));
        let tables = operations.chain([report.precisions, report.parallelism]).chain(report.splits);
        let cells = tables.flat_map(|table| table.rows).flat_map(|row| row.cells).flatten();
        for term in cells.chain(report.figures.into_iter().flat_map(|(_, terms)| terms)) {
            let parts = term.working().unwrap_or_else(|| panic!("{} has no working", term.name())).parts;
            assert!(term.value.is_finite() && term.value >= 0.0, "{}", term.name());
            assert_eq!(BTreeSet::from_iter(parts.iter().map(Term::symbol)).len(), parts.len());
        }
    }
}

#[test]
fn an_encoders_pass_is_the_sum_of_its_operations() {
    for stores_scores in [false, true] {
        let symbols =
            Symbols::new(&Scenario { batch: 32, stores_scores, ..Scenario::of("BERT-base", "H100") });
        assert!(
            (Serving::new(&symbols).step.value / symbols.pass_time(Phase::Prefill).value - 1.0).abs() < 1e-9
        );
    }
}
