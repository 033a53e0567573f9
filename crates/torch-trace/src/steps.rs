//! Finds a run's steps, which are the calls of the model that it repeats, and how long one takes.

use cyclelab_trace::SpanId;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Profile;
use crate::intervals::length;
use crate::run::{Call, Role, Run, STEP_NAME, seconds};

/// A label marks the steps if it repeats, and its calls take at least this share of the run.
const MIN_LABEL_SHARE: f64 = 0.8;

/// The steps that a trace marks: with the profiler's schedule, or with one label that repeats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    /// How many there are. One in which no operator starts is not counted.
    pub count: usize,
    /// The median step's length in seconds, to the end of its last kernel and less any compiling.
    pub median: f64,
    /// The median step's span on the timeline.
    pub span: SpanId,
}

/// The calls that mark the steps, in order.
fn marks(run: &Run) -> Vec<&Call> {
    let scheduled =
        Vec::from_iter(run.calls.iter().filter(|it| !it.is_merged && run.names[it.name] == STEP_NAME));
    if let Some(first) = scheduled.first() {
        return scheduled.iter().copied().filter(|call| call.thread == first.thread).collect();
    }
    let mut labels = FxHashMap::<_, Vec<&Call>>::default();
    for call in run.calls.iter().filter(|call| call.role == Role::Label && !call.is_compiling) {
        let calls = labels.entry((call.thread, call.name)).or_default();
        // The compiler's own labels repeat for each graph, and a label inside itself is no new step.
        if !run.names[call.name].starts_with("##")
            && calls.last().is_none_or(|it| it.time.end <= call.time.start)
        {
            calls.push(call);
        }
    }
    let own_time = |call: &&Call| length(&call.time) - run.compiling.overlap(&call.time);
    let total = |calls: &Vec<&Call>| calls.iter().map(own_time).sum::<f64>();
    let least = MIN_LABEL_SHARE * run.duration();
    let repeated = labels.into_values().filter(|calls| calls.len() > 1 && total(calls) >= least);
    repeated.max_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or_default()
}

impl Steps {
    pub(crate) fn find(profile: &Profile) -> Option<Self> {
        let run = &profile.run;
        let marks = marks(run);
        let step_at = |time: f64| {
            let step = marks.partition_point(|mark| mark.time.start <= time).checked_sub(1)?;
            marks[step].time.contains(&time).then_some(step)
        };
        // When each step's work is done, for those that have any.
        let mut finishes = vec![None::<f64>; marks.len()];
        let operators =
            run.calls.iter().filter(|it| it.role == Role::Operator && run.names[it.name] != STEP_NAME);
        let launched =
            run.activities.iter().filter_map(|it| Some((run.calls[it.launch?].time.start, it.time.end)));
        for (start, end) in operators.map(|call| (call.time.start, call.time.start)).chain(launched) {
            if let Some(step) = step_at(start) {
                finishes[step] = Some(finishes[step].unwrap_or(marks[step].time.end).max(end));
            }
        }

        // The host may run ahead of its device, so a step is timed from the finish of the one before.
        let mut last_finish = f64::MIN;
        let mut lengths = Vec::new();
        for (mark, finish) in marks.iter().zip(finishes) {
            let Some(finish) = finish else { continue };
            let time = mark.time.start.max(last_finish)..finish.max(last_finish);
            last_finish = time.end;
            lengths.push((length(&time) - run.compiling.overlap(&time), mark.offset));
        }
        lengths.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &(median, offset) = lengths.get(lengths.len().checked_sub(1)? / 2)?;
        Some(Self { count: lengths.len(), median: seconds(median), span: *profile.spans.get(&offset)? })
    }
}
