//! One board for each task: the library's kernels, the milestones, and the person's own best runs.

use cyclelab_formats::Project;
use cyclelab_source::Language;
use cyclelab_source::words::grouped;
use cyclelab_tasks::{Setup, TASKS, Task};
use cyclelab_worker::{Job, calls};
use yew::prelude::*;

use crate::browser::worker::Worker;
use crate::route::go_to_workbench;
use crate::ui::{self, use_answer};
use crate::workbench::{Action, best_runs, use_bench_context};

struct Entry {
    cycles: u64,
    name: String,
    /// Where the figure comes from, which is also the row's class.
    kind: &'static str,
    are_indices_right: Option<bool>,
    project: Option<Project>,
}

/// Scores each kernel by running it. A Python one makes the same program as its twin in bundle text.
async fn score_library(task: &'static Task) -> Result<Vec<Entry>, String> {
    let (worker, mut entries) = (Worker::core(), Vec::new());
    for kernel in task.kernels.iter().filter(|kernel| kernel.file().language() != Language::Python) {
        let project = Project::new(Setup::new(task.id), vec![kernel.file()]);
        let verdict =
            worker.call(calls::check(Job { project: project.clone(), python: None })).await?.verdict;
        let (name, are_indices_right) = (kernel.name.to_owned(), verdict.are_indices_right);
        entries.extend(verdict.score().map(|cycles| Entry {
            cycles,
            name,
            kind: "library",
            are_indices_right,
            project: Some(project),
        }));
    }
    Ok(entries)
}

#[component]
pub fn Leaderboard() -> Html {
    let bench = use_bench_context();
    let chosen = use_state(|| None);
    let task = chosen.unwrap_or_else(|| bench.task());
    let library = use_answer(task, |task| async move { Some(score_library(task).await) });

    let milestones = task.milestones.iter().map(|milestone| Entry {
        cycles: milestone.cycles,
        name: milestone.label.to_owned(),
        kind: if milestone.is_published { "published" } else { "goal" },
        are_indices_right: None,
        project: None,
    });
    let own = best_runs(&bench.runs, task.id).into_iter().map(|(cycles, run)| Entry {
        cycles,
        name: format!("{}, {}", run.draft_name, ui::ago(run.ran_at)),
        kind: "yours",
        are_indices_right: Some(run.are_indices_right),
        project: run.project.clone(),
    });
    let others: Vec<_> = milestones.chain(own).collect();
    let mut entries: Vec<_> =
        others.iter().chain(library.iter().flat_map(|library| library.iter().flatten())).collect();
    entries.sort_unstable_by_key(|entry| entry.cycles);

    let fastest = entries.first().map_or(1.0, |entry| task.speed_up(entry.cycles));
    let row = |entry: &Entry| {
        let open = entry.project.clone().map(|project| {
            let name = entry.name.split(',').next().unwrap_or_default().to_owned();
            let open = bench.on(move |_| {
                go_to_workbench();
                Action::Create { name: name.clone(), project: project.clone(), is_trusted: true }
            });
            ui::button("Open", "", open)
        });
        let speed_up = task.speed_up(entry.cycles);
        html! {
            <tr class={entry.kind}>
                <td class="number strong">{grouped(entry.cycles)}</td>
                <td>{&entry.name}</td>
                <td><span class="tag">{entry.kind}</span></td>
                <td class="number">{ui::decimal(speed_up)}{"×"}</td>
                <td class="wide-only">{ui::meter(speed_up / fastest, String::new())}</td>
                <td class="wide-only">{entry.are_indices_right.map_or("", |are_right| if are_right { "right" } else { "not kept" })}</td>
                <td>{open}</td>
            </tr>
        }
    };
    let task_tab = |other: &'static Task| {
        let chosen = chosen.clone();
        ui::tab(other.title, other == task, Callback::from(move |_| chosen.set(Some(other))))
    };
    html! {
        <main class="page leaderboard"><div>
            <h1>{"Leaderboard"}</h1>
            {ui::note("Library kernels are scored by running them here. Published figures are quoted, not rerun. Your runs stay in this browser.")}
            <div class="tabs" role="tablist">{for TASKS.map(task_tab)}</div>
            <table>
                <thead><tr>
                    <th class="number">{"Cycles"}</th><th>{"Entry"}</th><th>{"Source"}</th><th class="number">{"Speed-up"}</th>
                    <td class="wide-only" /><th class="wide-only">{"Indices"}</th><td />
                </tr></thead>
                <tbody>{for entries.into_iter().map(row)}</tbody>
            </table>
            {match library.as_deref() {
                None => ui::note("Running the library's kernels…"),
                Some(Err(cause)) => ui::note(&format!("The library could not be scored: {cause}.")),
                Some(Ok(_)) => html! {},
            }}
        </div></main>
    }
}
