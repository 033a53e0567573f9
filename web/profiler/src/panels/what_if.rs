//! The time that the run would take if an engine, a line or the highlighted operations cost nothing.

use cyclelab_trace::Retimed;
use cyclelab_ui::{self as ui, Shared, use_answer};
use cyclelab_worker::{Removal, calls};
use yew::prelude::*;

use super::{line_link, waiting};
use crate::{Recording, RecordingProps, Selection, use_inspection};

const MAX_LINES: usize = 8;

#[component]
pub(crate) fn WhatIf(RecordingProps { recording, .. }: &RecordingProps) -> Html {
    let view = use_inspection();
    let mut cases = Vec::<(Html, Removal)>::new();
    if let Some(Selection::Span(span)) = view.selection {
        cases.push(("the selected operation".into(), Removal::Spans(vec![span])));
    }
    if let Some(highlight) = &view.highlight {
        let label = format!("highlighted: {}", highlight.label);
        cases.push((label.into(), Removal::Spans(highlight.spans.clone())));
    }
    // The person's own cases are timed apart from the usual ones, so that moving the cursor times only them again.
    let chosen = use_timings(recording, &cases);
    let chosen_count = cases.len();
    // The groups of a sample all run the same instructions, so none can be asked about alone.
    let groups = (0..).zip(&recording.summary.groups).filter(|_| recording.trace.whole_duration.is_none());
    for (group, used) in groups.filter(|(_, used)| used.busy > 0) {
        cases.push((format!("the {} engine", used.name).into(), Removal::Group(group)));
    }
    for line in recording.summary.lines.iter().take(MAX_LINES) {
        cases.push((line_link(&view, recording, &line.place), Removal::Line(line.place.clone())));
    }
    let Some(usual) = use_timings(recording, &cases[chosen_count..]) else { return waiting() };

    let (timebase, duration) = (recording.trace.timebase, recording.trace.run_duration());
    let timings = (0..chosen_count).map(|index| chosen.as_ref()?.get(index)).chain(usual.iter().map(Some));
    let row = |((label, _), timing): ((Html, Removal), Option<&Retimed>)| {
        let cells = timing.map(|it| {
            [timebase.length(it.ticks as f64).into(), ui::time_change(timebase, duration, it.ticks)]
        });
        ui::row(label, cells.unwrap_or_default())
    };
    html! {
        <>
            <div class="with-lines">{ui::table(&["If this cost nothing", "run time", "change"], cases.into_iter().zip(timings).map(row).collect())}</div>
            {usual.first().map(|first| ui::note(&first.method))}
            {ui::note("To ask about other operations, highlight them: put the cursor on a line, search, or click a row under Tree or Tensors.")}
        </>
    }
}

#[hook]
fn use_timings(recording: &Shared<Recording>, cases: &[(Html, Removal)]) -> Option<Shared<Vec<Retimed>>> {
    let removals = Vec::from_iter(cases.iter().map(|(_, removal)| removal.clone()));
    use_answer((recording.clone(), removals), |(recording, removals)| async move {
        let mut timings = Vec::new();
        for removal in removals {
            timings.push(recording.ask(|id| calls::retime_without(id, removal)).await?);
        }
        Some(timings)
    })
}
