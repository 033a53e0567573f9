//! Runs steps, and keeps each result that the gate lets through as a version.

use std::rc::Rc;

use cyclelab_lab::{Outcome, Step};
use cyclelab_lab_worker::Topic;
use cyclelab_platform::python::{News, Python};
use cyclelab_platform::{new_id, now};
use cyclelab_python::Request;
use cyclelab_run::RunError;
use cyclelab_source::File;
use js_sys::Uint8Array;
use web_sys::Blob;

use super::opening::set_figures;
use super::{Done, keep, stored};
use crate::engine::{About, Kept, blob_of};
use crate::state::{Action, Applied, Lab};
use crate::storage;

/// It stops at the first step that fails or is rejected. Steps that became versions leave the list.
pub async fn run(lab: Lab) -> Done {
    let Some((current, mut about)) = lab.current().zip(lab.about()) else { return Ok(()) };
    let mut version = current.version.clone();
    lab.dispatch(Action::ClearApplied);
    let original = lab.find(&version.root);
    let mut number = lab.versions().map(|kept| kept.version.number).max().unwrap_or(0);
    for (key, step) in lab.steps.clone() {
        let (mut outcome, file) = apply(&lab, &about, &step).await?;
        match &version.figures {
            None => set_figures(&lab, &version, outcome.before.clone()).await,
            // One model has one time, however often it is measured.
            Some(known) if outcome.changed_nothing() && known.method() == outcome.before.method() => {
                outcome.before.seconds = known.seconds;
                outcome.after.seconds = known.seconds;
            }
            Some(_) => {}
        }
        let rejection = lab.gate.and_then(|points| outcome.rejection(points));
        let is_rejected = rejection.is_some();
        if !is_rejected {
            number += 1;
            if let Some(original) = original {
                number = stored(&lab, storage::reserve_number(original, number).await).unwrap_or(number);
            }
        }
        let verdict = rejection.map_or(Ok(number), Err);
        let applied = Applied { step: step.clone(), outcome: outcome.clone(), verdict };
        lab.dispatch(Action::AddApplied(Rc::new(applied)));
        if is_rejected {
            break;
        }
        version = version.followed_by(step, outcome, new_id(), number, now());
        about = about.moved_to(&version.id, &file);
        keep(&lab, Kept { version: version.clone(), file }).await;
        lab.dispatch(Action::SetStep(key, None));
    }
    Ok(())
}

pub async fn apply(lab: &Lab, about: &About, step: &Step) -> Done<(Outcome, Blob)> {
    let edit = match step {
        Step::Python { name, source } => {
            run_python(lab, about, File::from_text(name, source.as_str())).await?
        }
        _ => String::new(),
    };
    let (outcome, files) = about.ask(Topic::Apply(step.clone(), edit), lab.on(Action::Progress)).await?;
    Ok((outcome, blob_of(&files[0])?))
}

async fn run_python(lab: &Lab, about: &About, pass: File) -> Done<String> {
    let (((), graph), names) =
        (about.ask(Topic::Describe, lab.on(Action::Progress)).await?, Request::graph_files());
    let mut files = Vec::from_iter(names.iter().map(String::as_str).zip(graph));
    files.push((&pass.name, Uint8Array::from(pass.bytes()).into()));
    let on_news = lab.on(|news| match news {
        News::Status(status) => Action::Progress(status.replace("Building", "Running your pass")),
        News::Printed(text) => Action::Print(text),
    });
    let made = Python::second().run(Request::for_pass(std::slice::from_ref(&pass)), files, on_news).await?;
    made.edited_graph(&pass.name).map(str::to_owned).map_err(|error| RunError::Failed(error.with_hint()))
}
