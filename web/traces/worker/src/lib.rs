//! The Traces page's worker. It reads one trace, and answers the page's questions about it as well as the
//! profiler's.

#![warn(missing_docs)]

use std::rc::Rc;

use cyclelab_machine::Simulators;
use cyclelab_torch_trace::{Profile, Report, Subject, Timeline, find_chip};
use cyclelab_trace::{Diagnosis, SpanId, chrome};
use cyclelab_worker::calls::ONLY_QUESTIONS;
use cyclelab_worker::{Recorded, Session};
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

/// The name of the worker's program among the site's files.
pub const PROGRAM: &str = "trace-worker";
/// The id under which the worker keeps its one recording.
pub const RECORDING_ID: u32 = 0;
/// How many rows of each table cross to the page, which has to stay quick whatever the trace.
const MAX_ROWS: usize = 5000;

/// What the page asks. It is sent as a list of its encoded bytes and, for [`Self::Open`], the file.
#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Read the file of this name. The answer is an [`Opening`].
    Open(String),
    /// Report against the chip of this name, or the trace's own. The answer is an `Option<Report>`.
    Report(Option<String>),
    /// Find a subject on the timeline. The answer is an `Option<Vec<SpanId>>`.
    Spans(Subject),
}

/// A trace's timeline and report, or why it cannot be opened.
pub type Opening = Result<(Recorded, Report), String>;

struct State {
    session: Session,
    profile: Option<Rc<Profile>>,
}

impl State {
    fn answer(&mut self, message: JsValue) -> Option<Vec<u8>> {
        let Some(parts) = message.dyn_ref::<Array>() else {
            return Some(self.session.answer::<ONLY_QUESTIONS>(Uint8Array::new(&message).to_vec()));
        };
        let reply = match postcard::from_bytes(&Uint8Array::new(&parts.get(0)).to_vec()).ok()? {
            Question::Open(name) => postcard::to_allocvec(&self.open(&name, parts.get(1).unchecked_ref())),
            Question::Report(chip) => postcard::to_allocvec(&self.report(chip.as_deref())),
            Question::Spans(subject) => postcard::to_allocvec(&self.spans(&subject)),
        };
        reply.ok()
    }

    fn open(&mut self, name: &str, file: &Blob) -> Opening {
        chrome::check_size(name, file.size() as u64).map_err(|error| error.message)?;
        let buffer = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(file));
        let buffer = buffer.map_err(|_| format!("the browser could not read {name}. Open it again"))?;
        let profile =
            Profile::open(name, Uint8Array::new(&buffer).to_vec()).map_err(|error| error.with_hint())?;
        let profile = self.profile.insert(Rc::new(profile));
        let mut report = profile.report(None);
        report.truncate(MAX_ROWS);
        let timeline = Box::new(Timeline::new(profile.clone()));
        let mut recorded = self.session.keep(RECORDING_ID, timeline, Vec::new(), Diagnosis::default());
        // The report's notes say it already.
        recorded.trace.notice = None;
        Ok((recorded, report))
    }

    fn report(&self, chip: Option<&str>) -> Option<Report> {
        let mut report = self.profile.as_ref()?.report(chip.map(find_chip).transpose().ok()?.as_ref());
        report.truncate(MAX_ROWS);
        Some(report)
    }

    fn spans(&self, subject: &Subject) -> Option<Vec<SpanId>> {
        Some(self.profile.as_ref()?.spans_of(subject))
    }
}

/// Answers the page for as long as the worker lives.
pub fn serve() -> Result<(), JsValue> {
    let mut state = State { session: Session::new(Simulators(&[]), drop), profile: None };
    cyclelab_worker::listen(move |message| vec![state.answer(message).unwrap_or_default()])
}
