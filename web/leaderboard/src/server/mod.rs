//! The leaderboard server, if there is one, and the person's name there.

mod account;
mod api;
mod async_action;
mod claim;

pub use account::Account;
pub use api::{Api, Error as ApiError};
pub use async_action::{AsyncAction, use_async_action};
use cyclelab_formats::Stored;
use cyclelab_formats::api::{Health, Identity, server_address};
use cyclelab_platform::preferences::Scope;
use cyclelab_platform::route::base_url;
use cyclelab_ui::{self as ui, Shared, use_answer, use_listener};
pub use gloo_net::http::Method;
use serde::de::DeserializeOwned;
use yew::prelude::*;

const CHOICE_KEY: &str = "server";

#[derive(Clone, PartialEq)]
pub enum Status {
    Asking,
    Up,
    /// The site is only static files, and names no server.
    Absent,
    Down(String),
}

#[derive(Clone, PartialEq)]
pub struct Remote {
    pub status: Status,
    /// With the token, if there is one.
    pub api: Api,
    pub name: Option<String>,
    /// The address that the person has given, in place of the site's own server.
    pub chosen: Option<String>,
    /// Asks the server again whether it is up.
    pub retry: Callback<()>,
    pub choose: Callback<Option<String>>,
    set_identity: Callback<Option<Identity>>,
}

#[hook]
pub fn use_remote() -> Remote {
    use_context().expect("the pages' module provides it")
}

/// For a page or a dialog that needs the server. If none was found before, it is asked for again when
/// that opens, when `occasion` changes, and when the network comes back.
#[hook]
pub fn use_server<Occasion>(occasion: Occasion) -> Remote
where
    Occasion: PartialEq + 'static,
{
    let remote = use_remote();
    let ask_again = match remote.status {
        Status::Absent | Status::Down(_) => remote.retry.clone(),
        Status::Asking | Status::Up => Callback::noop(),
    };
    use_listener("online", ask_again.reform(|_: Event| ()));
    use_effect_with(occasion, move |_| ask_again.emit(()));
    remote
}

fn identity_key(address: &str) -> String {
    format!("identity.{address}")
}

fn stored_identity(address: &str) -> Option<Identity> {
    Identity::from_json(&Scope::Browser.get(&identity_key(address))?).ok()
}

fn named_by_site() -> Option<String> {
    let meta = gloo::utils::document().query_selector("meta[name=cyclelab-server]").ok()??;
    server_address(&meta.get_attribute("content")?).ok()
}

/// The one that `index.html` names, or else the site's own host. A short link opens from this one only.
pub fn site_server() -> String {
    named_by_site().or_else(|| server_address(&base_url()).ok()).unwrap_or_default()
}

/// The site whose links lead to `server`. A link cannot name a server, so one that this site does not use
/// must serve the page too.
pub fn site_for(server: &str) -> String {
    if server == site_server() { base_url() } else { server.to_owned() }
}

/// The server's answer for `path`, once it has come. It is asked again whenever `revision` changes.
#[hook]
pub fn use_fetch<T>(api: Api, path: String, revision: u32) -> Option<Shared<Result<T, ApiError>>>
where
    T: DeserializeOwned + 'static,
{
    use_answer((api, path, revision), |(api, path, _)| async move { Some(api.get(&path).await) })
}

#[hook]
pub fn use_remote_state() -> Remote {
    let chosen = use_state(|| Scope::Browser.get(CHOICE_KEY));
    let (address, attempt) = (chosen.as_ref().cloned().unwrap_or_else(site_server), use_state(|| 0));
    let health = use_fetch::<Health>(Api::anonymous(&address), "health".to_owned(), *attempt);
    let status = match health.as_deref() {
        None => Status::Asking,
        Some(Ok(_)) => Status::Up,
        // Its boards and links can still be read.
        Some(Err(error)) if error.is("cannot-write") => Status::Up,
        Some(Err(error)) if error.is_foreign && chosen.is_none() && named_by_site().is_none() => {
            Status::Absent
        }
        Some(Err(error)) => Status::Down(error.message.clone()),
    };

    // Each server has a key of its own. If the store is blocked, a token lasts as long as the tab.
    let (key, unstored, redraw) =
        (identity_key(&address), use_state(|| None::<(String, Identity)>), use_force_update());
    use_listener("storage", Callback::from(move |_: Event| redraw.force_update()));
    let identity = stored_identity(&address)
        .or_else(|| unstored.as_ref().filter(|(own, _)| *own == key).map(|(_, identity)| identity.clone()));
    let set_identity = move |identity: Option<Identity>| {
        remember(&key, identity.as_ref().map(Stored::to_json).as_deref());
        unstored.set(
            identity.filter(|_| Scope::Browser.get(&key).is_none()).map(|identity| (key.clone(), identity)),
        );
    };

    let (name, token) = identity.map(|identity| (identity.name, identity.token)).unzip();
    Remote {
        status,
        api: Api { address, token },
        name,
        chosen: (*chosen).clone(),
        retry: ui::sets(&attempt, *attempt + 1),
        choose: Callback::from(move |address: Option<String>| {
            remember(CHOICE_KEY, address.as_deref());
            chosen.set(address);
        }),
        set_identity: set_identity.into(),
    }
}

fn remember(key: &str, value: Option<&str>) {
    match value {
        Some(value) => Scope::Browser.set(key, value),
        None => Scope::Browser.remove(key),
    }
}

impl Remote {
    /// Why there is no shared board to show, if there is none.
    pub fn absence(&self) -> Option<Html> {
        Some(match &self.status {
            Status::Up => return None,
            Status::Asking => ui::note("Asking the server…"),
            Status::Absent => ui::note(
                "This site has no server, so there is no shared board. Your runs stay in this browser.",
            ),
            Status::Down(cause) => html! {
                <>{ui::failure(cause)}<p>{ui::button("Try again", "", self.retry.reform(drop))}</p></>
            },
        })
    }
}
