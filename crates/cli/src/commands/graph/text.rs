//! The findings, for a terminal.

use std::collections::BTreeMap;

use cyclelab_graph::Outline;
use cyclelab_lab::{Comparison, Figures, Outcome, Step, advise, launch_note, top_five};
use cyclelab_roofline::Chip;
use cyclelab_roofline::Unit::{Bytes, Flops, Seconds};
use cyclelab_run::report::Columns;
use cyclelab_source::words::{count, excerpt, grouped};

use super::Findings;

const MAX_DIFFERENCES: usize = 24;

pub fn report(findings: &Findings, chip: &Chip, listed: Option<&str>) -> String {
    let Findings { outline, profile, .. } = findings;
    let mut parts = Vec::from_iter(findings.steps.iter().map(step));
    parts.push(summary(&findings.name, outline));
    let modelled = outline.modelled_seconds(chip);
    let measured = profile.as_ref().map(|(_, profile)| &profile.seconds[..]);
    let operations = |indices: &[usize]| operations(outline, chip, indices, measured);
    match listed.map(|text| outline.search(text)) {
        Some(found) => parts.push(count(found.len(), "operation") + &operations(&found)),
        None => parts.push(by_operator(outline)),
    }
    let slowest = top_five(measured.unwrap_or(&modelled));
    let mut advice = Vec::<String>::new();
    for operation in slowest.iter().map(|&at| &outline.operations[at]) {
        let line = format!("\n  {}: {}", operation.op, advise(operation, chip));
        advice.extend((!advice.contains(&line)).then_some(line));
    }
    advice.extend(launch_note(outline, chip).map(|note| format!("\n  {note}")));
    let by = if measured.is_some() {
        "measured time, each run alone"
    } else {
        "modelled time; --profile measures them"
    };
    if !slowest.is_empty() {
        parts.push(format!("The slowest, by {by}{}{}", operations(&slowest), advice.concat()));
    }
    parts.extend(profile.as_ref().map(|(figures, _)| format!("Measured{}", stages(&[("", figures)]))));
    parts.extend(findings.comparison.as_ref().map(comparison));
    parts.join("\n\n")
}

fn summary(name: &str, outline: &Outline) -> String {
    let mut lines = vec![format!(
        "{name}: {}, {} ({}), {} a run",
        count(outline.operations.len(), "operation"),
        count(outline.parameters, "parameter"),
        Bytes.text(outline.weight_bytes as f64),
        outline.flops_text()
    )];
    for (side, ports) in [("input", &outline.inputs), ("output", &outline.outputs)] {
        for port in ports {
            lines.push(format!("  {side:<6} {}: {} {}", excerpt(&port.name), port.element, port.shape));
        }
    }
    let mut assumed = Vec::new();
    for dim in &outline.dims {
        let name = excerpt(&dim.name);
        lines.extend(dim.range.map(|range| format!("  size   {name}: {range}")));
        assumed.extend(dim.is_assumed().then(|| format!("{name}={}", dim.size)));
    }
    if !assumed.is_empty() {
        lines.push(format!("  Costs assume {}; change that with --dim.", assumed.join(" and ")));
    }
    if outline.is_fx {
        let products = Flops.text(outline.product_flops() as f64);
        lines.push(format!(
            "  Matrix products and convolutions are {products} of it. --table prints the FX graph."
        ));
    }
    lines.extend(outline.uncosted().map(|note| format!("  {note}")));
    lines.join("\n")
}

/// The sums over the operations of one operator.
#[derive(Default)]
struct Totals {
    count: usize,
    /// The number of them whose cost is unknown.
    uncosted: usize,
    parameters: u64,
    flops: f64,
    bytes: f64,
}

fn by_operator(outline: &Outline) -> String {
    let mut totals = BTreeMap::<&str, Totals>::new();
    for operation in outline.operations.iter().filter(|it| !it.is_constant) {
        let total = totals.entry(&operation.op).or_default();
        total.count += 1;
        total.parameters = total.parameters.saturating_add(operation.parameters);
        match operation.cost {
            Some(cost) => {
                total.flops += cost.flops as f64;
                total.bytes += cost.bytes as f64;
            }
            None => total.uncosted += 1,
        }
    }
    let mut totals = Vec::from_iter(totals);
    totals.sort_by(|(_, a), (_, b)| b.flops.total_cmp(&a.flops));
    let mut table = Columns::under(&["", "count", "parameters", "FLOPs", "bytes"]);
    for (op, total) in totals {
        let [flops, bytes] =
            [(Flops, total.flops), (Bytes, total.bytes)].map(|(unit, sum)| match total.uncosted {
                0 => unit.text(sum),
                _ if sum == 0.0 => "?".to_owned(),
                _ => format!("at least {}", unit.text(sum)),
            });
        table.add(op, [grouped(total.count), grouped(total.parameters), flops, bytes]);
    }
    format!("By operator; --list gives each one{table}")
}

fn operations(outline: &Outline, chip: &Chip, indices: &[usize], measured: Option<&[f64]>) -> String {
    let modelled = format!("modelled {}", chip.name);
    let timed = if measured.is_some() { "measured" } else { "" };
    let source = if outline.is_fx { "source" } else { "" };
    let mut table = Columns::under(&["", "", "shape", "FLOPs", "bytes", "bound", &modelled, timed, source]);
    for &at in indices {
        let operation = &outline.operations[at];
        let shape = operation.outputs.first().map(|port| port.shape.clone()).unwrap_or_default();
        let costs = operation.cost_cells(chip);
        let measured = measured.map(|seconds| Seconds.text(seconds[at])).unwrap_or_default();
        let source = operation.call.as_ref().and_then(|call| call.source.as_ref());
        let source = source.map(|source| excerpt(&source.to_string())).unwrap_or_default();
        let cells = [operation.op.clone(), shape].into_iter().chain(costs).chain([measured, source]);
        table.add(&excerpt(&operation.name), cells);
    }
    table.to_string()
}

fn step((step, outcome): &(Step, Outcome)) -> String {
    let mut text = format!("{step}\n  {}\n  {}", outcome.notes.join("\n  "), outcome.verdict());
    for line in outcome.differences.iter().take(MAX_DIFFERENCES) {
        text += format!("\n    {} {} {}  {}", line.change.sign(), line.op, excerpt(&line.name), line.detail)
            .trim_end();
    }
    if let Some(more @ 1..) = outcome.differences.len().checked_sub(MAX_DIFFERENCES) {
        text += &format!("\n    and {} more, which --json lists", grouped(more));
    }
    if !outcome.layers.is_empty() {
        let mut table = Columns::under(&["Error by layer", "weights", "output"]);
        for layer in &outcome.layers {
            table.add(&excerpt(&layer.name), [layer.weights, layer.output].map(|it| format!("{it:.2}%")));
        }
        text += &table.to_string();
    }
    text + &stages(&outcome.stages())
}

fn stages(stages: &[(&str, &Figures)]) -> String {
    let last = stages[stages.len() - 1].1;
    let mut table = Columns::under(&[&["", last.quality.title()][..], &Figures::COLUMNS].concat());
    for (title, figures) in stages {
        table.add(title, figures.cells());
    }
    format!("{table}\n  {}", last.method())
}

fn comparison(comparison: &Comparison) -> String {
    let mut table = Columns::under(&["", "preparation", "a run"]);
    for (title, timing) in comparison.rows() {
        table.add(title, [Seconds.text(timing.preparation), Seconds.text(timing.run)]);
    }
    format!("As loaded and optimised, measured{table}\n  {}", comparison.conclusion())
}
