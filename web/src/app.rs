//! The frame around every page. The workbench stays mounted behind the others, to keep its place.

use yew::prelude::*;

use crate::browser::theme::{Theme, use_theme};
use crate::route::{Route, use_route};
use crate::workbench::{Action, Bench, Overlay, Workbench, use_bench};

#[component]
pub fn App() -> Html {
    let route = use_route();
    let bench = use_bench(&route);
    let (theme, toggle_theme) = use_theme();
    crate::lab::use_lab(&bench, &route, theme);
    crate::keys::use_keys(&bench, &route);
    let link = |href: &'static str, title: &str, is_current: bool| {
        html! {
            <a {href} aria-current={is_current.then_some("page")}>{title}</a>
        }
    };
    html! {
        <ContextProvider<Bench> context={bench.clone()}>
        <ContextProvider<Theme> context={theme}>
            <header class="top-bar">
                <a class="brand" href="#/"><img src={crate::browser::site_url("icon.svg")} alt="" /><span>{"cyclelab"}</span></a>
                <nav aria-label="Pages">
                    {link("#/", "Workbench", route.is_workbench())}
                    {link("#/tasks", "Tasks", route == Route::Tasks)}
                    {link("#/leaderboard", "Leaderboard", matches!(route, Route::Leaderboard(_)))}
                    {link("#/practice", "Practice", matches!(route, Route::Practice(_)))}
                    {link("#/lab", "Model lab", route.is_lab())}
                    {link("#/reference", "Reference", matches!(route, Route::Reference(_)))}
                </nav>
                <button class="quiet commands" title="Commands and shortcuts" aria-keyshortcuts="Control+K" onclick={bench.click(Action::ShowOverlay(Some(Overlay::Palette)))}>{"Commands"}</button>
                <span data-commands="Page">
                    <button class="quiet" onclick={toggle_theme} aria-label="Switch between light and dark" title="Switch between light and dark">
                        <span class="theme-icon" />
                    </button>
                </span>
            </header>
            if bench.is_loaded {
                <Workbench {route} />
            }
            </ContextProvider<Theme>>
        </ContextProvider<Bench>>
    }
}
