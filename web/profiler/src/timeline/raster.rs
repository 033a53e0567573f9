//! Draws rows into plain pixels. One image is far cheaper to hand to a canvas than thousands of rectangles.

use std::ops::Range;

use cyclelab_trace::{Axis, ChartView, Pixel, SpanIndex, Window};

use super::palette::{Colour, Palette};
use crate::Recording;
use crate::view::{Colouring, Highlight};

/// How much of its colour a span keeps while others are highlighted.
const DIMMED: f32 = 0.22;

/// How much of its colour a stall has, between the lines of its hatching and on them.
const STALL_SHADES: [f32; 2] = [0.1, 0.34];
/// The pixels from one line of hatching to the next.
const HATCH_SPACING: usize = 5;

#[derive(Default)]
pub struct Raster {
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
    line: Vec<[u8; 4]>,
    /// The colours of [`Self::line`] where the hatching crosses it.
    hatching: Vec<[u8; 4]>,
}

/// What all rows of one run are drawn with.
pub struct Brush<'a> {
    pub recording: &'a Recording,
    pub palette: &'a Palette,
    pub colouring: Colouring,
    pub highlight: Option<&'a Highlight>,
    pub window: Window,
}

impl Raster {
    pub fn clear(&mut self, width: usize, height: usize, colour: Colour) {
        self.width = width;
        self.pixels.clear();
        self.pixels.resize(width * height, colour.0);
    }

    /// The lines of pixels in `rows`, cut to those that there are, each with its number.
    fn lines(
        pixels: &mut [[u8; 4]],
        width: usize,
        rows: Range<i32>,
    ) -> impl Iterator<Item = (i32, &mut [[u8; 4]])> {
        (0..)
            .zip(pixels.chunks_exact_mut(width))
            .take(rows.end.max(0) as usize)
            .skip(rows.start.max(0) as usize)
    }

    pub fn track(&mut self, brush: &Brush, track: u16, rows: Range<i32>) {
        self.line.clear();
        self.line.resize(self.width, brush.palette.lane.0);
        let Recording { index, work, .. } = brush.recording;
        self.hatching.clear();
        self.hatching.resize(if work.is_some() { self.width } else { 0 }, brush.palette.lane.0);
        let whole = (index, work, if brush.highlight.is_some() { DIMMED } else { 1.0 }, 0.25);
        let highlighted = brush.highlight.map(|it| (&it.index, &it.work, 1.0, 0.7));
        for (index, work, strength, faintest) in [whole].into_iter().chain(highlighted) {
            if work.is_some() {
                self.stalls(brush, index, track, strength);
            }
            self.spans(brush, work.as_ref().unwrap_or(index), track, strength, faintest);
        }
        for (row, line) in Self::lines(&mut self.pixels, self.width, rows) {
            line.copy_from_slice(&self.line);
            let crossed =
                line.iter_mut().zip(&self.hatching).skip(HATCH_SPACING - 1 - row as usize % HATCH_SPACING);
            crossed.step_by(HATCH_SPACING).for_each(|(out, colour)| *out = *colour);
        }
    }

    /// Draws every span of `index` as a stall, pale and hatched. Those that are work are then drawn over it.
    fn stalls(&mut self, brush: &Brush, index: &SpanIndex, track: u16, strength: f32) {
        let (trace, palette) = (&brush.recording.trace, brush.palette);
        let shortest_with_seam = 4.0 * brush.window.ticks_per_pixel();
        let mut previous = None;
        let outs = self.line.iter_mut().zip(&mut self.hatching);
        for ((plain, hatched), pixel) in outs.zip(index.pixels(track, brush.window)) {
            let Some(Pixel { span: id, .. }) = pixel else { continue };
            let span = trace.span(id);
            let colour = match brush.colouring {
                Colouring::Engine => palette.muted,
                colouring => palette.span(colouring, trace, span),
            };
            let is_seam = previous.replace(id) != Some(id) && f64::from(span.duration) >= shortest_with_seam;
            let shades = if is_seam { [STALL_SHADES[1]; 2] } else { STALL_SHADES };
            [*plain, *hatched] = shades.map(|shade| palette.lane.towards(colour, strength * shade).0);
        }
    }

    /// A pixel that spans barely touch still gets `faintest` of their colour, so that none is missed.
    fn spans(&mut self, brush: &Brush, index: &SpanIndex, track: u16, strength: f32, faintest: f32) {
        let (trace, palette) = (&brush.recording.trace, brush.palette);
        let visible = index.spans(track, brush.window.start, brush.window.end).len();
        if visible == 0 {
            return;
        }
        let shortest_with_seam = 4.0 * brush.window.ticks_per_pixel();
        let (mut previous, mut colour) = (None, palette.group(trace.tracks[usize::from(track)].group));
        // Looking a span up is most of the cost when zoomed out, and then its engine's colour needs none.
        let needs_spans = brush.colouring != Colouring::Engine || visible < self.width / 2;
        for (x, (out, pixel)) in self.line.iter_mut().zip(index.pixels(track, brush.window)).enumerate() {
            let Some(Pixel { span, coverage }) = pixel else { continue };
            if needs_spans && previous.replace(span) != Some(span) {
                colour = palette.span(brush.colouring, trace, trace.span(span));
                if f64::from(trace.span(span).duration) >= shortest_with_seam {
                    continue;
                }
            }
            *out = palette.lane.towards(colour, strength * (faintest + (1.0 - faintest) * coverage)).0;
            if let Some(hatched) = self.hatching.get_mut(x) {
                *hatched = *out;
            }
        }
    }

    pub fn band(&mut self, brush: &Brush, group: u16, rows: Range<i32>) {
        let shares = brush.group_shares(group);
        self.area(&shares, rows, brush.palette.lane, brush.palette.group(group));
    }

    pub fn counter(&mut self, brush: &Brush, counter: usize, rows: Range<i32>) {
        let (index, palette) = (&brush.recording.counters[counter], brush.palette);
        let means = index.means(&brush.recording.trace.counters[counter], brush.window);
        let shares: Vec<_> = means.into_iter().map(|mean| mean / index.peak.max(f32::MIN_POSITIVE)).collect();
        self.area(&shares, rows, palette.lane, palette.lane.towards(palette.category(counter), 0.75));
    }

    /// Draws a chart's cells. They may be those of an earlier window, and are then stretched.
    pub fn chart(&mut self, brush: &Brush, view: &ChartView, rows: Range<i32>) {
        let (palette, per_pixel) = (brush.palette, brush.window.ticks_per_pixel());
        let has_separate_rows = matches!(view.chart.axis, Axis::Rows(_));
        let cell_row = |line: i32| (line - rows.start) as u32 * view.rows / rows.len() as u32;
        let mut drawn = None;
        for (line, pixels) in Self::lines(&mut self.pixels, self.width, rows.clone()) {
            if has_separate_rows && cell_row(line + 1) != cell_row(line) {
                continue;
            }
            if drawn.replace(cell_row(line)) != drawn {
                let mut previous = None;
                let colour = |pixel: usize| {
                    let block =
                        view.block_at(cell_row(line), brush.window.start + (pixel as f64 + 0.5) * per_pixel);
                    let is_new = std::mem::replace(&mut previous, block.map(|block| block.span)) != previous;
                    let shown = block.filter(|block| !is_new || (block.time.len() as f64) < 4.0 * per_pixel);
                    shown.map_or(palette.lane, |block| palette.category(block.item as usize)).0
                };
                self.line.clear();
                self.line.extend((0..self.width).map(colour));
            }
            pixels.copy_from_slice(&self.line);
        }
    }

    /// The whole run, as one thin line for each group.
    pub fn minimap(&mut self, brush: &Brush, height: i32) {
        let groups = brush.recording.trace.groups.len().min(height as usize / 2) as i32;
        for group in 0..groups {
            let (shares, colour) = (brush.group_shares(group as u16), brush.palette.group(group as u16));
            let rows = group * height / groups..(group + 1) * height / groups;
            for (_, line) in Self::lines(&mut self.pixels, self.width, rows) {
                for (out, share) in line.iter_mut().zip(&shares) {
                    *out = brush.palette.lane.towards(colour, share.sqrt().min(1.0)).0;
                }
            }
        }
    }

    fn area(&mut self, shares: &[f32], rows: Range<i32>, empty: Colour, full: Colour) {
        let height = rows.len() as f32;
        for (row, line) in Self::lines(&mut self.pixels, self.width, rows.clone()) {
            let below = (rows.end - 1 - row) as f32;
            for (out, share) in line.iter_mut().zip(shares) {
                *out = match share * height - below {
                    ..=0.0 => empty.0,
                    1.0.. => full.0,
                    part => empty.towards(full, part).0,
                };
            }
        }
    }
}

impl Brush<'_> {
    /// How busy a group is under each pixel, from 0 to 1.
    fn group_shares(&self, group: u16) -> Vec<f32> {
        let (tracks, mut shares) = (self.recording.trace.tracks_of(group), vec![0.0; self.window.pixels]);
        // Tracks that stall take turns, so one at work is enough to keep their group busy.
        let (index, weight) = match &self.recording.work {
            Some(work) => (work, 1.0),
            None => (&self.recording.index, 1.0 / tracks.len() as f32),
        };
        for track in tracks {
            for (share, pixel) in shares.iter_mut().zip(index.pixels(track, self.window)) {
                *share += pixel.map_or(0.0, |pixel| pixel.coverage * weight);
            }
        }
        shares
    }
}
