//! What is stored or sent. Every format carries a version, and `tests/frozen` keeps a sample of each
//! version that must open for ever.

#![warn(missing_docs)]

pub mod api;
mod draft;
pub mod export;
mod file_kind;
mod headers;
mod knobs;
pub mod link;
mod opening;
mod own_task;
mod project;
mod provenance;
mod schedule;
mod spreadsheet;
mod stored;
mod stored_setup;
pub mod sweep;
mod unzip;

pub use draft::Draft;
pub use file_kind::FileKind;
pub use headers::{Include, lone_header, with_headers};
pub use knobs::{Knob, KnobKind};
pub use opening::{Opened, choose_entry, entry_names, open_files};
pub use project::Project;
pub use provenance::Provenance;
pub use schedule::schedule_name;
pub use spreadsheet::as_spreadsheet_text;
pub use stored::{RunRecord, Stored};
pub use unzip::{is_clutter, unzip};
