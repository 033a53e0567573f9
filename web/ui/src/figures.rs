//! Numbers, drawn.

use std::fmt::Write;

use cyclelab_source::words::{grouped, percent};
use cyclelab_trace::{GroupUse, Timebase};
use yew::prelude::*;

/// The styles give this many groups a colour each.
pub const GROUP_COLOURS: usize = 6;

/// The class that gives an element the colour of a group of tracks.
pub fn engine_class(group: usize) -> String {
    format!("engine-{}", group % GROUP_COLOURS)
}

/// With one decimal. Formatting floats would add a tenth to the size of the page's code.
pub fn decimal(value: f64) -> String {
    let tenths = (value.abs() * 10.0).round() as u64;
    format!("{}{}.{}", if value < 0.0 { "−" } else { "" }, grouped(tenths / 10), tenths % 10)
}

/// A bar filled to `share`, from 0 to 1. It only repeats a figure that stands beside it.
pub fn meter(share: f64, class: String) -> Html {
    html! { <span class={classes!("meter", class)} style={format!("--share:{}%", (share * 100.0).ceil() as u32)} /> }
}

/// A difference, where less is better.
pub fn change(before: u64, after: u64) -> Html {
    signed_change(before, after, &grouped)
}

/// A difference between two lengths of time, with its unit.
pub fn time_change(timebase: Timebase, before: u64, after: u64) -> Html {
    signed_change(before, after, &|ticks| timebase.length(ticks as f64))
}

fn signed_change(before: u64, after: u64, write: &dyn Fn(u64) -> String) -> Html {
    let (class, text) = match after.cmp(&before) {
        std::cmp::Ordering::Less => ("good", format!("−{}", write(before - after))),
        std::cmp::Ordering::Equal => ("muted", "±0".to_owned()),
        std::cmp::Ordering::Greater => ("bad", format!("+{}", write(after - before))),
    };
    html! { <span {class}>{text}</span> }
}

pub fn engine_table(engines: &[GroupUse], timebase: Timebase) -> Html {
    let row = |(index, engine): (usize, &GroupUse)| {
        let cells = [
            meter(engine.share(), engine_class(index)),
            percent(engine.busy, engine.capacity).into(),
            timebase.amount(engine.busy as f64).into(),
        ];
        super::row(engine.name.clone().into(), cells)
    };
    let busy = if timebase == Timebase::Cycles { "slots used" } else { "at work" };
    html! { <div class="with-meters">{super::table(&["Engine", "", "busy", busy], engines.iter().enumerate().map(row).collect())}</div> }
}

/// A grid of cells, by rows. Those of each value are one path, of class `{class}-{value}`, since an
/// element for each cell would be thousands. A `side` under 1 leaves gaps between them.
pub fn cell_map(
    label: &str,
    columns: usize,
    side: f64,
    cells: impl Iterator<Item = Option<u8>>,
    class: &str,
) -> Html {
    let (mut paths, mut count, side) = (vec![String::new(); 256], 0usize, decimal(side));
    for (index, cell) in cells.enumerate() {
        count += 1;
        if let Some(value) = cell {
            _ = write!(
                paths[usize::from(value)],
                "M{} {}h{side}v{side}h-{side}z",
                index % columns,
                index / columns
            );
        }
    }
    html! {
        <svg class="cell-map" role="img" aria-label={label.to_owned()} preserveAspectRatio="none" viewBox={format!("0 0 {columns} {}", count.div_ceil(columns))}>
            {for paths.into_iter().enumerate().filter(|(_, d)| !d.is_empty()).map(|(value, d)| html! { <path class={format!("{class}-{value}")} {d} /> })}
        </svg>
    }
}
