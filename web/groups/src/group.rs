//! One group's page: its rules, its tasks with their boards, and for its owner, all that manages it.

use cyclelab_formats::api::{Group, INVITATION_PREFIX};
use cyclelab_leaderboard::server::{Account, Api, Method, site_for, use_async_action, use_remote};
use cyclelab_platform::route;
use cyclelab_source::words::count;
use cyclelab_ui::{self as ui, CopyField, Shared, use_answer, use_listener};
use yew::prelude::*;

use crate::add_task::AddTask;
use crate::board::TaskBoard;
use crate::props::GroupProps;
use crate::roster::RosterSection;
use crate::settings::SettingsForm;
use crate::when;

/// How often the page is fetched afresh. A class shares one address, and so one allowance of requests.
const REFRESH_MS: u32 = 30_000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub id: u64,
}

#[component]
pub fn GroupPage(&Props { id }: &Props) -> Html {
    let (remote, revision) = (use_remote(), use_state(|| 0));
    let answer = use_answer((remote.api.clone(), *revision), move |(api, _): (Api, u32)| async move {
        api.token.as_ref()?;
        Some(api.get(&format!("groups/{id}")).await.map(Shared::<Group>::new))
    });
    let refresh = Callback::from(move |()| revision.set(*revision + 1));
    use_listener("focus", refresh.reform(|_: Event| ()));
    // What was fetched last stays through a passing failure, and so does all that is typed into its forms.
    let group = ui::use_last(answer.as_deref().and_then(|answer| answer.as_ref().ok()).cloned());
    let until_start = group.as_ref().and_then(|group| group.settings.starts_at?.checked_sub(group.now));
    let wait = until_start.map_or(REFRESH_MS, |left| left.clamp(1000, REFRESH_MS.into()) as u32);
    ui::use_timeout(answer.clone(), answer.as_ref().map(|_| wait), refresh.clone());
    let answer = ui::use_last(answer);
    let error = answer.as_deref().and_then(|answer| answer.as_ref().err());
    let failure = error.map(|error| ui::failure(&error.message));
    match group.filter(|_| !error.is_some_and(|error| error.is_final)) {
        Some(group) => html! { <><div>{failure}</div><Contents {group} {refresh} /></> },
        None if remote.name.is_some() && failure.is_none() => ui::note("Loading the group…"),
        None => html! {
            <>
                <h1>{"Groups"}</h1>
                {failure.unwrap_or_else(|| ui::note("Only a group’s owner and members can see it. Give your token, or open its invitation link."))}
                <Account />
                <a href="#/groups">{"Your groups"}</a>
            </>
        },
    }
}

#[component]
fn Contents(props: &GroupProps) -> Html {
    let group = &props.group;
    let no_tasks = match group.settings.starts_at.filter(|&start| start > group.now) {
        _ if group.is_owner => "It has no task yet.".to_owned(),
        Some(start) => format!("The tasks appear here at {}.", when(start)),
        None => "The owner has set no task yet.".to_owned(),
    };
    let own_time = group.ends_at.map(|end| match end.checked_sub(group.now).filter(|&left| left > 0) {
        Some(left @ ..7_200_000) => {
            format!("Your time ends at {}, in {}.", when(end), count(left.div_ceil(60_000), "minute"))
        }
        Some(_) => format!("Your time ends at {}.", when(end)),
        None => format!("Your time ended at {}.", when(end)),
    });
    html! {
        <>
            <a href="#/groups">{"‹ Your groups"}</a>
            <h1><bdi>{&group.settings.title}</bdi></h1>
            <p class="muted">{"By "}<bdi>{&group.owner}</bdi>{format!(", with {}. {}", count(group.members, "member"), group.rules(when).join(" "))}</p>
            <div>
                if let Some(own_time) = own_time { <p class="strong" role="status">{own_time}</p> }
                if group.is_owner { <InvitationLink ..props.clone() /> }
            </div>
            <div>
                for task in &group.tasks { <TaskBoard key={task.number} task={task.clone()} page={props.clone()} /> }
            </div>
            <div>if group.tasks.is_empty() { <><h2>{"Tasks"}</h2>{ui::note(&no_tasks)}</> }</div>
            if group.is_owner {
                <AddTask ..props.clone() />
                <RosterSection ..props.clone() />
                <Settings ..props.clone() />
            }
        </>
    }
}

#[component]
fn InvitationLink(props: &GroupProps) -> Html {
    let (api, action) = (use_remote().api, use_async_action(()));
    let site = site_for(&api.address);
    let change = |method| props.request(&action, &api, method, "/invitation", None);
    html! {
        <section aria-label="Invitation" class="group-form">
            <h2>{"Invitation"}</h2>
            if let Some(code) = &props.group.invitation {
                <CopyField label="Invitation link" text={format!("{site}{INVITATION_PREFIX}{code}")} />
                <p class="muted">{"Anyone who has this link can join. "}{ui::button("Withdraw it", "link", change(Method::DELETE))}</p>
            } else {
                <p class="muted">{"The link is withdrawn, and those who have joined stay. "}{ui::button("Make a new link", "link", change(Method::POST))}</p>
            }
            {action.failure()}
        </section>
    }
}

#[component]
fn Settings(props: &GroupProps) -> Html {
    let (api, action, is_saved) = (use_remote().api, use_async_action(()), use_state(|| false));
    let delete = action.on((api, props.path("")), async |(api, path): (Api, String)| {
        if ui::confirm("Delete this group, with all that was submitted to it? This cannot be undone.") {
            api.delete(&path).await?;
            route::replace("#/groups");
        }
        Ok(())
    });
    let saved = is_saved.setter();
    html! {
        <section aria-label="Settings" oninput={ui::sets(&is_saved, false)}>
            <h2>{"Settings"}</h2>
            <SettingsForm settings={props.group.settings.clone()} method={Method::PUT} path={props.path("")} action="Save the settings"
                on_saved={props.refresh.reform(move |_| saved.set(true))} />
            <p class="good" role="status">{is_saved.then_some("✓ Saved")}</p>
            {ui::button("Delete the group", "link", delete)}
            {action.failure()}
        </section>
    }
}
