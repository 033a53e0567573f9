//! A board's milestones, apart from the people on it.

use cyclelab_bridge::Workbench;
use cyclelab_machine::{Board, Milestone};
use cyclelab_ui as ui;
use yew::prelude::*;

use super::{own_runs, score_cell, score_column};

pub fn table(board: &Board, workbench: &Workbench) -> Html {
    let best = own_runs(board, workbench).first().map(|(cycles, _)| *cycles);
    let row = |milestone: Milestone| {
        let kind = if milestone.is_published { "published" } else { "goal" };
        html! {
            <tr class={kind}>
                {score_cell(board, milestone.cycles)}
                <td class="words">{milestone.label}</td>
                <td><span class="tag">{kind}</span></td>
                <td class="good">{best.is_some_and(|best| best < milestone.cycles).then_some("✓ beaten")}</td>
            </tr>
        }
    };
    html! {
        <section aria-label="Milestones">
            <h2>{"Milestones"}</h2>
            {ui::note("Figures to get below. Published ones are quoted from the task’s authors and not rerun; goals are our own.")}
            <table class="entries">
                <thead><tr>{score_column(board)}<th>{"Milestone"}</th><th>{"Source"}</th><td /></tr></thead>
                <tbody>{for board.problem.milestones().into_iter().map(row)}</tbody>
            </table>
        </section>
    }
}
