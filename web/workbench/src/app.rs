//! The frame around every page. The workbench stays mounted behind the others, to keep its place.

use cyclelab_platform::route::{PAGES, Route, use_route};
use cyclelab_platform::theme::{Theme, use_theme};
use yew::prelude::*;

use crate::loader::use_program;
use crate::page::{Workbench, use_bench};
use crate::pages::FRAME_COMMANDS;
use crate::state::{Action, Bench, Overlay};

#[component]
pub fn App() -> Html {
    let route = use_route();
    let bench = use_bench(&route);
    let (theme, toggle_theme) = use_theme();
    use_program(&bench, "lab", route.is_lab(), theme);
    use_program(&bench, "traces", route == Route::Traces, theme);
    crate::keys::use_keys(&bench, &route);
    const SWITCH_THEME: &str = "Switch between light and dark";
    let toggle_theme = cyclelab_ui::use_commands(FRAME_COMMANDS).add(SWITCH_THEME, toggle_theme);
    let link = |(path, title): (&str, &str)| {
        html! { <a href={format!("#/{path}")} aria-current={route.is_on(path).then_some("page")}>{title}</a> }
    };
    html! {
        <ContextProvider<Bench> context={bench.clone()}>
        <ContextProvider<Theme> context={theme}>
            <header class="top-bar">
                <a class="brand" href="#/"><img src={cyclelab_platform::site_url("icon.svg")} alt="" /><span>{"cyclelab"}</span></a>
                <nav aria-label="Pages">{for PAGES.map(link)}</nav>
                <button class="quiet commands" title="Commands and shortcuts" aria-keyshortcuts="Control+K" onclick={bench.click(Action::ShowOverlay(Some(Overlay::Palette)))}>{"Commands"}</button>
                <span>
                    <button class="quiet" onclick={toggle_theme} aria-label={SWITCH_THEME} title={SWITCH_THEME}>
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
