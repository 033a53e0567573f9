//! The workbench: the task, the editor, the verdict and the profiler, in their panes.

use cyclelab_platform::route::Route;
use cyclelab_profiler::{Inspection, Profiler};
use cyclelab_ui::{self as ui, Splitter, use_store};
use yew::prelude::*;

use crate::console::Console;
use crate::editor::{EditorPane, gutter_legend};
use crate::layout::{self, Layout, Pane};
use crate::opening::DropTarget;
use crate::progress::Phase;
use crate::run_picker::RunPicker;
use crate::side::SidePane;
use crate::state::{Action, Bench, use_bench_context};
use crate::toolbar::Toolbar;
use crate::verdict::VerdictPane;
use crate::welcome::{TOUR, tour_stop, welcome};
use crate::{elapsed, opening, pages, runner, saving, viewing, watching};

/// The tab of a phone's screen that each of [`Pane::ALL`] is in.
const PHONE_PANES: [&str; Pane::ALL.len()] = ["task", "code", "result", "profile", "profile"];

/// The state that every page shares, kept in step with the browser's store and with links.
#[hook]
pub fn use_bench(route: &Route) -> Bench {
    let bench = use_store();
    saving::use_saving(&bench);
    opening::use_links(&bench, route);
    watching::use_watching(&bench, *route == Route::Watch);
    bench
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub route: Route,
}

#[component]
pub fn Workbench(props: &Props) -> Html {
    let (bench, view) = (use_bench_context(), use_store());
    let on_stop = runner::use_runner(&bench);
    viewing::use_viewing(&bench, &view);
    let seconds_running = elapsed::use_seconds_running(&bench);
    let is_hidden = !props.route.is_workbench();
    pages::use_pages(&bench, &view, &props.route);
    let (arrangement, arrange) = layout::use_arrangement(&view, !is_hidden);
    let commands = ui::use_commands("Layout");

    // On a phone only one pane shows, or both of the profiler's.
    let phone_pane = use_state_eq(|| "code");
    let pane_tab =
        |(id, title): (&'static str, &str)| ui::tab(title, *phone_pane == id, ui::sets(&phone_pane, id));
    let show_profile = phone_pane.setter();
    use_effect_with(view.requests_to_show, move |&requests| {
        _ = (requests > 0).then(|| show_profile.set("profile"));
    });

    // Only someone who has never been here has no runs.
    let is_welcoming = use_state_eq(|| bench.runs.is_empty());
    let tour = use_state_eq(|| None::<usize>);
    let go_to_stop = {
        let (tour, phone_pane, is_welcoming) = (tour.setter(), phone_pane.setter(), is_welcoming.setter());
        Callback::from(move |stop: Option<usize>| {
            is_welcoming.set(false);
            tour.set(stop);
            phone_pane.set(stop.map_or("code", |stop| PHONE_PANES[TOUR[stop].0 as usize]));
        })
    };
    let start_tour = ui::use_commands("Help").add("Take the tour", go_to_stop.reform(|_| Some(0)));
    let toured = tour.map(|stop| TOUR[stop].0);
    let shown = toured.map_or(arrangement, |pane| arrangement.with(pane, true));

    let is_debugging = shown.layout == Layout::Debugging;
    let layout = if shown.layout == Layout::Overview { "" } else { shown.layout.name() };
    let splitter =
        |pane, is_before, is_stacked| html! { <Splitter {pane} {is_before} {is_stacked} {layout} /> };

    let is_current =
        seconds_running.is_none() && matches!(bench.progress.phase, Phase::Running | Phase::Done);
    let result = match bench.progress.verdict().filter(|_| is_current) {
        None => "Result".to_owned(),
        Some(verdict)
            if let Some(cycles) = verdict.cycles
                && verdict.is_correct() =>
        {
            format!("✓ {}", bench.timebase().amount(cycles as f64))
        }
        Some(verdict) if verdict.outcome.is_failure() => format!("✕ {}", verdict.title()),
        Some(_) => "Timed".to_owned(),
    };
    let is_recording = bench.progress.is_recording();
    let is_stale = bench.progress.is_unbuilt() || !is_current;
    let placeholder = if is_recording {
        "Recording the trace…"
    } else {
        "The trace appears here once the program has run."
    };
    html! {
        <ContextProvider<Inspection> context={view}>
            <main class="workbench" hidden={is_hidden} data-pane={*phone_pane} data-layout={shown.layout.name()} data-folded={shown.hidden_names()} data-tour={toured.map(Pane::name)}>
                if *is_welcoming { {welcome(&bench, &ui::sets(&is_welcoming, false), start_tour)} }
                {tour.map(|stop| tour_stop(stop, &go_to_stop))}
                if let Some(banner) = &bench.banner {
                    <div class="strip warning" role="alert">
                        <span>{ui::prose(&ui::sentence(&banner.text))}</span>
                        {ui::sign_button("×", "Dismiss", bench.click(Action::Tell(None)))}
                    </div>
                }
                <div class="panes">
                    <section class="task-pane" aria-label="Task" tabindex="0"><SidePane /></section>
                    {splitter("task", false, false)}
                    <div class="work">
                        <div class="upper">
                            <section class="editor-pane" aria-label="Editor"><Toolbar {on_stop} /><EditorPane /><Console /></section>
                            {splitter("verdict", true, is_debugging)}
                            <section class="verdict-pane" aria-label="Verdict" tabindex="0"><VerdictPane {seconds_running} /></section>
                        </div>
                        {splitter("profiler", true, !is_debugging)}
                        <section class="profiler" aria-label="Profiler" aria-busy={is_recording.to_string()}>
                            <Profiler run_picker={Some(html! { <RunPicker /> })} {placeholder} {is_stale} splitter={Some(splitter("details", true, is_debugging))} />
                        </section>
                    </div>
                </div>
                <div class="layout-bar">
                    {layout::controls(&commands, shown, &arrange)}
                    <span class="spacer" />
                    if shown.shows(Pane::Editor) { {gutter_legend(&bench)} }
                </div>
                <div class="tabs pane-tabs" role="tablist">
                    {for [("task", "Task"), ("code", "Code"), ("result", &result), ("profile", "Profile")].map(pane_tab)}
                </div>
            </main>
            <DropTarget />
        </ContextProvider<Inspection>>
    }
}
