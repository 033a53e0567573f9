//! Answers "what does each pixel show?" in time that follows the pixels, not the trace's length.

use serde::{Deserialize, Serialize};

use crate::{Counter, SpanId, Trace};

/// A range of ticks, spread over some pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// The time at the left edge, in ticks.
    pub start: f64,
    /// The time at the right edge, in ticks.
    pub end: f64,
    /// The width in pixels.
    pub pixels: usize,
}

impl Window {
    /// How much time one pixel covers. It is below 1 when a tick is wider than a pixel.
    pub fn ticks_per_pixel(&self) -> f64 {
        (self.end - self.start) / self.pixels as f64
    }

    fn right_edges(self) -> impl Iterator<Item = f64> {
        let (start, step) = (self.start, self.ticks_per_pixel());
        (1..=self.pixels).map(move |pixel| start + step * pixel as f64)
    }
}

/// What one pixel of a track shows, where at least one span lies under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pixel {
    /// The span that stands for the pixel: the middle one of those under it.
    pub span: SpanId,
    /// The share of the pixel's time that spans cover, above 0 and up to 1.
    pub coverage: f32,
}

/// An index of some or all of a trace's spans, by track, for finding those in a range of time.
#[derive(Debug, Default)]
pub struct SpanIndex {
    tracks: Vec<TrackIndex>,
}

#[derive(Clone, Debug, Default)]
struct TrackIndex {
    ids: Vec<SpanId>,
    starts: Vec<u32>,
    /// The total duration up to and with each span. Empty if every span lasts one tick.
    totals: Vec<u32>,
}

impl TrackIndex {
    /// The total duration of the first `count` spans.
    fn total(&self, count: usize) -> u32 {
        if self.totals.is_empty() || count == 0 { count as u32 } else { self.totals[count - 1] }
    }

    /// The time covered before `time`, given that `count` spans start before it, and whether the
    /// last of those is still going.
    fn covered(&self, count: usize, time: f64) -> (f64, bool) {
        let Some(last) = count.checked_sub(1) else { return (0.0, false) };
        let remaining = f64::from(self.starts[last] + (self.total(count) - self.total(last))) - time;
        (f64::from(self.total(count)) - remaining.max(0.0), remaining > 0.0)
    }

    fn count_before(&self, time: f64) -> usize {
        self.starts.partition_point(|&start| f64::from(start) < time)
    }
}

impl SpanIndex {
    /// Indexes the spans of `trace` that `ids` names, which must be in ascending order.
    pub fn new(trace: &Trace, ids: impl IntoIterator<Item = SpanId>) -> Self {
        let mut tracks = vec![TrackIndex::default(); trace.tracks.len()];
        let has_long_spans = trace.spans.iter().any(|span| span.duration != 1);
        for id in ids {
            let span = trace.span(id);
            let track = &mut tracks[usize::from(span.track)];
            if has_long_spans {
                track.totals.push(track.totals.last().unwrap_or(&0) + span.duration);
            }
            track.ids.push(id);
            track.starts.push(span.start);
        }
        for track in &mut tracks {
            [&mut track.ids, &mut track.starts, &mut track.totals].into_iter().for_each(Vec::shrink_to_fit);
        }
        Self { tracks }
    }

    /// What each pixel of `window` shows on `track`, from left to right. A pixel with no span is `None`.
    pub fn pixels(&self, track: u16, window: Window) -> Vec<Option<Pixel>> {
        let track = &self.tracks[usize::from(track)];
        let mut count = track.count_before(window.start);
        let (mut covered, mut is_going) = track.covered(count, window.start);
        let per_tick = 1.0 / window.ticks_per_pixel();
        let pixel = move |edge| {
            let (first, covered_before) = (count - usize::from(is_going), covered);
            count += gallop(&track.starts[count..], |&start| f64::from(start) < edge);
            (covered, is_going) = track.covered(count, edge);
            let coverage = ((covered - covered_before) * per_tick).min(1.0) as f32;
            (first < count && coverage > 0.0)
                .then(|| Pixel { span: track.ids[first.midpoint(count - 1)], coverage })
        };
        window.right_edges().map(pixel).collect()
    }

    /// The indexed spans of `track` that overlap the ticks from `start` to `end`, in order of start.
    pub fn spans(&self, track: u16, start: f64, end: f64) -> &[SpanId] {
        let track = &self.tracks[usize::from(track)];
        let before = track.count_before(start);
        &track.ids[before - usize::from(track.covered(before, start).1)..track.count_before(end.max(start))]
    }
}

/// `partition_point` for an answer that is expected near the start.
fn gallop<T>(items: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    let mut reach = 1;
    while items.get(reach - 1).is_some_and(&is_before) {
        reach *= 2;
    }
    reach / 2 + items[reach / 2..(reach - 1).min(items.len())].partition_point(is_before)
}

/// A counter's running integral, kept at every few samples, for finding its mean over any range quickly.
#[derive(Debug)]
pub struct CounterIndex {
    integrals: Vec<f64>,
    /// The counter's highest value over the whole trace, and at least 0.
    pub peak: f32,
}

const SAMPLES_PER_INTEGRAL: usize = 16;

fn area(samples: &[(u32, f32)]) -> f64 {
    samples.windows(2).map(|pair| f64::from(pair[1].0 - pair[0].0) * f64::from(pair[0].1)).sum()
}

impl CounterIndex {
    /// Indexes `counter`. The index holds only for as long as the counter is unchanged.
    pub fn new(counter: &Counter) -> Self {
        let samples = &counter.samples;
        let mut integrals = vec![0.0];
        for end in (SAMPLES_PER_INTEGRAL..samples.len()).step_by(SAMPLES_PER_INTEGRAL) {
            integrals.push(integrals[integrals.len() - 1] + area(&samples[end - SAMPLES_PER_INTEGRAL..=end]));
        }
        Self { integrals, peak: samples.iter().fold(0.0, |peak, sample| sample.1.max(peak)) }
    }

    /// The counter's mean under each pixel of `window`, from left to right. `counter` must be the one that
    /// was indexed.
    pub fn means(&self, counter: &Counter, window: Window) -> Vec<f32> {
        let mut count = 0;
        let mut integral_to = move |time: f64| {
            count += gallop(&counter.samples[count..], |sample| f64::from(sample.0) < time);
            let Some(last) = count.checked_sub(1) else { return 0.0 };
            let (block, (since, value)) = (last / SAMPLES_PER_INTEGRAL, counter.samples[last]);
            let in_block = area(&counter.samples[block * SAMPLES_PER_INTEGRAL..=last]);
            self.integrals[block] + in_block + (time - f64::from(since)) * f64::from(value)
        };
        let mut before = integral_to(window.start);
        let mean = move |edge| {
            let earlier = std::mem::replace(&mut before, integral_to(edge));
            ((before - earlier) / window.ticks_per_pixel()) as f32
        };
        window.right_edges().map(mean).collect()
    }
}
