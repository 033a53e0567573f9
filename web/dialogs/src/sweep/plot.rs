//! The time of each point of a sweep. They are spaced evenly in the grid's order, since values need not be numbers.

use cyclelab_formats::sweep::{Sweep, Trial};
use cyclelab_trace::Timebase;
use yew::prelude::*;

const WIDTH: u64 = 580;
const HEIGHT: u64 = 160;
const LEFT: u64 = 60;
const TOP: u64 = 10;
const BOTTOM: u64 = HEIGHT - 38;
const MAX_LABELS: usize = 12;

pub fn plot(sweep: &Sweep, timebase: Timebase) -> Html {
    let (trials, total) =
        (Vec::from_iter(sweep.trials.iter().map(|(_, trial)| trial.clone())), sweep.trials.len());
    let label = |index: usize| {
        Vec::from_iter(sweep.knobs_at(&sweep.trials[index].0).into_iter().map(|knob| knob.value)).join(",")
    };
    let all = || trials.iter().filter_map(Trial::time);
    let (Some(least), Some(most)) = (all().min(), all().max()) else { return html! {} };
    let x = |index: usize| LEFT + (WIDTH - LEFT) * (2 * index as u64 + 1) / (2 * total as u64);
    let y = |cycles: u64| BOTTOM - (BOTTOM - TOP) * (cycles - least) / (most - least).max(1);
    let text = |x: u64, y: u64, anchor: &'static str, text: String| html! { <text x={x.to_string()} y={y.to_string()} text-anchor={anchor}>{text}</text> };
    let level = |cycles| html! { <><path class="grid" d={format!("M{LEFT} {}H{WIDTH}", y(cycles))} />{text(LEFT - 8, y(cycles) + 4, "end", timebase.amount(cycles as f64))}</> };
    let points: Vec<_> = trials
        .iter()
        .enumerate()
        .filter_map(|(index, trial)| Some(format!("{},{}", x(index), y(trial.time()?))))
        .collect();
    let mark = |(index, trial): (usize, &Trial)| {
        html! {
            <>
                if let Some(cycles) = trial.time() {
                    <circle cx={x(index).to_string()} cy={y(cycles).to_string()} r={if cycles == least { "5" } else { "3" }} />
                } else {
                    {text(x(index), BOTTOM + 16, "middle", "✕".to_owned())}
                }
                if index.is_multiple_of(total.div_ceil(MAX_LABELS)) { {text(x(index), HEIGHT - 4, "middle", label(index).chars().take(7).collect())} }
            </>
        }
    };
    html! {
        <svg class="plot" role="img" aria-label="The time for each value" viewBox={format!("0 0 {WIDTH} {HEIGHT}")}>
            {level(least)}
            if most > least { {level(most)} }
            <polyline points={points.join(" ")} />
            {for trials.iter().enumerate().map(mark)}
        </svg>
    }
}
