//! A run's results as text for people.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cyclelab_formats::Project;
use cyclelab_machine::{Modelled, Picture, Problem, Verdict};
use cyclelab_source::words::{count, excerpt, grouped, percent};
use cyclelab_source::{Diagnostic, Place, Severity};
use cyclelab_trace::{Advice, GapCause, Insights, Lineage, Summary, Suspect, TableRow, Unfolded};

use super::{Report, tables};

const ROWS: usize = 5;

impl Report {
    /// The sections that follow the [`headline`]: what is wrong, or else where the time went.
    pub fn sections(&self, project: &Project, unfolded: Unfolded) -> Vec<String> {
        let verdict = &self.verdict;
        let mut sections = vec![diagnostics(project, &verdict.diagnostics), suspects(&self.suspects)];
        sections.extend(verdict.pictures().map(picture));
        sections.extend(verdict.lineage().map(lineage));
        if let Some((summary, insights)) = self.profile.as_ref().filter(|_| !verdict.outcome.is_failure()) {
            sections.extend(profile(project, &self.problem, verdict, summary, insights, unfolded));
        }
        sections.retain(|section| !section.is_empty());
        sections
    }
}

fn source_line<'a>(project: &'a Project, place: &Place) -> Option<&'a str> {
    let text = project.file(&place.file)?.text()?;
    // A line of JSON may be the whole program, and says nothing that a message does not.
    text.lines().nth((place.line as usize).checked_sub(1)?).filter(|line| line.len() < 400)
}

/// Writes each diagnostic with the line of `project` that it points at.
pub fn diagnostics(project: &Project, diagnostics: &[Diagnostic]) -> String {
    Vec::from_iter(diagnostics.iter().map(|diagnostic| render(project, diagnostic))).join("\n\n")
}

fn render(project: &Project, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(&diagnostic.code));
    for place in diagnostic.place().into_iter().chain(diagnostic.other_place.as_deref()) {
        group = match source_line(project, place) {
            Some(line) => {
                let byte =
                    |column: u32| line.char_indices().nth(column as usize).map_or(line.len(), |(at, _)| at);
                let whole = line.len() - line.trim_start().len()..line.len();
                let marked = place.columns.map_or(whole, |(start, end)| byte(start)..byte(end.max(start)));
                let snippet = Snippet::source(line).path(&place.file).line_start(place.line as usize);
                group.element(snippet.annotation(AnnotationKind::Primary.span(marked)))
            }
            None => group.element(Origin::path(&place.file).line(place.line as usize)),
        };
    }
    let callers =
        diagnostic.places.iter().skip(1).map(|place| Level::NOTE.message(format!("called from {place}")));
    let hint = diagnostic.hint.iter().map(|hint| Level::HELP.with_name("hint").message(hint));
    Renderer::plain().render(&[group.elements(callers.chain(hint))])
}

/// The first section of a report: the outcome, the cycles, and how they compare with the task's goals.
pub fn headline(problem: &Problem, verdict: &Verdict) -> String {
    let board = Vec::from_iter(problem.board().into_iter().map(|part| format!(", {part}"))).concat();
    let mut text = format!("{}{board}: {}", problem.task.id, verdict.title());
    if let Some(cycles) = verdict.cycles {
        let remark = match verdict.score().map(|score| problem.task.speed_up(score)) {
            Some(Some(speed_up)) => format!(" ({speed_up:.2}x the starter)"),
            Some(None) => String::new(),
            None => " (not a score)".to_owned(),
        };
        _ = write!(text, ", {}{remark}", count(cycles, "cycle"));
    }
    let mut fact = |label: &str, value: &str| _ = write!(text, "\n  {label:11} {value}");
    if let Some(Modelled { nanoseconds, mfu }) = verdict.modelled {
        let mfu = if mfu > 0.0 { format!(", with an MFU of {:.1}%", 100.0 * mfu) } else { String::new() };
        fact("modelled:", &format!("{:.1} µs{mfu}", nanoseconds / 1000.0));
    }
    if !verdict.unscored_reasons.is_empty() {
        fact("unscored:", &verdict.unscored_reasons.join(", "));
    }
    if let Some(are_right) = verdict.are_indices_right {
        fact("indices:", if are_right { "right" } else { "not kept, which the task allows" });
    }
    let explained =
        |cycles: u64, words: &str| format!("{} ({words})", problem.timebase().length(cycles as f64));
    let [reached, next] = problem.milestones_around(verdict.score());
    for (label, milestone) in [("beaten:", reached), ("next:", next)] {
        if let Some(milestone) = milestone {
            fact(label, &explained(milestone.cycles, milestone.label));
        }
    }
    if let Some(floor) = problem.floor.as_ref().filter(|_| verdict.is_correct()) {
        fact("floor:", &explained(floor.cycles, &floor.working));
    }
    for mismatch in verdict.mismatches() {
        _ = write!(text, "\n  {} is {}, not {}", mismatch.name, mismatch.found, mismatch.expected);
    }
    if !verdict.traced().is_empty() {
        _ = write!(text, "\n  trace_buf:  {:?}", verdict.traced());
    }
    text
}

fn picture(picture: &Picture) -> String {
    let row =
        |cells: &[u8]| cells.iter().map(|&shade| ['·', '░', '▒', '▓', '█'][usize::from(shade)]).collect();
    let title = format!("Where the wrong values lie. {}", picture.title);
    section(&title, picture.cells.chunks(picture.columns).map(row))
}

/// The place to write after a row, if there is one.
fn in_brackets(place: &Option<Place>) -> String {
    place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default()
}

fn lineage(lineage: &Lineage) -> String {
    let steps = lineage.steps.iter().map(|step| step.label() + &in_brackets(&step.place));
    section(&format!("Where {} came from", lineage.element), steps.chain([lineage.conclusion()]))
}

fn suspects(suspects: &[Suspect]) -> String {
    let row =
        |it: &Suspect| format!("bundle {:>9}  {}{}", grouped(it.bundle), it.label, in_brackets(&it.place));
    section("Where the cause most likely lies", suspects.iter().map(row))
}

fn profile(
    project: &Project,
    problem: &Problem,
    verdict: &Verdict,
    summary: &Summary,
    insights: &Insights,
    unfolded: Unfolded,
) -> Vec<String> {
    let (amount, is_modelled) = (|ticks: f64| summary.timebase.amount(ticks), verdict.modelled.is_some());
    let name_width = verdict.engines.iter().map(|engine| engine.name.chars().count()).fold(7, usize::max);
    let engines = verdict.engines.iter().enumerate().map(|(index, engine)| {
        let gaps =
            GapCause::ALL.into_iter().zip(insights.gaps.get(index).into_iter().flat_map(|it| it.by_cause));
        let why = match gaps.max_by_key(|&(_, slots)| slots) {
            Some((cause, 1..)) => format!("  empty mostly: {}", cause.title().to_lowercase()),
            _ => String::new(),
        };
        let share = percent(engine.busy, engine.capacity);
        let [busy, capacity] = [engine.busy, engine.capacity].map(|it| problem.timebase().amount(it as f64));
        format!("{:name_width$}{share:>5}  {busy:>9} of {capacity:>9}{why}", engine.name)
    });
    let mix = (summary.kinds.iter().take(2 * ROWS))
        .map(|kind| format!("{:>9}  {}", grouped(kind.count), summary.title_of(kind)));
    let metric_width = insights.metrics.iter().map(|it| it.name.len() + 2).fold(40, usize::max);
    let lines = summary.lines.iter().filter_map(|line| {
        let source = excerpt(source_line(project, &line.place)?.trim());
        Some(format!("{:>9}  {}  {source}", amount(line.cost.ticks), line.place))
    });
    let counters =
        summary.counters.iter().map(|it| format!("{}: peak {:.0}, mean {:.1}", it.name, it.peak, it.mean));
    let bounds = insights.bounds.iter().filter(|bound| bound.ticks > 0);
    let bounds = bounds.map(|it| format!("{:>9}  {} ({})", amount(it.ticks as f64), it.name, it.working));
    let advice = insights.advice.iter().map(|advice| {
        let place = advice.place.as_ref().map(|place| format!(" (most at {place})")).unwrap_or_default();
        let Advice { teaser, title, explanation, .. } = advice;
        let text = match (teaser, unfolded) {
            (Some(teaser), Unfolded::Where) => format!("{teaser}. --advice what says more"),
            (Some(_), Unfolded::What) => format!("{title}{place}. --advice how says more"),
            _ => format!("{title}{place}\n             {explanation}"),
        };
        format!("{:>9}  {text}", amount(advice.ticks as f64))
    });
    let tiles = insights.occupancy.iter().flat_map(|map| &map.occupants).take(ROWS);
    let tiles = tiles
        .map(|it| format!("{:>9}  {} × {}{}", grouped(it.bytes), it.copies, it.name, in_brackets(&it.place)));
    let roofline = insights.roofline.iter().map(|it| {
        let limit = if it.intensity < it.ridge() { "bandwidth" } else { &it.engine };
        let point = format!("{:.1} GFLOP/s at {:.2} FLOPs a byte", it.gflops, it.intensity);
        format!("{point}; the roof there is {:.1} ({limit})", it.roof(it.intensity))
    });
    let metrics = insights.metrics.iter().map(|it| format!("{:metric_width$}{}", it.name, it.text));
    let limit = insights.limit(summary.timebase, summary.whole_duration.unwrap_or(summary.range.end.into()));
    let memory = insights.occupancy.as_ref().map_or("", |map| &map.name);
    let unit = if is_modelled { "modelled time" } else { "cycles" };
    let of_trace = |title: &str| match summary.whole_duration {
        Some(_) => format!("{title}, in a sample of {}", summary.timebase.length(summary.range.end.into())),
        None => title.to_owned(),
    };
    let source = |row: &TableRow| {
        let line =
            row.place.as_ref().filter(|_| row.label.is_empty()).and_then(|place| source_line(project, place));
        excerpt(line.unwrap_or_default().trim())
    };
    let tables =
        insights.tables.iter().map(|it| section(&it.title, tables::to_lines(it, source).into_iter()));
    let sections = [
        section(if is_modelled { "Engines' active time, modelled" } else { "Slots used" }, engines),
        section(&of_trace("Commonest operations"), mix),
        section(&of_trace(if is_modelled { "Time by line" } else { "Cycles by line" }), lines.take(ROWS)),
        section(&of_trace(if is_modelled { "Counters" } else { "Storage" }), counters),
        section(&format!("Largest tiles in {memory}, in bytes of each partition"), tiles),
        section("Roofline", roofline),
        section(&format!("Summary, as {} names it", problem.task.machine.profiler), metrics),
        section(&format!("Lower bounds for this program's operations, in {unit}"), bounds),
        section(&format!("Advice, with the estimated {unit} at stake"), advice),
        section("No advice", limit.filter(|_| insights.advice.is_empty()).into_iter()),
    ];
    tables.chain(sections).collect()
}

/// Empty if there are no rows.
fn section(title: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| format!("\n  {row}")).collect();
    if rows.is_empty() { rows } else { format!("{title}{rows}") }
}
