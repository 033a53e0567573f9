//! The two rows above the engines: the phases of the main loops, and where each piece of advice applies.

use std::ops::Range;

use cyclelab_trace::{Advice, Phase};

use super::layout::Row;
use super::pen::Pen;
use super::state::State;

/// The most pieces of advice that get a line of their own. The rest share the last.
const ADVICE_LINES: usize = 6;

fn phases(state: &State) -> &[Phase] {
    state.scene.insights.as_ref().map_or(&[], |insights| &insights.phases)
}

fn advice(state: &State) -> &[Advice] {
    state.scene.insights.as_ref().map_or(&[], |insights| &insights.advice)
}

/// The left edge and the width of the part of a stretch that is on screen, if any is.
fn on_screen(state: &State, time: &Range<u32>) -> Option<(f64, f64)> {
    let left = state.x(time.start.into()).max(state.layout.gutter);
    let right = state.x(time.end.into()).min(state.layout.width);
    (left < right).then_some((left, right - left))
}

pub fn draw_phases(pen: &Pen, state: &State, row: &Row) {
    for phase in phases(state) {
        let Some((left, width)) = on_screen(state, &phase.time) else { continue };
        pen.ink(state.palette.line).fill(left, row.top, width - 1.0, row.height - 1.0);
        if width > 24.0 {
            pen.ink(state.palette.text).text(&phase.name, left + 3.0, row.middle(), width - 4.0);
        }
    }
}

fn advice_line_height(state: &State, row: &Row) -> f64 {
    (row.height / advice(state).len().clamp(2, ADVICE_LINES) as f64).floor()
}

pub fn draw_advice(pen: &Pen, state: &State, row: &Row) {
    let height = advice_line_height(state, row);
    pen.ink(state.palette.marker.with_opacity(190));
    for (index, advice) in advice(state).iter().enumerate() {
        let top = row.top + 1.0 + height * index.min(ADVICE_LINES - 1) as f64;
        for (left, width) in advice.stretches.iter().filter_map(|time| on_screen(state, time)) {
            pen.fill(left, top, width, height - 1.0);
        }
    }
}

pub fn phase_at(state: &State, x: f64) -> Option<&Phase> {
    phases(state).iter().find(|phase| phase.time.contains(&(state.time_at(x) as u32)))
}

/// The advice that applies at a point. That whose line is nearest comes first.
pub fn advice_at<'a>(state: &'a State, row: &Row, x: f64, y: f64) -> Vec<&'a Advice> {
    let time = state.time_at(x - 1.0) as u32..state.time_at(x + 2.0) as u32 + 1;
    let line = ((y - row.top) / advice_line_height(state, row)) as usize;
    let (above, below) = advice(state).split_at(line.min(advice(state).len()));
    let applies =
        |advice: &&Advice| advice.stretches.iter().any(|own| cyclelab_trace::overlap(own, &time) > 0);
    below.iter().chain(above).filter(applies).collect()
}
