//! The calls that a worker takes. Each is a method of [`Session`] and, here, a function of the same
//! name that encodes it and carries the type of its reply.

use std::marker::PhantomData;
use std::ops::Range;

use cyclelab_formats::{Knob, Opened, Project};
use cyclelab_source::Diagnostic;
use cyclelab_trace::{Detail, Gap, Insights, SpanId, State, Summary};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Bytes, Checked, DiffLine, Form, Job, Recorded, Session};

pub struct Call<Reply> {
    pub message: Vec<u8>,
    reply: PhantomData<Reply>,
}

impl<Reply: DeserializeOwned> Call<Reply> {
    pub fn decode(reply: &[u8]) -> Option<Reply> {
        postcard::from_bytes(reply).ok()
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("messages are plain data")
}

/// The first visit needs only the `core` calls.
macro_rules! is_extra {
    (core) => {
        false
    };
    (extra) => {
        true
    };
}

macro_rules! calls {
    ($($(#[$doc:meta])* $weight:ident $variant:ident $name:ident($($argument:ident: $type:ty),*) -> $reply:ty;)*) => {
        #[derive(Serialize, Deserialize)]
        enum Request { $($variant { $($argument: $type),* },)* }

        $($(#[$doc])* pub fn $name($($argument: $type),*) -> Call<$reply> {
            Call { message: encode(&Request::$variant { $($argument),* }), reply: PhantomData }
        })*

        impl Session {
            /// Answers an encoded call. One that it does not take gets an empty reply.
            pub fn answer<const HAS_EXTRAS: bool>(&mut self, message: Vec<u8>) -> Vec<u8> {
                let Ok(request) = postcard::from_bytes(&message) else { return Vec::new() };
                // A message may hold a whole program or trace; there is no need to keep it twice.
                drop(message);
                match request {
                    $(Request::$variant { $($argument),* } if HAS_EXTRAS || !is_extra!($weight) => {
                        let reply: $reply = self.$name($($argument),*);
                        encode(&reply)
                    })*
                    _ => Vec::new(),
                }
            }
        }
    };
}

calls! {
    core Check check(job: Job) -> Checked;
    extra Convert convert(job: Job, form: Form) -> Result<String, Box<Diagnostic>>;
    extra Open open(files: Vec<(String, Bytes)>, open: Project) -> Result<Opened, String>;
    extra Knobs knobs(project: Project) -> Vec<Knob>;
    extra Set set(project: Project, knob: Knob) -> Project;
    extra Diff diff(before: Project, after: Project) -> Vec<DiffLine>;
    extra EncodeLink encode_link(project: Project) -> Result<String, String>;
    extra DecodeLink decode_link(link: String) -> Result<Project, String>;

    /// Records a run, and keeps it as `id` for the questions below. It gives `None` if the job does not build.
    core Record record(id: u32, job: Job) -> Option<Recorded>;
    /// Opens a trace file in place of a run.
    extra Import import(id: u32, name: String, bytes: Bytes) -> Result<Recorded, Box<Diagnostic>>;

    // These give `None` if the worker has moved on from recording `id`.
    core Export export(id: u32) -> Option<String>;
    core Summarise summarise(id: u32, range: Range<u32>) -> Option<Summary>;
    core Insights insights(id: u32) -> Option<Insights>;
    core Detail detail(id: u32, span: SpanId) -> Option<Detail>;
    core Labels labels(id: u32, spans: Vec<SpanId>) -> Option<Vec<String>>;
    core Search search(id: u32, text: String) -> Option<Vec<SpanId>>;
    core ExplainGap explain_gap(id: u32, track: u16, time: u32) -> Option<Gap>;
    core State state(id: u32, time: u32) -> Option<State>;
    /// The spans that write a word last before `time`, and first from it on.
    core Writers writers(id: u32, space: usize, address: u32, time: u32) -> Option<[Option<(SpanId, String)>; 2]>;
}
