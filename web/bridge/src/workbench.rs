//! The workbench, as the other pages know it.

use cyclelab_catalog::CATALOG;
use cyclelab_formats::Project;
use cyclelab_machine::Task;
use cyclelab_source::File;
use cyclelab_ui::Shared;
use js_sys::{Function, Uint8Array};
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::{Request, Scene, decode, encode};

/// The workbench's latest scene, and the way to ask things of it.
#[derive(Clone, PartialEq, Properties)]
pub struct Workbench {
    pub scene: Shared<Scene>,
    /// Sends a request. Any request also closes the dialog.
    pub requests: Callback<Request>,
}

#[hook]
pub fn use_workbench() -> Workbench {
    use_context().expect("the pages' module provides it")
}

impl Workbench {
    /// Takes an encoded scene, and the function that receives encoded requests. It gives `None` if the scene is
    /// from another version of the site.
    pub fn connect(scene: &[u8], on_request: Function) -> Option<Self> {
        let send =
            move |request| _ = on_request.call1(&JsValue::NULL, &Uint8Array::from(&encode(&request)[..]));
        Some(Self { scene: Shared::new(decode(scene)?), requests: send.into() })
    }

    /// An event handler that makes a request.
    pub fn on<E: 'static>(&self, request: Request) -> Callback<E> {
        self.requests.reform(move |_| request.clone())
    }

    /// The open draft's task.
    pub fn task(&self) -> &'static Task {
        CATALOG.nearest_task(&self.scene.setup)
    }

    /// A project of `program`, for the open draft's task and settings.
    pub fn project_of(&self, program: File) -> Project {
        let files = std::iter::once(program).chain(self.scene.task_file.clone());
        Project::new(self.scene.setup.clone(), files.collect())
    }

    /// Whether the history has kept the project of this run, so that it can be opened.
    pub fn has_copy_of(&self, run_id: &String) -> bool {
        !self.scene.bare_runs.contains(run_id)
    }
}
