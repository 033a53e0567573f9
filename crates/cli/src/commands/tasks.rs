//! `cyclelab tasks`: lists the tasks.

use anyhow::Result;
use cyclelab_tasks::{TASKS, Task};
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
    let machine = |task: &Task| if task.is_tile() { "tile" } else { "vliw" };
    if args.json {
        let tasks =
            TASKS.map(|task| json!({ "id": task.id, "machine": machine(task), "kernels": kernels(task) }));
        output::print_json(&json!({ "tasks": tasks }));
    } else {
        output::print(
            &TASKS
                .map(|task| format!("{:18}{}  kernels: {}", task.id, machine(task), kernels(task).join(", ")))
                .join("\n"),
        );
    }
    Ok(Status::Good)
}
