//! What an invitation link opens: whose group it is, what joining means, and the button that joins.

use cyclelab_formats::api::{Group, Invitation};
use cyclelab_leaderboard::server::{Account, Api, Method, use_async_action, use_fetch, use_remote};
use cyclelab_platform::route;
use cyclelab_ui as ui;
use yew::prelude::*;

use crate::when;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub code: AttrValue,
}

#[component]
pub fn InvitationPage(Props { code }: &Props) -> Html {
    let (remote, path) = (use_remote(), format!("invitations/{code}"));
    let action = use_async_action(remote.api.clone());
    let answer = use_fetch::<Invitation>(Api::anonymous(&remote.api.address), path.clone(), 0);
    let Invitation { owner, settings, notice, .. } = match answer.as_deref() {
        None => return ui::note("Opening the invitation…"),
        Some(Err(error)) => {
            return html! { <><h1>{"Invitation"}</h1>{ui::failure(&error.message)}<a href="#/groups">{"Your groups"}</a></> };
        }
        Some(Ok(invitation)) => invitation,
    };
    let join = action.on((remote.api.clone(), path), async |(api, path): (Api, String)| {
        let group: Group = api.call(Method::POST, &path, None).await?;
        route::replace(&format!("#/groups/{}", group.id));
        Ok(())
    });
    html! {
        <>
            <h1><bdi>{&settings.title}</bdi></h1>
            <p><bdi class="strong">{owner}</bdi>{" invites you to this group. "}{settings.rules(when).join(" ")}</p>
            <p class="strip warning">{notice}</p>
            <Account invitation={Some(code.clone())} />
            <p><button class="primary" disabled={remote.name.is_none() || action.is_busy()} onclick={join}>
                {if settings.minutes.is_some() { "Join, and start my time" } else { "Join the group" }}
            </button></p>
            {action.failure()}
        </>
    }
}
