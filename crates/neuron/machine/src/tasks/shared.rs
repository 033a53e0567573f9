//! The goals and the inputs that the NeuronCore's tasks work out in the same way.

use cyclelab_machine::Milestone;
use cyclelab_neuron::{Array, Chip};

/// A milestone for a time that the course asks for, on the boards of `chip` whose names have all of `board`.
pub(super) const fn course_limit(
    chip: &Chip,
    board: &'static [&'static str],
    microseconds: u64,
    label: &'static str,
) -> Milestone {
    let megahertz = (chip.tensor_ghz * 1000.0).round() as u64;
    Milestone { cycles: microseconds * megahertz, label, is_published: true, board }
}

/// Multiplies each row of a matrix by a power of two from 1 to 128, so that no one constant can stand in for a
/// row's largest value or its norm. The power follows from the row's first value, and so cannot be known ahead.
pub(super) fn vary_row_scales(matrix: &mut Array) {
    for row in matrix.cells.chunks_mut(matrix.shape[1] as usize) {
        let factor = f32::from(1u8 << ((row[0].abs() * 64.0) as u32 % 8));
        row.iter_mut().for_each(|value| *value *= factor);
    }
}

/// Replaces `scores` with their softmax, which is worked out in double precision.
pub(super) fn softmax_in_place(scores: &mut [f32]) {
    let largest = f64::from(scores.iter().copied().fold(f32::NEG_INFINITY, f32::max));
    let mut total = 0.0;
    for score in scores.iter_mut() {
        let power = (f64::from(*score) - largest).exp();
        total += power;
        *score = power as f32;
    }
    scores.iter_mut().for_each(|power| *power = (f64::from(*power) / total) as f32);
}
