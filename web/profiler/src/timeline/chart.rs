//! The words on a chart: its axis, the names on its blocks, and what the pointer is over.

use std::cmp::Reverse;

use cyclelab_source::SharedSort;
use cyclelab_source::words::{count, grouped};
use cyclelab_trace::{Axis, Block, ChartKind, ChartView};

use super::layout::{CHARACTER, Row};
use super::pen::Pen;
use super::state::State;

/// A smaller block gets no name, which also bounds the text in a frame.
const MIN_NAMED_SIZE: (f64, f64) = (30.0, 10.0);

/// Where a row or an address lies on the canvas.
fn y(view: &ChartView, row: &Row, position: u32) -> f64 {
    row.top + row.height * f64::from(position) / f64::from(view.chart.axis.size())
}

pub fn label_axis(pen: &Pen, state: &State, row: &Row, view: &ChartView) {
    let right = state.layout.gutter - 4.0;
    pen.ink(state.palette.muted);
    match &view.chart.axis {
        Axis::Rows(labels) => {
            for (index, label) in (0..).zip(labels) {
                pen.text_before(label, right, y(view, row, index).midpoint(y(view, row, index + 1)));
            }
        }
        Axis::Addresses { end, unit } => {
            pen.text_before(&format!("{unit} 0"), right, row.top + 5.0);
            pen.text_before(&grouped(end / 2), right, y(view, row, end / 2));
            pen.text_before(&grouped(*end), right, row.top + row.height - 5.0);
        }
    }
}

/// Writes a chart's title, and then a legend of what is on screen, for as far as there is room.
pub fn label_title(pen: &Pen, state: &State, row: &Row, view: &ChartView) {
    let middle = row.middle();
    let width = |text: &str| text.chars().count() as f64 * CHARACTER + 20.0;
    let mut x = state.layout.gutter + 2.0;
    pen.ink(state.palette.text).text(&view.chart.title, x, middle, state.layout.plot_width());
    x += width(&view.chart.title);

    // A flame chart has its names on its blocks.
    let has_legend = state.scene.chart() != Some(ChartKind::Flame);
    for index in items_by_area(view).into_iter().filter(|_| has_legend) {
        let item = &view.chart.items[index];
        let name = item.name.split(" (").next().unwrap_or_default();
        if x + width(name) > state.layout.width {
            return;
        }
        pen.ink(state.palette.category(index)).fill(x, middle - 4.0, 7.0, 7.0);
        pen.ink(state.palette.muted).text(name, x + 10.0, middle, width(name));
        x += width(name);
    }
}

/// The indices of the items that are on screen, with the one that covers the most of it first.
fn items_by_area(view: &ChartView) -> Vec<usize> {
    let mut areas = vec![0u64; view.chart.items.len()];
    for block in &view.chart.blocks {
        areas[block.item as usize] += block.time.len().max(1) as u64 * block.extent.len() as u64;
    }
    let mut items = Vec::from_iter((0..areas.len()).filter(|&item| areas[item] > 0));
    items.shared_sort_by_key(|&item| Reverse(areas[item]));
    items
}

pub fn label_blocks(pen: &Pen, state: &State, row: &Row, view: &ChartView) {
    for block in &view.chart.blocks {
        let left = state.x(block.time.start.into()).max(state.layout.gutter);
        let width = state.x(block.time.end.into()).min(state.layout.width) - left;
        let (top, bottom) = (y(view, row, block.extent.start), y(view, row, block.extent.end));
        if width < MIN_NAMED_SIZE.0 || bottom - top < MIN_NAMED_SIZE.1 {
            continue;
        }
        // The name stops where another block lies over this one.
        let (name, middle) = (&view.chart.items[block.item as usize].name, top.midpoint(bottom));
        let is_on_top = |letter: &usize| {
            block_at(state, row, view, left + 4.0 + *letter as f64 * CHARACTER, middle) == Some(block)
        };
        let letters = (0..=name.len()).take_while(is_on_top).count();
        if letters > name.len().min(3) {
            pen.text(name, left + 3.0, middle, (width - 4.0).min(letters as f64 * CHARACTER));
        }
    }
}

pub fn block_at<'a>(state: &State, row: &Row, view: &'a ChartView, x: f64, y: f64) -> Option<&'a Block> {
    view.block_at(((y - row.top) / row.height * f64::from(view.rows)) as u32, state.time_at(x))
}

/// A block's name, lifetime, place and line.
pub fn describe(state: &State, view: &ChartView, block: &Block) -> String {
    let (recording, item) = (&state.scene.recording, &view.chart.items[block.item as usize]);
    let timebase = recording.trace.timebase;
    let mut text = format!(
        "{}\nfrom {}, for {}",
        item.name,
        timebase.moment(block.time.start),
        timebase.length(block.time.len() as f64)
    );
    if let Axis::Addresses { unit, .. } = &view.chart.axis {
        text += &format!("\n{} from {unit} {}", count(block.extent.len(), unit), grouped(block.extent.start));
    }
    if let Some(place) = item.place.clone().or_else(|| recording.trace.places(block.span).into_iter().next())
    {
        text += &format!("\nline {}: {}", place.line, recording.source_line(&place).unwrap_or_default());
    }
    text
}
