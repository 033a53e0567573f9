//! A person's own task in the side pane: its statement, and the way to start a new one.

use cyclelab_machine::OwnTask;
use cyclelab_platform::worker::Worker;
use cyclelab_ui::{self as ui, use_answer};
use cyclelab_worker::calls;
use yew::prelude::*;

use crate::state::{Action, Bench, attempt, use_bench_context};

/// Opens a new task for the machine with this id, with the task's file in the editor.
pub fn start_new_task(bench: &Bench, machine: &str) {
    let taken = bench.drafts.iter().map(|draft| draft.project.setup.task.clone()).collect();
    let call = calls::new_task(machine.to_owned(), taken);
    attempt(bench, async |bench| {
        if let Some(project) = Worker::default().call(call).await? {
            let task_file = project.files.len() - 1;
            bench.dispatch(Action::Create("Starter".to_owned(), project));
            bench.dispatch(Action::ShowFile(Some(task_file)));
        }
        Ok(())
    });
}

#[component]
pub fn Statement() -> Html {
    let bench = use_bench_context();
    let project = bench.project();
    let OwnTask { statement, file, .. } = project.setup.own_task.as_deref().cloned().unwrap_or_default();
    let rendered = use_answer(statement.clone(), async |text: String| {
        Worker::default().call(calls::markdown(text)).await.ok()
    });
    let index = project.files.iter().position(|own| own.name == file);
    html! {
        <>
            <div class="statement">{match rendered {
                Some(html) => Html::from_html_unchecked((*html).clone().into()),
                None => html! { <p>{statement}</p> },
            }}</div>
            <p class="muted">
                {"The task is "}{ui::button(&file, "link", bench.click(Action::ShowFile(index.or(Some(0)))))}{". "}
                <a href="#/reference/own-tasks">{"How to write one"}</a>
            </p>
        </>
    }
}
