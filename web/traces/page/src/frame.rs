//! The whole page: the bar that chooses a trace and a chip, the timeline, and the tabs beneath it.

use cyclelab_platform::files::chosen_files;
use cyclelab_platform::route::{Route, use_route};
use cyclelab_platform::theme::Theme;
use cyclelab_profiler::{self as profiler, Colouring, Inspection, Movement, Panel, Profiler};
use cyclelab_torch_trace::{Report, chip_names};
use cyclelab_ui::{self as ui, Shared, Splitter, use_store};
use js_sys::Promise;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::compare::Compare;
use crate::findings::findings;
use crate::opening::{choose_chip, open_files};
use crate::state::{Action, OpenTrace, Page, Tab};
use crate::summary::summary;
use crate::table::ReportTable;
use crate::welcome::welcome;

/// What the workbench tells the page.
#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    /// The site's theme, in which the timeline is drawn.
    pub theme: Theme,
    /// The files of the last drop.
    pub dropped: Option<Shared<Promise>>,
}

/// The Traces page. It is hidden while another page is the route.
#[component]
pub fn Traces(props: &Props) -> Html {
    let page: Page = use_store();
    let view: Inspection = use_store();
    let route = use_route();
    let picker = use_node_ref();

    let dispatcher = page.dispatcher();
    use_effect_with(props.dropped.clone(), move |dropped| {
        if let Some(files) = dropped.as_deref().cloned() {
            spawn_local(open_files(dispatcher, files));
        }
    });
    let (shown, viewer) = (page.shown().cloned(), view.clone());
    use_effect_with(page.shown().map(|trace| trace.recording.clone()), move |_| {
        show(&viewer, shown.as_ref());
    });

    let dispatcher = page.dispatcher();
    let on_pick = move |event: Event| {
        spawn_local(open_files(dispatcher.clone(), chosen_files(&event.target_unchecked_into())));
    };
    let pick = {
        let picker = picker.clone();
        Callback::from(move |_| _ = picker.cast::<HtmlElement>().map(|picker| picker.click()))
    };
    let body = match page.shown() {
        // The viewer learns of a trace just after the page does, and until then has the last one's spans.
        Some(trace) if view.recording.as_ref() == Some(&trace.recording) => {
            workspace(&page, &view, trace, &pick)
        }
        Some(_) => html! {},
        None => welcome(&page, &pick),
    };
    html! {
        <ContextProvider<Theme> context={props.theme}>
        <ContextProvider<Inspection> context={view}>
            <main class="page traces" hidden={route != Route::Traces}>
                <input ref={picker} type="file" multiple=true hidden=true aria-label="Open traces" onchange={on_pick} />
                {page.shown().map(|trace| bar(&page, trace, &pick))}
                {news(&page)}
                {body}
            </main>
        </ContextProvider<Inspection>>
        </ContextProvider<Theme>>
    }
}

/// Puts a trace in the viewer. If compiling takes up most of it, the view starts on one step.
fn show(view: &Inspection, trace: Option<&OpenTrace>) {
    view.dispatch(profiler::Action::SetOwner(
        trace.map(|it| it.name.clone()).unwrap_or_default(),
        Vec::new(),
    ));
    let Some(OpenTrace { recording, report, .. }) = trace else { return };
    let step = report.steps.as_ref().map(|steps| recording.trace.span(steps.span).time());
    let range = step.filter(|_| report.compile_time > report.duration).unwrap_or(0..u32::MAX);
    view.dispatch(profiler::Action::Show(Some(recording.clone())));
    view.dispatch(profiler::Action::Colour(Colouring::Operation));
    view.dispatch(profiler::Action::Open(Panel::Summary));
    view.dispatch(profiler::Action::Move(Movement::Fit(range)));
}

fn bar(page: &Page, trace: &OpenTrace, pick: &Callback<MouseEvent>) -> Html {
    let mut names = Vec::from_iter(page.traces.iter().map(|trace| (trace.name.clone(), trace.name.clone())));
    names.sort();
    let own_chip =
        trace.report.roofs.as_ref().and_then(|roofs| roofs.chip.as_ref()).filter(|_| trace.chip.is_none());
    let own = own_chip.map_or("From the trace".to_owned(), |chip| format!("{chip}, from the trace"));
    let chips = chip_names().into_iter().map(|name| (name.to_owned(), name.to_owned()));
    let chips = std::iter::once((String::new(), own)).chain(chips).collect();
    let (dispatcher, worker) = (page.dispatcher(), trace.worker.clone());
    let on_chip = Callback::from(move |chip: String| {
        spawn_local(choose_chip(dispatcher.clone(), worker.clone(), (!chip.is_empty()).then_some(chip)));
    });
    html! {
        <div class="traces-bar controls">
            if names.len() > 1 {
                {ui::select("Trace", names, &trace.name, page.on(Action::Show))}
            } else {
                <h1 title={trace.name.clone()}>{&trace.name}</h1>
            }
            {ui::sign_button("×", "Close this trace", page.click(Action::Close))}
            <span class="spacer" />
            <label><span class="muted">{"Roofs"}</span>{ui::select("Roofs", chips, trace.chip.as_deref().unwrap_or_default(), on_chip)}</label>
            {ui::button("Open…", "", pick.clone())}
        </div>
    }
}

/// What has gone wrong, and what is being read.
fn news(page: &Page) -> Html {
    let reading = page.reading.clone();
    let stop = Callback::from(move |_| reading.iter().for_each(|it| it.worker.stop()));
    html! {
        <>
            if !page.failures.is_empty() {
                <div class="strip warning" role="alert">
                    <div>{for page.failures.iter().map(|cause| html! { <div>{ui::prose(&ui::sentence(cause))}</div> })}</div>
                    {ui::sign_button("×", "Dismiss", page.click(Action::ClearFailures))}
                </div>
            }
            if let Some(reading) = page.reading.last() {
                <div class="activity late" role="status"><span>{"Reading "}{&reading.name}{"…"}</span>{ui::button("Stop", "stop", stop)}</div>
            }
        </>
    }
}

fn workspace(page: &Page, view: &Inspection, trace: &OpenTrace, pick: &Callback<MouseEvent>) -> Html {
    let tabs = [
        (Tab::Findings, "Findings"),
        (Tab::Rooflines, "Rooflines"),
        (Tab::Host, "Host calls"),
        (Tab::Kernels, "Kernels"),
        (Tab::Compare, "Compare"),
    ];
    let is_offered = |tab: Tab| tab != Tab::Kernels || trace.report.is_on_device;
    let shown = Some(page.tab).filter(|&tab| is_offered(tab)).unwrap_or_default();
    let tabs = tabs.into_iter().filter(|&(tab, _)| is_offered(tab));
    let panel = match shown {
        Tab::Findings => findings(view, trace),
        Tab::Compare => html! { <Compare page={page.clone()} pick={pick.clone()} /> },
        Tab::Rooflines | Tab::Host | Tab::Kernels => {
            let caption = caption(shown, &trace.report);
            html! { <ReportTable key={shown as usize} trace={trace.clone()} tab={shown} {caption} /> }
        }
    };
    html! {
        <>
            <section class="profiler" aria-label="Trace viewer">
                <Profiler run_picker={None::<Html>} placeholder="" is_stale=false summary={Some(summary(view, trace))} />
            </section>
            <Splitter pane="trace" is_stacked=true />
            <section class="report" aria-label="Report">
                <div class="bar tabs" role="tablist">{for tabs.map(|(tab, title)| ui::tab(title, tab == shown, page.click(Action::Open(tab))))}</div>
                <div class="panel" role="tabpanel" tabindex="0">{panel}</div>
            </section>
        </>
    }
}

/// What the table of a tab holds.
fn caption(tab: Tab, report: &Report) -> String {
    let place =
        if report.is_on_device { "the time of its kernels and copies" } else { "its time on the host" };
    match (tab, &report.roofs) {
        (Tab::Host, _) => {
            "Time on the host, as `key_averages()` has it. Self time leaves out the calls nested in each."
                .to_owned()
        }
        (Tab::Kernels, _) => "Time on the device, by the name of each kernel or copy.".to_owned(),
        (_, Some(roofs)) => {
            format!("Each operator with {place}, beside the least time modelled from {}.", roofs.title())
        }
        (_, None) => format!("Each operator with {place}."),
    }
}
