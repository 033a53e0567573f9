//! Reading what a member has submitted.

use std::time::Duration;

use anyhow::{Context, Result};
use cyclelab_client::Client;
use cyclelab_formats::api::Source;
use cyclelab_formats::{Project, link};
use similar::TextDiff;

use super::settings::local_time;
use super::{Caller, Target};
use crate::tokens::is_same_name;

/// After this long, two unrelated programs are shown with a coarser difference.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct OpenArgs {
    /// The entry's id, as `cyclelab group roster` prints it
    entry: u64,
    #[command(flatten)]
    caller: Caller,
}

#[derive(clap::Args)]
pub struct DiffArgs {
    #[command(flatten)]
    target: Target,
    /// The member's name
    member: String,
    /// The task's number in the group
    #[arg(long, value_name = "N", default_value_t = 1)]
    task: u32,
}

fn project(client: &Client, entry: u64) -> Result<Project> {
    let project = client.get::<Source>(&format!("entries/{entry}/source"))?.into_readable();
    project.validate().map_err(anyhow::Error::msg)?;
    Ok(project)
}

pub fn open(OpenArgs { entry, caller }: &OpenArgs) -> Result<()> {
    let client = caller.client()?;
    let link = format!("{}{}", client.address(), link::encode(&project(&client, *entry)?)?);
    caller.print(&serde_json::json!({ "link": link }), || link.clone());
    Ok(())
}

pub fn diff(DiffArgs { target, member, task }: &DiffArgs) -> Result<()> {
    let client = target.caller.client()?;
    let (roster, group) = target.roster(&client)?;
    let member = roster.members.iter().find(|it| is_same_name(member, &it.name));
    let member = member.context("the group has no member of that name")?;
    let found = group.tasks.iter().find(|it| it.number == *task);
    let task = found.with_context(|| format!("the group has no task {task}"))?;
    let (mut before, mut steps, mut all_text) = (task.project.clone(), Vec::new(), String::new());
    for entry in member.entries_for(task.number) {
        let after = project(&client, entry.id)?;
        let [old, new] = [&before, &after].map(|it| it.entry().text().map_or("", |text| &**text));
        let difference =
            TextDiff::configure().timeout(PATIENCE).diff_lines(old, new).unified_diff().to_string();
        let result = entry.cycles.map_or("no score".to_owned(), |cycles| task.score(cycles));
        all_text +=
            &format!("Entry {}, {}: {result}\n{difference}\n", entry.id, local_time(entry.submitted_at));
        steps.push(serde_json::json!({ "entry": entry, "diff": difference }));
        before = after;
    }
    target.caller.print(&serde_json::json!({ "steps": steps }), || all_text);
    Ok(())
}
