//! The cyclelab page. It only draws: building, running and profiling happen in workers.
//!
//! `workbench` is where a program is written and run. The other pages belong to the annex and the
//! model lab, which are loaded when they are first needed.

mod app;
mod keys;
mod lab;
mod loader;
mod workbench;

use cyclelab_kit::{browser, route, ui};
use cyclelab_profiler as profiler;

fn main() {
    let root = gloo::utils::document().get_element_by_id("app").expect("index.html has it");
    yew::Renderer::<app::App>::with_root(root).render();
}
