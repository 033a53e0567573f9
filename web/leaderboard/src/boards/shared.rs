//! A server's board, a page at a time.

use cyclelab_bridge::{Request, Workbench, use_workbench};
use cyclelab_formats::api::{BoardPage, Standing};
use cyclelab_machine::Board;
use cyclelab_source::words::{count, grouped, percent};
use cyclelab_trace::GroupUse;
use cyclelab_ui::{self as ui, use_listener};
use yew::prelude::*;

use super::own::OwnEntries;
use super::published::PublishedEntries;
use super::{BoardProps, figure, figure_column, library_tag, own_runs, plots, score_cell, score_column};
use crate::server::{Api, use_async_action, use_fetch, use_remote};
use crate::source::open_source;

const PAGE: u64 = 25;

#[component]
pub fn SharedBoard(props: &BoardProps) -> Html {
    let (board, workbench, remote) = (&props.board, use_workbench(), use_remote());
    let (offset, changes) = (use_state(|| 0_u64), use_state(|| 0));
    let revision = *changes;
    let name = remote.name.as_deref().map(|name| format!("&name={}", js_sys::encode_uri_component(name)));
    let path = format!("boards/{}?limit={PAGE}&offset={}{}", board.id, *offset, name.unwrap_or_default());
    let answer = use_fetch::<BoardPage>(Api::anonymous(&remote.api.address), path, revision);
    let answer = ui::use_last(answer);
    let on_change = Callback::from(move |()| changes.set(*changes + 1));
    // The person may have changed the board from another tab.
    use_listener("focus", on_change.reform(|_: Event| ()));
    let is_down = matches!(answer.as_deref(), Some(Err(_)));
    let standings = answer.as_deref().and_then(|page| page.as_ref().ok()).map(|page| page.standings.clone());
    let action = use_async_action(standings);

    let standing = |standing: &Standing, is_own: bool| {
        let open = action.on(
            (remote.api.clone(), workbench.clone(), standing.entry, format!("From {}", standing.name)),
            open_source,
        );
        standing_row(board, standing, is_own, standing.published.then(|| ui::button("Open", "", open)))
    };
    let turn_to = |title, to| ui::page_button(title, &offset, to);
    let body = match answer.as_deref() {
        None => ui::note("Loading the board…"),
        Some(Err(error)) => {
            html! { <>{ui::failure(&error.message)}{ui::button("Try again", "", on_change.reform(drop))}</> }
        }
        Some(Ok(page)) if page.total == 0 => empty_board(board, &workbench),
        Some(Ok(page)) => html! {
            <>
                {table(board, page, standing)}
                <div class="controls pager">
                    <span class="muted fill">{format!("The best entry of each of {}. A tie goes to the earlier.", count(page.total, "entrant"))}</span>
                    if page.total > PAGE || *offset > 0 {
                        if let Some(own) = &page.own { {turn_to("Your page", Some(own.rank.saturating_sub(1) / PAGE * PAGE).filter(|&to| to != *offset))} }
                        {turn_to("Previous", offset.checked_sub(PAGE))}
                        {turn_to("Next", Some(*offset + PAGE).filter(|&next| next < page.total))}
                    }
                </div>
                <div class="charts">{plots::records(page, board.problem.timebase())}{plots::spread(page, board.problem.timebase())}</div>
            </>
        },
    };
    html! {
        <>
            <section aria-label="Shared board">
                {body}
                {action.failure()}
                <OwnEntries board={board.clone()} {revision} {is_down} {on_change} />
            </section>
            if !is_down { <PublishedEntries board={board.clone()} {revision} /> }
        </>
    }
}

/// Says how to be the first on a board, from where the person has got to.
fn empty_board(board: &Board, workbench: &Workbench) -> Html {
    let (advice, title, request) = match own_runs(board, workbench).first() {
        Some((cycles, run)) => {
            let best = board.problem.timebase().length(*cycles as f64);
            let advice = format!("Your best run here, at {best}, would lead it. Open it, and press Submit.");
            (advice, "Open your best run", Request::OpenRun(run.id.clone()))
        }
        None => {
            let advice = "Any correct run would lead it, even the starter. Get one in the workbench, and press Submit.";
            (advice.to_owned(), "Open this task", Request::OpenTask(board.problem.task.id.to_owned()))
        }
    };
    html! {
        <div class="empty-board">
            <h2>{"Nobody has entered this board yet"}</h2>
            {ui::note(&advice)}
            {ui::button(title, "primary", workbench.on(request))}
        </div>
    }
}

/// One's own row stands at the nearer end if it is on another page.
fn table(board: &Board, page: &BoardPage, row: impl Fn(&Standing, bool) -> Html) -> Html {
    let (first, last) = (page.standings.first(), page.standings.last());
    let own = page.own.as_ref();
    let mut rows = Vec::from_iter(
        own.filter(|own| first.is_some_and(|first| own.rank < first.rank)).map(|own| row(own, true)),
    );
    rows.extend(page.standings.iter().map(|standing| row(standing, own == Some(standing))));
    rows.extend(own.filter(|own| last.is_some_and(|last| own.rank > last.rank)).map(|own| row(own, true)));
    html! {
        <table class="standings">
            <thead><tr>
                <th class="number">{"Rank"}</th>{score_column(board)}<th>{"Name"}</th>{figure_column(board)}
                <th class="wide-only">{"Engine use"}</th><th class="wide-only">{"Sent"}</th><td />
            </tr></thead>
            <tbody>{for rows}</tbody>
        </table>
    }
}

fn standing_row(board: &Board, standing: &Standing, is_own: bool, open: Option<Html>) -> Html {
    html! {
        <tr class={classes!("standing", is_own.then_some("own"))}>
            <td class="number">{grouped(standing.rank)}</td>
            {score_cell(board, standing.cycles)}
            <td class="words">
                <bdi class="strong">{&standing.name}</bdi>
                if is_own { {" "}<span class="tag">{"you"}</span> }
                {library_tag(standing.library_kernel.as_deref())}
                {" "}<bdi class="muted">{&standing.title}</bdi>
            </td>
            {figure(board, standing.cycles)}
            <td class="wide-only">{engine_use(&standing.engines)}</td>
            <td class="wide-only muted">{ui::ago(standing.submitted_at)}</td>
            <td>{open}</td>
        </tr>
    }
}

/// A column for each engine, and the busiest by name.
fn engine_use(engines: &[GroupUse]) -> Html {
    let text = |engine: &GroupUse| format!("{} {}", engine.name, percent(engine.busy, engine.capacity));
    let all = Vec::from_iter(engines.iter().map(text)).join(", ");
    let busiest = engines.iter().max_by(|a, b| a.share().total_cmp(&b.share())).map(text);
    html! {
        <span class="engine-use" role="img" aria-label={all.clone()} title={all}>
            {for engines.iter().enumerate().map(|(index, engine)| ui::meter(engine.share(), ui::engine_class(index)))}
            <span>{busiest}</span>
        </span>
    }
}
