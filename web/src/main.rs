//! The cyclelab page. It only draws: building, running and profiling happen in workers.
//!
//! `workbench` is where a program is written and run, and `profiler` shows any trace. The other pages
//! are the annex's.

mod app;
mod profiler;
mod workbench;

use cyclelab_kit::{browser, route, ui};

fn main() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has it");
    yew::Renderer::<app::App>::with_root(root).render();
}
