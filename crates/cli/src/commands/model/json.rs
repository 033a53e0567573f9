//! `model --json`. Sizes are in bytes and times in seconds.

use cyclelab_roofline::{Cost, MainSizes, Phase, Report, Row, Scenario, Serving, Table, Term};
use serde_json::{Map, Value, json};

/// A whole number is written as one.
fn number(term: &Term) -> Value {
    if term.value.fract() == 0.0 && term.value < 2f64.powi(63) {
        (term.value as u64).into()
    } else {
        term.value.into()
    }
}

fn operations(report: &Report, wanted: Phase) -> Value {
    let operation = |(name, cost): &(&str, Cost)| json!({ "name": name, "flops": number(&cost.flops), "bytes": number(&cost.bytes), "seconds": cost.time.value, "bound": cost.bound() });
    let found = report.operations.iter().find(|(phase, _)| *phase == wanted);
    found.map_or(Value::Null, |(_, all)| all.iter().map(operation).collect())
}

/// Each cell goes under the key of its column, if the table has that column.
fn rows(table: &Table, title: fn(&str) -> (&'static str, Value)) -> Value {
    let keys = [
        ("Weights", "weight_bytes"),
        ("Memory each", "bytes_per_chip"),
        ("Largest batch", "max_batch_with_activations"),
        ("Prefill", "prefill_seconds"),
        ("All-reduces", "all_reduce_seconds"),
        ("Communication", "communication_seconds"),
        ("Throughput", "tokens_per_second"),
        ("Step", "step_seconds"),
        ("Speed-up", "speed_up"),
    ];
    let row = |row: &Row| {
        let cell = |(column, cell): (&&str, &Option<Term>)| {
            Some((keys.iter().find(|key| key.0 == *column)?.1, cell.as_ref().map(number).into()))
        };
        let by_cache = ("max_batch", row.largest_batch_by_cache.as_ref().map(number).into());
        let cells = [title(&row.title), by_cache]
            .into_iter()
            .chain(table.columns[1..].iter().zip(&row.cells).filter_map(cell));
        Value::from(Map::from_iter(cells.map(|(key, value)| (key.to_owned(), value))))
    };
    table.rows.iter().map(row).collect()
}

/// The scenario as a link holds it, with the model's main sizes beside its parts.
fn inputs(scenario: &Scenario) -> Value {
    let mut inputs = json!(scenario);
    if let (Value::Object(model), Value::Object(sizes)) =
        (&mut inputs["model"], json!(MainSizes::from(&scenario.model)))
    {
        model.extend(sizes);
    }
    inputs
}

pub fn report(scenario: &Scenario, report: &Report) -> Value {
    let Report { symbols, serving, costs, .. } = report;
    let Serving { step, all_reduces, .. } = serving;
    json!({
        "parameters": number(&symbols.parameters),
        "active_parameters": number(&symbols.active_parameters),
        "weight_bytes": number(&serving.weight_bytes),
        "kv_bytes_per_token": number(&serving.kv_bytes_per_token),
        "kv_bytes": number(&serving.kv_bytes),
        "state_bytes": serving.state_bytes.as_ref().map_or(0.into(), number),
        "cache_traffic_bytes": number(serving.cache_traffic.as_ref().unwrap_or(&serving.kv_bytes)),
        "activation_bytes": number(&serving.activation_bytes),
        "bytes_per_chip": number(&serving.bytes_on_a_chip),
        "ridge": report.ridge.value,
        "critical_batch": serving.critical_batch.value,
        "prefill_seconds": report.prefill.value,
        "decode_step_seconds": serving.decode_step.value,
        "routed_decode_step_seconds": serving.routed_decode_step.as_ref().map(number),
        "all_reduce_seconds": all_reduces.as_ref().map(number),
        "all_to_all_seconds": serving.all_to_alls.as_ref().map(number),
        "stage_send_seconds": serving.stage_sends.as_ref().map(number),
        "step_seconds": step.value,
        "tokens_per_second": serving.throughput.value,
        "max_batch": number(&serving.largest_batch_by_cache),
        "max_batch_with_activations": number(&serving.largest_batch),
        "max_batch_within_latency": number(&serving.batch_within_limit),
        "best_batch": number(&serving.best_batch),
        "eager_step_seconds": report.eager_step.value,
        "break_even_calls": report.break_even.as_ref().map(number),
        "cost_per_million_input_tokens": costs.as_ref().map(|it| it.input.value),
        "cost_per_million_output_tokens": costs.as_ref().and_then(|it| Some(it.output.as_ref()?.value)),
        "operations": { "prefill": operations(report, Phase::Prefill), "decode": operations(report, Phase::Decode) },
        "precisions": rows(&report.precisions, |title| ("types", title.into())),
        "tensor_parallel": rows(&report.parallelism, |title| ("chips", title.parse::<u32>().ok().into())),
        "splits": report.splits.as_ref().map_or(json!([]), |table| rows(table, |title| ("split", title.into()))),
        "cautions": report.cautions,
        "scenario": inputs(scenario),
    })
}
