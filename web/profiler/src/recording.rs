//! A trace on the page, with a line to the worker that can say more about it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use cyclelab_formats::Project;
use cyclelab_platform::worker::Worker;
use cyclelab_run::{Job, RunError};
use cyclelab_source::Place;
use cyclelab_trace::{CounterIndex, Diagnosis, Features, SpanId, SpanIndex, State, Summary, Trace};
use cyclelab_ui::{Shared, use_answer};
use cyclelab_worker::calls::{self, Call};
use cyclelab_worker::{Bytes, Recorded};
use serde::de::DeserializeOwned;
use yew::hook;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The program in the editor, so its places are the editor's lines.
    Editor,
    /// An earlier run, by its id.
    Run(String),
    /// A step of a ladder.
    Library,
    Imported,
}

pub struct Recording {
    pub name: String,
    pub origin: Origin,
    pub project: Option<Project>,
    pub trace: Trace,
    pub summary: Summary,
    pub diagnosis: Diagnosis,
    pub features: Features,
    pub index: SpanIndex,
    /// The index of the spans that are not stalls, if there are any that are.
    pub work: Option<SpanIndex>,
    pub counters: Vec<CounterIndex>,
    worker: Worker,
    id: u32,
    /// The last few that were asked for.
    states: RefCell<VecDeque<(u32, Shared<State>)>>,
}

/// Indexes those of `spans` that are not stalls. It gives `None` if the trace has no stalls.
pub(crate) fn index_work(trace: &Trace, spans: &mut dyn Iterator<Item = SpanId>) -> Option<SpanIndex> {
    (!trace.stall_kinds.is_empty())
        .then(|| SpanIndex::new(trace, spans.filter(|&span| !trace.is_stall(trace.span(span)))))
}

/// The answer to a question about `recording`, once it has come. `call` is given the recording's id and the
/// question. With no question, nothing is asked.
#[hook]
pub(crate) fn use_question<Question, Reply>(
    recording: &Shared<Recording>,
    question: Option<Question>,
    call: fn(u32, Question) -> Call<Option<Reply>>,
) -> Option<Shared<Reply>>
where
    Question: Clone + PartialEq + 'static,
    Reply: DeserializeOwned + 'static,
{
    use_answer((recording.clone(), question), move |(recording, question)| async move {
        let question = question?;
        recording.ask(|id| call(id, question)).await
    })
}

fn next_id() -> u32 {
    thread_local!(static LAST: Cell<u32> = const { Cell::new(0) });
    LAST.replace(LAST.get() + 1)
}

impl Recording {
    /// Gives `None` if the job does not build.
    pub async fn record(
        worker: &Worker,
        job: Job,
        is_correct: bool,
        name: String,
        origin: Origin,
    ) -> Result<Option<Self>, RunError> {
        let (id, project) = (next_id(), Some(job.project.clone()));
        let recorded = worker.call(calls::record(id, job, is_correct)).await?;
        Ok(recorded.map(|recorded| Self { origin, project, ..Self::new(worker, id, name, recorded) }))
    }

    pub async fn import(name: String, bytes: Vec<u8>) -> Result<Self, String> {
        let (worker, id) = (Worker::default(), next_id());
        let recorded = worker.call(calls::import(id, name.clone(), Bytes::from(bytes))).await?;
        let recorded = recorded.map_err(|error| error.with_hint())?;
        Ok(Self::new(&worker, id, name, recorded))
    }

    /// A recording that `worker` keeps as `id`, and of which it has sent this part.
    pub fn new(
        worker: &Worker,
        id: u32,
        name: String,
        Recorded { trace, summary, diagnosis, features }: Recorded,
    ) -> Self {
        Self {
            index: SpanIndex::new(&trace, trace.span_ids()),
            counters: trace.counters.iter().map(CounterIndex::new).collect(),
            work: index_work(&trace, &mut trace.span_ids()),
            name,
            origin: Origin::Imported,
            project: None,
            trace,
            summary,
            diagnosis,
            features,
            worker: worker.clone(),
            id,
            states: RefCell::default(),
        }
    }

    /// Whether its spans may have places in a source. Those of a host and its devices never do.
    pub fn has_source(&self) -> bool {
        !self.features.are_links_launches
    }

    /// Gives `None` if there is no answer, or the worker no longer has this recording.
    pub async fn ask<Reply: DeserializeOwned>(
        &self,
        call: impl FnOnce(u32) -> Call<Option<Reply>>,
    ) -> Option<Reply> {
        self.worker.call(call(self.id)).await.ok()?
    }

    pub fn known_state(&self, time: u32) -> Option<Shared<State>> {
        self.states.borrow().iter().find(|known| known.0 == time).map(|known| known.1.clone())
    }

    pub async fn state(&self, time: u32) -> Option<Shared<State>> {
        const MAX_KEPT: usize = 8;
        if self.known_state(time).is_none() {
            let state = Shared::new(self.ask(|id| calls::state(id, time)).await?);
            self.states.borrow_mut().push_front((time, state));
            self.states.borrow_mut().truncate(MAX_KEPT);
        }
        self.known_state(time)
    }

    pub fn source_line(&self, place: &Place) -> Option<&str> {
        let text = self.project.as_ref()?.file(&place.file)?.text().filter(|text| text.len() < 1 << 20)?;
        text.lines().nth((place.line as usize).checked_sub(1)?).map(str::trim).filter(|line| line.len() < 400)
    }
}
