//! A run in one line, as both the workbench and its History dialog list it.

use cyclelab_formats::RunRecord;
use cyclelab_machine::Outcome;
use cyclelab_run::history;
use yew::prelude::*;

/// A run's outcome as a sign, then its time and its settings.
pub fn run_label(run: &RunRecord) -> Html {
    let (class, sign) = match run.outcome {
        Outcome::Correct => ("good", "✓ "),
        Outcome::Unchecked => ("muted", "○ "),
        _ => ("bad", "✕ "),
    };
    html! { <><span {class} title={run.outcome.title()}>{sign}</span>{run.cycles.map_or(run.outcome.title().to_owned(), |cycles| history::timebase(run).length(cycles as f64))}
        if !run.settings.is_empty() { <span class="muted run-settings">{run.settings.join(", ")}</span> }
    </> }
}
