//! The groups that the person owns or has joined, and the form that makes another.

use cyclelab_formats::api::{Group, GroupList, GroupSettings};
use cyclelab_leaderboard::server::{Account, Api, Method, use_remote};
use cyclelab_platform::route::go_to;
use cyclelab_source::words::count;
use cyclelab_ui::{self as ui, use_answer};
use yew::prelude::*;

use crate::settings::SettingsForm;
use crate::when;

fn row(group: &Group) -> Html {
    html! {
        <tr>
            <td class="words"><a class="strong" href={format!("#/groups/{}", group.id)}><bdi>{&group.settings.title}</bdi></a></td>
            <td>if group.is_owner { <span class="tag">{"yours"}</span> } else { {"by "}<bdi>{&group.owner}</bdi> }</td>
            <td class="wide-only muted">{group.ends_at.or(group.settings.deadline).map(|end| format!("until {}", when(end)))}</td>
            <td>{count(group.members, "member")}</td>
        </tr>
    }
}

#[component]
pub fn GroupListPage() -> Html {
    let remote = use_remote();
    let answer = use_answer(remote.api.clone(), async |api: Api| {
        api.token.as_ref()?;
        Some(api.get::<GroupList>("groups").await)
    });
    let groups = match answer.as_deref() {
        None => html! {},
        Some(Err(error)) => ui::failure(&error.message),
        Some(Ok(list)) if list.groups.is_empty() => {
            ui::note("You are in no group. To join one, open its invitation link.")
        }
        Some(Ok(list)) => {
            html! { <table class="entries"><tbody>{for list.groups.iter().map(row)}</tbody></table> }
        }
    };
    let on_saved = Callback::from(|group: Group| go_to(&format!("/groups/{}", group.id)));
    html! {
        <>
            <h1>{"Groups"}</h1>
            <p>
                {"A class, a study circle or an interview, with its own tasks, boards and deadline. "}
                <a href="#/reference/groups">{"How groups work"}</a>
            </p>
            <Account />
            <div>{groups}</div>
            if remote.name.is_some() {
                <section aria-label="New group">
                    <h2>{"New group"}</h2>
                    <SettingsForm settings={GroupSettings::default()} method={Method::POST} path="groups" action="Make the group" {on_saved} />
                </section>
            }
        </>
    }
}
