//! Routes live in the URL's fragment, so that the site works as static files under any path.
//!
//! yew-router would add 29 KB of Brotli to a first visit, as measured on a page with three routes.

use cyclelab_formats::link;
use gloo::events::EventListener;
use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use yew::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Workbench,
    /// A shared project, with the whole fragment.
    Link(String),
    /// With its id.
    ShortLink(String),
    /// The workbench, following `cyclelab watch`.
    Watch,
    Tasks,
    /// With the id of a board, or nothing.
    Leaderboard(String),
    /// With a group's id, or `join/` and an invitation's code, or nothing.
    Groups(String),
    /// With the rest of its path.
    Practice(String),
    /// With the rest of its path.
    Lab(String),
    Traces,
    /// With the id of a page and perhaps of a section, or nothing.
    Reference(String),
}

/// The pages that the top bar and the palette list, each as its path and its title.
pub const PAGES: [(&str, &str); 8] = [
    ("", "Workbench"),
    ("tasks", "Tasks"),
    ("leaderboard", "Leaderboard"),
    ("groups", "Groups"),
    ("practice", "Practice"),
    ("lab", "Model lab"),
    ("traces", "Traces"),
    ("reference", "Reference"),
];

impl Route {
    /// Whether this route lies within the one of [`PAGES`] that has this path.
    pub fn is_on(&self, path: &str) -> bool {
        match Self::parse(path) {
            Self::Workbench => self.is_workbench(),
            page => std::mem::discriminant(self) == std::mem::discriminant(&page),
        }
    }

    fn parse(fragment: &str) -> Self {
        let path = fragment.trim_start_matches(['#', '/']);
        match path.split_once('/').unwrap_or((path, "")) {
            _ if fragment.starts_with(link::PREFIX) => Self::Link(fragment.to_owned()),
            ("s", _) => Self::Link(link::PREFIX.to_owned()),
            ("watch", _) => Self::Watch,
            ("tasks", _) => Self::Tasks,
            ("leaderboard", board) => Self::Leaderboard(board.to_owned()),
            _ if let Some(("", id)) = link::split_short(fragment) => Self::ShortLink(id.to_owned()),
            ("groups", path) => Self::Groups(path.to_owned()),
            ("practice", path) => Self::Practice(path.to_owned()),
            ("lab", path) => Self::Lab(path.to_owned()),
            ("traces", _) => Self::Traces,
            ("reference", page) => Self::Reference(page.to_owned()),
            _ => Self::Workbench,
        }
    }

    pub fn is_workbench(&self) -> bool {
        matches!(self, Self::Workbench | Self::Link(_) | Self::Watch)
    }

    pub fn is_lab(&self) -> bool {
        matches!(self, Self::Lab(_))
    }

    pub fn current() -> Self {
        Self::parse(&window().location().hash().unwrap_or_default())
    }
}

#[hook]
pub fn use_route() -> Route {
    let route = use_state(Route::current);
    use_effect_with((), {
        let route = route.clone();
        move |()| {
            let listener = EventListener::new(&window(), "hashchange", move |_| route.set(Route::current()));
            move || drop(listener)
        }
    });
    (*route).clone()
}

pub fn go_to(path: &str) {
    _ = window().location().set_hash(path);
}

pub fn go_to_workbench() {
    go_to("/");
}

/// Takes an opened link out of the address bar, so that a reload does not open it again.
pub fn forget_link() {
    replace("#/");
}

/// Goes somewhere, and leaves no way back to here.
pub fn replace(fragment: &str) {
    _ = history().replace_state_with_url(&JsValue::NULL, "", Some(fragment));
    _ = Event::new("hashchange").map(|event| window().dispatch_event(&event));
}

/// The site's address, with no fragment.
pub fn base_url() -> String {
    let location = window().location();
    location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default()
}
