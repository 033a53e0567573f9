//! A worker that takes typed calls. It starts on the first one, and again after a stop or a crash, or
//! for a call that needs another program.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use cyclelab_tasks::Verdict;
use cyclelab_worker::Job;
use cyclelab_worker::calls::{self, Call, Program};
use futures_channel::oneshot;
use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use web_sys::{MessageEvent, WorkerOptions, WorkerType};
use yew::Callback;

/// Why a call got no reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lost {
    Stopped,
    Failed(String),
}

impl From<Lost> for String {
    fn from(lost: Lost) -> Self {
        if let Lost::Failed(cause) = lost { cause } else { "it was stopped".to_owned() }
    }
}

fn crashed() -> Lost {
    Lost::Failed(
        "the worker could not load, or ran out of memory. Your draft is safe; run again, or reload"
            .to_owned(),
    )
}

/// Clones share one worker, which ends when the last of them is dropped.
#[derive(Clone, Default)]
pub struct Worker {
    running: Rc<RefCell<Option<Running>>>,
}

struct Running {
    program: Program,
    thread: web_sys::Worker,
    /// Calls made before the worker was ready for them. `None` once it is.
    unsent: Option<Vec<Vec<u8>>>,
    /// Replies come in the order of the calls.
    waiting: VecDeque<Waiting>,
    _listeners: [EventListener; 2],
}

struct Waiting {
    reply: oneshot::Sender<Option<Vec<u8>>>,
    on_percent: Callback<u8>,
}

impl PartialEq for Worker {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.running, &other.running)
    }
}

impl Worker {
    pub async fn call<Reply: DeserializeOwned>(&self, call: Call<Reply>) -> Result<Reply, Lost> {
        self.call_with_progress(call, Callback::noop()).await
    }

    pub async fn call_with_progress<Reply: DeserializeOwned>(
        &self,
        call: Call<Reply>,
        on_percent: Callback<u8>,
    ) -> Result<Reply, Lost> {
        let running = self.running.borrow().as_ref().map(|running| running.program);
        self.warm_up(call.program(running));
        let reply =
            self.send(call.message, on_percent).ok_or_else(crashed)?.await.map_err(|_| Lost::Stopped)?;
        reply.and_then(|reply| Call::decode(&reply)).ok_or_else(crashed)
    }

    /// Starts loading, so that the first call need not wait for it.
    pub fn warm_up(&self, program: Program) {
        let mut running = self.running.borrow_mut();
        if running.as_ref().is_none_or(|running| running.program != program) {
            *running = Running::start(program, Rc::downgrade(&self.running));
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

    fn send(&self, message: Vec<u8>, on_percent: Callback<u8>) -> Option<oneshot::Receiver<Option<Vec<u8>>>> {
        let (mut running, (sender, receiver)) = (self.running.borrow_mut(), oneshot::channel());
        let running = running.as_mut()?;
        running.waiting.push_back(Waiting { reply: sender, on_percent });
        match &mut running.unsent {
            Some(unsent) => unsent.push(message),
            None => running.post(&message),
        }
        Some(receiver)
    }
}

impl Running {
    fn start(program: Program, shared: Weak<RefCell<Option<Self>>>) -> Option<Self> {
        let options = WorkerOptions::new();
        options.set_name(program.name());
        options.set_type(WorkerType::Module);
        let thread = web_sys::Worker::new_with_options("worker-entry.js", &options).ok()?;
        let on_message = EventListener::new(&thread, "message", {
            let shared = shared.clone();
            move |event| {
                let Some(shared) = shared.upgrade() else { return };
                let news =
                    shared.borrow_mut().as_mut().and_then(|running| running.receive(event.unchecked_ref()));
                // Whoever hears it may call the worker, so it is not borrowed by then.
                news.into_iter().for_each(|(on_percent, percent)| on_percent.emit(percent));
            }
        });
        let on_error = EventListener::new(&thread, "error", move |_| {
            if let Some(mut crashed) = shared.upgrade().and_then(|shared| shared.take()) {
                crashed.waiting.drain(..).for_each(|waiting| _ = waiting.reply.send(None));
            }
        });
        Some(Self {
            program,
            thread,
            unsent: Some(Vec::new()),
            waiting: VecDeque::new(),
            _listeners: [on_message, on_error],
        })
    }

    /// Gives a call's progress, if that is what has come.
    fn receive(&mut self, event: &MessageEvent) -> Option<(Callback<u8>, u8)> {
        match (self.unsent.take(), event.data().as_f64()) {
            (Some(unsent), _) => unsent.iter().for_each(|message| self.post(message)),
            (None, Some(percent)) => return Some((self.waiting.front()?.on_percent.clone(), percent as u8)),
            (None, None) => {
                _ = self.waiting.pop_front()?.reply.send(Some(Uint8Array::new(&event.data()).to_vec()));
            }
        }
        None
    }

    fn post(&self, message: &[u8]) {
        let bytes = Uint8Array::from(message);
        _ = self.thread.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.thread.terminate();
    }
}

impl Worker {
    /// A job's final verdict, on either machine.
    pub async fn judge(&self, job: Job) -> Result<Verdict, Lost> {
        let checked = self.call(job.clone().check()).await?;
        Ok(if checked.wants_values {
            self.call(calls::verify(job)).await?.0.verdict
        } else {
            checked.verdict
        })
    }
}
