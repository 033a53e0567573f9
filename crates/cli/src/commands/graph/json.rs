//! The findings, for a script.

use cyclelab_graph::{Difference, Operation, Port};
use cyclelab_lab::{Comparison, Outcome, Step, advise, top_five};
use cyclelab_roofline::Chip;
use serde_json::{Map, Value, json};

use super::Findings;

pub fn report(findings: &Findings, chip: &Chip) -> Value {
    let Findings { outline, profile, model, .. } = findings;
    let modelled = outline.modelled_seconds(chip);
    let measured = profile.as_ref().map(|(_, profile)| &profile.seconds);
    let operation = |(at, it): (usize, &Operation)| {
        json!({
            "name": it.name,
            "op": it.op,
            "flops": it.cost.map(|cost| cost.flops),
            "bytes": it.cost.map(|cost| cost.bytes),
            "bound": it.cost.map(|cost| cost.bound(chip).name()),
            "parameters": it.parameters,
            "module": it.call.as_ref().and_then(|call| Some(&call.module.as_ref()?.path)),
            "source": it.call.as_ref().map(|call| &call.source),
            "shape": it.outputs.first().map(|port| &port.shape),
            "modelled_seconds": it.cost.map(|_| modelled[at]),
            "measured_seconds": measured.map(|seconds| seconds[at]),
        })
    };
    let slow = |at: usize| json!({ "name": outline.operations[at].name, "advice": advise(&outline.operations[at], chip) });
    let ports = |ports: &[Port]| {
        Value::from_iter(
            ports.iter().map(|it| json!({ "name": it.name, "type": it.element, "shape": it.shape })),
        )
    };
    let uncosted = outline.uncosted();
    json!({
        "nodes": outline.operations.len(),
        "parameters": outline.parameters,
        "weight_bytes": outline.weight_bytes,
        "flops": Some(outline.flops()).filter(|&flops| flops > 0 || uncosted.is_none()),
        "product_flops": outline.product_flops(),
        "uncosted": uncosted,
        "dims": Map::from_iter(outline.dims.iter().map(|dim| (dim.name.clone(), dim.size.into()))),
        "ranges": Map::from_iter(outline.dims.iter().filter_map(|dim| Some((dim.name.clone(), json!(dim.range?))))),
        "fx": model.fx_graph().map(|graph| graph.rows()),
        "inputs": ports(&outline.inputs),
        "outputs": ports(&outline.outputs),
        "chip": chip.name,
        "operations": Value::from_iter(outline.operations.iter().enumerate().map(operation)),
        "top_five": Value::from_iter(top_five(measured.unwrap_or(&modelled)).into_iter().map(slow)),
        "figures": profile.as_ref().map(|(figures, _)| figures).or(findings.steps.last().filter(|_| findings.failure.is_none()).map(|(_, outcome)| &outcome.after)),
        "passes": Value::from_iter(findings.steps.iter().map(step)),
        "comparison": findings.comparison.as_ref().map(comparison),
        "unsupported": findings.unsupported,
        "error": (!model.damage.is_empty()).then(|| model.damage.join("; ")).or(findings.failure.clone()),
    })
}

fn step((step, outcome): &(Step, Outcome)) -> Value {
    let line =
        |it: &Difference| json!({ "change": it.change, "name": it.name, "op": it.op, "detail": it.detail });
    json!({
        "name": step.to_string(),
        "keeps_function": outcome.keeps_function,
        "largest_difference": outcome.drift,
        "notes": outcome.notes,
        "before": outcome.before,
        "before_refit": outcome.midway,
        "after": outcome.after,
        "layers": outcome.layers,
        "diff": Value::from_iter(outcome.differences.iter().map(line)),
    })
}

fn comparison(comparison: &Comparison) -> Value {
    json!({
        "as_loaded": comparison.as_loaded,
        "optimised": comparison.optimised,
        "break_even": comparison.break_even().map(|runs| runs.value as u64),
    })
}
