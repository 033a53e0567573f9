//! The boards of each task: the library's kernels, the milestones, and the person's own best runs.

use std::cell::Cell;
use std::rc::Rc;

use cyclelab_formats::Project;
use cyclelab_source::words::grouped;
use cyclelab_source::{Language, SharedSort};
use cyclelab_tasks::{Kernel, Problem, Setup, TASKS, Task};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::python::Python;
use crate::browser::worker::Worker;
use crate::route::go_to_workbench;
use crate::ui;
use crate::workbench::{Action, best_runs, use_bench_context};

#[derive(Clone)]
struct Entry {
    cycles: u64,
    name: String,
    /// Where the figure comes from, which is also the row's class.
    kind: &'static str,
    are_indices_right: Option<bool>,
    project: Option<Project>,
}

#[derive(Clone, Default)]
struct Library {
    entries: Vec<Entry>,
    /// What is being run, or what went wrong.
    note: Option<String>,
}

/// A kernel that is wrong on purpose has no entry.
async fn score(worker: &Worker, setup: &Setup, kernel: &Kernel) -> Result<Option<Entry>, String> {
    let project = Project::new(setup.clone(), vec![kernel.file()]);
    let verdict = worker.judge(Python::second().job(project.clone(), Callback::noop()).await?).await?;
    let (name, are_indices_right) = (kernel.name.to_owned(), verdict.are_indices_right);
    Ok(verdict.score().map(|cycles| Entry {
        cycles,
        name,
        kind: "library",
        are_indices_right,
        project: Some(project),
    }))
}

/// Scores the library's kernels by running them, one after another.
#[hook]
fn use_library(task: &'static Task, setup: &Setup) -> Library {
    let library = use_state(Library::default);
    let setter = library.setter();
    use_effect_with(setup.clone(), move |setup| {
        let (setup, worker, is_wanted) = (setup.clone(), Worker::default(), Rc::new(Cell::new(true)));
        let (stopped, is_still_wanted) = (worker.clone(), is_wanted.clone());
        spawn_local(async move {
            let mut library = Library::default();
            // A VLIW kernel in Python makes the same program as its twin in bundle text.
            for kernel in
                task.kernels.iter().filter(|it| task.is_tile() || it.file().language() != Language::Python)
            {
                setter.set(Library {
                    note: Some(format!("Running the library's `{}`…", kernel.name)),
                    ..library.clone()
                });
                match score(&worker, &setup, kernel).await {
                    _ if !is_still_wanted.get() => return,
                    Ok(entry) => library.entries.extend(entry),
                    Err(cause) => {
                        library.note = Some(format!("The library could not all be scored: {cause}."));
                    }
                }
            }
            setter.set(library);
        });
        move || {
            is_wanted.set(false);
            stopped.stop();
        }
    });
    (*library).clone()
}

#[component]
pub fn Leaderboard() -> Html {
    let bench = use_bench_context();
    let ranked = || TASKS.into_iter().filter(|task| task.is_ranked());
    let chosen = use_state(|| (ranked().find(|&task| task == bench.task()).unwrap_or(TASKS[0]), None));
    let task = chosen.0;
    let setups = task.boards().into_iter().map(|parameters| Setup { parameters, ..Setup::new(task.id) });
    let boards: Vec<_> = setups.filter_map(|setup| Some((Problem::new(&setup).ok()?, setup))).collect();
    let wanted = chosen.1.clone().or_else(|| bench.problem().map(|problem| problem.board().join(", ")));
    let (problem, setup) =
        boards.iter().find(|board| Some(board.0.board().join(", ")) == wanted).unwrap_or(&boards[0]);
    let library = use_library(task, setup);
    // An instance comes with its reference's whole run, which is too much to redo on each render.
    let has_indices = *use_memo(task, |task| !task.is_tile() && problem.instance(0).indices.is_some());

    let milestones = problem.milestones().into_iter().map(|milestone| Entry {
        cycles: milestone.cycles,
        name: milestone.label.to_owned(),
        kind: if milestone.is_published { "published" } else { "goal" },
        are_indices_right: None,
        project: None,
    });
    let own = best_runs(&bench.runs, task.id, &problem.board()).into_iter().map(|(cycles, run)| Entry {
        cycles,
        name: format!("{}, {}", run.draft_name, ui::ago(run.ran_at)),
        kind: "yours",
        are_indices_right: Some(run.are_indices_right).filter(|_| has_indices),
        project: run.project.clone(),
    });
    let others: Vec<_> = milestones.chain(own).collect();
    let mut entries: Vec<_> = others.iter().chain(&library.entries).collect();
    entries.shared_sort_by_key(|entry| entry.cycles);
    let figure_class = if task.is_tile() { "number" } else { "number wide-only" };

    let fewest = entries.first().map_or(1, |entry| entry.cycles);
    let row = |entry: &Entry| {
        let open = entry.project.clone().map(|project| {
            let name = entry.name.split(',').next().unwrap_or_default().to_owned();
            let open = bench.on(move |_| {
                go_to_workbench();
                Action::Create { name: name.clone(), project: project.clone(), is_trusted: true }
            });
            ui::button("Open", "", open)
        });
        let figure = match task.speed_up(entry.cycles) {
            Some(speed_up) => format!("{}×", ui::decimal(speed_up)),
            None => format!(
                "{} µs",
                ui::decimal(entry.cycles as f64 / problem.target().constants().tensor_ghz / 1000.0)
            ),
        };
        html! {
            <tr class={entry.kind}>
                <td class="number strong">{grouped(entry.cycles)}</td>
                <td>{&entry.name}</td>
                <td><span class="tag">{entry.kind}</span></td>
                <td class={figure_class}>{figure}</td>
                <td class="wide-only">{ui::meter(fewest as f64 / entry.cycles as f64, String::new())}</td>
                <td class="wide-only">{entry.are_indices_right.map_or("", |are_right| if are_right { "right" } else { "not kept" })}</td>
                <td>{open}</td>
            </tr>
        }
    };
    let task_tab = |other: &'static Task| {
        let chosen = chosen.clone();
        ui::tab(other.title, other == task, Callback::from(move |_| chosen.set((other, None))))
    };
    let names = boards.iter().map(|board| board.0.board().join(", ")).map(|name| (name.clone(), name));
    let setter = chosen.setter();
    let on_board = Callback::from(move |name| setter.set((task, Some(name))));
    html! {
        <main class="page leaderboard"><div>
            <h1>{"Leaderboard"}</h1>
            {ui::note("Library kernels are scored by running them here. Published figures are quoted, not rerun. Your runs stay in this browser.")}
            <div class="tabs" role="tablist">{for ranked().map(task_tab)}</div>
            if boards.len() > 1 { <p>{ui::select("Board", names.collect(), &problem.board().join(", "), on_board)}</p> }
            <table>
                <thead><tr>
                    <th class="number">{"Cycles"}</th><th>{"Entry"}</th><th>{"Source"}</th><th class={figure_class}>{if task.is_tile() { "Modelled time" } else { "Speed-up" }}</th>
                    <td class="wide-only" /><th class="wide-only">{has_indices.then_some("Indices")}</th><td />
                </tr></thead>
                <tbody>{for entries.into_iter().map(row)}</tbody>
            </table>
            {library.note.as_deref().map(ui::note)}
        </div></main>
    }
}
