//! The person's name, and their entries on one board: waiting, accepted or refused.

use cyclelab_bridge::use_workbench;
use cyclelab_formats::api::{Entry, EntryList, Publication, Source, State};
use cyclelab_machine::Board;
use cyclelab_source::Language;
use cyclelab_source::words::grouped;
use cyclelab_ui::{self as ui, Shared};
use yew::prelude::*;

use super::{library_tag, pager};
use crate::server::{Account, Api, ApiError, Method, use_async_action, use_fetch, use_remote};
use crate::source::open_source;

const POLL_MS: u32 = 1500;

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub board: Shared<Board>,
    /// It rises whenever the board may have changed.
    pub revision: u32,
    /// Whether the board could not be fetched, which the page then says once.
    pub is_down: bool,
    /// Hears that the board may have changed.
    pub on_change: Callback<()>,
}

#[component]
pub fn OwnEntries(props: &Props) -> Html {
    let token = use_remote().api.token.filter(|_| !props.is_down);
    html! {
        <>
            <h2>{"Your entries"}</h2>
            <Account />
            <div>{token.map(|key| html! { <Listing {key} ..props.clone() /> })}</div>
        </>
    }
}

/// Takes “not found” for an answer: the entry has been deleted from elsewhere, and will leave the list.
fn unless_gone<T>(answer: Result<T, ApiError>) -> Result<Option<T>, String> {
    match answer {
        Err(error) if error.is("not-found") => Ok(None),
        answer => Ok(Some(answer?)),
    }
}

async fn remove((api, id, changed): (Api, u64, Callback<()>)) -> Result<(), String> {
    if ui::confirm("Delete this entry from the server?") {
        unless_gone(api.delete(&format!("entries/{id}")).await)?;
        changed.emit(());
    }
    Ok(())
}

/// What to ask before publishing, if readers would get less or more than the author may think.
fn caution(Source { program, source }: Source) -> Option<String> {
    match source.map(|source| source.extras()) {
        None if program.language() == Language::Literal => Some(
            "The server has this entry only as a JSON program, so that is what readers will get. If Python built it, \
             they will not see the Python: for that, submit it again with “Let anyone read the source”.\n\nPublish the JSON?"
                .to_owned(),
        ),
        Some(extras) if !extras.is_empty() => Some(format!("Anyone can then also read {}.\n\nPublish it?", extras.join(", "))),
        _ => None,
    }
}

async fn publish((api, id, publish, changed): (Api, u64, bool, Callback<()>)) -> Result<(), String> {
    if publish {
        let source = unless_gone(api.get(&format!("entries/{id}/source")).await)?;
        if source.and_then(caution).is_some_and(|question| !ui::confirm(&question)) {
            return Ok(());
        }
    }
    unless_gone(api.send::<Entry>(Method::PATCH, &format!("entries/{id}"), &Publication { publish }).await)?;
    changed.emit(());
    Ok(())
}

fn outcome(entry: &Entry, board: &Board) -> Html {
    // An older server does not say which boards an entry is on.
    let is_elsewhere = !entry.boards.is_empty() && !entry.boards.contains(&board.id);
    match (&entry.refusal, entry.cycles, entry.queue_position) {
        (Some(refusal), ..) => {
            html! { <><span class="bad">{"✕ Refused: "}</span>{ui::prose(&refusal.message)}</> }
        }
        (_, Some(cycles), _) if is_elsewhere => format!(
            "Not on this board: its final indices are not right. It has {} for its values only.",
            board.problem.timebase().length(cycles as f64)
        )
        .into(),
        (_, Some(cycles), _) => {
            html! { <><span class="good">{"✓ "}</span><span class="strong">{board.problem.timebase().length(cycles as f64)}</span></> }
        }
        (.., Some(position)) => format!("Number {} in the queue", grouped(position)).into(),
        _ => "Being checked".into(),
    }
}

#[component]
fn Listing(props: &Props) -> Html {
    let (workbench, api) = (use_workbench(), use_remote().api);
    let before = use_state(|| None::<u64>);
    let action = use_async_action(*before);
    let query = before.map(|id| format!("&before={id}")).unwrap_or_default();
    let path = format!("entries?board={}{query}", props.board.id);
    let fresh = use_fetch::<EntryList>(api.clone(), path, props.revision);
    let answer = ui::use_last(fresh.clone());
    let changed = props.on_change.clone();
    let is_waiting =
        matches!(fresh.as_deref(), Some(Ok(list)) if list.entries.iter().any(|it| it.state.is_waiting()));
    ui::use_timeout(fresh, is_waiting.then_some(POLL_MS), changed.clone());
    let list = match answer.as_deref() {
        None => return html! {},
        Some(Err(error)) => {
            return html! { <>{ui::failure(&error.message)}if !error.is_final { {ui::button("Try again", "", changed.reform(drop))} }</> };
        }
        Some(Ok(list)) => list,
    };

    let row = |entry: &Entry| {
        let (id, is_published) = (entry.id, entry.published);
        let may_publish = entry.state == State::Accepted && !props.board.problem.task.is_confidential;
        let toggle = action.on((api.clone(), id, !is_published, changed.clone()), publish);
        html! {
            <tr key={id}>
                <td class="words">{outcome(entry, &props.board)}{library_tag(entry.library_kernel.as_deref())}{" "}<bdi class="muted">{&entry.title}</bdi></td>
                <td class="wide-only muted">{ui::ago(entry.submitted_at)}</td>
                <td><div class="controls">
                    <span class="spacer" />
                    if may_publish { {ui::button(if is_published { "Make private" } else { "Publish" }, "", toggle)} }
                    {ui::button("Open", "", action.on((api.clone(), workbench.clone(), id, format!("Entry {id}")), open_source))}
                    {ui::sign_button("×", format!("Delete entry {id}"), action.on((api.clone(), id, changed.clone()), remove))}
                </div></td>
            </tr>
        }
    };
    html! {
        <>
            if list.entries.is_empty() { {ui::note("You have sent none to this board. Get a correct run in the workbench, and press Submit.")} }
            <table class="entries"><tbody>{for list.entries.iter().map(row)}</tbody></table>
            {pager(&before, list.next)}
            {action.failure()}
        </>
    }
}
