//! What is selected on the timeline: an operation, an empty slot or a range; else the markers.

use cyclelab_source::words::count;
use cyclelab_trace::{DependenceKind, Detail, Gap, Operand, SpanId};
use cyclelab_ui::{self as ui, Shared, use_answer};
use cyclelab_worker::{Review, calls};
use yew::prelude::*;

use super::lanes::lanes_view;
use super::markers::markers;
use super::summary::review_view;
use super::{line_link, span_link, waiting};
use crate::view::{Movement, Selection};
use crate::{Action, Inspection, Recording, RecordingProps, use_inspection};

enum Answer {
    Span(Box<Detail>),
    /// With the gap's candidate and blocker, labelled.
    Gap(Gap, Vec<(SpanId, String)>),
    Range(Shared<Review>),
    Unknown,
}

async fn ask(recording: &Recording, selection: Selection) -> Option<Answer> {
    Some(match selection {
        Selection::Span(span) => Answer::Span(recording.ask(|id| calls::detail(id, span)).await?.into()),
        Selection::Range(range) => {
            Answer::Range(Shared::new(recording.ask(|id| calls::review(id, range)).await?))
        }
        Selection::Gap { track, time } => {
            let gap = recording.ask(|id| calls::explain_gap(id, track, time)).await?;
            let spans: Vec<_> = gap.candidate.into_iter().chain(gap.blocker).collect();
            let labels = recording.ask(|id| calls::labels(id, spans.clone())).await?;
            Answer::Gap(gap, spans.into_iter().zip(labels).collect())
        }
    })
}

#[component]
pub(crate) fn Selected(props: &RecordingProps) -> Html {
    let (view, recording) = (use_inspection(), &props.recording);
    let answer =
        use_answer((recording.clone(), view.selection.clone()), |(recording, selection)| async move {
            Some(ask(&recording, selection?).await.unwrap_or(Answer::Unknown))
        });
    let timebase = recording.trace.timebase;
    match (answer.as_deref(), &view.selection) {
        (_, None) => html! {
            <>
                {ui::note("Click an operation, or an empty slot. Drag along the ruler to select a range. Right-click, or press M, to add a marker.")}
                {markers(&view, recording)}
            </>
        },
        (Some(Answer::Span(detail)), _) => operation(&view, recording, detail),
        (Some(Answer::Gap(gap, spans)), &Some(Selection::Gap { track, time })) => html! {
            <>
                <h2>{gap.cause.title()}</h2>
                {ui::note(&format!("{}, {}.", recording.trace.tracks[usize::from(track)].name, timebase.moment(time)))}
                <p>{ui::prose(&gap.explanation)}</p>
                {for spans.iter().map(|(span, label)| span_link(&view, recording, *span, label))}
            </>
        },
        (Some(Answer::Range(review)), _) => html! {
            <>
                <div class="controls">
                    <h2>{"From "}{timebase.moment(review.summary.range.start)}{" to "}{timebase.instant(review.summary.range.end.into())}</h2>
                    <span class="spacer" />
                    {ui::button("Zoom to it", "", view.click(Action::Move(Movement::Fit(review.summary.range.clone()))))}
                </div>
                {review_view(&view, recording, review)}
            </>
        },
        (Some(_), _) => ui::note("The trace says nothing more about this."),
        (None, _) => waiting(),
    }
}

fn operation(view: &Inspection, recording: &Recording, detail: &Detail) -> Html {
    let (trace, span) = (&recording.trace, recording.trace.span(detail.span));
    let when =
        format!("{}, for {}", trace.timebase.moment(span.start), trace.timebase.length(span.duration.into()));
    let own =
        [("when".to_owned(), when), ("track".to_owned(), trace.tracks[usize::from(span.track)].name.clone())];
    let facts =
        own.iter().chain(&detail.facts).map(|(name, value)| html! { <><dt>{name}</dt><dd>{value}</dd></> });
    let operand = |operand: &Operand| {
        html! {
            <>
                <dt>{if operand.is_written { "writes" } else { "reads" }}</dt>
                <dd>
                    <code>{&operand.name}</code>
                    <div class="values">{for operand.values.iter().map(|value| html! { <span title={format!("0x{value:08X}")}>{value}</span> })}</div>
                </dd>
            </>
        }
    };
    let written = detail.operands.iter().rfind(|operand| operand.is_written).or(detail.operands.first());
    let target = written.map(|it| it.name.clone()).unwrap_or_default();
    let blockers =
        |kind| Vec::from_iter(detail.blockers.iter().filter(|it| it.0 == kind).map(|it| it.1.clone()));
    let links = |arrow: &'static str, title: &str, spans: &[(SpanId, String)]| {
        html! {
            if !spans.is_empty() { <h3><i class={classes!("arrow", arrow)} />{title}</h3>{for spans.iter().map(|(span, label)| span_link(view, recording, *span, label))} }
        }
    };
    let (producers, consumers) = if recording.features.are_links_launches {
        ("Launched by", format!("Launches {}", count(detail.consumer_count, "device operation")))
    } else {
        (
            "Needs the result of",
            format!("Its result is used by {}", count(detail.consumer_count, "operation")),
        )
    };
    let facts = html! { <dl class="facts">{for facts}{for detail.operands.iter().map(operand)}</dl> };
    // A launch is what the person is after, and an event's arguments would push it out of sight.
    let (above, below) =
        if recording.features.are_links_launches { (None, Some(facts)) } else { (Some(facts), None) };
    html! {
        <>
            <div class="controls">
                <h2><code>{&detail.label}</code></h2>
                <span class="spacer" />
                if recording.features.has_state { {ui::button("Debug here", "", view.click(Action::DebugAt(span.start, target)))} }
                if recording.features.has_tiles { {ui::button("Its values", "", view.click(Action::ShowValues(detail.span)))} }
            </div>
            {for trace.places(detail.span).iter().map(|place| line_link(view, recording, place))}
            {detail.lanes.as_ref().map(lanes_view)}
            {above}
            {links("data", producers, &detail.producers)}
            {links("reuse", "Overwrites what is used by", &blockers(DependenceKind::Reuse))}
            {links("resource", "Waits for its engine, queue or port after", &blockers(DependenceKind::Resource))}
            {links("result", &consumers, &detail.consumers)}
            {below}
            if recording.features.has_machine { {ui::note("Press `[` to walk back along what held it up, and `]` to walk on.")} }
        </>
    }
}
