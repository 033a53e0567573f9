//! The workbench, where a program is written and run, and the frame around every page.
//!
//! `state` holds the drafts and runs, and changes only by actions. `runner` runs the open draft whenever it
//! changes. Both are plain Rust, and the rest draws them.

mod app;
mod console;
mod editor;
mod elapsed;
mod embed;
mod file_menu;
mod keys;
mod lab;
mod layout;
mod loader;
mod opening;
mod page;
mod pages;
mod progress;
mod run_picker;
mod runner;
mod saving;
mod side;
mod state;
mod toolbar;
mod traces;
mod transfer;
mod verdict;
mod viewing;
mod watching;
mod welcome;

pub use app::App;
pub use embed::Embed;
