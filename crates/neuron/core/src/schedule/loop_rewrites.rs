//! What the old package's compiler makes of the turns of an `affine_range`. Today's leaves loops as they are.

use crate::lifetimes::NEVER;
use crate::program::{Package, Program, RunningLoops, View};

/// How an op relates to the same instruction in the turn before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rewrite {
    /// It is in no such loop, or in its first turn.
    Kept,
    /// It can join that instruction as one wider one, so it pays only for its own elements.
    Merged,
    /// It only repeats that instruction on the same unchanged sources, and nothing else ever writes its result.
    Hoisted,
}

/// The rewrite of each op.
pub(super) fn find(program: &Program) -> Vec<Rewrite> {
    let mut rewrites = vec![Rewrite::Kept; program.operation_count()];
    if program.package != Package::Old {
        return rewrites;
    }
    let mut last_writes = vec![0; program.tensors.len()];
    let mut last_of_form = vec![NEVER; program.forms.len()];
    let mut loops = RunningLoops::new(program);
    for op in program.op_ids() {
        loops.advance_to(op);
        let before = std::mem::replace(&mut last_of_form[program.form_id(op)], op);
        if loops.earlier_turns().last().is_some_and(|ops| ops.contains(&before)) {
            let is_own = |view: View| {
                view.is_whole()
                    && view.site.is_automatic()
                    && !view.is_read
                    && program.write_counts[view.tensor as usize] == 1
            };
            let is_unchanged = |(now, then): (View, View)| {
                now.is_same_as(&then)
                    && now.site.address.is_none()
                    && last_writes[now.tensor as usize] <= before
            };
            let is_repeat = program.sources(op).next().is_some()
                && program.sources(op).zip(program.sources(before)).all(is_unchanged)
                && program.results(op).all(is_own);
            rewrites[op as usize] = if is_repeat { Rewrite::Hoisted } else { Rewrite::Merged };
        }
        program.results(op).for_each(|result| last_writes[result.tensor as usize] = op + 1);
    }
    rewrites
}
