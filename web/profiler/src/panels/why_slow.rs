//! Advice, lower bounds, and the reasons for empty slots.

use cyclelab_source::words::percent;
use cyclelab_trace::{Bound, GapCause, GapTotals, Table};
use cyclelab_ui::{self as ui, use_last};
use yew::prelude::*;

use super::advice::advice_list;
use super::roofline::roofline;
use crate::{Action, Panel, RecordingProps, use_inspection};

#[component]
pub(crate) fn WhySlow(props: &RecordingProps) -> Html {
    let (view, trace) = (use_inspection(), &props.recording.trace);
    // The last recording's insights stay until the next one's come, so that typing does not flicker.
    let is_current = props.insights.is_some();
    let Some(insights) = use_last(props.insights.clone()) else {
        return ui::note("Working it out…");
    };
    if insights.bounds.is_empty() {
        return ui::note(
            "An imported trace does not say what its operations depend on. Run the program here to see why it is slow.",
        );
    }

    let bound = |bound: &Bound| {
        let group = trace.groups.iter().position(|group| bound.name.split(' ').next() == Some(group));
        let share = bound.ticks as f64 / trace.run_duration().max(1) as f64;
        let meter = ui::meter(share, group.map(ui::engine_class).unwrap_or_default());
        let name = html! { <span title={bound.working.clone()}>{&bound.name}</span> };
        ui::row(name, [meter, trace.timebase.length(bound.ticks as f64).into()])
    };
    let draw_path = view.on({
        let insights = insights.clone();
        move |_| Action::Highlight {
            label: "critical path".to_owned(),
            spans: insights.critical_path.clone(),
            is_path: true,
        }
    });
    let gaps = |cause: GapCause| {
        let share = |totals: &GapTotals| match totals.by_cause[cause as usize] {
            0 => html! { <span class="muted">{"·"}</span> },
            slots => percent(slots, totals.by_cause.iter().sum()).into(),
        };
        ui::row(cause.title().into(), insights.gaps.iter().take(ui::GROUP_COLOURS).map(share))
    };
    let columns: Vec<_> =
        std::iter::once("").chain(trace.groups.iter().take(ui::GROUP_COLOURS).map(String::as_str)).collect();
    html! {
        <div class={classes!((!is_current).then_some("stale"))} inert={!is_current}>
            {ui::heading("Lower bounds for this program's operations")}
            <div class="with-meters">{ui::table(&[], insights.bounds.iter().filter(|bound| bound.ticks > 0).map(bound).collect())}</div>
            <p class="muted">
                {"No ordering of these operations beats the highest; fewer or other operations can. "}
                if !insights.critical_path.is_empty() { {ui::button("Draw the critical path", "link", draw_path)} }
                if insights.tables.iter().any(Table::is_by_line) { {ui::button("See the counts for each line", "link", view.click(Action::Open(Panel::Counts)))} }
            </p>
            {ui::heading("Advice")}
            if insights.advice.is_empty() { {insights.limit(trace.timebase, trace.run_duration()).map(|limit| ui::note(&format!("Nothing stands out. {limit}")))} }
            {advice_list(&view, trace.timebase, &insights, |insights| &insights.advice, false)}
            {insights.roofline.as_ref().map(roofline)}
            if !insights.gaps.is_empty() {
                {ui::heading("Why engines are idle")}
                {ui::table(&columns, GapCause::ALL.into_iter().filter(|&cause| insights.gaps.iter().any(|it| it.by_cause[cause as usize] > 0)).map(gaps).collect())}
                {ui::note("Click any empty slot on the timeline for its own reason.")}
            }
        </div>
    }
}
