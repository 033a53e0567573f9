//! Diagnostics, the bundles most likely at fault, and what has changed since the last correct run.

use cyclelab_machine::Outcome;
use cyclelab_platform::worker::Worker;
use cyclelab_profiler::{self as profiler, Inspection, diff_view, use_inspection};
use cyclelab_source::words::{count, grouped};
use cyclelab_source::{Diagnostic, Place, SharedSort};
use cyclelab_trace::Suspect;
use cyclelab_ui::{self as ui, Dialog, use_answer};
use cyclelab_worker::calls;
use yew::prelude::*;

use crate::state::{Action, use_bench_context};

const PLACES_SHOWN: usize = 12;

/// A link for each place, which shows it in the editor, and `cycle` on the timeline.
pub fn place_links(view: &Inspection, places: &[Place], cycle: Option<u32>) -> Html {
    let point = |place: &Place| view.click(profiler::Action::Point(vec![place.clone()], cycle));
    places
        .iter()
        .take(PLACES_SHOWN)
        .map(|place| ui::button(&place.to_string(), "link", point(place)))
        .collect()
}

#[component]
pub fn Problems() -> Html {
    let (bench, view, is_diffing) = (use_bench_context(), use_inspection(), use_state_eq(|| false));
    let problem = |diagnostic: &Diagnostic| {
        let cycle = diagnostic.cycle.and_then(|cycle| u32::try_from(cycle).ok());
        html! {
            <li class={diagnostic.severity.name()}>
                <div>{ui::prose(&ui::sentence(&diagnostic.message))}</div>
                {diagnostic.hint.as_deref().map(ui::note)}
                <div class="places">
                    {place_links(&view, &diagnostic.places, cycle)}
                    {diagnostic.other_place.as_deref().filter(|&other| Some(other) != diagnostic.place()).map(|other| html! { <>{"and"}{place_links(&view, std::slice::from_ref(other), cycle)}</> })}
                    {cycle.filter(|_| view.is_of_editor()).map(|cycle| ui::button("Debug here", "link", view.click(profiler::Action::DebugAt(cycle, format!("{} {}", diagnostic.message, diagnostic.hint.as_deref().unwrap_or_default())))))}
                </div>
            </li>
        }
    };
    let suspects = bench.progress.own_recording().map_or(&[][..], |recording| &recording.diagnosis.suspects);
    let suspect = |suspect: &Suspect| {
        let point = || profiler::Action::Point(Vec::from_iter(suspect.place.clone()), Some(suspect.cycle));
        let go = suspect.span.filter(|_| view.is_of_editor()).map_or_else(point, profiler::Action::GoTo);
        html! { <button class="row-link" onclick={view.click(go)}><code>{&suspect.label}</code><span>{"bundle "}{grouped(suspect.bundle)}</span></button> }
    };
    let mut spans: Vec<_> = suspects.iter().filter_map(|suspect| suspect.span).collect();
    spans.shared_sort_by(Ord::cmp);
    let mark = view.click(profiler::Action::highlight("suspects", spans));

    let outcome = bench.progress.verdict().map(|verdict| verdict.outcome);
    let is_wrong = outcome.is_some_and(|outcome| outcome.is_failure() && outcome != Outcome::NotBuilt);
    let last_correct = bench.draft_runs().find(|run| is_wrong && run.outcome == Outcome::Correct);
    let last_correct = last_correct.and_then(|run| run.project.clone());
    let diff = use_answer(
        last_correct.clone().filter(|_| *is_diffing).map(|before| (before, bench.project().clone())),
        |projects| async move {
            let (before, after) = projects?;
            Worker::default().call(calls::diff(before, after)).await.ok()
        },
    );
    let restored = is_diffing.setter();
    html! {
        <>
            <ul class="problems">{for bench.progress.diagnostics().iter().map(problem)}</ul>
            if let Some(project) = last_correct {
                <p>{ui::button("What changed since the last correct run?", "link", ui::sets(&is_diffing, true))}</p>
                if *is_diffing {
                    <Dialog title="Since the last correct run" on_close={ui::sets(&is_diffing, false)}>
                        {diff.map_or_else(|| ui::note("Comparing…"), |diff| diff_view(&diff))}
                        {ui::button("Go back to it", "", bench.on(move |_| {
                            restored.set(false);
                            Action::Replace(project.clone())
                        }))}
                    </Dialog>
                }
            }
            if !suspects.is_empty() {
                <details class="suspects">
                    <summary>{"Where the mistake most likely is"}<span class="muted">{count(suspects.len(), "bundle")}</span></summary>
                    {for suspects.iter().map(suspect)}
                    if view.is_of_editor() { {ui::button("Mark them on the timeline", "link", mark)} }
                </details>
            }
        </>
    }
}
