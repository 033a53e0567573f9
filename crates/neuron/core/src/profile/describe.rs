//! Describes one step of a schedule in words, for the viewer.

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::{Operand, Timebase};

use crate::program::{Program, View};
use crate::schedule::{Queue, Schedule, Step, Wait};

pub(super) fn kind(program: &Program, step: &Step) -> &'static str {
    if step.is_save {
        "spill"
    } else if step.spill.is_some() || step.cost.queue == Queue::Reloads {
        "reload"
    } else {
        program.operation_name(step.op)
    }
}

pub(super) fn label(program: &Program, schedule: &Schedule, step: &Step) -> String {
    let kind = kind(program, step);
    if let Some(tile) = schedule.spilled(step) {
        return format!("{kind} {}", program.site(tile.tensor).name);
    }
    let mut labels = program.views(step.op).map(|view| view.label());
    let (target, sources) = (labels.next().unwrap_or_default(), Vec::from_iter(labels).join(", "));
    let arrow = if program.form(step.op).operation.instruction().accumulates() { "+=" } else { "←" };
    if sources.is_empty() { format!("{kind} {target}") } else { format!("{kind} {target} {arrow} {sources}") }
}

/// The last thing that a step waited for, as a phrase to follow "it waited for".
pub(super) fn wait(program: &Program, schedule: &Schedule, step: &Step) -> String {
    let other = |id| {
        let other = schedule.step(id);
        let line = program.places(other.op).first().map(|place| format!(" of line {}", place.line));
        format!("the {}{}", kind(program, other), line.unwrap_or_default())
    };
    match step.wait {
        Wait::Launch => "the kernel's launch".to_owned(),
        Wait::Queue(id) if step.is_transfer() => format!("its turn to be triggered, after {}", other(id)),
        Wait::Queue(id) => format!("its engine, busy with {}", other(id)),
        Wait::Data(id) => format!("the result of {}", other(id)),
        Wait::Reuse(id) => format!("the bytes that it writes, still in use by {}", other(id)),
        Wait::Lock(id) if step.is_transfer() => format!("the descriptor generator, busy with {}", other(id)),
        Wait::Lock(id) => format!("a memory port, shared with {}", other(id)),
    }
}

pub(super) fn facts(
    program: &Program,
    schedule: &Schedule,
    step: &Step,
) -> (Vec<(String, String)>, Vec<Operand>) {
    let (time, cost) = (|nanoseconds| Timebase::Modelled(1.0).instant(nanoseconds), &step.cost);
    let mut facts = vec![("waited for", wait(program, schedule, step))];
    if step.is_transfer() {
        let rate = cost.bytes() as f64 / step.duration();
        let runs = format!(
            "{} of {}, in each of {}",
            count(cost.partition_runs, "run"),
            count(cost.partition_bytes / u64::from(cost.partition_runs), "byte"),
            count(cost.partitions.len(), "partition")
        );
        facts.extend([("queue", cost.queue.name().to_owned()), ("triggered", time(step.start))]);
        if step.behind.is_some() {
            let queued = step.work.start - step.start - cost.descriptors.launch().latency;
            facts.push(("then queued", format!("{} for the DMA engines", time(queued.max(0.0)))));
        }
        facts.extend([("size", format!("{} at {rate:.1} GB/s", count(cost.bytes(), "byte"))), ("in", runs)]);
    } else {
        let cycles = schedule.busy_cycles(step).round() as u64;
        let doubled = if cost.is_strided { ", doubled by a wide stride" } else { "" };
        let throttled = step.duration() - cost.busy;
        if throttled > 0.5 {
            facts.push(("throttled", format!("{} more, after an idle spell", time(throttled))));
        }
        facts.push(("busy", format!("{} of its own clock{doubled}", count(cycles, "cycle"))));
    }
    let function = program.form(step.op).operation.instruction().function().filter(|_| step.spill.is_none());
    facts.extend(function.map(|function| ("function", function.to_lowercase())));
    facts.push(("result ready", time(step.done)));

    let operand = |view: View| {
        let start = schedule.residency_of(&view).map(|residency| grouped(residency.extents[0].start));
        let address = start.map(|start| format!(" at byte {start}")).unwrap_or_default();
        let name = format!("{}, {} in {}{address}", view.label(), view.dtype.name(), view.site.memory.name());
        Operand { name, is_written: view.is_written, values: Vec::new() }
    };
    let operands = program.views(step.op).filter(|_| step.spill.is_none()).map(operand).collect();
    (facts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(), operands)
}
