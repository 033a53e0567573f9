//! The cyclelab page. It only draws: building, running and profiling happen in workers.
//!
//! `browser` wraps the platform, `ui` has the small shared parts, `profiler` shows any trace, and
//! `workbench` and `pages` are what the routes show.

mod app;
mod browser;
mod pages;
mod profiler;
mod route;
mod ui;
mod workbench;

fn main() {
    yew::Renderer::<app::App>::new().render();
}
