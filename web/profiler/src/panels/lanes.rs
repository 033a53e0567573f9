//! A picture of where the lanes of one access fall, on memory or on the banks.

use std::fmt::Write;

use cyclelab_trace::{Lane, LaneMap};
use cyclelab_ui as ui;
use yew::prelude::*;

// The sizes of the picture's parts, in its own units.
const CELL_WIDTH: u32 = 12;
const CELL_HEIGHT: u32 = 14;
const CHARACTER_WIDTH: u32 = 6;
/// The space between two groups of cells that are each fetched as one.
const GROUP_GAP: u32 = 3;

pub fn lanes_view(map: &LaneMap) -> Html {
    let group = map.cells_per_group.max(1);
    let gap = if group > 1 { GROUP_GAP } else { 0 };
    let left =
        4 + CHARACTER_WIDTH * map.rows.iter().map(|label| label.chars().count() as u32).max().unwrap_or(0);
    let x = |column: u32| left + column * CELL_WIDTH + column / group * gap;
    let y = |row: u32| (row + 1) * CELL_HEIGHT;
    let text = |class: &'static str, x: u32, top: u32, text: String| html! { <text {class} x={x.to_string()} y={(top + 10).to_string()}>{text}</text> };
    let outline = |path: &mut String, row: u32, column: u32, width: u32| {
        let width = width.max(1) * CELL_WIDTH - 1;
        _ = write!(path, "M{} {}h{width}v{}h-{width}z", x(column), y(row), CELL_HEIGHT - 1);
    };

    let [mut idle, mut fetched, mut used, mut shared] = [(); 4].map(|()| String::new());
    for (row, column) in
        (0..map.rows.len() as u32).flat_map(|row| (0..map.columns).map(move |column| (row, column)))
    {
        let is_fetched =
            map.lanes.iter().any(|lane| lane.row == row && lane.column / group == column / group);
        outline(if is_fetched { &mut fetched } else { &mut idle }, row, column, 1);
    }
    let mut numbers = Vec::new();
    for lane in &map.lanes {
        let is_here = |other: &&Lane| (other.row, other.column) == (lane.row, lane.column);
        let mut here = map.lanes.iter().filter(is_here);
        if here.next() == Some(lane) {
            let is_shared = here.next().is_some();
            outline(if is_shared { &mut shared } else { &mut used }, lane.row, lane.column, lane.width);
            let middle = x(lane.column) + lane.width.max(1) * CELL_WIDTH / 2;
            let label = if is_shared { "∗".to_owned() } else { lane.number.to_string() };
            numbers.push(text("lane", middle, y(lane.row), label));
        }
    }
    let ticks = (0..map.columns).step_by(group.max(4) as usize);
    let key = format!(
        "Across: {}. Down: {}. A number is the lane that touches that cell.{}{}",
        map.across,
        map.down,
        if shared.is_empty() { "" } else { " ∗ is several lanes." },
        if group > 1 { " An outlined cell is fetched, but not used." } else { "" }
    );
    let listed = map
        .lanes
        .iter()
        .map(|lane| html! { <><dt>{"lane "}{lane.number}</dt><dd><code>{&lane.label}</code></dd></> });
    html! {
        <figure class="lanes">
            <figcaption>{ui::prose(&map.caption)}</figcaption>
            <svg role="img" aria-label={format!("The lanes of this access. {}", map.caption)} viewBox={format!("0 0 {} {}", x(map.columns), y(map.rows.len() as u32))}>
                {for ticks.map(|column| text("", x(column), 0, column.to_string()))}
                {for (0..).zip(&map.rows).map(|(row, label)| text("row", left - 4, y(row), label.clone()))}
                <path class="idle" d={idle} /><path class="fetched" d={fetched} /><path class="used" d={used + &shared} />
                {for numbers}
            </svg>
            {ui::note(&key)}
            <details><summary>{"What each lane touches"}</summary><dl class="facts">{for listed}</dl></details>
        </figure>
    }
}
