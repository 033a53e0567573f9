//! The entries on a board whose source anyone can read, whether or not they are their names' best.

use cyclelab_bridge::use_workbench;
use cyclelab_formats::api::{Entry, PublishedList};
use cyclelab_machine::Board;
use cyclelab_ui::{self as ui, Shared};
use yew::prelude::*;

use super::{library_tag, pager, score_cell, score_column};
use crate::server::{Api, use_async_action, use_fetch, use_remote};
use crate::source::open_source;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub board: Shared<Board>,
    /// It rises whenever the board may have changed.
    pub revision: u32,
}

#[component]
pub fn PublishedEntries(props: &Props) -> Html {
    let workbench = use_workbench();
    let api = Api::anonymous(&use_remote().api.address);
    let before = use_state(|| None::<u64>);
    let query = before.map(|id| format!("?before={id}")).unwrap_or_default();
    let path = format!("boards/{}/published{query}", props.board.id);
    let answer = use_fetch::<PublishedList>(api.clone(), path, props.revision);
    let answer = ui::use_last(answer);
    let action = use_async_action(answer.as_deref().cloned());

    let row = |entry: &Entry| {
        let open = action
            .on((api.clone(), workbench.clone(), entry.id, format!("From {}", entry.name)), open_source);
        html! {
            <tr key={entry.id}>
                {score_cell(&props.board, entry.cycles.unwrap_or_default())}
                <td class="words">
                    <bdi class="strong">{&entry.name}</bdi>
                    {library_tag(entry.library_kernel.as_deref())}
                    {" "}<bdi class="muted">{&entry.title}</bdi>
                </td>
                <td class="wide-only muted">{ui::ago(entry.submitted_at)}</td>
                <td>{ui::button("Open", "", open)}</td>
            </tr>
        }
    };
    let body = match answer.as_deref() {
        None => return html! {},
        // An older server has no such list.
        Some(Err(error)) if error.is("not-found") => return html! {},
        Some(Err(error)) => ui::failure(&error.message),
        Some(Ok(list)) if list.entries.is_empty() && before.is_none() => return html! {},
        Some(Ok(list)) => html! {
            <>
                {ui::note("The entries on this board whose source anyone can read, the newest first.")}
                <table class="entries">
                    <thead><tr>
                        {score_column(&props.board)}
                        <th>{"Name"}</th><th class="wide-only">{"Sent"}</th><td />
                    </tr></thead>
                    <tbody>{for list.entries.iter().map(row)}</tbody>
                </table>
                {pager(&before, list.next)}
            </>
        },
    };
    html! { <section aria-label="Published entries"><h2>{"Published entries"}</h2>{body}{action.failure()}</section> }
}
