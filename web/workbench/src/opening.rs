//! What comes in from outside: links, and files that are dropped or picked. Each opens as a draft.

use std::rc::Rc;

use cyclelab_formats::{Draft, FileKind, Opened, is_clutter};
use cyclelab_platform::files::{Picked, dropped_files};
use cyclelab_platform::route::{self, Route};
use cyclelab_platform::worker::{Worker, call_once};
use cyclelab_profiler::{self as profiler, Inspection, Recording, use_inspection};
use cyclelab_trace::chrome;
use cyclelab_ui::{Dispatcher, Shared, use_listener};
use cyclelab_worker::{Bytes, calls};
use js_sys::Promise;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::state::{Action, Bench, State, use_bench_context};
use crate::{loader, traces, transfer};

#[hook]
pub fn use_links(bench: &Bench, route: &Route) {
    let dispatcher = bench.dispatcher();
    use_effect_with((bench.is_loaded, route.clone()), move |subject| {
        let (true, Route::Link(link)) = subject.clone() else { return };
        spawn_local(open_link(dispatcher, link));
    });
}

pub async fn open_link(bench: Dispatcher<State>, link: String) {
    let decoded = call_once(calls::decode_link(link)).await;
    bench.dispatch(Action::Tell(decoded.as_ref().err().cloned()));
    if let Ok((project, annotations)) = decoded {
        bench.dispatch(Action::OpenLink(project, annotations));
        route::forget_link();
    }
}

/// `files` is a promise from [`cyclelab_platform::files`].
pub fn open_files(bench: &Bench, view: &Inspection, files: Promise) {
    let (bench, view) = (bench.clone(), view.clone());
    bench.dispatch(Action::Tell(None));
    spawn_local(async move {
        let opened = async {
            let picked = Picked::list(files.clone()).await?;
            let worker = Worker::default();
            let kind = match &picked[..] {
                [first, others @ ..]
                    if others.is_empty() || picked.iter().all(|it| traces::may_be(&it.path)) =>
                {
                    let start = first.read(FileKind::START_BYTES).await?.into();
                    worker.call(calls::kind_of(first.path.clone(), start)).await?
                }
                _ => FileKind::Program,
            };
            if traces::take(&bench, kind, &files) {
                return Ok(());
            }
            // What was dropped on the lab came here only in case it was a trace.
            if Route::current().is_lab() && kind != FileKind::Trace {
                loader::bring(&bench, "lab", &files);
                return Ok(());
            }
            route::go_to_workbench();
            match (kind, &picked[..]) {
                (FileKind::Export, [file]) => transfer::import(&bench, file).await,
                (FileKind::Trace, [file]) => open_trace(&view, file).await,
                _ => open(&bench, &worker, picked).await,
            }
        };
        if let Err(cause) = opened.await {
            route::go_to_workbench();
            bench.dispatch(Action::Tell(Some(cause)));
        }
    });
}

async fn open_trace(view: &Inspection, picked: &Picked) -> Result<(), String> {
    chrome::check_size(&picked.path, picked.size()).map_err(|error| error.message)?;
    let recording = Recording::import(picked.path.clone(), picked.read(chrome::MAX_BYTES).await?).await?;
    view.dispatch(view.for_owner(profiler::Action::Import(Shared::new(recording))));
    Ok(())
}

async fn open(bench: &Bench, worker: &Worker, mut files: Vec<Picked>) -> Result<(), String> {
    files.retain(|picked| !picked.path.split_once('/').is_some_and(|(_, inside)| is_clutter(inside)));
    // Sizes are refused before anything is read.
    let size = files.iter().map(Picked::size).sum();
    let is_python = files.iter().any(|picked| picked.path.to_ascii_lowercase().ends_with(".py"));
    if let Some(largest) = files.iter().max_by_key(|picked| picked.size()).filter(|_| is_python) {
        cyclelab_python::check_source_bytes(size)
            .map_err(|error| format!("{error}. The largest is {}", largest.path))?;
    }
    cyclelab_source::check_program_bytes(if let [only] = &files[..] { &only.path } else { "that" }, size)
        .map_err(|error| error.message)?;

    let mut brought = Vec::new();
    for picked in files {
        brought
            .push((picked.path.clone(), Bytes::from(picked.read(cyclelab_source::MAX_PROGRAM_BYTES).await?)));
    }
    match worker.call(calls::open(brought, bench.project().clone())).await?? {
        Opened::Extended(project) => bench
            .dispatch(Action::Extend(bench.revision, Rc::new(Draft { project, ..bench.draft().clone() }))),
        Opened::New(projects) => {
            projects.into_iter().for_each(|(name, project)| bench.dispatch(Action::OpenFile(name, project)));
        }
    }
    Ok(())
}

#[component]
pub fn DropTarget() -> Html {
    let (bench, view, is_over) = (use_bench_context(), use_inspection(), use_state_eq(|| false));
    let has_files = |event: &DragEvent| {
        event.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    let [over, leave, drop] = [(); 3].map(|()| is_over.setter());
    let on_over = move |event: DragEvent| {
        if has_files(&event).is_some() {
            event.prevent_default();
            over.set(true);
        }
    };
    let on_leave = move |event: DragEvent| _ = event.related_target().is_none().then(|| leave.set(false));
    use_listener("dragover", on_over.into());
    use_listener("dragleave", on_leave.into());
    let on_drop = Callback::from(move |event: DragEvent| {
        drop.set(false);
        if let Some(transfer) = has_files(&event) {
            event.prevent_default();
            let files = transfer.files().map(|files| js_sys::Array::from(&files)).unwrap_or_default();
            let may_be_traces = files.iter().all(|file| traces::may_be(&web_sys::File::from(file).name()));
            if may_be_traces || !crate::lab::take_drop(&bench, &transfer) {
                open_files(&bench, &view, dropped_files(&transfer));
            }
        }
    });
    traces::use_first_claim(on_drop.clone());
    use_listener("drop", on_drop);
    html! { if *is_over { <div class="drop-hint">{"Drop a program, a task, a solution’s folder or zip, a trace, an export, or a model"}</div> } }
}
