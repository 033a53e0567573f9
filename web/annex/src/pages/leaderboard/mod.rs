//! Each task's boards: the shared one, if there is a server, and this browser's own.

mod local;
mod own;
mod plots;
mod server_choice;
mod shared;

use cyclelab_source::words::grouped;
use cyclelab_tasks::{Board, TASKS, Task};
use yew::prelude::*;

use self::local::LocalBoard;
use self::server_choice::ServerChoice;
use self::shared::SharedBoard;
use crate::host::use_host;
use crate::remote::use_remote;
use crate::route::go_to;
use crate::ui::{self, Shared};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// If it names none, that of the open draft is shown.
    pub board: AttrValue,
}

#[derive(Properties, PartialEq)]
pub struct BoardProps {
    board: Shared<Board>,
}

#[component]
pub fn Leaderboard(props: &Props) -> Html {
    let (host, remote) = (use_host(), use_remote());
    let board = use_memo((props.board.clone(), host.scene.setup.clone()), |(id, setup)| {
        let named = Board::find(id).or_else(|_| Board::find(&Board::usual(setup)?.id)).ok();
        let first = [host.task(), TASKS[0]].into_iter().flat_map(Board::of_task).next();
        Shared::new(named.or(first).expect("the first task has a board"))
    });
    let (board, open) = ((*board).clone(), |id: &str| go_to(&format!("/leaderboard/{id}")));
    let task_tab = |task: &'static Task| {
        let first = Board::of_task(task).into_iter().next()?.id;
        Some(ui::tab(task.title, task == board.problem.task, Callback::from(move |_| open(&first))))
    };
    let siblings =
        Vec::from_iter(Board::of_task(board.problem.task).into_iter().map(|board| (board.id, board.title)));
    let key = format!("{}{}", remote.api.address, board.id);
    html! {
        <main class="page leaderboard"><div>
            <h1>{"Leaderboard"}</h1>
            <div class="tabs" role="tablist">{for TASKS.into_iter().filter_map(task_tab)}</div>
            if siblings.len() > 1 { <p>{ui::select("Board", siblings, &board.id, Callback::from(move |id: String| open(&id)))}</p> }
            <div>{remote.absence().unwrap_or_else(|| html! { <SharedBoard {key} board={board.clone()} /> })}</div>
            <LocalBoard board={board.clone()} />
            <ServerChoice />
        </div></main>
    }
}

/// The title of the column that [`figure`] fills, and its class.
fn figure_column(board: &Board) -> (&'static str, &'static str) {
    if board.problem.task.is_tile() { ("Modelled time", "number") } else { ("Speed-up", "number wide-only") }
}

fn figure(board: &Board, cycles: u64) -> Html {
    let text = match board.problem.task.speed_up(cycles) {
        Some(speed_up) => format!("{}×", ui::decimal(speed_up)),
        None => format!(
            "{} µs",
            ui::decimal(cycles as f64 / board.problem.target().constants().tensor_ghz / 1000.0)
        ),
    };
    html! { <td class={figure_column(board).1}>{text}</td> }
}

fn cycles_cell(cycles: u64) -> Html {
    html! { <td class="number strong">{grouped(cycles)}</td> }
}
