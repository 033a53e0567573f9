//! The words on a chart: its axis, the names on its blocks, and what the pointer is over.

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::{Axis, Block, ChartView};

use super::layout::Row;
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

pub fn label_blocks(pen: &Pen, state: &State, row: &Row, view: &ChartView) {
    for block in &view.chart.blocks {
        let left = state.x(block.time.start.into()).max(state.layout.gutter);
        let width = state.x(block.time.end.into()).min(state.layout.width) - left;
        let (top, bottom) = (y(view, row, block.extent.start), y(view, row, block.extent.end));
        // A block that lies under another must not write on it.
        let is_on_top = || block_at(state, row, view, left + 4.0, top.midpoint(bottom)) == Some(block);
        if width >= MIN_NAMED_SIZE.0 && bottom - top >= MIN_NAMED_SIZE.1 && is_on_top() {
            pen.text(
                &view.chart.items[block.item as usize].name,
                left + 3.0,
                top.midpoint(bottom),
                width - 4.0,
            );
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
