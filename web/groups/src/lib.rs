//! The pages of groups: the person's list of them, an invitation, and one group with its boards and its roster.

mod add_task;
mod board;
mod group;
mod invitation;
mod list;
mod member_entries;
mod props;
mod roster;
mod settings;

use cyclelab_leaderboard::server::use_server;
use cyclelab_ui::chart::date_and_time;
use cyclelab_ui::{self as ui, use_single_clicks};
use yew::prelude::*;

use self::group::GroupPage;
use self::invitation::InvitationPage;
use self::list::GroupListPage;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// What follows `#/groups/` in the address.
    pub path: AttrValue,
}

#[component]
pub fn Groups(Props { path }: &Props) -> Html {
    let remote = use_server(path.clone());
    use_single_clicks(".group-page :is(button, a):not(.pager *)");
    let path = path.trim_end_matches('/');
    let body = match (remote.absence(), path.strip_prefix("join/"), path.parse::<u64>()) {
        (Some(absence), ..) => {
            html! { <><h1>{"Groups"}</h1>{ui::note("Groups are kept on a server, which `cyclelab serve` runs.")}{absence}</> }
        }
        (_, Some(code), _) => {
            // A link that is pasted into a sentence may pick up its punctuation.
            let code = String::from_iter(code.chars().take_while(char::is_ascii_alphanumeric));
            html! { <InvitationPage key={code.clone()} code={code.clone()} /> }
        }
        (.., Ok(id)) => html! { <GroupPage key={format!("{id} {:?}", remote.name)} {id} /> },
        _ => html! { <GroupListPage /> },
    };
    html! { <main class="page leaderboard group-page"><div>{body}</div></main> }
}

/// A time of the server's, as it reads in the person's own time zone.
fn when(milliseconds: u64) -> String {
    date_and_time(milliseconds as f64)
}
