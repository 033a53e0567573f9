//! `cyclelab tasks`: lists the tasks.

use anyhow::Result;
use cyclelab_catalog::CATALOG;
use cyclelab_machine::Task;
use serde_json::json;

use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let kernels = |task: &Task| task.kernels.iter().map(|kernel| kernel.name).collect::<Vec<_>>();
    let describe =
        |task: &Task| json!({ "id": task.id, "machine": task.machine.id, "kernels": kernels(task) });
    let line =
        |task: &Task| format!("{:18}{}  kernels: {}", task.id, task.machine.id, kernels(task).join(", "));
    let json = json!({ "tasks": Vec::from_iter(CATALOG.tasks().map(describe)) });
    output::answer(args.json, &json, || Vec::from_iter(CATALOG.tasks().map(line)).join("\n"));
    Ok(Status::Good)
}
