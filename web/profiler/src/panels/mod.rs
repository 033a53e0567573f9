//! The panels beside the timeline.

mod advice;
mod compare;
mod counts;
mod debugger;
mod lanes;
mod lineage;
mod markers;
mod roofline;
mod selected;
mod sorting;
mod storage_map;
mod summary;
mod table;
mod tensors;
mod tree;
mod values;
mod what_if;
mod why_slow;
mod words;

pub(super) use compare::Compare;
pub(super) use counts::Counts;
use cyclelab_source::Place;
use cyclelab_trace::SpanId;
pub(super) use debugger::Debugger;
pub use lineage::lineage_view;
pub(super) use selected::Selected;
pub use sorting::sortable_table;
pub(super) use summary::SummaryPanel;
pub(super) use table::Table;
pub(super) use tensors::Tensors;
pub(super) use tree::Tree;
pub(super) use values::Values;
pub(super) use what_if::WhatIf;
pub(super) use why_slow::WhySlow;
use yew::prelude::*;

use super::{Action, Inspection, Recording};

/// What a panel shows until its answer comes.
fn waiting() -> Html {
    html! { <div class="late">{cyclelab_ui::note("Working it out…")}</div> }
}

/// A button that goes to a span.
fn span_link(view: &Inspection, recording: &Recording, span: SpanId, label: &str) -> Html {
    let time = recording.trace.timebase.moment(recording.trace.span(span).start);
    html! { <button class="row-link" onclick={view.click(Action::GoTo(span))}><code>{label}</code><span>{time}</span></button> }
}

/// A button that shows a line in the editor, and its operations on the timeline.
fn line_link(view: &Inspection, recording: &Recording, place: &Place) -> Html {
    let line = place.clone();
    let onclick = view.handler(move |view, _: MouseEvent| {
        view.dispatch(Action::Point(vec![line.clone()], None));
        view.dispatch(Action::HighlightLine(line.clone()));
    });
    html! {
        <button class="row-link line" {onclick} disabled={!view.is_of_editor()} title={place.to_string()}>
            <span>{place.line}</span><code>{recording.source_line(place).unwrap_or(&place.file)}</code>
        </button>
    }
}
