//! Something that a click sets going, which takes a while and may fail.

use std::pin::Pin;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::ui;

#[derive(Clone, Default)]
enum Progress {
    #[default]
    Idle,
    Busy,
    Failed(String),
}

#[derive(Clone)]
pub struct Errand(UseStateHandle<Progress>);

#[hook]
pub fn use_errand() -> Errand {
    Errand(use_state(Progress::default))
}

impl Errand {
    pub fn is_busy(&self) -> bool {
        matches!(*self.0, Progress::Busy)
    }

    /// Why the last one failed, if it did.
    pub fn failure(&self) -> Option<Html> {
        if let Progress::Failed(cause) = &*self.0 { Some(ui::failure(cause)) } else { None }
    }

    /// An event handler that runs `work` on a copy of `subject`.
    pub fn on<
        E: AsRef<Event> + 'static,
        S: Clone + 'static,
        Work: Future<Output = Result<(), String>> + 'static,
    >(
        &self,
        subject: S,
        work: impl Fn(S) -> Work + 'static,
    ) -> Callback<E> {
        let errand = self.clone();
        Callback::from(move |event: E| {
            event.as_ref().prevent_default();
            errand.start(Box::pin(work(subject.clone())));
        })
    }

    fn start(&self, work: Pin<Box<dyn Future<Output = Result<(), String>>>>) {
        if !self.is_busy() {
            let progress = self.0.setter();
            progress.set(Progress::Busy);
            spawn_local(async move {
                progress.set(work.await.map_or_else(Progress::Failed, |()| Progress::Idle));
            });
        }
    }
}
