//! The person's name, and their entries on one board: waiting, accepted or refused.

use cyclelab_formats::api::{Entry, EntryList, Publication, State};
use cyclelab_source::words::grouped;
use cyclelab_tasks::Board;
use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::shared::open_source;
use crate::host::use_host;
use crate::remote::{Account, Api, use_errand, use_remote};
use crate::ui::{self, Shared, use_answer};

const POLL_MS: u32 = 1500;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub board: Shared<Board>,
    /// Hears that the board may have changed.
    pub on_change: Callback<()>,
}

#[component]
pub fn OwnEntries(props: &Props) -> Html {
    let token = use_remote().api.token;
    html! {
        <>
            <h2>{"Your entries"}</h2>
            <Account />
            <div>{token.map(|key| html! { <Listing {key} board={props.board.clone()} on_change={&props.on_change} /> })}</div>
        </>
    }
}

async fn remove((api, id, changed): (Api, u64, Callback<()>)) -> Result<(), String> {
    if ui::confirm("Delete this entry from the server?") {
        api.delete(&format!("entries/{id}")).await?;
        changed.emit(());
    }
    Ok(())
}

async fn publish((api, id, publish, changed): (Api, u64, bool, Callback<()>)) -> Result<(), String> {
    api.send::<Entry>("PATCH", &format!("entries/{id}"), &Publication { publish }).await?;
    changed.emit(());
    Ok(())
}

fn outcome(entry: &Entry) -> Html {
    match (&entry.refusal, entry.cycles, entry.queue_position) {
        (Some(refusal), ..) => {
            html! { <><span class="bad">{"✕ Refused: "}</span>{ui::prose(&refusal.message)}</> }
        }
        (_, Some(cycles), _) => {
            html! { <><span class="good">{"✓ "}</span><span class="strong">{grouped(cycles)}</span></> }
        }
        (.., Some(position)) => format!("Number {} in the queue", grouped(position)).into(),
        _ => "Being checked".into(),
    }
}

#[component]
fn Listing(props: &Props) -> Html {
    let (host, api, errand) = (use_host(), use_remote().api, use_errand());
    let (before, turn) = (use_state(|| None::<u64>), use_state(|| 0));
    let (path, asked) = (
        format!(
            "entries?board={}{}",
            props.board.id,
            before.map(|id| format!("&before={id}")).unwrap_or_default()
        ),
        api.clone(),
    );
    let fresh = use_answer((path, *turn), |(path, _): (String, u32)| async move {
        Some(asked.get::<EntryList>(&path).await)
    });
    let answer = ui::use_last(fresh.clone());
    let on_change = props.on_change.clone();
    let changed = Callback::from(move |()| {
        turn.set(*turn + 1);
        on_change.emit(());
    });
    use_effect_with(fresh, {
        let changed = changed.clone();
        move |fresh| {
            let entries = fresh.iter().flat_map(|answer| answer.iter()).flat_map(|list| &list.entries);
            let timer = entries
                .clone()
                .any(|it| it.state.is_waiting())
                .then(|| Timeout::new(POLL_MS, move || changed.emit(())));
            move || drop(timer)
        }
    });
    let list = match answer.as_deref() {
        None => return html! {},
        Some(Err(error)) => return ui::failure(&error.message),
        Some(Ok(list)) => list,
    };

    let row = |entry: &Entry| {
        let (id, is_published) = (entry.id, entry.published);
        let may_publish = entry.state == State::Accepted && !props.board.problem.task.is_confidential;
        let toggle = errand.on((api.clone(), id, !is_published, changed.clone()), publish);
        html! {
            <tr key={id}>
                <td class="words">{outcome(entry)}{" "}<bdi class="muted">{&entry.title}</bdi></td>
                <td class="wide-only muted">{ui::ago(entry.submitted_at)}</td>
                <td><div class="controls">
                    <span class="spacer" />
                    if may_publish { {ui::button(if is_published { "Make private" } else { "Publish" }, "", toggle)} }
                    {ui::button("Open", "", errand.on((api.clone(), host.clone(), id, format!("Entry {id}")), open_source))}
                    {ui::sign_button("×", format!("Delete entry {id}"), errand.on((api.clone(), id, changed.clone()), remove))}
                </div></td>
            </tr>
        }
    };
    let turn_to = |title: &str, to: Option<u64>| {
        let before = before.setter();
        ui::button(title, "", Callback::from(move |_| before.set(to)))
    };
    html! {
        <>
            if list.entries.is_empty() { {ui::note("You have sent none to this board. Get a correct run in the workbench, and press Submit.")} }
            <table class="own-entries"><tbody>{for list.entries.iter().map(row)}</tbody></table>
            if before.is_some() || list.next.is_some() {
                <div class="controls pager">{before.map(|_| turn_to("Newest", None))}{list.next.map(|next| turn_to("Older", Some(next)))}</div>
            }
            {errand.failure()}
        </>
    }
}
