//! The dialogs: those about the open draft, and the two that any page can open.

mod history;
mod pack;
mod palette;
mod share;
mod submit;

use cyclelab_kit::bridge::{Dialog, Request};
use yew::prelude::*;

use crate::host::use_host;
use crate::pages::reference::Article;
use crate::route::Route;
use crate::ui;

pub fn dialog(dialog: &Dialog, route: &Route) -> Html {
    let (title, body) = match dialog.clone() {
        Dialog::Palette => ("Commands", html! { <palette::Palette /> }),
        Dialog::Shortcuts => {
            ("Shortcuts", html! { <div class="shortcuts"><Article page="keyboard" /></div> })
        }
        _ if !route.is_workbench() => return html! {},
        Dialog::History => ("History", html! { <history::History /> }),
        Dialog::Pack(job) => ("Pack", html! { <pack::Pack {job} /> }),
        Dialog::Share(project, range) => ("Share", html! { <share::Share {project} {range} /> }),
        Dialog::Submit(job) => ("Submit to the leaderboard", html! { <submit::Submit {job} /> }),
    };
    html! { <Frame key={title} {title}>{body}</Frame> }
}

#[derive(Properties, PartialEq)]
struct Props {
    title: &'static str,
    children: Html,
}

#[component]
fn Frame(props: &Props) -> Html {
    let on_close = use_host().on(Request::CloseDialog);
    html! { <ui::Dialog title={props.title} {on_close}>{props.children.clone()}</ui::Dialog> }
}
