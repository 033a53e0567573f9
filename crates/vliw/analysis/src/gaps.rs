//! Why slots are empty. For each operation it finds how much earlier it could have run with everything
//! else left in place; an empty slot is explained by the later operation that comes closest to it.

use cyclelab_source::words::grouped;
use cyclelab_trace::{Gap, GapCause, GapTotals, SpanId, Trace};
use cyclelab_vliw::{Engine, Op};

use crate::record::{Recording, core_and_engine, group_of};
use crate::replay::{Location, Run};

/// The first cycle that one constraint allows, and the operation and word behind it.
#[derive(Clone, Copy, Default)]
struct Limit {
    cycle: u32,
    span: SpanId,
    location: Location,
}

impl Limit {
    fn or_later(self, other: Self) -> Self {
        if other.cycle > self.cycle { other } else { self }
    }
}

#[derive(Clone, Copy)]
struct Slack {
    span: SpanId,
    group: u16,
    cycle: u32,
    inputs: Limit,
    reuse: Limit,
    branch: Limit,
}

impl Slack {
    /// What keeps the operation from running in the earlier cycle `cycle`.
    fn obstacle(&self, cycle: u32) -> (GapCause, Limit) {
        let limits = [
            (GapCause::Branch, self.branch),
            (GapCause::Waiting, self.inputs),
            (GapCause::Reuse, self.reuse),
        ];
        let first = limits.into_iter().find(|(_, limit)| limit.cycle > cycle);
        first.unwrap_or((GapCause::CouldMove, Limit::default()))
    }
}

fn latest(limits: &[Limit], locations: impl Iterator<Item = Location>) -> Limit {
    locations.map(|location| limits[location as usize]).fold(Limit::default(), Limit::or_later)
}

fn for_each_slack(run: &Run, mut visit: impl FnMut(Slack)) {
    // For each word: when its value is ready to read, and when it may be overwritten.
    let mut readable = vec![Limit::default(); run.location_count()];
    let mut writable = readable.clone();
    // Two of the operations in the current bundle that touch it.
    let mut users = vec![(None::<SpanId>, None::<SpanId>); run.location_count()];
    let mut branches = vec![Limit::default(); run.config().cores as usize];
    run.replay(|effects| {
        let (cycle, branch) = (effects.cycle, &mut branches[effects.core as usize]);
        // An operation's own read never holds its write back, but a neighbour's read or write does.
        for operation in &effects.operations {
            for location in effects.reads(operation).chain(effects.writes(operation)) {
                let (first, second) = &mut users[location as usize];
                if first.is_none_or(|first| first < effects.operations[0].span) {
                    (*first, *second) = (Some(operation.span), None);
                } else if *first != Some(operation.span) {
                    *second = Some(operation.span);
                }
            }
        }
        for operation in &effects.operations {
            // These mean something by where they stand, so they are never offered to fill a slot.
            if operation.slot.op.is_branch() || matches!(operation.slot.op, Op::Pause | Op::TraceWrite) {
                continue;
            }
            let by_neighbour = effects.writes(operation).find_map(|location| {
                let (first, second) = users[location as usize];
                let span = first.filter(|&first| first != operation.span).or(second)?;
                Some(Limit { cycle, span, location })
            });
            visit(Slack {
                span: operation.span,
                group: group_of(effects.core, operation.slot.engine()),
                cycle,
                inputs: latest(&readable, effects.reads(operation)),
                reuse: by_neighbour.unwrap_or_else(|| latest(&writable, effects.writes(operation))),
                branch: *branch,
            });
        }
        for operation in &effects.operations {
            let span = operation.span;
            // Reads come before writes, so a word may be overwritten in the cycle of its last read.
            effects
                .reads(operation)
                .for_each(|location| writable[location as usize] = Limit { cycle, span, location });
            if operation.slot.op.is_branch() {
                *branch = Limit { cycle: cycle + 1, span, location: 0 };
            }
        }
        for operation in &effects.operations {
            for location in effects.writes(operation) {
                readable[location as usize] = Limit { cycle: cycle + 1, span: operation.span, location };
                writable[location as usize] = readable[location as usize];
            }
        }
    });
}

pub(crate) fn explain(run: &Run, recording: &Recording, core: u32, engine: Engine, cycle: u32) -> Gap {
    let mut closest = None::<(GapCause, Limit, Slack)>;
    for_each_slack(run, |slack| {
        if slack.group == group_of(core, engine) && slack.cycle > cycle {
            let (cause, limit) = slack.obstacle(cycle);
            // Among those that wait for a value, the one whose value comes soonest; else the nearest.
            let rank =
                |cause, limit: Limit| (cause, if cause == GapCause::Waiting { limit.cycle } else { 0 });
            if closest.is_none_or(|(best, best_limit, _)| rank(cause, limit) < rank(best, best_limit)) {
                closest = Some((cause, limit, slack));
            }
        }
    });
    let Some((cause, limit, slack)) = closest else {
        let explanation =
            format!("No {engine} operation that could move runs after cycle {}.", grouped(cycle));
        return Gap { cause: GapCause::NothingLeft, explanation, candidate: None, blocker: None };
    };
    let mention = |span: SpanId| {
        let slot = run.program().describe(recording.slots[span as usize]);
        format!("`{slot}` in cycle {}", grouped(recording.trace.span(span).start))
    };
    let (candidate, blocker, word) = (mention(slack.span), mention(limit.span), run.describe(limit.location));
    let explanation = match cause {
        GapCause::CouldMove => {
            format!("{candidate} already has its inputs here, and what it writes is free.")
        }
        GapCause::Reuse => format!(
            "{candidate} already has its inputs here, but it writes {word}, which is in use until {blocker}. With a word of its own it could move."
        ),
        GapCause::Waiting => format!(
            "The first {engine} operation to become ready is {candidate}. It waits for {word}, which comes from {blocker}."
        ),
        _ => format!(
            "The next {engine} operation is {candidate}, beyond {blocker}. Unrolling the loop would let it move."
        ),
    };
    let blocker = (cause != GapCause::CouldMove).then_some(limit.span);
    Gap { cause, explanation, candidate: Some(slack.span), blocker }
}

/// Every empty slot of the run, counted under the cause that [`explain`] gives it.
pub(crate) fn totals(run: &Run, trace: &Trace) -> Vec<GapTotals> {
    // For each group, each cycle that has operations, with the first cycle from which one of them
    // has no worse obstacle than each cause in turn.
    let mut cycles = vec![Vec::<(u32, [u32; 4])>::new(); trace.groups.len()];
    for_each_slack(run, |slack| {
        let waiting = slack.branch.cycle;
        let reuse = waiting.max(slack.inputs.cycle);
        let from = [reuse.max(slack.reuse.cycle), reuse, waiting, 0];
        match cycles[usize::from(slack.group)].last_mut().filter(|last| last.0 == slack.cycle) {
            Some((_, earliest)) => *earliest = std::array::from_fn(|cause| earliest[cause].min(from[cause])),
            None => cycles[usize::from(slack.group)].push((slack.cycle, from)),
        }
    });
    let total = |(group, mut cycles): (u16, Vec<(u32, [u32; 4])>)| {
        let slots = run.config().slot_limit(core_and_engine(group).1);
        let tracks = trace.tracks_of(group);
        let mut spans = trace.spans.iter().rev().filter(|span| tracks.contains(&span.track)).peekable();
        let (mut by_cause, mut earliest) = ([0; GapCause::ALL.len()], [u32::MAX; 4]);
        for cycle in (0..trace.duration).rev() {
            let used = std::iter::from_fn(|| spans.next_if(|span| span.start == cycle)).count();
            let cause = earliest.iter().position(|&from| from <= cycle);
            by_cause[cause.unwrap_or(GapCause::NothingLeft as usize)] += u64::from(slots) - used as u64;
            if let Some((_, from)) = cycles.pop_if(|last| last.0 == cycle) {
                earliest = std::array::from_fn(|cause| earliest[cause].min(from[cause]));
            }
        }
        GapTotals { group, by_cause }
    };
    (0..).zip(cycles).map(total).collect()
}
