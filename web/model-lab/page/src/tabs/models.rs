//! Where a model comes from, and those that this browser keeps.

use cyclelab_lab::library::{BUNDLED, Bundled};
use cyclelab_platform::files::chosen_files;
use cyclelab_platform::route;
use cyclelab_roofline::Unit;
use cyclelab_source::words::count;
use cyclelab_ui as ui;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{delete_button, job_button};
use crate::engine::Kept;
use crate::jobs::{self, opening};
use crate::state::{Action, Lab, use_lab};

/// A button that asks for files, and opens them.
#[derive(Properties, PartialEq)]
pub struct ChooserProps {
    pub title: &'static str,
}

#[component]
pub fn Chooser(props: &ChooserProps) -> Html {
    let (lab, input) = (use_lab(), use_node_ref());
    let (opener, picker) = (lab.clone(), input.clone());
    let onchange = move |event: Event| {
        let files = chosen_files(&event.target_unchecked_into());
        jobs::start(&opener, "Opening", |lab| opening::open_files(lab, files));
    };
    let choose = Callback::from(move |_| {
        picker.cast::<HtmlInputElement>().into_iter().for_each(|input| input.click());
    });
    html! { <>{job_button(&lab, props.title, "", choose)}<input ref={input} type="file" multiple=true hidden=true aria-label={props.title} {onchange} /></> }
}

pub fn open_button(lab: &Lab, model: Bundled, title: &str, class: &'static str) -> Html {
    job_button(lab, title, class, jobs::on(lab, "Opening", move |lab| opening::open_bundled(lab, model)))
}

#[component]
pub fn Models() -> Html {
    let (lab, name) = (use_lab(), use_node_ref());
    let card = |model: Bundled| html! { <li class="card"><h2>{model.title}</h2><p class="muted">{ui::prose(model.summary)}</p>{open_button(&lab, model, &format!("Open {}", model.id), "primary")}</li> };
    let (fetcher, field) = (lab.clone(), name.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = field.cast::<HtmlInputElement>().map(|input| input.value()).unwrap_or_default();
        jobs::start(&fetcher, "Asking Hugging Face", |lab| opening::open_from_hub(lab, typed));
    };
    let originals = Vec::from_iter(lab.kept.iter().rev().filter(|kept| kept.version.recipe.is_empty()));
    html! {
        <div class="sheet">
            <h1>{"Model lab"}</h1>
            <p class="muted">{"Take a PyTorch or ONNX model apart: see its graph, profile it, write a pass, quantise it and prune it. It all runs in this tab, and nothing is uploaded."}</p>
            <ul class="cards">
                {for BUNDLED.map(card)}
                <li class="card">
                    <h2>{"Your own"}</h2>
                    <p class="muted">{ui::prose("Drop a `.pt2` from `torch.export.save` anywhere, or an `.onnx` file with any external weights. ")}<a href="#/reference/pytorch">{"How to export one"}</a></p>
                    <Chooser title="Choose a model" />
                </li>
                <li class="card">
                    <h2>{"From Hugging Face"}</h2>
                    <p class="muted">{ui::prose("Any public model that has an ONNX file, such as `Xenova/all-MiniLM-L6-v2`, by name or address.")}</p>
                    <form class="controls" {onsubmit}>
                        <input ref={name} class="fill" required=true aria-label="Hugging Face name" placeholder="owner/name" spellcheck="false" autocapitalize="off" oninput={lab.on(|_| Action::Fail(None))} />
                        <button disabled={lab.is_busy()}>{"Download"}</button>
                    </form>
                </li>
            </ul>
            if !originals.is_empty() {
                <h2>{"In this browser"}</h2>
                {super::scrolling("Stored models", ui::table(&["Model", "Versions", "Stored", "Opened", "Action"], originals.into_iter().map(|kept| stored_row(&lab, kept)).collect()))}
            }
        </div>
    }
}

fn stored_row(lab: &Lab, original: &Kept) -> Html {
    let version = &original.version;
    let own = Vec::from_iter(lab.kept.iter().filter(|kept| kept.version.root == version.id));
    let newest = own.last().map_or(version, |kept| &kept.version).id.clone();
    let open = lab.on(move |_| {
        route::go_to("/lab/graph");
        Action::Show(newest.clone())
    });
    let question = format!("Delete {}, with its {}?", version.name, count(own.len(), "version"));
    let delete = delete_button(lab, version.id.clone(), question);
    let size = Unit::Bytes.text(own.iter().map(|kept| kept.file.size()).sum());
    let cells = [own.len().into(), size.into(), ui::ago(version.made_at).into(), delete];
    ui::row(ui::button(&version.name, "link", open), cells)
}
