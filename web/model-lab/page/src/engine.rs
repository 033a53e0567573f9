//! The page's line to its worker.

use cyclelab_bridge::{decode, encode};
use cyclelab_graph::Bindings;
use cyclelab_lab::Version;
use cyclelab_lab_worker::{ENGINE, Question, Subject, Topic};
use cyclelab_platform::worker::Worker;
use cyclelab_run::RunError;
use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;
use web_sys::Blob;
use yew::prelude::*;

thread_local!(static WORKER: Worker = Worker::default());

pub fn worker() -> Worker {
    WORKER.with(Worker::clone)
}

/// Gives the reply, and the `Uint8Array`s that came with it.
pub async fn ask<Reply: DeserializeOwned>(
    question: &Question,
    files: &[Blob],
    on_status: Callback<String>,
) -> Result<(Reply, Vec<JsValue>), RunError> {
    let question = encode(question);
    let message = || {
        let question = JsValue::from(Uint8Array::from(&question[..]));
        Array::from_iter([question].into_iter().chain(files.iter().map(JsValue::from))).into()
    };
    let on_news = on_status.reform(|news: JsValue| news.as_string().unwrap_or_default());
    let mut parts = Array::from(&worker().ask(ENGINE, &message, on_news).await?).to_vec();
    let reply = decode(&Uint8Array::new(&parts.remove(0)).to_vec())
        .unwrap_or(Err("the site has been updated. Reload the page".to_owned()));
    Ok((reply.map_err(RunError::Failed)?, parts))
}

pub fn blob_of(bytes: &JsValue) -> Result<Blob, RunError> {
    Blob::new_with_u8_array_sequence(&Array::of1(bytes))
        .map_err(|_| RunError::Failed("the browser has no room for the model".to_owned()))
}

/// A version of a model, with its file.
#[derive(Clone, PartialEq)]
pub struct Kept {
    pub version: Version,
    pub file: Blob,
}

/// The inputs that a model is measured on.
#[derive(Clone, PartialEq)]
pub struct Samples {
    pub id: String,
    pub name: String,
    pub file: Blob,
}

/// A version, with all that it is measured against.
#[derive(Clone)]
pub struct About {
    pub subject: Subject,
    files: Vec<Blob>,
}

impl PartialEq for About {
    fn eq(&self, other: &Self) -> bool {
        self.subject == other.subject
    }
}

impl About {
    pub fn new(original: &Kept, kept: &Kept, samples: Option<&Samples>, bindings: &Bindings) -> Self {
        let subject = Subject {
            original: original.version.id.clone(),
            version: kept.version.id.clone(),
            samples: samples.map(|samples| (samples.id.clone(), samples.name.clone())),
            name: kept.version.name.clone(),
            bindings: bindings.clone(),
        };
        let mut files = vec![original.file.clone(), kept.file.clone()];
        files.extend(samples.map(|samples| samples.file.clone()));
        Self { subject, files }
    }

    /// The same, but for another version.
    pub fn moved_to(&self, id: &str, file: &Blob) -> Self {
        let mut moved = self.clone();
        (moved.subject.version, moved.files[1]) = (id.to_owned(), file.clone());
        moved
    }

    pub async fn ask<Reply: DeserializeOwned>(
        &self,
        topic: Topic,
        on_status: Callback<String>,
    ) -> Result<(Reply, Vec<JsValue>), RunError> {
        ask(&Question::About(self.subject.clone(), topic), &self.files, on_status).await
    }

    /// For a view. It gives nothing if the worker is stopped, since the view then asks again.
    pub async fn view<Reply: DeserializeOwned>(&self, topic: Topic) -> Option<Result<Reply, String>> {
        match self.ask(topic, Callback::noop()).await {
            Ok((reply, _)) => Some(Ok(reply)),
            Err(RunError::Failed(cause)) => Some(Err(cause)),
            Err(RunError::Stopped) => None,
        }
    }
}
