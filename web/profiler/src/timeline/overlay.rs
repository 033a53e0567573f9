//! What is drawn over the rows: the selection and its arrows, a path, markers and the debugger's cursor.

use std::ops::Range;

use cyclelab_trace::{DependenceKind, SpanId};

use super::layout::{CHARACTER, HEADER_HEIGHT, MINIMAP_HEIGHT};
use super::palette::Colour;
use super::pen::Pen;
use super::state::State;
use crate::Panel;
use crate::view::{Highlight, Selection};

/// With more of a path than this on screen, its line would only be a smear.
const MAX_PATH_POINTS: usize = 1500;
/// Canvases misdraw shapes that reach millions of pixels off screen.
const FAR_AWAY: f64 = 4000.0;

#[derive(Clone, Copy)]
struct Area {
    left: f64,
    right: f64,
    top: f64,
    height: f64,
}

impl Area {
    fn middle(self) -> f64 {
        self.top + self.height / 2.0
    }
}

pub fn draw(pen: &Pen, state: &State) {
    let (view, palette, layout) = (&state.scene.view, &state.palette, &state.layout);
    let selected_range =
        if let Some(Selection::Range(range)) = &view.selection { Some(range.clone()) } else { None };
    if let Some(range) = state.gesture.range().or(selected_range) {
        shade(pen, state, range, palette.accent);
    }
    pen.clipped((layout.gutter, HEADER_HEIGHT, layout.plot_width(), layout.height), || {
        if let Some(path) = view.highlight.as_ref().filter(|highlight| highlight.is_path) {
            draw_path(pen.ink(palette.text), state, path);
        }
        match view.selection {
            Some(Selection::Span(span)) => draw_selected(pen, state, span),
            Some(Selection::Gap { track, time }) => {
                outline(pen.ink(palette.accent), area(state, track, time..time + 1));
            }
            _ => {}
        }
    });
    for moment in &state.scene.recording.trace.moments {
        pen.ink(palette.muted).text("▼", state.x(moment.time.into()) - 3.0, HEADER_HEIGHT, 12.0);
    }
    for pair in view.markers().windows(2) {
        measure(pen, state, pair[0].time..pair[1].time);
    }
    for marker in view.markers() {
        flag(pen, state, marker.time, &marker.label, palette.marker);
    }
    if view.panel == Panel::Debugger && state.scene.recording.features.has_state {
        shade(pen, state, view.cursor..view.cursor + 1, palette.accent);
        let time = state.scene.recording.trace.timebase.instant(view.cursor.into());
        flag(pen, state, view.cursor, &time, palette.accent);
    }
}

fn x(state: &State, time: u32) -> f64 {
    state.x(time.into()).clamp(-FAR_AWAY, state.layout.width + FAR_AWAY)
}

fn area(state: &State, track: u16, time: Range<u32>) -> Option<Area> {
    let row = state.layout.row_of(&state.scene.recording.trace, track)?;
    let (left, right) = (x(state, time.start), x(state, time.end));
    Some(Area { left, right, top: row.top, height: row.height - 1.0 })
}

fn span_area(state: &State, span: SpanId) -> Option<Area> {
    let span = state.scene.recording.trace.span(span);
    area(state, span.track, span.start..span.end())
}

fn shade(pen: &Pen, state: &State, range: Range<u32>, colour: Colour) {
    let (left, right) = (x(state, range.start), x(state, range.end));
    pen.ink(colour.with_opacity(36)).fill(left, MINIMAP_HEIGHT, right - left, state.layout.height);
    [left, right].into_iter().for_each(|edge| {
        pen.ink(colour.with_opacity(150)).fill(edge, MINIMAP_HEIGHT, 1.0, state.layout.height);
    });
}

fn flag(pen: &Pen, state: &State, time: u32, name: &str, colour: Colour) {
    let (at, width) = (x(state, time), name.chars().count().min(20) as f64 * CHARACTER + 8.0);
    let left = if at < state.layout.width && at + width > state.layout.width { at - width } else { at };
    pen.ink(colour).fill(at, MINIMAP_HEIGHT + 3.0, 1.0, state.layout.height);
    pen.fill(left, MINIMAP_HEIGHT + 3.0, width, 15.0);
    pen.ink(state.palette.background).text(name, left + 4.0, MINIMAP_HEIGHT + 11.0, width - 4.0);
}

/// Writes the time between two markers, if there is room.
fn measure(pen: &Pen, state: &State, between: Range<u32>) {
    let text = format!("← {} →", state.scene.recording.trace.timebase.length(between.len() as f64));
    let width = text.chars().count() as f64 * CHARACTER + 8.0;
    let (left, right) =
        (x(state, between.start).max(state.layout.gutter), x(state, between.end).min(state.layout.width));
    if right - left > width {
        let start = left.midpoint(right) - width / 2.0;
        pen.ink(state.palette.marker).fill(left, HEADER_HEIGHT + 9.0, right - left, 1.0);
        pen.fill(start, HEADER_HEIGHT + 3.0, width, 14.0);
        pen.ink(state.palette.background).text(&text, start + 4.0, HEADER_HEIGHT + 10.0, width);
    }
}

fn outline(pen: &Pen, area: Option<Area>) {
    let Some(Area { left, right, top, height }) = area else { return };
    pen.0.set_line_width(2.0);
    pen.0.stroke_rect(left.round(), top, (right - left).round().max(2.0), height);
    pen.0.set_line_width(1.0);
}

fn draw_selected(pen: &Pen, state: &State, span: SpanId) {
    let palette = &state.palette;
    let link = |from, to| arrow(pen, span_area(state, from), span_area(state, to));
    if let Some(detail) = &state.scene.detail {
        for &(kind, (blocker, _)) in &detail.blockers {
            let (colour, dash) =
                if kind == DependenceKind::Reuse { (palette.marker, 6.0) } else { (palette.muted, 1.5) };
            pen.ink(colour).dashed(dash);
            link(blocker, span);
        }
        pen.ink(palette.text).dashed(0.0);
        detail.producers.iter().for_each(|&(producer, _)| link(producer, span));
        pen.ink(palette.accent);
        detail.consumers.iter().for_each(|&(consumer, _)| link(span, consumer));
    }
    outline(pen.ink(palette.text), span_area(state, span));
}

fn arrow(pen: &Pen, from: Option<Area>, to: Option<Area>) {
    let Some((from, to)) = from.zip(to) else { return };
    let start = from.right - (from.right - from.left).min(12.0) / 2.0;
    let end = to.left + (to.right - to.left).min(6.0) / 2.0;
    let (from_y, to_y) = (from.middle(), to.middle());
    let reach = ((end - start) / 2.0).clamp(14.0, 120.0);
    // Along one row, a straight arrow would hide the spans between its ends.
    let lift = if from.top == to.top && end - start > 24.0 { 14.0 } else { 0.0 };
    pen.0.begin_path();
    pen.0.move_to(start, from_y);
    pen.0.bezier_curve_to(start + reach, from_y + lift, end - reach, to_y + lift, end - 2.0, to_y);
    pen.0.stroke();
    pen.0.begin_path();
    pen.0.line_to(end, to_y);
    pen.0.line_to(end - 6.0, to_y - 3.0);
    pen.0.line_to(end - 6.0, to_y + 3.0);
    pen.0.fill();
}

fn draw_path(pen: &Pen, state: &State, path: &Highlight) {
    let before = |time: f64| {
        path.spans.partition_point(|&span| f64::from(state.scene.recording.trace.span(span).start) < time)
    };
    let visible = &path.spans[before(state.viewport.start).saturating_sub(1)
        ..(before(state.viewport.end()) + 1).min(path.spans.len())];
    if visible.len() <= MAX_PATH_POINTS {
        pen.0.begin_path();
        for area in visible.iter().filter_map(|&span| span_area(state, span)) {
            pen.0.line_to(area.left.midpoint(area.right), area.middle());
        }
        pen.0.stroke();
    }
}
