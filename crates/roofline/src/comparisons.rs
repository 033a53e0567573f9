//! The same scenario in other types, on other numbers of chips, and split in other ways.

use crate::DType::{Fp4, Fp8, Fp32, Int4, Int8};
use crate::{Phase, Row, Scenario, Serving, Symbols, Table, Term, Unit};

/// The table of the scenario in other types. Rows that the chip has no peak for are left out.
pub(crate) fn precisions(scenario: &Scenario) -> Table {
    let half = scenario.chip.half_type();
    let choices = [
        ("All fp32".to_owned(), [Fp32; 3]),
        (format!("All {}", half.name()), [half; 3]),
        ("int8 weights".to_owned(), [Int8, half, half]),
        ("int4 weights".to_owned(), [Int4, half, half]),
        ("int8 weights and KV".to_owned(), [Int8, half, Int8]),
        ("All fp8".to_owned(), [Fp8; 3]),
        ("All int8".to_owned(), [Int8; 3]),
        ("fp4, with fp8 KV".to_owned(), [Fp4, Fp4, Fp8]),
    ];
    let now = Serving::new(&Symbols::new(scenario)).step.renamed("t_now");
    let row = |(title, [weights, activations, kv]): (String, [_; 3])| {
        let other = Scenario { weights, activations, kv, ..scenario.clone() };
        other.peak().filter(|_| scenario.model.is_decoder || kv == activations)?;
        let symbols = Symbols::new(&other);
        let Serving { weight_bytes, largest_batch, largest_batch_by_cache, step, .. } =
            Serving::new(&symbols);
        let gain = (&now / &step).named("gain", "speed-up of a step", Unit::Ratio);
        let prefill = symbols.is_decoder.then(|| symbols.pass_time(Phase::Prefill));
        let cells =
            [weight_bytes, largest_batch].into_iter().chain(prefill).chain([step, gain]).map(Some).collect();
        Some(Row {
            title,
            cells,
            remark: String::new(),
            is_marked: other == *scenario,
            largest_batch_by_cache: Some(largest_batch_by_cache),
        })
    };
    let prefill = scenario.model.is_decoder.then_some("Prefill");
    let columns = ["Types", "Weights", "Largest batch"]
        .into_iter()
        .chain(prefill)
        .chain(["Step", "Speed-up"])
        .collect();
    Table {
        title: "Downcasting and quantising",
        columns,
        rows: choices.into_iter().filter_map(row).collect(),
    }
}

pub(crate) fn parallelism(scenario: &Scenario) -> Table {
    let on = |chips| {
        Serving::new(&Symbols::new(&Scenario { chips, stages: 1, expert_groups: 1, ..scenario.clone() }))
    };
    let alone = on(1).step.renamed("t_one");
    let row = |chips: u32| {
        let Serving { bytes_on_a_chip, largest_batch, largest_batch_by_cache, all_reduces, step, .. } =
            on(chips);
        let gain: Term = (&alone / &step).named("gain", "speed-up over one chip", Unit::Ratio);
        let remark = match largest_batch.value < scenario.batch.into() {
            true => "does not fit",
            false if scenario.model.attentions().any(|(_, it)| !it.kv_heads.is_multiple_of(chips)) => {
                "KV heads do not split evenly"
            }
            false => "",
        };
        let cells = vec![Some(bytes_on_a_chip), Some(largest_batch), all_reduces, Some(step), Some(gain)];
        Row {
            title: chips.to_string(),
            cells,
            remark: remark.to_owned(),
            is_marked: chips == scenario.chips && chips == scenario.tensor_chips(),
            largest_batch_by_cache: Some(largest_batch_by_cache),
        }
    };
    let columns = vec!["Chips", "Memory each", "Largest batch", "All-reduces", "Step", "Speed-up"];
    Table { title: "Tensor parallelism, by columns then rows", columns, rows: [1, 2, 4, 8].map(row).into() }
}

/// The table of ways to split the model over the scenario's chips: its own, and tensor parallelism over all of
/// them, one node, or none, with the rest going to experts or to a pipeline.
pub(crate) fn splits(scenario: &Scenario) -> Option<Table> {
    let chips = Some(scenario.chips).filter(|&chips| chips > 1)?;
    let node = scenario.chip.node_size.filter(|&node| node < chips).unwrap_or(chips / 2);
    let mut degrees = vec![(1, 1), (scenario.stages, scenario.expert_groups)];
    degrees.extend([chips / node, chips].into_iter().flat_map(|rest| [(1, rest), (rest, 1)]));
    degrees.sort_unstable();
    degrees.dedup();
    let row = |(stages, expert_groups)| {
        let other = Scenario { stages, expert_groups, ..scenario.clone() };
        other.validate().ok()?;
        let serving = Serving::new(&Symbols::new(&other));
        let communication = serving.communication();
        let Serving { bytes_on_a_chip, largest_batch, largest_batch_by_cache, step, throughput, .. } =
            serving;
        let remark = if largest_batch.value < scenario.batch.into() { "does not fit" } else { "" };
        Some(Row {
            title: other.describe_split(),
            cells: vec![
                Some(bytes_on_a_chip),
                Some(largest_batch),
                communication,
                Some(step),
                Some(throughput),
            ],
            remark: remark.to_owned(),
            is_marked: other == *scenario,
            largest_batch_by_cache: Some(largest_batch_by_cache),
        })
    };
    Some(Table {
        title: "Ways to split the model over these chips",
        columns: vec!["Split", "Memory each", "Largest batch", "Communication", "Step", "Throughput"],
        rows: degrees.into_iter().filter_map(row).collect(),
    })
}
