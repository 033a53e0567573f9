//! What the page's two programs share. The app has the workbench; its annex has everything else, and is
//! loaded when it is first needed. `browser` wraps the platform, and `ui` has the small parts.

pub mod bridge;
pub mod browser;
pub mod history;
pub mod route;
pub mod ui;
