//! The bar above the editor: the files, and what can be done with the program.

use cyclelab_formats::Project;
use cyclelab_source::{File, Language};
use cyclelab_worker::{Form, Job, calls};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::opening::open_files;
use super::share::Share;
use super::state::{Action, Bench, Phase, Saving};
use super::use_bench_context;
use crate::browser::files::{chosen_files, download};
use crate::browser::worker::Worker;
use crate::profiler::use_inspection;
use crate::ui::{self, Menu, use_listener};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub on_stop: Callback<MouseEvent>,
}

/// A callback that converts the program, and hands the new file to `then`.
fn convert(bench: &Bench, form: Form, then: fn(&Bench, File)) -> Callback<MouseEvent> {
    let bench = bench.clone();
    Callback::from(move |_| {
        let bench = bench.clone();
        spawn_local(async move {
            let entry = &bench.project().entry().name;
            let stem = entry.rsplit_once('.').map_or(entry.as_str(), |(stem, _)| stem);
            let name = match form {
                Form::BundleText => format!("{stem}.vliw"),
                Form::Json => format!("{stem}.json"),
            };
            let converted =
                Worker::default().call(calls::convert(Job { project: bench.project().clone() }, form)).await;
            match converted
                .map_err(String::from)
                .and_then(|text| text.map_err(|error| format!("the program must build first: {error}")))
            {
                Ok(text) => then(&bench, File::from_text(name, text)),
                Err(cause) => bench.dispatch(Action::Tell(Some(cause))),
            }
        });
    })
}

fn save(_: &Bench, file: File) {
    download(&file.name, file.bytes());
}

fn open_as_draft(bench: &Bench, file: File) {
    let (name, setup) = (file.name.clone(), bench.project().setup.clone());
    bench.dispatch(Action::Create { name, project: Project::new(setup, vec![file]), is_trusted: true });
}

#[component]
pub fn Toolbar(props: &Props) -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let (is_sharing, picker) = (use_state_eq(|| false), use_node_ref());
    let dispatcher = bench.dispatcher();
    use_listener(
        "keydown",
        Callback::from(move |event: KeyboardEvent| {
            // Saving is automatic, so the habit of Ctrl+S is taken to mean Run too.
            if (event.ctrl_key() || event.meta_key()) && matches!(event.key().as_str(), "Enter" | "s") {
                event.prevent_default();
                dispatcher.dispatch(Action::Run);
            }
        }),
    );

    let on_pick = {
        let bench = bench.clone();
        move |event: Event| open_files(&bench, &view, chosen_files(&event.target_unchecked_into()))
    };
    let pick = {
        let picker = picker.clone();
        move |_| _ = picker.cast::<HtmlElement>().map(|picker| picker.click())
    };
    let save_file = {
        let bench = bench.clone();
        Callback::from(move |_| save(&bench, bench.file().clone()))
    };
    let [open_share, close_share] = [(); 2].map(|()| is_sharing.setter());
    let file_tab = |(index, file): (usize, &File)| {
        ui::tab(&file.name, index == bench.shown_file, bench.click(Action::ShowFile(index)))
    };
    let is_text = bench.project().language() == Language::BundleText;
    html! {
        <>
            <div class="bar editor-bar">
                <div class="tabs file-tabs" role="tablist">{for bench.project().files.iter().enumerate().map(file_tab)}</div>
                <span class="muted save-state">
                    {match bench.saving { Saving::Pending => "Saving", Saving::Saved => "Saved", Saving::Failed(_) => "" }}
                </span>
                <Menu title="File">
                    {ui::button("Open a program or a trace…", "", pick.into())}
                    if !is_text { {ui::button("Convert to bundle text", "", convert(&bench, Form::BundleText, open_as_draft))} }
                    <hr />
                    {ui::button("Download this file", "", save_file.clone())}
                    if !is_text { {ui::button("Download as bundle text", "", convert(&bench, Form::BundleText, save))} }
                    {ui::button("Download as JSON", "", convert(&bench, Form::Json, save))}
                </Menu>
                {ui::button("Share", "", Callback::from(move |_| open_share.set(true)))}
                <button class="stop" disabled={bench.phase != Phase::Running} onclick={&props.on_stop}>{"Stop"}</button>
                <button class="primary" title="Run (Ctrl+Enter)" onclick={bench.click(Action::Run)}>{"Run"}</button>
                <input ref={picker} type="file" multiple=true hidden=true aria-label="Open files" onchange={on_pick} />
            </div>
            if let Saving::Failed(cause) = &bench.saving {
                <div class="strip warning" role="alert">
                    <span>{"This draft is not saved: "}{cause}{"."}</span>
                    {ui::button("Download it", "", save_file)}
                </div>
            }
            if *is_sharing { <Share on_close={move |()| close_share.set(false)} /> }
        </>
    }
}
