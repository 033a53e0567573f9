//! One frame: the rows' pixels, their labels, the ruler, the minimap and the names in the gutter.

use cyclelab_source::words::{count, rounded};
use cyclelab_trace::{SpanId, Window};
use cyclelab_ui::Shared;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{HtmlCanvasElement, ImageData};

use super::layout::{CHARACTER, HEADER_HEIGHT, MINIMAP_HEIGHT, Row, RowKind, TEXT_HEIGHT, short_name};
use super::palette::Colour;
use super::pen::Pen;
use super::raster::{Brush, Raster};
use super::state::State;
use super::{bands, chart, overlay};
use crate::Recording;

/// A span this wide shows its operands as well as its name.
const FULL_LABEL_WIDTH: f64 = 72.0;
/// Narrower spans get no label, which also bounds the text in a frame.
const SHORT_LABEL_WIDTH: f64 = 24.0;

pub struct Painter {
    pen: Pen,
    /// Holds a raster on its way to the screen, since only `drawImage` can scale it.
    staging: (HtmlCanvasElement, Pen),
    rows: Raster,
    minimap: Raster,
    /// What the minimap was drawn for. It does not change with the viewport.
    minimap_of: Option<(Shared<Recording>, Window, Colour)>,
}

impl Painter {
    pub fn new(canvas: &HtmlCanvasElement) -> Option<Self> {
        let staging: HtmlCanvasElement =
            gloo::utils::document().create_element("canvas").ok()?.unchecked_into();
        let staging = (staging.clone(), Pen::of(&staging)?);
        Some(Self {
            pen: Pen::of(canvas)?,
            staging,
            rows: Raster::default(),
            minimap: Raster::default(),
            minimap_of: None,
        })
    }

    /// Gives the spans that have room for a full label and lack one.
    pub fn paint(&mut self, state: &State) -> Vec<SpanId> {
        let (layout, mut unlabelled) = (&state.layout, Vec::new());
        if layout.width <= layout.gutter || layout.height <= HEADER_HEIGHT {
            return unlabelled;
        }
        let scale = gloo::utils::window().device_pixel_ratio();
        resize(&state.canvas, (layout.width * scale) as u32, (layout.height * scale) as u32);
        resize(&self.staging.0, layout.width as u32, layout.height as u32);
        _ = self.pen.0.set_transform(scale, 0.0, 0.0, scale, 0.0, 0.0);
        self.pen.0.set_image_smoothing_enabled(false);
        self.pen.0.set_font(&state.palette.font);
        self.pen.0.set_text_baseline("middle");
        self.pen.ink(state.palette.background).fill(0.0, 0.0, layout.width, HEADER_HEIGHT);
        self.pen.fill(0.0, 0.0, layout.gutter, layout.height);

        self.draw_rows(state);
        self.draw_minimap(state);
        let (pen, body) = (&self.pen, layout.height - HEADER_HEIGHT);
        pen.clipped((layout.gutter, HEADER_HEIGHT, layout.plot_width(), body), || {
            pen.ink(state.palette.background);
            layout.visible_rows().for_each(|row| label_spans(pen, state, row, &mut unlabelled));
        });
        pen.clipped((0.0, HEADER_HEIGHT, layout.width, body), || {
            layout.visible_rows().for_each(|row| name_row(pen, state, row));
        });
        pen.clipped((layout.gutter, MINIMAP_HEIGHT, layout.plot_width(), layout.height), || {
            draw_ruler(pen, state);
            overlay::draw(pen, state);
        });
        if layout.most_scroll > 0.0 {
            let share = body / (body + layout.most_scroll);
            pen.ink(state.palette.muted).fill(1.0, HEADER_HEIGHT + layout.scroll * share, 2.0, body * share);
        }
        unlabelled
    }

    fn draw_rows(&mut self, state: &State) {
        let (layout, runs) = (&state.layout, state.scene.runs());
        let window = state.window();
        self.rows.clear(window.pixels, (layout.height - HEADER_HEIGHT) as usize, state.palette.background);
        for row in layout.visible_rows() {
            let brush = Brush {
                recording: runs[row.run],
                palette: &state.palette,
                colouring: state.scene.view.colouring,
                highlight: state.scene.highlight_of(row),
                window,
            };
            let top = (row.top - HEADER_HEIGHT) as i32;
            let lines = top..top + row.height as i32 - 1;
            match row.kind {
                RowKind::Title
                | RowKind::Unused { .. }
                | RowKind::Phases
                | RowKind::Advice
                | RowKind::ChartTitle(_) => {}
                RowKind::Chart(chart) => {
                    self.rows.chart(&brush, &state.charts[chart], top..top + row.height as i32);
                }
                RowKind::Track(track) => self.rows.track(&brush, track, lines),
                RowKind::Band(group) => self.rows.band(&brush, group, lines),
                RowKind::Counter(counter) => {
                    self.rows.counter(&brush, counter, top + TEXT_HEIGHT as i32..lines.end);
                }
            }
        }
        self.put(&self.rows, layout.gutter, HEADER_HEIGHT);
    }

    fn draw_minimap(&mut self, state: &State) {
        let (layout, viewport, palette, recording) =
            (&state.layout, state.viewport, &state.palette, &state.scene.recording);
        let (width, height) = (layout.plot_width(), MINIMAP_HEIGHT - 3.0);
        let window = Window { start: 0.0, end: viewport.total, pixels: width as usize };
        let subject = Some((recording.clone(), window, palette.lane));
        if self.minimap_of != subject {
            self.minimap_of = subject;
            self.minimap.clear(window.pixels, height as usize, palette.lane);
            let brush = Brush { recording, palette, colouring: Default::default(), highlight: None, window };
            self.minimap.minimap(&brush, height as i32);
        }
        self.put(&self.minimap, layout.gutter, 2.0);
        let length = (viewport.length / viewport.total * width).max(3.0);
        let left = layout.gutter + (viewport.start / viewport.total * width).min(width - length);
        if length < width {
            self.pen.ink(palette.accent.with_opacity(40)).fill(left, 1.0, length, height + 2.0);
            self.pen.ink(palette.accent);
            self.pen.0.stroke_rect(left.round() + 0.5, 1.5, length.round() - 1.0, height + 1.0);
        }
    }

    fn put(&self, raster: &Raster, x: f64, y: f64) {
        let Ok(image) =
            ImageData::new_with_u8_clamped_array(Clamped(raster.pixels.as_flattened()), raster.width as u32)
        else {
            return;
        };
        let (width, height) = (image.width().into(), image.height().into());
        _ = self.staging.1.0.put_image_data(&image, 0.0, 0.0);
        _ = self.pen.0.draw_image_with_html_canvas_element_and_sw_and_sh_and_dx_and_dy_and_dw_and_dh(
            &self.staging.0,
            0.0,
            0.0,
            width,
            height,
            x,
            y,
            width,
            height,
        );
    }
}

/// Setting a canvas's size clears and reallocates it even if nothing changes.
fn resize(canvas: &HtmlCanvasElement, width: u32, height: u32) {
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
}

fn label_spans(pen: &Pen, state: &State, row: &Row, unlabelled: &mut Vec<SpanId>) {
    let track = match row.kind {
        RowKind::Track(track) => track,
        RowKind::Chart(index) => return chart::label_blocks(pen, state, row, &state.charts[index]),
        _ => return,
    };
    let Recording { trace, index, .. } = state.scene.runs()[row.run];
    pen.ink(state.palette.background);
    let index = state.scene.highlight_of(row).map_or(index, |highlight| &highlight.index);
    let spans = index.spans(track, state.viewport.start, state.viewport.end());
    for &id in spans.iter().take_while(|_| (spans.len() as f64) < state.layout.plot_width()) {
        let (span, kind) = (trace.span(id), trace.kind(id));
        let left = state.x(span.start.into()).max(state.layout.gutter);
        let width = state.x(span.end().into()) - left;
        if width < SHORT_LABEL_WIDTH {
            continue;
        }
        let wants_full = width >= FULL_LABEL_WIDTH && row.run == 0;
        let full = state.labels.get(&id).filter(|_| wants_full);
        unlabelled.extend((wants_full && full.is_none()).then_some(id));
        // The row already says which group this is.
        let group = trace.groups[usize::from(kind.group)].as_str();
        let full =
            full.map(|label| label.strip_prefix(group).filter(|rest| rest.starts_with(' ')).unwrap_or(label));
        if !trace.stall_kinds.is_empty() {
            pen.ink(if trace.is_stall(span) { state.palette.text } else { state.palette.background });
        }
        pen.text(full.unwrap_or(&kind.name).trim_start(), left + 3.0, row.middle(), width - 4.0);
    }
}

fn name_row(pen: &Pen, state: &State, row: &Row) {
    let (layout, palette, run) = (&state.layout, &state.palette, state.scene.runs()[row.run]);
    let (trace, middle) = (&run.trace, row.middle());
    let name_group = |group: u16, sign: &str, room: f64| {
        pen.ink(palette.group(group)).text(sign, 6.0, middle, 12.0);
        pen.ink(palette.text).text(&trace.groups[usize::from(group)], 16.0, middle, room - 16.0);
    };
    match row.kind {
        RowKind::Title => {
            let title = format!("{} · {}", run.name, trace.timebase.length(trace.run_duration() as f64));
            pen.ink(palette.text).text(&title, 6.0, middle, layout.width);
        }
        RowKind::Band(group) => name_group(group, "▸", layout.gutter),
        RowKind::Track(track) => {
            let group = trace.tracks[usize::from(track)].group;
            if trace.tracks_of(group).start == track {
                name_group(group, "▾", layout.group_column);
            }
            let room = layout.gutter - layout.group_column - 4.0;
            pen.ink(palette.muted).text(short_name(trace, track), layout.group_column + 2.0, middle, room);
        }
        RowKind::Unused { first, last } => {
            let group = trace.tracks[usize::from(first)].group;
            if trace.tracks_of(group).start == first {
                name_group(group, "▸", layout.gutter);
            }
            let text = format!("{} never used", count(last - first + 1, "row"));
            pen.ink(palette.muted).text(&text, layout.gutter + 2.0, middle, layout.plot_width());
        }
        RowKind::Counter(counter) => {
            let (title, unit) = trace.counters[counter].title_and_unit();
            let peak = format!("{} {unit}", rounded(run.counters[counter].peak.into(), 0));
            let top = row.top + TEXT_HEIGHT;
            pen.ink(palette.text).text(title, layout.gutter + 2.0, top - 6.0, layout.plot_width());
            pen.ink(palette.muted).text_before(peak.trim_end(), layout.gutter - 4.0, top + 3.0);
            pen.text_before("0", layout.gutter - 4.0, row.top + row.height - 4.0);
            pen.fill(layout.gutter - 1.0, top, 1.0, row.height - TEXT_HEIGHT - 1.0);
        }
        RowKind::Phases => {
            pen.ink(palette.muted).text("loop", 16.0, middle, layout.gutter);
            bands::draw_phases(pen, state, row);
        }
        RowKind::Advice => {
            pen.ink(palette.muted).text("advice", 16.0, middle, layout.gutter);
            bands::draw_advice(pen, state, row);
        }
        RowKind::ChartTitle(index) => chart::label_title(pen, state, row, &state.charts[index]),
        RowKind::Chart(index) => chart::label_axis(pen, state, row, &state.charts[index]),
    }
}

fn draw_ruler(pen: &Pen, state: &State) {
    let timebase = state.scene.recording.trace.timebase;
    let spacing = 30.0 + timebase.instant(state.viewport.end().floor()).len().min(12) as f64 * CHARACTER;
    let tick_length = timebase.nanoseconds().unwrap_or(1.0);
    for time in state.viewport.ticks(state.layout.plot_width(), spacing, tick_length) {
        pen.ink(state.palette.line);
        pen.fill(state.x(time), MINIMAP_HEIGHT + 4.0, 1.0, HEADER_HEIGHT - MINIMAP_HEIGHT);
        // A number that the edge cut short would read as another.
        let (label, left) = (timebase.instant(time), state.x(time) + 4.0);
        if left + label.chars().count() as f64 * CHARACTER <= state.x(state.viewport.end()) {
            pen.ink(state.palette.muted).text(&label, left, HEADER_HEIGHT - 8.0, spacing);
        }
    }
}
