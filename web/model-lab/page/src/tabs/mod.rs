//! The lab's tabs.

mod exercises;
mod fx_table;
mod graph;
mod models;
mod optimise;
mod outcome;
mod profile;
mod versions;

use cyclelab_ui as ui;
use yew::prelude::*;

use crate::jobs;
use crate::seen::Seen;
use crate::state::{Action, Lab};

pub const ALL: [(&str, &str); 6] = [
    ("models", "Models"),
    ("graph", "Graph"),
    ("profile", "Profile"),
    ("optimise", "Optimise"),
    ("versions", "Versions"),
    ("exercises", "Exercises"),
];

#[derive(Properties, PartialEq)]
struct Props {
    seen: Seen,
}

/// The exercises stay mounted, since they send the person to the other tabs for their answers.
pub fn tab(lab: &Lab, id: &str, rest: &str, seen: Option<Result<Seen, String>>) -> Html {
    let shown = match (id, seen.clone()) {
        ("exercises", _) => html! {},
        ("models", _) => html! { <models::Models /> },
        _ if lab.current().is_none() => {
            html! { <div class="empty"><p>{"No model is open. "}<a href="#/lab/models">{"Choose one"}</a>{", or drop a .pt2 or ONNX file here."}</p></div> }
        }
        ("optimise", _) => html! { <optimise::Optimise /> },
        ("versions", _) => html! { <versions::Versions /> },
        (_, None) => html! { <div class="empty late" role="status">{"Reading the model…"}</div> },
        (_, Some(Err(cause))) => {
            html! { <div class="empty">{ui::failure(&cause)}<p>{ui::button("Try again", "", lab.click(Action::Restart))}</p></div> }
        }
        ("profile", Some(Ok(seen))) => html! { <profile::ProfileTab {seen} /> },
        (_, Some(Ok(seen))) => {
            html! { <graph::GraphTab key={seen.about.subject.version.clone()} seen={seen.clone()} /> }
        }
    };
    html! {
        <>
            <exercises::Exercises path={(id == "exercises").then(|| rest.to_owned())} seen={seen.and_then(Result::ok)} />
            <>{shown}</>
        </>
    }
}

/// A button that starts a job, and so waits for the one that is running.
fn job_button(lab: &Lab, title: &str, class: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {class} disabled={lab.is_busy()} {onclick}>{title}</button> }
}

/// A button that deletes a version, or by its root a whole model, if the person agrees to `question`.
fn delete_button(lab: &Lab, id: String, question: String) -> Html {
    let delete = jobs::on(lab, "Deleting", move |lab| async move {
        if ui::confirm(&question) {
            jobs::opening::delete(&lab, &id).await;
        }
        Ok(())
    });
    job_button(lab, "Delete", "link", delete)
}

/// What a Python pass has printed.
fn printed(lab: &Lab) -> Html {
    html! { if !lab.printed.is_empty() { <pre class="printed" tabindex="0" role="log" aria-label="Printed">{&lab.printed}</pre> } }
}

/// A table that scrolls sideways on a narrow screen.
fn scrolling(label: &'static str, table: Html) -> Html {
    html! { <div class="scrolls" role="group" aria-label={label} tabindex="0">{table}</div> }
}
