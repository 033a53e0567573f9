//! The calls that a worker takes. Each is a method of [`Session`] and, here, a function of the same
//! name that encodes it and carries the type of its reply.

use std::marker::PhantomData;
use std::ops::Range;

use cyclelab_catalog::CATALOG;
use cyclelab_formats::export::Work;
use cyclelab_formats::link::Annotations;
use cyclelab_formats::{FileKind, Knob, Opened, Project};
use cyclelab_machine::{Packed, PythonName, Setup, Task};
use cyclelab_run::{Job, Measured};
use cyclelab_source::{Diagnostic, File, Language};
use cyclelab_trace::{
    ChartKind, ChartView, Detail, Element, Gap, Insights, Lineage, Moment, Node, Retimed, SpanId, State,
    TensorUse, TileValues, Window,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Audience, Bytes, DiffLine, Recorded, Removal, Review, Session};

// The calls come in groups, as bits. A worker's `main` names the groups that it answers, and the code of the
// others is left out of it.

/// The calls that measure a program and record its run.
pub const RUNS: u8 = 1;
/// The calls that convert, pack or rewrite a program.
pub const TOOLS: u8 = 2;
/// The calls for links, files and imported traces, which need no simulator.
pub const FILES: u8 = 4;
/// No calls but the questions about a recording, for a worker that makes its recording by itself.
pub const ONLY_QUESTIONS: u8 = 8;
/// The questions about a recording, which every worker answers.
const QUESTIONS: u8 = RUNS | FILES | ONLY_QUESTIONS;

/// An encoded call, which carries the type of its reply.
pub struct Call<Reply> {
    /// The bytes to send.
    pub message: Vec<u8>,
    /// The names of the workers that can answer, the smallest first. If there are none, it is for whichever
    /// worker is running.
    pub workers: Vec<String>,
    reply: PhantomData<Reply>,
}

impl<Reply: DeserializeOwned> Call<Reply> {
    /// Reads the reply. It is `None` if the worker did not take the call.
    pub fn decode(reply: &[u8]) -> Option<Reply> {
        postcard::from_bytes(reply).ok()
    }
}

/// The page's own module, which a first visit has loaded already. As a worker, it has the quick simulators.
const QUICK_WORKER: &str = "app";

/// The workers that can measure `project`, the smallest first.
pub fn workers_to_measure(project: &Project) -> Vec<String> {
    let task = task(&project.setup.task);
    let is_quick = !task.is_own
        && project.schedule().is_none()
        && CATALOG.machine_of(task).suits_quick_simulator(project.entry());
    let quick = is_quick.then(|| QUICK_WORKER.to_owned());
    quick.into_iter().chain(machine_worker(task.id)).collect()
}

/// The worker that has the whole simulator of a task's machine.
fn machine_worker(task_id: &str) -> Vec<String> {
    vec![format!("{}-worker", task(task_id).machine.id)]
}

/// The workers for a call that does not name any.
fn usual_workers(group: u8) -> Vec<String> {
    Vec::from_iter((group == FILES).then(|| "files-worker".to_owned()))
}

/// Any worker can say that a task is unknown.
fn task(id: &str) -> &'static Task {
    CATALOG.task(id).unwrap_or(CATALOG.default_task())
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("messages are plain data")
}

macro_rules! calls {
    ($($(#[$doc:meta])* $group:ident $variant:ident $name:ident($($argument:ident: $type:ty),*) -> $reply:ty $(, on $workers:expr)?;)*) => {
        #[derive(Serialize, Deserialize)]
        enum Request { $($variant { $($argument: $type),* },)* }

        $($(#[$doc])* pub fn $name($($argument: $type),*) -> Call<$reply> {
            let workers = None$(.or(Some($workers)))?.unwrap_or_else(|| usual_workers($group));
            Call { message: encode(&Request::$variant { $($argument),* }), workers, reply: PhantomData }
        })*

        impl Session {
            /// Answers an encoded call. One that is not in `GROUPS` gets an empty reply.
            pub fn answer<const GROUPS: u8>(&mut self, message: Vec<u8>) -> Vec<u8> {
                let Ok(request) = postcard::from_bytes(&message) else { return Vec::new() };
                // A message may hold a whole program or trace; there is no need to keep it twice.
                drop(message);
                match request {
                    $(Request::$variant { $($argument),* } if GROUPS & $group != 0 => {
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
    /// Builds a job, and finds its cycles.
    RUNS Measure measure(job: Job) -> Measured, on workers_to_measure(&job.project);
    /// Runs a task's reference ahead, so that checking a job's values takes less.
    RUNS WorkOutAnswers work_out_answers(setup: Setup) -> (), on machine_worker(&setup.task);
    /// Computes a job's values, and tells of its progress as a percentage.
    RUNS CheckValues check_values(job: Job) -> Measured, on workers_to_measure(&job.project);
    /// Records a run, and keeps it as `id` for the questions below. It gives `None` if the job does not build.
    /// Only a program that is known to be correct can do without the search for a fault.
    RUNS Record record(id: u32, job: Job, is_correct: bool) -> Option<Recorded>,
        on if is_correct { workers_to_measure(&job.project) } else { machine_worker(&job.project.setup.task) };

    /// Writes a job's program in another language.
    TOOLS Convert convert(job: Job, language: Language) -> Result<String, String>, on machine_worker(&job.project.setup.task);
    /// Searches for a faster schedule of a job's program.
    TOOLS Pack pack(job: Job, chooses_engines: bool) -> Result<Packed, String>, on machine_worker(&job.project.setup.task);
    /// The text to send to a server for a job.
    TOOLS ProgramToSubmit program_to_submit(job: Job) -> Result<String, String>, on machine_worker(&job.project.setup.task);
    /// The knobs of a project that are worth offering for a sweep.
    TOOLS Knobs knobs(project: Project) -> Vec<Knob>, on machine_worker(&project.setup.task);
    /// A project with one knob set.
    TOOLS Set set(project: Project, knob: Knob) -> Project, on machine_worker(&project.setup.task);
    /// The names of the Python package of a task's machine.
    TOOLS PythonNames python_names(task: String) -> Vec<PythonName>, on machine_worker(&task);
    /// The project of a step of a task's ladder.
    TOOLS Lesson lesson(task: String, index: usize) -> Result<Project, String>, on machine_worker(&task);

    /// What a file is, from its path and its first bytes.
    FILES KindOf kind_of(path: String, start: Bytes) -> FileKind;
    /// Makes projects of files, or adds them to the one that is `open`.
    FILES Open open(files: Vec<(String, Bytes)>, open: Project) -> Result<Opened, String>;
    /// The project with the file at `index` as the one that runs.
    FILES ChooseEntry choose_entry(project: Project, index: usize) -> Result<Project, String>;
    /// The file that runs, with the project's environment variables written into it.
    FILES EntryToDownload entry_to_download(project: Project) -> File;
    /// A new task for the machine with this id, from its template.
    FILES NewTask new_task(machine: String, taken_ids: Vec<String>) -> Option<Project>;
    /// The HTML of a stranger's Markdown, in which any HTML of its own is text.
    FILES Markdown markdown(text: String) -> String;
    /// How one project's source differs from another's.
    FILES Diff diff(before: Project, after: Project) -> Vec<DiffLine>;
    /// The fragment of a link to a project, with annotations on its trace.
    FILES EncodeLink encode_link(project: Project, annotations: Annotations) -> Result<String, String>;
    /// The project and the annotations that a link holds.
    FILES DecodeLink decode_link(link: String) -> Result<(Project, Annotations), String>;
    /// What an exported file has that `here` lacks. New ids start with `id_stem`.
    FILES ImportWork import_work(name: String, bytes: Bytes, here: Work, id_stem: String) -> Result<Work, String>;
    /// The compressed body of a submission of `program`, which is what `project` built.
    FILES Submission submission(project: Project, program: String, name: String, title: String, audience: Audience) -> Result<Bytes, String>;
    /// Opens a trace file, and keeps it as `id` in place of a run.
    FILES Import import(id: u32, name: String, bytes: Bytes) -> Result<Recorded, Box<Diagnostic>>;

    // These give `None` if the worker has moved on from recording `id`.
    QUESTIONS Export export(id: u32, markers: Vec<Moment>) -> Option<String>;
    QUESTIONS Review review(id: u32, range: Range<u32>) -> Option<Review>;
    QUESTIONS Tensors tensors(id: u32) -> Option<Vec<TensorUse>>;
    /// The nodes of the run's tree of functions, loops and lines.
    QUESTIONS Tree tree(id: u32) -> Option<Vec<Node>>;
    /// The spans in one of those nodes.
    QUESTIONS SpansIn spans_in(id: u32, node: u32) -> Option<Vec<SpanId>>;
    QUESTIONS Charts charts(id: u32, kind: ChartKind, window: Window) -> Option<Vec<ChartView>>;
    QUESTIONS Retime retime_without(id: u32, removal: Removal) -> Option<Retimed>;
    QUESTIONS Tile tile_values(id: u32, element: Element) -> Option<Result<TileValues, String>>;
    QUESTIONS Lineage lineage(id: u32, element: Element) -> Option<Lineage>;
    QUESTIONS Insights insights(id: u32) -> Option<Insights>;
    QUESTIONS Detail detail(id: u32, span: SpanId) -> Option<Detail>;
    QUESTIONS Labels labels(id: u32, spans: Vec<SpanId>) -> Option<Vec<String>>;
    QUESTIONS Search search(id: u32, text: String) -> Option<Vec<SpanId>>;
    QUESTIONS ExplainGap explain_gap(id: u32, track: u16, time: u32) -> Option<Gap>;
    QUESTIONS State state(id: u32, time: u32) -> Option<State>;
    /// The spans that write a word last before `time`, and first from it on.
    QUESTIONS Writers writers(id: u32, space: usize, address: u32, time: u32) -> Option<[Option<(SpanId, String)>; 2]>;
}
