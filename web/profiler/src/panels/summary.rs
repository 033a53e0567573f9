//! Totals for the whole run, or for a range of it.

use cyclelab_source::words::{grouped, percent};
use cyclelab_trace::{Breakdown, Cost, KindUse, Phase, Summary, Timebase};
use cyclelab_ui::{self as ui, Shared, use_answer, use_last};
use cyclelab_worker::{Review, calls};
use yew::prelude::*;

use super::advice::advice_list;
use super::{line_link, waiting};
use crate::timeline::swatch;
use crate::view::Colouring;
use crate::{Action, Inspection, Recording, RecordingProps, use_inspection};

const MAX_ROWS: usize = 12;

#[component]
pub(crate) fn SummaryPanel(RecordingProps { recording, insights }: &RecordingProps) -> Html {
    let view = use_inspection();
    let fresh = use_answer(recording.clone(), |recording| async move {
        Some((Shared::new(recording.ask(|id| calls::review(id, 0..u32::MAX)).await?), recording))
    });
    let is_current = fresh.is_some();
    let Some(answer) = use_last(fresh) else { return waiting() };
    let (review, recording) = &*answer;
    let timebase = recording.trace.timebase;
    let phase = |phase: &Phase| {
        let name = ui::button(&phase.name, "link", view.click(Action::ShowRange(phase.time.clone())));
        html! { <li><div>{name}<span>{timebase.length(phase.time.len() as f64)}</span></div>{ui::note(&phase.description)}</li> }
    };
    html! {
        <div class={classes!((!is_current).then_some("stale"))} inert={!is_current}>
            {review_view(&view, recording, review)}
            if let Some(insights) = insights {
                if !insights.phases.is_empty() {
                    {ui::heading("Phases of the main loops")}
                    <ol class="advice">{for insights.phases.iter().map(phase)}</ol>
                }
                if !insights.metrics.is_empty() {
                    {ui::heading(&format!("As {} names it", recording.features.profiler))}
                    {ui::table(&[], insights.metrics.iter().map(|it| ui::row(html! { <code>{&it.name}</code> }, [it.text.clone().into()])).collect())}
                }
            }
        </div>
    }
}

/// The ranked advice for a range of the run, and then its totals.
pub(super) fn review_view(view: &Inspection, recording: &Recording, review: &Shared<Review>) -> Html {
    let (summary, timebase) = (&review.summary, recording.trace.timebase);
    html! {
        <>
            {ui::heading(&format!("{} operations in {}{}", grouped(summary.span_count()), if summary.whole_duration.is_some() { "a sample of " } else { "" }, timebase.length(summary.range.len() as f64)))}
            {advice_list(view, timebase, review, |review| &review.advice, true)}
            {ui::engine_table(&summary.groups[..summary.groups.len().min(80)], timebase)}
            {review.breakdown.as_ref().map(|it| breakdown(it, timebase))}
            {totals(view, recording, summary)}
        </>
    }
}

fn breakdown(Breakdown { engine, parts }: &Breakdown, timebase: Timebase) -> Html {
    let total: f64 = parts.iter().map(|(_, ticks)| ticks).sum();
    let row = |(name, ticks): &(String, f64)| {
        let share = percent(*ticks as u64, total as u64);
        let meter = ui::meter(ticks / total, String::new());
        ui::row(name.clone().into(), [meter, share.into(), timebase.length(*ticks).into()])
    };
    html! {
        <div class="with-meters">
            {ui::heading(&format!("Where the {engine}’s time went"))}
            {ui::table(&[], parts.iter().map(row).collect())}
        </div>
    }
}

fn totals(view: &Inspection, recording: &Recording, summary: &Summary) -> Html {
    let (trace, length) = (&recording.trace, summary.range.len() as u64);
    // A measured trace's operations differ in length, so they are ranked by time.
    let is_measured = matches!(trace.timebase, Timebase::Nanoseconds(_));
    let size = |kind: &KindUse| if is_measured { kind.ticks } else { kind.count };
    let most = summary.kinds.first().map_or(1, size);
    let kind = |kind: &KindUse| {
        let id = || trace.kinds.iter().position(|known| known.group == kind.group && known.name == kind.name);
        let swatch = (view.colouring == Colouring::Operation).then(id).flatten().map(swatch);
        let name = html! { <>{swatch}<code>{summary.title_of(kind)}</code></> };
        let meter = ui::meter(size(kind) as f64 / most as f64, ui::engine_class(kind.group.into()));
        let figure = if is_measured { trace.timebase.length(kind.ticks as f64) } else { grouped(kind.count) };
        ui::row(name, [meter, figure.into()])
    };
    let cost = |label, cost: Cost| {
        let share = percent(cost.ticks.round() as u64, length);
        ui::row(label, [share.into(), trace.timebase.length(cost.ticks).into()])
    };
    let lines = summary.lines.iter().take(MAX_ROWS);
    let lines = lines.map(|line| cost(line_link(view, recording, &line.place), line.cost));
    let regions =
        summary.regions.iter().take(MAX_ROWS).map(|(name, region)| cost(name.clone().into(), *region));
    let counters = summary.counters.iter().map(|counter| {
        let figures = [counter.mean, counter.peak].map(|value| ui::decimal(value.into()).into());
        ui::row(counter.name.clone().into(), figures)
    });
    let section = |title, columns: &[&str], rows: Vec<Html>| {
        html! {
            if !rows.is_empty() { {ui::heading(title)}{ui::table(columns, rows.into_iter().collect())} }
        }
    };
    html! {
        <>
            <div class="with-meters">{section(if is_measured { "Longest operations" } else { "Commonest operations" }, &[], summary.kinds.iter().take(MAX_ROWS).map(kind).collect())}</div>
            <div class="with-lines">{section("Costliest lines", &[], lines.collect())}</div>
            {section(if recording.features.are_regions_tensors { "Transfers, by tensor" } else { "Regions" }, &[], regions.collect())}
            {section("Counters", &["", "mean", "peak"], counters.collect())}
        </>
    }
}
