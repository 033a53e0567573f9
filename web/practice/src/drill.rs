//! A drill: its brief on one side, and its questions, one at a time, on the other.

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_formats::Project;
use cyclelab_platform::WorkerHost;
use cyclelab_platform::python::Python;
use cyclelab_platform::route::base_url;
use cyclelab_platform::worker::Worker;
use cyclelab_practice::{Drill, DrillId, JournalEvent, Kernel};
use cyclelab_roofline::Unit;
use cyclelab_run::Goal;
use cyclelab_ui::{self as ui, CopyField, first_click, use_answer};
use yew::prelude::*;

use super::open_drill;
use crate::journal_store::use_journal_store;
use crate::{step, working};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Practice,
    /// Nothing is marked yet.
    Interview,
    /// Nothing more can be answered.
    Review,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub id: DrillId,
    #[prop_or_default]
    pub mode: Mode,
}

fn project(kernel: &Kernel) -> Project {
    Project::new(kernel.setup.clone(), vec![kernel.file.clone()])
}

async fn modelled_seconds(kernel: Kernel) -> Result<f64, String> {
    let verdict =
        WorkerHost::new(Python::second(), Worker::default()).run(project(&kernel), Goal::Cycles).await?;
    Ok(verdict.modelled.ok_or("the kernel could not be timed".to_owned())?.nanoseconds / 1e9)
}

#[derive(Properties, PartialEq)]
struct RunProps {
    kernel: Kernel,
}

#[component]
fn Run(props: &RunProps) -> Html {
    let tries = use_state(|| 0);
    let seconds = use_answer((props.kernel.clone(), *tries), async |(kernel, _): (Kernel, u32)| {
        Some(modelled_seconds(kernel).await)
    });
    match seconds.as_deref() {
        None => html! { <p class="observed muted">{"Running it on the tile machine…"}</p> },
        Some(Err(cause)) => html! {
            <div class="observed">{ui::failure(cause)}{ui::button("Try again", "", Callback::from(move |_| tries.set(*tries + 1)))}</div>
        },
        Some(Ok(seconds)) => observed(*seconds),
    }
}

fn observed(seconds: f64) -> Html {
    html! { <p class="observed">{"Observed: "}<strong>{Unit::Seconds.text(seconds)}</strong><span class="muted">{", modelled"}</span></p> }
}

fn brief(drill: &Drill) -> Html {
    html! {
        <div>
            <p>{ui::prose(&drill.story)}</p>
            if let Some(code) = &drill.code { <pre tabindex="0">{code}</pre> }
            {drill.observed.as_ref().map(|time| observed(time.value))}
            {drill.kernel.clone().map(|kernel| html! { <Run {kernel} /> })}
            {working::givens(&drill.facts)}
        </div>
    }
}

#[component]
pub fn DrillView(&Props { id, mode }: &Props) -> Html {
    let (journal_store, workbench) = (use_journal_store(), use_workbench());
    let drill = use_memo((id, mode), |&(id, mode)| match mode {
        Mode::Interview => id.generate().without_workings(),
        Mode::Practice | Mode::Review => id.generate(),
    });
    let answers = journal_store.journal.attempt(id).map(|attempt| attempt.answers).unwrap_or_default();
    let next = (0..drill.steps.len()).find(|index| !answers.contains_key(index));
    let shown = next.filter(|_| mode != Mode::Review).map_or(drill.steps.len(), |next| next + 1);
    let item = |index: usize| {
        let (step, journal_store, drill) = (&drill.steps[index], journal_store.clone(), drill.clone());
        let on_answer = Callback::from(move |typed: String| {
            let is_right = drill.steps[index].mark(&typed).is_ok_and(|marking| marking.is_right);
            journal_store.record(JournalEvent::Answered {
                drill: id.to_string(),
                step: index,
                steps: drill.steps.len(),
                typed,
                is_right,
            });
        });
        let body = match (answers.get(&index), mode) {
            (Some((typed, is_right)), _) => {
                step::answered(step, typed, (mode != Mode::Interview).then_some(*is_right))
            }
            (None, Mode::Review) => step::answered(step, "", Some(false)),
            (None, Mode::Interview) => step::asking(step, index > 0, "Skip", on_answer),
            (None, Mode::Practice) => step::asking(step, index > 0, "Show me", on_answer),
        };
        html! { <li key={index}><p class="question">{ui::prose(&step.question)}</p>{body}</li> }
    };
    let is_over = mode == Mode::Review || (mode == Mode::Practice && next.is_none());
    let open_trace = drill.kernel.as_ref().filter(|_| is_over).map(|kernel| {
        let request = Request::open(id.template.title.to_owned(), project(kernel), true);
        html! { <p>{ui::button("Open its trace", "", first_click(workbench.on(request)))}</p> }
    });
    html! { <div class="drill">{brief(&drill)}<div><ol class="steps">{for (0..shown).map(item)}</ol>{open_trace}</div></div> }
}

#[component]
pub fn DrillPage(&Props { id, .. }: &Props) -> Html {
    let (journal_store, is_sharing, template) = (use_journal_store(), use_state(|| false), id.template);
    let (journal, was_sharing) = (journal_store.journal.clone(), *is_sharing);
    let ending = journal.attempt(id).filter(|attempt| attempt.is_finished()).map(|attempt| html! {
        <div class="controls ending">
            <strong>{format!("{} of {} right", attempt.right(), attempt.steps)}</strong>
            <span class="tag">{if attempt.is_passed() { "passed" } else { "comes back soon" }}</span>
            <span class="spacer" />
            {ui::button("Another like it", "", open_drill(move |seed| DrillId::new(template, seed)))}
            {ui::button("Next drill", "primary", open_drill(move |seed| journal.next_drill(journal.next_topic(), seed)))}
        </div>
    });
    html! {
        <>
            <div class="controls">
                <h1>{template.title}</h1><span class="spacer" />
                {ui::button("Share", "", Callback::from(move |_| is_sharing.set(!was_sharing)))}
            </div>
            <p class="muted"><a href={format!("#/practice/primers/{}", template.topic.id())}>{template.topic.title()}</a>{format!(" · level {} · seed {}", template.level, id.seed)}</p>
            <div>if was_sharing { <CopyField label="Link" text={format!("{}#/practice/drill/{id}", base_url())} /> }</div>
            <DrillView {id} />
            {ending}
        </>
    }
}
