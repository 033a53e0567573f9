//! A worker that takes typed calls. It starts on the first one, and again after a stop or a crash.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use cyclelab_worker::calls::Call;
use futures_channel::oneshot;
use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use web_sys::{MessageEvent, WorkerOptions, WorkerType};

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
    is_core: bool,
}

struct Running {
    thread: web_sys::Worker,
    /// Calls made before the worker was ready for them. `None` once it is.
    unsent: Option<Vec<Vec<u8>>>,
    /// Replies come in the order of the calls.
    waiting: VecDeque<oneshot::Sender<Option<Vec<u8>>>>,
    _listeners: [EventListener; 2],
}

impl PartialEq for Worker {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.running, &other.running)
    }
}

impl Worker {
    /// A smaller worker, which takes only the core calls.
    pub fn core() -> Self {
        Self { is_core: true, ..Self::default() }
    }

    pub async fn call<Reply: DeserializeOwned>(&self, call: Call<Reply>) -> Result<Reply, Lost> {
        let reply = self.send(call.message).ok_or_else(crashed)?.await.map_err(|_| Lost::Stopped)?;
        reply.and_then(|reply| Call::decode(&reply)).ok_or_else(crashed)
    }

    /// Starts loading, so that the first call need not wait for it.
    pub fn warm_up(&self) {
        let mut running = self.running.borrow_mut();
        if running.is_none() {
            *running =
                Running::start(if self.is_core { "worker" } else { "toolbox" }, Rc::downgrade(&self.running));
        }
    }

    /// Whether it has loaded, and is at work on a call.
    pub fn is_busy(&self) -> bool {
        self.running
            .borrow()
            .as_ref()
            .is_some_and(|running| running.unsent.is_none() && !running.waiting.is_empty())
    }

    pub fn stop(&self) {
        self.running.take();
    }

    fn send(&self, message: Vec<u8>) -> Option<oneshot::Receiver<Option<Vec<u8>>>> {
        self.warm_up();
        let (mut running, (sender, receiver)) = (self.running.borrow_mut(), oneshot::channel());
        let running = running.as_mut()?;
        running.waiting.push_back(sender);
        match &mut running.unsent {
            Some(unsent) => unsent.push(message),
            None => running.post(&message),
        }
        Some(receiver)
    }
}

impl Running {
    fn start(name: &str, shared: Weak<RefCell<Option<Self>>>) -> Option<Self> {
        let options = WorkerOptions::new();
        options.set_name(name);
        options.set_type(WorkerType::Module);
        let thread = web_sys::Worker::new_with_options("worker-entry.js", &options).ok()?;
        let on_message = EventListener::new(&thread, "message", {
            let shared = shared.clone();
            move |event| {
                if let Some(shared) = shared.upgrade()
                    && let Some(running) = shared.borrow_mut().as_mut()
                {
                    running.receive(event.unchecked_ref());
                }
            }
        });
        let on_error = EventListener::new(&thread, "error", move |_| {
            if let Some(mut crashed) = shared.upgrade().and_then(|shared| shared.take()) {
                crashed.waiting.drain(..).for_each(|waiting| _ = waiting.send(None));
            }
        });
        Some(Self {
            thread,
            unsent: Some(Vec::new()),
            waiting: VecDeque::new(),
            _listeners: [on_message, on_error],
        })
    }

    fn receive(&mut self, event: &MessageEvent) {
        match self.unsent.take() {
            Some(unsent) => unsent.iter().for_each(|message| self.post(message)),
            None => {
                _ = self
                    .waiting
                    .pop_front()
                    .map(|waiting| waiting.send(Some(Uint8Array::new(&event.data()).to_vec())));
            }
        }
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
