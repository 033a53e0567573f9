//! The board that needs no server: the library's kernels and the person's own best runs.

use std::cell::Cell;
use std::rc::Rc;

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_formats::Project;
use cyclelab_machine::{Kernel, Setup, Task};
use cyclelab_platform::WorkerHost;
use cyclelab_platform::python::Python;
use cyclelab_platform::worker::Worker;
use cyclelab_run::Goal;
use cyclelab_source::SharedSort;
use cyclelab_ui as ui;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{BoardProps, figure, figure_column, own_runs, score_cell, score_column};

#[derive(Clone)]
struct Entry {
    cycles: u64,
    name: String,
    /// Where the figure comes from, which is also the row's class.
    kind: &'static str,
    are_indices_right: Option<bool>,
    opening: Option<Request>,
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
    let verdict =
        WorkerHost::new(Python::second(), worker.clone()).run(project.clone(), Goal::Verdict).await?;
    let (name, are_indices_right) = (kernel.name.to_owned(), verdict.are_indices_right);
    Ok(verdict.score().map(|cycles| Entry {
        cycles,
        name: name.clone(),
        kind: "library",
        are_indices_right,
        opening: Some(Request::open(name, project, true)),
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
            // A kernel in a second language makes the same program as its twin in the usual one.
            let usual = task.machine.languages[0];
            for kernel in task.kernels.iter().filter(|it| it.file().language() == usual) {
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
pub fn LocalBoard(BoardProps { board }: &BoardProps) -> Html {
    let (workbench, task) = (use_workbench(), board.problem.task);
    let library = use_library(task, &board.problem.setup);
    let own = own_runs(board, &workbench).into_iter().map(|(cycles, run)| Entry {
        cycles,
        name: format!("{}, {}", run.draft_name, ui::ago(run.ran_at)),
        kind: "yours",
        are_indices_right: Some(run.are_indices_right).filter(|_| task.has_indices),
        opening: workbench.has_copy_of(&run.id).then(|| Request::OpenRun(run.id.clone())),
    });
    let own: Vec<_> = own.collect();
    let mut entries: Vec<_> = own.iter().chain(&library.entries).collect();
    entries.retain(|entry| !board.needs_indices || entry.are_indices_right != Some(false));
    entries.shared_sort_by_key(|entry| entry.cycles);

    let fewest = entries.first().map_or(1, |entry| entry.cycles);
    let row = |entry: &Entry| {
        html! {
            <tr class={entry.kind}>
                {score_cell(board, entry.cycles)}
                <td class="words">{&entry.name}</td>
                <td><span class="tag">{entry.kind}</span></td>
                {figure(board, entry.cycles)}
                <td class="wide-only">{ui::meter(fewest as f64 / entry.cycles as f64, String::new())}</td>
                <td class="wide-only">{entry.are_indices_right.map_or("", |are_right| if are_right { "right" } else { "not kept" })}</td>
                <td>{entry.opening.clone().map(|request| ui::button("Open", "", workbench.on(request)))}</td>
            </tr>
        }
    };
    html! {
        <section aria-label="In this browser">
            <h2>{"In this browser"}</h2>
            {ui::note("Your best runs, beside the library’s kernels, which are scored by running them here.")}
            <table>
                <thead><tr>
                    {score_column(board)}<th>{"Entry"}</th><th>{"Source"}</th>{figure_column(board)}
                    <td class="wide-only" /><th class="wide-only">{task.has_indices.then_some("Final indices")}</th><td />
                </tr></thead>
                <tbody>{for entries.into_iter().map(row)}</tbody>
            </table>
            {library.note.as_deref().map(ui::note)}
        </section>
    }
}
