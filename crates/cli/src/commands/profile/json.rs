//! The object that `cyclelab profile --json` prints.

use cyclelab_torch_trace::{Bound, Change, Finding, Kernel, Operator, Report, Split, Workload};
use serde_json::{Value, json};

use super::Compared;

/// Seconds as microseconds, to the nanosecond.
fn microseconds(seconds: f64) -> f64 {
    (seconds * 1e9).round() / 1e3
}

/// A count of FLOPs or bytes, as an integer unless it is too large for one.
fn amount(amount: f64) -> Value {
    if amount < u64::MAX as f64 { json!(amount as u64) } else { json!(amount) }
}

pub fn object(report: &Report, compared: Option<&Compared>) -> Value {
    json!({
        "operators": Vec::from_iter(report.operators.iter().map(operator)),
        "kernels": Vec::from_iter(report.kernels.iter().map(kernel)),
        "rooflines": Vec::from_iter(report.workloads.iter().map(workload)),
        "slowest": Vec::from_iter(report.slowest().iter().map(|workload| &workload.name)),
        "findings": Vec::from_iter(report.findings.iter().map(finding)),
        "splits": Vec::from_iter(report.splits.iter().map(split)),
        "device": report.device,
        "chip": report.roofs.as_ref().and_then(|roofs| roofs.chip.as_ref()),
        "microseconds": microseconds(report.duration),
        "compile_microseconds": microseconds(report.compile_time),
        "steps": report.steps.as_ref().map(|steps| steps.count),
        "step_microseconds": report.steps.as_ref().map(|steps| microseconds(steps.median)),
        "notes": report.notes,
        "comparison": compared.map(comparison),
    })
}

fn operator(operator: &Operator) -> Value {
    json!({
        "name": operator.name,
        "calls": operator.calls,
        "self_microseconds": microseconds(operator.self_time),
        "total_microseconds": microseconds(operator.total_time),
        "flops": operator.flops.map(amount),
        "bytes": operator.bytes.map(amount),
        "bound": operator.bound.map(Bound::name),
    })
}

fn kernel(kernel: &Kernel) -> Value {
    json!({ "name": kernel.name, "calls": kernel.calls, "microseconds": microseconds(kernel.time) })
}

fn workload(workload: &Workload) -> Value {
    json!({
        "name": workload.name,
        "calls": workload.calls,
        "measured_microseconds": microseconds(workload.time),
        "modelled_microseconds": workload.roofline.map(|roofline| microseconds(roofline.modelled_time)),
        "share_of_roof": workload.roofline.map(|roofline| roofline.efficiency()),
        "bound": workload.roofline.map(|roofline| roofline.bound.name()),
        "shapes": workload.shapes,
        "causes": Vec::from_iter(workload.causes.iter().map(|cause| cause.code())),
        "verdict": workload.verdict,
    })
}

fn finding(finding: &Finding) -> Value {
    json!({
        "code": finding.cause.code(),
        "title": finding.cause.title(),
        "microseconds": microseconds(finding.seconds),
        "observation": finding.observation,
        "advice": finding.advice,
    })
}

fn split(split: &Split) -> Value {
    json!({
        "processor": split.processor,
        "compute_microseconds": microseconds(split.compute),
        "copies_microseconds": microseconds(split.copies),
        "communication_microseconds": microseconds(split.communication),
        "idle_microseconds": microseconds(split.idle),
    })
}

fn comparison(Compared { comparison, before, after }: &Compared) -> Value {
    let change = |change: &Change| json!({ "name": change.name, "calls": change.calls, "microseconds": change.times.map(microseconds) });
    json!({
        "files": [before.to_string_lossy(), after.to_string_lossy()],
        "call_microseconds": comparison.call_times.map(microseconds),
        "compile_microseconds": comparison.compile_time.map(microseconds),
        "calls_to_repay": comparison.calls_to_repay,
        "operators": Vec::from_iter(comparison.changes.iter().map(change)),
        "notes": comparison.notes,
    })
}
