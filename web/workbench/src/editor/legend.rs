//! Says what the figures in the editor's gutter are.

use cyclelab_ui as ui;
use yew::prelude::*;

use crate::state::Bench;

pub fn gutter_legend(bench: &Bench) -> Html {
    let Some(measured) =
        bench.progress.measured.as_ref().filter(|measured| measured.verdict.cycles.is_some())
    else {
        return html! {};
    };
    let is_used = |engine: usize| {
        measured.line_use.iter().any(|line| line.used.get(engine).is_some_and(|&used| used > 0))
    };
    let engines = measured.verdict.engines.iter().enumerate().filter(|&(index, _)| is_used(index));
    let chips = Vec::from_iter(engines.map(
        |(index, engine)| html! { <i class={classes!("used", ui::engine_class(index))}>{&engine.name}</i> },
    ));
    let cost = if bench.task().is_modelled() {
        "Gutter: each line’s share of the modelled time"
    } else {
        "Gutter: each line’s cycles"
    };
    html! {
        <span class="gutter-legend">
            {cost}
            if !chips.is_empty() { {", then slots used of"}{for chips}{"·"}<i class="full">{"full"}</i> }
        </span>
    }
}
