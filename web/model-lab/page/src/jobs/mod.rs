//! Work that the person starts and can stop. One job runs at a time, and the frame shows its news.

mod download;
pub mod opening;
pub mod pipeline;

use std::rc::Rc;

use cyclelab_platform::python::Python;
use cyclelab_platform::storage::Error;
use cyclelab_run::RunError;
pub use download::bundled;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::engine::Kept;
use crate::state::{Action, Lab};
use crate::{engine, storage};

pub type Done<T = ()> = Result<T, RunError>;

pub fn start<Job: Future<Output = Done> + 'static>(lab: &Lab, status: &str, job: impl FnOnce(Lab) -> Job) {
    if lab.is_busy() {
        return lab
            .dispatch(Action::Fail(Some("the lab is busy. Wait, or press Stop, and try again".to_owned())));
    }
    lab.dispatch(Action::Begin(status.to_owned()));
    let (lab, job) = (lab.clone(), job(lab.clone()));
    spawn_local(async move {
        let failure = if let Err(RunError::Failed(cause)) = job.await { Some(cause) } else { None };
        lab.dispatch(Action::End(failure));
    });
}

/// An event handler that starts a job. Each event gets its own copy of what the job captures.
pub fn on<E, Job: Future<Output = Done> + 'static>(
    lab: &Lab,
    status: &'static str,
    job: impl FnOnce(Lab) -> Job + Clone + 'static,
) -> Callback<E> {
    let lab = lab.clone();
    Callback::from(move |_| start(&lab, status, job.clone()))
}

pub fn stop(lab: &Lab) {
    engine::worker().stop();
    Python::second().stop();
    download::stop();
    lab.dispatch(Action::Restart);
}

/// What the store refuses stays in the tab, with a warning.
pub fn stored<T>(lab: &Lab, result: Result<T, Error>) -> Option<T> {
    if let Err(Error::Store(cause)) = &result {
        lab.dispatch(Action::SetUnsaved(Some(cause.clone())));
    }
    result.ok()
}

/// Takes in what is stored, by this tab or by another.
pub async fn load(lab: Lab) {
    let (kept, samples, unreadable) = stored(&lab, storage::load().await).unwrap_or_default();
    lab.dispatch(Action::Load(kept, samples));
    if unreadable.is_some() && !lab.is_loaded {
        lab.dispatch(Action::Fail(unreadable));
    }
}

/// Shows a new version at once, and then stores it.
async fn keep(lab: &Lab, kept: Kept) {
    lab.dispatch(Action::Add(Rc::new(kept.clone())));
    if let Some(file) = stored(lab, storage::save_version(&kept).await) {
        lab.dispatch(Action::SetFile(kept.version.id, file));
    }
}
