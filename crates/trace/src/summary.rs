//! Totals over a range of time: use of each group, the mix of operations, and the cost of each line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use cyclelab_source::{OriginId, Place, SharedSort};
use serde::{Deserialize, Serialize};

use crate::{CounterIndex, Span, Timebase, Trace, Window};

/// The totals of a trace over a range of time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// What one tick stands for.
    pub timebase: Timebase,
    /// The ticks that are summarised, cut to the trace's length.
    pub range: Range<u32>,
    /// The length of the whole run in ticks, if the trace is a sample of it.
    pub whole_duration: Option<u64>,
    /// How busy each group was, in the order of [`Trace::groups`].
    pub groups: Vec<GroupUse>,
    /// How often each kind of operation ran: the commonest first, or in a trace of measured time the longest.
    /// Stalls, and kinds that did not run, are left out. The groups of a sample are alike, as a multiprocessor's
    /// schedulers are, so theirs are added up.
    pub kinds: Vec<KindUse>,
    /// The cost of each source line that ran, with its stalls, the costliest first.
    pub lines: Vec<LineCost>,
    /// The name and cost of each labelled region that ran, in the source map's order.
    pub regions: Vec<(String, Cost)>,
    /// The mean and peak of each counter, in the order of [`Trace::counters`].
    pub counters: Vec<CounterSummary>,
}

/// A group's ticks in use, and the ticks that there were.
///
/// In a trace of cycles, tracks are slots, and each adds to the capacity. In a trace of time they are queues
/// or threads, whose number says nothing of it, so a group is in use while any of them is. So it is in a
/// trace with stalls, whose tracks take turns. A stall is never use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupUse {
    /// The group's name, such as that of an engine.
    pub name: String,
    /// The ticks in which the group was in use. Where tracks are slots, it is the sum over them.
    pub busy: u64,
    /// The ticks that were available, and so the most that `busy` can be.
    pub capacity: u64,
}

/// How often one kind of operation ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KindUse {
    /// The operation's name.
    pub name: String,
    /// The group that ran it, as an index into [`Summary::groups`].
    pub group: u16,
    /// How many of its spans overlap the summary's range.
    pub count: u64,
    /// The time that those spans take within the range, added up.
    pub ticks: u64,
}

/// The part of a run's time that some spans account for. Each tick is shared equally among the spans that run
/// in it, so that costs add up to the time in which anything ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// The spans' share of the time, in ticks.
    pub ticks: f64,
    /// How many spans there are.
    pub spans: u64,
}

/// The cost of one line of source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    /// The whole line, with no columns.
    pub place: Place,
    /// The cost of the line's own spans, and of those from whatever it calls.
    pub cost: Cost,
}

/// A counter's mean and peak over a summary's range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CounterSummary {
    /// The counter's name.
    pub name: String,
    /// The mean value, weighted by time.
    pub mean: f32,
    /// The highest value.
    pub peak: f32,
}

impl GroupUse {
    /// The share of its capacity that the group used, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.busy as f64 / self.capacity.max(1) as f64
    }
}

impl Cost {
    pub(crate) fn add(&mut self, other: Self) {
        self.ticks += other.ticks;
        self.spans += other.spans;
    }
}

impl Summary {
    /// Summarises the ticks in `range`, which is cut to the trace's length. A span that crosses an end of the
    /// range counts only its time inside.
    pub fn new(trace: &Trace, range: Range<u32>) -> Self {
        let end = range.end.min(trace.duration);
        let range = range.start.min(end)..end;
        let clipped = || {
            let overlapping = trace.spans[..trace.first_span_from(range.end) as usize].iter();
            overlapping.filter(|span| span.end() > range.start).map(|span| {
                let start = span.start.max(range.start);
                Span { start, duration: span.end().min(range.end) - start, ..*span }
            })
        };

        let has_slots = trace.timebase == Timebase::Cycles && trace.stall_kinds.is_empty();
        let group = |(group, name): (u16, &String)| {
            let slots = if has_slots { trace.tracks_of(group).len() } else { 1 };
            GroupUse { name: name.clone(), busy: 0, capacity: slots as u64 * range.len() as u64 }
        };
        let mut groups: Vec<_> = (0..).zip(&trace.groups).map(group).collect();
        let mut counts = vec![(0, 0); trace.kinds.len()];
        let mut busy_until = vec![0; groups.len()];
        for span in clipped().filter(|span| !trace.is_stall(span)) {
            let group = usize::from(trace.tracks[usize::from(span.track)].group);
            let start = if has_slots { span.start } else { span.start.max(busy_until[group]) };
            groups[group].busy += u64::from(span.end().saturating_sub(start));
            busy_until[group] = busy_until[group].max(span.end());
            let (count, ticks) = &mut counts[usize::from(span.kind)];
            *count += 1;
            *ticks += u64::from(span.duration);
        }
        let mut kinds: Vec<_> = (trace.kinds.iter().zip(counts).filter(|(_, (count, _))| *count > 0))
            .map(|(kind, (count, ticks))| KindUse {
                name: kind.name.clone(),
                group: kind.group,
                count,
                ticks,
            })
            .collect();
        if trace.whole_duration.is_some() {
            kinds = added_up_by_name(kinds);
        }
        let is_measured = matches!(trace.timebase, Timebase::Nanoseconds(_));
        kinds.shared_sort_by_key(|kind| Reverse(if is_measured { kind.ticks } else { kind.count }));

        let (lines, regions) = roll_up(
            trace,
            &shared_costs(&mut clipped(), trace.source_map.id_count(), &mut |span| span.origin.index()),
        );
        let counters = summarise_counters(trace, &range);
        Self {
            timebase: trace.timebase,
            range,
            whole_duration: trace.whole_duration,
            groups,
            kinds,
            lines,
            regions,
            counters,
        }
    }

    /// What to call one of its kinds: the name, after its group's unless the groups have been added up.
    pub fn title_of(&self, kind: &KindUse) -> String {
        match self.whole_duration {
            Some(_) => kind.name.clone(),
            None => format!("{} {}", self.groups[usize::from(kind.group)].name, kind.name),
        }
    }

    /// How many spans overlap the range.
    pub fn span_count(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.count).sum()
    }
}

/// Adds up the kinds that have one name, and puts each sum in the first group.
fn added_up_by_name(kinds: Vec<KindUse>) -> Vec<KindUse> {
    let mut sums: Vec<KindUse> = Vec::new();
    for kind in kinds {
        match sums.iter_mut().find(|sum| sum.name == kind.name) {
            Some(sum) => {
                sum.count += kind.count;
                sum.ticks += kind.ticks;
            }
            None => sums.push(KindUse { group: 0, ..kind }),
        }
    }
    sums
}

/// The cost of the spans in each of `count` accounts. `account_of` is asked of each span in turn, and says which it is in.
///
/// It sweeps through time with a clock that runs at 1/n while n spans do. A span costs what that clock gains
/// between its start and its end.
pub(crate) fn shared_costs(
    spans: &mut dyn Iterator<Item = Span>,
    count: usize,
    account_of: &mut dyn FnMut(&Span) -> usize,
) -> Vec<Cost> {
    let mut costs = vec![Cost::default(); count];
    let mut running = BinaryHeap::<Reverse<(u32, usize)>>::new();
    let (mut now, mut clock) = (0, 0.0);
    loop {
        let span = spans.next();
        let start = span.map_or(u32::MAX, |span| span.start);
        while let Some(&Reverse((end, account))) = running.peek().filter(|next| next.0.0 <= start) {
            clock += f64::from(end - now) / running.len() as f64;
            now = end;
            costs[account].ticks += clock;
            running.pop();
        }
        let Some(span) = span else { break };
        if !running.is_empty() {
            clock += f64::from(start - now) / running.len() as f64;
        }
        now = start;
        let account = account_of(&span);
        costs[account].add(Cost { ticks: -clock, spans: 1 });
        running.push(Reverse((span.end(), account)));
    }
    costs
}

fn roll_up(trace: &Trace, costs: &[Cost]) -> (Vec<LineCost>, Vec<(String, Cost)>) {
    let map = &trace.source_map;
    let mut lines = BTreeMap::<(u16, u32), Cost>::new();
    let mut regions: Vec<_> = map.regions.iter().map(|name| (name.clone(), Cost::default())).collect();
    for (id, &cost) in map.ids().zip(costs).filter(|(id, cost)| *id != OriginId::UNKNOWN && cost.spans > 0) {
        // A recursive call meets one line several times, but pays for it once.
        let chain = || map.chain(id).map(|origin| (origin.file, origin.line));
        for (_, line) in
            chain().enumerate().filter(|&(depth, line)| chain().take(depth).all(|inner| inner != line))
        {
            lines.entry(line).or_default().add(cost);
        }
        if let Some(region) = map.get(id).and_then(|origin| origin.region) {
            regions[usize::from(region)].1.add(cost);
        }
    }
    let line_cost =
        |((file, line), cost)| LineCost { place: Place::line(&map.files[usize::from(file)], line), cost };
    let mut lines: Vec<_> = lines.into_iter().map(line_cost).collect();
    lines.shared_sort_by(|a, b| b.cost.ticks.total_cmp(&a.cost.ticks));
    regions.retain(|(_, cost)| cost.spans > 0);
    (lines, regions)
}

fn summarise_counters(trace: &Trace, range: &Range<u32>) -> Vec<CounterSummary> {
    let window = Window { start: range.start.into(), end: range.end.max(range.start + 1).into(), pixels: 1 };
    let summarise = |counter: &crate::Counter| {
        let inside = counter.samples.iter().filter(|sample| range.contains(&sample.0));
        CounterSummary {
            name: counter.name.clone(),
            mean: CounterIndex::new(counter).means(counter, window)[0],
            peak: inside.fold(counter.value_at(range.start), |peak, sample| peak.max(sample.1)),
        }
    };
    trace.counters.iter().map(summarise).collect()
}
