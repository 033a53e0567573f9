//! Hands files to workers, and asks those workers about them. The page never reads a trace itself.

use cyclelab_platform::files::Picked;
use cyclelab_platform::worker::Worker;
use cyclelab_profiler::Recording;
use cyclelab_run::RunError;
use cyclelab_torch_trace::Report;
use cyclelab_trace_worker::{Opening, PROGRAM, Question, RECORDING_ID};
use cyclelab_ui::{Dispatcher, Shared};
use js_sys::{Array, Promise, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;
use web_sys::Blob;
use yew::Callback;

use crate::state::{Action, MAX_OPEN, OpenTrace, Reading, State, Tab};

/// One model's block, recorded on a CPU as it is written and under `torch.compile`.
const EXAMPLES: [(&str, &[u8]); 2] = [
    ("compiled.json.gz", include_bytes!("../../../../crates/torch-trace/samples/compiled.json.gz")),
    ("eager.json.gz", include_bytes!("../../../../crates/torch-trace/samples/eager.json.gz")),
];

/// Asks a worker a question. `file` goes with it, for the question that opens one.
pub async fn ask<Answer: DeserializeOwned>(
    worker: &Worker,
    question: &Question,
    file: &JsValue,
) -> Result<Answer, RunError> {
    let encoded = postcard::to_allocvec(question).expect("questions are plain data");
    let message = || Array::of2(&Uint8Array::from(&encoded[..]), file).into();
    let parts = worker.ask(PROGRAM, &message, Callback::noop()).await?;
    postcard::from_bytes(&Uint8Array::new(&Array::from(&parts).get(0)).to_vec())
        .map_err(|_| RunError::Failed("the worker's answer could not be read. Reload the page".to_owned()))
}

/// Opens what was dropped or picked. `files` is a promise from [`cyclelab_platform::files`].
pub async fn open_files(page: Dispatcher<State>, files: Promise) {
    page.dispatch(Action::ClearFailures);
    let files = match Picked::list(files).await {
        Ok(files) => files,
        Err(cause) => return page.dispatch(Action::Fail(cause)),
    };
    if files.len() > MAX_OPEN {
        let cause = format!(
            "only the first {MAX_OPEN} of those {} files are opened, which is the limit",
            files.len()
        );
        page.dispatch(Action::Fail(cause));
    }
    let is_pair = files.len() == 2;
    open_all(&page, files.into_iter().take(MAX_OPEN).map(|picked| (picked.path, picked.file.into()))).await;
    if is_pair {
        page.dispatch(Action::Open(Tab::Compare));
    }
}

/// Opens the two example traces.
pub async fn open_examples(page: Dispatcher<State>) {
    page.dispatch(Action::ClearFailures);
    let as_file = |(name, bytes): (&str, &[u8])| {
        Some((name.to_owned(), Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).ok()?))
    };
    open_all(&page, EXAMPLES.into_iter().filter_map(as_file)).await;
}

/// Opens files one after another, until the person stops it.
async fn open_all(page: &Dispatcher<State>, files: impl Iterator<Item = (String, Blob)>) {
    for (name, file) in files {
        let worker = Worker::default();
        page.dispatch(Action::StartReading(Reading { name: name.clone(), worker: worker.clone() }));
        let opening = ask::<Opening>(&worker, &Question::Open(name.clone()), &file).await;
        page.dispatch(Action::StopReading(worker.clone()));
        page.dispatch(match opening {
            Ok(Ok((recorded, report))) => {
                let recording =
                    Shared::new(Recording::new(&worker, RECORDING_ID, "Timeline".to_owned(), recorded));
                Action::Add(OpenTrace { name, worker, recording, report: Shared::new(report), chip: None })
            }
            Ok(Err(cause)) => Action::Fail(cause),
            Err(RunError::Stopped) => return,
            Err(error) => Action::Fail(format!("{name} could not be opened: {error}")),
        });
    }
}

/// Sets a trace against another chip, or with none, against its own again.
pub async fn choose_chip(page: Dispatcher<State>, worker: Worker, chip: Option<String>) {
    page.dispatch(
        match ask::<Option<Report>>(&worker, &Question::Report(chip.clone()), &JsValue::NULL).await {
            Ok(Some(report)) => Action::SetReport(worker, chip, Shared::new(report)),
            _ => Action::Fail("the worker no longer has this trace. Open it again".to_owned()),
        },
    );
}
