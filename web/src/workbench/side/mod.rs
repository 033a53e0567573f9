//! The pane beside the editor: the task, the drafts and the settings.

mod drafts;
mod environment;
mod settings;

use cyclelab_source::Language;
use cyclelab_source::words::grouped;
use cyclelab_tasks::{Problem, TASKS, Task};
use yew::prelude::*;

use self::drafts::Drafts;
use self::environment::Environment;
use self::settings::Settings;
use super::state::Action;
use super::use_bench_context;
use crate::ui;

#[component]
pub fn SidePane() -> Html {
    let bench = use_bench_context();
    let (task, language) = (bench.task(), bench.project().language());
    let layout = use_memo(bench.project().setup.clone(), |setup| {
        Problem::new(setup).map(|problem| problem.instance(0).layout).unwrap_or_default()
    });
    let on_task = bench.on(move |event: Event| {
        Action::OpenTask(cyclelab_tasks::find(&ui::typed(&event)).unwrap_or(task), language)
    });
    let option = |other: &'static Task| html! { <option value={other.id} selected={other == task}>{other.title}</option> };
    let areas = layout.iter().map(|area| {
        ui::row(
            html! { <code>{&area.name}</code> },
            [area.start, area.words].map(|words| grouped(words).into()),
        )
    });
    html! {
        <>
            <div class="bar"><select class="fill strong" aria-label="Task" onchange={on_task}>{for TASKS.map(option)}</select></div>
            <div class="panel">
                <p>{ui::prose(task.summary)}{" "}<a href="#/reference/tasks">{"Full statement"}</a></p>
                <pre>{task.pseudocode}</pre>
                {ui::table(&["Memory", "starts at", "words"], areas.collect())}
                <Drafts />
                if language == Language::Python { <Environment /> }
                <Settings />
            </div>
        </>
    }
}
