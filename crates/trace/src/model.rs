//! The trace itself. Times are whole ticks; the [`Timebase`] says what a tick is.

use std::ops::Range;

use cyclelab_source::words::{count, grouped, rounded};
use cyclelab_source::{OriginId, Place, SourceMap};
use serde::{Deserialize, Serialize};

/// Recording and importing stop at this many spans, and leave a notice.
pub const MAX_SPANS: usize = 4_000_000;

/// An index into [`Trace::spans`].
pub type SpanId = u32;

/// A run on a timeline: which operations ran on which tracks and when, with its counters and source places.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// What one tick stands for.
    pub timebase: Timebase,
    /// The length of the trace in ticks.
    pub duration: u32,
    /// The names of the groups. A group is a set of like tracks, such as one engine's slots.
    pub groups: Vec<String>,
    /// The rows of the timeline, in order of group, so that those of one group are adjacent.
    pub tracks: Vec<Track>,
    /// The kinds of operation, which [`Span::kind`] indexes.
    pub kinds: Vec<Kind>,
    /// The operations that ran, in order of start. Those on one track never overlap.
    pub spans: Vec<Span>,
    /// The quantities that vary over the run.
    pub counters: Vec<Counter>,
    /// The points in time that the run marks.
    pub moments: Vec<Moment>,
    /// Which spans use the results of which. This is not serialised: a viewer needs the dependences of one
    /// span at a time, and gets them in a [`crate::Detail`].
    #[serde(skip)]
    pub dependences: Dependences,
    /// The source places that [`Span::origin`] refers to.
    pub source_map: SourceMap,
    /// Why the trace is not the whole run, if it is not.
    pub notice: Option<String>,
    /// The length of the whole run in ticks, if the trace is a sample of it. Bounds and advice are of the whole.
    pub whole_duration: Option<u64>,
    /// The kinds whose spans say why a track is waiting, and are not work, as indices into [`Self::kinds`].
    pub stall_kinds: Vec<u16>,
}

/// The unit of a trace's times, which are counted in whole ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Timebase {
    /// A tick is one clock cycle.
    #[default]
    Cycles,
    /// A tick is this many nanoseconds.
    Nanoseconds(f64),
    /// A tick is this many nanoseconds of a timing model. Its times are always written in microseconds.
    Modelled(f64),
}

/// A row of the timeline, which runs one span at a time: a slot of an engine, a queue or a thread.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Track {
    /// The row's label.
    pub name: String,
    /// The group that the track is in, as an index into [`Trace::groups`].
    pub group: u16,
}

/// What a span does, such as `multiply_add` on the `valu` engine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kind {
    /// The operation's name.
    pub name: String,
    /// The group that runs it, as an index into [`Trace::groups`].
    pub group: u16,
}

/// One operation, running on one track for an unbroken stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The tick in which the span begins.
    pub start: u32,
    /// The span's length in ticks, which is at least 1.
    pub duration: u32,
    /// Where the span runs, as an index into [`Trace::tracks`].
    pub track: u16,
    /// What the span does, as an index into [`Trace::kinds`].
    pub kind: u16,
    /// Where the operation was written, as an id in [`Trace::source_map`].
    pub origin: OriginId,
}

const _: () = assert!(size_of::<Span>() == 16);

/// A quantity that varies over a run. It is a step function, which is 0 before its first sample.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counter {
    /// What is counted, followed by a comma and its unit if it needs one: `DMA throughput, GB/s`.
    pub name: String,
    /// Each tick at which the value changes, with the new value, in order of time.
    pub samples: Vec<(u32, f32)>,
}

/// A point in time that the run itself marks, such as a pause or a fault. A debugger stops at each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// When it happens, in ticks.
    pub time: u32,
    /// The text that is shown for it.
    pub label: String,
}

/// For each span, the earlier spans whose results it uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dependences {
    ends: Vec<u32>,
    producers: Vec<SpanId>,
}

impl Timebase {
    /// The length of a tick in nanoseconds. It is `None` if ticks are cycles.
    pub fn nanoseconds(self) -> Option<f64> {
        match self {
            Self::Cycles => None,
            Self::Nanoseconds(per_tick) | Self::Modelled(per_tick) => Some(per_tick),
        }
    }

    /// Writes a time for a ruler: `1,200` or `1.2 µs`.
    pub fn instant(self, ticks: f64) -> String {
        let Some(per_tick) = self.nanoseconds() else { return grouped(ticks.round() as u64) };
        let nanoseconds = (ticks * per_tick).round();
        let (digits, unit) = match nanoseconds {
            _ if matches!(self, Self::Modelled(_)) => (3, "µs"),
            1e9.. => (9, "s"),
            1e6.. => (6, "ms"),
            1e3.. => (3, "µs"),
            _ => (0, "ns"),
        };
        format!("{} {unit}", rounded(nanoseconds / 10u64.pow(digits) as f64, digits))
    }

    /// Writes a length of time with its unit: `1,200 cycles` or `1.2 µs`.
    pub fn length(self, ticks: f64) -> String {
        match self {
            Self::Cycles => count(ticks.round() as u64, "cycle"),
            Self::Nanoseconds(_) | Self::Modelled(_) => self.amount(ticks),
        }
    }

    /// Writes a length of time for a table: `1,200`, or `1.234 µs` to four figures.
    pub fn amount(self, ticks: f64) -> String {
        let Some(per_tick) = self.nanoseconds() else { return self.instant(ticks) };
        let digits = ((ticks * per_tick) as u64).checked_ilog10().unwrap_or(0);
        let unit = 10u64.pow(digits.saturating_sub(3)) as f64 / per_tick;
        self.instant((ticks / unit).round() * unit)
    }

    /// Writes a time for a sentence: `cycle 1,200` or `1.2 µs`.
    pub fn moment(self, ticks: u32) -> String {
        let prefix = if self == Self::Cycles { "cycle " } else { "" };
        format!("{prefix}{}", self.instant(ticks.into()))
    }
}

impl Span {
    /// The first tick after the span.
    pub fn end(&self) -> u32 {
        self.start + self.duration
    }

    /// The ticks in which the span runs.
    pub fn time(&self) -> Range<u32> {
        self.start..self.end()
    }
}

/// How many ticks two ranges of time have in common.
pub fn overlap(first: &Range<u32>, second: &Range<u32>) -> u32 {
    first.end.min(second.end).saturating_sub(first.start.max(second.start))
}

impl Counter {
    /// What is counted, and its unit. The unit is empty if the name needs none.
    pub fn title_and_unit(&self) -> (&str, &str) {
        self.name.rsplit_once(", ").unwrap_or((&self.name, ""))
    }

    /// Sets the value from `time` on. Times must not go back.
    pub fn set(&mut self, time: u32, value: f32) {
        self.samples.pop_if(|last| last.0 == time);
        if self.samples.last().map_or(0.0, |last| last.1) != value {
            self.samples.push((time, value));
        }
    }

    /// The value during the tick `time`.
    pub fn value_at(&self, time: u32) -> f32 {
        self.samples[..self.samples.partition_point(|sample| sample.0 <= time)]
            .last()
            .map_or(0.0, |last| last.1)
    }
}

impl Dependences {
    /// Records the producers of the next span. Repeats are dropped.
    pub fn push(&mut self, producers: impl IntoIterator<Item = SpanId>) {
        let start = self.producers.len();
        for producer in producers {
            if !self.producers[start..].contains(&producer) {
                self.producers.push(producer);
            }
        }
        self.ends.push(self.producers.len() as u32);
    }

    /// The earlier spans whose results `span` uses. Empty if none were recorded.
    pub fn producers(&self, span: SpanId) -> &[SpanId] {
        let Some(&end) = self.ends.get(span as usize) else { return &[] };
        let start = span.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.producers[start as usize..end as usize]
    }

    /// The later spans that use the result of `span`, in ascending order. It scans every later span.
    pub fn consumers(&self, span: SpanId) -> impl Iterator<Item = SpanId> {
        (span + 1..self.ends.len() as SpanId).filter(move |&later| self.producers(later).contains(&span))
    }
}

impl Trace {
    /// The span with this id. It panics if there is none.
    pub fn span(&self, id: SpanId) -> &Span {
        &self.spans[id as usize]
    }

    /// The length of the whole run in ticks, of which the trace may be only a sample.
    pub fn run_duration(&self) -> u64 {
        self.whole_duration.unwrap_or(self.duration.into())
    }

    /// Whether a span says why its track is waiting, and is not work.
    pub fn is_stall(&self, span: &Span) -> bool {
        self.stall_kinds.contains(&span.kind)
    }

    /// The ids of all the spans, which are in order of start.
    pub fn span_ids(&self) -> Range<SpanId> {
        0..self.spans.len() as SpanId
    }

    /// The first span that starts at `time` or later. If none does, it is one past the last id.
    pub fn first_span_from(&self, time: u32) -> SpanId {
        self.spans.partition_point(|span| span.start < time) as SpanId
    }

    /// What the span with this id does.
    pub fn kind(&self, id: SpanId) -> &Kind {
        &self.kinds[usize::from(self.span(id).kind)]
    }

    /// Where a span's operation was written, then each call that led there. Empty if that is unknown.
    pub fn places(&self, id: SpanId) -> Vec<Place> {
        self.source_map.places(self.span(id).origin)
    }

    /// The tracks of a group, as indices into [`Self::tracks`].
    pub fn tracks_of(&self, group: u16) -> Range<u16> {
        let first_from = |group| self.tracks.partition_point(|track| track.group < group) as u16;
        first_from(group)..first_from(group + 1)
    }

    /// The spans that came from any of `lines`, directly or through a call there.
    pub fn spans_from(&self, lines: &[Place]) -> impl DoubleEndedIterator<Item = SpanId> + use<'_> {
        let map = &self.source_map;
        let is_wanted = |file: u16, line| {
            lines.iter().any(|place| place.line == line && place.file == map.files[usize::from(file)])
        };
        let wanted: Vec<_> =
            map.ids().map(|id| map.chain(id).any(|origin| is_wanted(origin.file, origin.line))).collect();
        self.span_ids().filter(move |&id| wanted[self.span(id).origin.index()])
    }

    /// The stretches of time in which any of `spans` runs. They must be in ascending order. Stretches that
    /// nearly touch are joined, so there are never more than a few hundred.
    pub fn stretches(&self, spans: &[SpanId]) -> Vec<Range<u32>> {
        let mut stretches = Vec::<Range<u32>>::new();
        for span in spans.iter().map(|&id| self.span(id)) {
            match stretches.last_mut() {
                Some(last) if span.start <= last.end + self.duration / 256 => {
                    last.end = last.end.max(span.end());
                }
                _ => stretches.push(span.start..span.end()),
            }
        }
        stretches
    }

    /// The longest chain of dependences: its length in ticks, and its spans in order.
    pub fn critical_path(&self) -> (u64, Vec<SpanId>) {
        let mut finishes = Vec::<u32>::with_capacity(self.spans.len());
        let latest = |finishes: &[u32], id| {
            self.dependences.producers(id).iter().copied().max_by_key(|&id| finishes[id as usize])
        };
        for id in self.span_ids() {
            let ready = latest(&finishes, id).map_or(0, |producer| finishes[producer as usize]);
            finishes.push(ready.saturating_add(self.span(id).duration));
        }
        let last = self.span_ids().max_by_key(|&id| finishes[id as usize]);
        let mut path: Vec<_> = std::iter::successors(last, |&id| latest(&finishes, id)).collect();
        path.reverse();
        (last.map_or(0, |id| finishes[id as usize].into()), path)
    }

    /// A copy with no dependences, for a viewer, which gets those of one span at a time in a
    /// [`crate::Detail`].
    pub fn without_dependences(&self) -> Self {
        Self { dependences: Dependences::default(), ..self.clone() }
    }

    /// Frees the spare capacity that the spans, dependences and counters gained while they were recorded.
    pub fn shrink_to_fit(&mut self) {
        self.spans.shrink_to_fit();
        self.dependences.ends.shrink_to_fit();
        self.dependences.producers.shrink_to_fit();
        self.counters.iter_mut().for_each(|counter| counter.samples.shrink_to_fit());
    }
}
