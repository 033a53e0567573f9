//! The findings, for a terminal.

use std::collections::BTreeMap;

use cyclelab_graph::{Outline, Port};
use cyclelab_lab::{Comparison, Figures, Outcome, Step, advise, launch_note, top_five};
use cyclelab_roofline::Chip;
use cyclelab_roofline::Unit::{Bytes, Flops, Seconds};
use cyclelab_source::words::{count, excerpt, grouped};

use super::Findings;
use crate::columns::table;

const MAX_DIFFERENCES: usize = 24;

fn head(titles: &[&str]) -> (Vec<String>, &'static str) {
    (titles.iter().map(|&title| title.to_owned()).collect(), "")
}

pub fn report(findings: &Findings, chip: &Chip, listed: Option<&str>) -> String {
    let Findings { outline, profile, .. } = findings;
    let mut parts = Vec::from_iter(findings.steps.iter().map(step));
    parts.push(summary(&findings.name, outline));
    let (modelled, measured) =
        (outline.modelled_seconds(chip), profile.as_ref().map(|(_, profile)| &profile.seconds[..]));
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
    parts.extend(
        (!slowest.is_empty())
            .then(|| format!("The slowest, by {by}{}{}", operations(&slowest), String::from_iter(advice))),
    );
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
    let port = |side: &str, port: &Port| {
        format!("  {side:<6} {}: {} {}", excerpt(&port.name), port.element, port.shape)
    };
    lines.extend(
        outline
            .inputs
            .iter()
            .map(|it| port("input", it))
            .chain(outline.outputs.iter().map(|it| port("output", it))),
    );
    lines.extend(
        outline
            .dims
            .iter()
            .filter_map(|dim| Some(format!("  size   {}: {}", excerpt(&dim.name), dim.range?))),
    );
    let assumed = Vec::from_iter(
        outline
            .dims
            .iter()
            .filter(|dim| dim.is_assumed())
            .map(|dim| format!("{}={}", excerpt(&dim.name), dim.size)),
    );
    lines.extend(
        (!assumed.is_empty())
            .then(|| format!("  Costs assume {}; change that with --dim.", assumed.join(" and "))),
    );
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
    let row = |(op, total): (&str, Totals)| {
        let [flops, bytes] =
            [(Flops, total.flops), (Bytes, total.bytes)].map(|(unit, sum)| match total.uncosted {
                0 => unit.text(sum),
                _ if sum == 0.0 => "?".to_owned(),
                _ => format!("at least {}", unit.text(sum)),
            });
        (vec![op.to_owned(), grouped(total.count), grouped(total.parameters), flops, bytes], "")
    };
    let rows =
        [head(&["", "count", "parameters", "FLOPs", "bytes"])].into_iter().chain(totals.into_iter().map(row));
    format!("By operator; --list gives each one{}", table(&Vec::from_iter(rows)))
}

fn operations(outline: &Outline, chip: &Chip, indices: &[usize], measured: Option<&[f64]>) -> String {
    let modelled = format!("modelled {}", chip.name);
    let mut rows = vec![head(&[
        "",
        "",
        "shape",
        "FLOPs",
        "bytes",
        "bound",
        &modelled,
        if measured.is_some() { "measured" } else { "" },
        if outline.is_fx { "source" } else { "" },
    ])];
    for (at, operation) in indices.iter().map(|&at| (at, &outline.operations[at])) {
        let shape = operation.outputs.first().map(|port| port.shape.clone()).unwrap_or_default();
        let costs = operation.cost.map_or([(); 4].map(|()| "?".to_owned()), |cost| cost.cells(chip));
        let measured = measured.map(|seconds| Seconds.text(seconds[at])).unwrap_or_default();
        let source = operation.call.as_ref().and_then(|call| call.source.as_ref());
        rows.push((
            [excerpt(&operation.name), operation.op.clone(), shape]
                .into_iter()
                .chain(costs)
                .chain([measured, source.map(|source| excerpt(&source.to_string())).unwrap_or_default()])
                .collect(),
            "",
        ));
    }
    table(&rows)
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
        let rows = outcome.layers.iter().map(|it| {
            (vec![excerpt(&it.name), format!("{:.2}%", it.weights), format!("{:.2}%", it.output)], "")
        });
        text +=
            &table(&Vec::from_iter([head(&["Error by layer", "weights", "output"])].into_iter().chain(rows)));
    }
    text + &stages(&outcome.stages())
}

fn stages(stages: &[(&str, &Figures)]) -> String {
    let last = stages[stages.len() - 1].1;
    let rows = stages
        .iter()
        .map(|&(title, figures)| ([title.to_owned()].into_iter().chain(figures.cells()).collect(), ""));
    let titles = [&["", last.quality.title()][..], &Figures::COLUMNS].concat();
    format!("{}\n  {}", table(&Vec::from_iter([head(&titles)].into_iter().chain(rows))), last.method())
}

fn comparison(comparison: &Comparison) -> String {
    let rows = comparison
        .rows()
        .map(|(title, it)| (vec![title.to_owned(), Seconds.text(it.preparation), Seconds.text(it.run)], ""));
    let rows = Vec::from_iter([head(&["", "preparation", "a run"])].into_iter().chain(rows));
    format!("As loaded and optimised, measured{}\n  {}", table(&rows), comparison.conclusion())
}
