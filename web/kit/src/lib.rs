//! What the page's programs share. The app has the workbench; the model lab and the annex, which has
//! everything else, are loaded when first needed.
//! `browser` wraps the platform, and `ui` has the small parts.

pub mod bridge;
pub mod browser;
pub mod history;
pub mod route;
pub mod ui;
