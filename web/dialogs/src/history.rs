//! All of the open draft's runs: their cycles over time, and each to restore or to compare with.

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_formats::RunRecord;
use cyclelab_plot::Mark;
use cyclelab_run::history;
use cyclelab_source::words::rounded;
use cyclelab_ui as ui;
use cyclelab_ui::chart::{chart_over_time, date_and_time, plotted, plotted_unit};
use yew::prelude::*;

/// It has the runs that can be compared with the latest one that did not fail.
fn plot(mut title: String, runs: &[&RunRecord]) -> Html {
    let Some(latest) = runs.iter().find(|run| !run.outcome.is_failure()) else { return html! {} };
    title.extend(latest.settings.iter().map(|setting| format!(", {setting}")));
    let timebase = history::timebase(latest);
    let right = runs.iter().rev().filter(|run| history::are_comparable(latest, run));
    let points =
        Vec::from_iter(right.filter_map(|run| Some((run.ran_at as f64, plotted(timebase, run.cycles?)))));
    let dot = |&at: &(f64, f64)| {
        Mark::dot(at, format!("{} {}, {}", rounded(at.1, 1), plotted_unit(timebase), date_and_time(at.0)))
    };
    let marks = Vec::from_iter([Mark::Line(points.clone())].into_iter().chain(points.iter().map(dot)));
    html! { if points.len() > 1 { {chart_over_time(title, marks)} } }
}

#[component]
pub fn History() -> Html {
    let workbench = use_workbench();
    let runs =
        Vec::from_iter(workbench.scene.runs.iter().filter(|run| run.draft_id == workbench.scene.draft_id));
    let row = |(index, run): (usize, &&RunRecord)| {
        let change = history::change(&runs[index..])
            .map(|(before, after)| ui::time_change(history::timebase(run), before, after));
        let action = |title, request: fn(String) -> Request| {
            html! { if workbench.has_copy_of(&run.id) { {ui::button(title, "link", workbench.on(request(run.id.clone())))} } }
        };
        let when = html! { <span class="muted">{date_and_time(run.ran_at as f64)}</span> };
        let (compare, restore) = (action("Compare", Request::Compare), action("Restore", Request::Restore));
        ui::row(cyclelab_bridge::run_label(run), [change.unwrap_or_default(), when, compare, restore])
    };
    let cycles = if workbench.task().is_modelled() { "Modelled µs" } else { "Cycles" };
    html! {
        <>
            {plot(format!("{cycles} of “{}” over time", workbench.scene.draft_name), &runs)}
            <div class="sweep-table history">{ui::table(&[cycles, "Change", "When", "", ""], runs.iter().enumerate().map(row).collect())}</div>
            {ui::note("Each change is from the last correct run with the same settings. Restoring a run loses nothing: what it replaces stays here, or becomes a draft.")}
        </>
    }
}
