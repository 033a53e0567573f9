//! The timeline as a table: every operation, or those that are highlighted, a page at a time.

use cyclelab_source::words::grouped;
use cyclelab_trace::SpanId;
use cyclelab_ui::{self as ui, Field};
use cyclelab_worker::calls;
use yew::prelude::*;

use crate::{Action, RecordingProps, Selection, use_inspection, use_question};

const PAGE: usize = 40;

#[component]
pub(crate) fn Table(RecordingProps { recording, .. }: &RecordingProps) -> Html {
    let (view, trace) = (use_inspection(), &recording.trace);
    let highlighted = view.highlight.as_ref().map(|highlight| &highlight.spans);
    let count = highlighted.map_or(trace.spans.len(), Vec::len);
    let from_selection = match view.selection {
        _ if highlighted.is_some() => 0,
        Some(Selection::Span(span)) => span as usize / PAGE * PAGE,
        Some(Selection::Gap { time, .. } | Selection::Range(std::ops::Range { start: time, .. })) => {
            trace.first_span_from(time) as usize
        }
        None => 0,
    };
    // A page that was turned to holds only until the selection moves.
    let turned = use_state(|| None::<(usize, usize)>);
    let first = turned
        .filter(|turned| turned.0 == from_selection)
        .map_or(from_selection, |turned| turned.1)
        .min(count.saturating_sub(1));
    let turn = Callback::from(move |first| turned.set(Some((from_selection, first))));
    let spans = Vec::from_iter(
        (first..count.min(first + PAGE)).map(|at| highlighted.map_or(at as SpanId, |spans| spans[at])),
    );
    let labels = use_question(recording, Some(spans.clone()), calls::labels);

    let row = |(at, id): (usize, SpanId)| {
        let span = trace.span(id);
        let label = labels.as_ref().and_then(|labels| labels.get(at)).unwrap_or(&trace.kind(id).name);
        let cells = [
            trace.tracks[usize::from(span.track)].name.clone(),
            trace.timebase.instant(span.start.into()),
            trace.timebase.length(span.duration.into()),
        ];
        let link = html! { <button class="row-link" title={label.clone()} onclick={view.click(Action::GoTo(id))}><code>{label}</code></button> };
        ui::row(link, cells.map(Html::from))
    };
    let on_commit = turn.reform(move |typed: String| {
        typed.trim().replace(',', "").parse().map_or(first, |row: usize| row.saturating_sub(1))
    });
    html! {
        <>
            <div class="controls">
                <Field class="short" label="First row" value={grouped(count.min(first + 1))} {on_commit} />
                <span class="muted">{"of "}{grouped(count)}{highlighted.map(|_| " highlighted")}</span>
                <span class="spacer" />
                {ui::sign_button("‹", "Earlier operations", turn.reform(move |_| first.saturating_sub(PAGE)))}
                {ui::sign_button("›", "Later operations", turn.reform(move |_| if first + PAGE < count { first + PAGE } else { first }))}
            </div>
            <div class="with-lines">{ui::table(&["Operation", "Row", "Start", "Length"], spans.into_iter().enumerate().map(row).collect())}</div>
        </>
    }
}
