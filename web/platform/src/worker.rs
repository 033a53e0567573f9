//! A worker that takes typed calls. It starts on the first one, and again after a stop or a crash, or
//! for a call that needs another program.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use cyclelab_run::RunError;
use cyclelab_worker::calls::Call;
use futures_channel::oneshot;
use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, WorkerOptions, WorkerType};
use yew::Callback;

const CRASHED: &str =
    "the worker could not load, ran out of memory or crashed. Your work is safe; try again, or reload";

fn crashed() -> RunError {
    RunError::Failed(CRASHED.to_owned())
}

/// Makes a call that can fail, on a worker that lasts only as long as the call.
pub async fn call_once<T: DeserializeOwned>(call: Call<Result<T, String>>) -> Result<T, String> {
    Worker::default().call(call).await?
}

/// Clones share one worker, which ends when the last of them is dropped.
#[derive(Clone, Default)]
pub struct Worker {
    running: Rc<RefCell<Option<Running>>>,
    /// For an owner that must give a new worker what the old one knew.
    pub on_crash: Callback<()>,
}

struct Running {
    program: String,
    thread: web_sys::Worker,
    /// Calls made before the worker was ready for them. `None` once it is.
    unsent: Option<Vec<JsValue>>,
    /// Replies come in the order of the calls.
    waiting: VecDeque<Waiting>,
    _listeners: [EventListener; 2],
}

struct Waiting {
    reply: oneshot::Sender<Option<JsValue>>,
    on_news: Callback<JsValue>,
}

impl PartialEq for Worker {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.running, &other.running)
    }
}

impl Worker {
    pub async fn call<Reply: DeserializeOwned>(&self, call: Call<Reply>) -> Result<Reply, RunError> {
        self.call_with_progress(call, Callback::noop()).await
    }

    pub async fn call_with_progress<Reply: DeserializeOwned>(
        &self,
        call: Call<Reply>,
        on_percent: Callback<u8>,
    ) -> Result<Reply, RunError> {
        let running = self.running.borrow().as_ref().map(|running| running.program.clone());
        let able = running.filter(|running| call.workers.is_empty() || call.workers.contains(running));
        let program = able.or(call.workers.first().cloned()).ok_or(RunError::Stopped)?;
        let on_news = on_percent.reform(|percent: JsValue| percent.unchecked_into_f64() as u8);
        let parts = self.ask(&program, &|| Uint8Array::from(&call.message[..]).into(), on_news).await?;
        Call::decode(&Uint8Array::new(&Array::from(&parts).get(0)).to_vec()).ok_or_else(crashed)
    }

    /// Sends any message to the program of that name. A number or a text that comes back is news, and
    /// the reply is an array of `Uint8Array`s. If the worker crashes, a new one is asked, once.
    pub async fn ask(
        &self,
        program: &str,
        message: &dyn Fn() -> JsValue,
        on_news: Callback<JsValue>,
    ) -> Result<JsValue, RunError> {
        for _ in 0..2 {
            self.warm_up(program);
            let sent = self.send(message(), on_news.clone()).ok_or_else(crashed)?;
            if let Some(reply) = sent.await.map_err(|_| RunError::Stopped)? {
                return Ok(reply);
            }
        }
        Err(RunError::Failed(super::explain_failure(CRASHED.to_owned()).await))
    }

    /// Starts loading, so that the first call need not wait for it.
    pub fn warm_up(&self, program: &str) {
        let mut running = self.running.borrow_mut();
        if running.as_ref().is_none_or(|running| running.program != program) {
            *running = Running::start(program, Rc::downgrade(&self.running), self.on_crash.clone());
        }
    }

    /// Takes back the calls that wait for it to load. They end as stopped, and it goes on loading.
    pub fn withdraw_unsent(&self) {
        if let Some(Running { unsent: Some(unsent), waiting, .. }) = &mut *self.running.borrow_mut() {
            unsent.clear();
            waiting.clear();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.running.borrow().as_ref().is_some_and(|running| !running.waiting.is_empty())
    }

    pub fn stop(&self) {
        self.running.take();
    }

    fn send(
        &self,
        message: JsValue,
        on_news: Callback<JsValue>,
    ) -> Option<oneshot::Receiver<Option<JsValue>>> {
        let (mut running, (sender, receiver)) = (self.running.borrow_mut(), oneshot::channel());
        let running = running.as_mut()?;
        running.waiting.push_back(Waiting { reply: sender, on_news });
        match &mut running.unsent {
            Some(unsent) => unsent.push(message),
            None => running.post(&message),
        }
        Some(receiver)
    }
}

impl Running {
    fn start(program: &str, shared: Weak<RefCell<Option<Self>>>, on_crash: Callback<()>) -> Option<Self> {
        let options = WorkerOptions::new();
        options.set_name(program);
        options.set_type(WorkerType::Module);
        let thread = web_sys::Worker::new_with_options(&super::site_url("worker-entry.js"), &options).ok()?;
        let on_message = EventListener::new(&thread, "message", {
            let shared = shared.clone();
            move |event| {
                let Some(shared) = shared.upgrade() else { return };
                let news =
                    shared.borrow_mut().as_mut().and_then(|running| running.receive(event.unchecked_ref()));
                // Whoever hears it may call the worker, so it is not borrowed by then.
                news.into_iter().for_each(|(on_news, news)| on_news.emit(news));
            }
        });
        let on_error = EventListener::new(&thread, "error", move |_| {
            if let Some(mut crashed) = shared.upgrade().and_then(|shared| shared.take()) {
                crashed.waiting.drain(..).for_each(|waiting| _ = waiting.reply.send(None));
                on_crash.emit(());
            }
        });
        Some(Self {
            program: program.to_owned(),
            thread,
            unsent: Some(Vec::new()),
            waiting: VecDeque::new(),
            _listeners: [on_message, on_error],
        })
    }

    /// Gives news of a call, if that is what has come.
    fn receive(&mut self, event: &MessageEvent) -> Option<(Callback<JsValue>, JsValue)> {
        match (self.unsent.take(), event.data()) {
            (Some(unsent), _) => unsent.iter().for_each(|message| self.post(message)),
            (None, reply) if reply.is_object() => _ = self.waiting.pop_front()?.reply.send(Some(reply)),
            (None, news) => return Some((self.waiting.front()?.on_news.clone(), news)),
        }
        None
    }

    fn post(&self, message: &JsValue) {
        let moved = message.dyn_ref::<Uint8Array>().map(Uint8Array::buffer);
        _ = self.thread.post_message_with_transfer(message, &moved.into_iter().collect::<Array>());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.thread.terminate();
    }
}
