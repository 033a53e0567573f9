//! Computes the values at one op, by running only the earlier ops that it depends on.

use super::Memories;

use crate::program::instructions::Storage;
use crate::program::{OpId, Program, View};

/// The values of each operand of `op`, in row-major order: a source's before it, and a result's after it. An
/// element that a mask leaves out is NaN. `inputs` are as for [`super::execute`].
pub(crate) fn operand_values(program: &Program, inputs: &[Vec<f32>], op: OpId) -> Vec<Vec<f64>> {
    let (earlier, is_needed) = needed_by(program, op);
    let needed_input =
        |(cells, &is_needed): (&Vec<f32>, &bool)| if is_needed { cells.clone() } else { Vec::new() };
    let inputs = inputs.iter().zip(&is_needed).map(needed_input).collect();
    let mut memories = Memories::new(program, earlier.iter().copied().chain([op]), inputs);
    for op in earlier {
        let views = Vec::from_iter(program.views(op));
        memories.compute(op, &views);
        memories.finish(op, &views);
    }
    let views = Vec::from_iter(program.views(op));
    let mut values = Vec::from_iter(views.iter().map(|view| vec![f64::NAN; view.count() as usize]));
    memories.with_addresses(op, &views, |memories, moved| {
        let written = program.form(op).written;
        (written..moved.len()).for_each(|at| values[at] = read(memories, &moved[at]));
        memories.compute(op, &views);
        (0..written).for_each(|at| values[at] = read(memories, &moved[at]));
    });
    values
}

/// The earlier ops that `op` depends on, in order, and for each tensor whether its first contents are needed.
fn needed_by(program: &Program, op: OpId) -> (Vec<OpId>, Vec<bool>) {
    let mut is_needed = vec![false; program.tensors.len()];
    // Directly allocated tiles can overwrite one another, so if one is needed, they all are.
    let mut needs_direct = false;
    let mut ops = Vec::new();
    for earlier in (0..=op).rev() {
        let matters =
            |view: View| is_needed[view.tensor as usize] || (needs_direct && view.site.address.is_some());
        if earlier < op && !program.results(earlier).any(matters) {
            continue;
        }
        ops.extend((earlier < op).then_some(earlier));
        for view in program.results(earlier).filter(View::is_whole) {
            is_needed[view.tensor as usize] = false;
        }
        for view in program.views(earlier).filter(|view| view.is_read) {
            is_needed[view.tensor as usize] = true;
            needs_direct |= view.site.address.is_some();
        }
    }
    ops.reverse();
    (ops, is_needed)
}

fn read(memories: &Memories, view: &View) -> Vec<f64> {
    let mut taking_part = memories.read(view).into_doubles().into_iter();
    let mut values = vec![f64::NAN; view.count() as usize];
    view.for_each_indexed(|index, _| values[index] = taking_part.next().unwrap_or(f64::NAN));
    values
}
