//! The pane beside the editor: the task, the drafts and the settings.

mod drafts;
mod environment;
mod guide;
mod layout;
mod own_task;
mod settings;

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Machine, Task};
use cyclelab_source::Language;
use cyclelab_ui::{self as ui, Select, Shared};
use yew::prelude::*;

use self::drafts::Drafts;
use self::environment::Environment;
use self::guide::Guide;
use self::own_task::Statement;
pub use self::own_task::start_new_task;
use self::settings::{Choices, Settings};
use crate::state::{Action, State, use_bench_context};

/// Each task of the person's own, as its latest draft describes it, in the order of their ids.
fn own_tasks(state: &State) -> Vec<&'static Task> {
    let mut tasks = Vec::<&Task>::new();
    for setup in
        state.drafts.iter().map(|draft| &draft.project.setup).filter(|setup| setup.own_task.is_some())
    {
        if let Err(place) = tasks.binary_search_by_key(&&*setup.task, |task| task.id)
            && let Some(task) = CATALOG.task_of(setup).ok().filter(|task| !task.takes_any_program())
        {
            tasks.insert(place, task);
        }
    }
    tasks
}

#[component]
pub fn SidePane() -> Html {
    let bench = use_bench_context();
    let (task, language) = (bench.task(), bench.project().language());
    let layout = use_memo(bench.project().setup.clone(), |setup| {
        CATALOG.problem(setup).map(|problem| layout::data_table(&problem)).ok()
    });
    let own_tasks = own_tasks(&bench);
    let on_task = {
        let own_tasks = own_tasks.clone();
        bench.on(move |id: String| {
            let own = own_tasks.iter().copied().find(|own| own.id == id);
            Action::OpenTask(own.or(CATALOG.task(&id).ok()).unwrap_or(task), language)
        })
    };
    let has_statement = task.is_own && !task.takes_any_program();
    let option = |other: &&'static Task| html! { <option value={other.id}>{other.title}</option> };
    let group = |machine: &dyn Machine| html! { <optgroup label={machine.info().name}>{for machine.tasks().iter().map(option)}</optgroup> };
    let statement = format!("#/reference/{}/{}", task.machine.statement_page, task.id);
    let guide = use_memo((task.id, task.guide_text), |_| Shared::new(task.guide()));
    let diagram = layout::use_diagram(Some(task.id).filter(|_| !has_statement));
    let steps = html! { <div>{html! { <Guide key={task.id} guide={(*guide).clone()} /> }}</div> };
    html! {
        <>
            <div class="bar"><Select class="fill strong" label="Task" value={task.id} on_choose={on_task}>{for CATALOG.machines().map(group)}
                if !own_tasks.is_empty() { <optgroup label="Your own tasks">{for own_tasks.iter().map(option)}</optgroup> }
            </Select></div>
            <div class="panel">
                if has_statement { <Statement /> } else { <p>{ui::prose(guide.summary)}{" "}<a href={statement}>{"Full statement"}</a></p> }
                if guide.is_guided { {steps.clone()} }
                {diagram}
                if !guide.pseudocode.is_empty() { <pre>{guide.pseudocode.join("\n")}</pre> }
                if !guide.is_guided { {steps} }
                <Choices />
                {(*layout).clone()}
                <Drafts />
                if language == Language::Python { <Environment /> }
                <Settings />
            </div>
        </>
    }
}
