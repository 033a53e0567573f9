//! Python in its sandbox: the Rust side of `web/js/python`.

use cyclelab_python::{Output, Request};
use cyclelab_run::RunError;
use cyclelab_source::Place;
use gloo::timers::future::TimeoutFuture;
use js_sys::{Array, Promise, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::Callback;

const FOLDER: &str = "/solution";
/// How long an outdated build may go on. Restarting Python costs more than this.
const PATIENCE_MS: u32 = 1500;
const POLL_MS: u32 = 10;

#[wasm_bindgen(raw_module = "./sandbox.js")]
extern "C" {
    #[derive(Clone)]
    type Sandbox;

    #[wasm_bindgen(thread_local_v2, js_name = builder)]
    static BUILDER: Sandbox;
    #[wasm_bindgen(constructor)]
    fn new() -> Sandbox;
    #[wasm_bindgen(method)]
    fn run(this: &Sandbox, request: &str, files: Array, on_status: JsValue, on_output: JsValue) -> Promise;
    #[wasm_bindgen(method)]
    fn stop(this: &Sandbox);
    #[wasm_bindgen(method)]
    fn abandon(this: &Sandbox);
    #[wasm_bindgen(method, getter)]
    fn turn(this: &Sandbox) -> u32;
    #[wasm_bindgen(method, getter, js_name = isBuilding)]
    fn is_building(this: &Sandbox) -> bool;
    #[wasm_bindgen(method, getter)]
    fn places(this: &Sandbox) -> String;
}

/// What the sandbox gives for a run. The bytes stay in JavaScript until their size has been checked.
#[derive(Deserialize)]
struct Results {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    report: Uint8Array,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    program: Uint8Array,
}

/// News of a build that is under way.
pub enum News {
    Status(String),
    Printed(String),
}

/// An interpreter that starts on first use and then stays warm. It does one build at a time, and a
/// later one ends an earlier.
#[derive(Clone)]
pub struct Python {
    sandbox: Sandbox,
}

thread_local!(static SECOND: Sandbox = Sandbox::new());

impl Python {
    /// The interpreter that builds the open draft. All of the page's modules share it, so a sweep finds it warm.
    pub fn builder() -> Self {
        Self { sandbox: BUILDER.with(Sandbox::clone) }
    }

    /// This module's own interpreter, for work that no verdict waits for, such as finding each slot's line.
    pub fn second() -> Self {
        Self { sandbox: SECOND.with(Sandbox::clone) }
    }

    /// One more interpreter, for a sweep. It takes memory until it is discarded.
    pub fn extra() -> Self {
        Self { sandbox: Sandbox::new() }
    }

    /// Ends the interpreter, even if it is idle. It starts afresh if it is used again.
    pub fn discard(&self) {
        self.take_turn();
        self.sandbox.stop();
    }

    /// Whether the person's code is running now, rather than waiting for Python to load.
    pub fn is_building(&self) -> bool {
        self.sandbox.is_building()
    }

    /// Where the code that is running was a moment ago, the innermost call first.
    pub fn places(&self) -> Vec<Place> {
        if self.is_building() { cyclelab_python::read_places(&self.sandbox.places()) } else { Vec::new() }
    }

    /// Ends the build that is running or waiting. An idle interpreter stays warm.
    pub fn stop(&self) {
        self.take_turn();
        self.interrupt();
    }

    /// Like [`Self::stop`], but a running build gets a moment to finish, which keeps Python warm.
    pub fn stop_soon(&self) {
        let (python, turn) = (self.clone(), self.take_turn());
        spawn_local(async move { _ = python.make_way(turn).await });
    }

    /// Outdates every build so far, so that one which has not begun never will.
    fn take_turn(&self) -> u32 {
        self.sandbox.abandon();
        self.sandbox.turn()
    }

    fn interrupt(&self) {
        if self.sandbox.is_building() {
            self.sandbox.stop();
        }
    }

    async fn make_way(&self, turn: u32) -> Result<(), RunError> {
        for _ in 0..PATIENCE_MS / POLL_MS {
            if self.sandbox.is_building() && self.sandbox.turn() == turn {
                TimeoutFuture::new(POLL_MS).await;
            }
        }
        (self.sandbox.turn() == turn).then(|| self.interrupt()).ok_or(RunError::Stopped)
    }

    /// Runs a request on its own files.
    pub async fn run_solution(
        &self,
        request: Request<'_>,
        on_news: Callback<News>,
    ) -> Result<Output, RunError> {
        let size = request.files.iter().map(|file| file.bytes().len() as u64).sum();
        cyclelab_python::check_source_bytes(size).map_err(|error| RunError::Failed(error.message))?;
        let files =
            request.files.iter().map(|file| (file.name.as_str(), Uint8Array::from(file.bytes()).into()));
        self.run(request, files.collect(), on_news).await
    }

    /// Runs a request on `files`, each of which is a name and a `Uint8Array`.
    pub async fn run(
        &self,
        mut request: Request<'_>,
        files: Vec<(&str, JsValue)>,
        on_news: Callback<News>,
    ) -> Result<Output, RunError> {
        FOLDER.clone_into(&mut request.folder);
        self.make_way(self.take_turn()).await?;
        let files = files.iter().map(|(name, bytes)| Array::of2(&(*name).into(), bytes));
        let tell = |news: fn(String) -> News| {
            let on_news = on_news.clone();
            Closure::<dyn Fn(String)>::new(move |text| on_news.emit(news(text))).into_js_value()
        };
        let running =
            self.sandbox.run(&request.to_json(), files.collect(), tell(News::Status), tell(News::Printed));
        let Results { report, program } =
            match JsFuture::from(running).await.map_err(|cause| cause.as_string()) {
                Ok(results) => {
                    serde_wasm_bindgen::from_value(results).expect("the sandbox has checked their types")
                }
                Err(Some(cause)) => return Err(RunError::Failed(super::explain_failure(cause).await)),
                Err(None) => return Err(RunError::Stopped),
            };

        let text = |bytes: Uint8Array| {
            cyclelab_source::check_program_bytes("the program, as JSON,", bytes.length().into())
                .map_err(|error| RunError::Failed(error.message))?;
            Ok(String::from_utf8(bytes.to_vec()).unwrap_or_default().into())
        };
        let output = Output { report: text(report)?, program: text(program)? };
        // A report with lines is long, and this thread should not spend time on reading it.
        if !request.wants_lines && output.read_report().is_out_of_memory() {
            self.sandbox.stop();
        }
        Ok(output)
    }
}
