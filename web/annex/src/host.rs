//! The app, as the annex knows it.

use cyclelab_kit::bridge::{Request, Scene};
use cyclelab_tasks::{TASKS, Task};
use yew::prelude::*;

use crate::ui::Shared;

#[derive(Clone, PartialEq, Properties)]
pub struct Host {
    pub scene: Shared<Scene>,
    /// Any request also closes the dialog.
    pub requests: Callback<Request>,
}

#[hook]
pub fn use_host() -> Host {
    use_context().expect("the annex provides it")
}

impl Host {
    /// An event handler that makes a request.
    pub fn on<E: 'static>(&self, request: Request) -> Callback<E> {
        self.requests.reform(move |_| request.clone())
    }

    /// That of the open draft.
    pub fn task(&self) -> &'static Task {
        cyclelab_tasks::find(&self.scene.setup.task).unwrap_or(TASKS[0])
    }

    pub fn has_copy_of(&self, run_id: &String) -> bool {
        !self.scene.bare_runs.contains(run_id)
    }
}
