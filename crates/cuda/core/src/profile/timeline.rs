//! Turns a replay into a trace: a row for each warp, with its instructions and the stalls between them.

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::{Kind, Span, SpanId, Timebase, Trace, Track};

use super::Profile;
use crate::chip::SCHEDULERS;
use crate::execute::{RecordedAccess, Route};
use crate::kernel::Op;
use crate::timing::{Issue, Model, Stall};

/// The most waves of blocks that are shown.
const SHOWN_WAVES: usize = 3;

/// A stall's name, and what it means.
pub(super) fn words_for(stall: Stall) -> (&'static str, &'static str) {
    match stall {
        Stall::Wait => ("wait", "The warp needs the result of its own recent arithmetic."),
        Stall::LongScoreboard => {
            ("long scoreboard", "The warp needs a value that is on its way from global or local memory.")
        }
        Stall::ShortScoreboard => (
            "short scoreboard",
            "The warp needs a value from shared memory, a shuffle or a special function.",
        ),
        Stall::Barrier => ("barrier wait", "The warp waits at `__syncthreads()` for the rest of its block."),
        Stall::Branch => ("branch resolving", "The warp is going back to the top of a loop."),
        Stall::MathPipe => ("math pipe throttle", "The unit that the instruction needs is busy."),
        Stall::MemoryQueue => ("memory throttle", "The queue to shared memory, the caches or DRAM is full."),
        Stall::NotSelected => ("not selected", "The warp is ready, but its scheduler picked another."),
    }
}

pub(super) struct Timeline {
    pub trace: Trace,
    pub issues: Vec<Issue>,
    /// For each span, the issue that it is or that it comes before, and its stall if it is one.
    pub meanings: Vec<(usize, Option<Stall>)>,
}

impl Issue {
    pub(super) fn access<'a>(&self, model: &'a Model) -> Option<&'a RecordedAccess> {
        model.execution.recorded[self.block].first_segment.access_of(self.step)
    }

    pub(super) fn name(&self, model: &Model) -> &'static str {
        let at = self.step.instruction as usize;
        match (self.access(model).map(|access| access.pattern.route), model.launch.kernel.code[at].op) {
            (None, _) => model.launch.costs[at].name,
            (Some(Route::Global), Op::Load(_)) => "global load",
            (Some(Route::Global), Op::Store(_)) => "global store",
            (Some(Route::Global), _) => "global atomic",
            (Some(Route::Shared), Op::Load(_)) => "shared load",
            (Some(Route::Shared), Op::Store(_)) => "shared store",
            (Some(Route::Shared), _) => "shared atomic",
            (Some(Route::Constant), _) => "constant load",
            (Some(Route::Local), _) => "local access",
        }
    }
}

impl Timeline {
    pub fn new(profile: &Profile) -> Self {
        let (model, launch) = (&profile.model, &profile.model.launch);
        let resident = launch.resident_blocks() as usize;
        let mut issues = Vec::new();
        let (replayed, blocks) = model.logged_replay(SHOWN_WAVES, &mut issues);
        let warp_count = resident * launch.warps() as usize;
        let warps =
            Vec::from_iter((0..SCHEDULERS).flat_map(|scheduler| (scheduler..warp_count).step_by(SCHEDULERS)));
        let group = |scheduler| format!("scheduler {scheduler}");
        let track = |warp| Track { name: format!("warp {warp}"), group: (warp % SCHEDULERS) as u16 };
        let mut trace = Trace {
            timebase: Timebase::Modelled(1.0 / launch.chip.gigahertz),
            duration: replayed.cycles.ceil() as u32 + 1,
            groups: (0..SCHEDULERS.min(warp_count)).map(group).collect(),
            tracks: warps.iter().copied().map(track).collect(),
            source_map: launch.kernel.source_map.clone(),
            notice: Some(notice(profile, blocks)),
            whole_duration: Some(profile.cycles().round() as u64),
            ..Trace::default()
        };

        let mut spans = Vec::new();
        // Each warp's last instruction, at which it waits if that is a barrier.
        let mut last_origins = vec![None; warp_count];
        for (index, issue) in issues.iter().enumerate() {
            let track = warps.iter().position(|&warp| warp == issue.warp).unwrap_or(0) as u16;
            let origin = launch.kernel.code[issue.step.instruction as usize].origin;
            let last_origin = last_origins[issue.warp].replace(origin).unwrap_or(origin);
            let parts =
                issue.stalls.map(|(stall, end)| (Some(stall), end)).into_iter().chain([(None, issue.end)]);
            let mut start = issue.earliest as u32;
            for (stall, end) in parts {
                let Some(duration) = (end as u32).checked_sub(start).filter(|&duration| duration > 0) else {
                    continue;
                };
                let name = stall.map_or(issue.name(model), |stall| words_for(stall).0);
                let kind = kind_of(&mut trace, name, (issue.warp % SCHEDULERS) as u16, stall.is_some());
                let origin = if stall == Some(Stall::Barrier) { last_origin } else { origin };
                spans.push((Span { start, duration, track, kind, origin }, (index, stall)));
                start += duration;
            }
        }
        spans.sort_by_key(|(span, _)| span.start);
        let meanings: Vec<(usize, Option<Stall>)>;
        (trace.spans, meanings) = spans.into_iter().unzip();
        let mut span_of = vec![None; issues.len()];
        for (span, &(index, stall)) in (0..).zip(&meanings) {
            let producers = if stall.is_none() { &issues[index].producers[..] } else { &[] };
            trace.dependences.push(producers.iter().filter_map(|&producer| span_of[producer as usize]));
            span_of[index] = span_of[index].or(stall.is_none().then_some(span));
        }
        Self { trace, issues, meanings }
    }

    /// The spans that are instructions, each with its issue.
    pub fn instructions(&self) -> impl Iterator<Item = (SpanId, &Issue)> {
        let spans = (0..).zip(&self.meanings);
        spans.filter_map(|(span, &(issue, stall))| stall.is_none().then_some((span, &self.issues[issue])))
    }
}

fn kind_of(trace: &mut Trace, name: &str, group: u16, is_stall: bool) -> u16 {
    trace.kinds.iter().position(|kind| kind.group == group && kind.name == name).unwrap_or_else(|| {
        trace.stall_kinds.extend(is_stall.then_some(trace.kinds.len() as u16));
        trace.kinds.push(Kind { name: name.to_owned(), group });
        trace.kinds.len() - 1
    }) as u16
}

fn notice(profile: &Profile, blocks: usize) -> String {
    let (launch, recorded) = (&profile.model.launch, &profile.model.execution.recorded);
    let is_cut_short = recorded.iter().any(|block| block.first_segment.is_cut_short);
    let turns = if is_cut_short { "the first turns of " } else { "" };
    let which = match profile.launches.len() {
        1 => String::new(),
        launches => format!(" (launch {} of {})", grouped(profile.number), grouped(launches)),
    };
    let sample = match recorded.len() as u64 {
        sampled if sampled < launch.grid.count() => {
            format!(" from a sample of {} of its {}", grouped(sampled), count(launch.grid.count(), "block"))
        }
        _ if is_cut_short => " from those turns, and scaled to them all".to_owned(),
        _ => String::new(),
    };
    let (blocks, name) = (count(blocks, "block"), &launch.kernel.name);
    format!(
        "The timeline shows {turns}{blocks} of `{name}`{which} on one multiprocessor. The time is modelled{sample}."
    )
}
