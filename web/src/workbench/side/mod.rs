//! The pane beside the editor: the task, the drafts and the settings.

mod drafts;
mod environment;
mod lessons;
mod settings;

use cyclelab_source::Language;
use cyclelab_source::words::grouped;
use cyclelab_tasks::{Problem, TASKS, Task};
use yew::prelude::*;

use self::drafts::Drafts;
use self::environment::Environment;
use self::lessons::Lessons;
use self::settings::{Choices, Settings};
use super::state::Action;
use super::use_bench_context;
use crate::ui;

#[component]
pub fn SidePane() -> Html {
    let bench = use_bench_context();
    let (task, language) = (bench.task(), bench.project().language());
    let layout = use_memo(bench.project().setup.clone(), |setup| {
        Problem::new(setup).map(|problem| layout(&problem)).ok()
    });
    let on_task = bench.on(move |event: Event| {
        Action::OpenTask(cyclelab_tasks::find(&ui::typed(&event)).unwrap_or(task), language)
    });
    let option = |other: &'static Task| html! { <option value={other.id} selected={other == task}>{other.title}</option> };
    let machine = |(label, is_tile): (&'static str, bool)| {
        html! { <optgroup {label}>{for TASKS.into_iter().filter(|task| task.is_tile() == is_tile).map(option)}</optgroup> }
    };
    let statement = if task.is_tile() { "#/reference/tile-tasks" } else { "#/reference/tasks" };
    html! {
        <>
            <div class="bar"><select class="fill strong" aria-label="Task" onchange={on_task}>{for [("VLIW core", false), ("NeuronCore", true)].map(machine)}</select></div>
            <div class="panel">
                <p>{ui::prose(task.summary)}{" "}<a href={statement}>{"Full statement"}</a></p>
                if task.is_tile() { <Choices /> }
                if !task.pseudocode.is_empty() { <pre>{task.pseudocode}</pre> }
                {(*layout).clone()}
                <Lessons />
                <Drafts />
                if language == Language::Python { <Environment /> }
                <Settings />
            </div>
        </>
    }
}

/// Where a VLIW task's data lies, or the shapes of a tile task's.
fn layout(problem: &Problem) -> Html {
    let row = |name: &str, cells: [String; 2]| ui::row(html! { <code>{name}</code> }, cells.map(Html::from));
    if !problem.task.is_tile() {
        let areas = problem.instance(0).layout;
        return ui::table(
            &["Memory", "starts at", "words"],
            areas.iter().map(|it| row(&it.name, [it.start, it.words].map(grouped))).collect(),
        );
    }
    let Some(case) = problem.cases().into_iter().next() else { return html! {} };
    let shape = |sizes: &[u32]| Vec::from_iter(sizes.iter().map(u32::to_string)).join("×");
    let tensors = case
        .inputs
        .iter()
        .chain(&case.output)
        .map(|it| row(&it.name, [shape(&it.shape), it.dtype.name().to_owned()]));
    ui::table(&["Tensor", "shape", "type"], tensors.collect())
}
