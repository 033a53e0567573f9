//! Buttons that show on the timeline what a row or a finding is about.

use std::ops::Range;

use cyclelab_profiler::{Action, Inspection, Movement};
use cyclelab_source::words::excerpt;
use cyclelab_torch_trace::Subject;
use cyclelab_trace::{SpanId, Trace};
use cyclelab_trace_worker::Question;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::opening::ask;
use crate::state::OpenTrace;

/// How many times its own length is shown on each side of a span, so that its neighbours can be seen.
const MARGIN: u32 = 4;

/// A button with this title that highlights `subject`, and zooms to its longest span.
pub fn show_button(view: &Inspection, trace: &OpenTrace, title: &str, subject: Subject) -> Html {
    let (view, trace) = (view.dispatcher(), trace.clone());
    let label = match &subject {
        Subject::Cause(cause) => cause.title().to_owned(),
        Subject::Workload(_) | Subject::Operator(_) | Subject::Kernel(_) => excerpt(title),
    };
    let onclick = move |_| {
        let (view, trace, label) = (view.clone(), trace.clone(), label.clone());
        let question = Question::Spans(subject.clone());
        spawn_local(async move {
            let answer = ask::<Option<Vec<SpanId>>>(&trace.worker, &question, &JsValue::NULL).await;
            let spans = answer.ok().flatten().unwrap_or_default();
            let around = around_longest(&trace.recording.trace, &spans);
            let actions = [Action::highlight(&label, spans)]
                .into_iter()
                .chain(around.map(|it| Action::Move(Movement::Fit(it))));
            // The person may have turned to another trace by now.
            actions.for_each(|action| view.dispatch(Action::ForOwner(trace.name.clone(), action.into())));
            if let Some(timeline) = gloo::utils::document().query_selector(".traces .profiler").ok().flatten()
            {
                timeline.scroll_into_view();
            }
        });
    };
    html! { <button class="link" title={format!("Show on the timeline: {}", excerpt(title))} {onclick}>{title}</button> }
}

fn around_longest(trace: &Trace, spans: &[SpanId]) -> Option<Range<u32>> {
    let longest = spans.iter().map(|&span| trace.span(span)).max_by_key(|span| span.duration)?;
    let margin = longest.duration.saturating_mul(MARGIN);
    Some(longest.start.saturating_sub(margin)..longest.end().saturating_add(margin))
}
