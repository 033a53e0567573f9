//! One of a group's tasks, with its board.

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_formats::api::{GroupStanding, GroupTask};
use cyclelab_leaderboard::server::{Method, use_async_action, use_remote};
use cyclelab_ui as ui;
use yew::prelude::*;

use crate::props::GroupProps;
use crate::when;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub task: GroupTask,
    pub page: GroupProps,
}

#[component]
pub fn TaskBoard(Props { task, page }: &Props) -> Html {
    let (workbench, remote, action) = (use_workbench(), use_remote(), use_async_action(()));
    let open = action.on(
        (workbench, page.group.settings.title.clone(), task.project.clone()),
        |(workbench, name, project)| async move {
            project.validate()?;
            // The task is a stranger's, so any Python in it waits for Run.
            workbench.requests.emit(Request::open(name, project, false));
            Ok(())
        },
    );
    let question = format!("Remove “{}”, with all that was submitted for it?", task.title);
    let path = format!("/tasks/{}", task.number);
    let remove = page.request(&action, &remote.api, Method::DELETE, &path, Some(question));
    let row = |standing: &GroupStanding| {
        html! {
            <tr class={(remote.name.as_ref() == Some(&standing.name)).then_some("own")}>
                <td class="number">{standing.rank.map_or("–".to_owned(), |rank| rank.to_string())}</td>
                <td class="number strong">{task.score(standing.cycles)}</td>
                <td class="words"><bdi>{&standing.name}</bdi></td>
                <td class="wide-only muted">{when(standing.submitted_at)}</td>
            </tr>
        }
    };
    html! {
        <section aria-label={format!("Task {}", task.number)}>
            <div class="controls group-heading">
                <h2>{format!("Task {}: ", task.number)}<bdi>{&task.title}</bdi></h2>
                {for task.changes().into_iter().map(|change| html! { <span class="tag">{change}</span> })}
                <span class="spacer" />
                if page.group.is_owner { {ui::button("Remove", "quiet", remove)} }
                {ui::button("Open the starter", if page.group.is_owner { "" } else { "primary" }, open)}
            </div>
            {action.failure()}
            if !task.board.is_empty() {
                <table class="standings">
                    <thead><tr><th class="number">{"Rank"}</th><th class="number">{"Best"}</th><th>{"Name"}</th><th class="wide-only">{"Sent"}</th></tr></thead>
                    <tbody>{for task.board.iter().map(row)}</tbody>
                </table>
            }
            if task.is_board_hidden {
                {ui::note("The others’ scores are hidden until the deadline. To enter, get a correct run and press Submit.")}
            } else if task.board.is_empty() {
                {ui::note("Nobody has a score yet. To enter, get a correct run and press Submit.")}
            }
        </section>
    }
}
