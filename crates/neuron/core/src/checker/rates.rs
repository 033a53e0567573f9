//! Holds each step, and the whole run, to the engines' peak rates.

use rustc_hash::FxHashMap;

use super::{Violation, require};
use crate::chip::FLOAT32_PASSES;
use crate::program::{OpId, Operation, Program, View};
use crate::schedule::{Queue, Schedule, Step, StepId};
use crate::{DType, PARTITIONS};

/// How many nanoseconds a sum of times may be off by.
const ROUNDING: f64 = 0.01;
/// The most elements of a partition that any engine gets through in a cycle.
const PEAK_ELEMENTS: f64 = 4.0;

pub(super) fn check(program: &Program, schedule: &Schedule) -> Result<(), Violation> {
    let (target, steps) = (schedule.target, &schedule.steps);
    let run = target.launch().prologue..schedule.nanoseconds - target.launch().epilogue + ROUNDING;
    let most_moving = (run.end - run.start) * schedule.cores as f64;
    let mut ops = program.op_ids().filter(|&op| !matches!(program.form(op).operation, Operation::Print(_)));
    let (mut moving, mut last_runs) = (0.0, FxHashMap::default());
    for (id, step) in (0..).zip(steps) {
        let is_next = step.spill.is_some() || ops.next() == Some(step.op);
        require(is_next, id, "is not the program's next operation")?;
        let times = [run.start, step.start, step.work.start, step.work.end, step.done, run.end];
        require(times.is_sorted(), id, "does not lie within the run")?;
        if step.is_hoisted() {
            let earlier = last_runs.get(&program.form_id(step.op)).copied();
            require(repeats(program, step.op, earlier), id, "is left out, but repeats nothing")?;
            continue;
        } else if step.spill.is_none() {
            last_runs.insert(program.form_id(step.op), step.op);
        }
        let least = match step.is_transfer() {
            true => hbm_bytes(program, schedule, step) as f64 / target.peak_bytes_per_ns(),
            false => least_cycles(program, schedule, step) / target.ghz(step.cost.queue.engine()),
        };
        require(least <= step.work.end - step.work.start + ROUNDING, id, "is faster than its engine")?;
        moving += if step.is_transfer() { least } else { 0.0 };
        require(moving <= most_moving, id, "moves more than the DMA engines can in the whole run")?;
    }
    require(ops.next().is_none(), steps.len() as StepId, "is missing")?;

    let mut computing: Vec<_> =
        (0..).zip(steps).filter(|(_, step)| !step.is_transfer() && !step.is_hoisted()).collect();
    computing.sort_by(|(_, a), (_, b)| a.work.start.total_cmp(&b.work.start));
    let mut free_from = vec![[0.0; Queue::ALL.len()]; schedule.cores];
    for (id, step) in computing {
        let free = &mut free_from[usize::from(step.cost.core)][step.cost.queue as usize];
        require(*free <= step.work.start, id, "starts while its engine is busy")?;
        *free = step.work.end;
    }
    Ok(())
}

/// Whether `op` reads just what `earlier`, an op of the same form that did run, read.
fn repeats(program: &Program, op: OpId, earlier: Option<OpId>) -> bool {
    let place = |view: View| (view.tensor, view.offset);
    earlier.is_some_and(|earlier| program.sources(op).map(place).eq(program.sources(earlier).map(place)))
}

fn least_cycles(program: &Program, schedule: &Schedule, step: &Step) -> f64 {
    if let Some(tile) = schedule.spilled(step) {
        return f64::from(program.site(tile.tensor).width) / PEAK_ELEMENTS;
    }
    let (result, operation) = (program.view(step.op, 0), &program.form(step.op).operation);
    let Operation::Matmul(matmul) = operation else {
        // A gather need not read all that it could.
        let is_gather =
            matches!(operation, Operation::Gather(_) | Operation::LocalGather(_) | Operation::TopK(_));
        let streamed =
            program.views(step.op).filter(|view| view.site.is_on_chip() && (view.is_written || !is_gather));
        return f64::from(streamed.map(|view| view.width()).max().unwrap_or(0)) / PEAK_ELEMENTS;
    };
    // Each pass takes a cycle for each moving column, in the part of the array that the matmul holds.
    let is_one_pass = program.sources(step.op).all(|view| view.dtype != DType::Float32);
    let share = matmul
        .array_tile
        .map_or(1.0, |tile| f64::from(tile.size[0] * tile.size[1]) / f64::from(PARTITIONS * PARTITIONS));
    share * f64::from(result.width() * if is_one_pass { 1 } else { FLOAT32_PASSES })
}

/// The bytes that a transfer is sure to move to or from HBM.
fn hbm_bytes(program: &Program, schedule: &Schedule, step: &Step) -> u64 {
    if let Some(tile) = schedule.spilled(step) {
        return program.site(tile.tensor).bytes();
    }
    let is_moved_whole = |view: &View| !view.site.is_on_chip() && view.selected.is_none();
    program.views(step.op).filter(is_moved_whole).map(|view| view.bytes()).max().unwrap_or(0)
}
