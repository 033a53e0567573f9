//! Finds the operations that the old package's compiler moves out of an `affine_range`. Today's moves none.

use crate::lifetimes::NEVER;
use crate::program::{LoopMark, Package, Program, View};

/// For each op, whether it only repeats the turn before: it is the same instruction on the same unchanged sources,
/// and nothing else ever writes its result.
pub(super) fn repeated_ops(program: &Program) -> Vec<bool> {
    let mut is_repeated = vec![false; program.operation_count()];
    if program.package != Package::Old || program.marks.is_empty() {
        return is_repeated;
    }
    let mut write_counts = vec![0u8; program.tensors.len()];
    for result in program.op_ids().flat_map(|op| program.results(op)) {
        write_counts[result.tensor as usize] = write_counts[result.tensor as usize].saturating_add(1);
    }
    let (mut last_writes, mut last_of_form) =
        (vec![0; program.tensors.len()], vec![NEVER; program.forms.len()]);
    // For each loop that is running, its first op and the first of its present turn.
    let (mut loops, mut marks) = (Vec::new(), program.marks.iter().peekable());
    for op in program.op_ids() {
        while let Some((_, mark)) = marks.next_if(|mark| mark.0 == op) {
            match mark {
                LoopMark::For => loops.push(op..op),
                LoopMark::Next => {
                    loops.last_mut().into_iter().for_each(|earlier_turns| earlier_turns.end = op);
                }
                LoopMark::End => _ = loops.pop(),
            }
        }
        let before = std::mem::replace(&mut last_of_form[program.form_id(op)], op);
        let is_own = |view: View| view.is_whole() && view.site.is_on_chip() && view.site.address.is_none();
        let is_unchanged = |(now, then): (View, View)| {
            now.is_same_as(&then) && now.site.address.is_none() && last_writes[now.tensor as usize] <= before
        };
        is_repeated[op as usize] = loops.last().is_some_and(|earlier_turns| earlier_turns.contains(&before))
            && program.sources(op).next().is_some()
            && program.sources(op).zip(program.sources(before)).all(is_unchanged)
            && program
                .results(op)
                .all(|view| is_own(view) && !view.is_read && write_counts[view.tensor as usize] == 1);
        program.results(op).for_each(|result| last_writes[result.tensor as usize] = op + 1);
    }
    is_repeated
}
