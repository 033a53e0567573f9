//! The draft's recent runs, each with its change from the one before.

use cyclelab_source::words::grouped;
use cyclelab_tasks::Outcome;
use yew::prelude::*;

use crate::profiler::{self, Panel, use_inspection};
use crate::ui;
use crate::workbench::{run_picker, use_bench_context};

const SHOWN: usize = 8;

#[component]
pub fn Runs() -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let runs: Vec<_> = bench.draft_runs().collect();
    let row = |index: usize| {
        let run = runs[index];
        let (owner, view, id) = (bench.clone(), view.clone(), run.id.clone());
        let compare = move |_| {
            view.dispatch(profiler::Action::Open(Panel::Compare));
            run_picker::choose(&owner, &view, &id, profiler::Action::CompareWith);
        };
        let (class, sign) = match run.outcome {
            Outcome::Correct => ("good", "✓ "),
            Outcome::Unchecked => ("muted", "○ "),
            _ => ("bad", "✕ "),
        };
        let label = html! { <><span {class} title={run.outcome.title()}>{sign}</span>{run.cycles.map_or(run.outcome.title().to_owned(), grouped)}</> };
        let change = runs.get(index + 1).and_then(|before| Some(ui::change(before.cycles?, run.cycles?)));
        let compare =
            (index > 0 && run.project.is_some()).then(|| ui::button("Compare", "link", compare.into()));
        ui::row(
            label,
            [
                change.unwrap_or_default(),
                html! { <span class="muted">{ui::ago(run.ran_at)}</span> },
                compare.unwrap_or_default(),
            ],
        )
    };
    html! {
        if runs.len() > 1 {
            <div class="runs">{ui::heading("Recent runs")}{ui::table(&[], (0..runs.len().min(SHOWN)).map(row).collect())}</div>
        }
    }
}
