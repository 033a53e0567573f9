//! Sets a task to a group. For a person's own task, this browser makes the secret cases.

use cyclelab_bridge::use_workbench;
use cyclelab_catalog::CATALOG;
use cyclelab_formats::Project;
use cyclelab_formats::api::{Group, NewGroupTask};
use cyclelab_leaderboard::server::{Method, use_async_action, use_remote};
use cyclelab_machine::{Machine, Setup};
use cyclelab_platform::python::Python;
use cyclelab_platform::worker::Worker;
use cyclelab_platform::{WorkerHost, secret_bytes};
use cyclelab_run::{CaseRequest, read_own_task};
use cyclelab_ui::{self as ui, Select};
use yew::prelude::*;

use crate::props::GroupProps;

/// The list's value for the open draft's task. No task has it as its id.
const OF_DRAFT: &str = "";

async fn with_secret_cases(mut project: Project) -> Result<NewGroupTask, String> {
    // A task that cannot be set is refused before any Python runs.
    project.to_set_for_group()?;
    let mut host = WorkerHost::new(Python::second(), Worker::default());
    let wanted = CaseRequest::secret(u64::from_le_bytes(secret_bytes()));
    let cases = read_own_task(&mut host, CATALOG, &mut project, wanted).await?;
    let cases = cases.map_err(|fault| {
        format!("the task is at fault: {}. Run it in the workbench to see where", fault.message)
    })?;
    let task =
        NewGroupTask { project: project.to_set_for_group()?, cases: cases.map(|cases| cases.to_string()) };
    task.check_size()?;
    Ok(task)
}

#[component]
pub fn AddTask(props: &GroupProps) -> Html {
    let (workbench, remote, chosen) = (use_workbench(), use_remote(), use_state(|| OF_DRAFT.to_owned()));
    let action = use_async_action((*chosen).clone());
    let project = match CATALOG.task(&chosen) {
        Ok(task) => Project::new(Setup::new(task.id), vec![task.kernels[0].file()]),
        Err(_) => workbench.project_of(workbench.task().kernels[0].file()),
    };
    let onsubmit = action.on((remote.api, props.clone(), project), |(api, page, project)| async move {
        api.send::<Group>(Method::POST, &page.path("/tasks"), &with_secret_cases(project).await?).await?;
        page.refresh.emit(());
        Ok(())
    });
    let built_in = |machine: &dyn Machine| {
        let tasks = machine.tasks().iter().filter(|task| !task.takes_any_program());
        html! { <optgroup label={machine.info().name}>{for tasks.map(|task| html! { <option value={task.id}>{task.title}</option> })}</optgroup> }
    };
    let value = (*chosen).clone();
    html! {
        <section aria-label="Add a task" class="group-form">
            <h2>{"Add a task"}</h2>
            <form class="controls" {onsubmit}>
                <Select class="fill" label="Task to add" {value} on_choose={Callback::from(move |id| chosen.set(id))}>
                    <option value={OF_DRAFT}>{format!("As in the workbench: {}", workbench.task().title)}</option>
                    {for CATALOG.machines().map(built_in)}
                </Select>
                <button disabled={action.is_busy()}>{if action.is_busy() { "Adding…" } else { "Add it" }}</button>
            </form>
            {ui::note("For other sizes or machine settings, or a task of your own, set it up in the workbench first. Members get the task and its starter, and nothing of your program.")}
            {action.failure()}
        </section>
    }
}
