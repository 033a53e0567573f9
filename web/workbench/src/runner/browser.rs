//! The runner's services as the browser gives them: three workers, two interpreters and a timer.

use cyclelab_platform::python::Python;
use cyclelab_platform::worker::Worker;
use cyclelab_profiler::{Origin, Recording};
use cyclelab_python::{Output, Request};
use cyclelab_run::{Job, Measured, RunError};
use cyclelab_ui::Dispatcher;
use cyclelab_worker::calls::Call;
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use super::revision::{Role, Services};
use crate::progress::Report;
use crate::state::{Action, State};

pub struct Browser {
    checker: Worker,
    profiler: Worker,
    values: Worker,
    dispatcher: Dispatcher<State>,
}

impl Browser {
    pub fn new(dispatcher: Dispatcher<State>) -> Self {
        let mut profiler = Worker::default();
        let recover = dispatcher.clone();
        profiler.on_crash = Callback::from(move |()| recover.dispatch(Action::Recover));
        Self { checker: Worker::default(), profiler, values: Worker::default(), dispatcher }
    }

    fn worker(&self, role: Role) -> &Worker {
        match role {
            Role::Checker => &self.checker,
            Role::Profiler => &self.profiler,
            Role::Values => &self.values,
        }
    }

    fn reporter<News: 'static>(&self, revision: u32, report: fn(News) -> Report) -> Callback<News> {
        let dispatcher = self.dispatcher.clone();
        Callback::from(move |news| dispatcher.dispatch(Action::Report(revision, report(news))))
    }
}

impl Services for Browser {
    fn dispatch(&self, action: Action) {
        self.dispatcher.dispatch(action);
    }

    async fn sleep(&self, milliseconds: u32) {
        TimeoutFuture::new(milliseconds).await;
    }

    async fn run_python(&self, request: Request<'_>, revision: u32) -> Result<Output, RunError> {
        // The search for lines has an interpreter of its own, so that the next verdict need not wait for it.
        if request.wants_lines {
            Python::second().run_solution(request, Callback::noop()).await
        } else {
            Python::builder().run_solution(request, self.reporter(revision, Report::from)).await
        }
    }

    async fn check(&self, role: Role, call: Call<Measured>, revision: u32) -> Result<Measured, RunError> {
        self.worker(role).call_with_progress(call, self.reporter(revision, Report::Percent)).await
    }

    fn begin(&self, call: Call<()>) {
        let worker = self.values.clone();
        // If the call fails, so does the check that follows it, which reports that.
        spawn_local(async move { _ = worker.call(call).await });
    }

    async fn record(&self, job: Job, is_correct: bool) -> Result<Option<Recording>, RunError> {
        Recording::record(&self.profiler, job, is_correct, "This run".to_owned(), Origin::Editor).await
    }

    fn warm_up(&self, role: Role, name: &str) {
        self.worker(role).warm_up(name);
    }

    fn try_to_free(&self, role: Role) -> bool {
        self.worker(role).withdraw_unsent();
        !self.worker(role).is_busy()
    }

    fn stop(&self, role: Role) {
        self.worker(role).stop();
    }
}
