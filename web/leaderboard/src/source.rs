//! Fetches an entry's source, and opens it in the workbench.

use cyclelab_bridge::{Request, Workbench};
use cyclelab_formats::Project;
use cyclelab_formats::api::Source;

use crate::server::Api;

pub async fn fetch_source(api: &Api, entry: u64) -> Result<Project, String> {
    let project = api.get::<Source>(&format!("entries/{entry}/source")).await?.into_readable();
    project.validate()?;
    Ok(project)
}

/// A stranger's Python waits for Run, as it does from a link.
pub async fn open_source((api, workbench, entry, name): (Api, Workbench, u64, String)) -> Result<(), String> {
    workbench.requests.emit(Request::open(name, fetch_source(&api, entry).await?, false));
    Ok(())
}
