//! Nests the host's calls as PyTorch's profiler does, and ties each activity to the call that launched it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::intervals::{Intervals, length};
use crate::run::{Call, Role, Run};

/// The names under which versions of `torch.compile` record their compiling.
const COMPILE_NAMES: [&str; 6] = [
    "dynamo",
    "entire_frame_compile",
    "entire_backward_compile",
    "backend_compile",
    "inductor_compile",
    "_compile.compile_inner",
];

/// Puts the calls in order, and fills in what follows from their times and ids.
pub(crate) fn nest(run: &mut Run) {
    move_runtime_calls(&mut run.calls);
    run.calls.sort_by(|a, b| {
        (a.thread.cmp(&b.thread))
            .then(a.time.start.total_cmp(&b.time.start))
            .then(b.time.end.total_cmp(&a.time.end))
    });
    find_parents(&mut run.calls);
    mark_compiling(run);
    tie_launches(run);
}

/// The operators and labels, by their external ids.
fn by_external_id(calls: &[Call]) -> FxHashMap<i64, usize> {
    let callers =
        calls.iter().enumerate().filter(|(_, call)| matches!(call.role, Role::Operator | Role::Label));
    callers.filter_map(|(index, call)| Some((call.ids.external?, index))).collect()
}

/// Some runtimes number threads in their own way. Their calls go to the thread of the operator that made them.
fn move_runtime_calls(calls: &mut [Call]) {
    let operators = by_external_id(calls);
    let threads = FxHashSet::from_iter(operators.values().map(|&operator| calls[operator].thread));
    for index in 0..calls.len() {
        let call = &calls[index];
        if call.role == Role::Runtime
            && !threads.contains(&call.thread)
            && let Some(&operator) = call.ids.external.and_then(|id| operators.get(&id))
            && calls[operator].time.contains(&call.time.start)
        {
            calls[index].thread = calls[operator].thread;
        }
    }
}

/// A call's parent is the innermost open call that holds the whole of it.
fn find_parents(calls: &mut [Call]) {
    let mut child_counts = vec![0_u32; calls.len()];
    let mut open = Vec::<usize>::new();
    for index in 0..calls.len() {
        let Call { thread, time, .. } = &calls[index];
        let is_left = |outer: &mut usize| {
            let outer = &calls[*outer];
            outer.thread != *thread || time.start >= outer.time.end || time.end > outer.time.end
        };
        while open.pop_if(is_left).is_some() {}
        let duration = length(time);
        calls[index].self_time = duration;
        calls[index].parent = open.last().copied();
        if let Some(&parent) = open.last() {
            calls[parent].self_time -= duration;
            child_counts[parent] += 1;
        }
        open.push(index);
    }
    for index in 0..calls.len() {
        let is_only_namesake =
            |parent: usize| child_counts[parent] == 1 && calls[parent].name == calls[index].name;
        calls[index].is_merged = calls[index].parent.is_some_and(is_only_namesake);
    }
}

fn mark_compiling(run: &mut Run) {
    let is_compile = |name: &String| COMPILE_NAMES.contains(&&**name) || name.ends_with("(dynamo_timed)");
    let is_compile = Vec::from_iter(run.names.iter().map(is_compile));
    for index in 0..run.calls.len() {
        let Call { name, parent, .. } = run.calls[index];
        run.calls[index].is_compiling =
            is_compile[name] || parent.is_some_and(|it| run.calls[it].is_compiling);
    }
    let phases = run.calls.iter().filter(|call| is_compile[call.name]);
    run.compiling = Intervals::union(phases.map(|call| call.time.clone()));
}

fn tie_launches(run: &mut Run) {
    let runtime_calls = run.calls.iter().enumerate().filter(|(_, call)| call.role == Role::Runtime);
    let launches: FxHashMap<_, _> =
        runtime_calls.filter_map(|(index, call)| Some((call.ids.correlation?, index))).collect();
    let operators = by_external_id(&run.calls);
    for activity in &mut run.activities {
        // Some versions repeat the correlation as the external id, which then names no operator.
        let external = activity.ids.external.filter(|&id| Some(id) != activity.ids.correlation);
        let operator =
            || operators.get(&external?).filter(|&&it| run.calls[it].time.start <= activity.time.start);
        activity.launch =
            activity.ids.correlation.and_then(|id| launches.get(&id)).or_else(operator).copied();
    }
}
