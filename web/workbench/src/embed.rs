//! The view that other sites may frame: the editor, the verdict and the timeline of the project in its link.
//!
//! It keeps its one draft in memory. It never opens the browser's store, nor the pages that use a name's token.

use cyclelab_formats::link::Annotations;
use cyclelab_platform::route::Route;
use cyclelab_platform::theme::{Theme, use_theme};
use cyclelab_platform::worker::{Worker, call_once};
use cyclelab_profiler::{Inspection, Profiler};
use cyclelab_source::Language;
use cyclelab_ui::{self as ui, use_answer, use_store};
use cyclelab_worker::calls;
use yew::prelude::*;

use crate::console::Console;
use crate::editor::EditorPane;
use crate::progress::Phase;
use crate::state::{Action, Bench, use_bench_context};
use crate::verdict::VerdictPane;
use crate::{elapsed, keys, runner, toolbar, viewing};

#[component]
pub fn Embed() -> Html {
    let (bench, (theme, _)): (Bench, _) = (use_store(), use_theme());
    keys::use_keys(&bench, &Route::Workbench);
    let dispatcher = bench.dispatcher();
    let failure = use_answer((), |()| async move {
        let opened = async {
            let Route::Link(link) = Route::current() else {
                return Err(
                    "this frame's address holds no program. Copy the whole snippet from Share".to_owned()
                );
            };
            let (project, annotations) = call_once(calls::decode_link(link)).await?;
            dispatcher.dispatch(Action::Load { drafts: Vec::new(), runs: Vec::new() });
            dispatcher.dispatch(Action::OpenLink(project, annotations));
            Ok(())
        };
        opened.await.err()
    });
    html! {
        <ContextProvider<Bench> context={bench.clone()}>
        <ContextProvider<Theme> context={theme}>
            if bench.is_loaded {
                <Panes />
            } else {
                <div class="empty">{failure.map_or_else(|| ui::note("Opening the program…"), |cause| ui::failure(&cause))}</div>
            }
        </ContextProvider<Theme>>
        </ContextProvider<Bench>>
    }
}

#[component]
fn Panes() -> Html {
    let (bench, view): (_, Inspection) = (use_bench_context(), use_store());
    let on_stop = runner::use_runner(&bench);
    viewing::use_viewing(&bench, &view);
    let seconds_running = elapsed::use_seconds_running(&bench);
    let project = bench.project();
    let is_stale =
        bench.progress.is_unbuilt() || !matches!(bench.progress.phase, Phase::Running | Phase::Done);
    html! {
        <ContextProvider<Inspection> context={view}>
            <main class="embed">
                <div class="bar">
                    <h1>{bench.task().title}</h1>
                    <span class="spacer" />
                    <OpenInSite />
                    <button class="stop" disabled={!bench.progress.can_stop()} onclick={on_stop}>{"Stop"}</button>
                    <button class="primary" title="Run (Ctrl+Enter)" onclick={bench.click(Action::Run)}>{"Run"}</button>
                </div>
                <section class="editor-pane" aria-label="Editor">
                    if project.language() != Language::BundleText || project.files.len() > 1 { {toolbar::file_tabs(&bench)} }
                    <EditorPane />
                    <Console />
                </section>
                <section class="verdict-pane" aria-label="Verdict" tabindex="0"><VerdictPane {seconds_running} /></section>
                <section class="embedded-profiler" aria-label="Profiler">
                    <Profiler run_picker={None} placeholder="The timeline appears here once the program has run." {is_stale} splitter={Some(html! {})} />
                </section>
            </main>
        </ContextProvider<Inspection>>
    }
}

/// The link to the whole site. It holds the program as the reader has edited it.
#[component]
fn OpenInSite() -> Html {
    let bench = use_bench_context();
    let worker = use_memo((), |()| Worker::default());
    let (project, markers) = (bench.project().clone(), bench.draft().markers.clone());
    let link = use_answer((bench.revision, project), |(_, project)| async move {
        let call = calls::encode_link(project, Annotations { range: None, markers });
        Some(worker.call(call).await.map_err(String::from).flatten())
    });
    match ui::use_last(link).as_deref() {
        None => html! {},
        Some(Ok(fragment)) => {
            html! { <a href={format!("./{fragment}")} target="_blank" rel="noopener">{"Open in cyclelab"}</a> }
        }
        Some(Err(cause)) => {
            html! { <span class="bad" title={ui::sentence(cause)}>{"Too large for a link"}</span> }
        }
    }
}
