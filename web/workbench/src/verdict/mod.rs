//! The verdict: whether the program is right, how fast it is, and what is wrong with it.

mod pictures;
mod problems;
mod runs;

use cyclelab_machine::{Outcome, Problem, Task, Verdict};
use cyclelab_platform::is_embedded;
use cyclelab_profiler::{lineage_view, use_inspection};
use cyclelab_run::{Lines, history};
use cyclelab_source::words::{count, grouped, percent};
use cyclelab_trace::Timebase;
use cyclelab_ui as ui;
use yew::prelude::*;

use self::problems::{Problems, place_links};
use self::runs::Runs;
use crate::progress::Phase;
use crate::state::{Action, Overlay, use_bench_context};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Set while a run has been going long enough for the last verdict to mislead.
    pub seconds_running: Option<u64>,
}

#[component]
pub fn VerdictPane(&Props { seconds_running }: &Props) -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let (progress, verdict) = (&bench.progress, bench.progress.verdict());
    let (class, status) = match (&progress.phase, verdict) {
        _ if seconds_running.is_some() => ("muted", "No verdict yet".to_owned()),
        (Phase::Stopped(_), _) => ("muted", "■ Stopped".to_owned()),
        (Phase::Failed(_), _) => ("bad", "✕ Could not run".to_owned()),
        (Phase::Untrusted | Phase::Edited, _) => ("muted", "Not run yet".to_owned()),
        _ if progress.percent.is_some() => ("muted", "Checking values".to_owned()),
        (_, Some(verdict)) if verdict.outcome == Outcome::Unchecked => ("muted", verdict.title().to_owned()),
        (_, Some(verdict)) if verdict.is_correct() => ("good", format!("✓ {}", verdict.outcome.title())),
        (_, Some(verdict)) => ("bad", format!("✕ {}", verdict.title())),
        (_, None) => ("muted", "Verdict".to_owned()),
    };
    let is_running = progress.phase == Phase::Running;
    let shown = verdict.filter(|_| is_running || progress.phase == Phase::Done);
    // A run is kept only once its verdict is final.
    let is_kept = progress.measured.as_ref().is_some_and(|measured| !measured.has_values_to_check);
    let change = history::change(&Vec::from_iter(bench.draft_runs())).filter(|_| is_kept);
    let project = bench.project();
    let commands = ui::use_commands("Leaderboard");
    html! {
        <>
            <div class="bar" role="status" aria-busy={is_running.to_string()}>
                <h2 class={classes!("status", class)}>{status}</h2>
                if shown.is_some_and(|verdict| !verdict.unscored_reasons.is_empty()) { <span class="tag warning">{"unscored"}</span> }
                <span class="spacer" />
                if let Some(percent) = progress.percent { <progress max="100" value={percent.to_string()} aria-label="Checking values" /> }
                if is_running { <span class="muted late">{progress.status.as_deref().unwrap_or("Running")}{"…"}</span> }
                if let Some(seconds) = seconds_running { <span class="muted number" role="timer" aria-label="Running for">{seconds}{" s"}</span> }
                if !is_running && shown.is_some_and(|verdict| verdict.is_correct()) && !bench.task().takes_any_program() && !is_embedded() {
                    <span>{commands.button("Submit", "", bench.click(Action::ShowOverlay(Some(Overlay::Submit))))}</span>
                }
            </div>
            <div class="panel">
                {match &progress.phase {
                    Phase::Stopped(places) => html! {
                        <>
                            if !places.is_empty() { <p>{"Python was at:"}</p><div class="places">{place_links(&view, places, None)}</div> }
                            {ui::note("Edit the program, or press Run, to go again.")}
                        </>
                    },
                    Phase::Running if seconds_running.is_some() && verdict.is_some() => ui::note("What follows is from the run before this one."),
                    Phase::Untrusted => ui::note("Read it, then press Run. It runs in a sandbox, with no network and no access to your drafts."),
                    Phase::Edited => ui::note("This solution is slow to build, so it does not run as you type. Press Run, or Ctrl+Enter."),
                    Phase::Failed(cause) => html! { <p role="alert">{ui::sentence(cause)}</p> },
                    _ => html! {},
                }}
                if let Some(verdict) = shown {
                    <div class={classes!(is_running.then_some("stale"))}>
                        if project.files.len() > 1 + project.task_file().into_iter().chain(project.schedule()).count() { <p class="muted">{"Result of "}<code>{&project.entry().name}</code></p> }
                        {headline(bench.task(), bench.timebase(), verdict, change)}
                        <Problems />
                        {for verdict.pictures().map(pictures::picture)}
                        {verdict.lineage().map(|lineage| lineage_view(&view, lineage))}
                        {bench.problem().map(|problem| facts(&problem, verdict))}
                    </div>
                }
                {match progress.lines {
                    Lines::Known => html! {},
                    Lines::Finding => ui::note("Finding the Python line of each slot…"),
                    Lines::OnRequest => html! { <p>{ui::button("Find the Python line of each slot, by building again", "link", bench.click(Action::FindLines))}</p> },
                    Lines::Unavailable => ui::note("Slots have no Python lines, because a second build did not make the same program."),
                }}
                if !is_embedded() { <Runs /> }
            </div>
        </>
    }
}

fn headline(task: &Task, timebase: Timebase, verdict: &Verdict, change: Option<(u64, u64)>) -> Html {
    let Some(cycles) = verdict.cycles else { return html! {} };
    let mfu = verdict
        .modelled
        .filter(|it| it.mfu >= 0.0005)
        .map(|it| format!("{}% of the chip’s peak FLOPs (MFU)", ui::decimal(100.0 * it.mfu)));
    let remark = match (verdict.modelled, verdict.score().and_then(|score| task.speed_up(score))) {
        (Some(_), _) => mfu.unwrap_or_else(|| "Less time is better".to_owned()),
        (_, Some(speed_up)) if speed_up > 1.0 => format!("{}× as fast as the starter", ui::decimal(speed_up)),
        _ if verdict.score().is_some() => "Fewer cycles is better".to_owned(),
        _ if verdict.is_correct() => format!("Not a score: {}", verdict.unscored_reasons.join(", ")),
        _ => "Not a score".to_owned(),
    };
    let (figure, unit) =
        verdict.modelled.map_or((grouped(cycles), if cycles == 1 { " cycle" } else { " cycles" }), |it| {
            (ui::decimal(it.nanoseconds / 1000.0), " µs, modelled")
        });
    let is_muted = verdict.outcome.is_failure() || (verdict.score().is_none() && verdict.modelled.is_none());
    html! {
        <div class={classes!("headline", is_muted.then_some("muted"))}>
            <div><strong class="cycles">{figure}</strong>{unit}</div>
            <div class="controls">
                <span>{remark}</span>
                <span class="spacer" />
                if let Some((before, after)) = change { <span title="The change from the last correct run with these settings">{ui::time_change(timebase, before, after)}</span> }
            </div>
        </div>
    }
}

fn facts(problem: &Problem, verdict: &Verdict) -> Html {
    let fact = |name: &str, value: Html| html! { <><dt>{name}</dt><dd>{value}</dd></> };
    let values = match verdict.outcome {
        Outcome::Correct => Some(format!("right on {}", count(verdict.inputs_passed, "test input")).into()),
        Outcome::Wrong if verdict.mismatches().next().is_some() => {
            let mismatch = |it: &cyclelab_machine::Mismatch| html! { <div><code>{&it.name}</code>{format!(" is {}, not {}", it.found, it.expected)}</div> };
            Some(verdict.mismatches().map(mismatch).collect())
        }
        _ => None,
    };
    let indices =
        verdict.are_indices_right.filter(|_| verdict.is_correct()).map(|are_right| match are_right {
            true => "also right, as the stricter board asks".into(),
            false => "not kept, which is allowed. Only the stricter board asks for them".into(),
        });
    let timebase = problem.timebase();
    let [beaten, next] = problem.milestones_around(verdict.score());
    let unscored = verdict
        .modelled
        .filter(|_| !verdict.unscored_reasons.is_empty())
        .map(|_| verdict.unscored_reasons.join(", ").into());
    let explained = |figure: String, words: &str| html! { <>{figure}<div class="muted">{words}</div></> };
    let milestone = |milestone: cyclelab_machine::Milestone| {
        explained(format!("under {}", timebase.length(milestone.cycles as f64)), milestone.label)
    };
    let floor = problem.floor.as_ref().filter(|_| verdict.is_correct()).map(|it| {
        explained(
            timebase.length(it.cycles as f64),
            &format!("About the least that the usual method needs: {}", it.working),
        )
    });
    let busiest = verdict
        .busiest_engine()
        .map(|engine| format!("{}, {} full", engine.name, percent(engine.busy, engine.capacity)).into());
    let words: Vec<_> = verdict.traced().iter().map(u32::to_string).collect();
    let trace_buffer = (!words.is_empty()).then(|| html! { <code>{words.join(" ")}</code> });
    let all = [
        ("Output", values),
        ("Final indices", indices),
        ("Unscored for", unscored),
        ("Milestone beaten", beaten.map(milestone)),
        ("Next milestone", next.map(milestone)),
        ("The task’s floor", floor),
        ("Busiest engine", busiest),
        ("Trace buffer", trace_buffer),
    ];
    html! {
        <>
            <dl class="facts">{for all.into_iter().filter_map(|(name, value)| Some(fact(name, value?)))}</dl>
            if !verdict.engines.is_empty() { {ui::engine_table(&verdict.engines, timebase)} }
        </>
    }
}
