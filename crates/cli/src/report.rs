//! A run's results as text for people.

use std::fmt::Write;

use cyclelab_formats::Project;
use cyclelab_source::words::{count, excerpt, grouped, percent};
use cyclelab_source::{Diagnostic, Place};
use cyclelab_tasks::{Task, Verdict};
use cyclelab_trace::{GapCause, Insights, Summary};
use cyclelab_vliw_analysis::Suspect;

const ROWS: usize = 5;

fn source_line<'a>(project: &'a Project, place: &Place) -> Option<&'a str> {
    // A line of JSON may be the whole program, and says nothing that a message does not.
    project
        .file(&place.file)?
        .text()?
        .lines()
        .nth((place.line as usize).checked_sub(1)?)
        .filter(|line| line.len() < 400)
}

pub fn diagnostics(project: &Project, diagnostics: &[Diagnostic]) -> String {
    let one = |diagnostic: &Diagnostic| {
        let mut text = format!("{}[{}]: {}", diagnostic.severity.name(), diagnostic.code, diagnostic.message);
        for (depth, place) in diagnostic.places.iter().enumerate() {
            _ = write!(text, "\n  {} {place}", if depth == 0 { "-->" } else { "called from" });
            let Some(line) = source_line(project, place).filter(|_| depth == 0) else { continue };
            _ = write!(text, "\n   | {}", line.replace('\t', " "));
            if let Some((start, end)) = place.columns {
                _ = write!(
                    text,
                    "\n   | {}{}",
                    " ".repeat(start as usize),
                    "^".repeat(end.saturating_sub(start).max(1) as usize)
                );
            }
        }
        diagnostic.hint.iter().fold(text, |text, hint| format!("{text}\n  hint: {hint}"))
    };
    diagnostics.iter().map(one).collect::<Vec<_>>().join("\n\n")
}

pub fn verdict(task: &Task, verdict: &Verdict) -> String {
    let mut text = format!("{}: {}", task.id, verdict.outcome.title());
    match (verdict.score(), verdict.cycles) {
        (Some(score), _) => {
            _ = write!(text, ", {} ({:.2}x the starter)", count(score, "cycle"), task.speed_up(score));
        }
        (None, Some(cycles)) => _ = write!(text, ", {} (not a score)", count(cycles, "cycle")),
        (None, None) => {}
    }
    if !verdict.departures.is_empty() {
        _ = write!(text, "\n  unscored:   {}", verdict.departures.join(", "));
    }
    if let Some(are_right) = verdict.are_indices_right {
        _ = write!(
            text,
            "\n  indices:    {}",
            if are_right { "right" } else { "not right (they are not graded)" }
        );
    }
    let (reached, next) = verdict.score().map_or((None, None), |score| task.milestones_around(score));
    for (label, milestone) in [("beaten:", reached), ("next:", next)] {
        if let Some(milestone) = milestone {
            _ = write!(text, "\n  {label:11} {} ({})", grouped(milestone.cycles), milestone.label);
        }
    }
    for mismatch in &verdict.mismatches {
        _ = write!(text, "\n  {} is {}, not {}", mismatch.name, mismatch.found, mismatch.expected);
    }
    if !verdict.trace_buffer.is_empty() {
        _ = write!(text, "\n  trace_buf:  {:?}", verdict.trace_buffer);
    }
    text
}

pub fn suspects(suspects: &[Suspect]) -> String {
    section(
        "Where the cause most likely lies",
        suspects.iter().map(|suspect| {
            let place = suspect.place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default();
            format!("bundle {:>9}  {}{place}", grouped(suspect.bundle), suspect.label)
        }),
    )
}

pub fn profile(project: &Project, verdict: &Verdict, summary: &Summary, insights: &Insights) -> Vec<String> {
    let engines = verdict.engines.iter().zip(&insights.gaps).map(|(engine, gaps)| {
        let commonest = GapCause::ALL
            .into_iter()
            .zip(gaps.by_cause)
            .max_by_key(|&(_, slots)| slots)
            .filter(|&(_, slots)| slots > 0);
        let why = commonest
            .map(|(cause, _)| format!("  empty mostly: {}", cause.title().to_lowercase()))
            .unwrap_or_default();
        format!(
            "{:6}{:>5}  {:>9} of {:>9}{why}",
            engine.name,
            percent(engine.busy, engine.capacity),
            grouped(engine.busy),
            grouped(engine.capacity)
        )
    });
    let mix = (summary.kinds.iter().take(2 * ROWS)).map(|kind| {
        format!("{:>9}  {} {}", grouped(kind.count), summary.groups[usize::from(kind.group)].name, kind.name)
    });
    let lines = summary.lines.iter().filter_map(|line| {
        let source = excerpt(source_line(project, &line.place)?.trim());
        Some(format!("{:>9}  {}  {source}", grouped(line.cost.ticks.round() as u64), line.place))
    });
    let counters = summary
        .counters
        .iter()
        .map(|counter| format!("{}: peak {}, mean {:.1}", counter.name, counter.peak, counter.mean));
    let bounds = insights
        .bounds
        .iter()
        .map(|bound| format!("{:>9}  {} ({})", grouped(bound.ticks), bound.name, bound.working));
    let advice = insights.advice.iter().map(|advice| {
        let place = advice.place.as_ref().map(|place| format!(" (most at {place})")).unwrap_or_default();
        format!("{:>9}  {}{place}\n             {}", grouped(advice.ticks), advice.title, advice.explanation)
    });
    vec![
        section("Slots used", engines),
        section("Commonest operations", mix),
        section("Cycles by line", lines.take(ROWS)),
        section("Storage", counters),
        section("Lower bounds for this program's operations, in cycles", bounds),
        section("Advice, with the estimated cycles at stake", advice),
    ]
}

/// Empty if there are no rows.
fn section(title: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| format!("\n  {row}")).collect();
    if rows.is_empty() { rows } else { format!("{title}{rows}") }
}
