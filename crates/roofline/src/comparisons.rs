//! The same scenario in other types, on other numbers of chips, and split in other ways.

use crate::DType::{Fp4, Fp8, Fp32, Int4, Int8};
use crate::{Phase, Row, Scenario, Serving, Symbols, Table, Term, Unit};

/// The remark for a row whose memory does not hold the scenario's batch.
fn misfit(scenario: &Scenario, serving: &Serving) -> Option<&'static str> {
    (serving.largest_batch.value < scenario.batch.into()).then_some("does not fit")
}

/// The row of a whole scenario. `cells` are its figures, and `is_marked` says whether it is the person's own.
fn row(
    title: String,
    serving: &Serving,
    cells: &[Option<&Term>],
    remark: Option<&str>,
    is_marked: bool,
) -> Row {
    let cells = cells.iter().map(|cell| cell.cloned()).collect();
    let largest_batch_by_cache = Some(serving.largest_batch_by_cache.clone());
    Row { title, cells, remark: remark.unwrap_or_default().to_owned(), is_marked, largest_batch_by_cache }
}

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
    let now = Serving::of(scenario).step.renamed("t_now");
    let rows = choices.into_iter().filter_map(|(title, [weights, activations, kv])| {
        let other = Scenario { weights, activations, kv, ..scenario.clone() };
        other.peak().filter(|_| scenario.model.is_decoder || kv == activations)?;
        let symbols = Symbols::new(&other);
        let serving @ Serving { weight_bytes, largest_batch, step, .. } = &Serving::new(&symbols);
        let gain = (&now / step).named("gain", "speed-up of a step", Unit::Ratio);
        let prefill = symbols.is_decoder.then(|| symbols.pass_time(Phase::Prefill));
        let cells = [weight_bytes, largest_batch].into_iter().chain(&prefill).chain([step, &gain]);
        Some(row(title, serving, &Vec::from_iter(cells.map(Some)), None, other == *scenario))
    });
    let mut columns = vec!["Types", "Weights", "Largest batch", "Prefill", "Step", "Speed-up"];
    columns.retain(|&column| column != "Prefill" || scenario.model.is_decoder);
    Table { title: "Downcasting and quantising", columns, rows: rows.collect() }
}

pub(crate) fn parallelism(scenario: &Scenario) -> Table {
    let on = |chips| Scenario { chips, stages: 1, expert_groups: 1, ..scenario.clone() };
    let alone = Serving::of(&on(1)).step.renamed("t_one");
    let rows = [1, 2, 4, 8].map(|chips| {
        let other = on(chips);
        let serving @ Serving { bytes_on_a_chip, largest_batch, all_reduces, step, .. } =
            &Serving::of(&other);
        let gain = (&alone / step).named("gain", "speed-up over one chip", Unit::Ratio);
        let is_uneven = scenario.model.attentions().any(|(_, it)| !it.kv_heads.is_multiple_of(chips));
        let remark = misfit(scenario, serving).or(is_uneven.then_some("KV heads do not split evenly"));
        let cells =
            [Some(bytes_on_a_chip), Some(largest_batch), all_reduces.as_ref(), Some(step), Some(&gain)];
        row(chips.to_string(), serving, &cells, remark, other == *scenario)
    });
    let columns = vec!["Chips", "Memory each", "Largest batch", "All-reduces", "Step", "Speed-up"];
    Table { title: "Tensor parallelism, by columns then rows", columns, rows: rows.into() }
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
    let rows = degrees.into_iter().filter_map(|(stages, expert_groups)| {
        let other = Scenario { stages, expert_groups, ..scenario.clone() };
        other.validate().ok()?;
        let serving @ Serving { bytes_on_a_chip, largest_batch, step, throughput, .. } = &Serving::of(&other);
        let sending = serving.communication();
        let cells =
            [Some(bytes_on_a_chip), Some(largest_batch), sending.as_ref(), Some(step), Some(throughput)];
        Some(row(other.describe_split(), serving, &cells, misfit(scenario, serving), other == *scenario))
    });
    let columns = vec!["Split", "Memory each", "Largest batch", "Communication", "Step", "Throughput"];
    Some(Table { title: "Ways to split the model over these chips", columns, rows: rows.collect() })
}
