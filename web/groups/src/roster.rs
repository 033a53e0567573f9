//! What a group's owner sees of its members: each one's best for each task, and the way to their entries.

use cyclelab_formats::api::{GroupTask, Member, Roster};
use cyclelab_leaderboard::server::{Api, Method, use_async_action, use_remote};
use cyclelab_platform::files::download;
use cyclelab_ui::{self as ui, Dialog, use_answer};
use yew::prelude::*;

use crate::member_entries::MemberEntries;
use crate::props::GroupProps;
use crate::when;

#[component]
pub fn RosterSection(props: &GroupProps) -> Html {
    let (api, action, group) = (use_remote().api, use_async_action(()), &props.group);
    let answer = use_answer(props.clone(), {
        let api = api.clone();
        |page: GroupProps| async move { Some(api.get::<Roster>(&page.path("/roster")).await) }
    });
    let answer = ui::use_last(answer);
    // This is the member and the task whose entries are open.
    let opened = use_state(|| None::<(Member, GroupTask)>);

    let cell = |member: &Member, task: &GroupTask| {
        let (entries, same_as) = (member.entries_for(task.number).count(), member.same_as(task.number));
        let best = member.best(task.number).and_then(|best| best.cycles);

        html! {
            <td>
                if entries == 0 { <span class="muted">{"–"}</span> } else {
                    <span class="strong">{best.map_or("No score".to_owned(), |best| task.score(best))}</span>{" "}
                    {ui::button(&format!("{entries} {}", if entries == 1 { "entry" } else { "entries" }), "link", ui::sets(&opened, Some((member.clone(), task.clone()))))}
                }
                if !same_as.is_empty() { <div><span class="tag warning">{"same program as "}<bdi>{same_as.join(", ")}</bdi></span></div> }
            </td>
        }
    };
    let row = |member: &Member| {
        let question = format!(
            "Remove {}, with all that they submitted? They can join again while the invitation stands.",
            member.name
        );
        let rest = format!("/roster?name={}", js_sys::encode_uri_component(&member.name));
        html! {
            <tr>
                <th scope="row"><bdi>{&member.name}</bdi></th>
                <td class="wide-only muted">{when(member.joined_at)}</td>
                {for group.tasks.iter().map(|task| cell(member, task))}
                <td>{ui::sign_button("×", format!("Remove {}", member.name), props.request(&action, &api, Method::DELETE, &rest, Some(question)))}</td>
            </tr>
        }
    };
    let body = match answer.as_deref() {
        None => ui::note("Loading the roster…"),
        Some(Err(error)) => ui::failure(&error.message),
        Some(Ok(roster)) if roster.members.is_empty() => ui::note("Nobody has joined yet."),
        Some(Ok(roster)) => html! {
            <div class="roster" tabindex="0"><table>
                <thead><tr>
                    <th>{"Member"}</th><th class="wide-only">{"Joined"}</th>
                    {for group.tasks.iter().map(|task| html! { <th>{format!("Task {}", task.number)}</th> })}<td />
                </tr></thead>
                <tbody>{for roster.members.iter().map(row)}</tbody>
            </table></div>
        },
    };
    let save = action.on(
        (api.clone(), props.path("/roster.csv"), group.id),
        async |(api, path, id): (Api, String, u64)| {
            download(&format!("group-{id}.csv"), &api.download(&path).await?);
            Ok(())
        },
    );

    html! {
        <section aria-label="Roster">
            <div class="controls group-heading"><h2>{"Roster"}</h2><span class="spacer" />{ui::button("Download as CSV", "", save)}</div>
            {action.failure()}
            {body}
            if let Some((member, task)) = (*opened).clone() {
                <Dialog title="Entries" on_close={ui::sets(&opened, None)}><MemberEntries {member} {task} /></Dialog>
            }
        </section>
    }
}
