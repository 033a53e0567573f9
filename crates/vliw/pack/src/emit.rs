//! Writes the program that a plan describes, with its jumps aimed at where their blocks now lie.

use cyclelab_vliw::{BundleKind, Engine, Op, Program, Role, Slot};
use rustc_hash::FxHashMap;

use crate::blocks::{Block, Layout, target};
use crate::engines::as_written;
use crate::items::Operation;
use crate::plan::{BlockPlan, Plan};

/// An operation, with its cycle and the words that it uses in the packed program.
struct Placed {
    cycle: u32,
    slot: Slot,
    written: Operation,
}

/// Builds the packed program, and gives with it the first bundle of each block, followed by the end. It gives `None`
/// if the plan is for a program of another shape.
pub fn program(old: &Program, layout: &Layout, plan: &Plan) -> Option<(Program, Vec<u32>)> {
    if plan.blocks.len() != layout.blocks.len() {
        return None;
    }
    let (mut schedules, mut starts) = (Vec::new(), vec![0]);
    for (block, plan) in layout.blocks.iter().zip(&plan.blocks) {
        let schedule = match plan {
            Some(plan) => Some(placed(old, layout, block, plan)?),
            None => None,
        };
        let length = match &schedule {
            Some(schedule) if !layout.keeps_indices => bundles(schedule).count(),
            _ => block.bundles.len(),
        };
        starts.push(starts[starts.len() - 1] + length as u32);
        schedules.push(schedule);
    }
    let mut new = old.emptied();
    let push = |new: &mut Program, mut slot: Slot, Operation { slot: mut written, id }| {
        if let Some((operand, to)) = slot.op.is_branch().then(|| target(&slot, old.bundle_of(id))).flatten() {
            let to =
                starts[layout.blocks.partition_point(|block| i64::from(block.bundles.start) < to)] as i32;
            let is_relative = slot.op.spec().operands[operand].role == Role::Distance;
            slot.args[operand] = if is_relative { to - new.bundle_count() as i32 - 1 } else { to };
            written.args[operand] = slot.args[operand];
        }
        new.push_packed_slot(slot, written, old.origin(id));
    };
    for ((block, schedule), &end) in layout.blocks.iter().zip(schedules).zip(&starts[1..]) {
        let Some(schedule) = schedule else {
            for bundle in block.bundles.clone() {
                old.slot_ids(bundle)
                    .for_each(|id| push(&mut new, *old.slot(id), Operation { slot: *old.slot(id), id }));
                new.end_bundle(old.kind(bundle), old.bundle_origin(bundle));
            }
            continue;
        };
        for bundle in bundles(&schedule) {
            bundle.iter().for_each(|it| push(&mut new, it.slot, it.written));
            let kind =
                if bundle[0].slot.engine() == Engine::Debug { BundleKind::Free } else { BundleKind::Costed };
            new.end_bundle(kind, old.origin(bundle[0].written.id));
        }
        (new.bundle_count()..end).for_each(|_| new.end_bundle(BundleKind::Free, Default::default()));
    }
    Some((new, starts))
}

fn bundles(schedule: &[Placed]) -> impl Iterator<Item = &[Placed]> {
    schedule.chunk_by(|a, b| a.cycle == b.cycle)
}

/// A block's operations, in order of cycle and then of engine. Each reads from wherever its input was put.
fn placed(old: &Program, layout: &Layout, block: &Block, plan: &BlockPlan) -> Option<Vec<Placed>> {
    let order = block.order.as_ref()?;
    let operations = match &plan.choices {
        Some(choices) => {
            layout.movable(old, block).chosen(choices).into_iter().map(|(operation, _)| operation).collect()
        }
        None => as_written(old, order),
    };
    if operations.len() != plan.placements.len() {
        return None;
    }
    let (mut homes, mut schedule) = (FxHashMap::default(), Vec::with_capacity(operations.len()));
    for (written, placement) in operations.into_iter().zip(&plan.placements) {
        let (own, mut slot) = (written.slot, written.slot);
        let reads =
            own.reads().map(|access| (access, homes.get(&access.start).copied().unwrap_or(access.start)));
        let moves = Vec::from_iter(reads.chain(own.write().map(|access| (access, placement.word.into()))));
        if moves.iter().any(|(access, word)| access.start != *word) {
            moves.iter().for_each(|(access, word)| slot.args[access.operand] = *word as i32);
            slot.args[2] = if slot.op == Op::LoadOffset { 0 } else { slot.args[2] };
        }
        homes.extend(
            own.write().into_iter().flat_map(|access| access.addresses().zip(i64::from(placement.word)..)),
        );
        schedule.push(Placed { cycle: placement.cycle, slot, written });
    }
    schedule.sort_by_key(|it| (it.cycle, it.slot.engine()));
    Some(schedule)
}
