//! Sends the open draft's program to the server, and follows it through the queue.

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::api::{Entry, Place, State};
use cyclelab_platform::worker::Worker;
use cyclelab_run::Job;
use cyclelab_source::Language;
use cyclelab_source::words::{count, grouped};
use cyclelab_trace::Timebase;
use cyclelab_ui::{self as ui, use_answer, use_single_clicks};
use cyclelab_worker::calls;
use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use crate::server::{Account, Api, Method, use_async_action, use_remote, use_server};

const SLOWEST_POLL_MS: u32 = 1500;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub job: Option<Job>,
}

#[component]
pub fn Submit(props: &Props) -> Html {
    let workbench = use_workbench();
    let remote = use_server(());
    let sent = use_state(|| None::<Entry>);
    let title = use_state(String::new);
    let publish = use_state(|| false);
    let action = use_async_action((remote.api.clone(), (*title).clone(), *publish));
    use_single_clicks("dialog :is(button, a)");
    if let Some(entry) = (*sent).clone() {
        return html! { <Progress {entry} /> };
    } else if let Some(absence) = remote.absence() {
        let to_board = html! { <a href="#/leaderboard" onclick={workbench.on(Request::CloseDialog)}>{"The leaderboard"}</a> };
        return html! { <>{absence}<p>{to_board}{" has your own best runs, and can be pointed at another server."}</p></> };
    }
    let Some(job) = props.job.clone() else {
        return ui::note(
            "Only a correct run of the scored problem can be entered. Put its sizes and machine back, and run it.",
        );
    };

    let is_published = *publish;
    let what = match job.project.language() {
        Language::Python if is_published => {
            "The program that your Python built is sent to be run, and the Python to be read."
        }
        Language::Python if workbench.task().is_confidential => {
            "Only the program that your Python built is sent."
        }
        Language::Python => {
            "Only the program that your Python built is sent. If you publish it later, readers get that as JSON, and not your Python."
        }
        _ => "Your program is sent as it is.",
    };
    let extras = Some(job.project.extras()).filter(|extras| is_published && !extras.is_empty());
    let onsubmit = action.on(
        (remote.clone(), job, (*title).clone(), sent.setter()),
        move |(remote, job, title, sent)| async move {
            let program = Worker::default().call(calls::program_to_submit(job.clone())).await??;
            let call =
                calls::submission(job.project, program, remote.name.unwrap_or_default(), title, is_published);
            let body = Worker::default().call(call).await??;
            sent.set(Some(remote.api.call(Method::POST, "entries", Some((&body, "deflate"))).await?));
            Ok(())
        },
    );
    let set_title = title.setter();
    let oninput = move |event: InputEvent| set_title.set(ui::typed(&event));
    html! {
        <>
            <Account />
            <form class="submission" {onsubmit}>
                <input class="fill" aria-label="Title" value={(*title).clone()} {oninput} placeholder="A few words for the board, if you like" maxlength="80" />
                if workbench.task().is_confidential {
                    {ui::note("The source stays private, as this task’s authors ask.")}
                } else {
                    <div class="controls"><label>
                        <input type="checkbox" checked={is_published} onchange={move |_| publish.set(!is_published)} />
                        {"Let anyone read the source"}
                    </label></div>
                }
                if let Some(extras) = extras { <p>{"Anyone can then also read "}{extras.join(", ")}{"."}</p> }
                {ui::note(&format!("{what} The server runs it on fresh secret inputs, and ranks its worst cycles."))}
                <div><button class="primary" disabled={remote.name.is_none() || action.is_busy()}>{if action.is_busy() { "Sending…" } else { "Send it" }}</button></div>
            </form>
            {action.failure()}
        </>
    }
}

#[derive(Properties, PartialEq)]
struct ProgressProps {
    entry: Entry,
}

#[component]
fn Progress(props: &ProgressProps) -> Html {
    let (workbench, remote) = (use_workbench(), use_remote());
    let latest = use_state(|| (0, Ok(props.entry.clone())));
    let (id, setter, (polls, known)) = (props.entry.id, latest.setter(), (*latest).clone());
    let is_waiting = known.as_ref().is_ok_and(|entry| entry.state.is_waiting());
    use_answer((remote.api, polls), move |(api, polls): (Api, u32)| async move {
        is_waiting.then_some(())?;
        TimeoutFuture::new(SLOWEST_POLL_MS.min(100 * (polls + 1))).await;
        // A server that restarts keeps its queue, so it is worth waiting for.
        let news = match api.get(&format!("entries/{id}")).await {
            Err(error) if !error.is_final => known,
            answer => answer.map_err(String::from),
        };
        setter.set((polls + 1, news));
        Some(())
    });
    let entry = match &latest.1 {
        Ok(entry) => entry,
        Err(cause) => return ui::failure(cause),
    };

    let timebase =
        CATALOG.problem(&workbench.scene.setup).map_or(Timebase::Cycles, |problem| problem.timebase());
    let length = |cycles: u64| {
        timebase.length(cycles as f64) + if timebase == Timebase::Cycles { "" } else { ", modelled" }
    };
    let place = |place: &Place| {
        let title = CATALOG.board(&place.board).map(|board| board.title).unwrap_or_default();
        html! {
            <p>
                <a href={format!("#/leaderboard/{}", place.board)} onclick={workbench.on(Request::CloseDialog)}>{format!("Rank {} of {}", grouped(place.rank), grouped(place.of))}</a>
                if !title.is_empty() { {" · "}{title} }
                if Some(place.best) != entry.cycles { <span class="muted">{format!(" · by your best of {}", length(place.best))}</span> }
            </p>
        }
    };
    let waiting = |what: String| html! { <><p>{what}</p>{ui::note("It is safe on the server, so you can close this. The leaderboard lists your entries.")}</> };
    let body = match (entry.state, &entry.refusal) {
        (_, Some(refusal)) => html! {
            <>
                <p class="bad">{"✕ Refused: "}{ui::prose(&refusal.message)}{"."}</p>
                {ui::note(refusal.hint.as_deref().unwrap_or("The server tries more inputs than this page does. To find one that fails, change the seed in the task’s settings."))}
            </>
        },
        (State::Accepted, _) => html! {
            <>
                <p><strong class="good">{"✓ Accepted"}</strong>{format!(" at {}, right on {}.", length(entry.cycles.unwrap_or(0)), count(entry.inputs, "secret input"))}</p>
                if let Some(kernel) = &entry.library_kernel { {ui::note(&format!("It is the library’s `{kernel}`, unchanged, and is marked as that."))} }
                {for entry.places.iter().map(place)}
            </>
        },
        _ => waiting(entry.queue_position.map_or("Being checked…".to_owned(), |position| {
            format!("Number {} in the queue…", grouped(position))
        })),
    };
    html! { <div role="status">{body}</div> }
}
