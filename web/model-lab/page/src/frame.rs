//! What is around every tab: the model, its sizes, and news of the job that is running.

use cyclelab_graph::{Dim, parse_size};
use cyclelab_lab_worker::ENGINE;
use cyclelab_platform::route::{Route, use_route};
use cyclelab_platform::theme::Theme;
use cyclelab_practice_page::journal_store::{JournalStore, use_journal_store_state};
use cyclelab_ui::{self as ui, Field, Shared, use_listener, use_store};
use js_sys::Promise;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::seen::use_seen;
use crate::state::{Action, Lab, use_lab};
use crate::{engine, jobs, storage, tabs};

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub theme: Theme,
    /// The files of the last drop.
    pub dropped: Option<Shared<Promise>>,
}

#[component]
pub fn Frame(props: &Props) -> Html {
    let (lab, journal_store): (Lab, _) = (use_store(), use_journal_store_state());
    let (loading, following, dropping) = (lab.clone(), lab.clone(), lab.clone());
    use_effect_with((), move |()| {
        engine::worker().warm_up(ENGINE);
        spawn_local(jobs::load(loading));
    });
    ui::use_single_clicks(".lab button:not(.zoom *, .profiler *)");
    let last_stamp = use_mut_ref(storage::stamp);
    let follow_other_tabs = move |_: Event| {
        if last_stamp.replace(storage::stamp()) != storage::stamp() {
            spawn_local(jobs::load(following.clone()));
        }
    };
    use_listener("storage", follow_other_tabs.into());
    use_effect_with(props.dropped.clone(), move |dropped| {
        if let Some(files) = dropped.as_deref().cloned() {
            jobs::start(&dropping, "Opening", |lab| jobs::opening::open_files(lab, files));
        }
    });
    html! {
        <ContextProvider<Lab> context={lab}>
        <ContextProvider<Theme> context={props.theme}>
        <ContextProvider<JournalStore> context={journal_store}>
            <Page />
        </ContextProvider<JournalStore>>
        </ContextProvider<Theme>>
        </ContextProvider<Lab>>
    }
}

#[component]
fn Page() -> Html {
    let (lab, route, last_path) = (use_lab(), use_route(), use_mut_ref(String::new));
    let seen = use_seen(lab.about());
    if let Route::Lab(path) = &route {
        last_path.replace(path.clone());
    }
    let path = last_path.borrow();
    let (tab, rest) = path.split_once('/').unwrap_or((&path, ""));
    let tab = match tab {
        _ if tabs::ALL.iter().any(|known| known.0 == tab) => tab,
        _ if lab.current().is_some() => "graph",
        _ => "models",
    };
    let link = |(id, title): (&str, &str)| html! { <a href={format!("#/lab/{id}")} aria-current={(id == tab).then_some("page")} onclick={lab.click(Action::Fail(None))}>{title}</a> };
    let sight = match &seen {
        Some(Ok(seen)) if !matches!(tab, "models" | "exercises") => Some(&seen.sight),
        _ => None,
    };
    let versions = lab.versions().map(|kept| (kept.version.id.clone(), kept.version.title())).collect();
    let stop = lab.clone();
    html! {
        <main class="page lab" hidden={!route.is_lab()}>
            <div class="lab-bar">
                <nav class="sections" aria-label="Model lab">{for tabs::ALL.map(link)}</nav>
                if let Some(kept) = lab.current() {
                    <div class="controls">
                        <strong title={kept.version.name.clone()}>{&kept.version.name}</strong>
                        {ui::select("Version", versions, &kept.version.id, lab.on(Action::Show))}
                        {for sight.iter().flat_map(|sight| &sight.outline.dims).filter(|dim| !dim.is_derived).take(8).map(|dim| dim_field(&lab, dim))}
                    </div>
                }
            </div>
            if let Some(cause) = &lab.failure {
                <div class="strip warning" role="alert">{failure(cause)}{ui::sign_button("×", "Dismiss", lab.click(Action::Fail(None)))}</div>
            }
            if let Some(cause) = &lab.unsaved {
                <div class="strip warning" role="alert">
                    <span>{"Versions are not being saved: "}{cause}{". They last until this tab closes, so "}<a href="#/lab/versions">{"download those that you need"}</a>{"."}</span>
                    {ui::sign_button("×", "Dismiss", lab.click(Action::SetUnsaved(None)))}
                </div>
            }
            {for sight.iter().flat_map(|sight| &sight.problems).map(|problem| html! { <div class="strip warning" role="status"><span>{ui::prose(&ui::sentence(problem))}</span></div> })}
            <div class="lab-tab" key="tab">if lab.is_loaded { {tabs::tab(&lab, tab, rest, seen.clone())} }</div>
            if let Some(activity) = &lab.activity {
                <div class="activity late" role="status"><span>{activity}{"…"}</span>{ui::button("Stop", "stop", Callback::from(move |_| jobs::stop(&stop)))}</div>
            }
        </main>
    }
}

/// A message. Any indented lines that it ends with are code to copy.
fn failure(cause: &str) -> Html {
    match cause.split_once(":\n    ") {
        Some((text, code)) => {
            html! { <div class="fill">{ui::prose(text)}{":"}<pre tabindex="0">{code.replace("\n    ", "\n")}</pre></div> }
        }
        None => html! { <span>{ui::prose(&ui::sentence(cause))}</span> },
    }
}

fn dim_field(lab: &Lab, dim: &Dim) -> Html {
    let own = dim.clone();
    let on_commit = lab.on(move |typed: String| match parse_size(&typed).and_then(|size| own.check(size)) {
        Err(cause) if !typed.trim().is_empty() => Action::Fail(Some(cause)),
        size => Action::Bind(own.name.clone(), size.ok()),
    });
    let value = if dim.is_bound { dim.size.to_string() } else { String::new() };
    let range = dim.range.map(|range| format!(". It was exported for sizes of {range}")).unwrap_or_default();
    html! {
        <label title={format!("Until it is bound, shapes show its name and costs assume the grey size{range}")}>
            <code>{&dim.name}</code><Field class="short" label={dim.name.clone()} {value} placeholder={dim.size.to_string()} {on_commit} />
        </label>
    }
}
