//! A card for each task, in the order that we suggest.

use cyclelab_bridge::{Request, Workbench, use_workbench};
use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Machine, Setup, Task};
use cyclelab_run::history::best_runs;
use cyclelab_source::SharedSort;
use cyclelab_ui as ui;
use yew::prelude::*;

const HARDEST: u8 = 5;

fn card(workbench: &Workbench, task: &'static Task) -> Html {
    let Ok(problem) = CATALOG.problem(&Setup::new(task.id)) else { return html! {} };
    let (board, difficulty) = (problem.board(), task.difficulty);
    let best = best_runs(&workbench.scene.runs, task.id, &board).first().map(|best| best.0);
    let length = |cycles: u64| problem.timebase().length(cycles as f64);
    let [_, next] = problem.milestones_around(Some(best.unwrap_or(u64::MAX)));
    let next =
        next.map_or("none left".to_owned(), |next| format!("under {}: {}", length(next.cycles), next.label));
    let open = workbench.on(Request::OpenTask(task.id.to_owned()));
    let dots = "●".repeat(difficulty.into()) + &"○".repeat((HARDEST - difficulty).into());
    html! {
        <li class="card">
            <div class="controls">
                <h3>{task.title}</h3>
                <span class="spacer" />
                if task.is_ranked { <span class="muted" role="img" aria-label={format!("Difficulty {difficulty} of {HARDEST}")}>{dots}</span> }
            </div>
            {ui::note(task.guide().summary)}
            if task.is_ranked {
                <dl class="facts">
                    if !board.is_empty() { <dt>{"Board"}</dt><dd>{board.join(", ")}</dd> }
                    <dt>{"Your best"}</dt><dd>{best.map_or("none yet".to_owned(), length)}</dd>
                    <dt>{"Next goal"}</dt><dd>{next}</dd>
                </dl>
            }
            {ui::button(if workbench.scene.runs.iter().any(|run| run.task == task.id) { "Continue" } else { "Start" }, "", open)}
        </li>
    }
}

fn own_card(workbench: &Workbench, machine: &dyn Machine) -> Html {
    html! {
        if machine.own_tasks().is_some() {
            <li class="card">
                <h3>{"Your own task"}</h3>
                {ui::note("Write two Python functions, `inputs` and `reference`. Kernels are then checked against them, and you can set the task to a group.")}
                {ui::button("New task", "", workbench.on(Request::NewTask(machine.info().id.to_owned())))}
            </li>
        }
    }
}

#[component]
pub fn Tasks() -> Html {
    let workbench = use_workbench();
    let path = |machine: &dyn Machine| {
        let about = machine.info();
        let title = format!("The {}{}", about.name, if about.is_modelled { ", modelled" } else { "" });
        let mut tasks = machine.tasks().to_vec();
        tasks.shared_sort_by_key(|task| (!task.is_ranked, task.difficulty));
        html! { <><h2>{title}</h2><ol class="cards">{for tasks.into_iter().map(|task| card(&workbench, task))}{own_card(&workbench, machine)}</ol></> }
    };
    html! {
        <main class="page tasks"><div>
            <h1>{"Tasks"}</h1>
            {ui::note("There is a path for each machine. Take its tasks in order: the first is guided, and each uses what came before.")}
            {for CATALOG.machines().map(path)}
        </div></main>
    }
}
