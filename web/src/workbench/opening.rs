//! What comes in from outside: links, and files that are dropped or picked. Each opens as a new draft.

use cyclelab_formats::Project;
use cyclelab_source::{File, decode_text};
use cyclelab_tasks::Setup;
use cyclelab_trace::chrome;
use cyclelab_vliw::limits;
use cyclelab_worker::calls;
use js_sys::Promise;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::state::{Action, Bench};
use super::use_bench_context;
use crate::browser::files::{Picked, dropped_files};
use crate::browser::worker::Worker;
use crate::profiler::{self, Inspection, Recording, use_inspection};
use crate::route::{self, Route};
use crate::ui::{Shared, use_listener};

#[hook]
pub fn use_links(bench: &Bench, route: &Route) {
    let dispatcher = bench.dispatcher();
    use_effect_with((bench.is_loaded, route.clone()), move |subject| {
        let (true, Route::Link(link)) = subject.clone() else { return };
        spawn_local(async move {
            let decoded = async { Worker::default().call(calls::decode_link(link)).await? }.await;
            dispatcher.dispatch(Action::Tell(decoded.as_ref().err().cloned()));
            if let Ok(project) = decoded {
                dispatcher.dispatch(Action::Create {
                    name: "From a link".to_owned(),
                    project,
                    is_trusted: false,
                });
                route::forget_link();
            }
        });
    });
}

/// `files` is a promise from [`crate::browser::files`].
pub fn open_files(bench: &Bench, view: &Inspection, files: Promise) {
    let (bench, view) = (bench.clone(), view.clone());
    spawn_local(async move {
        let opened = async { open(&bench, &view, Picked::list(files).await?).await }.await;
        bench.dispatch(Action::Tell(opened.err()));
    });
}

async fn open(bench: &Bench, view: &Inspection, files: Vec<Picked>) -> Result<(), String> {
    for picked in files {
        if is_trace(&picked).await? {
            chrome::check_size(&picked.path, picked.size()).map_err(|error| error.message)?;
            let recording =
                Recording::import(picked.path.clone(), picked.read(chrome::MOST_BYTES).await?).await?;
            view.dispatch(profiler::Action::Show(Some(Shared::new(recording))));
            view.dispatch(profiler::Action::Open(profiler::Panel::Summary));
            continue;
        }
        limits::check_program_bytes(&picked.path, picked.size()).map_err(|error| error.message)?;
        let name = File::safe_name(picked.path.rsplit('/').next().unwrap_or_default());
        let file = File::program(&name, picked.read(limits::PROGRAM_BYTES).await?);
        file.text()
            .ok_or_else(|| format!("{name} is not a text file. A program is bundle text, JSON or Python"))?;
        bench.dispatch(Action::Create {
            name,
            project: Project::new(Setup::new(bench.task().id), vec![file]),
            is_trusted: true,
        });
    }
    Ok(())
}

/// Programs and traces are both JSON, so they are told apart by how they begin.
async fn is_trace(picked: &Picked) -> Result<bool, String> {
    let start = decode_text(picked.read(4096).await?).unwrap_or_default().to_ascii_lowercase();
    let has = |keys: &[&str]| keys.iter().any(|key| start.contains(&format!("\"{key}\"")));
    let is_json = start.trim_start().starts_with(['[', '{']);
    let is_named_so = picked.path.to_ascii_lowercase().contains("trace")
        && picked.path.to_ascii_lowercase().contains(".json");
    Ok((is_json && has(&["ph", "traceevents"]))
        || (is_named_so && !has(&["alu", "valu", "load", "instrs", "scratch_map"])))
}

#[component]
pub fn DropTarget() -> Html {
    let (bench, view, is_over) = (use_bench_context(), use_inspection(), use_state_eq(|| false));
    let has_files = |event: &DragEvent| {
        event.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    let [over, leave, drop] = [(); 3].map(|()| is_over.setter());
    use_listener(
        "dragover",
        Callback::from(move |event: DragEvent| {
            if has_files(&event).is_some() {
                event.prevent_default();
                over.set(true);
            }
        }),
    );
    use_listener(
        "dragleave",
        Callback::from(move |event: DragEvent| {
            _ = event.related_target().is_none().then(|| leave.set(false))
        }),
    );
    use_listener(
        "drop",
        Callback::from(move |event: DragEvent| {
            drop.set(false);
            if let Some(transfer) = has_files(&event) {
                event.prevent_default();
                route::go_to_workbench();
                open_files(&bench, &view, dropped_files(&transfer));
            }
        }),
    );
    html! { if *is_over { <div class="drop-hint">{"Drop a program or a trace"}</div> } }
}
