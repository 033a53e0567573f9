//! The pane beside the editor: the task, the drafts and the settings.

mod drafts;
mod environment;
mod guide;
mod layout;
mod settings;

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Machine, Task};
use cyclelab_source::Language;
use cyclelab_ui::{self as ui, Select, Shared};
use yew::prelude::*;

use self::drafts::Drafts;
use self::environment::Environment;
use self::guide::Guide;
use self::settings::{Choices, Settings};
use crate::state::{Action, use_bench_context};

#[component]
pub fn SidePane() -> Html {
    let bench = use_bench_context();
    let (task, language) = (bench.task(), bench.project().language());
    let layout = use_memo(bench.project().setup.clone(), |setup| {
        CATALOG.problem(setup).map(|problem| layout::data_table(&problem)).ok()
    });
    let on_task = bench.on(move |id: String| Action::OpenTask(CATALOG.task(&id).unwrap_or(task), language));
    let option = |other: &&'static Task| html! { <option value={other.id}>{other.title}</option> };
    let group = |machine: &dyn Machine| html! { <optgroup label={machine.info().name}>{for machine.tasks().iter().map(option)}</optgroup> };
    let statement = format!("#/reference/{}/{}", task.machine.info().statement_page, task.id);
    let guide = use_memo(task.id, |_| Shared::new(task.guide()));
    let diagram = layout::use_diagram(task.id);
    let steps = html! { <div>{html! { <Guide key={task.id} guide={(*guide).clone()} /> }}</div> };
    html! {
        <>
            <div class="bar"><Select class="fill strong" label="Task" value={task.id} on_choose={on_task}>{for CATALOG.machines().map(group)}</Select></div>
            <div class="panel">
                <p>{ui::prose(guide.summary)}{" "}<a href={statement}>{"Full statement"}</a></p>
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
