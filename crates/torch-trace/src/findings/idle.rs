//! Why a device has nothing to do: launches that come too slowly, syncs, and long work on the host.

use std::ops::Range;

use cyclelab_source::words::count;
use rustc_hash::FxHashSet;

use super::{Cause, Evidence, Finding, heaviest, time_text, total};
use crate::intervals::{Intervals, length};
use crate::run::{Role, Run, STEP_NAME, Usage, seconds};
use crate::work::Work;

/// A gap of over this many nanoseconds is more than a launch can explain.
const LONG_GAP: f64 = 1e6;
/// How far the host's clock and a device's may disagree, in nanoseconds.
const CLOCK_SLACK: f64 = 5e3;
/// A call on the host that takes fewer nanoseconds than this is mostly dispatch.
const SHORT_CALL: f64 = 10e3;
/// It takes this many gaps or short calls to make a pattern.
const MIN_REPEATS: usize = 5;

/// A stretch in which a device was idle, because its next activity had not been launched.
struct Gap {
    time: Range<f64>,
    /// The job that ended it.
    job: usize,
    launch: usize,
}

/// The gaps of all the devices, by what caused them.
#[derive(Default)]
pub(super) struct Gaps {
    short: Vec<Gap>,
    long: Vec<Gap>,
    after_sync: Vec<Gap>,
    /// The calls that wait for a device, by thread and then by start.
    syncs: Vec<usize>,
    /// The launches of copies that return only once the copy has begun, and so wait for the device too.
    blocking_copies: Vec<usize>,
}

fn is_sync(name: &str) -> bool {
    name.to_ascii_lowercase().contains("synchronize")
        || ["cudaMemcpy", "hipMemcpy", "hipMemcpyWithStream"].contains(&name)
}

fn blame(gaps: &[Gap]) -> Vec<(usize, f64)> {
    gaps.iter().map(|gap| (gap.job, length(&gap.time))).collect()
}

/// The outermost ATen operator around a call, which is the one that the person's code called.
fn caller(run: &Run, call: usize) -> Option<usize> {
    const MAX_DEPTH: usize = 16;
    run.stack(call).take(MAX_DEPTH).filter(|&outer| run.name_of(outer).starts_with("aten::")).last()
}

impl Gaps {
    pub fn find(run: &Run, work: &Work) -> Self {
        let is_sync = Vec::from_iter(run.names.iter().map(|name| is_sync(name)));
        let launches = run.activities.iter().filter_map(|it| it.launch);
        let last_launch = launches.map(|launch| run.calls[launch].time.start).fold(f64::MIN, f64::max);
        let syncs = (0..run.calls.len()).filter(|&index| {
            let call = &run.calls[index];
            // The profiler itself waits for the device as it stops.
            let is_own = || call.time.start < last_launch || caller(run, index).is_some();
            call.role == Role::Runtime && is_sync[call.name] && !call.is_compiling && is_own()
        });
        let mut gaps = Self { syncs: syncs.collect(), ..Self::default() };

        let run_start = run.extent.start;
        let mut busy_until = vec![None::<f64>; run.devices.len()];
        for (activity, &job) in run.activities.iter().zip(&work.of_activity) {
            let since = busy_until[activity.device];
            busy_until[activity.device] = Some(since.unwrap_or(f64::MIN).max(activity.time.end));
            let (Some(job), Some(launch)) = (job, activity.launch) else { continue };
            if activity.usage == Usage::Copy
                && run.names[activity.name].contains("Pageable")
                && run.calls[launch].time.end >= activity.time.start
                && !is_sync[run.calls[launch].name]
            {
                gaps.blocking_copies.push(launch);
            }
            // Any run takes a while to launch its first activity, which matters only if that is long.
            let Some(since) = since.or((activity.time.start - run_start > LONG_GAP).then_some(run_start))
            else {
                continue;
            };
            let time = since..activity.time.start;
            // What was queued before the gap began was held up by the device, and not by the host.
            if time.is_empty() || run.calls[launch].time.end <= since || run.compiling.overlap(&time) > 0.0 {
                continue;
            }
            let sync = gaps.syncs[..gaps.syncs.partition_point(|&sync| sync < launch)].last();
            let follows_sync = sync.map(|&sync| &run.calls[sync]).is_some_and(|sync| {
                sync.thread == run.calls[launch].thread && sync.time.end >= since - CLOCK_SLACK
            });
            let list = match (length(&time) > LONG_GAP, follows_sync) {
                (true, _) => &mut gaps.long,
                (false, true) => &mut gaps.after_sync,
                (false, false) => &mut gaps.short,
            };
            list.push(Gap { time, job, launch });
        }
        gaps
    }

    pub fn launch_bound(&self, run: &Run, work: &Work) -> Option<Evidence> {
        let jobs = blame(&self.short);
        let observation = format!(
            "The device ran out of work {}, for {} on average, and waited for the next launch. It waited longest for {}.",
            count(jobs.len(), "time"),
            time_text(total(&jobs) / jobs.len().max(1) as f64),
            heaviest(run, jobs.iter().map(|&(job, time)| (work.jobs[job].name, time))),
        );
        let advice = "Launch fewer and larger kernels: use a larger batch, or `torch.compile(mode=\"reduce-overhead\")`, \
            which replays them as a CUDA graph. Profiling itself slows the host, so these gaps are shorter without it.";
        Evidence::new(Cause::LaunchBound, jobs, observation, advice).filter(|it| it.jobs.len() >= MIN_REPEATS)
    }

    pub fn host_bound(&self, run: &Run) -> Option<Evidence> {
        let gaps = Intervals::union(self.long.iter().map(|gap| gap.time.clone()));
        let threads = FxHashSet::from_iter(self.long.iter().map(|gap| run.calls[gap.launch].thread));
        // A call's own time is taken to be spread evenly over it.
        let time_in_gaps = |index: usize| {
            let call = &run.calls[index];
            call.self_time * gaps.overlap(&call.time) / length(&call.time).max(1.0)
        };
        let calls = Vec::from_iter((0..run.calls.len()).filter(|&call| {
            threads.contains(&run.calls[call].thread)
                && time_in_gaps(call) > LONG_GAP / 10.0
                && run.name_of(call) != STEP_NAME
        }));
        let doing = match heaviest(run, calls.iter().map(|&call| (run.calls[call].name, time_in_gaps(call))))
        {
            names if names.is_empty() => "The host was in code that the trace does not record.".to_owned(),
            names => format!("Of what the trace records, the host was then mostly in {names}."),
        };
        let finding = Finding {
            cause: Cause::HostBound,
            seconds: seconds(total(&blame(&self.long))),
            observation: format!("The device waited for over 1 ms at a stretch, {}. {doing}", count(self.long.len(), "time")),
            advice: "If this is a first call, warm up before recording. If it is loading data, give the `DataLoader` more \
                workers. `with_stack=True` shows which Python is running."
                .to_owned(),
        };
        // The operator that comes after a long gap is not to blame for it.
        let calls = calls.into_iter().chain(self.long.iter().map(|gap| gap.launch)).collect();
        (!self.long.is_empty()).then_some(Evidence { finding, jobs: Vec::new(), calls })
    }

    /// Syncs matter if the host's waiting or the device's comes to `least` nanoseconds.
    pub fn syncs(&self, run: &Run, least: f64) -> Option<Evidence> {
        let wait = |&sync: &usize| length(&run.calls[sync].time);
        let waits = || self.syncs.iter().chain(&self.blocking_copies);
        let waited: f64 = waits().map(wait).sum();
        let idled = total(&blame(&self.after_sync));
        let callers = waits().map(|sync| (run.calls[caller(run, *sync).unwrap_or(*sync)].name, wait(sync)));
        let finding = Finding {
            cause: Cause::Syncs,
            seconds: seconds(idled),
            observation: format!(
                "The host waited for the device {}, for {} in all, mostly in {}. With its queue empty, the device then idled for {}.",
                count(self.syncs.len(), "time"),
                time_text(waited),
                heaviest(run, callers),
                time_text(idled),
            ),
            advice: "Keep values on the device. `.item()`, `.cpu()`, `print`, `nonzero` and an `if` on a tensor each \
                wait for it, so gather what you log and read it once."
                .to_owned(),
        };
        let evidence = Evidence { finding, jobs: Vec::new(), calls: waits().copied().collect() };
        (run.is_on_device() && !self.syncs.is_empty() && waited.max(idled) >= least).then_some(evidence)
    }
}

/// The host's own form of being launch-bound: most of its operators are too short to be worth a call each.
pub(super) fn short_operators(run: &Run, work: &Work, timed: &[usize]) -> Option<Evidence> {
    let call_of = |job: usize| work.jobs[job].call.map(|call| &run.calls[call]);
    let jobs = Vec::from_iter(timed.array_windows().filter_map(|&[job, next]| {
        let (call, next) = (call_of(job)?, call_of(next)?);
        let until_next = next.time.start - call.time.start;
        let is_short = length(&call.time) < SHORT_CALL && (0.0..10.0 * SHORT_CALL).contains(&until_next);
        (is_short && call.thread == next.thread).then_some((job, until_next))
    }));
    let is_pattern = jobs.len() >= MIN_REPEATS && 2 * jobs.len() >= timed.len();
    let observation = format!(
        "{} took under 10 µs each, and came {} apart on average. That time is mostly Python and dispatch.",
        count(jobs.len(), "operator call"),
        time_text(total(&jobs) / jobs.len().max(1) as f64),
    );
    let advice =
        "Do more in each call: use a larger batch, replace a loop with one operator, or use `torch.compile`.";
    Evidence::new(Cause::LaunchBound, jobs, observation, advice).filter(|_| is_pattern)
}
