//! Follows an entry through the server's queue, to its verdict.

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::api::{Entry, Place, State};
use cyclelab_source::words::{count, grouped};
use cyclelab_trace::Timebase;
use cyclelab_ui::{self as ui, use_answer};
use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use super::Destination;
use crate::server::{Api, use_remote};

const SLOWEST_POLL_MS: u32 = 1500;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub entry: Entry,
    pub destination: Destination,
}

#[component]
pub fn Progress(props: &Props) -> Html {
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
    let waiting = |what: String| html! { <><p>{what}</p>{ui::note("It is safe on the server, so you can close this.")}</> };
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
                {match &props.destination {
                    Destination::SharedBoard => entry.places.iter().map(place).collect(),
                    Destination::Group { id, title, .. } => html! {
                        <p><a href={format!("#/groups/{id}")} onclick={workbench.on(Request::CloseDialog)}>{"The board of "}<bdi>{title}</bdi></a></p>
                    },
                }}
            </>
        },
        _ => waiting(entry.queue_position.map_or("Being checked…".to_owned(), |position| {
            format!("Number {} in the queue…", grouped(position))
        })),
    };
    html! { <div role="status">{body}</div> }
}
