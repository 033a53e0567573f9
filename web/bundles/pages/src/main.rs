//! The module of every page and dialog but the workbench and the model lab, which a first visit does not load.
//! It has an element of its own, beside the workbench's: one Yew program inside another's tree would take the
//! other's events for its own.

use std::cell::RefCell;

use cyclelab_bridge::{Dialog, Request, Workbench};
use cyclelab_dialogs::{History, Pack, Share, Sweep};
use cyclelab_groups::Groups;
use cyclelab_help::{Palette, Reference, Shortcuts, Tasks};
use cyclelab_leaderboard::server::{Remote, use_remote_state};
use cyclelab_leaderboard::{Leaderboard, ShortLink, Submit};
use cyclelab_platform::route::{Route, use_route};
use cyclelab_practice_page::journal_store::{JournalStore, use_journal_store_state};
use cyclelab_practice_page::{Clock, Practice};
use wasm_bindgen::prelude::*;
use yew::AppHandle;
use yew::prelude::*;

thread_local!(static SHOWN: RefCell<Option<AppHandle<Pages>>> = const { RefCell::new(None) });

fn main() {}

/// Draws the pages for a scene. It gives false if the scene is from another version of the workbench.
#[wasm_bindgen]
pub fn show(scene: &[u8], on_request: js_sys::Function) -> bool {
    let Some(workbench) = Workbench::connect(scene, on_request) else { return false };
    SHOWN.with_borrow_mut(|shown| match shown {
        Some(shown) => shown.update(workbench),
        None => {
            let root = gloo::utils::document().get_element_by_id("pages").expect("index.html has it");
            *shown = Some(yew::Renderer::with_root_and_props(root, workbench).render());
        }
    });
    true
}

#[component]
fn Pages(workbench: &Workbench) -> Html {
    let route = use_route();
    let remote = use_remote_state();
    let journal_store = use_journal_store_state();
    let dialog = workbench.scene.dialog.clone().and_then(|shown| dialog(shown, &route));
    html! {
        <ContextProvider<Workbench> context={workbench.clone()}>
        <ContextProvider<Remote> context={remote}>
        <ContextProvider<JournalStore> context={journal_store}>
            <Clock />
            {page(route)}
            if let Some((title, body)) = dialog {
                <cyclelab_ui::Dialog key={title} {title} on_close={workbench.on(Request::CloseDialog)}>{body}</cyclelab_ui::Dialog>
            }
        </ContextProvider<JournalStore>>
        </ContextProvider<Remote>>
        </ContextProvider<Workbench>>
    }
}

fn page(route: Route) -> Html {
    match route {
        Route::Tasks => html! { <Tasks /> },
        Route::Leaderboard(board) => html! { <Leaderboard {board} /> },
        Route::Groups(path) => html! { <Groups {path} /> },
        Route::Practice(path) => html! { <Practice {path} /> },
        Route::Reference(page) => html! { <Reference {page} /> },
        Route::ShortLink(id) => html! { <ShortLink {id} /> },
        Route::Workbench | Route::Lab(_) | Route::Traces | Route::Link(_) | Route::Watch => html! {},
    }
}

/// A dialog's title and body. Those about the open draft show only over the workbench.
fn dialog(dialog: Dialog, route: &Route) -> Option<(&'static str, Html)> {
    Some(match dialog {
        Dialog::Palette(commands) => ("Commands", html! { <Palette {commands} /> }),
        Dialog::Shortcuts => ("Shortcuts", html! { <Shortcuts /> }),
        _ if !route.is_workbench() => return None,
        Dialog::History => ("History", html! { <History /> }),
        Dialog::Pack(job) => ("Pack", html! { <Pack {job} /> }),
        Dialog::Share(project, annotations) => ("Share", html! { <Share {project} {annotations} /> }),
        Dialog::Sweep { project, variables, build_seconds } => {
            ("Sweep", html! { <Sweep {project} {variables} {build_seconds} /> })
        }
        Dialog::Submit(job) => ("Submit", html! { <Submit {job} /> }),
    })
}
