//! Each task's boards: the shared one, if there is a server, and this browser's own.

mod local;
mod milestones;
mod own;
mod plots;
mod published;
mod server_choice;
mod shared;

use cyclelab_bridge::{Workbench, use_workbench};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::RunRecord;
use cyclelab_machine::{Board, Machine, Setup, Task};
use cyclelab_platform::route::go_to;
use cyclelab_run::history::best_runs;
use cyclelab_source::words::{excerpt, grouped};
use cyclelab_ui::{self as ui, Select, Shared, use_single_clicks};
use yew::prelude::*;

use self::local::LocalBoard;
use self::server_choice::ServerChoice;
use self::shared::SharedBoard;
use crate::server::use_server;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// If it names none, that of the open draft is shown.
    pub board: AttrValue,
}

#[derive(Properties, PartialEq)]
pub struct BoardProps {
    board: Shared<Board>,
}

/// The board that an address names, if there is one. An address with no id stands for the draft's board.
fn board_at(id: &str, draft: &Setup) -> Option<Board> {
    if !id.is_empty() {
        return CATALOG.board(id).ok();
    }
    let tasks = CATALOG.task(&draft.task).into_iter().chain([CATALOG.default_task()]);
    CATALOG
        .problem(draft)
        .and_then(|problem| Board::usual(&problem))
        .and_then(|usual| CATALOG.board(&usual.id))
        .ok()
        .or_else(|| tasks.flat_map(|task| CATALOG.boards_of(task)).next())
}

fn open(id: &str) {
    go_to(&format!("/leaderboard/{id}"));
}

#[component]
pub fn Leaderboard(props: &Props) -> Html {
    let workbench = use_workbench();
    let remote = use_server(props.board.clone());
    use_single_clicks(".leaderboard section :is(button, a):not(.pager *)");
    let id = props.board.trim_end_matches('/').to_owned();
    let board = use_memo((id.clone(), workbench.scene.setup.clone()), |(id, draft)| {
        board_at(id, draft).map(Shared::new)
    });

    let shown_task = Option::as_ref(&board).map(|board| board.problem.task);
    let option = |task: &&'static Task| html! { <option value={task.id}>{task.title}</option> };
    let group = |machine: &dyn Machine| {
        html! { <optgroup label={machine.info().name}>{for machine.tasks().iter().filter(|task| task.is_ranked).map(option)}</optgroup> }
    };
    let on_task = Callback::from(|id: String| {
        let boards = CATALOG.task(&id).map(|task| CATALOG.boards_of(task)).unwrap_or_default();
        boards.first().into_iter().for_each(|first| open(&first.id));
    });
    let board_picker = Option::as_ref(&board).and_then(|board| {
        let siblings = Vec::from_iter(
            CATALOG.boards_of(board.problem.task).into_iter().map(|board| (board.id, board.title)),
        );
        (siblings.len() > 1)
            .then(|| ui::select("Board", siblings, &board.id, Callback::from(|id: String| open(&id))))
    });
    let boards = |board: &Shared<Board>| {
        let key = format!("{}{}", remote.api.address, board.id);
        html! {
            <>
                <div>{remote.absence().unwrap_or_else(|| html! { <SharedBoard {key} board={board.clone()} /> })}</div>
                <LocalBoard board={board.clone()} />
                {milestones::table(board, &workbench)}
            </>
        }
    };
    html! {
        <main class="page leaderboard"><div>
            <div class="controls board-picker">
                <h1>{"Leaderboard"}</h1>
                <Select label="Ranked task" value={shown_task.map_or("", |task| task.id)} on_choose={on_task}>{for CATALOG.machines().map(group)}</Select>
                {board_picker}
            </div>
            {Option::as_ref(&board).map_or_else(|| unknown_board(&id), boards)}
            <p class="muted">{"For a class or an interview, "}<a href="#/groups">{"a group"}</a>{" has boards of its own."}</p>
            <ServerChoice />
        </div></main>
    }
}

/// Says that there is no such board, and offers those of the task that its id begins with.
fn unknown_board(id: &str) -> Html {
    let boards = CATALOG.task(Board::task_of(id)).map(|task| CATALOG.boards_of(task)).unwrap_or_default();
    let link =
        |board: &Board| html! { <li><a href={format!("#/leaderboard/{}", board.id)}>{&board.id}</a></li> };
    html! {
        <div>
            {ui::failure(&format!("there is no board `{}`", excerpt(id)))}
            {ui::note(if boards.is_empty() { "Choose a task above." } else { "That task’s boards are:" })}
            <ul>{for boards.iter().map(link)}</ul>
        </div>
    }
}

/// The title of the column that [`score_cell`] fills.
fn score_column(board: &Board) -> Html {
    html! { <th class="number">{if board.problem.task.is_modelled() { "Modelled time" } else { "Cycles" }}</th> }
}

fn score_cell(board: &Board, cycles: u64) -> Html {
    html! { <td class="number strong">{board.problem.timebase().amount(cycles as f64)}</td> }
}

/// The title of the column that [`figure`] fills.
fn figure_column(board: &Board) -> Html {
    html! { <th class="number wide-only">{if board.problem.task.is_modelled() { "Modelled cycles" } else { "Speed-up" }}</th> }
}

fn figure(board: &Board, cycles: u64) -> Html {
    let speed_up = board.problem.task.speed_up(cycles).map(|speed_up| format!("{}×", ui::decimal(speed_up)));
    html! { <td class="number wide-only">{speed_up.unwrap_or_else(|| grouped(cycles))}</td> }
}

/// The person's own best runs on a board, the best first.
fn own_runs(board: &Board, workbench: &Workbench) -> Vec<(u64, RunRecord)> {
    let runs = Vec::from_iter(
        workbench.scene.runs.iter().filter(|run| run.are_indices_right || !board.needs_indices),
    );
    best_runs(&runs, board.problem.task.id, &board.problem.board())
        .into_iter()
        .map(|(cycles, run)| (cycles, run.clone()))
        .collect()
}

/// The tag of an entry that is one of the library's kernels, unchanged. It is nothing for any other.
fn library_tag(kernel: Option<&str>) -> Html {
    html! {
        if let Some(kernel) = kernel {
            {" "}<span class="tag" title="A kernel of the library, unchanged">{format!("library: {kernel}")}</span>
        }
    }
}

/// The buttons under a list of entries, the newest first, that is shown from `before` on.
fn pager(before: &UseStateHandle<Option<u64>>, next: Option<u64>) -> Html {
    let turn_to = |title, to| ui::button(title, "", ui::sets(before, to));
    html! {
        if before.is_some() || next.is_some() {
            <div class="controls pager">
                if before.is_some() { {turn_to("Newest", None)} }
                if next.is_some() { {turn_to("Older", next)} }
            </div>
        }
    }
}
