//! Lays events out as a trace: picks a timebase, groups threads, and stacks slices that overlap.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::{excerpt, grouped};
use rustc_hash::FxHashMap;

use super::events::{CounterKey, Events, Instant, Thread};
use crate::{Counter, Kind, Moment, Span, Timebase, Trace, Track};

const MAX_TRACKS: usize = 4096;
const MAX_COUNTERS: usize = 64;
const MAX_MOMENTS: usize = 1000;

impl Events<'_> {
    /// Lays the events out as a trace, and gives with it the [`offset`](super::Slice::offset) of each span's
    /// event. It fails if that needs more than 4,096 rows. `file` is the file's name, for that message.
    pub fn lay_out(self, file: &str) -> Result<(Trace, Vec<u32>), Box<Diagnostic>> {
        assemble(self).map_err(|message| Diagnostic::error("limit", format!("{file}: {message}")).into())
    }
}

fn assemble(mut events: Events) -> Result<(Trace, Vec<u32>), String> {
    let too_many = || format!("this trace needs more than {} rows, which is the limit", grouped(MAX_TRACKS));
    if events.threads.len() > MAX_TRACKS {
        return Err(too_many());
    }
    let clock = Clock::fit(&events);
    let mut trace =
        Trace { timebase: clock.timebase, duration: clock.ticks(f64::INFINITY), ..Trace::default() };

    let group_names: Vec<_> = events.threads.iter().map(|thread| group_name(&events, thread)).collect();
    let mut threads = Vec::new();
    for (thread, name) in std::mem::take(&mut events.threads).into_iter().zip(group_names) {
        let group = trace.groups.iter().position(|known| *known == name).unwrap_or_else(|| {
            trace.groups.push(name);
            trace.groups.len() - 1
        });
        threads.push((group as u16, thread));
    }
    threads.sort_by_key(|(group, _)| *group);

    let mut kinds = FxHashMap::default();
    let mut spans = Vec::new();
    for (group, thread) in &mut threads {
        let (group, first_track) = (*group, trace.tracks.len());
        let name = excerpt(thread.name.as_ref().unwrap_or(&format!("thread {}", thread.id)));
        thread.slices.sort_unstable_by(|a, b| a.start.total_cmp(&b.start).then(b.end.total_cmp(&a.end)));
        // When each of the thread's rows is next free.
        let mut rows = vec![0];
        for slice in &thread.slices {
            let start = clock.ticks(slice.start);
            let end = clock.ticks(slice.end).max(start + 1);
            let row = rows.iter().position(|&free| free <= start).unwrap_or(rows.len());
            rows.resize(rows.len().max(row + 1), 0);
            rows[row] = end;
            if first_track + rows.len() > MAX_TRACKS {
                return Err(too_many());
            }
            // Kind ids are 16 bits; rarer names than fit share one kind in each group.
            let is_known = kinds.len() < usize::from(u16::MAX) - MAX_TRACKS
                || kinds.contains_key(&(group, &*slice.name));
            let kind = *kinds.entry((group, if is_known { &slice.name } else { "…" })).or_insert_with_key(
                |(_, name)| {
                    trace.kinds.push(Kind { name: excerpt(name), group });
                    trace.kinds.len() as u16 - 1
                },
            );
            let track = (first_track + row) as u16;
            spans.push((
                Span { start, duration: end - start, track, kind, origin: slice.origin },
                slice.offset,
            ));
            trace.duration = trace.duration.max(end);
        }
        let track =
            |row| Track { name: if row == 0 { name.clone() } else { format!("{name} · {row}") }, group };
        trace.tracks.extend((0..rows.len()).map(track));
    }
    spans.sort_unstable_by_key(|(span, _)| (span.start, span.track));
    let offsets;
    (trace.spans, offsets) = spans.into_iter().unzip();

    trace.source_map = std::mem::take(&mut events.source_map);

    let mut counters = named_counters(&mut events);
    for (shown, found, noun) in
        [(MAX_COUNTERS, counters.len(), "counters"), (MAX_MOMENTS, events.instants.len(), "instants")]
    {
        if found > shown {
            events.notices.push(format!(
                "Only {} of the {} {noun} are shown.",
                grouped(shown),
                grouped(found)
            ));
        }
    }
    trace.notice = (!events.notices.is_empty()).then(|| events.notices.join(" "));
    counters.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    for (name, mut samples) in counters.into_iter().take(MAX_COUNTERS) {
        let mut counter = Counter { name, samples: Vec::new() };
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.into_iter().for_each(|(time, value)| counter.set(clock.ticks(time), value));
        trace.counters.push(counter);
    }
    let moment = |instant: Instant| Moment { time: clock.ticks(instant.time), label: excerpt(&instant.name) };
    trace.moments = events.instants.into_iter().take(MAX_MOMENTS).map(moment).collect();
    trace.moments.sort_unstable_by_key(|moment| moment.time);
    Ok((trace, offsets))
}

/// Takes the counters, each with a name to show. Where processes have counters of one name, it names the process.
fn named_counters(events: &mut Events) -> Vec<(String, Vec<(f64, f32)>)> {
    let mut uses = FxHashMap::<String, usize>::default();
    events.counters.keys().for_each(|key| *uses.entry(key.name.clone()).or_default() += 1);
    let named = |(CounterKey { name, process }, samples)| {
        let owner = match events.process_names.get(&process) {
            _ if uses[&name] == 1 => String::new(),
            Some(owner) => format!("{} ({}): ", excerpt(owner), excerpt(&process)),
            None => format!("process {}: ", excerpt(&process)),
        };
        (owner + &excerpt(&name), samples)
    };
    std::mem::take(&mut events.counters).into_iter().map(named).collect()
}

/// Maps the file's microseconds to ticks.
struct Clock {
    timebase: Timebase,
    first: f64,
    last: f64,
    ticks_per_microsecond: f64,
}

impl Clock {
    fn fit(events: &Events) -> Self {
        const MAX_TICKS: f64 = (1u32 << 31) as f64;
        let slices = events
            .threads
            .iter()
            .flat_map(|thread| &thread.slices)
            .flat_map(|slice| [slice.start, slice.end]);
        let samples = events.counters.values().flatten().map(|sample| sample.0);
        let (mut first, mut last, mut is_whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        for time in slices.chain(samples).filter(|time| time.is_finite()) {
            (first, last, is_whole) = (first.min(time), last.max(time), is_whole && time.fract() == 0.0);
        }
        let counts_cycles = events.is_in_cycles || events.process_names.values().any(|name| name == "Core 0");
        if counts_cycles && is_whole && first >= 0.0 && last.max(events.duration) < MAX_TICKS {
            return Self {
                timebase: Timebase::Cycles,
                first: 0.0,
                last: last.max(events.duration),
                ticks_per_microsecond: 1.0,
            };
        }
        let (first, last) = if first <= last { (first, last) } else { (0.0, 0.0) };
        // A tick is a power of ten nanoseconds, so that a ruler's round ticks are round times too.
        let mut per_tick = 1.0;
        while (last - first) * 1000.0 / per_tick > MAX_TICKS {
            per_tick *= 10.0;
        }
        Self {
            timebase: Timebase::Nanoseconds(per_tick),
            first,
            last,
            ticks_per_microsecond: 1000.0 / per_tick,
        }
    }

    fn ticks(&self, microseconds: f64) -> u32 {
        ((microseconds.min(self.last) - self.first) * self.ticks_per_microsecond).round() as u32
    }
}

/// The name of a thread's group: its process's name, or the stem of its own where threads are numbered like
/// `alu-0`, `alu-1`, `flow-0`.
fn group_name(events: &Events, thread: &Thread) -> String {
    if let Some(group) = &thread.group {
        return excerpt(group);
    }
    let process = events
        .process_names
        .get(&thread.process)
        .cloned()
        .unwrap_or_else(|| format!("process {}", thread.process));
    let stem =
        thread.name.as_ref().and_then(|name| name.rsplit_once('-')).map(|(stem, _)| stem).filter(|stem| {
            let first = format!("{stem}-0");
            events
                .threads
                .iter()
                .any(|other| other.process == thread.process && other.name.as_ref() == Some(&first))
        });
    excerpt(&match stem {
        Some(stem) if process == "Core 0" => stem.to_owned(),
        Some(stem) => format!("{process} {stem}"),
        None => process,
    })
}
