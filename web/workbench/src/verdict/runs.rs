//! The draft's recent runs, each with its change from the last one like it.

use cyclelab_profiler::use_inspection;
use cyclelab_run::history;
use cyclelab_ui as ui;
use yew::prelude::*;

use crate::run_picker;
use crate::state::{Action, Overlay, use_bench_context};

const SHOWN: usize = 8;

#[component]
pub fn Runs() -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let runs: Vec<_> = bench.draft_runs().collect();
    let commands = ui::use_commands("Runs");
    let row = |index: usize| {
        let run = runs[index];
        let (view, id) = (view.clone(), run.id.clone());
        let compare = bench.handler(move |bench, _| run_picker::compare_with(bench, &view, &id));
        let change = history::change(&runs[index..])
            .map(|(before, after)| ui::time_change(history::timebase(run), before, after));
        let compare = (index > 0 && run.project.is_some()).then(|| ui::button("Compare", "link", compare));
        let when = html! { <span class="muted">{ui::ago(run.ran_at)}</span> };
        ui::row(
            cyclelab_bridge::run_label(run),
            [change.unwrap_or_default(), when, compare.unwrap_or_default()],
        )
    };
    html! {
        if !runs.is_empty() {
            <div class="runs">
                <div class="controls section-head">
                    {ui::heading("Recent runs")}
                    <span class="spacer" />
                    {commands.button("History", "link", bench.click(Action::ShowOverlay(Some(Overlay::History))))}
                </div>
                {ui::table(&[], (0..runs.len().min(SHOWN)).map(row).collect())}
            </div>
        }
    }
}
