//! The run on show beside another: their figures, their mix of operations, and their source.

use cyclelab_platform::worker::Worker;
use cyclelab_source::words::grouped;
use cyclelab_trace::{Difference, Summary, Timebase, compare};
use cyclelab_ui::{self as ui, use_answer};
use cyclelab_worker::calls;
use yew::prelude::*;

use crate::{RecordingProps, use_inspection};

const MAX_KINDS: usize = 16;

#[component]
pub(crate) fn Compare(props: &RecordingProps) -> Html {
    let (view, shown) = (use_inspection(), &props.recording);
    let diff = use_answer((shown.clone(), view.other.clone()), |(shown, other)| async move {
        Worker::default().call(calls::diff(other?.project.clone()?, shown.project.clone()?)).await.ok()
    });
    let Some(other) = &view.other else {
        return ui::note(
            "Pick an earlier run under Against, or drop a trace file here, to see it beneath this one on the same time axis.",
        );
    };

    let row = |label: Html, before: u64, after: u64| {
        ui::row(label, [grouped(before).into(), grouped(after).into(), ui::change(before, after)])
    };
    let figure =
        |label: &str, of: &dyn Fn(&Summary) -> u64| row(label.into(), of(&other.summary), of(&shown.summary));
    let peaks = shown.summary.counters.iter().map(|counter| {
        let peak = |summary: &Summary| {
            summary.counters.iter().find(|own| own.name == counter.name).map_or(0, |own| own.peak as u64)
        };
        figure(&format!("peak {}", counter.name), &peak)
    });
    let timebases = [other, shown].map(|run| run.trace.timebase);
    // An imported trace counts its time in ticks of its own, and perhaps not of the same kind.
    let times = |label: Html, before: u64, after: u64| {
        let scale = match timebases.map(Timebase::nanoseconds) {
            [None, None] => Some(1.0),
            [before, after] => before.zip(after).map(|(before, after)| before / after),
        };
        let change =
            scale.map(|scale| ui::time_change(timebases[1], (before as f64 * scale).round() as u64, after));
        let length = |run: usize, ticks: u64| timebases[run].length(ticks as f64).into();
        ui::row(label, [length(0, before), length(1, after), change.unwrap_or_default()])
    };
    let time = times("time".into(), other.trace.run_duration(), shown.trace.run_duration());
    let (groups, kinds): (Vec<_>, Vec<_>) =
        compare(&other.summary, &shown.summary).into_iter().partition(|row| row.kind.is_none());
    let difference = |it: &Difference| match &it.kind {
        Some(kind) if shown.summary.whole_duration.is_some() => {
            row(html! { <code>{kind}</code> }, it.before, it.after)
        }
        Some(kind) => row(html! { <code>{&it.group}{" "}{kind}</code> }, it.before, it.after),
        None if timebases == [Timebase::Cycles; 2] => {
            row(format!("{} slots used", it.group).into(), it.before, it.after)
        }
        None => times(format!("{} at work", it.group).into(), it.before, it.after),
    };
    let totals = [time, figure("operations", &Summary::span_count)].into_iter();
    let totals = totals.chain(groups.iter().take(MAX_KINDS).map(difference)).chain(peaks);
    let columns = |first| [first, "against", "shown", "change"];
    html! {
        <>
            {ui::table(&columns(""), totals.collect())}
            if other.trace.whole_duration.or(shown.trace.whole_duration).is_some() { {ui::note("The time is the whole run’s. The other figures are of each timeline’s sample.")} }
            {ui::table(&columns("Operation mix"), kinds.iter().take(MAX_KINDS).map(difference).collect())}
            if let Some(diff) = diff { {ui::heading("Source")}{crate::diff_view(&diff)} }
        </>
    }
}
