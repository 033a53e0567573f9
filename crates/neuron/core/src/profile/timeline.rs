//! Lays a schedule out as a trace, with the rows that AWS's profiler has.

use std::ops::Range;

use cyclelab_source::words::grouped;
use cyclelab_source::{Origin, OriginId, Place};
use cyclelab_trace::{Advice, Counter, Kind, MAX_SPANS, Span, SpanId, Timebase, Trace, Track};
use rustc_hash::FxHashMap;

use super::{describe, totals};
use crate::lifetimes::NEVER;
use crate::program::{Memory, Program};
use crate::schedule::{Queue, Schedule, Step, StepId};
use crate::{Engine, PARTITIONS};

const MAX_PRODUCERS: usize = 8;
/// The most windows that a rate is taken over. They are 1 µs long, or longer if there would be more.
const MAX_WINDOWS: f64 = 100_000.0;

/// A stretch of modelled time, with a quantity that belongs to it.
type Amount = (Range<f64>, f64);

pub(super) struct Timeline {
    pub trace: Trace,
    /// The step of each span. A transfer has two: its trigger, and its data.
    pub steps: Vec<StepId>,
    spans: Vec<SpanId>,
    pub tick_ns: f64,
}

impl Timeline {
    pub fn new(program: &Program, schedule: &Schedule) -> Self {
        // A tick is 1 ns, or for a run of seconds, the power of ten that lets its times fit.
        let tick_ns = 10f64.powf((schedule.nanoseconds / 2e9).log10().ceil().max(0.0));
        let trace = Trace {
            timebase: Timebase::Modelled(tick_ns),
            groups: Engine::ALL.map(|engine| engine.name().to_owned()).into(),
            source_map: program.source_map.clone(),
            ..Trace::default()
        };
        let mut timeline =
            Self { trace, steps: Vec::new(), spans: vec![NEVER; schedule.steps.len()], tick_ns };
        timeline.add_spans(program, schedule);
        timeline.add_counters(program, schedule);
        timeline
    }

    pub fn ticks(&self, nanoseconds: f64) -> u32 {
        (nanoseconds / self.tick_ns).round() as u32
    }

    /// The ticks of a stretch of modelled time. There is at least one.
    pub fn tick_range(&self, time: &Range<f64>) -> Range<u32> {
        self.ticks(time.start)..self.ticks(time.end).max(self.ticks(time.start) + 1)
    }

    /// The span of a step's work, or `None` if it is hoisted or the trace stops before it.
    pub fn span_of(&self, step: StepId) -> Option<SpanId> {
        Some(self.spans[step as usize]).filter(|&span| span != NEVER)
    }

    /// The spans of the work of `steps`, in ascending order.
    pub fn spans_of(&self, steps: &[StepId]) -> Vec<SpanId> {
        let mut spans = Vec::from_iter(steps.iter().filter_map(|&step| self.span_of(step)));
        spans.sort_unstable();
        spans
    }

    /// A length of modelled time, in words.
    pub fn length(&self, nanoseconds: f64) -> String {
        self.trace.timebase.length(nanoseconds / self.tick_ns)
    }

    /// Advice about `steps` that would save so many nanoseconds, shown at the first of `places`.
    pub fn advice(&self, words: [&str; 3], saved: f64, steps: &[StepId], places: Vec<Place>) -> Advice {
        let [code, title, explanation] = words.map(str::to_owned);
        let (ticks, place) = (self.ticks(saved).into(), places.into_iter().next());
        let spans = self.spans_of(steps);
        let stretches = self.trace.stretches(&spans);
        Advice { teaser: None, code, title, explanation, ticks, place, stretches, spans }
    }

    /// Adds the trace's tracks. It gives the track of each queue of each core, and that of each core's triggers.
    fn add_tracks(&mut self, schedule: &Schedule) -> (Vec<u16>, Vec<u16>) {
        let has_spills = schedule.steps.iter().any(|step| step.cost.queue.is_for_spills());
        let (mut lanes, mut triggers) = (vec![0; schedule.cores * Queue::ALL.len()], Vec::new());
        for engine in Engine::ALL {
            for core in 0..schedule.cores {
                let tracks = &mut self.trace.tracks;
                let mut add = |name: &str| {
                    let name =
                        if schedule.cores > 1 { format!("core {core} {name}") } else { name.to_owned() };
                    tracks.push(Track { name, group: engine as u16 });
                    tracks.len() as u16 - 1
                };
                triggers.extend((engine == Engine::Sync).then(|| add("SyncE")));
                for queue in Queue::ALL.into_iter().filter(|queue| queue.engine() == engine) {
                    if has_spills || !queue.is_for_spills() {
                        lanes[core * Queue::ALL.len() + queue as usize] = add(queue.name());
                    }
                }
            }
        }
        (lanes, triggers)
    }

    fn add_spans(&mut self, program: &Program, schedule: &Schedule) {
        let (tracks, triggers) = self.add_tracks(schedule);
        let (mut spans, mut origins) = (Vec::with_capacity(schedule.steps.len()), FxHashMap::default());
        for (id, step) in (0..).zip(&schedule.steps).filter(|(_, step)| !step.is_hoisted()) {
            let origin = self.origin(program, schedule, step, &mut origins);
            let mut add = |track, name, time: Range<f64>| {
                let (start, kind) = (self.ticks(time.start), self.kind(name, track));
                spans.push((Span { start, duration: self.ticks(time.end) - start, track, kind, origin }, id));
            };
            add(tracks[step.cost.lane()], describe::kind(program, step), step.work.clone());
            if step.is_transfer() {
                add(triggers[usize::from(step.cost.core)], "trigger", step.trigger());
            }
        }
        // A row shows when its queue is at work. Where two spans overlap, the later one's start is hidden.
        spans.sort_by_key(|(span, _)| span.start);
        let mut ends = vec![0; self.trace.tracks.len()];
        for (span, _) in &mut spans {
            let (end, last) = (span.end(), &mut ends[usize::from(span.track)]);
            span.start = span.start.max(*last);
            span.duration = end.saturating_sub(span.start).max(1);
            *last = span.end();
        }
        spans.sort_by_key(|(span, _)| span.start);
        self.trace.duration = ends.into_iter().fold(self.ticks(schedule.nanoseconds), u32::max);
        if spans.len() > MAX_SPANS {
            spans.truncate(MAX_SPANS);
            self.trace.notice = Some(format!("The trace stops after {} instructions.", grouped(MAX_SPANS)));
        }

        let mut producers = Vec::new();
        (self.trace.spans, self.steps) = spans.into_iter().unzip();
        for (id, (span, &step)) in (0..).zip(self.trace.spans.iter().zip(&self.steps)) {
            let is_work = !triggers.contains(&span.track);
            schedule.graph.producers(step, MAX_PRODUCERS, &mut producers);
            let earlier = producers.iter().map(|&step| self.spans[step as usize]);
            self.trace.dependences.push(earlier.filter(|&earlier| earlier != NEVER && is_work));
            if is_work {
                self.spans[step as usize] = id;
            }
        }
    }

    fn kind(&mut self, name: &str, track: u16) -> u16 {
        let (kinds, group) = (&mut self.trace.kinds, self.trace.tracks[usize::from(track)].group);
        let known = kinds.iter().position(|kind| kind.group == group && kind.name == name);
        kinds.extend(known.is_none().then(|| Kind { name: name.to_owned(), group }));
        known.unwrap_or(kinds.len() - 1) as u16
    }

    /// The origin of a step's span. A transfer's region is its tensor in HBM, or the tile that it spills, so
    /// that the viewer can colour and total by tensor.
    fn origin(
        &mut self,
        program: &Program,
        schedule: &Schedule,
        step: &Step,
        known: &mut FxHashMap<(OriginId, u32), OriginId>,
    ) -> OriginId {
        let (own, map) = (program.origin(step.op), &mut self.trace.source_map);
        let spilled = schedule.spilled(step).map(|tile| tile.tensor);
        let in_hbm = || program.views(step.op).find(|view| !view.site.is_on_chip()).map(|view| view.tensor);
        let Some((tensor, &origin)) = spilled.or_else(in_hbm).zip(map.get(own)) else { return own };
        *known.entry((own, program.tensors[tensor as usize])).or_insert_with(|| {
            let region = Some(map.region_id(&program.site(tensor).name));
            map.add(Origin { region, ..origin })
        })
    }

    fn add_counters(&mut self, program: &Program, schedule: &Schedule) {
        let transfers = || schedule.steps.iter().filter(|step| step.is_transfer());
        let times = schedule.residency_times(program);
        let usage = |memory: Memory| {
            let all = schedule.residencies.iter().zip(&times);
            let own = all.filter(move |(tile, _)| program.site(tile.tensor).memory == memory);
            own.map(|(tile, (time, _))| {
                let bytes: usize = tile.extents.iter().map(ExactSizeIterator::len).sum();
                (time.clone(), (bytes * PARTITIONS as usize) as f64 / 1024.0)
            })
        };
        let matmuls = schedule.steps.iter().filter_map(|step| {
            let (flops, _) = totals::flops(program, step).filter(|&(_, is_matmul)| is_matmul)?;
            let percent = 100.0 * flops as f64 / schedule.target.peak_flops_per_ns() / schedule.cores as f64;
            Some((step.work.clone(), percent))
        });
        let moved = transfers().map(|step| (step.work.clone(), step.cost.bytes() as f64));
        self.trace.counters = vec![
            self.level("SBUF usage, KiB", usage(Memory::Sbuf)),
            self.level("PSUM usage, KiB", usage(Memory::Psum)),
            self.level("pending DMA count", transfers().map(|step| (step.start..step.done, 1.0))),
            self.rate("DMA throughput, GB/s", schedule, moved),
            self.rate("estimated MFU, %", schedule, matmuls),
        ];
        self.trace.counters.retain(|counter| !counter.samples.is_empty());
    }

    /// A counter of the sum of the amounts that are held at each time.
    fn level(&self, name: &str, held: impl Iterator<Item = Amount>) -> Counter {
        let mut changes: Vec<_> = held
            .filter(|(time, _)| time.start < time.end)
            .flat_map(|(time, amount)| [(self.ticks(time.start), amount), (self.ticks(time.end), -amount)])
            .collect();
        changes.sort_unstable_by_key(|change| change.0);
        let (mut counter, mut level) = (Counter { name: name.to_owned(), samples: Vec::new() }, 0.0);
        for (time, change) in changes {
            level += change;
            counter.set(time, level as f32);
        }
        counter
    }

    /// A counter of the amount per nanosecond, where each amount is spread evenly over its time.
    fn rate(&self, name: &str, schedule: &Schedule, amounts: impl Iterator<Item = Amount>) -> Counter {
        let window = (schedule.nanoseconds / MAX_WINDOWS).max(1000.0);
        let mut windows = vec![Window::default(); (schedule.nanoseconds / window) as usize + 2];
        for (time, amount) in amounts {
            let (start, end) = (time.start / window, time.end / window);
            let (first, last) = (start as usize, end as usize);
            if first == last {
                windows[first].partial += amount;
                continue;
            }
            let per_window = amount / (end - start);
            windows[first].partial += per_window * (1.0 - start.fract());
            windows[last].partial += per_window * end.fract();
            windows[first + 1].change_whole(1, per_window);
            windows[last].change_whole(-1, -per_window);
        }
        let mut counter = Counter { name: name.to_owned(), samples: Vec::new() };
        let (mut covering, mut whole) = (0, 0.0);
        for (index, own) in windows.into_iter().enumerate() {
            covering += own.count_change;
            // An idle window shows exactly 0, whatever rounding has left in the sum.
            whole = if covering == 0 { 0.0 } else { whole + own.amount_change };
            let time = self.ticks(index as f64 * window).min(self.trace.duration);
            counter.set(time, ((whole + own.partial) / window) as f32);
        }
        counter
    }
}

/// What one window of a rate gets. An amount may cover any number of windows whole, so it is noted only
/// where that starts and ends.
#[derive(Clone, Default)]
struct Window {
    /// The sum from the amounts that start or end in this window.
    partial: f64,
    /// How many more amounts cover this window whole than cover the one before.
    count_change: i32,
    /// How much more those amounts give this window than the one before.
    amount_change: f64,
}

impl Window {
    fn change_whole(&mut self, count: i32, amount: f64) {
        self.count_change += count;
        self.amount_change += amount;
    }
}
